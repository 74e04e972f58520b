"""The paper's rule: labelled pairs from documents and their rewrites, in splits that share no sentence."""

import math
import random
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice
from typing import Any, TypeVar

from parmex_files.text import identity
from parmex_metrics import ParmexError

__all__ = [
    "SPLITS",
    "Original",
    "Pair",
    "Rewrite",
    "Rewritten",
    "Row",
    "Rule",
    "Splits",
    "Topic",
    "as_rows",
    "by_topic",
    "distinct_sentences",
    "follow_originals",
    "is_negative",
    "pair_up",
    "paraphrases_of",
    "shuffled",
]

T = TypeVar("T")
Row = dict[str, Any]
Splits = dict[str, list[Row]]
SPLITS = ("train", "validation", "test")
MAX_PAIRS = 2_000_000


@dataclass(frozen=True)
class Rewrite:
    name: str
    level: str  # low or high
    lines: list[str]
    links: list[tuple[int, int]]  # (line of the original, line of the rewrite), from 0


@dataclass(frozen=True)
class Topic:
    name: str
    original: list[str]
    rewrites: list[Rewrite]


@dataclass(frozen=True)
class Rule:
    shares: tuple[float, ...] = (70, 10, 20)
    split_by: str = "line"
    negatives: float | None = None  # for each paraphrase; None takes them all
    cross_topic: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if len(self.shares) != len(SPLITS) or min(self.shares) < 0 or not 0 < sum(self.shares) < math.inf:
            raise ParmexError("Give three shares for train, validation and test, such as 70,10,20.")
        if self.split_by not in ("line", "topic"):
            raise ParmexError(f"Splits are by line or by topic, not by {self.split_by!r}.")
        if self.negatives is not None and not 0 <= self.negatives < math.inf:
            raise ParmexError(f"The number of negatives for each paraphrase cannot be {self.negatives}.")


@dataclass(eq=False)
class Original:
    """A distinct line of an original."""

    text: str
    topic: str
    line: int
    split: str = SPLITS[0]
    rewritten_as: "Rewritten | None" = None  # set if some rewrite has this very sentence


@dataclass(eq=False)
class Rewritten:
    """A distinct line of the rewrites, with everything that any of its copies says of it."""

    text: str
    topic: str
    level: str
    same_as: Original | None
    split: str = SPLITS[0]
    linked: dict[Original, None] = field(default_factory=dict)  # a set that keeps its order
    paraphrases: dict[Original, str] = field(default_factory=dict)


Pair = tuple[Original, Rewritten]


def shuffled_range(size: int, rng: random.Random) -> Iterator[int]:
    """A permutation that costs only what is drawn. It uses `random()` alone, which Python promises to keep stable."""
    moved: dict[int, int] = {}
    for position in range(size):
        chosen = position + int(rng.random() * (size - position))
        yield moved.get(chosen, chosen)
        moved[chosen] = moved.pop(position, position)


def shuffled(items: Sequence[T], rng: random.Random) -> list[T]:
    return [items[index] for index in shuffled_range(len(items), rng)]


def distinct_sentences(topics: Sequence[Topic]) -> tuple[list[Original], list[Rewritten]]:
    originals: dict[str, Original] = {}
    lines = [
        [
            originals.setdefault(identity(text), Original(text, topic.name, n))
            for n, text in enumerate(topic.original, 1)
        ]
        for topic in topics
    ]
    rewritten: dict[str, Rewritten] = {}
    for topic, topic_lines in zip(topics, lines):
        for rewrite in topic.rewrites:
            keys = [identity(text) for text in rewrite.lines]
            for key, text in zip(keys, rewrite.lines):
                sentence = rewritten.setdefault(key, Rewritten(text, topic.name, rewrite.level, originals.get(key)))
                if sentence.same_as:
                    sentence.same_as.rewritten_as = sentence
            links = list(dict.fromkeys(rewrite.links))
            links_from, links_to = Counter(i for i, _ in links), Counter(j for _, j in links)
            for i, j in links:
                sentence = rewritten[keys[j]]
                sentence.linked[topic_lines[i]] = None
                one_to_one = links_from[i] == links_to[j] == 1
                if one_to_one and sentence.paraphrases.get(topic_lines[i]) != "low":
                    sentence.paraphrases[topic_lines[i]] = rewrite.level
    return list(originals.values()), list(rewritten.values())


def by_topic(originals: Sequence[Original]) -> dict[str, list[Original]]:
    topics = defaultdict(list)
    for original in originals:
        topics[original.topic].append(original)
    return topics


def _split_originals(originals: Sequence[Original], rule: Rule, rng: random.Random) -> None:
    shares = {split: share / sum(rule.shares) for split, share in zip(SPLITS, rule.shares) if share}
    topics = shuffled(list(by_topic(originals).values()), rng)
    if rule.split_by == "topic" and len(topics) < len(shares):
        raise ParmexError(f"{len(shares)} splits by topic need as many topics, and there are {len(topics)}.")
    largest, *others = sorted(shares, key=lambda split: -shares[split])
    sizes = dict.fromkeys(shares, 0)
    for lines in topics:
        # A split needs two lines of a topic to hold any negative of it, so a short topic stays whole.
        if rule.split_by == "topic" or len(lines) < 4:
            names = [min(shares, key=lambda split: (sizes[split] / shares[split], -shares[split]))] * len(lines)
        else:
            names = []
            for split in others:
                wanted = max(2, round(shares[split] * len(lines)))
                names += [split] * wanted if len(names) + wanted + 2 <= len(lines) else []
            names += [largest] * (len(lines) - len(names))
        for original, split in zip(shuffled(lines, rng), names):
            original.split = split
            sizes[split] += 1


def follow_originals(originals: Sequence[Original], rewritten: Sequence[Rewritten], rng: random.Random) -> None:
    """Put each rewritten sentence in the split of the line it comes from, or of any line of its topic."""
    topics = by_topic(originals)
    for sentence in rewritten:
        source = sentence.same_as or next(iter(sentence.paraphrases or sentence.linked), None)
        lines = topics.get(sentence.topic, originals)
        sentence.split = (source or lines[int(rng.random() * len(lines))]).split


def _mirror(original: Original, sentence: Rewritten) -> Pair | None:
    """The same two sentences in the other order, where the documents hold that pair too."""
    if sentence.same_as and original.rewritten_as and sentence.same_as is not original:
        return sentence.same_as, original.rewritten_as
    return None


def _comes_first(original: Original, other: Original) -> bool:
    return (original.topic, original.line) < (other.topic, other.line)


def paraphrases_of(sentence: Rewritten) -> Iterator[Pair]:
    for original in sentence.paraphrases:
        mirror = _mirror(original, sentence)
        repeated = mirror and mirror[0] in mirror[1].paraphrases and _comes_first(mirror[0], original)
        if original.split == sentence.split and not repeated:
            yield original, sentence


def is_negative(original: Original, sentence: Rewritten) -> bool:
    if original in sentence.linked or original is sentence.same_as:
        return False
    mirror = _mirror(original, sentence)
    return not mirror or (mirror[0] not in mirror[1].linked and _comes_first(original, mirror[0]))


class _Candidates(Sequence[Pair]):
    """Every pairing inside each block of sentences, numbered but never listed."""

    def __init__(self, originals: Sequence[Original], rewritten: Sequence[Rewritten], cross_topic: bool) -> None:
        topics = by_topic(originals)
        self.blocks = [
            (originals if cross_topic else topics.get(sentence.topic, []), sentence) for sentence in rewritten
        ]
        self.starts = [0, *accumulate(len(lines) for lines, _ in self.blocks)]

    def __len__(self) -> int:
        return self.starts[-1]

    def __getitem__(self, index: int) -> Pair:  # type: ignore[override]
        block = bisect_right(self.starts, index) - 1
        lines, sentence = self.blocks[block]
        return lines[index - self.starts[block]], sentence


def as_rows(pairs: dict[str, list[Pair]], rng: random.Random) -> Splits:
    """Shuffled, so that neither order nor id tells the label. A split without pairs is left out."""
    splits: Splits = {}
    number = 0
    for split, members in pairs.items():
        for original, sentence in shuffled(members, rng):
            number += 1
            level = sentence.paraphrases.get(original, "none")
            row = {"id": number, "sentence1": original.text, "sentence2": sentence.text, "label": int(level != "none")}
            row |= {"topic": original.topic, "level": level, "original_line": original.line}
            splits.setdefault(split, []).append(row)
    return splits


def pair_up(topics: Sequence[Topic], rule: Rule) -> Splits:
    rng = random.Random(rule.seed)
    originals, rewritten = distinct_sentences(topics)
    _split_originals(originals, rule, rng)
    follow_originals(originals, rewritten, rng)
    pairs: dict[str, list[Pair]] = {}
    plans = []
    for split in SPLITS:
        sentences = [sentence for sentence in rewritten if sentence.split == split]
        pairs[split] = [pair for sentence in sentences for pair in paraphrases_of(sentence)]
        candidates = _Candidates([line for line in originals if line.split == split], sentences, rule.cross_topic)
        wanted = math.inf if rule.negatives is None else rule.negatives * len(pairs[split])
        plans.append((split, candidates, round(max(0, min(wanted, len(candidates))))))
    total = sum(
        min(len(pairs[split]) + wanted, max(len(candidates), len(pairs[split]))) for split, candidates, wanted in plans
    )
    if total > MAX_PAIRS:
        raise ParmexError(
            f"This would make about {total:,} pairs, and the limit is {MAX_PAIRS:,}. "
            "Sample fewer negatives, with --negatives 4 for example."
        )
    for split, candidates, wanted in plans:
        size = len(candidates)
        drawn = (candidates[index] for index in (range(size) if wanted == size else shuffled_range(size, rng)))
        pairs[split] += islice((pair for pair in drawn if is_negative(*pair)), wanted)
    return as_rows(pairs, rng)
