"""Filling a model's repository, from a system that parmex saved or from a model of the user's own."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import RepoCard

import parmex_baselines
from parmex_baselines.system import MANIFEST, cards, licences, model_card, privacy, read_manifest, registry
from parmex_dataset import catalog
from parmex_metrics import ParmexError
from parmex_metrics.support import files

from .. import harnesses
from ..repositories import Repository
from . import authored, contents, quotations
from .contents import CARD

logger = logging.getLogger("parmex")
HOW_SCORED = (
    "Scored by parmex. A classifier's probability is cut at 0.5, and an encoder's cosine or a regression's output "
    "where F1 on the training pairs is best. parmex did not train this model, so it cannot tell whether the model has "
    "seen the test pairs."
)


@dataclass(frozen=True)
class Options:
    dataset: str  # the Hub id under which results are filed
    configs: Sequence[str]
    positive_label: str | None
    device: str | None
    name_data: bool


def model_folder(model: files.StrPath) -> Path:
    folder = Path(model)
    if isinstance(model, str):
        folder = registry.SHIPPED.get(model, folder)
    if not folder.is_dir():
        raise ParmexError(f"{model} is neither a folder nor one of {', '.join(registry.SHIPPED)}.")
    if any((folder / name).is_file() for name in (MANIFEST, "config.json", contents.MODULES)):
        return folder
    raise ParmexError(
        f"{model} holds no model: it has no {MANIFEST}, config.json or {contents.MODULES}. Give the folder that "
        "`parmex train` or `save_pretrained` wrote, or one checkpoint's folder."
    )


def _score(root: Path, folder: Path, configs: Sequence[str], options: Options) -> list[cards.Evaluation]:
    """It is the copy that is scored, which shows that no file of the model was left behind."""
    name = folder.resolve().name
    evaluations = []
    for config in configs:
        logger.info(f"Scoring {folder} on the test split of {config}")
        try:
            report = parmex_baselines.run(
                {name: root}, config=config, device=options.device, positive_label=options.positive_label
            )
        except ParmexError as error:
            raise ParmexError(str(error).replace(str(root), str(folder))) from error
        for warning in report.warnings:
            logger.warning(warning)
        logger.info(f"Its F1 is {report.systems[name]['f1']:.4f}.")
        evaluations.append(cards.evaluation_of(report, name))
    return evaluations


def _default_config(card: RepoCard) -> str:
    """A model that learnt the train split of leak_free has seen test pairs of official."""
    if "PAR-MEX (leak_free)" in card.text:  # as train_beto.py names it
        return "leak_free"
    size = quotations.training_size(card)
    if size and size == len(catalog.load("leak_free", "train")):
        return "leak_free"
    return "official"


def _write_own_model(root: Path, folder: Path, repository: Repository, options: Options) -> None:
    has_card = (folder / CARD).is_file()
    card = authored.read(folder / CARD) if has_card else authored.from_text(f"\n# {repository.name}")
    contents.copy(folder, contents.of_model(folder), root)
    if not options.name_data:
        contents.remove_paths(root)
        if quotations.remove(card, repository.id):
            logger.info(f"The card of {repository} leaves out the training data that {folder / CARD} quotes.")
    card.save(root / CARD)  # it says how to read a CrossEncoder's output
    configs = options.configs or [_default_config(card)]
    evaluations = _score(root, folder, configs, options)
    if not card.data.get("license"):
        logger.warning(f"{repository} will state no licence. To give one, put `license: ...` in {folder / CARD}.")
    library = "sentence-transformers" if (folder / contents.MODULES).is_file() else "transformers"
    authored.add_defaults(card, {"language": "es", "library_name": library})
    authored.add_tags(card, cards.TAGS)
    authored.add_results(card, repository.name, evaluations, options.dataset)
    snippet = cards.snippet(repository.id, config=configs[0], positive_label=options.positive_label)
    terms = licences.model_terms(map(str, authored.listed(card, "base_model")))
    authored.add_section(card, [HOW_SCORED, cards.scores_text(evaluations), snippet, *terms])
    card.save(root / CARD)
    harnesses.write_eval_results(root, evaluations, options.dataset)


def _has_edited_card(folder: Path) -> bool:
    if not (folder / CARD).is_file():
        return False
    inventory = folder / files.INVENTORY
    return not inventory.exists() or files.read_json(inventory).get(CARD) != files.sha256(folder / CARD)


def _check_unnamed(path: Path, card: RepoCard, manifest: dict[str, Any]) -> None:
    """A card that we wrote may name the data. Once its author has edited it, it is not ours to cut."""
    text = str(card).replace("\\", "")
    for name in privacy.private_names(manifest) + privacy.model_paths(manifest):
        unescaped = re.escape(name.replace("\\", ""))
        if re.search(rf"(?<!\w){unescaped}(?!\w)", text):
            raise ParmexError(
                f"{path} was edited, and has {name!r}, a name, topic or path of yours. Take it out, or move the file "
                "away to get a new card, or allow it with --name-data."
            )


def _check_needs_nothing_private(folder: Path, manifest: dict[str, Any]) -> None:
    """What a system cannot work without is not ours to cut either."""
    paths = privacy.needed_paths(manifest)
    if paths:
        raise ParmexError(
            f"{folder} reads its model from {paths[0]}, so it would load nowhere else. Publish that model, and train "
            "again with its Hub id. To publish the path all the same, pass --name-data."
        )
    if manifest["settings"].get("examples") and not privacy.is_public(manifest["run"]["data"]["config"]):
        raise ParmexError(f"{folder} holds pairs of your data as its examples. To publish them, pass --name-data.")


def _bring_up_to_date(card: RepoCard, ours: RepoCard, manifest: dict[str, Any], address: str, dataset: str) -> None:
    evaluations = manifest["run"].get("evaluations", [])
    card.text = cards.readdressed(card.text, address)
    if "parmex" in authored.listed(card, "datasets"):
        card.data["datasets"] = [dataset if name == "parmex" else name for name in authored.listed(card, "datasets")]
    authored.add_defaults(card, ours.data.to_dict())
    authored.add_results(card, manifest["system"], evaluations, dataset)
    untold = [evaluation for evaluation in evaluations if evaluation["signature"] not in card.text]
    if untold:
        authored.add_section(card, [cards.scores_text(untold)])


def _write_system(root: Path, folder: Path, repository: Repository, options: Options) -> None:
    manifest = read_manifest(folder)
    edited_card = authored.read(folder / CARD) if _has_edited_card(folder) else None
    contents.copy(folder, contents.of_system(folder), root)
    if not options.name_data:
        _check_needs_nothing_private(folder, manifest)
        if edited_card:
            _check_unnamed(folder / CARD, edited_card, manifest)
        manifest = privacy.without_paths(privacy.without_names(manifest))
        files.write_json(root / MANIFEST, manifest)
    evaluations = []
    for evaluation in manifest["run"].get("evaluations", []):
        if evaluation["config"] not in options.configs:
            evaluations.append(evaluation)
    evaluations += _score(root, folder, options.configs, options)
    manifest["run"]["evaluations"] = evaluations
    card = model_card(registry.saved_class(manifest).about, manifest, repository.id, options.dataset)
    if edited_card:
        _bring_up_to_date(edited_card, card, manifest, repository.id, options.dataset)
    (edited_card or card).save(root / CARD)
    harnesses.write_eval_results(root, evaluations, options.dataset)


def write_model(root: Path, folder: Path, repository: Repository, options: Options) -> None:
    """`folder` is only read."""
    write = _write_system if (folder / MANIFEST).is_file() else _write_own_model
    write(root, folder, repository, options)
