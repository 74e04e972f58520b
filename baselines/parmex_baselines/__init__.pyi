from .experiments import Reports, Training, run, train
from .jobs.dedupe import Checked, Deduplicated, RepeatIndex, dedupe
from .jobs.mining import Mined, mine
from .jobs.predicting import predict
from .jobs.reuse import Reused, reuse
from .loading import load
from .progress import reporting
from .system import Comparison, Index, System, create

__all__ = [
    "Checked",
    "Comparison",
    "Deduplicated",
    "Index",
    "Mined",
    "RepeatIndex",
    "Reports",
    "Reused",
    "System",
    "Training",
    "create",
    "dedupe",
    "load",
    "mine",
    "predict",
    "reporting",
    "reuse",
    "run",
    "train",
]
