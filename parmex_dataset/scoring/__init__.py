"""From prediction files to a report."""

from .prediction_files import read_predictions
from .reports import distinct_names, score

__all__ = ["distinct_names", "read_predictions", "score"]
