"""A model that is already in memory, as a system. It stays on its device, and is left as it was found."""

import copy
from functools import partial
from typing import Any

import numpy as np
import sentence_transformers
import torch
import transformers

from parmex_metrics import ParmexError
from parmex_metrics.core import Floats

from .. import features
from ..runtime import chat, pretrained, warn_of_cuts
from ..system import System
from . import external, fine_tuned
from .llm import LanguageModel

__all__ = ["as_system", "source_of"]

SENTENCES_AT_ONCE = 32


def source_of(model: Any) -> str:
    """The Hub id or folder that it was loaded from, or else the name of its class."""
    parts = [model, getattr(model, "model", None), getattr(model, "transformers_model", None)]
    for part in parts:
        source = getattr(part, "name_or_path", None)
        if source:
            return str(source)
    return type(model).__name__


def _evaluated(function: Any, model: Any, *arguments: Any) -> Any:
    with chat.evaluating(model):
        return function(model, *arguments)


def _cross_encoder_logits(model: Any, sentences1: list[str], sentences2: list[str]) -> torch.Tensor:
    pairs = list(zip(sentences1, sentences2))
    scores = model.predict(pairs, activation_fn=torch.nn.Identity(), convert_to_tensor=True, show_progress_bar=False)
    return scores.float().cpu().reshape(len(pairs), -1)


def _card_of(model: Any) -> str:
    """The tags of its training in this process, or else the card that it was loaded with."""
    tags = "".join(f"- {tag}\n" for tag in model.model_card_data.tags)
    if external.LOSS_TAG.search(tags):
        return tags
    return getattr(model, "_model_card_text", None) or ""


def _cross_encoder(model: Any, positive_label: str | None) -> System:
    source = source_of(model)
    labels = model.config.id2label if model.num_labels > 1 else {0: model.config.id2label[0]}
    positive = external.paraphrase_class(labels, positive_label, source)
    logits = partial(_evaluated, _cross_encoder_logits, model)
    return external.of_logits(logits, positive, model.config, source, _card_of(model))


def _mean_cosines(model: Any, tokenizer: Any, sentences1: list[str], sentences2: list[str]) -> Floats:
    """Of the mean of each sentence's tokens, as sentence-transformers gives for the same model in a folder."""
    pairs = features.Pairs(sentences1, sentences2)
    token_ids = tokenizer(pairs.sentences, verbose=False)["input_ids"]
    warn_of_cuts(list(map(len, token_ids)), tokenizer.model_max_length, "sentences")
    sums = []
    for start in range(0, len(pairs.sentences), SENTENCES_AT_ONCE):
        batch = pairs.sentences[start : start + SENTENCES_AT_ONCE]
        inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt").to(model.device)
        states = model(**inputs).last_hidden_state.float()
        sums.append((states * inputs["attention_mask"][..., None]).sum(1).cpu().numpy())
    return pairs.dot(features.unit(np.concatenate(sums)))


def _tokenizer_of(model: Any) -> Any:
    try:
        return pretrained.load(transformers.AutoTokenizer, model.name_or_path)
    except ParmexError as error:
        raise ParmexError(
            f"The tokenizer of {source_of(model)} cannot be found. Give the two together, as in "
            'pipeline("text-classification", model=model, tokenizer=tokenizer).'
        ) from error


def _for_batches(tokenizer: Any, model: Any) -> Any:
    """A copy that cuts at the model's length."""
    if tokenizer.pad_token is None:
        raise ParmexError(
            f"The tokenizer of {source_of(model)} has no pad_token. Set one, and give both in a pipeline."
        )
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.model_max_length = pretrained.max_tokens(model, tokenizer)
    return tokenizer


def _transformers_model(model: Any, tokenizer: Any, positive_label: str | None) -> System | None:
    source = source_of(model)
    class_names = " ".join(base.__name__ for base in type(model).__mro__)
    if "ForSequenceClassification" in class_names:
        positive = external.paraphrase_class(model.config.id2label, positive_label, source)
        tokenizer = _for_batches(tokenizer or _tokenizer_of(model), model)
        logits = partial(_evaluated, fine_tuned.logits, model, tokenizer)
        return external.of_logits(logits, positive, model.config, source)
    if model.main_input_name != "input_ids" or model.config.is_encoder_decoder:
        return None
    if model is model.base_model or "ForMaskedLM" in class_names:
        tokenizer = _for_batches(tokenizer or _tokenizer_of(model), model)
        return external.Scorer(partial(_evaluated, _mean_cosines, model.base_model, tokenizer), source)
    if model.can_generate():
        return LanguageModel.of_live(model, tokenizer or _tokenizer_of(model), source)
    return None


def as_system(model: Any, positive_label: str | None) -> System | None:
    """None for a model of another task."""
    if isinstance(model, sentence_transformers.SentenceTransformer):
        return external.Scorer(partial(_evaluated, external.cosines, model), source_of(model))
    if isinstance(model, sentence_transformers.CrossEncoder):
        return _cross_encoder(model, positive_label)
    if isinstance(model, transformers.Pipeline):
        return _transformers_model(model.model, model.tokenizer, positive_label)
    if isinstance(model, transformers.PreTrainedModel):
        return _transformers_model(model, None, positive_label)
    return None
