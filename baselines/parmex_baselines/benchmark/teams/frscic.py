"""FRSCIC: translated training data, many similarities, and a soft vote."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from parmex_metrics.core import Floats

from ... import features
from ...estimators import Array, Forest, Idf, Logistic, Perceptron
from ...features import linguistics
from ...runtime import TO_ENGLISH, TO_SPANISH, Encoder, Translator
from ...system import MINILM, About, Context, Part, Settings, System


@dataclass(frozen=True)
class FrscicSettings(Settings):
    model: str = MINILM
    spacy: linguistics.Pipeline = "es_core_news_md"
    augment: int = 300  # pairs to copy with a back-translated second sentence
    translator: str = TO_ENGLISH
    back_translator: str = TO_SPANISH


class Frscic(System):
    name = "frscic"
    about = About(
        "The training data is augmented by translation into English and back. Sentence embeddings, spaCy vectors, and "
        "TF-IDF of word n-grams and of syntactic bigrams and trigrams give cosine, Jaccard and spaCy similarities, on "
        "which three estimators vote softly.",
        team="FRSCIC",
        authors="Meque et al., 2022",
        differences="the overview names neither the models nor the estimators. Ours are a logistic regression, a "
        "random forest and a multilayer perceptron, and only a sample of the pairs is translated.",
    )
    Settings = FrscicSettings
    word_idf = Part[Idf]("word_idf")
    syntax_idf = Part[Idf]("syntax_idf")
    logistic = Part[Logistic]("logistic")
    forest = Part[Forest]("forest")
    perceptron = Part[Perceptron]("perceptron")

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.settings.model, self._revisions, self.device)

    def _augmented(self, pairs: pd.DataFrame) -> pd.DataFrame:
        if not self.settings.augment:
            return pairs
        flag = "--set {}translator=NAME, or do without translation with --set augment=0"
        there = Translator(self.settings.translator, self._revisions, "English", self.device, flag.format(""))
        back = Translator(self.settings.back_translator, self._revisions, "Spanish", self.device, flag.format("back_"))
        copies = pairs.sample(min(self.settings.augment, len(pairs)), random_state=self.settings.seed)
        return pd.concat([pairs, copies.assign(sentence2=back(there(copies["sentence2"].tolist())))])

    def _features(self, sentences1: list[str], sentences2: list[str], fitting: bool = False) -> Array:
        pairs = features.Pairs(sentences1, sentences2)
        parsed = linguistics.parse(pairs.sentences, self.settings.spacy)
        if fitting:
            self.word_idf = features.fit_idf(pairs.sentences, features.word_grams)
            self.syntax_idf = features.fit_idf(parsed, linguistics.syntactic_grams)
        words = features.tfidf(pairs.sentences, features.word_grams, self.word_idf)
        syntax = features.tfidf(parsed, linguistics.syntactic_grams, self.syntax_idf)
        found = {
            "sentence cosine": pairs.dot(self.encoder.sentences(pairs.sentences)),
            "spacy cosine": pairs.dot(linguistics.vectors(parsed)),
            "word cosine": pairs.dot(words),
            "syntax cosine": pairs.dot(syntax),
            "word jaccard": pairs.jaccard(words),
            "syntax jaccard": pairs.jaccard(syntax),
        }
        return self._columns("similarities", found)

    def _fit(self, pairs: pd.DataFrame, context: Context) -> None:
        pairs = self._augmented(pairs)
        known, labels = self._features(*features.sides(pairs), fitting=True), pairs["label"].to_numpy()
        self.logistic = Logistic.fit(known, labels)
        self.forest = Forest.fit(known, labels, self.settings.seed)
        self.perceptron = Perceptron.fit(known, labels, 32, self.settings.seed)

    def _score(self, sentences1: list[str], sentences2: list[str]) -> Floats:
        known = self._features(sentences1, sentences2)
        return np.mean([voter(known) for voter in (self.logistic, self.forest, self.perceptron)], axis=0)
