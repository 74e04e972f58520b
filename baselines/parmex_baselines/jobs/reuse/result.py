"""The result of `reuse`: its tables, and its report."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from parmex_files.tables import mark_as_utf8, write_table
from parmex_metrics import ParmexError
from parmex_metrics.support import files, layout

from . import pages
from .findings import Finding, percent, quoted, ranked, sharing_groups
from .passages import Passage
from .places import described
from .students import Student
from .texts import Text

SUMMARY = ["document", "status", "words", "share", "main_source", "share_copied", "share_set_aside"]
SUMMARY += ["flags", "read_by_ocr", "student", "share_with_classmates", "share_to_review", "group"]
PASSAGES = ["document", "source", "kind", "document_text", "source_text", "document_position", "source_position"]
PASSAGES += ["probability", "words", "share_verbatim", "source_is", "shared_with", "id"]
TABLES = ("summary", "passages", "reviews", "dismissed", "sources")
SHOWN = 10


@dataclass(frozen=True)
class Check:
    """All that was read and judged."""

    documents: list[Text]
    sources: list[Text]
    passages: list[Passage]
    detector: str
    paths: list[Path]  # a report is as private as these


def _summary_row(finding: Finding, group: int | None) -> dict[str, Any]:
    text = finding.text
    row: dict[str, Any] = {"document": text.name, "status": finding.status, "student": text.student.name}
    row |= {"flags": "; ".join(finding.flags), "read_by_ocr": described(finding.read_by_ocr)}
    if finding.is_checked:
        row |= {"words": len(text.words), "main_source": finding.main_match and finding.main_match.name}
        row |= {"share": finding.share, "share_copied": finding.copied, "share_set_aside": finding.set_aside}
        row |= {"share_with_classmates": finding.with_classmates, "share_to_review": finding.to_review, "group": group}
    return row


def _summary(findings: Sequence[Finding]) -> pd.DataFrame:
    groups: dict[Student, int] = {}
    for number, group in enumerate(sharing_groups(findings), 1):
        groups |= {finding.text.student: number for finding in group}
    rows = [_summary_row(finding, groups.get(finding.text.student)) for finding in findings]
    dtypes = {"words": "Int64", "group": "Int64"} | {name: float for name in SUMMARY if "share" in name}
    return pd.DataFrame(rows, columns=SUMMARY).astype(dtypes).round(4)


def _passage_row(passage: Passage) -> list[Any]:
    return [
        passage.document.name,
        passage.source.name,
        passage.kind,
        quoted(passage.document, passage.sentences),
        quoted(passage.source, passage.source_sentences),
        described(passage.document.places_of(passage.sentences)),
        described(passage.source.places_of(passage.source_sentences)),
        passage.probability,
        len(passage.document.words_of(passage.sentences)),
        passage.verbatim_share,
        "source" if passage.source.is_source else "document",
        "; ".join(text.name for text in passage.shared_with),
        passage.id,
    ]


def _passages(of_each_document: Iterable[Sequence[Passage]]) -> pd.DataFrame:
    rows = [_passage_row(passage) for passages in of_each_document for passage in passages]
    return pd.DataFrame(rows, columns=PASSAGES).round(4)


@dataclass(eq=False)
class Reused:
    """What `reuse` found. It prints as the head of the ranking, and every file that is flagged or was not checked.

    Args:
        summary: A row for each document, those with `flags` first, and then by falling `share`. One that was not
            checked has its `status` and no share.
        passages: A row for each passage that counts, with its `source`, `kind`, texts, positions and `probability`.
            Its `id` is the same for all who share it, and in every run on the same files.
        sources: A row for each source, with its `status`.
        reviews: Like `passages`, for the weak matches that a person should look at. They are in no share.
        dismissed: Like `passages`, for those given to `dismiss`.
    """

    summary: pd.DataFrame
    passages: pd.DataFrame
    sources: pd.DataFrame
    reviews: pd.DataFrame = field(default_factory=pd.DataFrame)
    dismissed: pd.DataFrame = field(default_factory=pd.DataFrame)
    _check: Check = field(init=False, repr=False)
    _findings: list[Finding] = field(init=False, repr=False)

    def dismiss(self, ids: str | Iterable[str]) -> "Reused":
        """Take matches out of the shares of all who have them, with nothing judged again.

        Args:
            ids: One or more values of `id`, from `passages` or `reviews`.

        Returns:
            A new result, in which those and any that were dismissed before do not count. This one stays as it is.

        Raises:
            ParmexError: No match has one of the ids.
        """
        wanted = {ids} if isinstance(ids, str) else set(ids)
        unknown = wanted.difference(passage.id for passage in self._check.passages)
        if unknown:
            raise ParmexError(f"No match has the id {min(map(str, unknown))}.")
        return result_of(self._check, wanted.union(self.dismissed["id"]))

    def write(self, out: files.StrPath) -> None:
        """Write the report, as `reuse` does with `out`.

        Args:
            out: A folder for `index.html` and its pages, and a CSV file of each table.

        Raises:
            ParmexError: The folder holds other files, or cannot be written.
        """
        check = self._check
        with files.atomic_folder(out, check.paths) as root:
            for name in TABLES:
                write_table(getattr(self, name), root / f"{name}.csv")
                mark_as_utf8(root / f"{name}.csv")
            pages.write(root, self._findings, [Finding(text) for text in check.sources], check.detector)

    def _counts(self) -> str:
        summary = self.summary
        counts = f"Checked {summary['share'].count():,} of {len(summary):,} documents."
        counts += f" Students: {summary['student'].nunique():,}."
        counts += f" Documents with a match in another text: {summary['main_source'].count():,}."
        if len(self.reviews):
            counts += f" Weak matches to look at, which are in no share: {self.reviews['id'].nunique():,}."
        return counts

    def __str__(self) -> str:
        blocks: list[layout.Block] = [self._counts()]
        # A platform's paths are too long for a terminal.
        names = {text.name: pages.whose_file(text) for text in self._check.documents}
        summary = self.summary.replace({"document": names, "main_source": names})
        rows = summary.loc[summary["flags"] != "", ["document", "flags"]].to_numpy().tolist()
        if rows:
            blocks.append(layout.PrintedTable("FLAGGED, whatever their share", ["Document", "Flags"], rows, 2))
        most_reused = summary.dropna(subset="main_source").nlargest(SHOWN, "share")
        rows = [[row.document, row.main_source, percent(row.share)] for row in most_reused.itertuples()]
        if rows:
            blocks.append(layout.PrintedTable("The most reused", ["Document", "Main match", "Share"], rows, 2))
            blocks.append("A match is evidence for a person to judge. It does not say who copied whom, or why.")
        for title, table in (("Documents", summary), ("Sources", self.sources)):
            unchecked = table[table["status"] != "checked"]
            rows = unchecked.iloc[:, :2].to_numpy().tolist()
            if rows:
                blocks.append(layout.PrintedTable(f"{title} NOT CHECKED, or only in part", ["File", "Status"], rows, 2))
        return layout.as_text(blocks)


def result_of(check: Check, dismissed: Collection[str] = ()) -> Reused:
    findings = ranked(check.documents, check.sources, check.passages, dismissed)
    sources = [Finding(text) for text in check.sources]
    source_rows = [(source.text.name, source.status, described(source.read_by_ocr)) for source in sources]
    reused = Reused(
        _summary(findings),
        _passages(finding.passages for finding in findings),
        pd.DataFrame(source_rows, columns=["source", "status", "read_by_ocr"]),
        _passages(finding.reviews for finding in findings),
        _passages(finding.dismissed for finding in findings),
    )
    reused._check = check
    reused._findings = findings
    return reused
