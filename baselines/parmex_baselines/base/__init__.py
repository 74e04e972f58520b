"""What every system is: `System`, its settings, the registry, saving, and cards."""

from .cards import About, model_card
from .comparison import Comparison
from .inputs import as_pairs, as_sentences
from .passages import SENTENCE_WORDS
from .registry import create
from .settings import MINILM, Settings
from .storage import MANIFEST, read_manifest
from .system import PAIRS_AT_ONCE, Context, Judge, System

__all__ = [
    "MANIFEST",
    "MINILM",
    "PAIRS_AT_ONCE",
    "SENTENCE_WORDS",
    "About",
    "Comparison",
    "Context",
    "Judge",
    "Settings",
    "System",
    "as_pairs",
    "as_sentences",
    "contamination",
    "create",
    "model_card",
    "read_manifest",
    "registry",
]
