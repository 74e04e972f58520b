"""The model-written pairs from which `meaning` learns what no corpus shows: small changes, and everyday questions."""

import random
from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from parmex_files.text import normalise

from ..benchmark.align import edits
from ..features.alignment import spanish

Row = tuple[str, str, int]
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


def _blocks() -> list[list[tuple[str, str]]]:
    """Each sentence of each block of the file, with its line."""
    _header, *texts = (spanish.DATA / "everyday.txt").read_text(encoding="utf-8").strip().split("\n\n")
    return [[(normalise(one), line) for line in text.splitlines() for one in line.split(" = ")] for text in texts]


def _everyday(rng: random.Random) -> Iterator[Row]:
    """Every pair within a block, where those of one line say the same, and some between blocks."""
    for place, block in enumerate(blocks := _blocks()):
        yield from ((a, b, int(line == other)) for (a, line), (b, other) in combinations(block, 2))
        if earlier := [one for nearby in blocks[:place][-NEARBY_BLOCKS:] for one, _ in nearby]:
            yield from ((one, rng.choice(earlier), 0) for one, _ in block)


def _strangers(rng: random.Random) -> Iterator[Row]:
    """Sentences of different blocks. Few look alike, but a search among many texts brings up just those."""
    for place, block in enumerate(blocks := _blocks()):
        earlier = [one for nearby in blocks[:place][-3 * NEARBY_BLOCKS :] for one, _ in nearby]
        for one, _ in block:
            yield from ((one, other, 0) for other in rng.sample(earlier, min(STRANGERS, len(earlier))))


def _quantities(rng: random.Random) -> Iterator[Row]:
    for *wordings, units in FRAMES:
        for _ in range(PAIRS_IN_A_FRAME):
            (number, other_number), (unit, other_unit) = rng.sample(range(2, 30), 2), rng.sample(units, 2)
            sides = (
                (number, unit),
                rng.choice([(number, unit)] * 2 + [(number, other_unit)] * 2 + [(other_number, unit)]),
            )
            first, second = (rng.choice(wordings).format(rng.choice(u.split("|")).format(n)) for n, u in sides)
            yield first, second, int(sides[0] == sides[1])


def written(seed: int) -> pd.DataFrame:
    """Labelled pairs, with the `source` of each."""
    sources = {
        "everyday": _everyday(random.Random(seed)),
        "strangers": _strangers(random.Random(seed)),
        "quantities": _quantities(random.Random(seed)),
        "seeds": ((one.first, one.second, int(one.same)) for one in edits.seed_examples(random.Random(seed))),
    }
    rows = [(*row, source) for source, own in sources.items() for row in own if row[0] != row[1]]
    return pd.DataFrame(rows, columns=["sentence1", "sentence2", "label", "source"])
