"""Cleaning a table: its preview, what `dedupe` found, and a person's decisions on the doubtful pairs."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import parmex_baselines
from parmex_baselines import Deduplicated
from parmex_files import tables
from parmex_metrics import ParmexError

from .review import Pair, Review
from .work import Worker

WRITTEN_AS_THEY_CAME = (".csv", ".tsv", ".jsonl", ".json", ".parquet")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class Choices(NamedTuple):
    text_place: int
    same_places: tuple[int, ...] = ()
    fast: bool = False


def _preview(upload: str | None) -> tables.Preview:
    if upload is None:
        raise ParmexError("Give a table.")
    return tables.preview(upload)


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
        self.choices = Choices(preview.likeliest_place, preview.same_places) if preview else Choices(0)

    def open(self, upload: str | None, sheet: str | None = None) -> None:
        if upload != self.upload:  # a sheet that cannot be read must leave the others to choose from
            self.preview = None
        self.upload = upload
        self.review = None
        self.worker.start(lambda: tables.preview(upload, sheet) if upload else None, self._show)

    def choose(self, choices: Choices) -> None:
        """What was found with other choices must not be downloaded as if it were for these."""
        if choices != self.choices:
            self.worker.cancel()
            self.choices = choices
            self.review = None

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
