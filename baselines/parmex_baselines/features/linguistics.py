"""Lemmas, dependency n-grams and word vectors from spaCy."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

import numpy as np

from parmex_metrics import ParmexError
from parmex_metrics.support import extras

from ..estimators import Array
from .terms import unit

__all__ = ["Pipeline", "lemmas", "parse", "syntactic_grams", "vectors"]

# A spaCy pipeline is a Python package, so a saved system may name only these.
Pipeline = Literal["es_core_news_md", "es_core_news_lg"]


@cache
def _pipeline(name: str) -> Any:
    extras.require("This system", "spacy")
    import spacy

    if not spacy.util.is_package(name):
        raise ParmexError(f"The spaCy model {name} is missing. Run: python -m spacy download {name}")
    return spacy.load(name, exclude=["ner"])


def parse(sentences: Sequence[str], pipeline: str) -> list[Any]:
    return list(_pipeline(pipeline).pipe(sentences, batch_size=128))


def _is_content(token: Any) -> bool:
    return not (token.is_stop or token.is_punct)


def lemmas(document: Any) -> list[str]:
    return [token.lemma_.lower() for token in document if _is_content(token)]


def syntactic_grams(document: Any) -> list[str]:
    """Lemmas along two and three steps of the dependency tree."""
    grams = []
    for token in document:
        if token.head != token and not token.is_punct:
            grams.append(f"{token.head.lemma_}>{token.lemma_}")
            if token.head.head != token.head:
                grams.append(f"{token.head.head.lemma_}>{grams[-1]}")
    return grams


def _mean_vector(document: Any) -> Array:
    content_vectors = [token.vector for token in document if _is_content(token)]
    return np.mean(content_vectors or [document.vector], axis=0)


def vectors(documents: Sequence[Any]) -> Array:
    """Unit means of the content words' vectors, or of all the words' where there is no such word."""
    return unit(np.array([_mean_vector(document) for document in documents]))
