"""From whatever the user names as a model to a system that is ready to score."""

import inspect
import logging
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

from parmex_metrics import ParmexError
from parmex_metrics.support import extras, failures, files

from .benchmark import external
from .benchmark.llm import LanguageModel
from .runtime import backends
from .system import MANIFEST, System, read_manifest, registry

__all__ = ["UNUSED_LABEL", "Model", "is_language_model", "is_live", "load", "saved_folder", "saved_system"]

logger = logging.getLogger("parmex")
UNUSED_LABEL = "--positive-label was not used for {name}: it only picks a class when a pair classifier is loaded."
Model = files.StrPath | System | Callable[..., Any]
LIVE_LIBRARIES = {"torch", "transformers", "sentence_transformers"}
GENERATING = ("ForCausalLM", "ForConditionalGeneration", "LMHeadModel")
NO_SETTINGS = "{name} takes no settings here: they are for llm, or for a chat model that is given by its name."


def _file(model: str, name: str, errors: list[Exception]) -> Path | None:
    if Path(model).is_dir():
        path = Path(model, name)
        return path if path.is_file() else None
    try:
        return Path(huggingface_hub.hf_hub_download(model, name))
    except (OSError, ValueError) as error:
        errors.append(error)
        return None


def _is_hub_unreachable(error: Exception) -> bool:
    for cause in failures.causes(error):
        if isinstance(cause, HfHubHTTPError) and cause.response.status_code < 429:
            return False  # it answered
    return isinstance(error, (LocalEntryNotFoundError, ConnectionError))


def _not_found(model: str, errors: list[Exception]) -> ParmexError:
    if errors and _is_hub_unreachable(errors[-1]):
        return ParmexError(
            f"The Hub cannot be reached, and {model} is neither in its cache nor a folder. Check the connection and "
            f"HF_HUB_OFFLINE.{failures.certificate_advice(errors[-1])}"
        )
    return ParmexError(
        f"{model} is not a system ({', '.join(registry.SYSTEMS)}), a folder with a saved model, or a model that can be "
        "downloaded from the Hub."
    )


def saved_system(folder: Path, device: str | None = None) -> System:
    return registry.saved_class(read_manifest(folder)).load(folder, device=device)


def saved_folder(model: files.StrPath, errors: list[Exception] | None = None) -> Path | None:
    """Where a system that parmex ships or saved stands on this machine, downloaded if need be."""
    if isinstance(model, str) and model in registry.SHIPPED:
        return registry.SHIPPED[model]
    model = os.fspath(model)
    if model in registry.SYSTEMS and not Path(model).is_dir():
        raise ParmexError(f"{model} must be trained first: parmex train {model} --out runs/{model}")
    if errors is None:
        errors = []
    if not _file(model, MANIFEST, errors):
        return None
    if Path(model).is_dir():
        return Path(model)
    return Path(huggingface_hub.snapshot_download(model, allow_patterns=["*.json", "*.safetensors"]))


def _has_architecture(config_file: Path | None, *endings: str) -> bool:
    if not config_file:
        return False
    architectures = files.read_json(config_file).get("architectures") or []
    return any(name.endswith(endings) for name in architectures)


def _is_chat_model(model: str, config_file: Path | None, modules_file: Path | None) -> bool:
    """Some sentence encoders are made from one, and keep its template."""
    if modules_file or not _has_architecture(config_file, *GENERATING):
        return False
    if _file(model, "chat_template.jinja", []):
        return True
    tokenizer_file = _file(model, "tokenizer_config.json", [])
    return bool(tokenizer_file and files.read_json(tokenizer_file).get("chat_template"))


def is_language_model(model: Model) -> bool:
    """Whether it names a saved `llm`, or a chat model."""
    if not isinstance(model, (str, os.PathLike)):
        return False
    folder = saved_folder(model)
    if folder:
        return read_manifest(folder)["system"] == LanguageModel.name
    model = os.fspath(model)
    return _is_chat_model(model, _file(model, "config.json", []), _file(model, "modules.json", []))


def is_live(model: object) -> bool:
    """Whether it is an object of torch or the libraries on it, which are slow to import and may be missing."""
    libraries = {base.__module__.partition(".")[0] for base in type(model).__mro__}
    return not libraries.isdisjoint(LIVE_LIBRARIES)


def _language_model(settings: Mapping[str, Any], device: str | None, config: files.StrPath) -> System:
    system = registry.create(LanguageModel.name, device=device, **settings)
    if system.settings.examples:
        system.fit(*external.training_pairs(config))
    return system


def _open_saved(folder: Path, name: files.StrPath, device: str | None, settings: Mapping[str, Any]) -> System:
    if read_manifest(folder)["system"] == LanguageModel.name:
        return LanguageModel.load(folder, device=device, **settings)
    if settings:
        raise ParmexError(NO_SETTINGS.format(name=name))
    return saved_system(folder, device)


def _open(
    model: files.StrPath,
    device: str | None,
    positive_label: str | None,
    config: files.StrPath,
    settings: Mapping[str, Any],
) -> System:
    if model == LanguageModel.name and ("model" in settings or not Path(model).is_dir()):
        return _language_model(settings, device, config)
    errors: list[Exception] = []
    folder = saved_folder(model, errors)
    if folder:
        return _open_saved(folder, model, device, settings)
    model = os.fspath(model)
    if "endpoint" in settings:  # the name is the server's to know
        return _language_model({**settings, "model": model}, device, config)
    config_file = _file(model, "config.json", errors)
    modules_file = _file(model, "modules.json", errors)
    if not config_file and not modules_file:
        raise _not_found(model, errors)
    extras.require(f"The model {model}", "neural")
    if _is_chat_model(model, config_file, modules_file):
        return _language_model({**settings, "model": model}, device, config)
    if settings:
        raise ParmexError(NO_SETTINGS.format(name=model))
    if _has_architecture(config_file, "ForSequenceClassification"):
        card_file = _file(model, "README.md", errors)
        card = card_file.read_text("utf-8", errors="replace") if card_file else ""
        return external.pair_classifier(model, card, positive_label, device)
    modules = files.read_json(modules_file) if modules_file else []
    return external.sentence_encoder(model, modules, device)


def _takes_two_lists(function: Any) -> bool:
    if not callable(function) or inspect.isclass(function):
        return False
    try:
        inspect.signature(function).bind([], [])
    except TypeError:
        return False
    except ValueError:  # a compiled function may not say what it takes
        pass
    return True


def _adopt(model: Any, positive_label: str | None, config: files.StrPath) -> System:
    if is_live(model):
        extras.require("A live model", "neural")
        from .benchmark import live

        system = live.as_system(model, positive_label)
        if system:
            return system
    elif _takes_two_lists(model):
        return external.Function(model, config)
    raise ParmexError(
        f"This {type(model).__name__} cannot judge pairs. Give a name or a folder; a SentenceTransformer or a "
        "CrossEncoder; a transformers pair classifier, encoder or chat model, or its pipeline; or a function from two "
        "lists of sentences to scores or labels."
    )


def load(
    model: Model,
    *,
    device: str | None = None,
    positive_label: str | None = None,
    config: files.StrPath = "official",
    backend: str | None = None,
    fast: bool = False,
    settings: Mapping[str, Any] | None = None,
) -> System:
    """Open a model as a system.

    Args:
        model: "meaning" or "rewrite", which ship trained, as the benchmark system "align" does; the folder or Hub id of
            a saved system, a pair classifier, a sentence encoder or a chat model; one of those three in memory, as a
            model or pipeline of transformers or sentence-transformers, which stays on its device; "llm", with
            `settings`; a `System`; or a function from two lists of sentences to scores or labels.
        device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.
        positive_label: A pair classifier's class for paraphrases, where its labels do not say.
        config: The corpus on whose training split an encoder's or a function's threshold is fitted, and from
            which a language model's examples come.
        backend: onnx or torch, for frozen models. By default, the shipped ones run in ONNX Runtime on a CPU.
        fast: For meaning and rewrite: leave the inference model out, for large jobs, at some loss of accuracy.
        settings: For a language model: those of `llm`, such as `model`, `endpoint` or `prompt`.

    Returns:
        The system, ready to score.

    Raises:
        ParmexError: The model cannot be found or read, is of another kind, needs code of its own or an extra, or has
            unclear labels.
    """
    backends.check(backend, device)
    if isinstance(model, (str, os.PathLike)):
        system = _open(model, device, positive_label, config, settings or {})
        system.device = device
    elif settings:
        raise ParmexError(NO_SETTINGS.format(name=f"This {type(model).__name__}"))
    elif isinstance(model, System):
        system = model
    else:
        system = _adopt(model, positive_label, config)
        system.device = device
    opened_a_classifier = system is not model and isinstance(system, external.PairClassifier)
    if positive_label is not None and not opened_a_classifier:
        name = model if isinstance(model, (str, os.PathLike)) else "this system"
        logger.warning(UNUSED_LABEL.format(name=name))
    if fast:
        system = system.fast()
    if backend not in (None, system.backend):
        system = system.on_backend(str(backend))
    if isinstance(system, external.Scorer) and not system.run:
        system.fit_threshold(config)
    return system
