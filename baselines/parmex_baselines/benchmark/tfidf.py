"""A cosine and a threshold."""

import pandas as pd

from parmex_metrics.core import Floats

from .. import features
from ..estimators import Idf, Logistic
from ..system import About, Context, Part, System


class Tfidf(System):
    name = "tfidf"
    about = About("The cosine of TF-IDF vectors of 3 to 5 characters, cut where F1 on the training pairs is best.")
    idf = Part[Idf]("idf")
    cut = Part[Logistic]("cut")

    def _cosines(self, sentences1: list[str], sentences2: list[str]) -> Floats:
        pairs = features.Pairs(sentences1, sentences2)
        cosines = pairs.dot(features.tfidf(pairs.sentences, features.character_grams, self.idf))
        return self._columns("cosine", {"character cosine": cosines}).ravel()

    def _fit(self, pairs: pd.DataFrame, context: Context) -> None:
        self.idf = features.fit_idf(features.sentences_of(pairs), features.character_grams)
        cosines = self._cosines(*features.sides(pairs))
        self.cut = Logistic.at_best_cut(cosines, pairs["label"].to_numpy())

    def _score(self, sentences1: list[str], sentences2: list[str]) -> Floats:
        return self.cut(self._cosines(sentences1, sentences2))
