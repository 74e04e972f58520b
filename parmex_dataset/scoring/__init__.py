"""From prediction files to a report."""

from .prediction_files import read_predictions
from .reports import score

__all__ = ["read_predictions", "score"]
