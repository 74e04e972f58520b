"""Systems that encode each text once, and judge a pair from its words' vectors."""

from .matching import MatchingSystem, whitening_sample
from .reading import Reader, in_blocks
from .system import TextPair, WordVectorSystem

__all__ = ["MatchingSystem", "Reader", "TextPair", "WordVectorSystem", "in_blocks", "whitening_sample"]
