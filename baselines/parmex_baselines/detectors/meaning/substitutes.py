"""Which words have stood for each other in training, or in written lists. An encoder takes siblings for synonyms."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ...estimators import Array, Counts
from ...features import wording
from ...features.alignment import spanish
from . import examples
from .pairing import IN_NEAR_MISSES, IN_PARAPHRASES, Pairing
from .reading import LAYERS, spelling_hash

RELATED = 0.25  # the cosine from which two words that chose each other are taken to fill one place
FEW_WORDS = 2  # of its own on either side, in a near miss that shows which words differ
LISTED = 3  # the families that a written list counts as
MIXER = np.uint64(0x9E3779B97F4A7C15)


def _keys_of(hashes1: Array, hashes2: Array) -> Array:
    """For each two words, a hash of their stems in either order."""
    lesser, greater = np.minimum.outer(hashes1, hashes2), np.maximum.outer(hashes1, hashes2)
    return (((lesser << np.uint64(32) | greater) * MIXER) >> np.uint64(32)).astype(np.uint32)


def _keys(pairing: Pairing) -> Array:
    return _keys_of(pairing.first.stem_hashes, pairing.second.stem_hashes)


def _listed(is_same: bool) -> set[int]:
    """The keys of the synonyms in the written lists of words, or of the words that those tell apart."""
    keys = set()
    for block in examples.blocks(examples.WORD_LISTS):
        block = [entry for entry in block if entry.text not in spanish.FUNCTION_WORDS]  # "no" is short for "número" too
        stems = [wording.wording_of(entry.text).stems[0] for entry in block]
        hashes = np.array(list(map(spelling_hash, stems)), np.uint64)
        lines = np.array([entry.line for entry in block])
        is_wanted = (np.equal.outer(lines, lines) == is_same) & np.not_equal.outer(hashes, hashes)
        keys.update(_keys_of(hashes, hashes)[is_wanted].tolist())
    return keys


def _substituted(pairing: Pairing, is_same: bool) -> list[int]:
    """The keys of the content words that stand in each other's place."""
    rows, columns = (np.flatnonzero(~pairing.spelt_in_both(side) & pairing.sides[side].is_content) for side in (0, 1))
    if not len(rows) or not len(columns) or (not is_same and max(len(rows), len(columns)) > FEW_WORDS):
        return []
    keys = _keys(pairing)[np.ix_(rows, columns)]
    if is_same and keys.size == 1:
        return keys.ravel().tolist()
    vectors1, vectors2 = pairing.first.vectors[rows], pairing.second.vectors[columns]
    cosines = vectors1.astype(np.float32) @ vectors2.astype(np.float32).T / LAYERS
    is_mutual = (cosines == cosines.max(axis=0)) & (cosines == cosines.max(axis=1, keepdims=True))
    # A near miss in which both words of two change may owe its label to either.
    if not is_same and keys.size > 1:
        is_mutual &= cosines == cosines[is_mutual].min()
    return keys[is_mutual & (cosines >= RELATED)].tolist()


def look_up(pairing: Pairing, in_paraphrases: Counts, in_near_misses: Counts) -> None:
    keys = _keys(pairing)
    pairing.likenesses[..., IN_PARAPHRASES] = np.log1p(in_paraphrases(keys))
    pairing.likenesses[..., IN_NEAR_MISSES] = np.log1p(in_near_misses(keys))


def learn(pairings: Sequence[Pairing], labels: Array, families: Sequence[str]) -> tuple[Counts, Counts]:
    """Count the families in which two words were exchanged: in paraphrases, and in near misses.

    Each pairing is then told what the other families show, as a new pair will be.
    """
    tables = []
    for is_same, column in ((True, IN_PARAPHRASES), (False, IN_NEAR_MISSES)):
        by_family: defaultdict[str, set[int]] = defaultdict(set)
        for pairing, label, family in zip(pairings, labels, families):
            if label == is_same:
                by_family[family].update(_substituted(pairing, is_same))
        tally = Counter(dict.fromkeys(_listed(is_same), LISTED))
        for keys_of_family in by_family.values():
            tally.update(keys_of_family)
        counts = Counts.of(tally)
        of_family = {family: Counts.of(Counter(keys)) for family, keys in by_family.items()}
        for pairing, family in zip(pairings, families):
            keys = _keys(pairing)
            elsewhere = counts(keys) - of_family[family](keys) if family in of_family else counts(keys)
            pairing.likenesses[..., column] = np.log1p(elsewhere)
        tables.append(counts)
    return tables[0], tables[1]
