"""What a report has measured, as plain data for its tables and plots."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from .thresholds import Curve

Scores = dict[str, Any]


class RankedSystem(NamedTuple):
    name: str
    scores: Scores
    is_published: bool


@dataclass(frozen=True)
class Results:
    systems: dict[str, Scores]
    published: dict[str, Scores]
    models: dict[str, str]
    comparisons: list[dict[str, Any]]
    ensemble: Scores
    majority_vote: Scores
    groups: dict[str, Scores]
    data: dict[str, Any]
    warnings: list[str]
    notes: list[str]
    signature: str
    thresholds: list[Scores]
    curves: dict[str, Curve]

    @property
    def ranking(self) -> list[RankedSystem]:
        """Our systems and any published ones, by falling F1."""
        ours = [RankedSystem(name, scores, is_published=False) for name, scores in self.systems.items()]
        theirs = [RankedSystem(name, scores, is_published=True) for name, scores in self.published.items()]
        return sorted(ours + theirs, key=lambda system: -system.scores["f1"])

    @property
    def measures(self) -> Scores:
        """The best system's. The slices depend on the references alone, so every system has the same ones."""
        return next(iter(self.systems.values()))

    @property
    def topics(self) -> list[str]:
        return [name.removeprefix("f1_topic_") for name in self.measures if name.startswith("f1_topic_")]
