"""The library's errors and warnings, as the page says them.

data/messages.json has each in the library's words, in Spanish and, where those name a flag, in the page's English.
A {} is a value, which stays as it is. A {message} is another message, or a list of them.
"""

import json
import re
from functools import cache
from pathlib import Path

FIELD = re.compile(r"\{(message|)\}")


@cache
def catalogue() -> dict[str, dict[str, str]]:
    return json.loads((Path(__file__).parent / "data" / "messages.json").read_bytes())


def _listed(english: str, code: str) -> str | None:
    whole = translated(english, code)
    if whole is not None:
        return whole
    for comma in re.finditer(", ", english):
        first = translated(english[: comma.start()], code)
        rest = first and _listed(english[comma.end() :], code)
        if rest:
            return f"{first}, {rest}"
    return None


def translated(english: str, code: str) -> str | None:
    for original, wordings in catalogue().items():
        pieces = FIELD.split(original)
        match = re.fullmatch("(.*?)".join(map(re.escape, pieces[::2])), english, re.DOTALL)
        if not match:
            continue
        values = [_listed(value, code) if field else value for field, value in zip(pieces[1::2], match.groups())]
        if None not in values:
            return wordings.get(code, FIELD.sub("{}", original)).format(*values)
    return None
