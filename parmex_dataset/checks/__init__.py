"""The audit: duplicates, conflicts, leaks and shortcuts."""

from .auditing import Audit, audit

__all__ = ["Audit", "audit"]
