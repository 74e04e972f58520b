"""Paraphrase detectors: `meaning`, `rewrite`, the task's baseline, the teams' systems, and any model of your own."""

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
