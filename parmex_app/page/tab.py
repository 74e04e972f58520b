"""What the tabs share: the buttons that start and cancel a run, its progress and messages, and downloads."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from urllib.parse import quote

import gradio

from parmex_baselines import System

from ..desk import Desk
from ..language import DATA, Language
from ..work import Worker

EXAMPLES = DATA / "examples"
REFRESH = 0.4  # seconds
Updates = dict[Any, Any]  # by component
Trigger = Callable[..., Any]  # an event, such as a button's `click`


class Tab(ABC):
    """A subclass lays out its components, with `add_controls` among them, lists the rest in `shown`, and `connect`s."""

    shown: Sequence[Any]

    def __init__(self, desk: Desk, language: Language, worker: Worker, system: System) -> None:
        self.desk = desk
        self.language = language
        self.worker = worker
        self.system = system  # only to ask what it will download

    def add_controls(self, label: str) -> None:
        with gradio.Row(elem_classes=["buttons", "controls"]):
            self.start_button = gradio.Button(label, variant="primary")
            self.example_button = gradio.Button(self.language["example"])
            self.cancel_button = gradio.Button(self.language["cancel"], variant="stop", visible=False)
        self.status = gradio.HTML()
        self.address = gradio.Textbox(visible="hidden")
        self.cancel_button.click(self.worker.cancel, queue=False)

    @abstractmethod
    def inputs(self) -> Updates:
        """What the person last gave."""

    @abstractmethod
    def results(self) -> Updates: ...

    @property
    def _outputs(self) -> list[Any]:
        return [self.start_button, self.example_button, self.cancel_button, self.status, *self.shown]

    def _status(self) -> str:
        return self.language.html("status", self.worker.run, self.system.pending_downloads())

    def _controls(self, is_running: bool) -> Updates:
        return {
            self.start_button: gradio.Button(interactive=not is_running),
            self.example_button: gradio.Button(interactive=not is_running),
            self.cancel_button: gradio.Button(visible=is_running),
            self.status: self._status(),
        }

    def _follow(self) -> Iterator[Updates]:
        inputs = self.inputs()  # only at first, or they would undo what the person changes during a run
        if not self.worker.run.is_over.wait(REFRESH):
            yield self._controls(is_running=True) | inputs | self.results()
            inputs = {}
            while not self.worker.run.is_over.wait(REFRESH):
                yield {self.status: self._status()}
        yield self._controls(is_running=False) | inputs | self.results()

    def _follow_from(self, trigger: Trigger) -> Any:
        return trigger(self._follow, outputs=self._outputs, show_progress="hidden")

    def refresh_on(self, load: Trigger, select: Trigger) -> None:
        self._follow_from(load)
        select(self._status, outputs=self.status, show_progress="hidden")  # another tab may have downloaded its model

    def on(self, trigger: Trigger, start: Callable[..., None], inputs: Sequence[Any] = ()) -> Any:
        return self._follow_from(trigger(start, list(inputs), queue=False).then)

    def connect(self, start: Callable[..., None], inputs: Sequence[Any], start_example: Callable[[], None]) -> None:
        runs = [self.on(self.start_button.click, start, inputs), self.on(self.example_button.click, start_example)]
        for run in runs:
            run.then(None, js="() => showResult()")

    def offer(self, button: gradio.Button, write: Callable[[], str | None]) -> None:
        """`write` puts a file among the desk's downloads, and returns its name, or None if there is no result."""

        def download() -> str:
            names: list[str | None] = [None]
            if self.worker.run.is_over.is_set():  # or another window has started a job
                self.worker.start(write, names.append)
                self.worker.run.is_over.wait()
            return f"{self.desk.root}/downloads/{quote(names[-1])}" if names[-1] else ""

        written = button.click(download, outputs=self.address, show_progress="hidden")
        written.then(None, self.address, js="(address) => download(address)")
        self._follow_from(written.then)
