"""Checking a class: its files, its report, and the matches that the teacher dismissed."""

import shutil
import tempfile
import threading
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import parmex_baselines
from parmex_baselines import Reused

from .work import Worker


class ClassFiles(NamedTuple):
    essays: Sequence[str] = ()
    readings: Sequence[str] = ()
    templates: Sequence[str] = ()
    students: str = "auto"


class ClassCheck:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.report = folder / "report"
        self.report_lock = threading.RLock()  # the folder is replaced as a whole
        self.worker = Worker()
        self.files = ClassFiles()
        self.checked: Reused | None = None
        self.count = 0  # of the checks so far
        self.dismissed: set[str] = set()  # an id holds in every run, so they outlast adding a reading

    def _told_apart(self, uploads: Sequence[str]) -> list[Path]:
        """Files of one name would be known by their uploads' folders, which are hashes. They get numbered ones."""
        paths = [Path(upload) for upload in dict.fromkeys(uploads)]
        name_counts = Counter(path.name for path in paths)
        for place, path in enumerate(paths):
            if name_counts[path.name] > 1:
                numbered = Path(tempfile.mkdtemp(dir=self.folder), str(place + 1))
                numbered.mkdir()
                paths[place] = Path(shutil.copy(path, numbered))
        return paths

    def _reuse(self, files: ClassFiles) -> Reused:
        essays, readings, templates = map(self._told_apart, (files.essays, files.readings, files.templates))
        return parmex_baselines.reuse(essays, readings, template=templates, students=files.students)

    def _write(self, checked: Reused) -> None:
        ids = {*checked.passages["id"], *checked.reviews["id"]}
        with self.report_lock:
            checked.dismiss(self.dismissed & ids).write(self.report)
            self.checked = checked

    def start(self, files: ClassFiles) -> None:
        self.files = files
        self.checked = None
        self.count += 1
        self.worker.start(partial(self._reuse, files), self._write)

    def set_dismissed(self, match_id: str, is_dismissed: bool) -> None:
        with self.report_lock:
            self.dismissed = self.dismissed | {match_id} if is_dismissed else self.dismissed - {match_id}
            if self.checked is not None:
                self._write(self.checked)

    def pack(self, archive: Path) -> None:
        with self.report_lock:
            shutil.make_archive(str(archive.with_suffix("")), "zip", self.report)
