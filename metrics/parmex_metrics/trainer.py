"""The metric as a `compute_metrics` function for `transformers.Trainer`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import core
from .core import ParmexError

__all__ = ["for_trainer"]


def for_trainer(dataset: Any = None) -> Callable[[Any], dict[str, float]]:
    """Make the `compute_metrics` function of a `transformers.Trainer`.

    Args:
        dataset: The evaluation dataset, to be scored by topic and level too.

    Returns:
        A function from the Trainer's logits and labels to a flat dictionary of measures.

    Raises:
        ParmexError: The dataset has no valid labels or, later, the logits hold NaN or are not of two classes.
    """
    gold = None if dataset is None else core.as_gold(dataset)

    def compute_metrics(output: Any) -> dict[str, float]:
        logits, label_ids = output[0], output[1]
        logits = core.as_array(logits[0] if isinstance(logits, tuple) else logits, "logits")
        if logits.ndim not in (1, 2) or logits.shape[1:] not in ((), (1,), (2,)):
            raise ParmexError(f"Expected one or two logits for each pair, not an array of shape {logits.shape}.")
        if np.isnan(logits).any():
            raise ParmexError("The logits hold NaN: training has diverged. Try a lower learning rate.")
        margins = logits[:, 1] - logits[:, 0] if logits.shape[1:] == (2,) else logits.ravel()
        seen = core.as_gold(label_ids)
        if gold is not None and not np.array_equal(seen.labels, gold.labels):
            raise ParmexError(
                "The Trainer's labels are not those of the dataset given to for_trainer, in its order, so topics and "
                "levels would be wrong. Pass the evaluation dataset, and do not group it by length."
            )
        references = seen if gold is None else gold
        return core.measures(core.count(references, core.as_predictions(margins >= 0, references)), references.topics)

    return compute_metrics
