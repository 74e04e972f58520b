"""What the systems that align words share: each sentence is encoded once, and its word vectors are whitened."""

import hashlib
import random
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from parmex_metrics import __version__
from parmex_metrics.core import Floats

from .. import features
from ..estimators import Array, Projection
from ..features import unit
from ..features.alignment import EncodedSentence, Match
from ..runtime import Encoder, stored_vectors, words_of
from ..system import SENTENCE_WORDS, Index, System, as_sentences, passages
from .stored_texts import SENTENCES_IN_MEMORY, StoredTexts

T = TypeVar("T")
TextPair = tuple[str, str]
Aligner = Callable[[Sequence[TextPair]], Iterator[Match]]
CHARACTERS_AT_ONCE = 300_000  # of distinct sentences, whose word vectors then take about 80 MB
SENTENCES_TO_WHITEN = 2_000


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


def whitening_sample(sentences: Sequence[str], rng: random.Random) -> list[str]:
    return rng.sample(sentences, min(SENTENCES_TO_WHITEN, len(sentences)))


class Aligning(System):
    @cached_property
    def encoder(self) -> Encoder:
        return self._new_encoder()

    def _new_encoder(self) -> Encoder:
        return Encoder(self.settings.model, self._revisions, self.device, self.settings.depth)

    @abstractmethod
    def _probabilities(self, matches: Iterable[Match]) -> Floats: ...

    def _encode(self, texts: Sequence[str]) -> list[Array]:
        """For each text, a row for each word and a last one for the whole."""
        return [np.vstack(rows) for rows in zip(*self.encoder.read(texts))]

    def _whitened(self, rows: Array) -> Array:
        return np.vstack([unit(self.whitening(rows[:-1])), rows[-1]])

    def _sentence(self, text: str, rows: Array, weights: Array | None = None) -> EncodedSentence:
        words = words_of(text)
        weights = features.word_weights(words, self.idf) if weights is None else weights
        return EncodedSentence(text, words, rows[:-1], weights, rows[-1])

    def _read(self, texts: Sequence[str]) -> list[EncodedSentence]:
        return list(map(self._sentence, texts, map(self._whitened, self._encode(texts))))

    def _matches(self, pairs: Sequence[TextPair]) -> Iterator[Match]:
        for block in _blocks(pairs):
            texts = list(dict.fromkeys(text for pair in block for text in pair))
            read = dict(zip(texts, self._read(texts)))
            yield from (Match.ordered(read[first], read[second]) for first, second in block)

    @contextmanager
    def _learning(self, sentences: list[str], sample: list[str], pairs: Sequence[TextPair]) -> Iterator[Aligner]:
        """Fit the IDF on `sentences` and the whitening on their `sample`. Yields an aligner for any of `pairs`."""
        self.run["words"] = SENTENCE_WORDS  # further on, the encoder tells positions apart more than words
        self.idf = features.fit_idf(sentences, features.stems)
        places = {text: n for n, text in enumerate(dict.fromkeys(text for pair in pairs for text in pair))}
        encoded, heights = _in_blocks(self._encode, list(places)), [len(words_of(text)) + 1 for text in places]
        with stored_vectors(lambda _: encoded, heights, self.encoder.width, "float32") as rows:
            self.whitening = Projection.whitening(np.concatenate([rows(places[text])[:-1] for text in sample]))

            @lru_cache(SENTENCES_IN_MEMORY)
            def read(text: str) -> EncodedSentence:
                return self._sentence(text, self._whitened(rows(places[text])))

            def align(own: Sequence[TextPair]) -> Iterator[Match]:
                progress = tqdm(own, "Aligning", leave=False, unit=" pairs", disable=None)
                return (Match.ordered(read(first), read(second)) for first, second in progress)

            yield align

    def _score(self, sentences1: list[str], sentences2: list[str]) -> Floats:
        return self._probabilities(self._matches(list(zip(sentences1, sentences2))))

    def _job_name(self, texts: Sequence[str]) -> str:
        """It changes with anything that would change the vectors."""
        revision = self._revisions.get(self.settings.model)
        digest = hashlib.sha256(repr((__version__, self.name, self.settings, revision, self.encoder.is_exact)).encode())
        for array in (*self.whitening.arrays().values(), *self.idf.arrays().values()):
            digest.update(array.tobytes())
        for text in texts:
            digest.update(f"{text}\n".encode(errors="surrogatepass"))
        return digest.hexdigest()

    @contextmanager
    def _indexed(self, sentences: list[str]) -> Iterator[Index]:
        texts, width = as_sentences(sentences, "text"), self.encoder.width
        # A long text is judged by its pieces, so they too are encoded once.
        limit = self.run.get("words", SENTENCE_WORDS)
        pieces = dict.fromkeys(
            own for text in texts if passages.is_longer(text, limit) for own in passages.pieces(text)
        )
        stored = [*texts, *pieces]
        weights = dict[int, Array]()  # small enough to keep. A resumed job computes those that it lacks

        def summarised(start: int) -> Iterator[Array]:
            for place, own in enumerate(_in_blocks(self._read, stored[start:]), start):
                weights[place] = own.weights
                yield np.vstack([own.vectors, own.whole, own.summary])

        name = self._job_name(stored) if sum(map(len, stored)) > CHARACTERS_AT_ONCE else ""
        heights = [len(words_of(text)) + 2 for text in stored]
        wholes, summaries = np.empty((2, len(texts), width), np.float32)
        with stored_vectors(summarised, heights, width, "float16", name) as rows:
            for index in range(len(texts)):
                wholes[index], summaries[index] = rows(index)[-2:]
            for place in range(len(stored) - len(weights)):
                weights[place] = features.word_weights(words_of(stored[place]), self.idf)
            held = StoredTexts(stored, lambda n: self._sentence(stored[n], rows(n)[:-1], weights[n]), self._read)
            cheap = self._cheapest()
            screen, with_workers = held.screen(cheap)
            yield Index(summaries, screen if cheap is self else held.judge(self), screen, wholes, with_workers)
