"""From sentences to passages: a search, a cheap verdict on each candidate, and a careful one where it counts."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
import pandas as pd
from tqdm import tqdm

from parmex_files.text import normalise

from ...estimators import Array
from ...system import PAIRS_AT_ONCE, Index, Judge, System, adaptation
from ...system.neighbours import nearest
from ..searching import RowPair
from . import chains, verbatim
from .chains import ENOUGH, Link
from .texts import Text

CANDIDATES = 4  # among the sources, and as many among the other documents
FEWEST_WORDS = 3
FULL_SENTENCE = 15  # words. A shorter one gives less evidence
EVEN_ODDS, SUREST = 2.0, 5.0  # the evidence of a probability of a half; the log-odds past which it grows no more
# Classmates answer one question, and each is compared with all the rest, so chance matches are commoner among them.
EVEN_ODDS_AMONG_PEERS = 1.0
WEAKEST = 0.02
COPIED_LETTER = 0.125  # evidence, so that about 18 words in a row make a passage
LABEL_WEIGHT = 0.25  # titles and cover lines are alike in honest work
COPY = 0.9  # the share of a passage's words that are verbatim


@dataclass(frozen=True, eq=False)
class Passage:
    document: Text
    source: Text
    links: dict[int, int]  # from a sentence of the document to one of the source
    probability: float

    @cached_property
    def sentences(self) -> list[int]:
        return [n for n in range(min(self.links), max(self.links) + 1) if not self.document.sentences[n].aside]

    def behind(self, sentences: Iterable[int]) -> list[int]:
        """The source's sentences for these, with those in any small gap between them."""
        found = sorted({self.links[n] for n in sentences if n in self.links})
        ends = [after if after - n <= chains.NEAR else n + 1 for n, after in zip(found, found[1:])]
        return [n for start, end in zip(found, ends) for n in range(start, end)] + found[-1:]

    @cached_property
    def source_sentences(self) -> list[int]:
        return self.behind(self.sentences)

    @cached_property
    def verbatim_share(self) -> float:
        first, last = self.source_sentences[0], self.source_sentences[-1]
        # A copy may cut its sentences in other places, and leave a quotation in the middle.
        around = sorted({*self.source_sentences, max(0, first - 1), min(last + 1, len(self.source.sentences) - 1)})
        words = self.document.words_of(self.sentences)
        return float(verbatim.covered(words, verbatim.runs(self.source.words_of(around))).mean())

    @property
    def kind(self) -> str:
        return "copy" if self.verbatim_share >= COPY else "paraphrase"


class _Matcher:
    """A row is a sentence that can be matched. Those of one text stand together, and the sources' come last."""

    def __init__(self, texts: Sequence[Text]) -> None:
        self.rows = [
            (text, n)
            for text in texts
            for n, sentence in enumerate(text.sentences)
            if not sentence.aside and len(sentence.words) >= FEWEST_WORDS
        ]
        self.sentences = [text.sentences[n] for text, n in self.rows]
        self.ids = pd.factorize(np.array([normalise(own.text) for own in self.sentences], object))[0]
        self.distinct = [self.sentences[row].text for row in np.unique(self.ids, return_index=True)[1]]
        self.spans: dict[Text, range] = {}
        for row, (text, _) in enumerate(self.rows):
            self.spans[text] = range(self.spans.get(text, range(row, row)).start, row + 1)
        self.verdicts: dict[RowPair, float] = {}  # by the pair's distinct sentences
        self.careful: set[RowPair] = set()

    def _key(self, own: int, other: int) -> RowPair:
        first, second = sorted((int(self.ids[own]), int(self.ids[other])))
        return first, second

    def _judge(self, judge: Judge, keys: Iterable[RowPair]) -> None:
        pairs = np.array(sorted(keys), int).reshape(-1, 2)
        for block in np.split(pairs, range(PAIRS_AT_ONCE, len(pairs), PAIRS_AT_ONCE)) if len(pairs) else []:
            self.verdicts.update(zip(map(tuple, block.tolist()), judge(*block.T).tolist()))

    def _screen(self, index: Index, pairs: Iterable[RowPair]) -> None:
        self._judge(index.screen, {key for pair in pairs if (key := self._key(*pair)) not in self.verdicts})

    def _candidates(self, index: Index, vectors: Array, own: range, among: range, barred: slice) -> set[RowPair]:
        found = nearest(vectors[own.start : own.stop], vectors[among.start : among.stop], CANDIDATES, barred)
        pairs = {(row, among.start + other) for row, others in zip(own, found.tolist()) for other in others}
        self._screen(index, pairs)
        # Beside a match is where a loose rewrite, or the other half of a split sentence, will be.
        beside = {
            (row + step, other + move)
            for row, other in pairs
            if self.verdicts[self._key(row, other)] >= 0.5
            for step in (-1, 1)
            for move in (0, step)
            if row + step in own and other + move in self.spans[self.rows[other][0]]
        }
        self._screen(index, beside)
        return pairs | beside

    def _link(self, own: int, other: int) -> Link:
        first, second = self.sentences[own], self.sentences[other]
        probability, shorter = self.verdicts[self._key(own, other)], min(len(first.words), len(second.words))
        odds = min(float(adaptation.log_odds(np.array(probability))), SUREST)
        even = EVEN_ODDS if self.rows[other][0].is_source else EVEN_ODDS_AMONG_PEERS
        evidence = (even + odds) * min(1, shorter / FULL_SENTENCE)
        copied = verbatim.covered(first.words, verbatim.runs(second.words))
        if is_copy := bool(copied.sum() >= COPY * shorter or np.array_equal(first.words, second.words)):
            letters = len(first.text) * (copied.mean() or 1) * 0.8
            probability, evidence = max(probability, COPY), max(evidence, COPIED_LETTER * letters)
        return Link(
            own, other, probability, evidence * (LABEL_WEIGHT if first.is_label else 1), is_copy, first.is_label
        )

    def _chains(self, pairs: Iterable[RowPair], enough: float) -> list[list[Link]]:
        """Where chains to two texts overlap, the stronger one keeps the sentences."""
        by_text = defaultdict(list)
        for own, other in pairs:
            if self.verdicts[self._key(own, other)] >= WEAKEST:
                by_text[self.rows[other][0]].append(self._link(own, other))
        kept, taken = [], set[int]()
        waiting = [(-chains.strength(own), own) for links in by_text.values() for own in chains.chains(links, enough)]
        heapq.heapify(waiting)
        while waiting:
            _, chain = heapq.heappop(waiting)
            rows = range(chain[0].own, chain[-1].own + 1)
            if taken.isdisjoint(rows):
                kept.append(chain)
                taken.update(rows)
                continue
            for is_taken, free in groupby(rows, taken.__contains__):
                left = set() if is_taken else set(free)
                for part in chains.chains([link for link in chain if link.own in left], enough):
                    heapq.heappush(waiting, (-chains.strength(part), part))
        return kept

    def _passages(self, index: Index, pairs: set[RowPair]) -> Iterator[Passage]:
        if index.has_screen:
            # The careful judge is slow, so it reads only what could undo a passage or move its ends.
            drafts = self._chains(pairs, ENOUGH * 2 / 3)
            links = (
                link for own in drafts for link in (own if chains.strength(own) < 2 * ENOUGH else (own[0], own[-1]))
            )
            keys = {self._key(link.own, link.other) for link in links} - self.careful
            self._judge(index.judge, keys)
            self.careful |= keys
        for chain in self._chains(pairs, ENOUGH):
            whole = self._passage(chain)
            yield from [whole] if whole.kind == "copy" else map(self._passage, chains.copies_apart(chain))

    def _passage(self, chain: Sequence[Link]) -> Passage:
        weights = [len(self.sentences[link.own].words) for link in chain]
        probability = float(np.average([link.probability for link in chain], weights=weights))
        matched = {self.rows[link.own][1]: self.rows[link.other][1] for link in chain}
        return Passage(self.rows[chain[0].own][0], self.rows[chain[0].other][0], matched, probability)

    def passages(self, index: Index) -> Iterator[Passage]:
        documents = {text: rows for text, rows in self.spans.items() if not text.is_source}
        peers, vectors = range(sum(map(len, documents.values()))), index.vectors[self.ids]
        for own in tqdm(documents.values(), "Matching", leave=False, unit=" documents", disable=None):
            sources = range(len(peers), len(self.rows))
            found = list(self._passages(index, self._candidates(index, vectors, own, sources, slice(0))))
            kinds = {n: passage.kind for passage in found for n in passage.sentences}

            def is_news(row: int, other: int, kinds: dict[int, str] = kinds) -> bool:
                """Two rewrites of one source match each other too. That matters only if they are the same rewrite."""
                kind = kinds.get(self.rows[row][1])
                return kind is None or (kind == "paraphrase" and self.ids[row] == self.ids[other])

            pairs = self._candidates(index, vectors, own, peers, slice(own.start, own.stop))
            found += self._passages(index, {pair for pair in pairs if is_news(*pair)})
            yield from sorted(found, key=lambda passage: passage.sentences[0])


def find_passages(system: System, documents: Sequence[Text], sources: Sequence[Text]) -> list[Passage]:
    matcher = _Matcher([*documents, *sources])
    if not matcher.rows:
        return []
    with system.index(matcher.distinct) as index:
        return list(matcher.passages(index))
