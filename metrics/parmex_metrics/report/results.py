"""What a report has measured, as plain data for its tables and plots."""

from dataclasses import dataclass
from typing import Any

from .thresholds import Curve

Scores = dict[str, Any]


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
    def ranking(self) -> list[tuple[str, Scores, bool]]:
        """Our systems and any published ones by falling F1, each with whether it is published."""
        rows = [(name, scores, False) for name, scores in self.systems.items()]
        rows += [(name, scores, True) for name, scores in self.published.items()]
        return sorted(rows, key=lambda row: -row[1]["f1"])

    @property
    def measures(self) -> Scores:
        """The best system's. The slices depend on the references alone, so every system has the same ones."""
        return next(iter(self.systems.values()))

    @property
    def topics(self) -> list[str]:
        return [name.removeprefix("f1_topic_") for name in self.measures if name.startswith("f1_topic_")]
