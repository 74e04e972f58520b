"""Opening a corpus: a config by name, a folder that `build` or `export` wrote, or a Hub dataset."""

import logging
import os
import shutil
from functools import cache
from pathlib import Path
from typing import Any

import datasets
import pandas as pd

from parmex_metrics import ParmexError
from parmex_metrics.report import as_frame
from parmex_metrics.support.failures import naming_full_disk
from parmex_metrics.support.files import StrPath

from .. import benchmark
from ..benchmark import CONFIGS
from ..builder import CACHE_NAME, Parmex
from . import hub_datasets, storage

logger = logging.getLogger("parmex")


def _prepared(config: str) -> datasets.DatasetDict:
    builder = Parmex(config)
    with naming_full_disk(datasets.config.HF_DATASETS_CACHE):
        builder.download_and_prepare(download_config=benchmark.download_config())
    splits = builder.as_dataset()
    sizes = {name: len(rows) for name, rows in splits.items()}
    recorded_sizes = {name: split.num_examples for name, split in builder.info.splits.items()}
    if sizes != recorded_sizes:
        raise ValueError(f"The cache of {config} has lost rows.")
    return splits


def _built(config: str) -> datasets.DatasetDict:
    if benchmark.local_folder():  # a cache must not hide that the user's files are missing or changed
        benchmark.fetch(CONFIGS[config].sources)
    try:
        return _prepared(config)
    except ParmexError:
        raise
    except (OSError, ValueError, IndexError, StopIteration):  # the cache was cut short, as by a crash
        shutil.rmtree(Path(datasets.config.HF_DATASETS_CACHE, CACHE_NAME, config), ignore_errors=True)
        return _prepared(config)


@cache
def _mention_namesake(folder: Path) -> None:
    logger.warning(f"{folder.name} means parmex's own config. For the corpus in this folder, write ./{folder.name}.")


def load(config: StrPath = "official", split: str | None = None) -> Any:
    """Open a corpus, downloading the authors' files the first time.

    Args:
        config: A config's name, a folder that `build` wrote, or a Hub dataset of pairs as ORG/NAME or ORG/NAME:SUBSET.
        split: train, validation or test. By default, all that it has.

    Returns:
        A `DatasetDict`, or that split's `Dataset`.

    Raises:
        ParmexError: There is no such config or split, or its files cannot be reached or have changed.
    """
    if isinstance(config, str) and config in CONFIGS:
        if Path(config, storage.MANIFEST).is_file():
            _mention_namesake(Path(config).resolve())
        splits = _built(config)
    elif Path(config).is_dir():
        splits = storage.read(Path(config))
    elif hub_datasets.is_hub_name(config):
        splits = hub_datasets.read(str(config))
    else:
        raise ParmexError(f"{os.fspath(config)!r} is neither a corpus folder nor a config: {', '.join(CONFIGS)}.")
    if split is None:
        return splits
    if split not in splits:
        raise ParmexError(f"{config} has no split {split!r}. It has: {', '.join(splits)}.")
    return splits[split]


def _as_pairs(config: StrPath, dataset: datasets.Dataset) -> pd.DataFrame:
    if "sentence1" not in dataset.column_names:
        raise ParmexError(f"The config {config} holds whole texts, not labelled pairs.")
    return as_frame(dataset)


def load_pairs(config: StrPath, split: str) -> pd.DataFrame:
    return _as_pairs(config, load(config, split))


def load_splits(config: StrPath) -> dict[str, pd.DataFrame]:
    return {str(split): _as_pairs(config, dataset) for split, dataset in load(config).items()}


def caveats(config: StrPath) -> list[str]:
    if isinstance(config, str) and config in CONFIGS and CONFIGS[config].caveat:
        return [CONFIGS[config].caveat]
    return []


def name_of(config: StrPath) -> str:
    """What reports and cards call a corpus. A folder's path is its owner's business."""
    if isinstance(config, str) and config in CONFIGS:
        return config
    if hub_datasets.is_hub_name(config) and not Path(config).exists():
        return str(config)
    name = Path(config).resolve().name
    return f"./{name}" if name in CONFIGS else name  # or it would pass for ours
