"""Training and scoring systems: `run`, `train`, and folds."""

from .running import run
from .training import Training, train

__all__ = ["Training", "run", "train"]
