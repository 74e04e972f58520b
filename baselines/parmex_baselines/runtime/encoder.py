"""A frozen pretrained encoder: a vector for each sentence, or for each word."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from parmex_metrics import ParmexError

from ..estimators import Array
from ..features import unit
from . import devices, pretrained

TOKENS_IN_A_BATCH = {"cpu": 768, "gpu": 32_768}  # on a CPU, few enough for the activations to stay in its cache
WORD = re.compile(r"\d+(?:[.,]\d+)+|\w+")
SpanFinder = Callable[[str], list[tuple[int, int]]]


class _EncodedWindow(NamedTuple):
    sentence: int  # its index
    vectors: Array  # a row for each token
    spans: Array  # where each token starts and ends, in characters


def batches_by_length(lengths: Sequence[int], device: torch.device) -> Iterator[list[int]]:
    """Indices in batches of nearly equal lengths, so that little work goes on padding."""
    budget = TOKENS_IN_A_BATCH["cpu" if device.type == "cpu" else "gpu"]
    batch: list[int] = []
    for index in np.argsort(lengths, kind="stable").tolist():
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def padded(rows: Sequence[Sequence[int]], padding: int | None) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids of one length, and the mask of the real ones."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, padding or 0)
    ids[mask] = np.concatenate(rows)
    return torch.from_numpy(ids), torch.from_numpy(mask).long()


def word_spans(sentence: str) -> list[tuple[int, int]]:
    """A sentence without letters or digits counts as one word."""
    spans = [match.span() for match in WORD.finditer(sentence)]
    return spans or [(0, len(sentence))]


def words_of(sentence: str) -> list[str]:
    """What is in each of its `word_spans`."""
    return WORD.findall(sentence) or [sentence]


def _overlap(words: Array, tokens: Array) -> Array:
    """Which spans meet: a row for each word, and a column for each token."""
    starts_before_its_end = tokens[:, 0] < words[:, 1:]
    ends_after_its_start = tokens[:, 1] > words[:, :1]
    return starts_before_its_end & ends_after_its_start


def _check_depth(name: str, depth: float) -> None:
    if not 0 < depth <= 1:
        raise ParmexError(f"The depth is the share of {name}'s layers to run, from 0 to 1, and not {depth}.")


class Encoder:
    """`depth` is the share of the layers to run. A sentence too long for the model is read in windows, never cut."""

    map_batches: Callable[..., Iterator[Array]] = map
    is_exact = True

    def __init__(self, name: str, revisions: dict[str, str], device: str | None = None, depth: float = 1.0) -> None:
        _check_depth(name, depth)
        self.device = devices.choose_device(device)
        revision = pretrained.pinned(name, revisions)
        config = pretrained.load(transformers.AutoConfig, name, revision=revision)
        if config.is_encoder_decoder:
            raise ParmexError(f"{name} must be an encoder such as BERT. See --model.")
        config.num_hidden_layers = max(1, round(depth * config.num_hidden_layers))
        self.tokenizer = pretrained.load(transformers.AutoTokenizer, name, revision=revision)
        self.model = pretrained.load(
            transformers.AutoModel, name, revision=revision, config=config, dtype=torch.float32
        )
        self.model.to(self.device).eval()
        self.width = self.word_width = int(config.hidden_size)
        self.limit = pretrained.max_tokens(self.model, self.tokenizer)

    def _hidden(self, ids: torch.Tensor, mask: torch.Tensor) -> Array:
        with torch.inference_mode(), devices.fastest_precision(self.device):
            output = self.model(input_ids=ids.to(self.device), attention_mask=mask.to(self.device))
        return output.last_hidden_state.float().cpu().numpy()

    def _windows(self, sentences: Sequence[str]) -> Iterator[_EncodedWindow]:
        encoded: Any = self.tokenizer(
            list(sentences),
            truncation=True,
            max_length=self.limit,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        windows = encoded["input_ids"]
        batches = list(batches_by_length([len(ids) for ids in windows], self.device))

        def hidden(batch: list[int]) -> Array:
            ids, mask = padded([windows[index] for index in batch], self.tokenizer.pad_token_id)
            return self._hidden(ids, mask)

        for states, batch in zip(self.map_batches(hidden, batches), batches):
            for index, vectors in zip(batch, states):
                spans = np.array(encoded["offset_mapping"][index])
                sentence = encoded["overflow_to_sample_mapping"][index]
                yield _EncodedWindow(sentence, vectors[: len(spans)], spans)

    def sentences(self, sentences: Sequence[str]) -> Array:
        """Unit vectors: the mean of the tokens. Each distinct sentence is encoded once."""
        distinct = {sentence: index for index, sentence in enumerate(dict.fromkeys(sentences))}
        sums = np.zeros((len(distinct), self.width), np.float32)
        for window in self._windows(list(distinct)):
            sums[window.sentence] += window.vectors[:, -self.width :].sum(axis=0)
        rows = [distinct[sentence] for sentence in sentences]
        return unit(sums)[rows]

    def words(self, sentences: Sequence[str]) -> list[Array]:
        """For each sentence, a row for each of its `word_spans`: the mean of the word's subwords."""
        words, _ = self.read(sentences)
        return words

    def read(self, sentences: Sequence[str], spans_of: SpanFinder = word_spans) -> tuple[list[Array], Array]:
        """What `words` and `sentences` give, from one pass."""
        wholes = np.zeros((len(sentences), self.width), np.float32)
        spans = [np.array(spans_of(sentence)) for sentence in sentences]
        sums = [np.zeros((len(bounds), self.word_width), np.float32) for bounds in spans]
        counts = [np.zeros((len(bounds), 1), np.float32) for bounds in spans]
        for window in self._windows(sentences):
            index = window.sentence
            wholes[index] += window.vectors[:, -self.width :].sum(axis=0)
            overlap = _overlap(spans[index], window.spans)
            touched = np.flatnonzero(overlap.any(axis=1))  # few of a long text's words are in one window
            sums[index][touched] += overlap[touched].astype(np.float32) @ window.vectors[:, : self.word_width]
            counts[index] += overlap.sum(axis=1, keepdims=True)
        words = [total / count.clip(1) for total, count in zip(sums, counts)]
        return words, unit(wholes)


class LayeredEncoder(Encoder):
    """Words from each of `depths`, side by side, and sentences from the last layer, as they were trained."""

    def __init__(self, name: str, revisions: dict[str, str], device: str | None, depths: Sequence[float]) -> None:
        _check_depth(name, max(depths))
        super().__init__(name, revisions, device)
        last_layer = self.model.config.num_hidden_layers
        self.layers = [max(1, round(depth * last_layer)) for depth in depths]
        self.word_width = len(depths) * self.width
        if self.layers[-1] != last_layer:
            self.layers.append(last_layer)

    def _hidden(self, ids: torch.Tensor, mask: torch.Tensor) -> Array:
        with torch.inference_mode(), devices.fastest_precision(self.device):
            output = self.model(ids.to(self.device), mask.to(self.device), output_hidden_states=True)
        states = torch.cat([output.hidden_states[layer] for layer in self.layers], 2)
        return states.float().cpu().numpy()
