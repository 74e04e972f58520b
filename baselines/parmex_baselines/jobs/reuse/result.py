"""The result of `reuse`, as tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from parmex_files.tables import mark_as_utf8, write_table
from parmex_metrics.support import layout

from .findings import Finding, percent, places, quoted
from .matching import Passage

SUMMARY = ["document", "status", "words", "share", "main_source", "share_copied", "share_set_aside"]
PASSAGES = ["document", "source", "kind", "document_text", "source_text", "document_position", "source_position"]
PASSAGES += ["probability", "words", "share_verbatim", "source_is"]
SHOWN = 10


def _summary(own: Finding) -> list[Any]:
    if not own.is_checked:
        return [own.text.name, own.status, *[None] * (len(SUMMARY) - 2)]
    main = next((source.name for source, _ in own.sources), None)
    return [own.text.name, own.status, len(own.text.words), own.share(), main, own.share("copy"), own.set_aside]


def _passage(own: Passage) -> list[Any]:
    sides = (own.document, own.sentences), (own.source, own.source_sentences)
    texts, positions = [quoted(*side) for side in sides], [" ".join(places(*side)) for side in sides]
    figures = own.probability, len(own.document.words_of(own.sentences)), own.verbatim_share
    role = "source" if own.source.is_source else "document"
    return [own.document.name, own.source.name, own.kind, *texts, *positions, *figures, role]


@dataclass(frozen=True)
class Reused:
    """What `reuse` found. It prints as the head of the ranking, and every file that was not checked.

    Args:
        summary: A row for each document, by falling `share`. One that was not checked has its `status` and no share.
        passages: A row for each reused passage, with its `source`, `kind`, texts, positions and `probability`.
        sources: A row for each source, with its `status`.
    """

    summary: pd.DataFrame
    passages: pd.DataFrame
    sources: pd.DataFrame

    def __str__(self) -> str:
        matched = self.summary.dropna(subset="main_source")
        counts = f"Checked {self.summary['share'].count():,} of {len(self.summary):,} documents."
        blocks: list[layout.Block] = [f"{counts} With a match in another text: {len(matched):,}."]
        if rows := [[own.document, own.main_source, percent(own.share)] for own in matched.head(SHOWN).itertuples()]:
            blocks.append(layout.PrintedTable("The most reused", ["Document", "Main source", "Share"], rows, 2))
            blocks.append("A match is evidence for a person to judge. It does not say who copied whom, or why.")
        for title, table in (("Documents", self.summary), ("Sources", self.sources)):
            if rows := table[table["status"] != "checked"].iloc[:, :2].to_numpy().tolist():
                blocks.append(layout.PrintedTable(f"{title} NOT CHECKED, or only in part", ["File", "Status"], rows, 2))
        return layout.as_text(blocks)


def tabulated(findings: Sequence[Finding], sources: Sequence[Finding]) -> Reused:
    kinds = {"words": "Int64"} | {name: float for name in SUMMARY if "share" in name}
    return Reused(
        pd.DataFrame(map(_summary, findings), columns=SUMMARY).astype(kinds).round(4),
        pd.DataFrame([_passage(passage) for own in findings for passage in own.passages], columns=PASSAGES).round(4),
        pd.DataFrame([(own.text.name, own.status) for own in sources], columns=["source", "status"]),
    )


def write_tables(found: Reused, root: Path) -> None:
    for table, path in ((found.summary, root / "summary.csv"), (found.passages, root / "passages.csv")):
        write_table(table, path)
        mark_as_utf8(path)
