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
    with (Path(__file__).parent / "data" / "published_scores.csv").open(encoding="utf-8") as file:
        rows = {row.pop("system"): row for row in csv.DictReader(file)}
    return {
        BASELINE if name == "baseline" else name: {measure: float(value) for measure, value in row.items()}
        for name, row in rows.items()
    }
