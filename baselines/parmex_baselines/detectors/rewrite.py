"""Was one sentence written from the other? This is PAR-MEX's question, and plagiarism's."""

import numpy as np
import pandas as pd

from .. import features
from ..features.alignment import Match
from ..system import About, Context
from . import measures
from .cascade import Cascade
from .detector import TERMS

# Chosen, like the rest, on grouped folds of train: benchmarks/detectors.py.
PARAPHRASE_WEIGHT = 1.3
NEW_NEGATIVES = 4  # drawn for each paraphrase
CERTAIN = 0.99  # the gate's probability above which a pair is accepted at once


class Rewrite(Cascade):
    name = "rewrite"
    about = About(
        "It says whether one sentence was written from the other, even where detail was lost or changed. Word "
        "alignment and a sentence cosine settle the plain cases. An inference model reads the rest in both directions, "
        "and a logistic regression weighs its verdicts, its late hidden states and the alignment. Where its "
        "training pairs name their topic and original line, it also pairs their sentences anew as negatives.",
        limits="It accepts a near copy in which a negation, a number or a name has changed: to ask whether two "
        "sentences say the same, use meaning. It misses some loose rewrites that share few concepts.",
        terms=TERMS,
    )
    _hopeless = 0.02
    _state_spread = 0.045

    def _measures(self, match: Match) -> dict[str, float]:
        return measures.overlap(match)

    def _is_doubtful(self, match: Match, likely: float) -> bool:
        return self._hopeless <= likely <= CERTAIN

    def _fit(self, pairs: pd.DataFrame, context: Context) -> None:
        # The hidden states can tell which sentence they see, so each must be seen with both labels.
        negatives = features.paired_anew(pairs, NEW_NEGATIVES, self.settings.seed)
        self._remember(negatives)
        pairs = pd.concat([pairs, negatives], ignore_index=True)
        self._learn(pairs, np.where(pairs["label"], PARAPHRASE_WEIGHT, 1.0))
