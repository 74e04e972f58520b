"""`reuse`: reading documents, setting text aside, matching passages, and the report."""

from .result import Reused
from .workflow import reuse

__all__ = ["Reused", "reuse"]
