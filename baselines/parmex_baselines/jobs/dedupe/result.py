"""The result of `dedupe`."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from parmex_metrics.support import layout

SHOWN = 5
CHARACTERS_SHOWN = 70


def _short(text: str) -> str:
    text = " ".join(text.split())
    if len(text) <= CHARACTERS_SHOWN:
        return text
    return f"{text[: CHARACTERS_SHOWN - 1]}…"


def _largest_rows(sizes: pd.Series, weakest: pd.DataFrame) -> list[list[str]]:
    rows = []
    for group, size in sizes.nlargest(SHOWN).items():
        kept_text = weakest.at[group, "kept_text"]
        rows.append([str(group), _short(kept_text), f"{size:,}"])
    return rows


def _doubtful_rows(weakest: pd.DataFrame) -> list[list[str]]:
    rows = []
    for repeat in weakest.query("probability < 1").head(SHOWN).itertuples():
        rows.append([str(repeat.Index), _short(repeat.kept_text), "kept"])
        rows.append(["", _short(repeat.text), f"{repeat.probability:.2f}"])
    return rows


@dataclass(eq=False)
class Deduplicated:
    """What `dedupe` found. It prints as its counts, its largest groups and its most doubtful ones.

    Args:
        table: Every row and column of the input, with `group`, `keep` and `probability` (against the kept row).
        groups: The evidence: a row for each repeat, with its `group`, `row` (from 1), `text` and `probability`, and
            the `kept_row` and `kept_text` that it repeats.
        threshold: The least probability of a repeat.
    """

    table: pd.DataFrame
    groups: pd.DataFrame
    threshold: float
    _cut: Callable[[float], "Deduplicated"] = field(init=False, repr=False)

    @property
    def kept(self) -> pd.DataFrame:
        """The rows of `table` that repeat no other."""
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
        return self._cut(threshold)

    def _counts(self, group_count: int) -> str:
        groups = "1 group" if group_count == 1 else f"{group_count:,} groups"
        counts = (
            f"Rows: {len(self.table):,}. Repeats: {len(self.groups):,}, in {groups}, at a threshold "
            f"of {self.threshold:g}. Kept: {len(self.table) - len(self.groups):,}"
        )
        empty_count = int(self.table["group"].isna().sum())
        if not empty_count:
            return f"{counts}."
        verb = "is" if empty_count == 1 else "are"
        return f"{counts}, of which {empty_count:,} {verb} empty."

    def __str__(self) -> str:
        sizes = self.groups.groupby("group").size()
        weakest_first = self.groups.sort_values("probability", kind="stable")
        weakest = weakest_first.drop_duplicates("group").set_index("group")
        blocks: list[layout.Block] = [self._counts(len(sizes))]
        largest = _largest_rows(sizes, weakest)
        if largest:
            blocks.append(layout.PrintedTable("The largest groups", ["Group", "Kept", "Repeats"], largest, 2))
        doubtful = _doubtful_rows(weakest)
        if doubtful:
            blocks.append(layout.PrintedTable("The most doubtful", ["Group", "Text", "Probability"], doubtful, 2))
        return layout.as_text(blocks)
