"""The two jobs as a page in the browser, on this computer alone."""

from .server import serve

__all__ = ["serve"]
