"""Writes the two reference pages, from the docstrings and from the command's parser: `make reference`."""

import argparse
import importlib
import inspect
import re
from pathlib import Path

from parmex_cli import arguments

PACKAGES = ("parmex_baselines", "parmex_dataset", "parmex_metrics", "parmex_hub")
MADE = "`make reference` writes this page from {}."


def _call(name, function):
    """Without annotations, which the docstring says in words."""
    signature = inspect.signature(function)
    parameters = [own.replace(annotation=own.empty) for own in signature.parameters.values() if own.name != "self"]
    shown = [own for own in parameters if not own.name.startswith("_")]
    return f"`{name}{signature.replace(parameters=shown, return_annotation=signature.empty)}`"


def _described(value):
    summary, *sections = re.split(r"\n\n(Args|Returns|Raises):\n", inspect.getdoc(value))
    yield " ".join(summary.split())
    for title, text in zip(sections[::2], sections[1::2]):
        items = [" ".join(item.split()) for item in re.split(r"\n(?= {4}\w+: )", text)]
        if title == "Args":
            yield "\n".join(re.sub(r"^(\w+):", r"- `\1`:", item) for item in items)
        else:
            yield f"{title}: {' '.join(items)}" if title == "Returns" else re.sub(r"^(\w+):", r"Raises `\1`:", items[0])


def _members(name, kind):
    for member, value in vars(kind).items():
        value = getattr(value, "__func__", getattr(value, "func", value))
        if not member.startswith("_") and (inspect.isfunction(value) or isinstance(value, property)):
            yield f"#### `{name}.{member}`"
            yield from [] if isinstance(value, property) else [_call(member, getattr(kind, member))]
            yield from _described(value)


def python_page():
    yield from ("# Python reference", MADE.format("the docstrings. These names keep working in later releases"))
    for package in map(importlib.import_module, PACKAGES):
        yield from (f"## `{package.__name__}`", package.__doc__)
        for name in sorted(package.__all__, key=lambda name: (not name.islower(), name)):
            value = getattr(package, name)
            if inspect.isfunction(value):
                yield from (f"### `{name}`", _call(name, value), *_described(value))
            elif inspect.isclass(value):
                yield from (f"### `{name}`", *_described(value), *_members(name, value))


def _commands(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            yield from (own for command in action.choices.values() for own in _commands(command))
            return
    yield parser


def _row(action):
    value = ", ".join(action.choices or ()) or action.metavar or action.dest.upper() * (action.nargs != 0)
    name = " ".join(filter(None, [*action.option_strings, value]))
    return f"| `{name}` | {'yes' if action.required else ''} | {action.help or ''} |"


def commands_page():
    yield from ("# Command reference", MADE.format("the parser. Bad input exits with 2 and one message"))
    for command in _commands(arguments.parser()):
        rows = [_row(action) for action in command._actions if action.dest != "help"]
        table = ["| Argument | Required | Meaning |", "| --- | --- | --- |", *rows]
        yield from (f"## `{command.prog}`", command.description, "\n".join(table))


def pages():
    made = {"python.md": python_page(), "commands.md": commands_page()}
    return {Path(__file__).with_name(name): "\n\n".join(blocks) + "\n" for name, blocks in made.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
