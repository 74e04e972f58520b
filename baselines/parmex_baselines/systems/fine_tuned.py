"""What the fine-tuned systems share: a pair classifier that plain transformers can load."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import transformers

from parmex_metrics.core import LABEL_NAMES, Floats

from ..base import Context, Settings, System, as_pairs
from ..neural import batches_by_length, devices, pretrained, trainer


@dataclass(frozen=True)
class FineTuning(Settings):
    model: str = "dccuchile/bert-base-spanish-wwm-uncased"
    epochs: float = 4
    learning_rate: float = 2e-5
    batch_size: int = 16


def logits(model: Any, tokenizer: Any, sentences1: list[str], sentences2: list[str]) -> torch.Tensor:
    examples = trainer.tokenize(tokenizer, sentences1, sentences2)
    results = torch.empty(len(examples), model.config.num_labels)
    with torch.no_grad(), devices.fastest_precision(model.device):
        for batch in batches_by_length([len(example["input_ids"]) for example in examples], model.device):
            inputs = tokenizer.pad([examples[index] for index in batch], return_tensors="pt").to(model.device)
            results[batch] = model(**inputs).logits.float().cpu()
    return results


class FineTuned(System):
    Settings = FineTuning
    model: Any
    tokenizer: Any

    def _start(self) -> None:
        """A fresh copy of the pretrained model, with a new classifier on top."""
        transformers.set_seed(self.settings.seed)
        revision = pretrained.pinned(self.settings.model, self._revisions)
        self.tokenizer = pretrained.normalising_tokenizer(self.settings.model, revision)
        self.model = pretrained.load(
            transformers.AutoModelForSequenceClassification,
            self.settings.model,
            revision=revision,
            dtype=torch.float32,
            id2label=dict(enumerate(LABEL_NAMES)),
            label2id={name: index for index, name in enumerate(LABEL_NAMES)},
            problem_type="single_label_classification",
            ignore_mismatched_sizes=True,
        )
        for weight in self.model.parameters():  # some were transposed from TensorFlow's, and could not be saved
            weight.data = weight.data.contiguous()
        self.tokenizer.model_max_length = pretrained.max_tokens(self.model, self.tokenizer)

    def _train(
        self, pairs: pd.DataFrame, context: Context, stage: str = "main", wrapper: Any = None, **changes: Any
    ) -> None:
        values = {name: getattr(self.settings, name) for name in ("epochs", "learning_rate", "batch_size", "seed")}
        device = devices.choose_device(self.device)
        validation = None if context.validation is None else as_pairs(context.validation)
        checkpoints = context.checkpoints / stage if context.checkpoints else None
        schedule = trainer.Schedule(**values | changes)
        log = trainer.fine_tune(self.model, self.tokenizer, pairs, validation, schedule, device, checkpoints, wrapper)
        self.run.setdefault("losses", {})[stage] = [round(entry["loss"], 5) for entry in log if "loss" in entry]
        self.run["precision"] = "bf16" if devices.has_native_bf16(device) else "float32"

    def _fit(self, pairs: pd.DataFrame, context: Context) -> None:
        self._start()
        self._train(pairs, context)

    def _score(self, sentences1: list[str], sentences2: list[str]) -> Floats:
        return logits(self.model, self.tokenizer, sentences1, sentences2).softmax(1)[:, 1].numpy().astype(np.float64)

    def _save_more(self, folder: Path) -> None:
        with pretrained.quiet():
            self.model.save_pretrained(folder)
            pretrained.save_tokenizer(self.tokenizer, folder)

    def _load_more(self, folder: Path) -> None:
        self.tokenizer = pretrained.load(transformers.AutoTokenizer, str(folder), "MODEL")
        model = pretrained.load(transformers.AutoModelForSequenceClassification, str(folder), "MODEL")
        self.model = model.to(devices.choose_device(self.device))
