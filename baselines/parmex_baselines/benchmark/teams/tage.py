"""NLP-CIC-TAGE, the winner: BERTIN, fine-tuned and tuned on noisy data, then applied to clean data."""

from dataclasses import dataclass, replace

import pandas as pd

from parmex_dataset import catalog, read_pairs
from parmex_files.text import identity
from parmex_metrics import core

from ... import features
from ...system import About, Context, as_pairs
from ..fine_tuned import FineTuned, TeamTuning

LEARNING_RATES = (2e-5, 3e-5, 5e-5)
SHARE_FOR_THE_RATE = 0.2
# The first release holds the test pairs of the other configs, so only these may use it.
SAME_TEST_AS_THE_FIRST_RELEASE = ("official", "corrected")


@dataclass(frozen=True)
class TageSettings(TeamTuning):
    model: str = "bertin-project/bertin-roberta-base-spanish"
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
        "would leak, so the corpus's own pairs take its place. The schedule, the rates tried, the new negatives and "
        "the threshold are our choice.",
    )
    Settings = TageSettings

    def _noisy(self, clean: pd.DataFrame, context: Context) -> pd.DataFrame:
        if self.settings.noisy:
            pairs = read_pairs(self.settings.noisy)
            origin = "the file of noisy pairs"
        elif context.config in SAME_TEST_AS_THE_FIRST_RELEASE:
            pairs = catalog.load_pairs("first_release", "train")
            origin = "the first release"
        else:
            return clean
        in_clean = {identity(sentence) for sentence in features.sentences_of(clean)}
        barred = context.held_out.difference(in_clean)
        identities = pairs[["sentence1", "sentence2"]].map(identity)
        is_barred = identities.isin(barred).any(axis=1)
        pairs = pairs[~is_barred]
        self._note(f"It learnt from {len(pairs):,} pairs of {origin}.")
        self._remember(pairs)
        return as_pairs(pairs)

    def _tuned_rate(self, pairs: pd.DataFrame, context: Context) -> float:
        known, held_out = self._set_aside(pairs, SHARE_FOR_THE_RATE)
        if held_out is None:
            return LEARNING_RATES[0]
        known = self._paired(known)
        labels = held_out["label"].to_numpy(bool)
        scores = {}
        for rate in LEARNING_RATES:
            self._start()
            self._train(known, replace(context, validation=None), f"rate-{rate}", learning_rate=rate)
            _, f1 = core.best_threshold(labels, self._log_odds(held_out))
            scores[rate] = f1
        tried = ", ".join(f"{score:.4f} at {rate}" for rate, score in scores.items())
        self._note(f"F1 on held-out lines of the noisy pairs: {tried}. The best rate was used.")
        return max(scores, key=lambda rate: scores[rate])

    def _learn(self, pairs: pd.DataFrame, context: Context) -> None:
        noisy = self._noisy(pairs, context)
        rate = self.settings.learning_rate or self._tuned_rate(noisy, context)
        self._start()
        self._train(self._paired(noisy), context, "noisy", learning_rate=rate)
        if self.settings.clean_epochs:
            self._train(self._paired(pairs), context, "clean", learning_rate=rate, epochs=self.settings.clean_epochs)
