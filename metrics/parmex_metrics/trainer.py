"""The metric as a `compute_metrics` function for `transformers.Trainer`."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np

from . import core
from .core import ParmexError

__all__ = ["for_trainer"]

logger = logging.getLogger("parmex")
OTHER_PAIRS = (
    "These are not the pairs given to for_trainer, in their order, so they get no scores by topic or level. For those, "
    "set trainer.compute_metrics = for_trainer(these pairs), and do not group them by length."
)


def _margins(logits: Any) -> Any:
    """For each pair, the log odds of a paraphrase."""
    if isinstance(logits, tuple):
        logits = logits[0]
    logits = core.as_array(logits, "logits")
    if logits.ndim not in (1, 2) or logits.shape[1:] not in ((), (1,), (2,)):
        raise ParmexError(f"Expected one or two logits for each pair, not an array of shape {logits.shape}.")
    if np.isnan(logits).any():
        raise ParmexError("The logits hold NaN: training has diverged. Try a lower learning rate.")
    if logits.shape[1:] == (2,):
        return logits[:, 1] - logits[:, 0]
    return logits.ravel()


def for_trainer(dataset: Any = None) -> Callable[[Any], dict[str, float]]:
    """Make the `compute_metrics` function of a `transformers.Trainer`.

    Args:
        dataset: The evaluation dataset, to be scored by topic and level too. Other pairs, such as those of
            `trainer.predict(test)`, get the overall measures and a warning.

    Returns:
        A function from the Trainer's logits and labels to a flat dictionary of measures.

    Raises:
        ParmexError: The dataset has no valid labels or, later, the logits hold NaN or are not of two classes.
    """
    gold = None if dataset is None else core.as_gold(dataset)

    def compute_metrics(output: Any) -> dict[str, float]:
        logits, label_ids = output[0], output[1]
        margins = _margins(logits)
        references = core.as_gold(label_ids)
        if gold is not None:
            if np.array_equal(references.labels, gold.labels):
                references = gold
            else:
                logger.warning(OTHER_PAIRS)
        predicted = core.as_predictions(margins >= 0, references)
        return core.measures(core.count(references, predicted), references.topics)

    return compute_metrics
