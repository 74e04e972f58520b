"""Correcting a trained system from a few more pairs. A strong prior keeps it near what it was."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit
from sklearn.preprocessing import StandardScaler

from parmex_metrics.core import Floats, Labels, best_threshold

from ..estimators import Array, Logistic

__all__ = ["correction", "log_odds"]

SURE = 1e-12  # keeps the log-odds finite
# Prior standard deviations: of a shift of the log-odds, their relative slope, and a standardised measure's weight.
SHIFT_SPREAD, SLOPE_SPREAD, MEASURE_SPREAD = 1.0, 0.2, 0.1
FLATTEST = 0.05  # a slope of 0 or less would forget, or reverse, what the system knew


def log_odds(probabilities: Floats) -> Floats:
    return logit(probabilities.clip(SURE, 1 - SURE))


def correction(columns: Array, labels: Labels, earlier: Logistic | None) -> Logistic:
    """New log-odds from the system's own, which are the first column, and from any measures in the others."""
    start = earlier or Logistic(np.eye(1, columns.shape[1])[0], np.array(0.0))
    known, scaler = start.log_odds(columns), StandardScaler().fit(columns)
    steps, centre = MEASURE_SPREAD / scaler.scale_, scaler.mean_
    steps[0], centre[0] = SLOPE_SPREAD * start.weights[0], 0
    design = np.column_stack([(columns - centre) * steps, np.full(len(labels), SHIFT_SPREAD)])
    # F1 is best where a calibrated probability is half of it. This weight brings that point to a half.
    weights = np.where(labels, 2 / max(0.5, best_threshold(labels, known)[1]) - 1, 1.0)

    def loss(change: Floats) -> tuple[float, Floats]:
        found = known + design @ change
        fit = -weights @ log_expit(np.where(labels, found, -found))
        return fit + change @ change / 2, design.T @ (weights * (expit(found) - labels)) + change

    bounds = [((FLATTEST - 1) / SLOPE_SPREAD, None), *[(None, None)] * columns.shape[1]]
    *change, shift = minimize(loss, np.zeros(design.shape[1]), jac=True, bounds=bounds).x
    added = steps * change
    return Logistic(start.weights + added, np.array(start.bias + shift * SHIFT_SPREAD - centre @ added))
