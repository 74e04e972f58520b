"""What every system is: `System`, its settings, the registry, saving, and cards."""

from .comparison import Comparison
from .inputs import as_pairs, as_sentences
from .settings import MINILM, Settings
from .system import FORMAT_VERSION, MANIFEST, PAIRS_AT_ONCE, Context, Judge, System

__all__ = [
    "Comparison",
    "Context",
    "FORMAT_VERSION",
    "Judge",
    "MANIFEST",
    "MINILM",
    "PAIRS_AT_ONCE",
    "Settings",
    "System",
    "as_pairs",
    "as_sentences",
    "cards",
    "contamination",
    "registry",
]
