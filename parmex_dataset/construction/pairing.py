"""The paper's rule: labelled pairs from documents and their rewrites, in splits that share no sentence."""

import math
import random
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from parmex_metrics import ParmexError

from .sentences import (
    SPLITS,
    LinePair,
    Original,
    Rewritten,
    RewrittenDocument,
    Topic,
    by_topic,
    distinct_sentences,
    is_negative,
    paraphrases_of,
)

__all__ = [
    "SPLITS",
    "CorpusRow",
    "LinePair",
    "Original",
    "Rewritten",
    "RewrittenDocument",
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
CorpusRow = dict[str, Any]
Splits = dict[str, list[CorpusRow]]
MAX_PAIRS = 2_000_000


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


def shuffled_range(size: int, rng: random.Random) -> Iterator[int]:
    """A permutation that costs only what is drawn. It uses `random()` alone, which Python promises to keep stable."""
    moved: dict[int, int] = {}
    for position in range(size):
        chosen = position + int(rng.random() * (size - position))
        yield moved.get(chosen, chosen)
        moved[chosen] = moved.pop(position, position)


def shuffled(items: Sequence[T], rng: random.Random) -> list[T]:
    return [items[index] for index in shuffled_range(len(items), rng)]


def _emptiest_split(shares: dict[str, float], sizes: dict[str, int]) -> str:
    """The split that is furthest from its share. A tie goes to the larger share."""
    return min(shares, key=lambda split: (sizes[split] / shares[split], -shares[split]))


def _share_out(line_count: int, shares: dict[str, float]) -> list[str]:
    """A split for each of a topic's lines. Every split gets at least two lines, or none."""
    largest, *smaller = sorted(shares, key=lambda split: -shares[split])
    splits: list[str] = []
    for split in smaller:
        wanted = max(2, round(shares[split] * line_count))
        if len(splits) + wanted + 2 <= line_count:
            splits += [split] * wanted
    return splits + [largest] * (line_count - len(splits))


def _split_originals(originals: Sequence[Original], rule: Rule, rng: random.Random) -> None:
    shares = {split: share / sum(rule.shares) for split, share in zip(SPLITS, rule.shares) if share}
    topics = shuffled(list(by_topic(originals).values()), rng)
    if rule.split_by == "topic" and len(topics) < len(shares):
        raise ParmexError(f"{len(shares)} splits by topic need as many topics, and there are {len(topics)}.")
    sizes = dict.fromkeys(shares, 0)
    for lines in topics:
        # A split needs two lines of a topic to hold any negative of it, so a short topic stays whole.
        if rule.split_by == "topic" or len(lines) < 4:
            splits = [_emptiest_split(shares, sizes)] * len(lines)
        else:
            splits = _share_out(len(lines), shares)
        for original, split in zip(shuffled(lines, rng), splits):
            original.split = split
            sizes[split] += 1


def follow_originals(originals: Sequence[Original], rewritten: Sequence[Rewritten], rng: random.Random) -> None:
    """Put each rewritten sentence in the split of the line it comes from, or of any line of its topic."""
    topics = by_topic(originals)
    for sentence in rewritten:
        sources = sentence.paraphrases or sentence.linked
        if sentence.same_as:
            source = sentence.same_as
        elif sources:
            source = next(iter(sources))
        else:
            lines = topics.get(sentence.topic, originals)
            source = lines[int(rng.random() * len(lines))]
        sentence.split = source.split


class _Candidates(Sequence[LinePair]):
    """Every pairing inside each block of sentences, numbered but never listed."""

    def __init__(self, originals: Sequence[Original], rewritten: Sequence[Rewritten], cross_topic: bool) -> None:
        topics = by_topic(originals)
        self.blocks: list[tuple[Sequence[Original], Rewritten]] = []
        self.starts = [0]
        for sentence in rewritten:
            lines = originals if cross_topic else topics.get(sentence.topic, [])
            self.blocks.append((lines, sentence))
            self.starts.append(self.starts[-1] + len(lines))

    def __len__(self) -> int:
        return self.starts[-1]

    def __getitem__(self, index: int) -> LinePair:  # type: ignore[override]
        block = bisect_right(self.starts, index) - 1
        lines, sentence = self.blocks[block]
        return lines[index - self.starts[block]], sentence


class _SplitPlan:
    """A split's paraphrases, and how many negatives it will draw. Its size is known before any is drawn."""

    def __init__(self, split: str, originals: Sequence[Original], rewritten: Sequence[Rewritten], rule: Rule) -> None:
        lines = [line for line in originals if line.split == split]
        sentences = [sentence for sentence in rewritten if sentence.split == split]
        self.paraphrases: list[LinePair] = []
        for sentence in sentences:
            self.paraphrases += paraphrases_of(sentence)
        self.candidates = _Candidates(lines, sentences, rule.cross_topic)
        wanted = math.inf if rule.negatives is None else rule.negatives * len(self.paraphrases)
        self.negatives_wanted = round(max(0, min(wanted, len(self.candidates))))

    def size(self) -> int:
        """An estimate: some candidates will prove not to be negatives."""
        possible = max(len(self.candidates), len(self.paraphrases))
        return min(len(self.paraphrases) + self.negatives_wanted, possible)

    def draw_negatives(self, rng: random.Random) -> Iterator[LinePair]:
        count = len(self.candidates)
        order = range(count) if self.negatives_wanted == count else shuffled_range(count, rng)
        drawn = (self.candidates[index] for index in order)
        negatives = (pair for pair in drawn if is_negative(*pair))
        return islice(negatives, self.negatives_wanted)


def as_rows(pairs: dict[str, list[LinePair]], rng: random.Random) -> Splits:
    """Shuffled, so that neither order nor id tells the label. A split without pairs is left out."""
    splits: Splits = {}
    number = 0
    for split, members in pairs.items():
        for original, sentence in shuffled(members, rng):
            number += 1
            level = sentence.paraphrases.get(original, "none")
            row = {
                "id": number,
                "sentence1": original.text,
                "sentence2": sentence.text,
                "label": int(level != "none"),
                "topic": original.topic,
                "level": level,
                "original_line": original.line,
            }
            splits.setdefault(split, []).append(row)
    return splits


def pair_up(topics: Sequence[Topic], rule: Rule) -> Splits:
    rng = random.Random(rule.seed)
    originals, rewritten = distinct_sentences(topics)
    _split_originals(originals, rule, rng)
    follow_originals(originals, rewritten, rng)
    plans = {split: _SplitPlan(split, originals, rewritten, rule) for split in SPLITS}
    total = sum(plan.size() for plan in plans.values())
    if total > MAX_PAIRS:
        raise ParmexError(
            f"This would make about {total:,} pairs, and the limit is {MAX_PAIRS:,}. "
            "Sample fewer negatives, with --negatives 4 for example."
        )
    pairs = {}
    for split, plan in plans.items():
        pairs[split] = [*plan.paraphrases, *plan.draw_negatives(rng)]
    return as_rows(pairs, rng)
