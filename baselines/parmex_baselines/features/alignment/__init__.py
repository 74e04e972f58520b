"""Two sentences word against word, and the Spanish that this takes."""

from .matching import EncodedSentence, Match

__all__ = ["Match", "EncodedSentence", "evidence", "signs", "spanish"]
