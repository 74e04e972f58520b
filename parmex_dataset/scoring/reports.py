"""From prediction files to a report."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from parmex_metrics import ParmexError, Report
from parmex_metrics.report import RESAMPLES
from parmex_metrics.support.files import StrPath

from .. import catalog
from ..tables import read_gold
from .prediction_files import read_predictions


def distinct_names(paths: Sequence[StrPath]) -> list[str]:
    """Each file's stem, or as much of its path as tells it from the others."""
    full = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100  (a link keeps the name that the user gave it)
    if len(set(full)) < len(full):
        raise ParmexError(f"{next(path for path in full if full.count(path) > 1)} is given twice.")

    def forms(path: Path) -> list[str]:
        tails = [Path(*path.parts[-depth:]) for depth in range(1, max(len(other.parts) for other in full) + 1)]
        return [tail.with_suffix("").as_posix() for tail in tails] + [tail.as_posix() for tail in tails]

    options = [forms(path) for path in full]
    return [
        next(form for n, form in enumerate(own) if sum(other[n] == form for other in options) == 1) for own in options
    ]


def score(
    files: Sequence[StrPath] | StrPath,
    *,
    config: StrPath | None = None,
    split: str | None = None,
    gold: StrPath | None = None,
    columns: Mapping[str, Any] | None = None,
    gold_columns: Mapping[str, Any] | None = None,
    threshold: float | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
    groups: Mapping[str, Sequence[str]] | None = None,
) -> Report:
    """Score prediction files against a split (by default the official test) or against the file `gold`.

    `columns` and `gold_columns` map roles, such as id or label, to unusual column names. See `Report` for the rest.
    """
    paths = [files] if isinstance(files, (str, os.PathLike)) else list(files)
    options: dict[str, Any] = {"threshold": threshold, "resamples": resamples, "seed": seed, "groups": groups}
    if gold is None:
        config, split = config or "official", split or "test"
        pairs, notes = catalog.load_pairs(config, split), list[str]()
        options |= {"config": catalog.name_of(config), "split": split, "warnings": catalog.caveats(config)}
    elif config or split:
        raise ParmexError("Give a gold file, or a config and split, but not both.")
    else:
        pairs, notes = read_gold(gold, gold_columns)
    answers = {}
    for name, path in zip(distinct_names(paths), paths):
        answers[name], how = read_predictions(path, pairs, name, columns)
        notes += how
    return Report(answers, pairs, notes=notes, **options)
