"""Word alignment finds the same content, and a veto refuses a changed meaning."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from tqdm import tqdm

from parmex_metrics.core import THRESHOLD, Floats

from ... import features
from ...base import MINILM, SENTENCE_WORDS, About, Comparison, Context, Judge, Settings, System, as_sentences, registry
from ...estimators import Array, Logistic, Perceptron, Projection
from ...features import unit
from ...features.alignment import Match, Sentence
from ...neural import Encoder, OnnxEncoder, stored_vectors, word_spans
from . import edits, explanation, signs

T = TypeVar("T")
CHARACTERS_AT_ONCE = 300_000  # of distinct sentences, whose word vectors then take about 80 MB
SENTENCES_TO_WHITEN = 2_000
SENTENCES_IN_MEMORY = 2_000
WORTH_A_VETO = 0.01  # below this probability the verdict is settled
VETO_MEMBERS, VETO_WIDTH = 5, 48
# Chosen on grouped cross-validation of train: benchmarks/align_folds.py.
PARAPHRASE_WEIGHT = 1.5
REAL_PARAPHRASE_WEIGHT = 12.0
# An example takes the first weight whose words are in its kind.
CHANGE_WEIGHTS = {"negation in a rewrite": 0.5, "rewrite": 0.03, "swap": 2.0, "replacement": 0.6, "": 0.4}


@dataclass(frozen=True)
class AlignSettings(Settings):
    model: str = MINILM
    depth: float = 0.75


def _example_weight(example: edits.Example) -> float:
    return 1.0 if example.same else next(weight for word, weight in CHANGE_WEIGHTS.items() if word in example.kind)


def _blocks(groups: Sequence[Sequence[str]]) -> Iterator[Sequence[Sequence[str]]]:
    """Runs of groups of sentences, short enough for their distinct sentences' vectors to be held at once."""
    start, size, seen = 0, 0, set[str]()
    for end, group in enumerate(groups, 1):
        size += sum(len(sentence) for sentence in group if sentence not in seen)
        seen.update(group)
        if size > CHARACTERS_AT_ONCE or end == len(groups):
            yield groups[start:end]
            start, size, seen = end, 0, set()


def _in_blocks(encode: Callable[[list[str]], list[T]], texts: Sequence[str]) -> Iterable[T]:
    encoded = (one for block in _blocks([(text,) for text in texts]) for one in encode([text for (text,) in block]))
    return tqdm(encoded, "Encoding", len(texts), leave=False, disable=None)


def _ordered(first: Sentence, second: Sentence) -> Match:
    """One order for both ways of giving a pair, so that the verdict is exactly symmetric."""
    return Match(first, second) if first.text <= second.text else Match(second, first)


class Align(System):
    name = "align"
    about = About(
        "Each word looks for its counterpart in the other sentence, by the whitened vectors of a frozen encoder. A "
        "logistic regression turns that alignment into the probability of the same content. A small network, trained "
        "on rule-made and model-written edits, multiplies it by the probability that no negation, number, opposite, "
        "replaced word or swapped role has changed the meaning.",
        limits="It misses loose paraphrases that share few concepts. It seldom notices a replaced name or thing, and "
        "inside a real rewrite it misses nearly every change of meaning. It may refuse a rare synonym in a near copy, "
        "or the same quantity put another way. Its rules for negation, numbers and roles are for Spanish alone.",
    )
    Settings = AlignSettings

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.settings.model, self._revisions, self.device, self.settings.depth)

    def _use_onnx(self) -> None:
        self.encoder = OnnxEncoder(self.settings.model, self._revisions, self.settings.depth)

    def _sentence(self, text: str, vectors: Array) -> Sentence:
        words = [text[start:end] for start, end in word_spans(text)]
        return Sentence(text, words, vectors, features.word_weights(words, self.idf))

    def _read(self, texts: Sequence[str]) -> list[Sentence]:
        vectors = self.encoder.words(texts)
        whitened = np.split(unit(self.whitening(np.concatenate(vectors))), np.cumsum(list(map(len, vectors)))[:-1])
        return list(map(self._sentence, texts, whitened))

    def _matches(self, pairs: Sequence[tuple[str, str]]) -> Iterator[Match]:
        for block in _blocks(pairs):
            texts = list(dict.fromkeys(text for pair in block for text in pair))
            read = dict(zip(texts, self._read(texts)))
            yield from (_ordered(read[first], read[second]) for first, second in block)

    def _similarities(self, match: Match) -> Array:
        return self._columns("content", match.similarity())

    def _signs(self, match: Match) -> Array:
        return self._columns("veto", signs.signs(match))

    def _measure(self, pairs: Sequence[Sequence[str]], read: Callable[[str], Sentence]) -> tuple[Array, Array]:
        progress = tqdm(pairs, "Aligning", leave=False, unit=" pairs", disable=None)
        matches = (_ordered(read(pair[0]), read(pair[1])) for pair in progress)
        similarities, found = zip(*((self._similarities(match), self._signs(match)) for match in matches))
        return np.concatenate(similarities), np.concatenate(found)

    def _fit(self, pairs: pd.DataFrame, context: Context) -> None:
        rng, labels = random.Random(self.settings.seed), pairs["label"].to_numpy(bool)
        sentences, real = features.sentences_of(pairs), list(zip(*features.sides(pairs)))
        self.run["words"] = SENTENCE_WORDS  # further on, the encoder tells positions apart more than words
        self.idf = features.fit_idf(sentences, features.stems)
        sample = rng.sample(sentences, min(SENTENCES_TO_WHITEN, len(sentences)))
        examples = [*edits.seed_examples(rng), *edits.corpus_examples([p for p, y in zip(real, labels) if y], rng)]
        made = [(example.first, example.second) for example in examples]

        places = {text: n for n, text in enumerate(dict.fromkeys(text for pair in real + made for text in pair))}
        with stored_vectors(_in_blocks(self.encoder.words, list(places)), self.encoder.width, "float32") as vectors:
            self.whitening = Projection.whitening(np.concatenate([vectors(places[text]) for text in sample]))

            @lru_cache(SENTENCES_IN_MEMORY)
            def read(text: str) -> Sentence:
                return self._sentence(text, unit(self.whitening(vectors(places[text]))))

            (similarities, real_signs), (_, made_signs) = self._measure(real, read), self._measure(made, read)

        known = np.concatenate([made_signs, real_signs[labels]])
        same = np.array([example.same for example in examples] + [True] * labels.sum())
        weights = np.array([*map(_example_weight, examples)] + [REAL_PARAPHRASE_WEIGHT] * labels.sum())
        seeds = [rng.getrandbits(32) for _ in range(VETO_MEMBERS)]
        self.veto = Perceptron.averaged([Perceptron.fit(known, same, VETO_WIDTH, seed, weights) for seed in seeds])
        # A negative that the veto refuses anyway need not pull the threshold up.
        self.content = Logistic.fit(similarities, labels, np.where(labels, PARAPHRASE_WEIGHT, self.veto(real_signs)))

    def _factors(self, match: Match) -> tuple[float, float]:
        content = float(self.content(self._similarities(match))[0])
        if content < WORTH_A_VETO or match.first.words == match.second.words:
            return content, 1.0
        return content, float(self.veto(self._signs(match))[0])

    def _probabilities(self, matches: Iterator[Match]) -> Floats:
        return np.array([content * kept for content, kept in map(self._factors, matches)])

    def _score(self, sentences1: list[str], sentences2: list[str]) -> Floats:
        return self._probabilities(self._matches(list(zip(sentences1, sentences2))))

    def _compare(self, sentence1: str, sentence2: str) -> Comparison:
        first, second = self._read([sentence1, sentence2])
        match = _ordered(first, second)
        content, kept = self._factors(match)

        def refuses(found: dict[str, float]) -> bool:
            return bool(content * self.veto(self._columns("veto", found))[0] < THRESHOLD)

        vetoed = content >= THRESHOLD > content * kept
        reasons = explanation.reasons(match, refuses, swapped=match.first is not first) if vetoed else ()
        return Comparison(content * kept, *explanation.unmatched(Match(first, second)), reasons)

    @contextmanager
    def _indexed(self, sentences: list[str]) -> Iterator[tuple[Array, Judge]]:
        texts = as_sentences(sentences, "text")
        summaries = np.empty((len(texts), self.encoder.width), np.float32)

        def summarised() -> Iterator[Array]:
            for index, sentence in enumerate(_in_blocks(self._read, texts)):
                summaries[index] = unit(sentence.weights @ sentence.vectors)
                yield sentence.vectors

        with stored_vectors(summarised(), self.encoder.width, "float16") as vectors:
            read = lru_cache(SENTENCES_IN_MEMORY)(lambda index: self._sentence(texts[index], vectors(index)))

            def judge(first: Array, second: Array) -> Floats:
                def whole(rows: Array) -> Floats:
                    return self._probabilities(map(_ordered, map(read, first[rows]), map(read, second[rows])))

                return self._judge([texts[i] for i in first], [texts[j] for j in second], whole)

            yield summaries, judge

    def write(self, root: Path, address: str) -> None:
        super().write(root, self.name if Path(address).resolve() == registry.SHIPPED.resolve() else address)
