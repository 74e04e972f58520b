"""Pairs whose verdict hangs on one word, or on code. A detector's mistakes gather there, and must not cost a row."""

import re
from itertools import product

from rapidfuzz.distance import OSA

from ...detectors import lexicon
from ...features import wording
from .differences import unshared

ONE_WORD_ODDS = 8  # times the threshold's
MOST_SLIPS = 2
MOST_ACRONYMS = 2
CODE = re.compile(r"%[-.*\d]*[a-z]\b|\$[A-Za-z{]|\{\w*\}|\\\S")  # a placeholder, a variable or an escape
BRACKET = re.compile(r"([()\[\]{}])")


def _look_alike(word: str, other: str) -> bool:
    return OSA.distance(wording.sound(word), wording.sound(other)) <= MOST_SLIPS


def _unknown(words: list[str]) -> list[str]:
    words = list(filter(str.isalpha, words))
    rarities, unseen = lexicon.spelling_rarities(words)
    return [word for word, rarity in zip(words, rarities) if rarity >= unseen]


def _acronyms(text: str, words: list[str]) -> list[str]:
    """Those of the words that the text writes in capitals, unless it shouts."""
    capitals = [word.lower() for word in re.findall(r"[^\W\d_]{3,}", text) if word.isupper()]
    if text.isupper() or len(capitals) > MOST_ACRONYMS:
        return []
    return [word for word in words if word in capitals]


def _is_another_word(word: str, other: str) -> bool:
    """And no number, plural, abbreviation or typing error of it."""
    shorter, longer = sorted(map(wording.sound, (word, other)), key=len)
    if not (word + other).isalpha() or longer.startswith(shorter):
        return False
    return not (_look_alike(word, other) and _unknown([word, other]))


def _brackets(text: str) -> list[tuple[str, str]]:
    """Each with the word before it, which tells "(a + b) * c" from "a + (b * c)"."""
    pieces = BRACKET.split(text)
    brackets = []
    for before, bracket in zip(pieces[::2], pieces[1::2]):
        last_word = wording.letters_of(wording.plain_form(before))[-1] if wording.has_words(before) else ""
        brackets.append((last_word, bracket))
    return brackets


def is_beyond_doubt(text: str, match: str, probability: float, threshold: float) -> bool:
    words, match_words = unshared(text, match)
    if not words and not match_words:  # the detectors do not read brackets
        return _brackets(text) == _brackets(match)
    # The detectors learnt from prose. In a program's messages, one small word or sign is often all that matters.
    if CODE.search(text) or CODE.search(match):
        return False
    # Of "gzip" and "bzip", neither is a known word that the other could misspell. In an acronym, each letter counts.
    suspects = [
        *product(_unknown(words), _unknown(match_words)),
        *product(_acronyms(text, words), match_words),
        *product(words, _acronyms(match, match_words)),
    ]
    if any(_look_alike(*pair) for pair in suspects):
        return False
    if len(words) == len(match_words) == 1 and _is_another_word(*words, *match_words):
        return probability * (1 - threshold) >= ONE_WORD_ODDS * threshold * (1 - probability)
    return True
