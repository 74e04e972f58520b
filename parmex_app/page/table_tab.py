"""The tab that cleans a table."""

from functools import partial

import gradio

from ..desk import Desk
from ..language import Language
from ..review import DIFFERENT, SAME, UNSURE, Pair
from ..tables import Choices
from .tab import EXAMPLES, Tab, Updates


class TableTab(Tab):
    def __init__(self, desk: Desk, language: Language) -> None:
        self.cleaning = desk.cleaning
        super().__init__(desk, language, self.cleaning.worker, desk.pair_check.system)
        gradio.HTML(language.html("paragraph", language["about_table"]))
        self.drop = gradio.File(label=language["table"], height=150)
        self._add_choices()
        self.add_controls(language["search"])
        self._add_review()
        self.choices = [self.column, self.same, self.fast]
        self.shown = [self.drop, self.choosing, self.sheet, *self.choices, self.preview, self.result]
        self.shown += self.of_the_pair

        self.on(self.drop.upload, self.cleaning.open, [self.drop])
        self.on(self.drop.clear, partial(self.cleaning.open, None))
        self.on(self.sheet.input, self._open_sheet, [self.sheet])
        changes = [choice.input for choice in self.choices]
        shown = [self.preview, self.result]
        gradio.on(changes, self._choose, self.choices, shown, show_progress="hidden", trigger_mode="always_last")
        self.offer(self.clean_button, partial(self._write, "clean"))
        self.offer(self.marked_button, partial(self._write, "marked"))
        self.connect(self._start, self.choices, self._start_example)

    def _add_choices(self) -> None:
        language = self.language
        with gradio.Column(visible=False) as self.choosing:
            with gradio.Row():
                self.sheet = gradio.Dropdown(label=language["sheet"], filterable=False, interactive=True)
                self.column = gradio.Dropdown(label=language["column"], filterable=False, interactive=True)
                self.same = gradio.Dropdown(label=language["same_in"], multiselect=True, interactive=True)
            self.preview = gradio.HTML()
            self.fast = gradio.Checkbox(label=language["fast"], container=False, interactive=True)

    def _add_review(self) -> None:
        language = self.language
        with gradio.Column(visible=False, elem_id="review") as self.result:
            self.pair = gradio.State()  # the one that this window shows, which a key then decides
            self.doubt = gradio.HTML()
            with gradio.Row(elem_classes="buttons"):
                self.deciding = {word: self._key_button(word) for word in (SAME, DIFFERENT, UNSURE)}
                self.undo_button = self._key_button("undo")
            with gradio.Row(elem_classes="buttons"):
                self.clean_button = gradio.Button(language["download_clean"], variant="primary")
                self.marked_button = gradio.Button(language["download_marked"])
            self.dropped = gradio.HTML()
            self.repeats_button = gradio.Button(language["ask_about_repeats"], size="md")
        self.of_the_pair = [self.pair, self.doubt, *self.deciding.values(), self.undo_button]
        self.of_the_pair += [self.dropped, self.repeats_button]
        self.repeats_button.click(self._ask_about_repeats, outputs=self.of_the_pair, show_progress="hidden")
        for word, button in self.deciding.items():
            button.click(partial(self._decide, word), self.pair, self.of_the_pair, show_progress="hidden")
        self.undo_button.click(self._undo, outputs=self.of_the_pair, show_progress="hidden")

    def _key_button(self, action: str) -> gradio.Button:
        label, key = self.language["keys"][action]
        return gradio.Button(f"{label} ({key.upper()})", elem_classes=f"key-{key}", min_width=130)

    def _open_sheet(self, sheet: str) -> None:
        self.cleaning.open(self.cleaning.upload, sheet)

    def _choose(self, text_place: int | None, same_places: list[int] | None, fast: bool) -> list[object]:
        self.cleaning.choose(Choices(text_place or 0, tuple(same_places or ()), fast))
        return [self._preview(text_place or 0), gradio.Column(visible=self.cleaning.review is not None)]

    def _start(self, text_place: int | None, same_places: list[int] | None, fast: bool) -> None:
        self.cleaning.start(Choices(text_place or 0, tuple(same_places or ()), fast))

    def _start_example(self) -> None:
        self.cleaning.open(str(EXAMPLES / "preguntas.csv"))
        self.worker.run.is_over.wait()
        self.cleaning.start(self.cleaning.choices)

    def _decide(self, decision: str, pair: Pair | None) -> Updates:
        if self.cleaning.review:
            self.cleaning.review.decide(pair, decision)
        return self._the_pair()

    def _undo(self) -> Updates:
        if self.cleaning.review:
            self.cleaning.review.undo()
        return self._the_pair()

    def _ask_about_repeats(self) -> Updates:
        if self.cleaning.review:
            self.cleaning.review.asks_about_repeats = True
        return self._the_pair()

    def _write(self, kind: str) -> str | None:
        if self.cleaning.review is None:
            return None
        name = self.cleaning.output_name(self.language["endings"][kind])
        self.cleaning.review.write(self.desk.downloads / name, kind == "clean", self.language["decisions"])
        return name

    def _preview(self, text_place: int) -> str:
        return self.language.html("preview", self.cleaning.preview, text_place)

    def _the_pair(self) -> Updates:
        review = self.cleaning.review
        pair = review.next_pair if review else None
        updates: Updates = {button: gradio.Button(interactive=pair is not None) for button in self.deciding.values()}
        updates[self.undo_button] = gradio.Button(interactive=bool(review and review.decisions))
        if review:
            updates[self.repeats_button] = gradio.Button(visible=bool(review.repeats) and not review.asks_about_repeats)
            updates[self.doubt] = self.language.html("doubt", review)
            updates[self.dropped] = self.language.html("dropped", review.dropped)
        return updates | {self.pair: pair}

    def _the_choices(self) -> Updates:
        preview = self.cleaning.preview
        updates = {self.choosing: gradio.Column(visible=preview is not None)}
        if preview is None:
            return updates
        text_place, same_places, fast = self.cleaning.choices
        unnamed = self.language["unnamed"]
        columns = [(name.strip() or unnamed.format(place + 1), place) for place, name in enumerate(preview.header)]
        sheets = list(preview.sheet_names)
        return updates | {
            self.sheet: gradio.Dropdown(choices=sheets, value=preview.sheet_name, visible=len(sheets) > 1),
            self.column: gradio.Dropdown(choices=columns, value=text_place),
            self.same: gradio.Dropdown(choices=columns, value=list(same_places), visible=len(columns) > 1),
            self.fast: fast,
            self.preview: self._preview(text_place),
        }

    def inputs(self) -> Updates:
        return {self.drop: self.cleaning.upload}

    def results(self) -> Updates:
        updates = {self.result: gradio.Column(visible=self.cleaning.review is not None)}
        return updates | self._the_choices() | self._the_pair()
