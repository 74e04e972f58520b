"""A module for each command."""

from .loading import load
from .mining import Mined, mine
from .predicting import predict
from .reusing import Reused, reuse
from .running import run
from .training import Training, train

__all__ = ["Mined", "Reused", "Training", "load", "mine", "predict", "reuse", "run", "train"]
