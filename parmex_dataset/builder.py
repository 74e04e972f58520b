"""The `datasets` builder."""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import datasets

from parmex_files import text

from . import benchmark, construction
from .benchmark import CONFIGS
from .construction.pairing import CorpusRow

__all__ = ["CACHE_NAME", "Parmex"]

CACHE_NAME = "parmex_builder"
RULES = (benchmark, construction, text)  # the subpackages whose code decides the rows


@cache
def _fingerprint() -> str:
    """A hash of the sources and the rules. Without it, `datasets` would serve an outdated cache."""
    paths: list[Path] = []
    for package in RULES:
        paths += sorted(Path(package.__path__[0]).glob("*.py"))
    paths += sorted(path for path in benchmark.DATA.rglob("*") if path.is_file())
    digest = hashlib.sha256()
    for path in paths:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


class Parmex(datasets.GeneratorBasedBuilder):
    """The `datasets` builder of every config. `load` runs it.

    Args:
        config_name: The config to build.
        options: Those of `datasets.DatasetBuilder`, such as `cache_dir`.

    Raises:
        ValueError: There is no such config.
    """

    BUILDER_CONFIGS = [datasets.BuilderConfig(name=name, version=datasets.Version("1.0.0")) for name in CONFIGS]
    DEFAULT_CONFIG_NAME = "official"

    def __init__(self, config_name: str = "official", **options: Any) -> None:
        super().__init__(config_name=config_name, dataset_name=CACHE_NAME, hash=_fingerprint(), **options)

    def _info(self) -> datasets.DatasetInfo:
        description = "PAR-MEX (IberLEF 2022): paraphrase detection in Mexican Spanish."
        return datasets.DatasetInfo(description=description, features=CONFIGS[self.config.name].features)

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        config = CONFIGS[self.config.name]
        splits = config.make(benchmark.fetch(config.sources, dl_manager))
        return [datasets.SplitGenerator(name=name, gen_kwargs={"rows": rows}) for name, rows in splits.items()]

    def _generate_examples(self, rows: list[CorpusRow]) -> Iterator[tuple[int, CorpusRow]]:
        yield from enumerate(rows)
