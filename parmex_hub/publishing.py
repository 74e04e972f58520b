"""The dataset, the metric, chosen models and the leaderboard, on the Hub or in a folder."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from huggingface_hub import HfApi

from parmex_dataset.catalog import write_repository
from parmex_metrics import ParmexError
from parmex_metrics.support import files

from . import client, page, repositories
from .entries import entry_folders, read_entry
from .repositories import Repository
from .submissions import entry_files

logger = logging.getLogger("parmex")
WHY_PRIVATE = (
    "New repositories are private, because the task's own files state no licence. Ask its organisers before you make "
    "them public with --public."
)
Writers = dict[Repository, Callable[[Path], None]]


def _writers(owner: str, models: Sequence[files.StrPath], folders: list[Path]) -> Writers:
    dataset = Repository("dataset", owner, repositories.DATASET)
    metric = Repository("space", owner, repositories.METRIC)
    leaderboard = Repository("space", owner, repositories.LEADERBOARD)
    writers: Writers = {
        dataset: partial(write_repository, name=dataset.id),
        metric: partial(repositories.write_metric, owner=owner),
    }
    taken_names = {dataset.name, metric.name, leaderboard.name}
    for model in models:
        folder = repositories.model_folder(model)
        repository = Repository("model", owner, repositories.model_name(folder))
        if repository.name in taken_names:
            raise ParmexError(f"Two repositories would be called {repository.id}. Rename the folder {folder}.")
        taken_names.add(repository.name)
        writers[repository] = partial(repositories.write_model, folder=folder, repository=repository)
    writers[leaderboard] = partial(page.write_space, folders=folders, owner=owner)
    return writers


def _write(root: Path, writers: Writers) -> None:
    for repository, write in writers.items():
        with files.atomic_folder(root / repository.name) as folder:
            write(folder)


def _fetch_merged_entries(
    api: HfApi, space: Repository, head: str | None, names: list[str], built: Path, into: Path
) -> None:
    """Fetch the entries that reached the Space by pull request or from another maintainer."""
    for name in names:
        remote = client.download(api, space, name, head)
        if not (built / name).exists():
            (into / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(remote, into / name)
            read_entry(into / name, {}, f"{name} of {space}")
        elif files.read_json(remote).get("author") != files.read_json(built / name)["author"]:
            raise ParmexError(f"{space} already has {name}, from another author. Give your entry another name.")


def publish(
    to: str,
    *,
    models: Sequence[files.StrPath] = (),
    entries: files.StrPath | None = None,
    public: bool = False,
    dry_run: files.StrPath | None = None,
) -> dict[str, str]:
    """Create or update the dataset, the metric, models and the leaderboard on the Hub.

    Args:
        to: A Hub user or organisation. The token is the one that `huggingface_hub` finds.
        models: Folders of saved systems, or "meaning", "rewrite" or "align".
        entries: A folder of entries to show beside parmex's own. By default, ./entries.
        public: Make the repositories public.
        dry_run: A folder to write them in, instead of uploading.

    Returns:
        From each repository to what became of it.

    Raises:
        ParmexError: There is no token, a repository is someone else's work, or the Hub refuses or cannot be reached.
    """
    repositories.check_owner(to)
    folders = entry_folders(entries)
    writers = _writers(to, models, folders)
    if not public:
        logger.info(WHY_PRIVATE)
    if dry_run is not None:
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
                if repository.name == repositories.LEADERBOARD:
                    _fetch_merged_entries(api, repository, head, entry_files(present), built, merged)
                    if merged.exists():
                        write_with_merged = partial(page.write_space, folders=[*folders, merged], owner=to)
                        _write(root, {repository: write_with_merged})
                state = client.commit(api, repository, built, head, present)
            states[str(repository)] = state
            logger.info(f"{repository}: {state}")
    return states
