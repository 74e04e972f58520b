"""The model-written pairs from which `meaning` learns what no corpus shows: small changes, and everyday questions."""

import random
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from parmex_files.text import normalise

from ..benchmark.align import edits
from ..features.alignment import spanish

NEARBY_BLOCKS = 6  # which are mostly of one kind, such as customers' questions
# Each frame, in two wordings, with the units that fit it. A bar parts the ways to write one unit.
FRAMES = [
    ("{}", "{}", ["{}%|{} por ciento", "${}|{} pesos", "{} €|{} euros", "{} kg|{} kilos", "{} h|{} horas"]),
    ("el recargo es de {}", "se cobra un recargo de {}", ["{}%|{} por ciento", "${}|{} pesos", "{} dólares|{} usd"]),
    ("el resultado del mes fue de {}", "el mes cerró con {}", ["{} mil", "-{} mil", "{} millones", "-{} millones"]),
    ("afuera estamos a {}", "la temperatura exterior es de {}", ["{} °c|{} grados", "-{} °c|{} grados bajo cero"]),
    ("el cable mide {}", "el cable tiene {} de largo", ["{} m|{} metros", "{} cm|{} centímetros", "{} pies"]),
    ("el trámite dura {}", "se requieren {} para el trámite", ["{} días", "{} min|{} minutos", "{} meses"]),
    ("la feria empieza el {}", "el {} comienza la feria", ["{} de abril", "{} de agosto", "{} de octubre"]),
]
PAIRS_IN_A_FRAME = 60
STRANGERS = 10  # for each sentence


class _WrittenPair(NamedTuple):
    first: str
    second: str
    label: int


class _BlockSentence(NamedTuple):
    text: str
    line: str


def _blocks() -> list[list[_BlockSentence]]:
    """Each sentence of each block of the file, with its line."""
    content = (spanish.DATA / "everyday.txt").read_text(encoding="utf-8")
    _header, *paragraphs = content.strip().split("\n\n")
    blocks = []
    for paragraph in paragraphs:
        block = []
        for line in paragraph.splitlines():
            block += [_BlockSentence(normalise(text), line) for text in line.split(" = ")]
        blocks.append(block)
    return blocks


def _earlier_texts(blocks: list[list[_BlockSentence]], place: int, reach: int) -> list[str]:
    """The sentences of the `reach` blocks before the one at `place`."""
    texts = []
    for block in blocks[max(0, place - reach) : place]:
        texts += [sentence.text for sentence in block]
    return texts


def _everyday(rng: random.Random) -> Iterator[_WrittenPair]:
    """Every pair within a block, where those of one line say the same, and some between blocks."""
    blocks = _blocks()
    for place, block in enumerate(blocks):
        for first, second in combinations(block, 2):
            yield _WrittenPair(first.text, second.text, int(first.line == second.line))
        earlier = _earlier_texts(blocks, place, NEARBY_BLOCKS)
        if earlier:
            for sentence in block:
                yield _WrittenPair(sentence.text, rng.choice(earlier), 0)


def _strangers(rng: random.Random) -> Iterator[_WrittenPair]:
    """Sentences of different blocks. Few look alike, but a search among many texts brings up just those."""
    blocks = _blocks()
    for place, block in enumerate(blocks):
        earlier = _earlier_texts(blocks, place, 3 * NEARBY_BLOCKS)
        for sentence in block:
            for stranger in rng.sample(earlier, min(STRANGERS, len(earlier))):
                yield _WrittenPair(sentence.text, stranger, 0)


def _filled_frame(rng: random.Random, wordings: list[str], number: int, unit: str) -> str:
    wording = rng.choice(wordings)
    spelling = rng.choice(unit.split("|"))
    return wording.format(spelling.format(number))


def _quantities(rng: random.Random) -> Iterator[_WrittenPair]:
    for *wordings, units in FRAMES:
        for _ in range(PAIRS_IN_A_FRAME):
            number, other_number = rng.sample(range(2, 30), 2)
            unit, other_unit = rng.sample(units, 2)
            change = rng.choice(["nothing", "nothing", "unit", "unit", "number"])
            second_number = other_number if change == "number" else number
            second_unit = other_unit if change == "unit" else unit
            first = _filled_frame(rng, wordings, number, unit)
            second = _filled_frame(rng, wordings, second_number, second_unit)
            yield _WrittenPair(first, second, int(change == "nothing"))


def _seeds(rng: random.Random) -> Iterator[_WrittenPair]:
    for example in edits.seed_examples(rng):
        yield _WrittenPair(example.first, example.second, int(example.same))


def written(seed: int) -> pd.DataFrame:
    """Labelled pairs, with the `source` of each."""
    sources = {
        "everyday": _everyday(random.Random(seed)),
        "strangers": _strangers(random.Random(seed)),
        "quantities": _quantities(random.Random(seed)),
        "seeds": _seeds(random.Random(seed)),
    }
    rows = []
    for source, pairs in sources.items():
        for pair in pairs:
            if pair.first != pair.second:
                rows.append((pair.first, pair.second, pair.label, source))
    return pd.DataFrame(rows, columns=["sentence1", "sentence2", "label", "source"])
