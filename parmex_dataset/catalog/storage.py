"""A corpus as a folder that plain `load_dataset` reads: Parquet files, a card, and our own manifest."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import datasets
import pyarrow.parquet as pq
from huggingface_hub import DatasetCard, DatasetCardData

from parmex_metrics import ParmexError
from parmex_metrics.support import files

FORMAT_VERSION = 1
MANIFEST = "parmex-corpus.json"


def _write_split(root: Path, config: str, split: str, dataset: datasets.Dataset) -> str:
    path = root / config / f"{split}.parquet"
    path.parent.mkdir(exist_ok=True)
    table = dataset.with_format("arrow")[:].combine_chunks()
    pq.write_table(table.replace_schema_metadata(dataset.features.arrow_schema.metadata), path)
    # `load_dataset` caches a folder by its file names, so they must change with the content.
    hashed_path = path.with_stem(f"{split}-{files.sha256(path)[:12]}")
    path.rename(hashed_path)
    return hashed_path.relative_to(root).as_posix()


def write(root: Path, configs: Mapping[str, datasets.DatasetDict], card: DatasetCard, **facts: Any) -> None:
    """Fill the empty folder `root`. The first config is the default."""
    paths = {}
    header: list[dict[str, Any]] = []
    for config, splits in configs.items():
        paths[config] = {str(split): _write_split(root, config, split, dataset) for split, dataset in splits.items()}
        data_files = [{"split": split, "path": path} for split, path in paths[config].items()]
        header.append({"config_name": config, "data_files": data_files})
    header[0]["default"] = True
    card.data = DatasetCardData(**card.data.to_dict() | {"configs": header})
    card.save(root / "README.md")
    files.write_json(root / MANIFEST, {"format_version": FORMAT_VERSION, "configs": paths, **facts})


def read(root: Path) -> datasets.DatasetDict:
    """The folder's default config."""
    if not (root / MANIFEST).is_file():
        raise ParmexError(f"{root} is not a corpus: it has no {MANIFEST}. Make one with `parmex build DOCS --out DIR`.")
    configs = files.read_versioned(root / MANIFEST, FORMAT_VERSION).get("configs")
    names = next(iter(configs.values()), None) if isinstance(configs, dict) else None
    if not names or not isinstance(names, dict) or not all(isinstance(name, str) for name in names.values()):
        raise ParmexError(f"{root / MANIFEST} is damaged: it does not list the splits. Build the corpus again.")
    splits = datasets.DatasetDict()
    for split, name in names.items():
        path = root / name
        if not path.is_file() or not path.stem.endswith(files.sha256(path)[:12]):
            raise ParmexError(f"{path} is missing or has changed since it was written. Build the corpus again.")
        splits[split] = datasets.Dataset(pq.read_table(path), fingerprint=path.stem)
    return splits
