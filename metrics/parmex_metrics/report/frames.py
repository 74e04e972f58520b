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
    columns = {name: list(map(str, pairs[name].tolist())) for name in COLUMNS if name in pairs}
    return hashlib.sha256(json.dumps(columns).encode()).hexdigest()[:12]


def related_groups(pairs: pd.DataFrame) -> tuple[Integers, str]:
    """Pairs that share a first sentence are not independent. Returns their group numbers, and the rule used."""
    for keys, rule in ((["topic", "original_line"], "topic and original line"), (["sentence1"], "first sentence")):
        if all(key in pairs for key in keys):
            return pairs.groupby(keys, dropna=False).ngroup().to_numpy(), rule
    return np.arange(len(pairs)), "row"
