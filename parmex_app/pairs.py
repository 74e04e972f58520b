"""Comparing two texts."""

from functools import partial

import parmex_baselines
from parmex_baselines import Comparison

from .work import Worker


class PairCheck:
    def __init__(self) -> None:
        self.worker = Worker()
        self.system = parmex_baselines.load("meaning")  # its models load at the first pair, and stay
        self.texts = ("", "")
        self.comparison: Comparison | None = None

    def _keep(self, comparison: Comparison) -> None:
        self.comparison = comparison

    def start(self, first: str, second: str) -> None:
        self.texts = first, second
        self.comparison = None
        self.worker.start(partial(self.system.compare, first, second), self._keep)
