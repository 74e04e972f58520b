"""Checking a class: its files, its report, and the matches that the teacher dismissed."""

import shutil
import threading
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import parmex_baselines
from parmex_baselines import Reused
from parmex_metrics import ParmexError

from .work import Worker


class ClassFiles(NamedTuple):
    essays: Sequence[str] = ()
    readings: Sequence[str] = ()
    templates: Sequence[str] = ()
    students: str = "auto"


def _reuse(files: ClassFiles) -> Reused:
    # An upload loses its folder, so nothing would tell whose each of two namesakes is.
    for uploads in (files.essays, files.readings, files.templates):
        for name, count in Counter(Path(upload).name for upload in uploads).items():
            if count > 1:
                raise ParmexError(f"Two files are called {name}. Remove or rename one, or zip their folders.")
    return parmex_baselines.reuse(files.essays, files.readings, template=files.templates, students=files.students)


class ClassCheck:
    def __init__(self, folder: Path) -> None:
        self.report = folder / "report"
        self.report_lock = threading.RLock()  # the folder is replaced as a whole
        self.worker = Worker()
        self.system = parmex_baselines.load("rewrite", fast=True)  # what `reuse` runs, to ask what it will download
        self.files = ClassFiles()
        self.checked: Reused | None = None
        self.count = 0  # of the checks so far
        self.dismissed: set[str] = set()  # an id holds in every run, so they outlast adding a reading

    def _write(self, checked: Reused) -> None:
        ids = {*checked.passages["id"], *checked.reviews["id"]}
        with self.report_lock:
            checked.dismiss(self.dismissed & ids).write(self.report)
            self.checked = checked

    def start(self) -> None:
        self.checked = None
        self.count += 1
        self.worker.start(partial(_reuse, self.files), self._write)

    def set_dismissed(self, match_id: str, is_dismissed: bool) -> None:
        with self.report_lock:
            self.dismissed = self.dismissed | {match_id} if is_dismissed else self.dismissed - {match_id}
            if self.checked is not None:
                self._write(self.checked)

    def pack(self, archive: Path) -> None:
        with self.report_lock:
            shutil.make_archive(str(archive.with_suffix("")), "zip", self.report)
