"""The metric inside training: for `transformers.Trainer`, and for the trainers of sentence-transformers."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np

from . import core, logits
from .support import extras

__all__ = ["for_sentence_transformers", "for_trainer"]

logger = logging.getLogger("parmex")
OTHER_PAIRS = (
    "These are not the pairs given to for_trainer, in their order, so they get no scores by topic or level. For those, "
    "set trainer.compute_metrics = for_trainer(these pairs), and do not group them by length."
)
ONE_OUTPUT = (
    "The model has one output, so its loss says where to cut it. Give for_trainer threshold=0.5 for a regression on "
    "0 and 1, which is how a Trainer treats num_labels=1, or threshold=0 for a logit under binary cross-entropy."
)


def _predicted_labels(outputs: Any, threshold: float | None) -> Any:
    array = logits.first_output(outputs, "the logits")
    if array.ndim == 1 and array.dtype.kind in "biu":  # `preprocess_logits_for_metrics` has taken the argmax
        return array
    scores = logits.log_odds(array, "the logits")
    if array.shape[1:] == (2,):
        return scores >= (threshold or 0)
    if threshold is None:
        raise core.ParmexError(ONE_OUTPUT)
    return scores >= threshold


def for_trainer(dataset: Any = None, *, threshold: float | None = None) -> Callable[[Any], dict[str, float]]:
    """Make the `compute_metrics` function of a `transformers.Trainer`.

    Args:
        dataset: The evaluation dataset, to be scored by topic and level too. Other pairs, such as those of
            `trainer.predict(test)`, get the overall measures and a warning. So do the same pairs in another order.
        threshold: The least output that is a paraphrase, which a model with one output needs: 0.5 for a regression, or
            0 for a logit. With two outputs it applies to the second less the first, and is 0 by default.

    Returns:
        A function from the Trainer's logits and labels to a flat dictionary of measures.

    Raises:
        ParmexError: The dataset has no valid labels or, later, the logits hold NaN, are of over two classes, or are
            one output with no threshold.
    """
    gold = None if dataset is None else core.as_gold(dataset)

    def compute_metrics(output: Any) -> dict[str, float]:
        outputs, label_ids = output[0], output[1]
        if getattr(label_ids, "shape", ())[1:] == (1,):  # binary cross-entropy takes them as a column
            label_ids = label_ids[:, 0]
        references = core.as_gold(label_ids)
        if gold is not None:
            if np.array_equal(references.labels, gold.labels):
                references = gold
            else:
                logger.warning(OTHER_PAIRS)
        predicted = core.as_predictions(_predicted_labels(outputs, threshold), references)
        return core.measures(core.count(references, predicted), references.topics)

    return compute_metrics


def for_sentence_transformers(pairs: Any, threshold_from: Any, *, name: str = "", batch_size: int = 32) -> Any:
    """Make the `evaluator` of a `SentenceTransformerTrainer` or a `CrossEncoderTrainer`.

    Args:
        pairs: Those to score: a Dataset or DataFrame with `sentence1`, `sentence2`, `label` and, optionally, `topic`
            and `level`.
        threshold_from: Other labelled pairs, whose best F1 sets the threshold at each evaluation. Any that are also
            in `pairs` are left out.
        name: The prefix of the measures, and the dataset's name in the model's card.
        batch_size: How many sentences or pairs the model reads at once.

    Returns:
        An evaluator. Called with a model, it gives the metric's measures, `roc_auc`, `average_precision` and
        `threshold`, which is on the model's own scale. Its primary metric is `f1`.

    Raises:
        ParmexError: A sentence or label is missing, `threshold_from` has no other pairs of both labels, the extra
            `neural` is missing or, later, the model gives NaN or has over two classes.
    """
    extras.require("An evaluator for sentence-transformers", "neural")
    from .evaluator import ParaphraseDetectionEvaluator

    return ParaphraseDetectionEvaluator(pairs, threshold_from, name, batch_size)
