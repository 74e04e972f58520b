"""The verdict on one pair, with its evidence."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from parmex_files.text import words
from parmex_metrics.core import THRESHOLD, Floats
from parmex_metrics.support import layout

from ..features import stem, stems


class Relation(StrEnum):
    SAME = "same"
    FIRST_SAYS_MORE = "first says more"
    SECOND_SAYS_MORE = "second says more"
    CONTRADICTION = "contradiction"
    UNRELATED = "unrelated"
    DIFFERENT = "different"  # without the inference model, or for a long text, there is no telling how


RELATIONS_IN_WORDS: dict[str, str] = {
    Relation.SAME: "They say the same.",
    Relation.FIRST_SAYS_MORE: "The first says more than the second.",
    Relation.SECOND_SAYS_MORE: "The second says more than the first.",
    Relation.CONTRADICTION: "They are in contradiction.",
    Relation.UNRELATED: "They are unrelated: neither follows from the other, nor contradicts it.",
    Relation.DIFFERENT: "They say different things.",
}


@dataclass(frozen=True)
class Comparison:
    """The verdict on one pair. It prints as sentences.

    Args:
        probability: That the pair is a paraphrase.
        unmatched1: The words of the first sentence that found no counterpart.
        unmatched2: Those of the second.
        reasons: The signs of a changed meaning for which the pair was refused.
        relation: From `meaning` alone: same, first says more, second says more, contradiction or unrelated. Where it
            cannot tell how they differ, as with `fast` or long texts, different.
        threshold: The least probability that counts as a paraphrase.
    """

    probability: float
    unmatched1: list[str]
    unmatched2: list[str]
    reasons: tuple[str, ...] = ()
    relation: str | None = None
    threshold: float = THRESHOLD

    @property
    def is_paraphrase(self) -> bool:
        """Whether the probability reaches the threshold."""
        return self.probability >= self.threshold

    def __str__(self) -> str:
        verdict = "Paraphrase" if self.is_paraphrase else "Not a paraphrase"
        figures = f"probability {self.probability:.3f}"
        if self.threshold != THRESHOLD:
            figures += f", threshold {self.threshold}"
        lines = [f"{verdict} ({figures})"]
        if self.relation:
            lines.append(RELATIONS_IN_WORDS[self.relation])
        for place, unmatched in (("first", self.unmatched1), ("second", self.unmatched2)):
            listed = ", ".join(unmatched) or "(none)"
            lines.append(f"Words of the {place} sentence with no counterpart: {listed}")
        if self.reasons:
            lines.append(f"The meaning seems changed: {'; '.join(self.reasons)}.")
        return "\n".join(layout.as_text([line]) for line in lines)


def rounded(probabilities: Floats) -> Floats:
    """Down, so that none crosses the threshold."""
    return np.floor(probabilities * 1e6) / 1e6


def _unmatched_words(sentence: str, counterpart: str) -> list[str]:
    counterpart_stems = set(stems(counterpart))
    missing = [word for word in words(sentence) if stem(word) not in counterpart_stems]
    return list(dict.fromkeys(missing))


def unshared_words(first: str, second: str) -> tuple[list[str], list[str]]:
    """By stem, for systems that do not align words themselves."""
    return _unmatched_words(first, second), _unmatched_words(second, first)
