"""How two sentences differ, by what `meaning` used to judge them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from parmex_metrics.core import THRESHOLD, Floats

from ...estimators import Array
from ...features.alignment import Match, evidence, signs, spanish
from ...runtime import word_spans
from ...system import Relation
from ...word_vectors import TextPair
from ..cascade import Judged
from ..evidence import Evidence
from . import details

LogOdds = Callable[[Evidence], Floats]
# Inference models call any two unrelated statements a contradiction, so the sentences must share a subject too.
SAME_SUBJECT = 0.5  # the mean of the words' best cosines
SAME_SUBJECT_AS_A_WHOLE = 0.7  # or the sentences' cosine
CONTAINED = 0.6  # the mean of the best cosines, for a sentence that the other only adds to
A_FEW_WORDS = np.log(0.8)  # the ratio of lengths under which the longer has something of its own
COUNTED = 0.25  # how far a kind of sign must lower the log-odds to be a reason
CONFLICTS = ("quantities conflict", "dates conflict")
DETAIL_KINDS = ("quantities", "dates", "question words", "symbols")


def _difference(pair: TextPair, verdicts: Array, seen: dict[str, float]) -> Relation:
    """`verdicts` has the first sentence as the premise, then the second."""
    follows, _, contradicts = verdicts.T
    if seen["question words conflict"]:
        return Relation.UNRELATED
    if contradicts.mean() >= THRESHOLD or any(seen[name] for name in CONFLICTS):
        is_one_subject = seen["best cosines"] >= SAME_SUBJECT or seen["cosine"] >= SAME_SUBJECT_AS_A_WHOLE
        return Relation.CONTRADICTION if is_one_subject else Relation.UNRELATED
    if follows.max() < THRESHOLD or seen["greater coverage"] < CONTAINED:
        return Relation.UNRELATED
    if follows.min() < THRESHOLD:
        return Relation.FIRST_SAYS_MORE if follows.argmax() == 0 else Relation.SECOND_SAYS_MORE
    # Each seems to follow from the other, so it was the signs that refused the pair.
    if seen["ratio of lengths"] < A_FEW_WORDS:
        first, second = pair
        return Relation.FIRST_SAYS_MORE if len(first) > len(second) else Relation.SECOND_SAYS_MORE
    return Relation.CONTRADICTION


def relations(pairs: Sequence[TextPair], judged: Judged, threshold: float) -> list[str]:
    asked = judged.evidence
    if_refused = [Relation.UNRELATED] * len(pairs)
    for place, row in enumerate(judged.doubtful):
        # A pair that only a raised threshold refuses was not found to differ in any way.
        if asked.verdicts is None or judged.probabilities[row] >= THRESHOLD:
            if_refused[row] = Relation.DIFFERENT
            continue
        verdicts = asked.verdicts[place]
        if asked.pairs[place] != pairs[row]:  # the evidence has the sentences in alphabetical order
            verdicts = verdicts[::-1]
        seen = {name: column[place] for name, column in asked.measures.items()}
        if_refused[row] = _difference(pairs[row], verdicts, seen)

    names = []
    for probability, difference in zip(judged.probabilities, if_refused):
        relation = Relation.SAME if probability >= threshold else difference
        names.append(relation.value)
    return names


def counted_kinds(match: Match, asked: Evidence, alone: Evidence | None, log_odds: LogOdds) -> set[str]:
    """A kind of evidence is taken away by giving it the values that it has for a sentence beside itself.

    `alone` is what the inference model makes of such a pair.
    """
    sentence = Match.ordered(match.first, match.second).first
    itself = Match(sentence, sentence)
    kinds = signs.by_kind(itself) | details.by_kind(itself)
    kinds["quantities"] |= kinds.pop("numbers")

    without = {}
    for kind, values in kinds.items():
        absent = Evidence.of(asked.pairs, [values])
        without[kind] = replace(asked, measures=asked.measures | absent.measures)
    if alone is not None:
        without["inference"] = replace(alone, measures=asked.measures | alone.measures)
    least = log_odds(asked)[0] + COUNTED
    return {kind for kind, rest in without.items() if log_odds(rest)[0] >= least}


def _quoted(texts: list[str]) -> str:
    return ", ".join(f"'{text}'" for text in texts)


def _detail_reason(only_first: list[str], only_second: list[str]) -> str:
    if only_first and only_second:
        return f"{_quoted(only_first)} against {_quoted(only_second)}"
    return f"{_quoted(only_first or only_second)} in only one sentence"


def _with_details(words: list[str], kind: str, texts: list[str]) -> list[str]:
    """The details' texts take the place of the single words that they cover: "5 kg" that of "kg"."""
    if kind == "quantities":
        words = [word for word in words if not spanish.is_number(word)]
    covered: set[str] = set()
    for text in texts:
        covered.update(text[start:end] for start, end in word_spans(text))
    return [word for word in words if word not in covered] + texts


def refusal(match: Match, counted: set[str], relation: str) -> tuple[list[str], list[str], tuple[str, ...]]:
    """The words behind it in each sentence, and a reason for each kind of evidence that counted."""
    first_words, second_words = evidence.unmatched(match)
    wording = evidence.wording(match, signs.signs(match), swapped=False)
    wording["quantities"] = wording.pop("numbers")
    for kind, (only_first, only_second) in details.differences(match.first.text, match.second.text).items():
        if kind in counted and (only_first or only_second):
            wording[kind] = [_detail_reason(only_first, only_second)]
            first_words = _with_details(first_words, kind, only_first)
            second_words = _with_details(second_words, kind, only_second)

    replaced = signs.worst_replacement(match)
    if any(kind in counted for kind in DETAIL_KINDS):
        wording["replacements"] = []  # it would name the same words again
    elif replaced is not None and ("replacements" in counted or not first_words or not second_words):
        i, j = replaced
        if match.first.words[i] not in first_words:
            first_words.append(match.first.words[i])
        if match.second.words[j] not in second_words:
            second_words.append(match.second.words[j])

    if relation == Relation.CONTRADICTION:
        wording["inference"] = ["the inference model finds that they disagree"]
    else:
        wording["inference"] = ["the inference model doubts that each follows from the other"]

    reasons = []
    for kind, texts in wording.items():
        if kind in counted:
            reasons += texts
    return first_words, second_words, tuple(dict.fromkeys(reasons))
