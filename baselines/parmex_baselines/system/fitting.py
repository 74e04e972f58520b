"""How a system learns from labelled pairs: afresh, or a little more."""

import logging
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from parmex_metrics.report import as_frame, revision

from .. import features
from . import adaptation, contamination, passages
from .context import Context
from .inputs import as_training_pairs
from .judging import Judging

logger = logging.getLogger("parmex")


class Fitting(Judging):
    @abstractmethod
    def _fit(self, pairs: pd.DataFrame, context: Context) -> None: ...

    def _note(self, fact: str) -> None:
        """For the card, and for whoever watches the run."""
        self.run.setdefault("notes", []).append(fact)
        logger.info(fact)

    def _remember(self, pairs: pd.DataFrame) -> None:
        hashes = contamination.pair_hashes(*features.sides(pairs))
        self.trained_on = np.union1d(self.trained_on, hashes)

    def fit(self, pairs: Any, context: Context | None = None) -> Self:
        """Train, forgetting any earlier training.

        Args:
            pairs: A Dataset or DataFrame with `sentence1`, `sentence2` and `label`.
            context: What `train` and `run` know beyond the pairs, such as a validation split.

        Returns:
            This system.

        Raises:
            ParmexError: A sentence or label is not valid, a label has under two pairs, or a model cannot be loaded.
        """
        frame = as_training_pairs(pairs, self.keeps_case)
        context = context or Context()
        self.parts = {}
        self.trained_on = np.empty(0, np.uint64)
        self._feature_names = {}
        self._remember(frame)
        data = {
            "config": context.config,
            "revision": revision(as_frame(pairs)),
            "pairs": len(frame),
            "paraphrases": int(frame["label"].sum()),
        }
        self.run = {"data": data}
        self.run["words"] = passages.usual_limit(features.sentences_of(frame))
        try:
            self._fit(frame, context)
        except BaseException:
            self.run = {}
            raise
        return self

    def _move_threshold(self, pairs: pd.DataFrame) -> None:
        earlier = self.correction
        self.correction = None
        uncorrected = adaptation.log_odds(self.score(*features.sides(pairs)))
        labels = pairs["label"].to_numpy(bool)
        self.correction = adaptation.correction(uncorrected[:, None], labels, earlier)

    def _adapt(self, pairs: pd.DataFrame, context: Context, schedule: Mapping[str, Any]) -> None:
        """Learn a little from a few more pairs. Unless a system can do more, it is its threshold that moves."""
        self._move_threshold(pairs)

    def adapt(self, pairs: Any, context: Context, schedule: Mapping[str, Any]) -> None:
        """Like `fit`, but what the system knows stays.

        Args:
            pairs: A Dataset or DataFrame with `sentence1`, `sentence2` and `label`.
            context: What `train` knows beyond the pairs.
            schedule: The seed and, for a fine-tuned system, any of `epochs`, `learning_rate` and `batch_size`.

        Raises:
            ParmexError: The system is not trained, a sentence or label is not valid, or a label has under two pairs.
        """
        self._check_ready()
        frame = as_training_pairs(pairs, self.keeps_case)
        self.run.pop("evaluations", None)
        self._adapt(frame, context, schedule)
        self._remember(frame)
        # `privacy` finds the data's name by these words.
        source = f"{len(frame):,} pairs of {context.config} (revision {revision(as_frame(pairs))})"
        self.run.setdefault("notes", []).append(f"It was then adapted to {source}.")
