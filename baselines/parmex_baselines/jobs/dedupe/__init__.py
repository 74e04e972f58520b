"""Groups of texts that mean the same."""

from .result import Deduplicated
from .workflow import dedupe

__all__ = ["Deduplicated", "dedupe"]
