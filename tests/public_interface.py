"""Everything that a user's program may rely on, as lines of text. `python tests/public_interface.py` prints them."""

import argparse
import dataclasses
import importlib
import inspect

PACKAGES = ("parmex_metrics", "parmex_dataset", "parmex_baselines", "parmex_hub", "parmex_cli")
PLAIN = (type(None), bool, int, float, str, tuple)


def arguments(name, function):
    yield f"{name}()"
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        how = {parameter.KEYWORD_ONLY: "by name", parameter.VAR_KEYWORD: "any name"}.get(parameter.kind, f"at {place}")
        required = parameter.default is parameter.empty
        default = "" if required else f"={parameter.default!r}" if isinstance(parameter.default, PLAIN) else "=..."
        if parameter.name != "self":
            yield f"{name}({parameter.name}{default}) {how}"
            if required and parameter.kind is not parameter.VAR_KEYWORD:
                yield f"{name} requires {parameter.name}"


def members(name, kind):
    yield from arguments(name, kind)
    if dataclasses.is_dataclass(kind):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(kind) if field.name[0] != "_")
    ours = [base for base in kind.__mro__ if base.__module__.startswith("parmex_")]
    for member in {member for base in ours for member in vars(base) if not member.startswith("_")}:
        value = getattr(kind, member)
        yield from arguments(f"{name}.{member}", value) if inspect.isroutine(value) else [f"{name}.{member}"]


def names():
    for package in map(importlib.import_module, PACKAGES):
        for own in package.__all__:
            name, value = f"{package.__name__}.{own}", getattr(package, own)
            if inspect.isclass(value) and not issubclass(value, Exception):
                yield from members(name, value)
            else:
                yield from arguments(name, value) if inspect.isfunction(value) else [name]


def flags(parser):
    yield parser.prog
    for place, action in enumerate(action for action in parser._actions if not action.option_strings):
        if isinstance(action, argparse._SubParsersAction):
            yield from (line for command in action.choices.values() for line in flags(command))
        else:
            yield f"{parser.prog} argument {place}: {action.metavar} {action.nargs or 1}"
            yield from [f"{parser.prog} argument {place}: {action.metavar} 1"] * (action.nargs == "?")
            yield from [f"{parser.prog} requires {action.metavar}"] if action.required else []
    for action in parser._actions:
        for flag in action.option_strings:
            yield f"{parser.prog} {flag}" + " VALUE" * (action.nargs != 0)
            yield from (f"{parser.prog} {flag} {choice}" for choice in action.choices or ())
            yield from [f"{parser.prog} requires {flag}"] if action.required else []


def named_things():
    import parmex_baselines
    import parmex_dataset
    from parmex_baselines.base.registry import SYSTEMS
    from parmex_metrics import Report

    yield from (f"config {config.name}" for config in parmex_dataset.Parmex.BUILDER_CONFIGS)
    for name in SYSTEMS:
        system = parmex_baselines.create(name)
        yield from (f"system {name} --set {setting}" for setting in dataclasses.asdict(system.settings))
    yield from (
        f"parmex_baselines.System.{own}" for own in ["name", *vars(parmex_baselines.create("tfidf"))] if own[0] != "_"
    )
    report = Report({"a": [1, 0]}, [1, 0], resamples=100)
    yield from (f"parmex_metrics.Report.{own}" for own in dir(report) if own[0] != "_" and not hasattr(Report, own))


def lines():
    from parmex_cli.arguments import parser

    return sorted({*names(), *flags(parser()), *named_things()})


if __name__ == "__main__":
    print("\n".join(lines()))
