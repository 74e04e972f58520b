import re
import shutil
import zipfile

from conftest import ROOT, python

PACKAGES = [
    "metrics/parmex_metrics",
    "parmex_files",
    "parmex_dataset",
    "baselines/parmex_baselines",
    "parmex_hub",
    "parmex_app",
    "parmex_cli",
]


def test_help_imports_nothing_heavy():
    done = python("-X", "importtime", "-m", "parmex_cli", "--help")
    assert "leaderboard" in done.stdout and not re.search("numpy|pandas|torch|datasets", done.stderr)


def test_the_wheel_runs_outside_the_checkout_without_torch(tmp_path):
    junk = shutil.ignore_patterns(".*", "runs", "build", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, tmp_path / "source", symlinks=True, ignore=junk)
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, tmp_path / "source")
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    for package in (tmp_path / "source" / package for package in PACKAGES):
        package_files = [path.relative_to(package.parent) for path in package.rglob("*") if path.is_file()]
        assert [path for path in package_files if not (tmp_path / "site" / path).is_file()] == []
    code = """import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "spacy", "usearch", "matplotlib"]))
import importlib.util
find = importlib.util.find_spec
absent = [name for name, module in sys.modules.items() if module is None]
importlib.util.find_spec = lambda name, *rest: None if name in absent else find(name, *rest)
for name in absent:
    del sys.modules[name]
import evaluate, parmex_cli, parmex_metrics
assert "site" in parmex_metrics.PATH and parmex_cli.main(["run", "--config", "sample"]) == 0
assert parmex_cli.main(["compare", "align", "a", "b"]) == 0
assert parmex_cli.main(["train", "beto", "--config", "sample", "--out", "b"]) == 2 and "torch" not in sys.modules
print(evaluate.load(parmex_metrics.PATH).compute(predictions=[1], references=[1])["f1"])"""
    done = python("-c", code, cwd=tmp_path, PYTHONPATH=str(tmp_path / "site"))
    assert done.stdout.endswith("1.0\n") and "extra 'neural'" in done.stderr
