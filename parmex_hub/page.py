"""The leaderboard as a static Space: two pages, the entries, and the results as CSV and JSON."""

import json
import math
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from parmex_dataset import write_table
from parmex_dataset.benchmark import CONFIGS
from parmex_files.tables import mark_as_utf8
from parmex_metrics import __version__
from parmex_metrics.support import files

from . import repositories
from .board import Board, board
from .entries import entry_folders, is_web_address, read_entries

ASSETS = Path(__file__).parent / "data" / "page"
PAGES = {"en": "index.html", "es": "es.html"}
CARD = """---
title: PAR-MEX leaderboard
sdk: static
tags:
- leaderboard
- paraphrase-detection
---

Paraphrase detection in Spanish. Every score is computed from the predictions in `entries/` by `parmex leaderboard
build`, except those marked as published. The page says how to submit.
"""


def _records(boards: Sequence[Board]) -> Iterator[dict[str, Any]]:
    for own in boards:
        for track, rows in own.tracks.items():
            for row in rows:
                record = {"config": own.config, "track": track, "rank": row.rank, "system": row.name}
                record |= {"source": "entry" if row.entry else "published"}
                record |= {name: getattr(row.entry, name, None) for name in ("author", "model", "description", "url")}
                record |= {"stands_in_for": row.stands_in_for or None}
                lower, upper = row.scores.get("intervals", {}).get("f1", (None, None))
                record |= {"f1": row.scores["f1"], "f1_lower": lower, "f1_upper": upper}
                record |= {"against_best": row.standing, "p_adjusted": row.p_adjusted, "signature": row.signature}
                yield record | {name: value for name, value in row.scores.items() if name != "intervals"}


def _axis_start(own: Board) -> float:
    lowest = min(row.scores.get("intervals", {}).get("f1", [row.scores["f1"]])[0] for row in own.rows)
    return min(0.9, math.floor(lowest * 10) / 10)


def write_space(root: Path, folders: Sequence[Path], owner: str) -> None:
    tests: dict[str, pd.DataFrame] = {}
    entries = read_entries(folders, tests)
    boards = [board(name, [e for e in entries if e.config == name], tests[name]) for name in CONFIGS if name in tests]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["web_address"] = is_web_address
    texts = json.loads((ASSETS / "texts.json").read_bytes())
    for language, name in PAGES.items():
        facts = {"boards": boards, "owner": owner, "version": __version__, "axis_start": _axis_start}
        html = environment.get_template("page.html").render(language=language, t=texts[language], **facts)
        (root / name).write_text(html, encoding="utf-8")
    for asset in ("style.css", "page.js"):
        shutil.copyfile(ASSETS / asset, root / asset)
    records = list(_records(boards))
    files.write_json(root / "results.json", records)
    write_table(pd.DataFrame(records), root / "results.csv")
    mark_as_utf8(root / "results.csv")
    (root / "README.md").write_text(CARD, encoding="utf-8")
    for entry in entries:
        (root / "entries" / entry.path).parent.mkdir(parents=True, exist_ok=True)
        (root / "entries" / entry.path).write_bytes(entry.to_bytes())


def build_leaderboard(out: files.StrPath, *, entries: files.StrPath | None = None, to: str = "ORG") -> Path:
    """Score every entry, and write the static site.

    Args:
        out: A new or empty folder, or an earlier site.
        entries: A folder of entries to show beside parmex's own. By default, ./entries.
        to: The owner that the page tells readers to submit to.

    Returns:
        The folder.

    Raises:
        ParmexError: An entry is not valid, or `out` holds other files.
    """
    repositories.check_owner(to)
    with files.atomic_folder(out) as root:
        write_space(root, entry_folders(entries), to)
    return Path(out)
