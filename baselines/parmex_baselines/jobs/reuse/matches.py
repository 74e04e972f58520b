"""A match is one passage, with all who have it. Its id is the same in every run on the same files."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from scipy.cluster.hierarchy import DisjointSet

from .passages import Passage
from .texts import Text

Member = TypeVar("Member", bound=Hashable)
Side = tuple[Text, tuple[int, ...], str, bool]


def connected(pairs: Iterable[tuple[Member, Member]]) -> list[set[Member]]:
    sets = DisjointSet()
    for first, second in pairs:
        sets.add(first)
        sets.add(second)
        sets.merge(first, second)
    return list(sets.subsets())


def _side(passage: Passage) -> Side:
    return passage.document, tuple(passage.sentences), passage.kind, passage.counts


def _other_side(passage: Passage) -> Side:
    return passage.source, tuple(passage.source_sentences), passage.kind, passage.counts


def _id(sides: Iterable[Side]) -> str:
    """It has the words too, so that a dismissal cannot pass to other text under the same names."""
    described = []
    for text, sentences, kind, _ in sides:
        wording = [text.sentences[number].text for number in sentences]
        described.append((text.name, text.is_source, sentences, kind, wording))
    digest = hashlib.sha256(json.dumps(sorted(described)).encode()).hexdigest()
    return f"m{digest[:10]}"  # the letter keeps it from a number


def _copied_sentences(passage: Passage) -> set[bytes]:
    if not passage.is_verbatim:
        return set()
    sentences = [passage.document.sentences[number] for number in passage.sentences]
    return {sentence.words.tobytes() for sentence in sentences if sentence.is_telling}


def _between_classmates(passages: Sequence[Passage]) -> Iterable[Passage]:
    """A text that many share is searched for in only some of them, so the rest are known by having its sentences."""
    surest: dict[Side, Passage] = {}
    for passage in sorted(passages, key=lambda passage: (-passage.probability, passage.source.name)):
        surest.setdefault(_side(passage), passage)
    copiers = defaultdict(set)
    for passage in surest.values():
        for sentence in _copied_sentences(passage):
            copiers[sentence].add(passage.document)

    for sides in connected((_side(passage), _other_side(passage)) for passage in passages):
        match_id = _id(sides)
        members = {text for text, *_ in sides}
        for side in sides.intersection(surest):
            passage = surest[side]
            sharers = members.union(*(copiers[sentence] for sentence in _copied_sentences(passage)))
            classmates = [text for text in sharers if text.student != passage.document.student]
            yield replace(passage, id=match_id, shared_with=sorted(classmates, key=lambda text: text.name))


def as_matches(passages: Sequence[Passage]) -> list[Passage]:
    """Each with its id, and once for each document however many share it."""
    matches = list(_between_classmates([passage for passage in passages if not passage.source.is_source]))
    for passage in passages:
        if passage.source.is_source:
            matches.append(replace(passage, id=_id([_side(passage), _other_side(passage)])))
    return sorted(matches, key=lambda passage: (passage.sentences[0], passage.id))
