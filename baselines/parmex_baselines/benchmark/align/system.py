"""Word alignment finds the same content, and a veto refuses a changed meaning."""

import random
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from parmex_metrics.core import Floats

from ... import features
from ...estimators import Array, Logistic, Perceptron
from ...features.alignment import Match, evidence, signs
from ...runtime import Encoder, OnnxEncoder
from ...system import MINILM, About, Comparison, Context, Part, Settings
from ...word_vectors import MatchingSystem, whitening_sample
from . import edits, explanation

WORTH_A_VETO = 0.01  # below this probability the verdict is settled
VETO_MEMBERS, VETO_WIDTH = 5, 48
# Chosen on grouped cross-validation of train: benchmarks/detectors.py.
PARAPHRASE_WEIGHT = 1.5
REAL_PARAPHRASE_WEIGHT = 12.0
# An example takes the first weight whose words are in its kind.
CHANGE_WEIGHTS = {"negation in a rewrite": 0.5, "rewrite": 0.03, "swap": 2.0, "replacement": 0.6, "": 0.4}


@dataclass(frozen=True)
class AlignSettings(Settings):
    model: str = MINILM
    depth: float = 0.75


def _example_weight(example: edits.Example) -> float:
    return 1.0 if example.same else next(weight for word, weight in CHANGE_WEIGHTS.items() if word in example.kind)


class Align(MatchingSystem):
    name = "align"
    about = About(
        "Each word looks for its counterpart in the other sentence, by the whitened vectors of a frozen encoder. A "
        "logistic regression turns that alignment into the probability of the same content. A small network, trained "
        "on rule-made and model-written edits, multiplies it by the probability that no negation, number, opposite, "
        "replaced word or swapped role has changed the meaning.",
        limits="It misses loose paraphrases that share few concepts. It seldom notices a replaced name or thing, and "
        "inside a real rewrite it misses nearly every change of meaning. It may refuse a rare synonym in a near copy, "
        "or the same quantity put another way. Its rules for negation, numbers and roles are for Spanish alone.",
    )
    Settings = AlignSettings
    _is_onnx = False
    content = Part[Logistic]("content")
    veto = Part[Perceptron]("veto")

    def _new_encoder(self) -> Encoder:
        if self._is_onnx:
            return OnnxEncoder(self.settings.model, self._revisions, self.settings.depth)
        return super()._new_encoder()

    def use_onnx(self) -> None:
        self._is_onnx = True  # so that a worker builds the same
        self.encoder = self._new_encoder()

    def _similarities(self, match: Match) -> Array:
        return self._columns("content", match.similarity)

    def _signs(self, match: Match) -> Array:
        return self._columns("veto", signs.signs(match))

    def _measure(self, matches: Iterable[Match]) -> tuple[Array, Array]:
        similarities, found = zip(*((self._similarities(match), self._signs(match)) for match in matches))
        return np.concatenate(similarities), np.concatenate(found)

    def _fit(self, pairs: pd.DataFrame, context: Context) -> None:
        rng, labels = random.Random(self.settings.seed), pairs["label"].to_numpy(bool)
        sentences, real = features.sentences_of(pairs), list(zip(*features.sides(pairs)))
        sample = whitening_sample(sentences, rng)
        examples = [*edits.seed_examples(rng), *edits.corpus_examples([p for p, y in zip(real, labels) if y], rng)]
        made = [(example.first, example.second) for example in examples]

        with self._learning(sentences, sample, real + made) as encoded:
            (similarities, real_signs), (_, made_signs) = (
                self._measure(encoded.matches(real)),
                self._measure(encoded.matches(made)),
            )

        known = np.concatenate([made_signs, real_signs[labels]])
        same = np.array([example.same for example in examples] + [True] * labels.sum())
        weights = np.array([*map(_example_weight, examples)] + [REAL_PARAPHRASE_WEIGHT] * labels.sum())
        seeds = [rng.getrandbits(32) for _ in range(VETO_MEMBERS)]
        self.veto = Perceptron.averaged([Perceptron.fit(known, same, VETO_WIDTH, seed, weights) for seed in seeds])
        # A negative that the veto refuses anyway need not pull the threshold up.
        self.content = Logistic.fit(similarities, labels, np.where(labels, PARAPHRASE_WEIGHT, self.veto(real_signs)))

    def _factors(self, match: Match) -> tuple[float, float]:
        content = float(self.content(self._similarities(match))[0])
        if content < WORTH_A_VETO or match.first.words == match.second.words:
            return content, 1.0
        return content, float(self.veto(self._signs(match))[0])

    def _probabilities(self, matches: Iterable[Match]) -> Floats:
        return np.array([content * kept for content, kept in map(self._factors, matches)])

    def _compare(self, sentence1: str, sentence2: str, threshold: float) -> Comparison:
        first, second = self._read([sentence1, sentence2])
        match = Match.ordered(first, second)
        content, kept = self._factors(match)
        unvetoed, probability = self._corrected(np.array([content, content * kept])).tolist()

        def refuses(found: dict[str, float]) -> bool:
            return bool(self._corrected(content * self.veto(self._columns("veto", found)))[0] < threshold)

        vetoed = unvetoed >= threshold > probability
        reasons = explanation.reasons(match, refuses, swapped=match.first is not first) if vetoed else ()
        return Comparison(probability, *evidence.unmatched(Match(first, second)), reasons)
