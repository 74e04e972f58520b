"""What every system is: `System`, its settings, the registry, saving, and cards."""

from .cards import About, model_card
from .comparison import Comparison, Relation, rounded
from .context import Context, Tracking
from .index import Index, Judge
from .inputs import as_pairs, as_sentences, as_texts
from .judging import PAIRS_AT_ONCE
from .parts import Part
from .passages import SENTENCE_WORDS
from .registry import create
from .settings import MDEBERTA, MEGABYTES, MINILM, PINNED, Settings
from .storage import ARRAYS, MANIFEST, read_manifest
from .system import System

__all__ = [
    "ARRAYS",
    "MANIFEST",
    "MDEBERTA",
    "MEGABYTES",
    "MINILM",
    "PAIRS_AT_ONCE",
    "PINNED",
    "SENTENCE_WORDS",
    "About",
    "Comparison",
    "Context",
    "Index",
    "Judge",
    "Part",
    "Relation",
    "Settings",
    "System",
    "Tracking",
    "adaptation",
    "as_pairs",
    "as_sentences",
    "as_texts",
    "cards",
    "contamination",
    "create",
    "licences",
    "model_card",
    "neighbours",
    "passages",
    "privacy",
    "read_manifest",
    "registry",
    "rounded",
]
