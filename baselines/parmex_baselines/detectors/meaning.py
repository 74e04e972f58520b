"""Do two sentences say the same? Another number, name or negation makes it no."""

from itertools import compress

import numpy as np
import pandas as pd

from parmex_files.text import identity
from parmex_metrics.core import THRESHOLD, Floats

from ..estimators import Array
from ..features.alignment import Match, evidence, signs
from ..system import About, Comparison, Context, Relation
from . import examples, explanation, measures
from .cascade import Cascade
from .detector import TERMS
from .evidence import Evidence

# What each source of pairs weighs in all, in pairs, split evenly between its labels.
SOURCE_WEIGHTS = {
    "everyday": 1800,
    "quantities": 400,
    "seeds": 1000,
    "PAR-MEX": 1000,
    "STS-B": 2000,
    "PAWS-X": 700,
    "strangers": 8000,  # they are all negatives, and most stop at the gate
}
MIXTURE_SOURCE = "parmex_source"  # the column that names them; a user's "source" means something else
USER_PAIR_WEIGHT = 5
MOST_USER_WEIGHT = 4000  # of all a user's pairs together
RISING = (
    "best cosines, mutual cosines, capped cosines, cosine, alignment, whole, lesser coverage, greater coverage, "
    "ratio of lengths, worst replacement, second worst replacement, worst replacement in place, loneliest word, "
    "loneliest word of the other side, lesser entailment, greater entailment, lesser log-odds of entailment, "
    "greater log-odds of entailment"
)
FALLING = (
    "negation on one side, negations differ, negated counterpart, opposite, opposite in its place, numbers conflict, "
    "number on one side, numbers reordered, quantities conflict, quantities on one side, dates conflict, "
    "dates on one side, symbols conflict, symbols on one side, "
    "question words conflict, question words on one side, prepositions exchanged, places exchanged, "
    "lesser contradiction, greater contradiction, lesser log-odds of contradiction, greater log-odds of contradiction"
)


def _weights(pairs: pd.DataFrame) -> Array:
    source_sizes = pairs.groupby("source")["label"].transform("size")
    user_totals = (USER_PAIR_WEIGHT * source_sizes).clip(upper=MOST_USER_WEIGHT)
    totals = pairs["source"].map(SOURCE_WEIGHTS).fillna(user_totals)
    label_sizes = pairs.groupby(["source", "label"])["label"].transform("size")
    return (totals / 2 / label_sizes).to_numpy(float)


class Meaning(Cascade):
    name = "meaning"
    about = About(
        "It says whether two Spanish sentences say the same, and if not, how they differ. Word alignment and a "
        "sentence cosine refuse the unrelated pairs. An inference model reads the rest in both directions. Boosted "
        "trees and a logistic regression weigh what it finds, with signs of negation, quantities, dates, question "
        "words, opposites and word order. Besides the pairs below, it learns from model-written and model-labelled "
        "ones.",
        limits="It misses some changes of meaning inside a long rewrite, and may refuse a paraphrase that needs "
        "knowledge of the world, or slang. It is not a check of facts.",
        domain="Its threshold suits text in which about half of the pairs that look alike say the same. In a search "
        "among many sentences, raise it. Its rules for negation, quantities and questions are for Spanish alone.",
        terms=f"{TERMS} The copy that ships learnt from PAR-MEX (Bel-Enguix et al., 2022; no licence is stated), the "
        "STS Benchmark (Cer et al., 2017; scores CC BY-SA 4.0; in Philip May's translation by DeepL) and PAWS-X "
        "(Google LLC; free for any use).",
    )
    _hopeless = 0.05
    _state_spread = 0.032
    text_answers = ("relation",)
    _directions = dict.fromkeys(RISING.split(", "), 1) | dict.fromkeys(FALLING.split(", "), -1)

    def _measures(self, match: Match) -> dict[str, float]:
        values = measures.overlap(match) | signs.signs(match)
        for values_of_kind in measures.details_by_kind(match).values():
            values.update(values_of_kind)
        return values

    def _is_doubtful(self, match: Match, likely: float) -> bool:
        # Opposites can be far apart for the encoder. Only the inference model tells them from unrelated sentences.
        return likely >= self._hopeless or match.similarity["best cosines"] >= explanation.SAME_SUBJECT

    def _settled(self, likely: Floats) -> Floats:
        # The gate is less sure of an unrelated pair than a head is of a near miss, and would rank it higher.
        return likely**2

    def _fit(self, pairs: pd.DataFrame, context: Context) -> None:
        written = examples.written(self.settings.seed)
        identities = written[["sentence1", "sentence2"]].map(identity)
        is_held_out = identities.isin(context.held_out).any(axis=1)
        written = written[~is_held_out]
        self._remember(written)
        sources = pairs.get(MIXTURE_SOURCE, "")
        everything = pd.concat([pairs.assign(source=sources), written], ignore_index=True)
        self._learn(everything, _weights(everything))

    def answers(self, sentences1: list[str], sentences2: list[str], threshold: float = THRESHOLD) -> Array:
        first, second = self._checked(sentences1, sentences2)
        pairs = list(zip(first, second))
        is_long = np.array([self._in_pieces(*pair) for pair in pairs], bool)
        probabilities = np.empty(len(pairs))
        relations = np.full(len(pairs), Relation.DIFFERENT.value, object)

        short_pairs = list(compress(pairs, ~is_long))
        judged = self._judged(self._matches(short_pairs))
        probabilities[~is_long] = judged.probabilities
        relations[~is_long] = explanation.relations(short_pairs, judged, threshold)

        long_first = list(compress(first, is_long))
        long_second = list(compress(second, is_long))
        probabilities[is_long] = self._judge(long_first, long_second)
        relations[probabilities >= threshold] = Relation.SAME.value
        return np.column_stack([probabilities, relations])

    def _compare(self, sentence1: str, sentence2: str, threshold: float) -> Comparison:
        first, second = self._read([sentence1, sentence2])
        judged = self._judged([Match.ordered(first, second)])
        [probability] = judged.probabilities.tolist()
        [relation] = explanation.relations([(sentence1, sentence2)], judged, threshold)
        as_given = Match(first, second)
        if probability >= threshold or not judged.doubtful:
            return Comparison(probability, *evidence.unmatched(as_given), relation=relation)
        beside_itself = None
        if not self.is_fast:
            text = min(sentence1, sentence2)
            beside_itself = Evidence.of([(text, text)], []).inferred(self.inference)
        counted = explanation.counted_kinds(as_given, judged.evidence, beside_itself, self._log_odds)
        first_words, second_words, reasons = explanation.refusal(as_given, counted, relation)
        return Comparison(probability, first_words, second_words, reasons, relation)
