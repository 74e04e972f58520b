"""Folds for cross-validation in which no sentence is both learnt from and scored."""

import math
import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee
from sklearn.model_selection import StratifiedGroupKFold

from parmex_files.text import identity
from parmex_metrics import ParmexError, core
from parmex_metrics.core import Integers, Labels
from parmex_metrics.report import as_frame, related_groups

LARGEST_WHOLE = 1.5  # in folds. Cutting a web of sentences loses the negatives that cross the cut


def _graph(ends: Integers, size: int) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(ends.shape[1]), (ends[0], ends[1])), shape=(size, size))


def _sentences(pairs: pd.DataFrame) -> Integers:
    """A number for the first sentence of each pair, and one for the second. Case and punctuation do not count."""
    numbers, texts = pd.factorize(pd.concat([pairs["sentence1"], pairs["sentence2"]]))
    if (numbers < 0).any() or not all(isinstance(text, str) for text in texts):
        raise ParmexError("Folds need text in every sentence1 and sentence2.")
    identity_of_text, _ = pd.factorize(texts.map(identity))
    return identity_of_text[numbers].reshape(2, -1)


def _families(sentences: Integers, labels: Labels, lines: Integers) -> Integers:
    """The same, with one number for an original line and all its paraphrases."""
    first_sentences = sentences[0]
    _, first_rows = np.unique(lines, return_index=True)
    first_of_line = first_sentences[first_rows][lines]
    links = np.hstack([sentences[:, labels], [first_sentences, first_of_line]])
    _, family_of_sentence = connected_components(_graph(links, sentences.max() + 1), directed=False)
    return family_of_sentence[sentences]


def _blocks(families: Integers, fold_size: float) -> Integers:
    """The same, with one number for each web of families that negatives join. A large web is cut into runs."""
    graph = _graph(families, families.max() + 1)
    count, blocks = connected_components(graph, directed=False)
    sizes = np.bincount(families.ravel()) / 2
    order = reverse_cuthill_mckee(graph)  # neighbours stay near each other
    web_sizes = np.bincount(blocks, sizes)
    for web in np.flatnonzero(web_sizes > LARGEST_WHOLE * fold_size):
        members = order[blocks[order] == web]
        total = sizes[members].sum()
        runs = math.ceil(total / fold_size)
        midpoints = sizes[members].cumsum() - sizes[members] / 2
        blocks[members] = count + midpoints * runs // total
        count += runs
    return blocks[families]


def _held_out(blocks: Integers, labels: Labels, k: int, seed: int) -> list[Integers]:
    """The rows to score in each fold, of the pairs that lie within one block. Empty if they are too few."""
    whole = np.flatnonzero(blocks[0] == blocks[1])
    groups = blocks[0][whole]
    if len(np.unique(groups)) < k or np.bincount(labels[whole]).max() < k:
        return []
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # that a label is rarer than the folds
        splitter = StratifiedGroupKFold(k, shuffle=True, random_state=seed)
        return [whole[rows] for _, rows in splitter.split(whole, labels[whole], groups)]


def _rows_apart_from(rows: Integers, sentences: Integers) -> Integers:
    shares_sentence = np.isin(sentences, sentences[:, rows]).any(axis=0)
    return np.flatnonzero(~shares_sentence)


def fold_rows(pairs: pd.DataFrame, k: int, seed: int = 0) -> list[tuple[Integers, Integers]]:
    """The rows to learn from, and those to score, in each fold."""
    for column in ("sentence1", "sentence2", "label"):
        if column not in pairs:
            raise ParmexError(f"Folds need sentence1, sentence2 and label, and these pairs have no {column}.")
    if not isinstance(k, (int, np.integer)) or not 2 <= k <= len(pairs):
        raise ParmexError(f"The number of folds must be from 2 to the number of pairs, {len(pairs):,}, not {k}.")
    if not 0 <= seed < 2**32:
        raise ParmexError(f"The seed is out of range: {seed}.")
    labels = core.as_labels(pairs["label"].to_numpy(), "labels")
    sentences = _sentences(pairs)
    lines, _ = related_groups(pairs)
    families = _families(sentences, labels, lines)
    blocks = _blocks(families, len(pairs) / k)
    held_out = _held_out(blocks, labels, k, seed)
    if not held_out or any(len(rows) == 0 for rows in held_out):
        raise ParmexError(f"These pairs are too few, or share too many sentences, for {k} folds. Try fewer.")
    return [(_rows_apart_from(rows, sentences), rows) for rows in held_out]


def folds(dataset: Any, k: int = 5, *, seed: int = 0) -> list[tuple[Any, Any]]:
    """Cut labelled pairs for cross-validation, so that no sentence of a held-out fold is in its training pairs.

    Pairs that are joined by shared sentences stay in one fold where they fit, so a fold of PAR-MEX is mostly whole
    topics. Where they do not fit, the negatives that would join two folds are held out in none. Any other pair is held
    out once.

    Args:
        dataset: One split: a Dataset or DataFrame with `sentence1`, `sentence2` and `label`.
        k: The number of folds.
        seed: For the order in which equal groups of pairs are dealt out.

    Returns:
        For each fold, the pairs to learn from and the pairs to score, of the kind that was given.

    Raises:
        ParmexError: A column is missing, or the pairs are too few or too entangled for `k` folds.
    """
    pairs = as_frame(dataset)
    frame = dataset if isinstance(dataset, pd.DataFrame) else pairs
    take = dataset.select if hasattr(dataset, "column_names") else frame.take
    return [(take(known), take(held_out)) for known, held_out in fold_rows(pairs, k, seed)]
