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


class Inferences(NamedTuple):
    logits: Array  # a row for each premise and hypothesis, a column for each of VERDICTS
    states: Array  # how the hypothesis's mean vector differs from the premise's in the late layers, and the first token


class InferenceModel:
    def __init__(self, name: str, revisions: dict[str, str], device: str | None = None) -> None:
        self.device = devices.choose_device(device)
        options: dict[str, Any] = {"revision": pretrained.pinned(name, revisions, FLAG)}
        config = pretrained.load(transformers.AutoConfig, name, FLAG, **options)
        labels = {str(label).lower(): int(place) for place, label in config.id2label.items()}
        if set(labels) != set(VERDICTS) or config.num_hidden_layers < 2:
            raise ParmexError(f"{name} is not an inference model, whose labels are {', '.join(VERDICTS)}. See {FLAG}.")
        self.order, self.width = [labels[verdict] for verdict in VERDICTS], 3 * config.hidden_size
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

        inputs = dict(zip(("input_ids", "attention_mask"), column("input_ids", self.tokenizer.pad_token_id)))
        if "token_type_ids" in encoded:
            inputs["token_type_ids"] = column("token_type_ids")[0]
        sides = column("sides")[0][:, None]
        premise, hypothesis = ((own := sides == side) / own.sum(2, keepdim=True).clamp(1) for side in (1, 2))
        with torch.inference_mode():
            output = self.model(**inputs, output_hidden_states=True)
        late = output.hidden_states[-3:-1]
        states = torch.cat([*((hypothesis - premise) @ layer for layer in late), late[-1][:, :1]], 1).flatten(1)
        return Inferences(output.logits[:, self.order].cpu().numpy(), states.cpu().numpy())

    def __call__(self, premises: Sequence[str], hypotheses: Sequence[str]) -> Inferences:
        encoded = self.tokenizer(list(premises), list(hypotheses), truncation=True, max_length=self.limit)
        pretrained.warn_of_cuts(encoded["input_ids"], self.limit, "pairs")
        rows = range(len(premises))
        encoded["sides"] = [[0 if side is None else side + 1 for side in encoded.sequence_ids(row)] for row in rows]
        found = Inferences(np.empty((len(rows), 3), np.float32), np.empty((len(rows), self.width), np.float32))
        with tqdm(desc="Inferring", total=len(rows), leave=False, unit=" passes", disable=None, delay=2) as bar:
            for batch in batches_by_length(list(map(len, encoded["input_ids"])), self.device):
                found.logits[batch], found.states[batch] = self._batch(encoded, batch)
                bar.update(len(batch))
        return found


class Remembered:
    """An inference model that reads each premise and hypothesis once. It keeps 9 KB for each."""

    def __init__(self, model: Callable[[Sequence[str], Sequence[str]], Inferences]) -> None:
        self.model, self.known = model, dict[tuple[str, str], tuple[Array, Array]]()

    def __call__(self, premises: Sequence[str], hypotheses: Sequence[str]) -> Inferences:
        pairs = list(zip(premises, hypotheses))
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in self.known]:
            self.known.update(zip(new, zip(*self.model(*zip(*new)))))
        return Inferences(*map(np.array, zip(*map(self.known.__getitem__, pairs))))
