"""A classifier on measures of overlap. It needs no pretrained model."""

import numpy as np
import pandas as pd
from rapidfuzz import fuzz

from parmex_metrics.core import Floats

from .. import features
from ..estimators import Array, Forest, Idf
from ..system import About, Context, Part, System


class Lexical(System):
    name = "lexical"
    about = About(
        "A random forest on overlap: TF-IDF cosines and coverage of character n-grams and stems, words spelt nearly "
        "alike, edit similarity, and lengths."
    )
    character_idf = Part[Idf]("character_idf")
    stem_idf = Part[Idf]("stem_idf")
    classifier = Part[Forest]("classifier")

    def _features(self, sentences1: list[str], sentences2: list[str]) -> Array:
        pairs = features.Pairs(sentences1, sentences2)
        characters = features.tfidf(pairs.sentences, features.character_grams, self.character_idf)
        stems = features.tfidf(pairs.sentences, features.stems, self.stem_idf)
        shorter, longer = pairs.lengths()
        measures = {
            "character cosine": pairs.dot(characters),
            **features.ranked("character coverage", *pairs.coverage(characters)),
            "stem cosine": pairs.dot(stems),
            **features.ranked("stem coverage", *pairs.coverage(stems)),
            **features.ranked("spelling coverage", *pairs.spelling_matches(self.stem_idf)),
            "edit similarity": pairs.fuzzy(),
            "token set similarity": pairs.fuzzy(fuzz.token_set_ratio),
            "token sort similarity": pairs.fuzzy(fuzz.token_sort_ratio),
            "length ratio": shorter / longer,
            "log length": np.log(shorter * longer),
        }
        return self._columns("overlap", measures)

    def _fit(self, pairs: pd.DataFrame, context: Context) -> None:
        sentences = features.sentences_of(pairs)
        self.character_idf = features.fit_idf(sentences, features.character_grams)
        self.stem_idf = features.fit_idf(sentences, features.stems)
        rows = self._features(*features.sides(pairs))
        self.classifier = Forest.fit(rows, pairs["label"].to_numpy(), self.settings.seed)

    def _score(self, sentences1: list[str], sentences2: list[str]) -> Floats:
        return self.classifier(self._features(sentences1, sentences2))
