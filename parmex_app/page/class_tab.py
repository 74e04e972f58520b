"""The tab that checks a class."""

from typing import Any

import gradio

from ..classes import ClassFiles
from ..desk import Desk
from ..language import Language
from .tab import EXAMPLES, Tab, Updates


def _examples(folder: str) -> list[str]:
    return sorted(str(path) for path in (EXAMPLES / folder).iterdir())


class ClassTab(Tab):
    def __init__(self, desk: Desk, language: Language) -> None:
        self.check = desk.class_check
        super().__init__(desk, language, self.check.worker, self.check.system)
        gradio.HTML(language.html("paragraph", language["about_class"]))
        with gradio.Row():
            self.drops = [self._drop(role) for role in ("essays", "readings", "templates")]
        groupings = [(label, name) for name, label in language["groupings"].items()]
        self.students = gradio.Radio(groupings, value="auto", label=language["students"])
        self.add_controls(language["check"])
        with gradio.Column(visible=False) as self.result:
            with gradio.Row(elem_classes="buttons"):
                download_button = gradio.Button(language["download_report"])
            self.report = gradio.HTML()
        self.shown = [*self.drops, self.students, self.result, self.report]

        given = [*self.drops, self.students]
        self.connect(self._start, given, self._start_example)
        changes = [event for drop in self.drops for event in (drop.upload, drop.delete, drop.clear)]
        gradio.on(changes, self._remember, given, show_progress="hidden", trigger_mode="always_last")
        self.offer(download_button, self._pack)

    def _drop(self, role: str) -> gradio.File:
        return gradio.File(label=self.language[role], file_count="multiple", height=190, min_width=260, elem_id=role)

    def _remember(self, essays: list[str], readings: list[str], templates: list[str], students: str) -> None:
        self.check.files = ClassFiles(essays or [], readings or [], templates or [], students)

    def _start(self, *given: Any) -> None:
        self._remember(*given)
        self.check.start()

    def _start_example(self) -> None:
        self._start(_examples("essays"), _examples("readings"), _examples("templates"), "auto")

    def _pack(self) -> str | None:
        if self.check.checked is None:
            return None
        name = self.language["report_file"]
        self.check.pack(self.desk.downloads / name)
        return name

    def inputs(self) -> Updates:
        *uploads, students = self.check.files
        return {drop: list(paths) or None for drop, paths in zip(self.drops, uploads)} | {self.students: students}

    def results(self) -> Updates:
        is_checked = self.check.checked is not None
        # The frame loads anew only when its address changes.
        frame = self.language.html("report", self.desk.root, self.check.count) if is_checked else ""
        return {self.result: gradio.Column(visible=is_checked), self.report: frame}
