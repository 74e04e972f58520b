"""Systems that encode each text once, and judge a pair from its words' vectors."""

from .system import Aligning, Pair, whitening_sample

__all__ = ["Aligning", "Pair", "whitening_sample"]
