"""From whatever the user names as a model to a system that is ready to score."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

from parmex_dataset import catalog
from parmex_metrics import ParmexError
from parmex_metrics.support import extras, failures, files

from .benchmark import external
from .system import MANIFEST, Context, System, read_manifest, registry

__all__ = ["UNUSED_LABEL", "Model", "load", "saved_folder", "saved_system"]

logger = logging.getLogger("parmex")
UNUSED_LABEL = "--positive-label was not used for {name}: it only picks a class when a pair classifier is loaded."
Model = files.StrPath | System | Callable[[list[str], list[str]], Any]


def _file(model: str, name: str, errors: list[Exception]) -> Path | None:
    if Path(model).is_dir():
        return Path(model, name) if Path(model, name).is_file() else None
    try:
        return Path(huggingface_hub.hf_hub_download(model, name))
    except (OSError, ValueError) as error:
        errors.append(error)
        return None


def _not_found(model: str, errors: list[Exception]) -> ParmexError:
    causes = list(failures.causes(errors[-1])) if errors else []
    answered = any(isinstance(cause, HfHubHTTPError) and cause.response.status_code < 429 for cause in causes)
    if causes and isinstance(causes[0], (LocalEntryNotFoundError, ConnectionError)) and not answered:
        return ParmexError(
            f"The Hub cannot be reached, and {model} is neither in its cache nor a folder. Check the connection and "
            f"HF_HUB_OFFLINE.{failures.certificate_advice(causes[0])}"
        )
    return ParmexError(
        f"{model} is not a system ({', '.join(registry.SYSTEMS)}), a folder with a saved model, or a model that can be "
        "downloaded from the Hub."
    )


def saved_system(folder: Path, device: str | None = None) -> System:
    return registry.system_class(read_manifest(folder)["system"]).load(folder, device=device)


def saved_folder(model: files.StrPath, errors: list[Exception] | None = None) -> Path | None:
    """Where a system that parmex ships or saved stands on this machine, downloaded if need be."""
    if isinstance(model, str) and model in registry.SHIPPED:
        return registry.SHIPPED[model]
    model = os.fspath(model)
    if model in registry.SYSTEMS and not Path(model).is_dir():
        raise ParmexError(f"{model} must be trained first: parmex train {model} --out runs/{model}")
    if not _file(model, MANIFEST, [] if errors is None else errors):
        return None
    wanted = ["*.json", "*.safetensors"]
    return Path(model if Path(model).is_dir() else huggingface_hub.snapshot_download(model, allow_patterns=wanted))


def _open(model: files.StrPath, device: str | None, positive_label: str | None) -> System:
    errors: list[Exception] = []
    if folder := saved_folder(model, errors):
        return saved_system(folder, device)
    model = os.fspath(model)
    config, modules = _file(model, "config.json", errors), _file(model, "modules.json", errors)
    if not config and not modules:
        raise _not_found(model, errors)
    extras.require(f"The model {model}", "neural")
    architectures = (files.read_json(config).get("architectures") or []) if config else []
    if any(name.endswith("ForSequenceClassification") for name in architectures):
        return external.PairClassifier(model, positive_label, device)
    return external.sentence_encoder(model, files.read_json(modules) if modules else [], device)


def load(
    model: Model,
    *,
    device: str | None = None,
    positive_label: str | None = None,
    config: files.StrPath = "official",
    backend: str = "torch",
    fast: bool = False,
) -> System:
    """Open a model as a system.

    Args:
        model: "meaning", "rewrite" or "align", which ship trained; the folder or Hub id of a saved system, a pair
            classifier or a sentence encoder; a `System`; or a function from two lists of sentences to scores.
        device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.
        positive_label: A pair classifier's class for paraphrases, where its labels do not say.
        config: The corpus on whose training split an encoder's or a function's threshold is fitted.
        backend: torch, or onnx to run align in ONNX Runtime on a CPU.
        fast: For meaning and rewrite: leave the inference model out, for large jobs, at some loss of accuracy.

    Returns:
        The system, ready to score.

    Raises:
        ParmexError: The model cannot be found or read, needs code of its own or an extra, or has unclear labels.
    """
    if backend != "torch" and (backend != "onnx" or device not in (None, "cpu")):
        raise ParmexError("The back end is torch or, on a CPU, onnx.")
    if isinstance(model, System):
        system = model
    else:
        system = external.Function(model) if callable(model) else _open(model, device, positive_label)
        system.device = device
    if positive_label is not None and (system is model or not isinstance(system, external.PairClassifier)):
        logger.warning(UNUSED_LABEL.format(name=model if isinstance(model, (str, os.PathLike)) else "this system"))
    system = system.fast() if fast else system
    if backend == "onnx":
        system.use_onnx()
    if isinstance(system, external.Function) and not system.run:
        config = config if "train" in catalog.load(config) else "official"
        logger.info(f"Fitting a threshold on the training split of {catalog.name_of(config)}")
        system.fit(catalog.load_pairs(config, "train"), Context(catalog.name_of(config)))
    return system
