"""The system `align`: word alignment, and a veto on changes of meaning."""

__all__ = ["edits"]
