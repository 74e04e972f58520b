"""A program written against a release keeps working. Lines are added to the list, and never taken from it."""

import dataclasses
import importlib
import inspect
import re

import pytest

import public_interface
from conftest import ROOT
from parmex_metrics import ParmexError

LISTED = set((ROOT / "tests" / "data" / "public-interface.txt").read_text(encoding="utf-8").splitlines())


@pytest.fixture(scope="module")
def present():
    return set(public_interface.lines())


def test_no_name_argument_command_or_flag_has_gone(present):
    assert sorted(line for line in LISTED - present if " requires " not in line) == []


def test_nothing_that_was_released_requires_more(present):
    required = [line.partition(" requires ")[0] for line in present - LISTED if " requires " in line]
    assert [name for name in required if name in LISTED or f"{name}()" in LISTED] == []


def test_what_is_new_is_listed(present):
    assert sorted(present - LISTED) == []


def documented():
    for package in map(importlib.import_module, public_interface.PACKAGES):
        for name, value in ((name, getattr(package, name)) for name in package.__all__):
            if inspect.isfunction(value) or inspect.isclass(value):
                yield pytest.param(value, id=name)
            for member in vars(value) if inspect.isclass(value) else ():
                own = getattr(value, member, None)
                if member[0] != "_" and (inspect.isroutine(own) or isinstance(own, property)):
                    yield pytest.param(own, id=f"{name}.{member}")


@pytest.mark.parametrize("thing", list(documented()))
def test_the_docstring_gives_arguments_result_and_errors(thing):
    summary, *rest = re.split(r"^(Args|Attributes|Returns|Raises):$", inspect.cleandoc(thing.__doc__), flags=re.M)
    sections = dict(zip(rest[::2], rest[1::2]))
    assert summary.strip().endswith(".")
    if isinstance(thing, property) or thing is ParmexError:
        return
    signature = inspect.signature(thing)
    arguments = [name for name in signature.parameters if name != "self"]
    assert re.findall(r"^    (\w+): ", sections.get("Args", ""), re.M) == arguments
    assert ("Returns" in sections) == (inspect.isroutine(thing) and signature.return_annotation is not None)
    assert ("Raises" in sections) == bool(arguments and not dataclasses.is_dataclass(thing))
