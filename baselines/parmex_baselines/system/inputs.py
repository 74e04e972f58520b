"""Checking and normalising the sentences that a system is given."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from parmex_files.text import MAX_SENTENCE_CHARACTERS, normalise, tidy
from parmex_metrics import ParmexError, core
from parmex_metrics.report import as_frame


def _as_list(values: Any, column: str) -> list[Any]:
    if isinstance(values, str):
        raise ParmexError(f"Give {column} as a list of sentences, not as one string.")
    is_table = hasattr(values, "columns") or hasattr(values, "column_names")
    has_items = isinstance(values, Iterable) or hasattr(values, "__getitem__")
    if is_table or isinstance(values, (Mapping, set, frozenset)) or not has_items:
        kind = type(values).__name__
        raise ParmexError(f"Give {column} as a list of sentences or one column, not as a whole {kind}.")
    return values.to_pylist() if hasattr(values, "to_pylist") else list(values)


def _check(sentence: Any, column: str, index: int) -> None:
    if not isinstance(sentence, str):
        raise ParmexError(f"{column} at index {index} is not text: {sentence!r}.")
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        raise ParmexError(f"{column} at index {index} is over the limit of {MAX_SENTENCE_CHARACTERS:,} characters.")


def as_texts(values: Any, column: str) -> list[str]:
    """Checked, but as they were given. A missing one is empty."""
    texts = _as_list(values, column)
    for index, text in enumerate(texts):
        if text is None or pd.isna(text) is True:  # of a list, isna gives an array
            texts[index] = ""
        else:
            _check(text, column, index)
    return texts


def as_sentences(values: Iterable[str], column: str, keep_case: bool = False) -> list[str]:
    """Checked and normalised."""
    sentences = _as_list(values, column)
    normal: dict[str, str] = {}
    for index, sentence in enumerate(sentences):
        _check(sentence, column, index)
        if sentence not in normal:
            normal[sentence] = tidy(sentence) if keep_case else normalise(sentence)
        if not normal[sentence]:
            raise ParmexError(f"{column} at index {index} is empty.")
    return [normal[sentence] for sentence in sentences]


def as_pairs(pairs: Any, keep_case: bool = False) -> pd.DataFrame:
    frame = as_frame(pairs)
    for name in ("sentence1", "sentence2", "label"):
        if name not in frame:
            raise ParmexError(f"Training pairs need sentence1, sentence2 and label, and these have no {name}.")
    sentences1 = as_sentences(frame["sentence1"], "sentence1", keep_case)
    sentences2 = as_sentences(frame["sentence2"], "sentence2", keep_case)
    labels = core.as_labels(frame["label"].to_numpy(), "labels").astype(int)
    return frame.assign(sentence1=sentences1, sentence2=sentences2, label=labels)


def as_training_pairs(pairs: Any, keep_case: bool) -> pd.DataFrame:
    frame = as_pairs(pairs, keep_case)
    paraphrases = int(frame["label"].sum())
    if min(paraphrases, len(frame) - paraphrases) < 2:
        raise ParmexError(
            f"Training needs at least two pairs of each label, and {paraphrases} of these {len(frame)} are paraphrases."
        )
    return frame
