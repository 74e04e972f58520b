"""What a head reads of some pairs: named measures, and what the inference model makes of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from .. import features
from ..estimators import Array
from ..runtime import VERDICTS, Inferences
from ..system import adaptation
from ..word_vectors import TextPair

Infer = Callable[[Sequence[str], Sequence[str]], Inferences]


@dataclass(frozen=True)
class Evidence:
    """Each pair has its texts in alphabetical order, so that a verdict is exactly symmetric."""

    pairs: list[TextPair]
    measures: dict[str, Array]
    states: Array  # the inference model's, averaged over both directions; no columns before it is asked
    verdicts: Array | None = None  # its probabilities, by pair, direction and VERDICTS

    @classmethod
    def of(cls, pairs: list[TextPair], rows: Sequence[Mapping[str, float]]) -> Self:
        names = rows[0] if rows else ()
        measures = {}
        for name in names:
            measures[name] = np.array([row[name] for row in rows], float)
        return cls(pairs, measures, np.empty((len(pairs), 0), np.float32))

    def inferred(self, infer: Infer) -> Self:
        """The same, with what the inference model makes of each pair in both directions."""
        both_ways: list[TextPair] = []
        for first, second in self.pairs:
            both_ways += [(first, second), (second, first)]
        places = {pair: place for place, pair in enumerate(dict.fromkeys(both_ways))}
        premises = [premise for premise, _ in places]
        hypotheses = [hypothesis for _, hypothesis in places]
        logits, states = infer(premises, hypotheses)

        rows = np.reshape([places[pair] for pair in both_ways], (-1, 2))
        verdicts = softmax(logits[rows].astype(float), axis=2)
        measures = dict(self.measures)
        for name, by_direction in zip(VERDICTS, verdicts.T):
            measures |= features.ranked(name, *by_direction)
            measures |= features.ranked(f"log-odds of {name}", *adaptation.log_odds(by_direction))
        return replace(self, measures=measures, states=states[rows].mean(axis=1), verdicts=verdicts)
