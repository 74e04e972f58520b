"""A frozen pretrained encoder: a vector for each sentence, or for each word."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
import transformers

from parmex_metrics import ParmexError

from ..estimators import Array
from ..features import unit
from . import devices, pretrained

TOKENS_IN_A_BATCH = {"cpu": 768, "gpu": 32_768}  # on a CPU, few enough for the activations to stay in its cache
WORD = re.compile(r"\d+(?:[.,]\d+)+|\w+")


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


def word_spans(sentence: str) -> list[tuple[int, int]]:
    """A sentence without letters or digits counts as one word."""
    return [match.span() for match in WORD.finditer(sentence)] or [(0, len(sentence))]


class Encoder:
    """`depth` is the share of the layers to run. A sentence too long for the model is read in windows, never cut."""

    def __init__(self, name: str, revisions: dict[str, str], device: str | None = None, depth: float = 1.0) -> None:
        self.device = devices.choose_device(device)
        revision = pretrained.pinned(name, revisions)
        config = pretrained.load(transformers.AutoConfig, name, revision=revision)
        if config.is_encoder_decoder or not 0 < depth <= 1:
            raise ParmexError(f"{name} must be an encoder such as BERT, run to a depth from 0 to 1. See --model.")
        config.num_hidden_layers = max(1, round(depth * config.num_hidden_layers))
        self.tokenizer = pretrained.load(transformers.AutoTokenizer, name, revision=revision)
        self.model = pretrained.load(
            transformers.AutoModel, name, revision=revision, config=config, dtype=torch.float32
        )
        self.model.to(self.device).eval()
        self.width = int(config.hidden_size)
        self.limit = pretrained.max_tokens(self.model, self.tokenizer)

    def _hidden(self, ids: torch.Tensor, mask: torch.Tensor) -> Array:
        with torch.inference_mode(), devices.fastest_precision(self.device):
            output = self.model(input_ids=ids.to(self.device), attention_mask=mask.to(self.device))
        return output.last_hidden_state.float().cpu().numpy()

    def _windows(self, sentences: Sequence[str]) -> Iterator[tuple[int, Array, Array]]:
        """For each window of each sentence: the sentence's index, its tokens' vectors, and their character spans."""
        encoded: Any = self.tokenizer(
            list(sentences),
            truncation=True,
            max_length=self.limit,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        windows = encoded["input_ids"]
        for batch in batches_by_length([len(ids) for ids in windows], self.device):
            lengths = np.array([len(windows[index]) for index in batch])
            mask = np.arange(lengths.max()) < lengths[:, None]
            ids = np.full(mask.shape, self.tokenizer.pad_token_id or 0)
            ids[mask] = np.concatenate([windows[index] for index in batch])
            states = self._hidden(torch.from_numpy(ids), torch.from_numpy(mask).long())
            for index, vectors, length in zip(batch, states, lengths):
                spans = np.array(encoded["offset_mapping"][index])
                yield encoded["overflow_to_sample_mapping"][index], vectors[:length], spans

    def sentences(self, sentences: Sequence[str]) -> Array:
        """Unit vectors: the mean of the tokens. Each distinct sentence is encoded once."""
        distinct = {sentence: index for index, sentence in enumerate(dict.fromkeys(sentences))}
        sums = np.zeros((len(distinct), self.width), np.float32)
        for index, vectors, _ in self._windows(list(distinct)):
            sums[index] += vectors.sum(axis=0)
        return unit(sums)[[distinct[sentence] for sentence in sentences]]

    def words(self, sentences: Sequence[str]) -> list[Array]:
        """For each sentence, a row for each of its `word_spans`: the mean of the word's subwords."""
        spans = [np.array(word_spans(sentence)) for sentence in sentences]
        sums = [np.zeros((len(own), self.width), np.float32) for own in spans]
        counts = [np.zeros((len(own), 1), np.float32) for own in spans]
        for index, vectors, tokens in self._windows(sentences):
            overlap = (tokens[:, 0] < spans[index][:, 1:]) & (tokens[:, 1] > spans[index][:, :1])
            words, members = np.nonzero(overlap)
            touched, starts = np.unique(words, return_index=True)
            if len(touched):
                sums[index][touched] += np.add.reduceat(vectors[members], starts)
                counts[index] += overlap.sum(axis=1, keepdims=True)
        return [total / count.clip(1) for total, count in zip(sums, counts)]
