"""Talking to the Hub: the token, clear errors, and one commit that makes a repository match a folder."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.hf_api import RepoFile

from parmex_files.tables import listed
from parmex_metrics import ParmexError, __version__
from parmex_metrics.support import failures, files

from .repositories import Repository

logger = logging.getLogger("parmex")
NEW_REPOSITORY_FILES = {".gitattributes", "README.md", "index.html", "style.css"}  # the Hub puts these in a new Space
REJECTED = (400, 413, 422)  # sending the same again would not help
ADVICE = {
    401: "The Hub did not accept the token. Run `hf auth login`, or set HF_TOKEN, with a token that can write.",
    403: "The Hub refused: the token may not write to {place}. Use a token with write access there.",
    404: "The Hub has no {place}, or it is private and the token may not see it.",
    412: "{place} changed on the Hub meanwhile. Run the command again.",
    429: "The Hub's rate limit was reached at {place}. Wait a few minutes, and run the command again to go on.",
}


def connect(needs_token: bool = True) -> HfApi:
    if needs_token and not huggingface_hub.get_token():
        raise ParmexError("There is no Hub token. Run `hf auth login`, or set HF_TOKEN, with a token that can write.")
    return HfApi(library_name="parmex", library_version=__version__)


def _reason(error: HfHubHTTPError) -> str:
    reason = error.server_message or "it gave no reason."
    token = huggingface_hub.get_token() or "hf_"
    return reason.replace(token, "***")[:1_000]


def _refusal(error: HfHubHTTPError, place: object) -> str:
    status = error.response.status_code
    if status in REJECTED:
        return f"The Hub rejected {place} ({status}): {_reason(error)}"
    if status in ADVICE:
        return ADVICE[status].format(place=place)
    return f"The Hub answered {status} for {place}. Run the command again to go on."


def _is_connection_failure(error: BaseException) -> bool:
    return type(error).__module__.startswith("httpx") or isinstance(error, ConnectionError)


@contextmanager
def explained(place: object) -> Iterator[None]:
    """The Hub's own words are passed on only where it rejects what was sent, and never with the token in them."""
    try:
        yield
    except ParmexError:
        raise
    except Exception as error:
        causes = list(failures.causes(error))
        for cause in causes:
            if isinstance(cause, HfHubHTTPError):
                raise ParmexError(_refusal(cause, place)) from None
        if any(_is_connection_failure(cause) for cause in causes):
            advice = failures.certificate_advice(error) or " Check the connection, and run the command again."
            raise ParmexError(f"The Hub cannot be reached ({type(error).__name__}).{advice}") from None
        raise


def tree(api: HfApi, repository: Repository, revision: str | None = None) -> dict[str, RepoFile]:
    listing = api.list_repo_tree(repository.id, recursive=True, repo_type=repository.kind, revision=revision)
    return {file.path: file for file in listing if isinstance(file, RepoFile)}


def download(api: HfApi, repository: Repository, name: str, revision: str | None) -> Path:
    return Path(api.hf_hub_download(repository.id, name, repo_type=repository.kind, revision=revision))


def _is_ours_or_empty(api: HfApi, repository: Repository, names: set[str]) -> bool:
    if files.INVENTORY in names or names <= {".gitattributes"}:
        return True
    if not names <= NEW_REPOSITORY_FILES:
        return False
    commits = api.list_repo_commits(repository.id, repo_type=repository.kind)
    return len(commits) == 1


def open_repository(api: HfApi, repository: Repository, public: bool) -> tuple[str | None, dict[str, RepoFile]]:
    """Create it if need be. Returns its head commit and files, having checked that it is ours or empty."""
    sdk = "static" if repository.kind == "space" else None
    api.create_repo(repository.id, repo_type=repository.kind, private=not public, exist_ok=True, space_sdk=sdk)
    info = api.repo_info(repository.id, repo_type=repository.kind)
    present = tree(api, repository, info.sha)
    if not _is_ours_or_empty(api, repository, set(present)):
        raise ParmexError(
            f"{repository} holds files that parmex did not publish. Publish to another owner, or move it."
        )
    if public and info.private:
        api.update_repo_settings(repository.id, repo_type=repository.kind, private=False)
    elif not public and not info.private:
        if files.INVENTORY not in present:
            raise ParmexError(f"{repository} is public. Make it private on the Hub, or pass --public.")
        logger.warning(f"{repository} is already public, and stays so.")
    return info.sha, present


def _hash_on_hub(api: HfApi, repository: Repository, file: RepoFile, head: str | None) -> str:
    """The Hub lists that of a large file, which then need not be downloaded."""
    return file.lfs.sha256 if file.lfs else files.sha256(download(api, repository, file.path, head))


def _check_unedited(repository: Repository, on_hub: dict[str, str], *inventories: dict[str, str]) -> None:
    """Each dictionary goes from a file's name to its hash."""
    edited = [name for name in sorted(on_hub) if all(ours.get(name) != on_hub[name] for ours in inventories)]
    if edited:
        raise ParmexError(
            f"Files of {repository} were edited on the Hub, and would be lost: {listed(edited)}. Keep a copy (a "
            "model's card goes in the model's folder), delete them on the Hub, and run the command again."
        )


def commit(
    api: HfApi,
    repository: Repository,
    folder: Path,
    head: str | None,
    present: dict[str, RepoFile],
    carried: Collection[str] = (),
) -> str:
    """One commit, or none if nothing changed. It replaces or removes only files that are as it published them.

    `carried` are the files that `folder` has from the Hub, as they are there now.
    """
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    was_published = files.INVENTORY in present
    earlier_inventory: dict[str, str] = {}
    if was_published:
        earlier_inventory = files.read_json(download(api, repository, files.INVENTORY, head))
        inventory = files.read_json(folder / files.INVENTORY)
        touched = (present.keys() - carried) & {*earlier_inventory, *inventory}
        on_hub = {name: _hash_on_hub(api, repository, present[name], head) for name in touched}
        _check_unedited(repository, on_hub, earlier_inventory, inventory)
    operations: list[CommitOperationAdd | CommitOperationDelete] = []
    for name in names:
        operations.append(CommitOperationAdd(name, folder / name))
    for name in earlier_inventory:
        if name in present and name not in names:
            operations.append(CommitOperationDelete(name))
    message = f"Publish with parmex {__version__}"
    result = api.create_commit(
        repository.id, operations, commit_message=message, repo_type=repository.kind, parent_commit=head
    )
    if result.oid == head:
        return "unchanged"
    return "updated" if was_published else "created"
