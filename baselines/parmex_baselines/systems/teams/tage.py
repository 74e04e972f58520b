"""NLP-CIC-TAGE, the winner: BERTIN, fine-tuned and tuned on noisy data, then applied to clean data."""

from dataclasses import dataclass, replace

import pandas as pd

from parmex_dataset import catalog, read_pairs
from parmex_metrics import core

from ... import features
from ...base import About, Context, as_pairs
from ..fine_tuned import FineTuned, FineTuning

LEARNING_RATES = (2e-5, 3e-5, 5e-5)
# The first release holds the test pairs of the other configs, so only these may use it.
SAME_TEST_AS_THE_FIRST_RELEASE = ("official", "corrected")


@dataclass(frozen=True)
class TageSettings(FineTuning):
    model: str = "bertin-project/bertin-roberta-base-spanish"
    epochs: float = 3
    learning_rate: float | None = None  # type: ignore[assignment]  # by default it is tuned
    noisy: str | None = None  # a file of noisy pairs
    clean_epochs: float = 0


class Tage(FineTuned):
    name = "tage"
    about = About(
        "A pretrained encoder is fine-tuned on noisy pairs, with its learning rate tuned on a held-out part of them, "
        "and then applied to clean data.",
        team="NLP-CIC-TAGE",
        authors="Tamayo, Burgos and Gelbukh, 2022",
        differences="we read 'noisy' as the task's withdrawn first release. On a corpus with another test split that "
        "would leak, so the corpus's own pairs take its place. The schedule and the rates tried are our choice.",
    )
    Settings = TageSettings

    def _noisy(self, clean: pd.DataFrame, context: Context) -> pd.DataFrame:
        if self.settings.noisy:
            pairs, origin = read_pairs(self.settings.noisy), "the file of noisy pairs"
        elif context.config in SAME_TEST_AS_THE_FIRST_RELEASE:
            pairs, origin = catalog.load_pairs("first_release", "train"), "the first release"
        else:
            return clean
        self.run.setdefault("notes", []).append(f"It was fine-tuned on the {len(pairs):,} pairs of {origin}.")
        self._remember(pairs)
        return as_pairs(pairs)

    def _tuned_rate(self, pairs: pd.DataFrame, context: Context) -> float:
        if pairs["sentence1"].nunique() < 2:
            return LEARNING_RATES[0]
        known, held_out = (pairs.iloc[rows] for rows in features.folds(pairs)[0])
        scores = {}
        for rate in LEARNING_RATES:
            self._start()
            self._train(known, replace(context, validation=None), f"rate-{rate}", learning_rate=rate)
            predicted = self.score(*features.sides(held_out)) >= core.THRESHOLD
            scores[rate] = core.compute(predicted, held_out["label"].to_numpy())["f1"]
        tried = ", ".join(f"{score:.4f} at {rate}" for rate, score in scores.items())
        self.run.setdefault("notes", []).append(f"F1 on the held-out training pairs: {tried}. The best rate was used.")
        return max(scores, key=scores.__getitem__)

    def _fit(self, pairs: pd.DataFrame, context: Context) -> None:
        noisy = self._noisy(pairs, context)
        rate = self.settings.learning_rate or self._tuned_rate(noisy, context)
        self._start()
        self._train(noisy, context, "noisy", learning_rate=rate)
        if self.settings.clean_epochs:
            self._train(pairs, context, "clean", learning_rate=rate, epochs=self.settings.clean_epochs)
