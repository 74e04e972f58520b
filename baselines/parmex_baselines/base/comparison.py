"""The verdict on one pair, with its evidence."""

from dataclasses import dataclass

from parmex_dataset.documents import words
from parmex_metrics.core import THRESHOLD
from parmex_metrics.support import layout

from ..features import stem, stems


@dataclass(frozen=True)
class Comparison:
    """The verdict on one pair. It prints as sentences.

    Args:
        probability: That the pair is a paraphrase.
        unmatched1: The words of the first sentence that found no counterpart.
        unmatched2: Those of the second.
        reasons: The signs of a changed meaning for which the pair was refused.
    """

    probability: float
    unmatched1: list[str]
    unmatched2: list[str]
    reasons: tuple[str, ...] = ()

    @property
    def is_paraphrase(self) -> bool:
        """Whether the probability is a half or more."""
        return self.probability >= THRESHOLD

    def __str__(self) -> str:
        lines = [f"{'Paraphrase' if self.is_paraphrase else 'Not a paraphrase'} (probability {self.probability:.3f})"]
        for place, unmatched in (("first", self.unmatched1), ("second", self.unmatched2)):
            lines.append(f"Words of the {place} sentence with no counterpart: {', '.join(unmatched) or '(none)'}")
        if self.reasons:
            lines.append(f"The meaning seems changed: {'; '.join(self.reasons)}.")
        return "\n".join(layout.as_text([line]) for line in lines)


def unshared_words(first: str, second: str) -> tuple[list[str], list[str]]:
    """By stem, for systems that do not align words themselves."""

    def missing(sentence: str, other: set[str]) -> list[str]:
        return list(dict.fromkeys(word for word in words(sentence) if stem(word) not in other))

    return missing(first, set(stems(second))), missing(second, set(stems(first)))
