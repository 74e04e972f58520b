"""Paraphrase detectors: `meaning`, `rewrite`, the task's baseline, the teams' systems, and any model of your own."""

from pathlib import Path

from .base import Comparison, System, create
from .workflows import Deduplicated, Mined, Reused, Training, dedupe, load, mine, predict, reuse, run, train

__all__ = [
    "Comparison",
    "Deduplicated",
    "Mined",
    "Reused",
    "System",
    "Training",
    "create",
    "dedupe",
    "load",
    "mine",
    "predict",
    "reuse",
    "run",
    "train",
]

__path__.append(str(Path(__file__).with_name("compat")))  # its modules are imported as if they stood here
