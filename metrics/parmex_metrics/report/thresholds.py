"""Precision against recall, and the thresholds that meet an aim on the given labels."""

from typing import Any, NamedTuple

import numpy as np

from .. import core
from ..core import Floats, Labels

CHOSEN_HERE = (
    "These thresholds were chosen on these labels, so their figures are too high for other pairs. Choose on one set of "
    "pairs, and score on another with --threshold. No other figure here uses them."
)


class Curve(NamedTuple):
    """At each distinct probability, falling."""

    probabilities: Floats
    precision: Floats
    recall: Floats
    f1: Floats


def curve(labels: Labels, probabilities: Floats) -> Curve:
    values, found, false_alarms = core.counts_by_threshold(labels, probabilities)
    f1 = core.f1(found, found[-1] - found + false_alarms)
    return Curve(values, found / (found + false_alarms), found / max(1, found[-1]), f1)


def _plainest(refused: float, accepted: float) -> float:
    """A threshold between two probabilities, in as few digits as a user can type."""
    candidates = (round((refused + accepted) / 2, digits) for digits in range(1, 17))
    return next((cut for cut in candidates if refused < cut <= accepted), accepted)


def _at(found: Curve, place: int) -> dict[str, float]:
    accepted, *refused = found.probabilities[place : place + 2].tolist()
    measures = {name: float(getattr(found, name)[place]) for name in ("precision", "recall", "f1")}
    return {"threshold": _plainest(refused[0], accepted) if refused else 0.0, **measures}


def choose(found: Curve, best_f1: bool, precision: float | None) -> list[dict[str, Any]]:
    """A row for each aim. That of a precision which no threshold reaches has no figures."""
    rows: list[dict[str, Any]] = [{"aim": "best F1", **_at(found, int(found.f1.argmax()))}] if best_f1 else []
    if precision is not None:
        enough = np.flatnonzero(found.precision >= precision)
        figures = _at(found, enough[found.recall[enough].argmax()]) if len(enough) else {}
        rows.append({"aim": f"precision {precision}", **figures})
    return rows
