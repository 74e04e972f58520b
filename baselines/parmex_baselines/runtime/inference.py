"""A frozen model of natural language inference: does one sentence follow from the other, or contradict it?"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from tqdm import tqdm

from parmex_metrics import ParmexError

from ..estimators import Array
from . import deberta, devices, pretrained
from .encoder import batches_by_length, padded

FLAG = "--set inference_model=ID"
VERDICTS = ("entailment", "neutral", "contradiction")
SPECIAL, PREMISE, HYPOTHESIS = range(3)  # the side that a token is on; padding counts as special


class Inferences(NamedTuple):
    logits: Array  # a row for each premise and hypothesis, a column for each of VERDICTS
    states: Array  # how the hypothesis's mean vector differs from the premise's in the late layers, and the first token


def _token_sides(sequence_ids: list[int | None]) -> list[int]:
    return [SPECIAL if sequence is None else PREMISE + sequence for sequence in sequence_ids]


def _mean_weights(sides: torch.Tensor, side: int) -> torch.Tensor:
    """Their product with a layer's states is the mean of that side's tokens."""
    is_on_side = sides == side
    return is_on_side / is_on_side.sum(2, keepdim=True).clamp(1)


class InferenceModel:
    def __init__(self, name: str, revisions: dict[str, str], device: str | None = None) -> None:
        self.device = devices.choose_device(device)
        options: dict[str, Any] = {"revision": pretrained.pinned(name, revisions, FLAG)}
        config = pretrained.load(transformers.AutoConfig, name, FLAG, **options)
        labels = {str(label).lower(): int(place) for place, label in config.id2label.items()}
        if set(labels) != set(VERDICTS) or config.num_hidden_layers < 2:
            raise ParmexError(f"{name} is not an inference model, whose labels are {', '.join(VERDICTS)}. See {FLAG}.")
        self.order = [labels[verdict] for verdict in VERDICTS]
        self.width = 3 * config.hidden_size
        self.tokenizer = pretrained.load(transformers.AutoTokenizer, name, FLAG, **options)
        is_lean = deberta.is_supported(config)
        options["dtype"] = "auto" if is_lean else torch.float32
        model = pretrained.load(transformers.AutoModelForSequenceClassification, name, FLAG, **options)
        self.limit = pretrained.max_tokens(model, self.tokenizer)
        self.model = model.to(self.device).eval()
        if is_lean:
            self.model = deberta.LeanDeberta(model, devices.fastest_type(self.device))

    def _batch(self, encoded: Any, batch: list[int]) -> Inferences:
        def column(name: str, padding: int | None = 0) -> tuple[torch.Tensor, torch.Tensor]:
            values, mask = padded([encoded[name][row] for row in batch], padding)
            return values.to(self.device), mask.to(self.device)

        ids, mask = column("input_ids", self.tokenizer.pad_token_id)
        inputs = {"input_ids": ids, "attention_mask": mask}
        if "token_type_ids" in encoded:
            inputs["token_type_ids"], _ = column("token_type_ids")
        sides, _ = column("sides", SPECIAL)
        premise = _mean_weights(sides[:, None], PREMISE)
        hypothesis = _mean_weights(sides[:, None], HYPOTHESIS)
        with torch.inference_mode():
            output = self.model(**inputs, output_hidden_states=True)
        late_layers = output.hidden_states[-3:-1]
        shifts = [(hypothesis - premise) @ layer for layer in late_layers]
        first_token = late_layers[-1][:, :1]
        states = torch.cat([*shifts, first_token], 1).flatten(1)
        logits = output.logits[:, self.order]
        return Inferences(logits.cpu().numpy(), states.cpu().numpy())

    def reads_whole(self, first: str, second: str) -> bool:
        return len(self.tokenizer(first, second, verbose=False)["input_ids"]) < self.limit

    def __call__(self, premises: Sequence[str], hypotheses: Sequence[str]) -> Inferences:
        encoded = self.tokenizer(list(premises), list(hypotheses), truncation=True, max_length=self.limit)
        pretrained.warn_of_cuts(encoded["input_ids"], self.limit, "pairs")
        count = len(premises)
        encoded["sides"] = [_token_sides(encoded.sequence_ids(row)) for row in range(count)]
        lengths = [len(ids) for ids in encoded["input_ids"]]
        logits = np.empty((count, len(VERDICTS)), np.float32)
        states = np.empty((count, self.width), np.float32)
        with tqdm(desc="Inferring", total=count, leave=False, unit=" passes", disable=None, delay=2) as bar:
            for batch in batches_by_length(lengths, self.device):
                logits[batch], states[batch] = self._batch(encoded, batch)
                bar.update(len(batch))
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
