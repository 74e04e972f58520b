"""The Python reference is written from the docstrings, so each must be whole."""

import dataclasses
import importlib
import inspect
import re

import pytest

from parmex_metrics import ParmexError

PACKAGES = ("parmex_metrics", "parmex_dataset", "parmex_baselines", "parmex_hub", "parmex_app", "parmex_cli")


def documented():
    for package in map(importlib.import_module, PACKAGES):
        for name, value in ((name, getattr(package, name)) for name in package.__all__):
            if inspect.isfunction(value) or inspect.isclass(value):
                yield pytest.param(value, id=name)
            for member in vars(value) if inspect.isclass(value) else ():
                attribute = getattr(value, member, None)
                if member[0] != "_" and (inspect.isroutine(attribute) or isinstance(attribute, property)):
                    yield pytest.param(attribute, id=f"{name}.{member}")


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
