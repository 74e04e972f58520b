"""The dataset, the metric, chosen models and the leaderboard, on the Hub or in a folder."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from huggingface_hub import HfApi

from parmex_dataset.benchmark import CONFIGS
from parmex_dataset.catalog import is_hub_name
from parmex_metrics import ParmexError
from parmex_metrics.support import files

from . import client, page, repositories
from .entries import entry_folders, read_entry
from .models import Options, model_folder, write_model
from .repositories import Repository
from .submissions import entry_files

logger = logging.getLogger("parmex")
WHY_PRIVATE = (
    "New repositories are private, because the task's own files state no licence. Ask its organisers before you make "
    "them public with --public."
)
PARTS = ("dataset", "metric", "models", "leaderboard")
Writers = dict[Repository, Callable[[Path], None]]


def _distinct(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def _check_parts(only: list[str], has_models: bool) -> None:
    for part in only:
        if part not in PARTS:
            raise ParmexError(f"There is no part {part!r} to publish. There are: {', '.join(PARTS)}.")
    if "models" in only and not has_models:
        raise ParmexError("There is no model to publish. Name one with --model.")
    if only and has_models and "models" not in only:
        raise ParmexError("--only leaves the models out. Add models to it, or leave out --model.")


def _check_options(options: Options) -> None:
    if not is_hub_name(options.dataset) or ":" in options.dataset:
        raise ParmexError(f"{options.dataset!r} is not the id of a Hub dataset. Give it as ORG/NAME.")
    for config in options.configs:
        if config not in CONFIGS:
            raise ParmexError(f"A card's scores are on one of parmex's configs, and not on {config!r}.")


def _check_apart(dry_run: files.StrPath, model_folders: list[Path]) -> None:
    out = Path(dry_run).resolve()
    for folder in model_folders:
        if out.is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(out):
            raise ParmexError(f"Writing to {dry_run} would change the model's folder, {folder}. Write elsewhere.")


def _model_writers(owner: str, model_folders: list[Path], options: Options) -> Writers:
    writers: Writers = {}
    taken_names = {repositories.LEADERBOARD}
    for folder in model_folders:
        repository = Repository("model", owner, repositories.model_name(folder))
        if repository.name.lower() in taken_names:
            raise ParmexError(f"Two repositories would be called {repository.id}. Rename the folder {folder}.")
        taken_names.add(repository.name.lower())
        writers[repository] = partial(write_model, folder=folder, repository=repository, options=options)
    return writers


def _writers(owner: str, parts: Sequence[str], models: Writers, folders: list[Path]) -> Writers:
    writers: Writers = {}
    if "dataset" in parts:
        dataset = Repository("dataset", owner, repositories.DATASET)
        writers[dataset] = partial(repositories.write_dataset, repository=dataset)
    if "metric" in parts:
        metric = Repository("space", owner, repositories.METRIC)
        writers[metric] = partial(repositories.write_metric, owner=owner)
    writers |= models
    if "leaderboard" in parts:
        leaderboard = Repository("space", owner, repositories.LEADERBOARD)
        writers[leaderboard] = partial(page.write_space, folders=folders, owner=owner)
    return writers


def _write(root: Path, writers: Writers) -> None:
    for repository, write in writers.items():
        with files.atomic_folder(root / repository.name) as folder:
            write(folder)


def _fetch_merged_entries(
    api: HfApi, space: Repository, head: str | None, names: list[str], built: Path, into: Path
) -> list[str]:
    """Fetch, and name, the entries that reached the Space by pull request or from another maintainer."""
    fetched = []
    for name in names:
        remote = client.download(api, space, name, head)
        if not (built / name).exists():
            (into / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(remote, into / name)
            read_entry(into / name, {}, f"{name} of {space}")
            fetched.append(name)
        elif files.read_json(remote).get("author") != files.read_json(built / name)["author"]:
            raise ParmexError(f"{space} already has {name}, from another author. Give your entry another name.")
    return fetched


def _check_no_config_lost(dataset: Repository, names: Iterable[str], built: Path) -> None:
    """One whose source cannot be reached today is not written, and the commit would remove it."""
    for name in names:
        config = name.partition("/")[0]
        if config in CONFIGS and not (built / config).is_dir():
            raise ParmexError(f"{dataset} would lose its config {config}, whose source cannot be reached. Try later.")


def publish(
    to: str,
    *,
    models: Sequence[files.StrPath] = (),
    only: Sequence[str] = (),
    configs: Sequence[str] = (),
    dataset: str | None = None,
    positive_label: str | None = None,
    device: str | None = None,
    name_data: bool = False,
    entries: files.StrPath | None = None,
    public: bool = False,
    dry_run: files.StrPath | None = None,
) -> dict[str, str]:
    """Create or update the dataset, the metric, models and the leaderboard on the Hub.

    Args:
        to: A Hub user or organisation. The token is the one that `huggingface_hub` finds.
        models: Folders of saved systems, or of transformers or sentence-transformers models; or "meaning", "rewrite"
            or "align". The folders are not changed, and only the model's files are taken from them.
        only: Some of "dataset", "metric", "models" and "leaderboard". By default, all.
        configs: Those on whose test splits to score the models. By default a saved system keeps the scores that it
            has, and any other model is scored on official, or on leak_free if its card shows that it learnt that.
        dataset: The Hub dataset under which their results are filed. By default, the `parmex` of `to`.
        positive_label: A pair classifier's class for paraphrases, where its labels do not say.
        device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.
        name_data: Publish what models hold of yours: your data's name, topics and quoted pairs, and local paths.
        entries: A folder of entries to show beside parmex's own. By default, ./entries.
        public: Make the repositories public.
        dry_run: A folder to write them in, instead of uploading.

    Returns:
        From each repository to what became of it.

    Raises:
        ParmexError: A model cannot be scored, there is no token, a repository is someone else's work or a file
            of it was edited on the Hub, or the Hub refuses or cannot be reached.
    """
    repositories.check_owner(to)
    only = _distinct(only)
    _check_parts(only, bool(models))
    parts = only or PARTS
    options = Options(dataset or f"{to}/{repositories.DATASET}", _distinct(configs), positive_label, device, name_data)
    _check_options(options)
    model_folders = [model_folder(model) for model in models]
    folders = entry_folders(entries) if "leaderboard" in parts else []
    writers = _writers(to, parts, _model_writers(to, model_folders, options), folders)
    if not public:
        logger.info(WHY_PRIVATE if "dataset" in parts else "New repositories are private, unless you pass --public.")
    if dry_run is not None:
        _check_apart(dry_run, model_folders)
        with files.atomic_folder(dry_run) as root:
            _write(root, writers)
        return {str(repository): f"written to {Path(dry_run, repository.name)}" for repository in writers}
    api = client.connect()
    states = {}
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "repositories")
        merged = Path(scratch, "merged")
        _write(root, writers)  # all of them first, so that a fault is found before anything is sent
        for repository in writers:
            built = root / repository.name
            with client.explained(repository):
                head, present = client.open_repository(api, repository, public)
                if repository.kind == "dataset":
                    _check_no_config_lost(repository, present, built)
                fetched = []
                if repository.name == repositories.LEADERBOARD:
                    fetched = _fetch_merged_entries(api, repository, head, entry_files(present), built, merged)
                if fetched:
                    write_with_merged = partial(page.write_space, folders=[*folders, merged], owner=to)
                    _write(root, {repository: write_with_merged})
                state = client.commit(api, repository, built, head, present, carried=fetched)
            states[str(repository)] = state
            logger.info(f"{repository}: {state}")
    return states
