from .corpora import caveats, load, load_pairs, load_splits, name_of
from .hub_datasets import is_hub_name, is_open_on_hub
from .hub_export import export, write_repository
from .own_corpus import build, counts_table

__all__ = [
    "build",
    "caveats",
    "counts_table",
    "export",
    "is_hub_name",
    "is_open_on_hub",
    "load",
    "load_pairs",
    "load_splits",
    "name_of",
    "write_repository",
]
