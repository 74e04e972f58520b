"""The result of `dedupe`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from parmex_files import tables
from parmex_files.tables import marks
from parmex_metrics.support import files, layout

from . import thresholds
from .differences import unshared
from .job import Job
from .verdicts import RowVerdicts

SHOWN = 5
CHARACTERS_SHOWN = 64
CHARACTERS_BEFORE = 20  # the first word that differs


def _short(text: str, start: int = 0) -> str:
    text = " ".join(text.split())
    start = max(0, min(start, len(text) - CHARACTERS_SHOWN))
    end = start + CHARACTERS_SHOWN
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _first_place(text: str, words: list[str]) -> int | None:
    """Of the first of the words. Where the text has it twice, the other text has one, so it is the last that shows."""
    if not words:
        return None
    uses = re.finditer(rf"(?<!\w){re.escape(words[0])}(?!\w)", " ".join(text.split()), re.IGNORECASE)
    return max((use.start() for use in uses), default=None)


def _excerpts(text: str, match: str) -> list[str]:
    """Each where it differs. One that has no word of its own is shown at the other's place."""
    places = [_first_place(*side) for side in zip((text, match), unshared(text, match))]
    excerpts = []
    for side, place, other_place in zip((text, match), places, reversed(places)):
        start = (other_place or 0) if place is None else place
        excerpts.append(_short(side, start - CHARACTERS_BEFORE))
    return excerpts


def _largest_rows(repeats: pd.DataFrame) -> list[list[str]]:
    groups = repeats.groupby("group")["kept_text"].agg(["first", "size"])
    largest = groups.sort_values("size", ascending=False, kind="stable").head(SHOWN)
    return [[str(group), _short(text), f"{size:,}"] for group, text, size in largest.itertuples()]


def _review_rows(reviews: pd.DataFrame) -> list[list[str]]:
    rows = []
    for review in reviews.head(SHOWN).itertuples():
        text, match_text = _excerpts(review.text, review.match_text)
        rows.append([str(review.row), text, f"{review.probability:.2f}"])
        rows.append([str(review.match_row), match_text, "its match"])
    return rows


@dataclass(eq=False)
class Deduplicated:
    """What `dedupe` found. It prints as its counts, its largest groups and the first rows to review.

    Args:
        table: Every row and column of the input, with `group`, `keep`, `probability`, `verdict`, `match_row`,
            `match_text`, `difference` and `decision`. With `onto`, that table and the rows that are new.
        groups: The evidence: a row for each repeat, with its `group`, `row` (from 1), `text`, `probability` and
            `difference`, and the `kept_row` and `kept_text` that it repeats.
        threshold: The least probability of a repeat.
        reviews: The same for the rows that await review, the likeliest first, with `match_row` and `match_text`.
    """

    table: pd.DataFrame
    groups: pd.DataFrame
    threshold: float
    reviews: pd.DataFrame = field(default_factory=pd.DataFrame)
    _job: Job = field(init=False, repr=False)
    _verdicts: RowVerdicts = field(init=False, repr=False)

    @property
    def kept(self) -> pd.DataFrame:
        """The rows of `table` that are no repeats. Those that await review are among them."""
        return self.table[self.table["keep"].to_numpy()]

    def cut(self, threshold: float) -> "Deduplicated":
        """Group again, with no text encoded again and no pair judged twice.

        Args:
            threshold: A higher or a lower one.

        Returns:
            What `dedupe` gives at that threshold.

        Raises:
            ParmexError: The threshold is not above 0 and up to 1.
        """
        thresholds.check(threshold)
        return result_of(self._job, self._job.verdicts(self._verdicts.sheet.reopened(), threshold))

    def decide(self, decisions: Mapping[int, str]) -> "Deduplicated":
        """Take a person's word on some rows, as the column `decision` would, with nothing judged again.

        Args:
            decisions: For a `row` of `reviews` or `groups`, whether it and its match are the "same" or "different".

        Returns:
            A new result. This one stays as it is.

        Raises:
            ParmexError: A row has no match, or a decision is not known or contradicts others.
        """
        return result_of(self._job, self._verdicts.decided(decisions))

    def write(self, out: files.StrPath, drop: bool = False, marked: bool = True) -> None:
        """Write the table, as `dedupe` does with `out`.

        Args:
            out: A file that ends with .csv, .tsv, .jsonl, .json, .parquet or .xlsx.
            drop: Write only the kept rows.
            marked: Add our columns. A table that came with them has them rewritten in any case.

        Raises:
            ParmexError: The file is an input, or cannot be written.
        """
        tables.check_output(out, self._job.inputs)
        self._verdicts.sheet.output.check_output(out, drops=drop)
        self._job.write(self._verdicts, out, drop, marked)

    def _counts(self) -> str:
        group_count = self.groups["group"].nunique()
        groups = "1 group" if group_count == 1 else f"{group_count:,} groups"
        counts = (
            f"Repeats: {len(self.groups):,}, in {groups}, at a threshold of {self.threshold:g}. "
            f"Rows kept: {int(self.table['keep'].sum()):,}"
        )
        empty_count = int(self.table["group"].isna().sum())
        if not empty_count:
            return f"{counts}."
        verb = "is" if empty_count == 1 else "are"
        return f"{counts}, of which {empty_count:,} {verb} empty."

    def _review_blocks(self) -> list[layout.Block]:
        if self.reviews.empty:
            return ["No row awaits review."]
        waiting = "1 row awaits" if len(self.reviews) == 1 else f"{len(self.reviews):,} rows await"
        advice = "Write same or different under decision, and run dedupe on that file. Until then, they are kept."
        table = layout.PrintedTable("The likeliest", ["Row", "Text", "Probability"], _review_rows(self.reviews), 2)
        return [f"{waiting} review. {advice}", table]

    def __str__(self) -> str:
        blocks: list[layout.Block] = [self._counts()]
        if len(self.groups):
            largest = _largest_rows(self.groups)
            blocks.append(layout.PrintedTable("The largest groups", ["Group", "Kept", "Repeats"], largest, 2))
        return layout.as_text(blocks + self._review_blocks())


def result_of(job: Job, verdicts: RowVerdicts) -> Deduplicated:
    is_written = verdicts.is_written(drop=False)
    table = verdicts.sheet.output.with_columns(verdicts.columns(is_written), verdicts.sheet.replaced)
    repeats = verdicts.evidence(marks.REPEAT, "kept").sort_values(["group", "row"], ignore_index=True)
    reviews = verdicts.evidence(marks.REVIEW, "match")
    reviews = reviews.sort_values(["probability", "row"], ascending=[False, True], ignore_index=True)
    result = Deduplicated(table[is_written], repeats, verdicts.grouping.threshold, reviews)
    result._job = job
    result._verdicts = verdicts
    return result
