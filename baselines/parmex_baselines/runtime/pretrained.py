"""Loading pretrained models and tokenizers, without running any code that comes with them."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub
import transformers
from tokenizers import Regex, normalizers

from parmex_files.text import INVISIBLE
from parmex_metrics import ParmexError
from parmex_metrics.support import failures, files

__all__ = [
    "announce",
    "load",
    "loading",
    "max_tokens",
    "normalising_tokenizer",
    "pinned",
    "quiet",
    "save_tokenizer",
    "warn_of_cuts",
]

WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")


def _hidden_bar(factory: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    options = kwargs | {"disable": True}
    return factory(*args, **options)


@contextmanager
def quiet() -> Iterator[None]:
    """Hide the library's bars and its report on new classifier weights, and restore the user's settings after."""
    log = transformers.utils.logging
    verbosity = log.get_verbosity()
    log.set_verbosity_error()
    hook = log.set_tqdm_hook(_hidden_bar)
    try:
        yield
    finally:
        log.set_verbosity(verbosity)
        log.set_tqdm_hook(hook)


@contextmanager
def loading(name: str, flag: str = "--model") -> Iterator[None]:
    try:
        with quiet(), failures.naming_full_disk(f"the model {name}"):
            yield
    except ParmexError:
        raise
    except Exception as error:  # a file cut short raises whatever its parser likes, down to a bare Exception
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ParmexError(
            f"The model {name} cannot be downloaded or read. Name another Hub id or a folder with {flag}. ({cause})"
            + failures.certificate_advice(error)
        ) from error


def load(loader: Any, name: str, flag: str = "--model", **options: Any) -> Any:
    with loading(name, flag):
        return loader.from_pretrained(name, trust_remote_code=False, **options)


def announce(name: str, revision: str | None, megabytes: int | None) -> None:
    """Say what is about to be downloaded. The Hub's client then shows the progress."""
    if Path(name).is_dir() or huggingface_hub.is_offline_mode():
        return
    with loading(name):
        cached = [huggingface_hub.try_to_load_from_cache(name, file, revision=revision) for file in WEIGHT_FILES]
    if not any(isinstance(path, str) for path in cached):
        size = f" ({megabytes} MB)" if megabytes else ""
        logging.getLogger("parmex").warning(f"{name}{size} will be downloaded from the Hugging Face Hub, once.")


def _hash_of_weights(folder: Path) -> str:
    weights = sorted(folder.glob("*.safetensors")) or sorted(folder.glob("*.bin"))
    hashes = "".join(files.sha256(path) for path in weights)
    return "sha256:" + hashlib.sha256(hashes.encode()).hexdigest()


def pinned(name: str, revisions: dict[str, str], flag: str = "--model") -> str | None:
    """The Hub commit to load: the one in `revisions` or else the newest, which is then recorded there.

    A folder has no commit to go back to, so a hash of its weights is recorded, and a change is refused.
    """
    if not Path(name).is_dir():
        if name not in revisions:
            with loading(name, flag):
                config = Path(huggingface_hub.hf_hub_download(name, "config.json"))
                revisions[name] = config.parent.name
        return revisions[name]
    digest = _hash_of_weights(Path(name))
    if revisions.setdefault(name, digest) != digest:
        raise ParmexError(f"The weights in {name} are not those that the system was trained with. Train it again.")
    return None


def normalising_tokenizer(name: str, revision: str | None = None) -> Any:
    """The model's tokenizer with our normalisation built in, so that a plain pipeline applies it too."""
    original = load(transformers.AutoTokenizer, name, revision=revision)
    backend = original.backend_tokenizer
    steps = [
        normalizers.Replace(Regex(INVISIBLE), ""),
        normalizers.NFKC(),
        normalizers.Lowercase(),
        normalizers.Replace(Regex(r"\s+"), " "),
        normalizers.Strip(),
    ]
    if backend.normalizer:
        steps.append(backend.normalizer)
    backend.normalizer = normalizers.Sequence(steps)
    # A model's own tokenizer class would rebuild the normaliser on loading, and lose ours.
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        model_input_names=original.model_input_names,
        model_max_length=original.model_max_length,
        **original.special_tokens_map,
    )


def save_tokenizer(tokenizer: Any, folder: Path) -> None:
    """Under its class's older name, which transformers 4 knows as well as 5."""
    tokenizer.save_pretrained(folder)
    path = folder / "tokenizer_config.json"
    files.write_json(path, files.read_json(path) | {"tokenizer_class": "PreTrainedTokenizerFast"})


def warn_of_cuts(token_ids: list[list[int]], limit: int, what: str) -> None:
    cut = sum(len(ids) >= limit for ids in token_ids)
    if cut:
        logging.getLogger("parmex").warning(f"{cut:,} {what} reach the model's {limit} tokens, and are cut there.")


def max_tokens(model: Any, tokenizer: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", None) or 512
    embeddings = getattr(model.base_model, "embeddings", None)
    padding_index = getattr(embeddings, "padding_idx", None)
    if padding_index is not None:  # RoBERTa's family counts positions from after it
        positions -= padding_index + 1
    return int(min(tokenizer.model_max_length, positions))
