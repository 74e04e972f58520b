"""Which files of a folder are the model. They are picked by name, as anything may lie beside them."""

import logging
import shutil
from pathlib import Path

from parmex_baselines.system import ARRAYS, MANIFEST
from parmex_metrics import ParmexError
from parmex_metrics.support import files

logger = logging.getLogger("parmex")
CARD = "README.md"
MODULES = "modules.json"
ROUTER = "router_config.json"
CONFIGS = (
    *("config.json", "generation_config.json", "adapter_config.json", "preprocessor_config.json"),
    *("processor_config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("chat_template.jinja", MODULES, ROUTER, "config_sentence_transformers.json", "sentence_*_config.json"),
    *("wordembedding_config.json", "lstm_config.json", "cnn_config.json"),
)
VOCABULARIES = (
    *("tokenizer.json", "vocab.txt", "vocab.json", "merges.txt", "bpe.codes", "tokenizer.model", "spiece.model"),
    *("spm.model", "sentencepiece.bpe.model", "whitespacetokenizer_config.json", "phrasetokenizer_config.json"),
)
WEIGHTS = (
    "model.safetensors",
    "model-*-of-*.safetensors",
    "model.safetensors.index.json",
    "adapter_model.safetensors",
)
OLDER_WEIGHTS = ("pytorch_model.bin", "pytorch_model-*-of-*.bin", "pytorch_model.bin.index.json")
LICENCES = ("LICEN[CS]E", "LICEN[CS]E.txt", "LICEN[CS]E.md", "NOTICE")
ORIGINS = ("_name_or_path", "name_or_path", "special_tokens_map_file", "tokenizer_file")  # never needed to load
MOST_NAMED = 12


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    paths: list[Path] = []
    for pattern in patterns:
        paths += filter(Path.is_file, folder.glob(pattern))
    return paths


def _subfolders(folder: Path) -> list[Path]:
    """Where sentence-transformers keeps the model's modules."""
    names = []
    try:
        if (folder / MODULES).is_file():
            names += [module["path"] for module in files.read_json(folder / MODULES)]
        if (folder / ROUTER).is_file():
            names += files.read_json(folder / ROUTER)["types"]
        subfolders = [folder / name for name in names]
    except (KeyError, TypeError):
        raise ParmexError(f"{folder} is damaged: its list of modules cannot be read. Save the model again.") from None
    for subfolder in subfolders:
        if not subfolder.is_relative_to(folder) or ".." in subfolder.relative_to(folder).parts:
            raise ParmexError(f"{folder} has a module outside it, {subfolder}. Save the model again, in one folder.")
    return [subfolder for subfolder in subfolders if subfolder != folder]


def _model_files(folder: Path) -> list[Path]:
    paths = _matching(folder, CONFIGS + VOCABULARIES)
    paths += _matching(folder, WEIGHTS) or _matching(folder, OLDER_WEIGHTS)
    for subfolder in _subfolders(folder):
        paths += _model_files(subfolder)
    return paths


def of_model(folder: Path) -> list[Path]:
    """Of a transformers or sentence-transformers folder."""
    paths = _model_files(folder)
    # transformers would make up an empty tokenizer, and every score would be noise.
    if not any(path.name in VOCABULARIES for path in paths):
        raise ParmexError(f"{folder} has no tokenizer. Save it there with tokenizer.save_pretrained.")
    for path in paths:
        if path.name in ("config.json", "tokenizer_config.json") and b'"auto_map"' in path.read_bytes():
            raise ParmexError(f"{folder} needs code of its own, which parmex neither runs nor publishes.")
    return paths + _matching(folder, (*LICENCES, ".eval_results/*.yaml"))


def of_system(folder: Path) -> list[Path]:
    """Of a system that parmex saved."""
    files.verify_folder(folder)  # or a damaged file would be published under a fresh hash
    if not (folder / files.INVENTORY).exists():
        return _model_files(folder) + _matching(folder, (MANIFEST, ARRAYS, *LICENCES))
    saved_names = files.read_json(folder / files.INVENTORY)
    saved = [path for path in _matching(folder, ("*.json", "*.safetensors")) if path.name in saved_names]
    return saved + _matching(folder, LICENCES)


def _left_out(folder: Path, paths: list[Path]) -> list[str]:
    taken = {CARD, files.INVENTORY}
    taken.update(path.relative_to(folder).parts[0] for path in paths)
    taken.update(subfolder.name for subfolder in _subfolders(folder))  # which may be empty
    return sorted(path.name for path in folder.iterdir() if path.name not in taken)


def copy(folder: Path, paths: list[Path], root: Path) -> None:
    for path in paths:
        target = root / path.relative_to(folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    names = _left_out(folder, paths)
    if len(names) > MOST_NAMED:
        names = [*names[:MOST_NAMED], f"and {len(names) - MOST_NAMED:,} more"]
    if names:
        logger.info(f"Left out of {folder}, as not part of the model: {', '.join(names)}.")


def remove_paths(root: Path) -> None:
    """transformers 4 wrote into a model's settings where on its author's machine it had been loaded from."""
    for path in [*root.rglob("config.json"), *root.rglob("tokenizer_config.json")]:
        text = path.read_bytes()
        if any(f'"{key}"'.encode() in text for key in ORIGINS):
            settings = files.read_json(path)
            files.write_json(path, {key: value for key, value in settings.items() if key not in ORIGINS})
