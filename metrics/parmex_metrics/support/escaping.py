"""Keeping users' text as text, wherever it is written."""

import re
import unicodedata

__all__ = ["from_spreadsheet", "latex", "spreadsheet", "terminal"]

LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    # At the start of a row, these would be read as options of the line break before it.
    "[": "{[}",
    "*": "{*}",
} | {character: "\\" + character for character in "&%$#_{}"}
FORMULA = r"'*\s*[=+\-@]"
NUMBER = r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?"


def terminal(text: str) -> str:
    """Control characters, direction overrides and line breaks become visible escapes."""
    hidden = ("Cc", "Cf", "Cs", "Zl", "Zp")
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in hidden else c for c in text)


def markdown(text: str) -> str:
    special = r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\."
    return re.sub(special, r"\\\g<0>", terminal(text))


def latex(text: str) -> str:
    return "".join(LATEX.get(character, character) for character in terminal(unicodedata.normalize("NFC", text)))


def spreadsheet(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a CSV cell as a formula."""
    return "'" + text if re.match(FORMULA, text) and not re.fullmatch(NUMBER, text) else text


def from_spreadsheet(text: str) -> str:
    return text[1:] if text.startswith("'") and spreadsheet(text[1:]) == text else text
