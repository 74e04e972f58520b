"""Imports point one way, and go through the names that each layer lists in `__all__`."""

import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from conftest import ROOT

# From the bottom up, as in docs/architecture.md. A package that lists no layers is one layer.
PACKAGES = {
    "metrics/parmex_metrics": "version core logits parmex_metrics support report evaluator trainer",
    "parmex_files": "text documents tables",
    "parmex_dataset": "user_tables construction benchmark builder catalog checks scoring",
    "baselines/parmex_baselines": (
        "progress estimators features system runtime word_vectors benchmark detectors processes loading "
        "experiments jobs"
    ),
    "parmex_hub": "",
    "parmex_app": "",
    "parmex_cli": "",
}
LAYERS = [
    layer
    for folder, inner in PACKAGES.items()
    for package in [folder.rpartition("/")[2]]
    for layer in [*(f"{package}.{name}" for name in inner.split()), package]
]
PATHS = {
    ".".join(path.relative_to((ROOT / folder).parent).with_suffix("").parts).removesuffix(".__init__"): path
    for folder in PACKAGES
    for path in sorted((ROOT / folder).rglob("*.py*"))  # a lazy package's stub, with its names, comes later and wins
    if path.suffix in (".py", ".pyi")
}
SCRIPT = ROOT / "baselines" / "train_beto.py"
# Other libraries' names, for which they offer no public one.
OF_LIBRARIES = {
    *("_replace", "_asdict", "_exit"),  # the standard library
    *("_setup_devices", "_n_gpu", "_attn_implementation"),  # transformers
}


def layer_of(name):
    return max((layer for layer in LAYERS if f"{name}.".startswith(f"{layer}.")), key=len)


def exported(module):
    lists = (node for node in ast.parse(PATHS[module].read_bytes()).body if isinstance(node, ast.Assign))
    return next((ast.literal_eval(node.value) for node in lists if ast.unparse(node.targets[0]) == "__all__"), [])


def uses(path, module=""):
    """The full dotted name of everything of ours that a file imports, or reads from a module that it imported."""
    package = module.split(".")[: None if path.stem == "__init__" else -1]
    nodes, bound = list(ast.walk(ast.parse(path.read_bytes()))), []
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            source = [*package[: len(package) - node.level + 1 if node.level else 0], *filter(None, [node.module])]
            bound += [(alias.asname or alias.name, ".".join([*source, alias.name])) for alias in node.names]
        elif isinstance(node, ast.Import):
            bound += [(alias.asname or alias.name, alias.name) for alias in node.names]
    modules = {local: name for local, name in bound if name in PATHS}
    read = [node for node in nodes if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in modules]
    names = {name for _, name in bound} | {f"{modules[node.value.id]}.{node.attr}" for node in read}
    return sorted(name for name in names if name.partition(".")[0] in PATHS)


def is_offered(name):
    """Every step from its layer down to the name is in an `__all__`."""
    owner, _, last = name.rpartition(".")
    return name in LAYERS or (last in exported(owner) and is_offered(owner))


def test_every_module_has_its_layer():
    divided = {folder.rpartition("/")[2] for folder, inner in PACKAGES.items() if inner}
    assert [module for module in PATHS if layer_of(module) in divided and module not in divided] == []
    assert set(LAYERS) <= set(PATHS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_uses_only_what_lower_ones_offer(layer):
    used = {name for module, path in PATHS.items() if layer_of(module) == layer for name in uses(path, module)}
    outside = sorted(name for name in used if layer_of(name) != layer)
    assert [name for name in outside if LAYERS.index(layer_of(name)) > LAYERS.index(layer)] == []
    assert [name for name in outside if not is_offered(name)] == []


def member_names(tree):
    """Those that a module gives to its functions, classes, fields and attributes."""
    names = set()
    for node in ast.walk(tree):
        is_assigned = isinstance(getattr(node, "ctx", None), ast.Store)
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            names.add(node.name)
        elif is_assigned and isinstance(node, ast.Name):
            names.add(node.id)
        elif is_assigned and isinstance(node, ast.Attribute) and is_its_own(node):
            names.add(node.attr)
    return names


def is_its_own(attribute):
    """A subclass may use what it inherits."""
    return ast.unparse(attribute.value) in ("self", "cls", "super()")


def reached_into(trees):
    """Where a module uses a private name of another object, and its own subpackage has no such name."""
    defined = defaultdict(set)
    for module, tree in trees.items():
        defined[layer_of(module)] |= member_names(tree)
    places = []
    for module, tree in trees.items():
        allowed = defined[layer_of(module)] | OF_LIBRARIES
        for node in ast.walk(tree):
            is_private = isinstance(node, ast.Attribute) and re.fullmatch(r"_[^_]\w*", node.attr)
            if is_private and node.attr not in allowed and not is_its_own(node):
                places.append(f"{module}: {ast.unparse(node)}")
    return places


def test_no_subpackage_uses_the_private_names_of_another():
    trees = {module: ast.parse(path.read_bytes()) for module, path in PATHS.items()}
    assert reached_into(trees) == []
    trees["parmex_baselines.jobs.new"] = ast.parse("system._score([], [])")
    assert reached_into(trees) == ["parmex_baselines.jobs.new: system._score"]


def test_no_modules_import_each_other():
    graph = {
        module: {name if name in PATHS else name.rpartition(".")[0] for name in uses(path, module)} - {module}
        for module, path in PATHS.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(PATHS) > 50


def test_the_baseline_script_uses_public_names_only():
    inner = [name for name in uses(SCRIPT) if "." in name]
    assert inner and all(name.partition(".")[2] in exported(name.partition(".")[0]) for name in inner)
