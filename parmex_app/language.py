"""The page's words in one language, and its pieces of HTML, in which users' text stays text."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from parmex_metrics import ParmexError

from .messages import translated

DATA = Path(__file__).parent / "data"
CODES = ("es", "en")


def marked(text: str, words: Iterable[str]) -> Markup:
    """With each of the words in a <mark>, wherever it stands whole."""
    longest_first = sorted(filter(None, words), key=len, reverse=True)
    patterns = [re.escape(word).replace(r"\ ", r"\s+") for word in longest_first]
    if not patterns:
        return escape(text)
    # Digits and letters part each other, as in 500ml.
    edge = r"(?!(?<=[^\W\d_])[^\W\d_]|(?<=\d)\d)"
    pieces = re.split(f"{edge}({'|'.join(patterns)}){edge}", text, flags=re.IGNORECASE)
    pieces[1::2] = [Markup("<mark>{}</mark>").format(word) for word in pieces[1::2]]
    return Markup().join(pieces)


class Language:
    def __init__(self, code: str, folder: Path) -> None:
        self.code = code
        self.texts = json.loads((DATA / "texts.json").read_bytes())[code]
        self._upload_folders = re.compile(re.escape(str(folder)) + r"[/\\](?:uploads[/\\]\w+|downloads)[/\\]")
        loader = jinja2.FileSystemLoader(DATA)
        self._templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
        self._templates.filters |= {"marked": marked, "message": self.message, "cause": self.cause}
        self._templates.globals["t"] = self.texts

    def __getitem__(self, name: str) -> Any:
        return self.texts[name]

    def html(self, macro: str, *arguments: Any) -> str:
        return str(getattr(self._templates.get_template("pieces.html").module, macro)(*arguments))

    def message(self, english: str) -> str:
        """One of the library's, with a file known by its name alone. It is empty if the page says it in its own way."""
        english = self._upload_folders.sub("", english)
        message = translated(english, self.code)
        return self["untranslated"].format(english) if message is None else message

    def cause(self, error: Exception) -> str:
        return self.message(str(error)) if isinstance(error, ParmexError) else self["unexpected"]
