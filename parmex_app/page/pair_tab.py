"""The tab that compares two texts."""

from functools import partial

import gradio

from ..desk import Desk
from ..language import Language
from .tab import Tab, Updates

EXAMPLE = ("El envío es gratis en compras de más de 500 pesos.", "Si compras más de 800 pesos, no pagas el envío.")


class PairTab(Tab):
    def __init__(self, desk: Desk, language: Language) -> None:
        self.check = desk.pair_check
        super().__init__(desk, language, self.check.worker, self.check.system)
        gradio.HTML(language.html("paragraph", language["about_pair"]))
        with gradio.Row():
            self.boxes = [gradio.Textbox(label=label, lines=4, min_width=260) for label in language["texts"]]
        self.add_controls(language["compare"])
        self.verdict = gradio.HTML()
        self.shown = [*self.boxes, self.verdict]

        self.connect(self.check.start, self.boxes, partial(self.check.start, *EXAMPLE))

    def inputs(self) -> Updates:
        return dict(zip(self.boxes, self.check.texts))

    def results(self) -> Updates:
        comparison = self.check.comparison
        return {self.verdict: self.language.html("verdict", comparison, self.check.texts) if comparison else ""}
