"""Writes the two reference pages, from the docstrings and from the command's parser: `make reference`."""

import argparse
import importlib
import inspect
import re
from pathlib import Path

from parmex_cli import arguments

PACKAGES = ("parmex_baselines", "parmex_dataset", "parmex_metrics", "parmex_hub", "parmex_app")
MADE = "`make reference` writes this page from {}."


def _call(name, function):
    """Without annotations, which the docstring says in words."""
    signature = inspect.signature(function)
    parameters = []
    for parameter in signature.parameters.values():
        if parameter.name != "self" and not parameter.name.startswith("_"):
            parameters.append(parameter.replace(annotation=parameter.empty))
    plain = signature.replace(parameters=parameters, return_annotation=signature.empty)
    return f"`{name}{plain}`"


def _one_line(text):
    return " ".join(text.split())


def _described(value):
    summary, *sections = re.split(r"\n\n(Args|Attributes|Returns|Raises):\n", inspect.getdoc(value))
    yield _one_line(summary)
    titles = sections[::2]
    texts = sections[1::2]
    for title, text in zip(titles, texts):
        items = [_one_line(item) for item in re.split(r"\n(?= {4}\w+: )", text)]
        if title == "Attributes":
            yield "Attributes:"
        if title in ("Args", "Attributes"):
            yield "\n".join(re.sub(r"^(\w+):", r"- `\1`:", item) for item in items)
        elif title == "Returns":
            yield f"Returns: {' '.join(items)}"
        else:
            yield re.sub(r"^(\w+):", r"Raises `\1`:", items[0])


def _unwrapped(member):
    """The function behind a class method, a static method or a cached property."""
    if hasattr(member, "__func__"):
        return member.__func__
    return getattr(member, "func", member)


def _declared(public_class):
    """With what it inherits from the other classes of its package."""
    package = public_class.__module__.rpartition(".")[0]
    members = {}
    for base in reversed(public_class.__mro__):
        if base.__module__.rpartition(".")[0] == package:
            members |= vars(base)
    return members


def _members(class_name, public_class):
    for name, member in _declared(public_class).items():
        if name.startswith("_"):
            continue
        member = _unwrapped(member)
        if inspect.isfunction(member):
            yield f"#### `{class_name}.{name}`"
            yield _call(name, getattr(public_class, name))
            yield from _described(member)
        elif isinstance(member, property):
            yield f"#### `{class_name}.{name}`"
            yield from _described(member)


def _functions_first(name):
    return not name.islower(), name


def python_page():
    yield "# Python reference"
    yield MADE.format("the docstrings")
    for package_name in PACKAGES:
        package = importlib.import_module(package_name)
        yield f"## `{package_name}`"
        yield package.__doc__
        for name in sorted(package.__all__, key=_functions_first):
            value = getattr(package, name)
            if inspect.isfunction(value):
                yield f"### `{name}`"
                yield _call(name, value)
                yield from _described(value)
            elif inspect.isclass(value):
                yield f"### `{name}`"
                yield from _described(value)
                yield from _members(name, value)


def _commands(parser):
    """The parsers that have no subcommands."""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from _commands(command)
            return
    yield parser


def _row(action):
    words = list(action.option_strings)
    if action.choices:
        words.append(", ".join(action.choices))
    elif action.metavar:
        words.append(action.metavar)
    elif action.nargs != 0:
        words.append(action.dest.upper())
    usage = " ".join(words)
    required = "yes" if action.required else ""
    return f"| `{usage}` | {required} | {action.help or ''} |"


def commands_page():
    yield "# Command reference"
    yield MADE.format("the parser. Bad input exits with 2 and one message")
    for command in _commands(arguments.parser()):
        rows = [_row(action) for action in command._actions if action.dest != "help"]
        yield f"## `{command.prog}`"
        yield command.description
        yield "\n".join(["| Argument | Required | Meaning |", "| --- | --- | --- |", *rows])


def pages():
    folder = Path(__file__).parent
    return {
        folder / "python.md": "\n\n".join(python_page()) + "\n",
        folder / "commands.md": "\n\n".join(commands_page()) + "\n",
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
