"""What is known of a sentence's words before any model reads it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ..terms import stem
from .details import Detail, details_of
from .spelling import Span, sound, unaccented, word_spans


@dataclass(frozen=True, eq=False, slots=True)
class Wording:
    text: str
    spans: list[Span]
    words: list[str]
    letters: list[str]  # the words without accents
    sounds: list[str]
    stems: list[str]
    details: list[Detail]

    def quote(self, start: int, end: int) -> str:
        """The text from one word up to another, with any sign of a quantity that touches them."""
        first, last = self.spans[start][0], self.spans[end - 1][1]
        before = re.search(r"(?:(?<!\w)-)?[$€£]?$", self.text[:first])
        after = re.match(r" ?[%€°]|", self.text[last:])
        assert before and after  # both match nothing too
        return before[0] + self.text[first:last] + after[0]


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    return unaccented(stem(word))


def wording_of(text: str) -> Wording:
    """The text is in its `plain_form`."""
    spans = word_spans(text)
    words = [text[start:end] for start, end in spans]
    letters = list(map(unaccented, words))
    sounds = list(map(sound, words))
    stems = list(map(_stem, words))
    return Wording(text, spans, words, letters, sounds, stems, details_of(text, letters, spans))
