"""Paraphrase detectors: `meaning`, `rewrite`, the task's baseline, the teams' systems, and any model of your own."""

from pathlib import Path

from .base import Comparison, System, create
from .workflows import Mined, Reused, Training, load, mine, predict, reuse, run, train

__all__ = [
    "Comparison",
    "Mined",
    "Reused",
    "System",
    "Training",
    "create",
    "load",
    "mine",
    "predict",
    "reuse",
    "run",
    "train",
]

__path__.append(str(Path(__file__).with_name("compat")))  # its modules are imported as if they stood here
