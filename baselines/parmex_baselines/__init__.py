"""Paraphrase detectors: the task's baseline, the teams' systems, `align`, and any model of your own."""

from .comparison import Comparison
from .loading import load
from .mining import Mined, mine
from .predicting import predict
from .registry import create
from .running import run
from .system import System
from .training import Training, train

__all__ = ["Comparison", "Mined", "System", "Training", "create", "load", "mine", "predict", "run", "train"]
