"""Keeping the name of a user's data, its topics, and the paths of their models out of a manifest and its card."""

import copy
import os
import re
from typing import Any

from parmex_dataset import benchmark, catalog

__all__ = [
    "UNNAMED",
    "is_path",
    "is_public",
    "model_paths",
    "needed_paths",
    "private_names",
    "sources",
    "without_names",
    "without_paths",
]

UNNAMED = "private data"
OUR_MIXTURES = ("openly licensed Spanish text and its edits", "PAR-MEX, Spanish STS-B and PAWS-X")  # of `meaning`
FILE_SETTINGS = ("noisy", "unlabelled")
UNNAMED_MODEL = "a local model"
MODEL_SETTINGS = ("model", "inference_model", "translator", "back_translator")
PATH = re.compile(r"[./~]|[A-Za-z]:/|.*\\")
ADAPTED = re.compile(r"(It was then adapted to [\d,]+ pairs of )(?P<source>.*)( \(revision \w+\)\.)", re.DOTALL)
BREAKDOWN = re.compile(r"_(?:topic|kind)_(?P<value>.*)", re.DOTALL)  # in the name of a measure


def is_public(source: str | None) -> bool:
    if source in benchmark.CONFIGS or source in OUR_MIXTURES:
        return True
    return catalog.is_hub_name(source) and catalog.is_open_on_hub(str(source))


def sources(manifest: dict[str, Any]) -> list[str | None]:
    """What it was trained on, and then adapted to."""
    run = manifest["run"]
    names = [run["data"]["config"]]
    for note in run.get("notes", []):
        adapted = ADAPTED.fullmatch(note)
        if adapted:
            names.append(adapted["source"])
    return names


def _private_evaluations(manifest: dict[str, Any]) -> list[dict[str, Any]]:
    evaluations = manifest["run"].get("evaluations", [])
    return [evaluation for evaluation in evaluations if not is_public(evaluation["config"])]


def private_names(manifest: dict[str, Any]) -> list[str]:
    """Those that `without_names` takes out."""
    names = [source for source in sources(manifest) if not is_public(source)]
    names += [manifest["settings"].get(setting) for setting in FILE_SETTINGS]
    for evaluation in _private_evaluations(manifest):
        names.append(evaluation["config"])
        for measure in evaluation["scores"]:
            names += BREAKDOWN.findall(measure)
    return [name for name in names if name and name != UNNAMED]


def _overall(by_measure: dict[str, Any]) -> dict[str, Any]:
    return {measure: value for measure, value in by_measure.items() if not BREAKDOWN.search(measure)}


def _unnamed_note(note: str) -> str:
    adapted = ADAPTED.fullmatch(note)
    if adapted and not is_public(adapted["source"]):
        return adapted.expand(rf"\1{UNNAMED}\3")
    return note


def without_names(manifest: dict[str, Any]) -> dict[str, Any]:
    """A copy of a manifest of any format. Hashes still tell one set of pairs from another."""
    manifest = copy.deepcopy(manifest)
    run = manifest["run"]
    if not is_public(run["data"]["config"]):
        run["data"]["config"] = UNNAMED
    if "notes" in run:
        run["notes"] = [_unnamed_note(note) for note in run["notes"]]
    for setting in FILE_SETTINGS:
        if manifest["settings"].get(setting):
            manifest["settings"][setting] = UNNAMED
    for evaluation in _private_evaluations(manifest):
        evaluation["signature"] = evaluation["signature"].replace(f"config:{evaluation['config']} ", "config:custom ")
        evaluation["config"] = UNNAMED
        scores = evaluation["scores"]
        evaluation["scores"] = _overall(scores) | {"intervals": _overall(scores["intervals"])}
    return manifest


def is_path(name: str, manifest: dict[str, Any]) -> bool:
    """A folder such as models/bert looks like a Hub id, but has a hash of its weights for a revision."""
    revision = manifest["revisions"].get(name)
    if revision:
        return bool(revision.startswith("sha256:"))
    return bool(PATH.match(name)) or os.path.isdir(name)  # noqa: PTH112  (it never raises)


def model_paths(manifest: dict[str, Any]) -> list[str]:
    """The pretrained models that were given as folders."""
    names = [manifest["settings"].get(setting) for setting in MODEL_SETTINGS]
    return [name for name in names if name and is_path(name, manifest)]


def needed_paths(manifest: dict[str, Any]) -> list[str]:
    """Those that it reads to score. A fine-tuned system holds its own weights, and frscic translates only to train."""
    if "losses" in manifest["run"]:
        return []
    needed = []
    for path in model_paths(manifest):
        translates_to_score = manifest["system"] == "tu-par" and path == manifest["settings"]["translator"]
        if translates_to_score or path in (manifest["model"] or ""):
            needed.append(path)
    return needed


def without_paths(manifest: dict[str, Any]) -> dict[str, Any]:
    """A copy of the manifest of a system that needs none of them."""
    manifest = copy.deepcopy(manifest)
    paths = model_paths(manifest)
    for path in paths:
        manifest["revisions"].pop(path, None)
    for setting in MODEL_SETTINGS:
        if manifest["settings"].get(setting) in paths:
            manifest["settings"][setting] = UNNAMED_MODEL
    if manifest["model"] in paths:
        manifest["model"] = UNNAMED_MODEL
    return manifest
