"""What `rewrite` and `meaning` share. A cheap gate settles most pairs, and a head judges the rest."""

import copy
import random
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from parmex_metrics.core import Floats

from .. import features
from ..estimators import Array, BoostedTrees, Logistic
from ..features.alignment import Match, evidence
from ..runtime import VERDICTS, Encoder, InferenceModel, Remembered, TwoDepthEncoder, for_bulk, pretrained
from ..system import MDEBERTA, MEGABYTES, MINILM, PINNED, Comparison, Context, Settings, adaptation
from ..word_vectors import Aligning, TextPair, whitening_sample
from .measures import similarities

TERMS = (
    "Its inference model is MIT, but part of that model's training data, XNLI, is for non-commercial use only. "
    "With --fast, that model is neither downloaded nor run."
)
FEWEST_EXAMPLES = 20  # of each label for the heads, however few pass the gate
MEASURE_SPREAD = 0.25  # the prior deviation of a measure's standardised weight


@dataclass(frozen=True)
class CascadeSettings(Settings):
    model: str = MINILM
    depth: float = 0.75
    inference_model: str = MDEBERTA


@dataclass(frozen=True)
class Evidence:
    """On some pairs, each in the order of `Match.ordered`."""

    pairs: list[TextPair]
    measures: dict[str, Array]
    states: Array  # the inference model's, averaged over both directions; no columns before it is asked
    verdicts: Array | None = None  # its probabilities, by pair, direction and VERDICTS

    @property
    def head(self) -> str:
        return "quick" if self.verdicts is None else "full"

    @classmethod
    def of(cls, pairs: list[TextPair], rows: Sequence[Mapping[str, float]]) -> Self:
        measures = {name: np.array([row[name] for row in rows], float) for name in (rows[0] if rows else ())}
        return cls(pairs, measures, np.empty((len(pairs), 0), np.float32))


@dataclass(frozen=True)
class Judged:
    probabilities: Floats
    doubtful: list[int]  # the rows that the gate did not settle
    evidence: Evidence  # on those


class Cascade(Aligning):
    Settings = CascadeSettings
    _hopeless: ClassVar[float]  # the gate's probability below which a pair is refused at once
    _state_spread: ClassVar[float]  # like MEASURE_SPREAD, but thousands of states must each count for little
    _directions: ClassVar[Mapping[str, int] | None] = None  # of the measures, where the heads have trees too
    _is_fast = False

    def __init__(self, *, device: str | None = None, **settings: Any) -> None:
        super().__init__(device=device, **settings)
        self._revisions = {name: PINNED[name] for name in self._models if name in PINNED}

    @property
    def _models(self) -> list[str]:
        return [self.settings.model] + [self.settings.inference_model] * (not self._is_fast)

    @property
    def model_name(self) -> str:
        return " + ".join(self._models)

    def _new_encoder(self) -> Encoder:
        for name in self._models:
            pretrained.announce(name, self._revisions.get(name), MEGABYTES.get(name))
        return TwoDepthEncoder(self.settings.model, self._revisions, self.device, self.settings.depth)

    @cached_property
    def _inference(self) -> InferenceModel | Remembered:
        return InferenceModel(self.settings.inference_model, self._revisions, self.device)

    def _share_models(self, shared: dict[str, Any]) -> None:
        if not shared:
            shared |= {
                "encoder": self.encoder,
                "_inference": Remembered(self._inference),
                "_revisions": self._revisions,
            }
        vars(self).update(shared)

    def _fast(self) -> Self:
        twin = copy.copy(self)
        twin._is_fast = True
        return twin

    def _cheapest(self) -> Self:
        if self._is_fast:
            return self
        twin = self._fast()
        twin.encoder = self.encoder
        return twin

    def _for_bulk(self) -> Self:
        twin = copy.copy(self)
        twin.encoder = for_bulk(self.encoder) if self._is_fast else self.encoder
        return twin

    @abstractmethod
    def _measures(self, match: Match) -> dict[str, float]:
        """What the heads read of a pair, besides the inference model. None may depend on the pair's order."""

    @abstractmethod
    def _is_doubtful(self, match: Match, likely: float) -> bool:
        """Whether the gate's probability leaves the pair to a head."""

    def _settled(self, likely: Floats) -> Floats:
        """The probabilities of the pairs that no head sees, from the gate's."""
        return likely

    def _inferred(self, found: Evidence) -> Evidence:
        """The same evidence, with what the inference model makes of each pair in both directions."""
        both_ways = [pair[::step] for pair in found.pairs for step in (1, -1)]
        places = {pair: place for place, pair in enumerate(dict.fromkeys(both_ways))}
        logits, states = self._inference(*zip(*places))
        rows = np.reshape([places[pair] for pair in both_ways], (-1, 2))
        verdicts, measures = softmax(logits[rows].astype(float), axis=2), dict(found.measures)
        for name, both in zip(VERDICTS, verdicts.T):
            measures |= features.ranked(name, *both) | features.ranked(
                f"log-odds of {name}", *adaptation.log_odds(both)
            )
        return replace(found, measures=measures, states=states[rows].mean(axis=1), verdicts=verdicts)

    def _fit_head(self, found: Evidence, labels: Array, weights: Array) -> None:
        head, columns = found.head, self._columns(found.head, found.measures)
        spread = np.repeat([MEASURE_SPREAD, self._state_spread], [columns.shape[1], found.states.shape[1]])
        everything = np.hstack([columns, found.states], dtype=np.float32)
        vars(self).pop(f"{head}_correction", None)
        setattr(self, f"{head}_linear", Logistic.fit(everything, labels, weights, spread))
        if self._directions is not None:
            directions = [self._directions.get(name, 0) for name in self._feature_names[head]]
            setattr(self, f"{head}_trees", BoostedTrees.fit(columns, labels, weights, directions, self.settings.seed))

    def _uncorrected(self, found: Evidence) -> Array:
        """The head's log-odds, and then the measures that it read."""
        columns = self._columns(found.head, found.measures)
        linear = getattr(self, f"{found.head}_linear").log_odds(np.hstack([columns, found.states]))
        trees = getattr(self, f"{found.head}_trees", None)
        return np.column_stack([linear if trees is None else (linear + trees.log_odds(columns)) / 2, columns])

    def _log_odds(self, found: Evidence) -> Floats:
        columns, correction = self._uncorrected(found), getattr(self, f"{found.head}_correction", None)
        return columns[:, 0] if correction is None else correction.log_odds(columns)

    def _adapt(self, pairs: pd.DataFrame, context: Context, schedule: Mapping[str, Any]) -> None:
        """Both heads weigh their measures anew. The gate stays, so only the pairs that pass it count."""
        pairs = pairs[[not self._in_pieces(*pair) for pair in zip(*features.sides(pairs))]]
        judged = self._fast()._judged(self._matches(list(zip(*features.sides(pairs)))))
        labels = pairs["label"].to_numpy(bool)[judged.doubtful]
        for found in [judged.evidence, self._inferred(judged.evidence)] if judged.doubtful else []:
            name = f"{found.head}_correction"
            setattr(self, name, adaptation.correction(self._uncorrected(found), labels, getattr(self, name, None)))

    def _learn(self, pairs: pd.DataFrame, weights: Array) -> None:
        sentences, texts = features.sentences_of(pairs), list(zip(*features.sides(pairs)))
        labels, sample = pairs["label"].to_numpy(bool), whitening_sample(sentences, random.Random(self.settings.seed))
        with self._learning(sentences, sample, texts) as align:
            columns = np.concatenate([self._columns("gate", similarities(match)) for match in align(texts)])
            self.gate = Logistic.fit(columns, labels, weights)
            likely = self.gate(columns)
            chosen = likely >= self._hopeless
            for own in (np.flatnonzero(labels), np.flatnonzero(~labels)):
                chosen[own[np.argsort(-likely[own])[:FEWEST_EXAMPLES]]] = True
            kept = [(min(pair), max(pair)) for pair, is_chosen in zip(texts, chosen) if is_chosen]
            found = Evidence.of(kept, list(map(self._measures, align(kept))))
        self._fit_head(found, labels[chosen], weights[chosen])
        self._fit_head(self._inferred(found), labels[chosen], weights[chosen])

    def _judged(self, matches: Iterable[Match]) -> Judged:
        likely, doubtful, pairs, rows = [], [], [], []
        for row, match in enumerate(matches):
            is_copy = match.first.text == match.second.text
            likely.append(1.0 if is_copy else float(self.gate(self._columns("gate", similarities(match)))[0]))
            if not is_copy and self._is_doubtful(match, likely[-1]):
                doubtful.append(row)
                pairs.append((match.first.text, match.second.text))
                rows.append(self._measures(match))
        probabilities, found = self._settled(np.array(likely)), Evidence.of(pairs, rows)
        if doubtful:
            found = found if self._is_fast else self._inferred(found)
            probabilities[doubtful] = expit(self._log_odds(found))
        return Judged(probabilities, doubtful, found)

    def _probabilities(self, matches: Iterable[Match]) -> Floats:
        return self._judged(matches).probabilities

    def _compare(self, sentence1: str, sentence2: str, threshold: float) -> Comparison:
        first, second = self._read([sentence1, sentence2])
        [probability] = self._probabilities([Match.ordered(first, second)]).tolist()
        return Comparison(probability, *evidence.unmatched(Match(first, second)))
