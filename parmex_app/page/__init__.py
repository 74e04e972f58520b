"""The page in one language, in Gradio. It only shows the desk, and passes on what the person does."""

from collections.abc import Callable

import gradio

from ..desk import Desk
from ..language import Language
from .class_tab import ClassTab
from .pair_tab import PairTab
from .tab import Tab
from .table_tab import TableTab

__all__ = ["page"]

TABS: dict[str, Callable[[Desk, Language], Tab]] = {"class": ClassTab, "table": TableTab, "pair": PairTab}


def page(desk: Desk, language: Language) -> gradio.Blocks:
    def remember(tab: gradio.SelectData) -> None:
        desk.open_tab = list(TABS)[tab.index]

    def leave() -> list[object]:
        desk.is_closing.set()
        return [language.html("farewell"), gradio.Column(visible=False)]

    with gradio.Blocks(title="parmex", analytics_enabled=False, fill_width=True) as blocks:
        heading = gradio.HTML(language.html("heading", desk.max_megabytes))
        with gradio.Column() as everything:
            with gradio.Tabs() as tabs:
                for name, kind in TABS.items():
                    with gradio.Tab(language["tabs"][name], id=name, elem_id=name) as tab:
                        kind(desk, language).refresh_on(blocks.load, tab.select)
            quit_button = gradio.Button(language["quit"], size="md", elem_id="quit")
        tabs.select(remember, show_progress="hidden")
        reopened = blocks.load(lambda: gradio.Tabs(selected=desk.open_tab), outputs=tabs, show_progress="hidden")
        reopened.then(None, js="() => ready()")
        quit_button.click(leave, outputs=[heading, everything], js="() => confirmed()", queue=False)
    return blocks.queue(default_concurrency_limit=None)
