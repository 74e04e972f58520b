"""What a report is given: each system's answers, and the checks on them and on the options."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import core
from ..core import Floats, ParmexError

MAX_RESAMPLES = 1_000_000


@dataclass(frozen=True)
class Predictions:
    """One system's answers, in the order of the references.

    Args:
        labels: 0 or 1, NP or P, for each pair. Without them, the probabilities are cut.
        probabilities: A number from 0 to 1 for each pair.
        model: The pretrained model behind the system, shown beside its scores.
    """

    labels: Any = None
    probabilities: Any = None
    model: str | None = None


def as_probabilities(values: Any, name: str) -> Floats:
    array = core.as_array(values, f"the probabilities of {name}")
    if array.dtype.kind not in "biuf" or array.ndim != 1 or not ((array >= 0) & (array <= 1)).all():
        raise ParmexError(f"The probabilities of {name} must be one number from 0 to 1 for each pair, and not NaN.")
    return array.astype(np.float64)


def as_answers(values: Any, name: str) -> Predictions:
    """Bare values are probabilities if they are floats and not all 0 or 1. Otherwise they are labels."""
    if isinstance(values, Predictions):
        return values
    array = core.as_array(values, f"the predictions of {name}")
    if array.dtype.kind == "f" and not np.isin(array, (0, 1)).all():
        return Predictions(probabilities=array)
    return Predictions(labels=array)


def listed(names: Iterable[Any]) -> str:
    return ", ".join(str(name) for name in names)


def check_systems(systems: Mapping[str, Any]) -> None:
    if not isinstance(systems, Mapping) or not systems:
        raise ParmexError("Give the predictions as a dictionary from each system's name to its labels.")
    written_names = {str(name) for name in systems}
    if len(written_names) < len(systems):
        raise ParmexError("Two systems have names that are written alike. Rename one.")


def check_options(threshold: float | None, precision: float | None, resamples: int, seed: int) -> None:
    if threshold is not None:
        core.check_share("threshold", threshold)
    if precision is not None:
        core.check_share("precision", precision)
    if not 100 <= resamples <= MAX_RESAMPLES:
        raise ParmexError(f"The number of resamples must be from 100 to {MAX_RESAMPLES:,}, not {resamples:,}.")
    if seed < 0:
        raise ParmexError(f"The seed cannot be negative, and is {seed}.")


def check_groups(groups: Mapping[str, Sequence[str]], systems: Mapping[str, Any]) -> None:
    for group, members in groups.items():
        unknown = [name for name in members if name not in systems]
        if unknown:
            raise ParmexError(f"Group {group!r} names {unknown[0]!r}, but the systems are: {listed(systems)}.")
        has_repeats = len(set(members)) < len(members)
        if has_repeats or len(members) < 2:
            raise ParmexError(f"Group {group!r} needs two or more different systems: a single system has no CFD.")
