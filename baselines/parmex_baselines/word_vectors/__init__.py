"""Systems that encode each text once, and judge a pair from its words' vectors."""

from .system import Aligning, TextPair, whitening_sample

__all__ = ["Aligning", "TextPair", "whitening_sample"]
