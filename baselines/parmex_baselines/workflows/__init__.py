"""A module for each command."""

from .loading import load
from .mining import Mined, mine
from .predicting import predict
from .running import run
from .training import Training, train

__all__ = ["Mined", "Training", "load", "mine", "predict", "run", "train"]
