"""A report on one or many systems: intervals, tests, the paper's tables, and plots."""

from .frames import as_frame, related_groups, revision
from .inputs import Predictions
from .report import RESAMPLES, Report

__all__ = [
    "Predictions",
    "RESAMPLES",
    "Report",
    "as_frame",
    "paper",
    "plot",
    "published",
    "related_groups",
    "resampling",
    "revision",
    "sections",
]
