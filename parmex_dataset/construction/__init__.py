"""Labelled pairs from originals and their rewrites, by the paper's rule."""

from .collection import read_collection, read_links
from .misplaced import misplaced_lines

__all__ = ["misplaced_lines", "pairing", "read_collection", "read_links"]
