"""A gate, and heads of boosted trees and a logistic regression on hand-made signs."""

from itertools import compress

import numpy as np
import pandas as pd

from parmex_metrics import ParmexError
from parmex_metrics.core import THRESHOLD, Floats

from ...estimators import Array
from ...features.alignment import Match, evidence, signs
from ...system import About, Comparison, Context, Relation
from .. import measures
from ..cascade import Cascade
from ..detector import TERMS
from ..evidence import Evidence
from . import details, explanation


class StoredMeaning(Cascade):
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
    text_answers = ("relation",)

    def _measures(self, match: Match) -> dict[str, float]:
        values = measures.overlap(match) | signs.signs(match)
        for values_of_kind in details.by_kind(match).values():
            values.update(values_of_kind)
        return values

    def _is_doubtful(self, match: Match, likely: float) -> bool:
        # Opposites can be far apart for the encoder. Only the inference model tells them from unrelated sentences.
        return likely >= self._hopeless or match.similarity["best cosines"] >= explanation.SAME_SUBJECT

    def _settled(self, likely: Floats) -> Floats:
        # The gate is less sure of an unrelated pair than a head is of a near miss, and would rank it higher.
        return likely**2

    def _fit(self, pairs: pd.DataFrame, context: Context) -> None:
        raise ParmexError('A meaning of format 2 can be used and adapted. To train anew, start from create("meaning").')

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
