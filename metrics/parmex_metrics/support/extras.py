"""Naming the extra that supplies a missing library."""

from importlib.util import find_spec

from ..core import ParmexError

__all__ = ["require"]

MODULES = {
    "neural": ("torch", "transformers", "accelerate", "sentence_transformers"),
    "spacy": ("spacy",),
    "translate": ("sentencepiece", "sacremoses"),
    "plot": ("matplotlib",),
    "mine": ("usearch",),
    "mteb": ("mteb",),
    "app": ("gradio",),
}


def _is_installed(extra: str) -> bool:
    return all(find_spec(module) for module in MODULES[extra])


def require(purpose: str, *extras: str) -> None:
    missing = ",".join(extra for extra in extras if not _is_installed(extra))
    if missing:
        raise ParmexError(
            f"{purpose} needs the extra '{missing}'. In the parmex checkout, run: pip install \".[{missing}]\""
        )
