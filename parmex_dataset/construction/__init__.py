"""Labelled pairs from originals and their rewrites, by the paper's rule; and their folds."""

from .collection import read_collection, read_links
from .folding import fold_rows, folds
from .misplaced import misplaced_lines

__all__ = ["fold_rows", "folds", "misplaced_lines", "pairing", "read_collection", "read_links"]
