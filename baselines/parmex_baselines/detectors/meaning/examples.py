"""The model-written pairs from which `meaning` learns what no corpus shows: near misses, and everyday synonyms."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ... import features
from ...benchmark.align import edits
from ...features.alignment import spanish
from ...features.wording import plain_form
from ...system import neighbours

WRITTEN = spanish.DATA / "written"
WORD_LISTS = spanish.DATA / "words"  # in the same format, of single words
SOURCE, FAMILY, WEIGHT = "parmex_source", "parmex_family", "parmex_weight"  # a user's "source" means something else
# How much of training each source is, for its paraphrases and for its other pairs.
SHARES = {"written": (31, 27), "strangers": (0, 3), "seeds": (1.5, 2), "quantities": (0.3, 0.3)}
LOOSE = {"tales": 4, "chats": 1.5}  # the paraphrases of these files weigh more, as few others are so free
SEARCHED = 24  # neighbours, among which are a text's own block and its nearest strangers
TOO_ALIKE = 0.7  # two writers may have said the same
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


class WrittenPair(NamedTuple):
    sentence1: str
    sentence2: str
    label: int
    family: str  # the pairs of one are held out together
    weight: float = 1.0  # beside the others of its source and label


class WrittenText(NamedTuple):
    text: str
    line: str  # the texts of one say the same
    block: str  # and those of its other lines are near misses
    subject: str


def blocks(folder: Path = WRITTEN) -> list[list[WrittenText]]:
    everything = []
    for path in sorted(folder.glob("*.txt")):
        _header, *paragraphs = path.read_text(encoding="utf-8").strip().split("\n\n")
        for paragraph in paragraphs:
            lines = paragraph.splitlines()
            block = []
            for line in lines:
                block += [WrittenText(text, line, lines[0], path.stem) for text in line.split(" = ")]
            everything.append(block)
    return everything


def _within_blocks(written: list[list[WrittenText]]) -> Iterator[WrittenPair]:
    for block in written:
        pairs = [(first, second, first.line == second.line) for first, second in combinations(block, 2)]
        counts = Counter(is_same for _, _, is_same in pairs)
        # A block weighs as much as its texts, and not as their pairs.
        reworded = sum(" = " in text.line for text in block)
        texts = {True: reworded * LOOSE.get(block[0].subject, 1), False: len(block)}
        for first, second, is_same in pairs:
            yield WrittenPair(first.text, second.text, int(is_same), first.block, texts[is_same] / counts[is_same])


def _strangers(written: list[list[WrittenText]], seed: int) -> Iterator[WrittenPair]:
    """Each text beside the one of another block that is spelt most like it, and some beside any other."""
    texts = [text for block in written for text in block]
    sketches = features.sketches([text.text.lower() for text in texts])
    for place, near in enumerate(neighbours.nearest(sketches, sketches, SEARCHED).tolist()):
        text = texts[place]
        rng = random.Random(f"{seed} {text.text}")
        candidates = near if rng.random() < 0.8 else [rng.randrange(len(texts))]
        for other in candidates:
            if texts[other].block != text.block and sketches[place] @ sketches[other] < TOO_ALIKE:
                yield WrittenPair(text.text, texts[other].text, 0, text.block)
                break


def _filled_frame(rng: random.Random, wordings: list[str], number: int, unit: str) -> str:
    wording = rng.choice(wordings)
    spelling = rng.choice(unit.split("|"))
    return wording.format(spelling.format(number))


def _quantities(rng: random.Random) -> Iterator[WrittenPair]:
    for *wordings, units in FRAMES:
        for _ in range(PAIRS_IN_A_FRAME):
            number, other_number = rng.sample(range(2, 30), 2)
            unit, other_unit = rng.sample(units, 2)
            change = rng.choice(["nothing", "nothing", "unit", "unit", "number"])
            second_number = other_number if change == "number" else number
            second_unit = other_unit if change == "unit" else unit
            first = _filled_frame(rng, wordings, number, unit)
            second = _filled_frame(rng, wordings, second_number, second_unit)
            yield WrittenPair(first, second, int(change == "nothing"), first)


def _seeds(rng: random.Random) -> Iterator[WrittenPair]:
    for example in edits.seed_examples(rng):
        yield WrittenPair(example.first, example.second, int(example.same), example.source)


def weighed(pairs: Iterable[WrittenPair], source: str, shares: tuple[float, float]) -> pd.DataFrame:
    """The pairs of one source. Its paraphrases weigh the first share in all, and its other pairs the second."""
    table = pd.DataFrame(list(pairs), columns=["sentence1", "sentence2", "label", FAMILY, WEIGHT])
    is_copy = table["sentence1"].map(plain_form) == table["sentence2"].map(plain_form)
    table = table[~is_copy].drop_duplicates(["sentence1", "sentence2"])
    totals = table["label"].map({1: shares[0], 0: shares[1]})
    shares_of_total = table[WEIGHT] / table.groupby("label")[WEIGHT].transform("sum")
    return table.assign(**{SOURCE: source, WEIGHT: totals * shares_of_total})


def written(seed: int) -> pd.DataFrame:
    """Labelled pairs, with the SOURCE, FAMILY and WEIGHT of each."""
    all_blocks = blocks()
    sources = {
        "written": _within_blocks(all_blocks),
        "strangers": _strangers(all_blocks, seed),
        "quantities": _quantities(random.Random(seed)),
        "seeds": _seeds(random.Random(seed)),
    }
    tables = [weighed(pairs, source, SHARES[source]) for source, pairs in sources.items()]
    return pd.concat(tables, ignore_index=True)
