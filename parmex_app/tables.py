"""Cleaning a table: its preview, what `dedupe` found, and a person's decisions on the doubtful pairs."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import parmex_baselines
from parmex_baselines import Deduplicated
from parmex_files import tables
from parmex_metrics import ParmexError

from .work import Worker

SAME, DIFFERENT, UNSURE = "same", "different", "unsure"
WRITTEN_AS_THEY_CAME = (".csv", ".tsv", ".jsonl", ".json", ".parquet")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
Pair = tuple[int, int]  # a row and its match


class Choices(NamedTuple):
    text_place: int
    same_places: tuple[int, ...] = ()
    fast: bool = False


def _preview(upload: str | None) -> tables.Preview:
    if upload is None:
        raise ParmexError("Give a table.")
    return tables.preview(upload)


class Review:
    """`decisions` is in the order that they were taken, and may have pairs that only another search brought up."""

    def __init__(self, found: Deduplicated, decisions: dict[Pair, str]) -> None:
        self.found = found
        self.doubts = {(doubt["row"], doubt["match_row"]): doubt for doubt in found.reviews.to_dict("records")}
        self._decisions = decisions

    @property
    def decisions(self) -> dict[Pair, str]:
        return {pair: decision for pair, decision in self._decisions.items() if pair in self.doubts}

    @property
    def next_pair(self) -> Pair | None:
        return next((pair for pair in self.doubts if pair not in self._decisions), None)

    @property
    def dropped_count(self) -> int:
        return len(self.found.groups) + list(self.decisions.values()).count(SAME)

    def decide(self, pair: Pair | None, decision: str) -> None:
        if pair is not None and pair in self.doubts:
            self._decisions[pair] = decision

    def undo(self) -> None:
        last_pair = next(reversed(self.decisions), None)
        if last_pair:
            del self._decisions[last_pair]

    def write(self, path: Path, is_clean: bool, decision_words: dict[str, str]) -> None:
        decided = {row: decision_words[word] for (row, _), word in self.decisions.items() if word != UNSURE}
        self.found.decide(decided).write(path, drop=is_clean, marked=not is_clean)


class TableCleaning:
    def __init__(self) -> None:
        self.worker = Worker()
        self.upload: str | None = None
        self.preview: tables.Preview | None = None
        self.choices = Choices(0)
        self.review: Review | None = None
        # An upload's path has the hash of its content, so the same file finds its decisions again.
        self._decisions: dict[tuple[Any, ...], dict[Pair, str]] = defaultdict(dict)

    def _show(self, preview: tables.Preview | None) -> None:
        self.preview = preview
        self.choices = Choices(preview.likeliest_place if preview else 0)

    def open(self, upload: str | None, sheet: str | None = None) -> None:
        if upload != self.upload:  # a sheet that cannot be read must leave the others to choose from
            self.preview = None
        self.upload = upload
        self.review = None
        self.worker.start(lambda: tables.preview(upload, sheet) if upload else None, self._show)

    def start(self, choices: Choices) -> None:
        preview = self.preview
        if preview is None:  # opening it again says why
            self.worker.start(partial(_preview, self.upload), self._show)
            return
        self.choices = choices
        self.review = None
        decisions = self._decisions[self.upload, preview.sheet_name, choices.text_place]
        search = partial(
            parmex_baselines.dedupe,
            self.upload,
            sheet=preview.sheet_name,
            columns=preview.choice_of(choices.text_place),
            same=[preview.name_of(place) for place in choices.same_places],
            fast=choices.fast,
        )

        def keep(found: Deduplicated) -> None:
            self.review = Review(found, decisions)

        self.worker.start(search, keep)

    def output_name(self, ending: str) -> str:
        upload = Path(self.upload or "")
        suffix = upload.suffix.lower()
        if suffix not in WRITTEN_AS_THEY_CAME:
            suffix = ".xlsx" if suffix in WORKBOOKS else ".csv"
        return f"{upload.stem}-{ending}{suffix}"
