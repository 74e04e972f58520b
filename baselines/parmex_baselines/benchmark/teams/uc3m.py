"""UC3M-DEEPNLP: an English paraphrase model, fine-tuned on the Spanish pairs; and the team's two baselines."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from parmex_files.text import words
from parmex_metrics.core import Floats

from ... import features
from ...estimators import Idf, Logistic
from ...features import linguistics
from ...system import About, Context, Part
from ..fine_tuned import FineTuned, TeamTuning


@dataclass(frozen=True)
class Uc3mSettings(TeamTuning):
    model: str = "google-bert/bert-base-cased-finetuned-mrpc"
    method: Literal["bert", "tfidf", "spacy"] = "bert"
    spacy: linguistics.Pipeline = "es_core_news_md"
    balance: bool = False
    swap: bool = False


class Uc3m(FineTuned):
    name = "uc3m"
    about = About(
        "An English BERT, already fine-tuned for paraphrases on MRPC, is fine-tuned on the Spanish pairs. The team's "
        "baselines are the cosine of word TF-IDF, and of spaCy vectors.",
        team="UC3M-DEEPNLP",
        authors="Brando-Le-Bihan, Karbushev and Segura-Bedmar, 2022",
        differences="the schedule, the new negatives and the threshold are our choice. The team proposed class "
        "balancing and augmentation; ours repeat the rarer class, and add each pair swapped.",
    )
    Settings = Uc3mSettings
    idf = Part[Idf]("idf")
    cut = Part[Logistic]("cut")

    @property
    def model_name(self) -> str | None:
        if self.settings.method == "bert":
            return self.settings.model
        if self.settings.method == "spacy":
            return self.settings.spacy
        return None

    def _cosines(self, sentences1: list[str], sentences2: list[str]) -> Floats:
        pairs = features.Pairs(sentences1, sentences2)
        if self.settings.method == "tfidf":
            cosines = {"word cosine": pairs.dot(features.tfidf(pairs.sentences, words, self.idf))}
        else:
            parsed = linguistics.parse(pairs.sentences, self.settings.spacy)
            cosines = {"spacy cosine": pairs.dot(linguistics.vectors(parsed))}
        return self._columns(self.settings.method, cosines).ravel()

    def _paired(self, pairs: pd.DataFrame) -> pd.DataFrame:
        if self.settings.method == "bert":
            pairs = super()._paired(pairs)
        if self.settings.swap:
            swapped = pairs.assign(sentence1=pairs["sentence2"], sentence2=pairs["sentence1"])
            pairs = pd.concat([pairs, swapped])
        if self.settings.balance:
            rarer_label = pairs["label"].value_counts().idxmin()
            rarer = pairs[pairs["label"] == rarer_label]
            repeats = rarer.sample(len(pairs) - 2 * len(rarer), replace=True, random_state=self.settings.seed)
            pairs = pd.concat([pairs, repeats])
        return pairs

    def _fit(self, pairs: pd.DataFrame, context: Context) -> None:
        if self.settings.method == "bert":
            super()._fit(pairs, context)
        else:
            pairs = self._paired(pairs)
            self.idf = features.fit_idf(features.sentences_of(pairs), words)
            cosines = self._cosines(*features.sides(pairs))
            self.cut = Logistic.at_best_cut(cosines, pairs["label"].to_numpy())

    def _adapt(self, pairs: pd.DataFrame, context: Context, schedule: Mapping[str, Any]) -> None:
        if self.settings.method == "bert":
            super()._adapt(pairs, context, schedule)
        else:
            self._move_threshold(pairs)

    def _score(self, sentences1: list[str], sentences2: list[str]) -> Floats:
        if self.settings.method == "bert":
            return super()._score(sentences1, sentences2)
        return self.cut(self._cosines(sentences1, sentences2))

    def _save_more(self, folder: Path) -> None:
        if self.settings.method == "bert":
            super()._save_more(folder)

    def _load_more(self, folder: Path) -> None:
        if self.settings.method == "bert":
            super()._load_more(folder)
