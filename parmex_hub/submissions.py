"""Entries by pull request: a stranger submits one, and a maintainer checks it."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from huggingface_hub import CommitOperationAdd

from parmex_files.tables import listed
from parmex_metrics import ParmexError, Report, core
from parmex_metrics.support import files

from . import client
from .entries import MAX_ENTRY_BYTES, OURS, check_name_is_free, make_entry, read_entry, test_split
from .repositories import LEADERBOARD, Repository, check_owner


def entry_files(names: Iterable[str]) -> list[str]:
    return [name for name in names if re.fullmatch(r"entries/[a-z_]+/[a-z0-9-]+\.json", name)]


def _space(owner: str) -> Repository:
    check_owner(owner)
    return Repository("space", owner, LEADERBOARD)


def submit_entry(
    file: files.StrPath,
    *,
    to: str,
    name: str,
    author: str,
    track: str,
    config: str = "official",
    model: str = "",
    description: str = "",
    url: str = "",
    columns: Mapping[str, Any] | None = None,
    dry_run: bool = False,
) -> str:
    """Check predictions, and send them to a leaderboard as a pull request.

    Args:
        file: Predictions for the config's whole test split.
        to: The Hub user or organisation that owns the leaderboard.
        name: The system's name on the page.
        author: Who made it.
        track: pair (each pair judged alone), file (the test file used as a whole) or documents (the sources used).
        config: The config that it is for.
        model: The pretrained model that was actually used.
        description: One line about it.
        url: An http(s) link to its code or paper.
        columns: From a role, such as sentence1 or label, to the name or number of its column, where the name is
            unusual.
        dry_run: Only check and score them. It needs no token, and sends nothing.

    Returns:
        The pull request's address or, in a dry run, what would be sent.

    Raises:
        ParmexError: `add_entry` would refuse them, there is no token, or the Hub refuses or cannot be reached.
    """
    space = _space(to)
    entry = make_entry(
        file, config, columns, track, name=name, author=author, model=model, description=description, url=url
    )
    check_name_is_free(entry)
    path = f"entries/{entry.path}"
    if dry_run:
        test = test_split(config)
        f1 = core.compute(entry.predictions(test).labels, test)["f1"]
        return f"The predictions are sound, with an F1 of {f1:.4f}. A pull request would add {path} to {space}."
    api = client.connect()
    with client.explained(space):
        if path in client.tree(api, space):
            raise ParmexError(f"{space} already has an entry called {entry.name} for {config}. Choose another name.")
        operations = [CommitOperationAdd(path, entry.to_bytes())]
        opened = api.create_commit(
            space.id, operations, commit_message=f"Add {path}", repo_type="space", create_pr=True
        )
    return str(opened.pr_url)


def check_submission(number: int, *, to: str) -> list[Report]:
    """Check a pull request, and score its entries from their predictions.

    Args:
        number: Of the pull request.
        to: The Hub user or organisation that owns the leaderboard.

    Returns:
        A report for each entry.

    Raises:
        ParmexError: It does anything but add valid entries, or the Hub refuses or cannot be reached.
    """
    space, api, reports = _space(to), client.connect(needs_token=False), []
    tests: dict[str, pd.DataFrame] = {}
    with client.explained(f"pull request {number} of {space}"):
        main, branch = (
            [commit.commit_id for commit in api.list_repo_commits(space.id, repo_type="space", revision=revision)]
            for revision in ("main", f"refs/pr/{number}")
        )
        base = next((commit for commit in branch if commit in main), main[0])
        before, after, current = (client.tree(api, space, revision) for revision in (base, branch[0], main[0]))
        blobs = [{name: file.blob_id for name, file in side.items()} for side in (before, after)]
        changed = sorted(name for name in before.keys() | after.keys() if blobs[0].get(name) != blobs[1].get(name))
        added = [name for name in entry_files(changed) if name not in before and name not in current]
        if not changed or added != changed:
            others = listed([name for name in changed if name not in added]) or "nothing"
            raise ParmexError(f"Pull request {number} may only add new entries, and it changes {others}.")
        for name in added:
            if after[name].size > MAX_ENTRY_BYTES:
                raise ParmexError(
                    f"The entry {name} is refused. It is over the limit of {MAX_ENTRY_BYTES // 10**6} MB."
                )
            entry = read_entry(client.download(api, space, name, branch[0]), tests, name)
            if name != f"entries/{entry.path}" or (OURS / entry.path).exists():
                raise ParmexError(f"The entry {name} is refused. Its name, {entry.name}, is taken or not its file's.")
            claims = (
                f"{entry.name}, by {entry.author}, declares the track '{entry.track}'. {entry.description} {entry.url}"
            )
            notes = [
                claims.strip(),
                f"Commit {branch[0]} is sound. Merge it on the Hub, then run `parmex publish --to {to}`.",
            ]
            test = tests[entry.config]
            reports.append(
                Report({entry.name: entry.predictions(test)}, test, config=entry.config, split="test", notes=notes)
            )
    return reports
