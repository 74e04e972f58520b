"""The scores of the task's overview paper (Bel-Enguix et al., 2022), as printed."""

import csv
from functools import cache
from pathlib import Path

__all__ = ["REVISION", "scores"]

# Published scores stand only beside results on exactly these rows: the official test split.
REVISION = "74d048d97c9d"
BASELINE = "BETO baseline"


@cache
def scores() -> dict[str, dict[str, float]]:
    path = Path(__file__).parent / "data" / "published_scores.csv"
    systems = {}
    with path.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            name = row.pop("system")
            if name == "baseline":
                name = BASELINE
            systems[name] = {measure: float(value) for measure, value in row.items()}
    return systems
