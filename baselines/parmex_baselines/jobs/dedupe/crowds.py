"""Among many texts on one subject, some pair passes the judge by chance. A true repeat stands out from that crowd."""

import numpy as np
from scipy.special import expit, logit

from ...estimators import Array

# Chosen on the sets of `benchmarks/dedupe.py tune`.
CROWD = slice(5, 10)  # of a text's neighbours. The nearer ones may be its repeats
DENSEST = 0.65  # a crowd that is more alike than this is itself made of repeats
MARGIN = 0.4  # how far a pair should get, from its crowd's likeness towards 1
STEEPNESS = 30  # log-odds for each unit of likeness that it falls short
NO_CROWD = -np.inf


def bars(threshold: float, likeness: Array, crowding: Array) -> Array:
    """The probability that each pair must reach: the threshold, or more if it does not stand out."""
    needed_likeness = MARGIN + (1 - MARGIN) * np.minimum(crowding, DENSEST)
    shortfall = needed_likeness - likeness
    raised = expit(logit(threshold) + STEEPNESS * shortfall.clip(0))
    return np.where(shortfall > 0, raised, threshold)
