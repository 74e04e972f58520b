"""Two sentences word against word, and the Spanish that this takes."""

from .matching import Match, Sentence

__all__ = ["Match", "Sentence", "details", "evidence", "signs", "spanish"]
