"""A frozen model of natural language inference: does one sentence follow from the other, or contradict it?"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding

from parmex_metrics import ParmexError

from .. import progress
from ..estimators import Array
from . import backends
from .batches import batches_by_length, padded, warn_of_cuts

VERDICTS = ("entailment", "neutral", "contradiction")
SPECIAL, PREMISE, HYPOTHESIS = range(3)  # the side that a token is on; padding counts as special


class Inferences(NamedTuple):
    logits: Array  # a row for each premise and hypothesis, a column for each of VERDICTS
    states: Array  # how the hypothesis's mean vector differs from the premise's in the late layers, and the first token


def _token_sides(sequence_ids: list[int | None]) -> list[int]:
    return [SPECIAL if sequence is None else PREMISE + sequence for sequence in sequence_ids]


def _mean_weights(sides: Array, side: int) -> Array:
    """Their product with a layer's states is the mean of that side's tokens."""
    is_on_side = (sides[:, None] == side).astype(np.float32)
    return is_on_side / is_on_side.sum(axis=2, keepdims=True).clip(1)


class InferenceModel:
    def __init__(
        self, name: str, revisions: dict[str, str], device: str | None = None, backend: str | None = None
    ) -> None:
        self.network = backends.classifier(name, revisions, device, backend)
        places = {label.lower(): place for place, label in self.network.labels.items()}
        if set(places) != set(VERDICTS) or self.network.layer_count < 2:
            raise ParmexError(
                f"{name} is not an inference model, whose labels are {', '.join(VERDICTS)}. "
                f"See {backends.INFERENCE_FLAG}."
            )
        self.order = [places[verdict] for verdict in VERDICTS]
        self.width = 3 * self.network.width

    def _batch(self, encodings: list[Encoding]) -> Inferences:
        ids, mask = padded([encoding.ids for encoding in encodings], self.network.padding_id)
        type_ids, _ = padded([encoding.type_ids for encoding in encodings])
        sides, _ = padded([_token_sides(encoding.sequence_ids) for encoding in encodings], SPECIAL)
        logits, late_layers = self.network.classify(ids, mask, type_ids)
        contrast = _mean_weights(sides, HYPOTHESIS) - _mean_weights(sides, PREMISE)
        shifts = [(contrast @ layer)[:, 0] for layer in late_layers]
        first_token = late_layers[-1][:, 0]
        return Inferences(logits[:, self.order], np.hstack([*shifts, first_token]))

    def reads_whole(self, first: str, second: str) -> bool:
        return len(self.network.tokenizer.encode(first, second)) < self.network.limit

    def __call__(self, premises: Sequence[str], hypotheses: Sequence[str]) -> Inferences:
        encodings = self.network.tokenizer.encode_batch(list(zip(premises, hypotheses)))
        lengths = [len(encoding) for encoding in encodings]
        warn_of_cuts(lengths, self.network.limit, "pairs")
        batches = list(batches_by_length(lengths, self.network.device_type))

        def infer(batch: list[int]) -> Inferences:
            return self._batch([encodings[row] for row in batch])

        logits = np.empty((len(lengths), len(VERDICTS)), np.float32)
        states = np.empty((len(lengths), self.width), np.float32)
        with progress.bar("inferring", len(lengths)) as advance:
            for inferences, batch in zip(self.network.map(infer, batches), batches):
                logits[batch], states[batch] = inferences
                advance(len(batch))
        return Inferences(logits, states)


class Remembered:
    """An inference model that reads each premise and hypothesis once. It keeps 9 KB for each."""

    def __init__(self, model: "InferenceModel | Remembered") -> None:
        self.model = model
        self.reads_whole: Callable[[str, str], bool] = model.reads_whole
        self.known: dict[tuple[str, str], Inferences] = {}

    def _infer(self, pairs: list[tuple[str, str]]) -> None:
        premises = [premise for premise, _ in pairs]
        hypotheses = [hypothesis for _, hypothesis in pairs]
        inferences = self.model(premises, hypotheses)
        for pair, logits, states in zip(pairs, inferences.logits, inferences.states):
            self.known[pair] = Inferences(logits, states)

    def __call__(self, premises: Sequence[str], hypotheses: Sequence[str]) -> Inferences:
        pairs = list(zip(premises, hypotheses))
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self.known]
        if new:
            self._infer(new)
        known = [self.known[pair] for pair in pairs]
        logits = np.array([inference.logits for inference in known])
        states = np.array([inference.states for inference in known])
        return Inferences(logits, states)
