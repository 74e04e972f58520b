"""Scoring a user's predictions beside those that parmex stores."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import parmex_dataset
from parmex_baselines.system.registry import SYSTEMS
from parmex_dataset import catalog
from parmex_dataset.scoring import distinct_names
from parmex_metrics import ParmexError, Predictions, Report
from parmex_metrics.support.files import StrPath

from . import entries


def _is_stored(given: StrPath) -> bool:
    entry_names = {path.stem for path in entries.OURS.glob("*/*.json")}
    is_our_name = isinstance(given, str) and (given in SYSTEMS or given in entry_names)
    return is_our_name and not Path(given).is_file()


def _stored(name: str, options: dict[str, Any]) -> Predictions:
    if options.get("gold") or options.get("split") not in (None, "test"):
        raise ParmexError(
            f"{name} is not a file, and parmex stores predictions for test splits only. Make them with parmex predict."
        )
    config = catalog.name_of(options.get("config") or "official")
    paths = {path.stem: path for path in sorted(entries.OURS.glob("*/*.json")) if path.parent.name == config}
    if name not in paths:
        stored_names = ", ".join(paths) or "none"
        raise ParmexError(f"{name} is not a file, nor among the predictions stored for {config}: {stored_names}.")
    tests: dict[str, pd.DataFrame] = {}
    entry = entries.read_entry(paths[name], tests)
    return entry.predictions(tests[config])


def score(files: Sequence[StrPath] | StrPath, **options: Any) -> Report:
    """Score prediction files beside parmex's own stored predictions, with paired tests between all of them.

    Args:
        files: Prediction files, leaderboard entries, and the names of stored systems, such as "align" or "tu-par".
            A file comes first. An entry sets the default config.
        options: Those of `parmex_dataset.score`.

    Returns:
        One report on all of them. It names the model behind each stored system.

    Raises:
        ParmexError: A file cannot be read, or that system has no stored predictions for this config and split.
    """
    given = [files] if isinstance(files, (str, os.PathLike)) else list(files)
    tests: dict[str, pd.DataFrame] = {}
    downloaded = {}
    for file in given:
        if entries.is_entry(Path(file)):
            downloaded[file] = entries.read_entry(Path(file), tests)
    for path, entry in downloaded.items():
        options["config"] = options.get("config") or entry.config
        is_its_split = catalog.name_of(options["config"]) == entry.config and options.get("split") in (None, "test")
        if options.get("gold") or not is_its_split:
            raise ParmexError(f"{path} is an entry for the test split of {entry.config}, and is scored only there.")
    answers: dict[str, StrPath | Predictions] = {}
    for name, file in zip(distinct_names(given), given):
        if file in downloaded:
            entry = downloaded[file]
            answers[name] = entry.predictions(tests[entry.config])
        elif _is_stored(file):
            answers[name] = _stored(str(file), options)
        else:
            answers[name] = file
    return parmex_dataset.score(answers, **options)
