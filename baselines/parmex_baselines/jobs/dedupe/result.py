"""The result of `dedupe`."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from parmex_metrics.support import layout

SHOWN, CHARACTERS_SHOWN = 5, 70


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= CHARACTERS_SHOWN else f"{text[: CHARACTERS_SHOWN - 1]}…"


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

    def __str__(self) -> str:
        repeats, empty = self.groups.groupby("group"), int(self.table["group"].isna().sum())
        groups = "1 group" if repeats.ngroups == 1 else f"{repeats.ngroups:,} groups"
        counts = (
            f"Rows: {len(self.table):,}. Repeats: {len(self.groups):,}, in {groups}, at a threshold "
            f"of {self.threshold:g}. Kept: {len(self.table) - len(self.groups):,}"
        )
        empties = f", of which {empty:,} {'is' if empty == 1 else 'are'} empty" if empty else ""
        blocks: list[layout.Block] = [f"{counts}{empties}."]
        weakest = self.groups.sort_values("probability", kind="stable").drop_duplicates("group").set_index("group")
        sizes = repeats.size().nlargest(SHOWN).items()
        if rows := [[str(group), _short(weakest.at[group, "kept_text"]), f"{size:,}"] for group, size in sizes]:
            blocks.append(layout.PrintedTable("The largest groups", ["Group", "Kept", "Repeats"], rows, 2))
        rows = []
        for own in weakest.query("probability < 1").head(SHOWN).itertuples():
            rows += [[str(own.Index), _short(own.kept_text), "kept"], ["", _short(own.text), f"{own.probability:.2f}"]]
        if rows:
            blocks.append(layout.PrintedTable("The most doubtful", ["Group", "Text", "Probability"], rows, 2))
        return layout.as_text(blocks)
