"""A pretrained model's files, at the revision that a system was trained with."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub

from parmex_metrics import ParmexError
from parmex_metrics.support import failures, files

from .. import progress

__all__ = ["announce", "is_pending", "pinned"]

WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")


@contextmanager
def naming_failure(name: str, flag: str = "--model") -> Iterator[None]:
    try:
        with failures.naming_full_disk(f"the model {name}"):
            yield
    except ParmexError:
        raise
    except Exception as error:  # a file cut short raises whatever its parser likes, down to a bare Exception
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ParmexError(
            f"The model {name} cannot be downloaded or read. Name another Hub id or a folder with {flag}. ({cause})"
            + failures.certificate_advice(error)
        ) from error


def _cached(name: str, revision: str | None, file: str) -> Path | None:
    path = huggingface_hub.try_to_load_from_cache(name, file, revision=revision)
    return Path(path) if isinstance(path, str) else None


def _has_weights(name: str, revision: str | None) -> bool:
    return any(_cached(name, revision, file) for file in WEIGHT_FILES)


def is_pending(name: str, revision: str | None) -> bool:
    """Whether the first use of this model will download it."""
    if Path(name).is_dir() or huggingface_hub.is_offline_mode():
        return False
    with naming_failure(name):
        return not _has_weights(name, revision)


def announce(name: str, megabytes: int | None) -> None:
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
            with naming_failure(name, flag):
                revisions[name] = file_of(name, None, "config.json").parent.name
        return revisions[name]
    digest = _hash_of_weights(Path(name))
    if revisions.setdefault(name, digest) != digest:
        raise ParmexError(f"The weights in {name} are not those that the system was trained with. Train it again.")
    return None


def file_of(name: str, revision: str | None, file: str) -> Path:
    """One that is cached at a commit is found without the network, which the Hub's own download would still touch."""
    cached = _cached(name, revision, file) if revision else None
    if cached:
        return cached
    return Path(huggingface_hub.hf_hub_download(name, file, revision=revision, tqdm_class=progress.download_bar()))


def source_of(name: str, revision: str | None) -> str:
    """The cache's folder, once transformers has filled it. Given a Hub id, that library asks the Hub each time."""
    settings = _cached(name, revision, "tokenizer_config.json") if revision else None
    return str(settings.parent) if settings and _has_weights(name, revision) else name
