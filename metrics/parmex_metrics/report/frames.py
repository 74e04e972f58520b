"""Labelled pairs as a DataFrame: their revision, and which of them are related."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .. import core
from ..core import Integers, ParmexError

COLUMNS = ("id", "sentence1", "sentence2", "label", "topic", "level", "original_line")


def as_frame(pairs: Any) -> pd.DataFrame:
    """A DataFrame from a Dataset, a DataFrame, a dictionary of columns, a dictionary for each pair, or labels."""
    if hasattr(pairs, "column_names"):
        if isinstance(pairs, Mapping):
            raise ParmexError(f"Give one split, not all of them: {', '.join(pairs)}.")
        return pairs.with_format("pandas")[:]
    if isinstance(pairs, pd.Series):
        pairs = pairs.tolist()
    if hasattr(pairs, "keys") or (len(pairs) and isinstance(pairs[0], Mapping)):
        return pd.DataFrame(pairs).reset_index(drop=True)
    return pd.DataFrame({"label": core.as_labels(pairs, "references")})


def revision(pairs: pd.DataFrame) -> str:
    """A short hash of the rows, the same on every machine."""
    columns = {}
    for name in COLUMNS:
        if name in pairs:
            columns[name] = [str(value) for value in pairs[name].tolist()]
    return hashlib.sha256(json.dumps(columns).encode()).hexdigest()[:12]


def _group_numbers(pairs: pd.DataFrame, columns: list[str]) -> Integers:
    numbers: Integers = pairs.groupby(columns, dropna=False).ngroup().to_numpy()
    return numbers


def related_groups(pairs: pd.DataFrame) -> tuple[Integers, str]:
    """Pairs that share a first sentence are not independent. Returns their group numbers, and the rule used."""
    if "topic" in pairs and "original_line" in pairs:
        return _group_numbers(pairs, ["topic", "original_line"]), "topic and original line"
    if "sentence1" in pairs:
        return _group_numbers(pairs, ["sentence1"]), "first sentence"
    return np.arange(len(pairs)), "row"
