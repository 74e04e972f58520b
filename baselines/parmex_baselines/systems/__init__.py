"""A module or folder for each system. The registry imports them by name."""

__all__ = ["external"]
