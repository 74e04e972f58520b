"""Noticing that a system is asked to judge the pairs it was trained on."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from parmex_files.text import identity

__all__ = ["count_seen", "is_among", "warnings"]

TOLERATED_SHARE = 0.01
TRAINED_ON = " was trained on "
Hashes = NDArray[np.uint64]


def pair_hashes(sentences1: Sequence[str], sentences2: Sequence[str]) -> Hashes:
    """The same for a pair in either order, case or punctuation."""
    keys = {sentence: identity(sentence) for sentence in {*sentences1, *sentences2}}
    digests = []
    for sentence1, sentence2 in zip(sentences1, sentences2):
        pair_key = "\n".join(sorted((keys[sentence1], keys[sentence2])))
        digests.append(hashlib.blake2b(pair_key.encode(errors="replace"), digest_size=8).digest())
    return np.frombuffer(b"".join(digests), "<u8")


def count_seen(trained: Hashes, sentences1: Sequence[str], sentences2: Sequence[str]) -> int:
    if not len(trained):
        return 0
    hashes = pair_hashes(sentences1, sentences2)
    places = np.searchsorted(trained, hashes).clip(max=len(trained) - 1)
    is_seen = trained[places] == hashes
    return int(is_seen.sum())


def warnings(name: str, seen: int, total: int) -> list[str]:
    if seen <= TOLERATED_SHARE * total:
        return []
    return [
        f"{name}{TRAINED_ON}{seen / total:.1%} of these pairs ({seen:,} of {total:,}), so its scores on them are "
        "too high. Train it again on this corpus's own training split."
    ]


def is_among(stored_warnings: Sequence[str]) -> bool:
    return any(TRAINED_ON in warning for warning in stored_warnings)
