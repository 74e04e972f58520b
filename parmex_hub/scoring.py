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
    ours = {*SYSTEMS, *(path.stem for path in entries.OURS.glob("*/*.json"))}
    return isinstance(given, str) and given in ours and not Path(given).is_file()


def _stored(name: str, options: dict[str, Any]) -> Predictions:
    if options.get("gold") or options.get("split") not in (None, "test"):
        raise ParmexError(
            f"{name} is not a file, and parmex stores predictions for test splits only. Make them with parmex predict."
        )
    config, tests = catalog.name_of(options.get("config") or "official"), dict[str, pd.DataFrame]()
    paths = {path.stem: path for path in sorted(entries.OURS.glob("*/*.json")) if path.parent.name == config}
    if name not in paths:
        raise ParmexError(
            f"{name} is not a file, nor among the predictions stored for {config}: {', '.join(paths) or 'none'}."
        )
    return entries.read_entry(paths[name], tests).predictions(tests[config])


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
    tests = dict[str, pd.DataFrame]()
    downloaded = {own: entries.read_entry(Path(own), tests) for own in given if entries.is_entry(Path(own))}
    for path, entry in downloaded.items():
        options["config"] = options.get("config") or entry.config
        is_its_split = catalog.name_of(options["config"]) == entry.config and options.get("split") in (None, "test")
        if options.get("gold") or not is_its_split:
            raise ParmexError(f"{path} is an entry for the test split of {entry.config}, and is scored only there.")

    def answers(own: StrPath) -> StrPath | Predictions:
        if own in downloaded:
            return downloaded[own].predictions(tests[downloaded[own].config])
        return _stored(str(own), options) if _is_stored(own) else own

    return parmex_dataset.score(dict(zip(distinct_names(given), map(answers, given))), **options)
