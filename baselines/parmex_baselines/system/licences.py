"""The licence that a system's card declares, and the terms of the models and data behind it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from parmex_dataset import benchmark

from . import privacy
from .settings import MINILM

__all__ = ["SPACY", "model_terms"]


class Terms(NamedTuple):
    licence: str  # as the Hub spells it
    text: str


BETO = Terms(
    "cc-by-4.0",
    "BETO (Cañete et al., 2020) is CC BY 4.0. Its authors warn that some of its training text may not allow "
    "commercial use.",
)
SPACY = Terms("gpl-3.0", "It needs spaCy's Spanish model, which is GPL-3.0 and is installed apart.")
MODELS = {
    "dccuchile/bert-base-spanish-wwm-cased": BETO,
    "dccuchile/bert-base-spanish-wwm-uncased": BETO,
    "bertin-project/bertin-roberta-base-spanish": Terms("cc-by-4.0", "BERTIN (the BERTIN project) is CC BY 4.0."),
    "google-bert/bert-base-multilingual-cased": Terms("apache-2.0", "Multilingual BERT (Google) is Apache 2.0."),
    MINILM: Terms("apache-2.0", "The MiniLM encoder (sentence-transformers) is Apache 2.0."),
    "es_core_news_md": SPACY,
    "es_core_news_lg": SPACY,
}
OURS = Terms("mit", "Its own files are MIT.")
UNKNOWN = Terms("unknown", "Its owner has not chosen a licence for it.")
OFFICIAL_SPLITS = "It learnt from the official files of PAR-MEX (Bel-Enguix et al., 2022), which state no licence."


def model_terms(models: Iterable[str]) -> list[str]:
    return [MODELS[model].text for model in models if model in MODELS]


def of_its_files(manifest: dict[str, Any], is_fine_tuned: bool) -> Terms:
    """We give away nothing that learnt from a user's data. Fine-tuned weights keep the licence that they came with."""
    if not all(map(privacy.is_public, privacy.sources(manifest))):
        return UNKNOWN
    if manifest["settings"].get("examples") and data_terms(manifest):  # a saved llm holds their text
        return UNKNOWN
    if not is_fine_tuned:
        return OURS
    if manifest["model"] not in MODELS:
        return UNKNOWN
    return Terms(MODELS[manifest["model"]].licence, "It has the licence of the model that was fine-tuned.")


def data_terms(manifest: dict[str, Any]) -> list[str]:
    for source in privacy.sources(manifest):
        if source in benchmark.CONFIGS and "release" in benchmark.CONFIGS[source].sources:
            return [OFFICIAL_SPLITS]
    return []
