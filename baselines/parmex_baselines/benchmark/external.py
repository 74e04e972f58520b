"""A researcher's own model as a system: a pair classifier, a sentence encoder, or a function."""

import logging
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parmex_dataset import catalog
from parmex_files.tables import as_label
from parmex_metrics import ParmexError, core
from parmex_metrics.core import Floats
from parmex_metrics.support.files import StrPath

from .. import features
from ..estimators import Array, Logistic
from ..runtime import warn_of_cuts
from ..system import Context, Part, System

__all__ = ["Function", "PairClassifier", "Scorer", "pair_classifier", "sentence_encoder", "training_pairs"]

logger = logging.getLogger("parmex")
PairFunction = Callable[[list[str], list[str]], Any]
ENOUGH_TO_TELL = 10  # answers of 0 or 1, to take them for labels and not for low scores
LOSS_TAG = re.compile(r"^- loss:(\w+)\s*$", re.MULTILINE)  # in a card by sentence-transformers


def training_pairs(config: StrPath) -> tuple[pd.DataFrame, Context]:
    """Those of official, for a config that has none."""
    if "train" not in catalog.load(config):
        config = "official"
    return catalog.load_pairs(config, "train"), Context(catalog.name_of(config))


class External(System):
    name = "external"
    keeps_case = True  # the model has its own way with case
    source: str | None = None

    @property
    def model_name(self) -> str | None:
        return self.source

    def _in_pieces(self, text1: str, text2: str) -> bool:
        return False  # it may be made for long texts, and where it cuts them it warns

    def write(self, root: Path, address: str, name_data: bool = False) -> None:
        raise ParmexError("A model that parmex did not train is not saved again: load it from where it came.")


class Scorer(External):
    """Any scores, higher for paraphrases. `fit` finds the threshold that turns them into probabilities."""

    cut = Part[Logistic]("cut")

    def __init__(self, function: PairFunction, source: str | None = None) -> None:
        super().__init__()
        self.function = function
        self.source = source

    def _raw(self, sentences1: list[str], sentences2: list[str]) -> Floats:
        return self._as_scores(self._call(sentences1, sentences2))

    def _call(self, sentences1: list[str], sentences2: list[str]) -> Array:
        answers = core.as_array(self.function(sentences1, sentences2), "scores")
        if answers.shape != (len(sentences1),):
            raise ParmexError(
                f"The function must return one finite number, or one label, for each of the {len(sentences1)} pairs."
            )
        return answers

    def _as_scores(self, answers: Array) -> Floats:
        if answers.dtype.kind not in "biuf":
            labels = [as_label(answer) for answer in answers.tolist()]
            if None in labels:
                unknown = answers.tolist()[labels.index(None)]
                raise ParmexError(
                    f"The function returned {unknown!r:.80}. Return numbers, or labels such as sí and no."
                )
            return np.array(labels, float)
        if not np.isfinite(answers).all():
            raise ParmexError("The function must return one finite number for each pair, and not NaN or infinity.")
        return answers.astype(float)

    def needs_threshold(self, pairs: pd.DataFrame) -> bool:
        return True

    def fit_threshold(self, config: StrPath) -> None:
        pairs, context = training_pairs(config)
        logger.info(f"Fitting a threshold on the training split of {context.config}")
        self.fit(pairs, context)

    def _fit(self, pairs: pd.DataFrame, context: Context) -> None:
        scores = self._raw(*features.sides(pairs))
        self.cut = Logistic.at_best_cut(scores, pairs["label"].to_numpy())

    def _score(self, sentences1: list[str], sentences2: list[str]) -> Floats:
        return self.cut(self._raw(sentences1, sentences2))


class Function(Scorer):
    """Each call may cost money, so it is fitted only once its answers prove to be scores and not labels."""

    def __init__(self, function: PairFunction, config: StrPath) -> None:
        super().__init__(function)
        self.config = config
        self.run = {"data": None}
        self._gives_labels = False

    def needs_threshold(self, pairs: pd.DataFrame) -> bool:
        """By its answers on a few pairs of both labels."""
        few = pairs.groupby("label").head(ENOUGH_TO_TELL // 2)
        return not np.isin(self._raw(*features.sides(few)), (0, 1)).all()

    def _are_labels(self, answers: Array) -> bool:
        if answers.dtype.kind not in "iuf":
            return True
        if not np.isin(answers, (0, 1)).all():
            return False
        if self._gives_labels or len(answers) >= ENOUGH_TO_TELL:
            return True
        pairs, _ = training_pairs(self.config)
        return not self.needs_threshold(pairs)

    def _score(self, sentences1: list[str], sentences2: list[str]) -> Floats:
        answers = self._call(sentences1, sentences2)
        scores = self._as_scores(answers)
        if not self.parts:
            self._gives_labels = self._are_labels(answers)
            if self._gives_labels:
                return scores
            self.fit_threshold(self.config)
        return self.cut(scores)


def cosines(model: Any, sentences1: list[str], sentences2: list[str]) -> Floats:
    """By a SentenceTransformer."""
    pairs = features.Pairs(sentences1, sentences2)
    limit = getattr(model, "max_seq_length", None)
    if limit and callable(getattr(model, "tokenizer", None)):  # static embeddings read any length
        token_ids = model.tokenizer(pairs.sentences, verbose=False)["input_ids"]
        warn_of_cuts(list(map(len, token_ids)), limit, "sentences")
    vectors = model.encode(pairs.sentences, normalize_embeddings=True, show_progress_bar=False)
    return pairs.dot(vectors)


def sentence_encoder(name: str, modules: list[Any], device: str | None) -> Scorer:
    from sentence_transformers import SentenceTransformer

    from ..runtime import devices, pretrained

    for module in modules:
        if not module["type"].startswith("sentence_transformers."):
            raise ParmexError(f"{name} needs code of its own ({module['type']}), which parmex does not run.")
    with pretrained.loading(name, "MODEL"):
        model = SentenceTransformer(name, device=str(devices.choose_device(device)), trust_remote_code=False)
    return Scorer(partial(cosines, model), name)


def _means_paraphrase(label: str) -> bool:
    # LABEL_1 is only the library's default name, and says nothing.
    return as_label(label) == 1 and not re.fullmatch(r"LABEL_\d+", label)


def paraphrase_class(labels: dict[int, str], chosen: str | None, name: str) -> int:
    if chosen is not None:
        classes = [index for index, label in labels.items() if label.lower() == str(chosen).lower()]
        if not classes:
            classes = [index for index in labels if str(index) == str(chosen)]
    elif len(labels) == 1:
        classes = [0]
    else:
        classes = [index for index, label in labels.items() if _means_paraphrase(label)]
    if len(classes) != 1:
        raise ParmexError(
            f"It is not clear which class of {name} means paraphrase. Its labels are {', '.join(labels.values())}: "
            "name one with --positive-label."
        )
    return classes[0]


class PairClassifier(External):
    """`logits` gives a tensor with a row for each pair, and `positive` is the column for paraphrases."""

    def __init__(self, logits: PairFunction, positive: int, is_multi_label: bool, source: str) -> None:
        super().__init__()
        self.logits = logits
        self.positive = positive
        self.is_multi_label = is_multi_label
        self.source = source
        self.run = {"data": None}

    def _fit(self, pairs: pd.DataFrame, context: Context) -> None:
        raise ParmexError(f"To fine-tune {self.source}, train the system beto with it as the model.")

    def _score(self, sentences1: list[str], sentences2: list[str]) -> Floats:
        scores = self.logits(sentences1, sentences2)
        are_independent = scores.shape[1] == 1 or self.is_multi_label
        probabilities = scores.sigmoid() if are_independent else scores.softmax(1)
        return probabilities[:, self.positive].numpy().astype(float)


def _output(logits: PairFunction, column: int, sentences1: list[str], sentences2: list[str]) -> Floats:
    return logits(sentences1, sentences2)[:, column].numpy()


def of_logits(logits: PairFunction, positive: int, config: Any, source: str, card: str = "") -> System:
    """A regression's output is no logit, and may be on any scale, so its threshold is fitted as an encoder's is.

    So is a ranker's. Of a CrossEncoder, only the `card` says what it learnt.
    """
    has_other_loss = any("CrossEntropy" not in loss for loss in LOSS_TAG.findall(card))
    if config.problem_type == "regression" or has_other_loss:
        return Scorer(partial(_output, logits, positive), source)
    return PairClassifier(logits, positive, config.problem_type == "multi_label_classification", source)


def pair_classifier(name: str, card: str, positive_label: str | None, device: str | None) -> System:
    import transformers

    from ..runtime import devices, pretrained
    from .fine_tuned import logits

    config = pretrained.load(transformers.AutoConfig, name, "MODEL")
    positive = paraphrase_class(config.id2label, positive_label, name)
    tokenizer = pretrained.load(transformers.AutoTokenizer, name, "MODEL")
    model = pretrained.load(transformers.AutoModelForSequenceClassification, name, "MODEL", dtype="float32")
    model.to(devices.choose_device(device))
    tokenizer.model_max_length = pretrained.max_tokens(model, tokenizer)
    return of_logits(partial(logits, model, tokenizer), positive, config, name, card)
