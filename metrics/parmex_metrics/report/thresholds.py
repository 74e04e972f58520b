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
    distinct_probabilities, hits, false_alarms = core.counts_by_threshold(labels, probabilities)
    positives = hits[-1]
    misses = positives - hits
    return Curve(
        probabilities=distinct_probabilities,
        precision=hits / (hits + false_alarms),
        recall=hits / max(1, positives),
        f1=core.f1(hits, misses + false_alarms),
    )


def _plainest(refused: float, accepted: float) -> float:
    """A threshold between two probabilities, in as few digits as a user can type."""
    middle = (refused + accepted) / 2
    for digits in range(1, 17):
        threshold = round(middle, digits)
        if refused < threshold <= accepted:
            return threshold
    return accepted


def _figures_at(curve: Curve, place: int) -> dict[str, float]:
    if place + 1 < len(curve.probabilities):
        accepted, refused = curve.probabilities[place : place + 2].tolist()
        threshold = _plainest(refused, accepted)
    else:
        threshold = 0.0
    return {
        "threshold": threshold,
        "precision": float(curve.precision[place]),
        "recall": float(curve.recall[place]),
        "f1": float(curve.f1[place]),
    }


def choose(curve: Curve, best_f1: bool, precision: float | None) -> list[dict[str, Any]]:
    """A row for each aim. That of a precision which no threshold reaches has no figures."""
    rows: list[dict[str, Any]] = []
    if best_f1:
        place = int(curve.f1.argmax())
        rows.append({"aim": "best F1", **_figures_at(curve, place)})
    if precision is not None:
        row: dict[str, Any] = {"aim": f"precision {precision}"}
        precise_enough = np.flatnonzero(curve.precision >= precision)
        if len(precise_enough):
            place = int(precise_enough[curve.recall[precise_enough].argmax()])
            row |= _figures_at(curve, place)
        rows.append(row)
    return rows
