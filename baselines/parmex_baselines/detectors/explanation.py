"""How two sentences differ, by what `meaning` used to judge them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from parmex_metrics.core import THRESHOLD, Floats

from ..estimators import Array
from ..features.alignment import Match, details, evidence, signs, spanish
from ..runtime import word_spans
from ..system import Relation
from ..word_vectors import TextPair
from . import measures
from .cascade import Judged
from .evidence import Evidence

LogOdds = Callable[[Evidence], Floats]
# Inference models call any two unrelated statements a contradiction, so the sentences must share a subject too.
SAME_SUBJECT = 0.5  # the mean of the words' best cosines
SAME_SUBJECT_AS_A_WHOLE = 0.7  # or the sentences' cosine
CONTAINED = 0.6  # the mean of the best cosines, for a sentence that the other only adds to
A_FEW_WORDS = np.log(0.8)  # the ratio of lengths under which the longer has something of its own
COUNTED = 0.25  # how far a kind of sign must lower the log-odds to be a reason
CONFLICTS = ("quantities conflict", "dates conflict")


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
        return (Relation.FIRST_SAYS_MORE, Relation.SECOND_SAYS_MORE)[follows.argmax()]
    # Each seems to follow from the other, so it was the signs that refused the pair.
    if seen["ratio of lengths"] < A_FEW_WORDS:
        return Relation.FIRST_SAYS_MORE if len(pair[0]) > len(pair[1]) else Relation.SECOND_SAYS_MORE
    return Relation.CONTRADICTION


def relations(pairs: Sequence[TextPair], judged: Judged, threshold: float) -> list[str]:
    found, asked = [Relation.UNRELATED] * len(pairs), judged.evidence
    for place, row in enumerate(judged.doubtful):
        # A pair that only a raised threshold refuses was not found to differ in any way.
        if asked.verdicts is None or judged.probabilities[row] >= THRESHOLD:
            found[row] = Relation.DIFFERENT
        else:
            verdicts = asked.verdicts[place][:: 1 if asked.pairs[place] == pairs[row] else -1]
            found[row] = _difference(pairs[row], verdicts, {name: own[place] for name, own in asked.measures.items()})
    return [(Relation.SAME if p >= threshold else other).value for p, other in zip(judged.probabilities, found)]


def counted_kinds(match: Match, asked: Evidence, alone: Evidence | None, log_odds: LogOdds) -> set[str]:
    """A kind of evidence is taken away by giving it the values that it has for a sentence beside itself.

    `alone` is what the inference model makes of such a pair.
    """
    itself = Match(*[Match.ordered(match.first, match.second).first] * 2)
    kinds = signs.by_kind(itself) | measures.details_by_kind(itself)
    kinds["quantities"] |= kinds.pop("numbers")
    without = {
        kind: replace(asked, measures=asked.measures | Evidence.of(asked.pairs, [absent]).measures)
        for kind, absent in kinds.items()
    }
    if alone:
        without["inference"] = replace(alone, measures=asked.measures | alone.measures)
    least = log_odds(asked)[0] + COUNTED
    return {kind for kind, rest in without.items() if log_odds(rest)[0] >= least}


def refusal(match: Match, counted: set[str], relation: str) -> tuple[list[str], list[str], tuple[str, ...]]:
    """The words behind it in each sentence, and a reason for each kind of evidence that counted."""
    words, wording = evidence.unmatched(match), evidence.wording(match, signs.signs(match), swapped=False)
    wording["quantities"] = wording.pop("numbers")
    for kind, sides in details.differences(match.first.text, match.second.text).items():
        if kind in counted and any(sides):
            quoted = [", ".join(f"'{text}'" for text in side) for side in sides if side]
            wording[kind] = [" against ".join(quoted) + " in only one sentence" * (len(quoted) == 1)]
            for own, more in zip(words, sides):
                rest = (word for word in own if not (kind == "quantities" and spanish.is_number(word)))
                marked = {text[start:end] for text in more for start, end in word_spans(text)}
                own[:] = [word for word in rest if word not in marked] + more
    replaced = min(signs.replacements(match), key=lambda link: match.cosines[link], default=None)
    if any(kind in counted for kind in ("quantities", "dates", "question words", "symbols")):
        wording["replacements"] = []  # it would name the same words again
    elif replaced and ("replacements" in counted or not all(words)):
        for own, sentence, place in zip(words, (match.first, match.second), replaced):
            own += [sentence.words[place]] * (sentence.words[place] not in own)
    finding = (
        "finds that they disagree" if relation == Relation.CONTRADICTION else "doubts that each follows from the other"
    )
    wording["inference"] = [f"the inference model {finding}"]
    return *words, tuple(dict.fromkeys(text for kind, texts in wording.items() if kind in counted for text in texts))
