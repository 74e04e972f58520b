"""Systems that encode each text once, and judge a pair from its words' vectors."""

from .matching import MatchingSystem, whitening_sample
from .system import TextPair, WordVectorSystem

__all__ = ["MatchingSystem", "TextPair", "WordVectorSystem", "whitening_sample"]
