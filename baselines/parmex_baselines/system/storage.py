"""A saved system's folder: a JSON manifest and safetensors arrays, checked and brought up to date on reading."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from parmex_metrics import ParmexError
from parmex_metrics.support import files

from ..estimators import Array, Estimator
from .settings import MINILM

NEWEST_FORMAT = 3
MANIFEST = "parmex.json"
ARRAYS = "parmex.safetensors"
FIELDS = {"system": str, "settings": dict, "run": dict, "parts": dict, "features": dict, "revisions": dict}
DATA = Path(__file__).parents[1] / "data"
SHIPPED = {name: DATA / name for name in ("meaning", "rewrite", "align")}  # trained, in the package
FORMAT_1_FEATURES = DATA / "format-1-features.json"
FORMAT_1_TEAMS = ("tage", "gan-bert", "uc3m")  # which then neither paired anew nor held lines out
FORMAT_1_MINILM = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"


@dataclass(frozen=True)
class Saved:
    manifest: dict[str, Any]
    estimators: dict[str, Estimator]
    trained_on: Array


def _from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """It named neither features nor revisions. Those of its release are known, except for a user's own encoder."""
    features = files.read_json(FORMAT_1_FEATURES).get(str(manifest.get("system")), {})
    revisions = {MINILM: FORMAT_1_MINILM} if manifest.get("model") == MINILM else {}
    if manifest.get("system") in FORMAT_1_TEAMS and isinstance(manifest.get("settings"), dict):
        settings = {"pairing": "released", "held_out": 0} | manifest["settings"]
        manifest = manifest | {"settings": settings}
    return manifest | {"format_version": 2, "features": features, "revisions": revisions}


def _damaged(root: Path, cause: str) -> ParmexError:
    return ParmexError(f"{root} is damaged or incomplete: {cause}. Train or copy it again.")


def read_manifest(root: Path) -> dict[str, Any]:
    """One of format 1 is brought to format 2."""
    manifest = files.read_versioned(root / MANIFEST, NEWEST_FORMAT)
    if manifest["format_version"] == 1:
        manifest = _from_format_1(manifest)
    for name, kind in FIELDS.items():
        if not isinstance(manifest.get(name), kind):
            raise _damaged(root, f"{MANIFEST} has no {name}")
    return manifest


def _estimators(arrays: Mapping[str, Array], kind_names: Mapping[str, str]) -> dict[str, Estimator]:
    """Raises KeyError for a part that only the arrays have, or only the manifest."""
    by_part: dict[str, dict[str, Array]] = {}
    for key, array in arrays.items():
        name, _, field = key.partition(".")
        by_part.setdefault(name, {})[field] = array
    kinds = {name: Estimator.KINDS[kind_names[name]] for name in [*kind_names, *by_part]}
    return {name: kind.from_arrays(by_part[name]) for name, kind in kinds.items()}


def read(root: Path) -> Saved:
    manifest = read_manifest(root)
    files.verify_folder(root)
    try:
        arrays = load_file(root / ARRAYS)
        trained_on = arrays.pop("trained_on")
        return Saved(manifest, _estimators(arrays, manifest["parts"]), trained_on)
    except (KeyError, TypeError) as error:
        raise _damaged(root, f"{MANIFEST} and {ARRAYS} do not agree on {error}") from error
    except (OSError, SafetensorError) as error:
        raise _damaged(root, f"{ARRAYS} cannot be read ({error})") from error


def write(root: Path, facts: Mapping[str, Any], estimators: Mapping[str, Estimator], trained_on: Array) -> None:
    arrays = {}
    for name, estimator in estimators.items():
        for field, array in estimator.arrays().items():
            arrays[f"{name}.{field}"] = array
    arrays["trained_on"] = trained_on
    (root / ARRAYS).write_bytes(save(arrays))
    kinds = {name: type(estimator).__name__ for name, estimator in estimators.items()}
    files.write_json(root / MANIFEST, {**facts, "parts": kinds})
