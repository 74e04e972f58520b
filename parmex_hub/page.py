"""The leaderboard as a static Space: two pages, the entries, and the results as CSV and JSON."""

import json
import logging
import math
import shutil
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from parmex_dataset import write_table
from parmex_dataset.benchmark import CONFIGS
from parmex_files.tables import mark_as_utf8
from parmex_metrics import ParmexError, __version__
from parmex_metrics.support import files

from . import repositories
from .board import Board, BoardRow, board
from .entries import Entry, entry_folders, is_web_address, read_entries, read_entry

logger = logging.getLogger("parmex")
ASSETS = Path(__file__).parent / "data" / "page"
FAR_BELOW = 0.25  # of F1, under a table's median
PAGES = {"en": "index.html", "es": "es.html"}
CARD = """---
title: PAR-MEX leaderboard
sdk: static
license: mit
tags:
- leaderboard
- paraphrase-detection
---

Paraphrase detection in Spanish. Every score is computed from the predictions in `entries/` by `parmex leaderboard
build`, except those marked as published. The page says how to submit.

The licence is that of the page's code. Each entry is its author's, and holds no text of the corpus.
"""


def _record(config: str, track: str, row: BoardRow) -> dict[str, Any]:
    record: dict[str, Any] = {"config": config, "track": track, "rank": row.rank, "system": row.name}
    record["source"] = "entry" if row.entry else "published"
    for field in ("author", "model", "description", "url"):
        record[field] = getattr(row.entry, field, None)
    record["stands_in_for"] = row.stands_in_for or None
    record["ran_without"] = row.ran_without or None
    scores = dict(row.scores)
    intervals = scores.pop("intervals", {})
    record["f1"] = scores["f1"]
    record["f1_lower"], record["f1_upper"] = intervals.get("f1", (None, None))
    record["against_best"] = row.standing
    record["p_adjusted"] = row.p_adjusted
    record["signature"] = row.signature
    return record | scores


def _write_results(root: Path, boards: Sequence[Board]) -> None:
    records = []
    for standings in boards:
        for track, rows in standings.tracks.items():
            records += [_record(standings.config, track, row) for row in rows]
    files.write_json(root / "results.json", records)
    write_table(pd.DataFrame(records), root / "results.csv")
    mark_as_utf8(root / "results.csv")


def _lowest_f1(row: BoardRow) -> float:
    intervals = row.scores.get("intervals", {})
    if "f1" not in intervals:
        return row.scores["f1"]
    lower, _ = intervals["f1"]
    return lower


def _axis_start(rows: Sequence[BoardRow]) -> float:
    """Rows far below the rest are left off the axis, or they would squeeze every interval into a dot."""
    median = statistics.median_high(row.scores["f1"] for row in rows)
    near_rows = [row for row in rows if row.scores["f1"] >= median - FAR_BELOW]
    lowest = min(_lowest_f1(row) for row in near_rows)
    return min(0.9, math.floor(lowest * 10) / 10)


def _write_pages(root: Path, boards: Sequence[Board], owner: str | None) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["web_address"] = is_web_address
    environment.globals["axis_start"] = _axis_start
    texts = json.loads((ASSETS / "texts.json").read_bytes())
    template = environment.get_template("page.html")
    facts = {"boards": boards, "owner": owner, "dataset": repositories.DATASET, "version": __version__}
    for language, name in PAGES.items():
        html = template.render(language=language, t=texts[language], **facts)
        (root / name).write_text(html, encoding="utf-8")
    for asset in ("style.css", "page.js"):
        shutil.copyfile(ASSETS / asset, root / asset)


def _write_site(root: Path, entries: Sequence[Entry], tests: dict[str, pd.DataFrame], owner: str | None) -> None:
    entries = sorted(entries, key=lambda entry: entry.path)
    boards = []
    for config in CONFIGS:
        if config in tests:
            config_entries = [entry for entry in entries if entry.config == config]
            boards.append(board(config, config_entries, tests[config]))
    _write_pages(root, boards, owner)
    _write_results(root, boards)
    (root / "README.md").write_text(CARD, encoding="utf-8")
    for entry in entries:
        path = root / "entries" / entry.path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(entry.to_bytes())


def write_space(root: Path, folders: Sequence[Path], owner: str) -> None:
    tests: dict[str, pd.DataFrame] = {}
    _write_site(root, read_entries(folders, tests), tests, owner)


def _kept_entries(site: Path, given: Sequence[Entry], tests: dict[str, pd.DataFrame]) -> list[Entry]:
    """Those that only the earlier site has. It may have been built in another folder, and be their last copy."""
    folder = site / "entries"
    authors = {folder / entry.path: entry.author for entry in given}
    kept = []
    for file in sorted(folder.glob("*/*.json")):
        if file not in authors:
            kept.append(read_entry(file, tests))
        elif files.read_json(file)["author"] != authors[file]:
            raise ParmexError(
                f"{file} is another author's entry of the same name, and would be lost. "
                "Give your entry another name, or delete that file."
            )
    if kept:
        paths = ", ".join(entry.path for entry in kept)
        logger.info(f"Entries kept: {len(kept)} from {folder.resolve()} ({paths}). To withdraw one, delete it there.")
    return kept


def build_leaderboard(out: files.StrPath, *, entries: files.StrPath | None = None, to: str | None = None) -> Path:
    """Score every entry, and write the static site.

    Args:
        out: A new or empty folder, or an earlier site, whose entries are kept.
        entries: A folder of entries to show beside parmex's own. By default, ./entries.
        to: The Hub user or organisation that the page tells readers to submit to, and whose dataset it links to.

    Returns:
        The folder.

    Raises:
        ParmexError: An entry is not valid or its name is taken, or `out` holds other files.
    """
    if to is not None:
        repositories.check_owner(to)
    with files.atomic_folder(out) as root:
        tests: dict[str, pd.DataFrame] = {}
        given = read_entries(entry_folders(entries), tests)
        kept = _kept_entries(Path(out), given, tests)
        _write_site(root, given + kept, tests, to)
    return Path(out)
