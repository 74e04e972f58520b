"""A module for each command."""

from .deduplicating import Deduplicated, dedupe
from .loading import load
from .mining import Mined, mine
from .predicting import predict
from .reusing import Reused, reuse
from .running import run
from .training import Training, train

__all__ = ["Deduplicated", "Mined", "Reused", "Training", "dedupe", "load", "mine", "predict", "reuse", "run", "train"]
