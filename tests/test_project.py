import re
import shlex
import shutil
import zipfile

import pytest

from conftest import ROOT, python
from parmex_cli import arguments

PACKAGES = ["metrics/parmex_metrics", "parmex_dataset", "baselines/parmex_baselines", "parmex_hub", "parmex_cli"]
PAGES = [ROOT / "README.md", ROOT / "README.es.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("parmex ")]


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
        own = [path.relative_to(package.parent) for path in package.rglob("*") if path.is_file()]
        assert [path for path in own if not (tmp_path / "site" / path).is_file()] == []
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
assert parmex_cli.main(["compare", "align", "a", "b"]) == 2 and "torch" not in sys.modules
print(evaluate.load(parmex_metrics.PATH).compute(predictions=[1], references=[1])["f1"])"""
    done = python("-c", code, cwd=tmp_path, PYTHONPATH=str(tmp_path / "site"))
    assert done.stdout.endswith("1.0\n") and "extra 'neural'" in done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_commands_parse_and_their_links_lead_somewhere(page):
    assert all("command" in arguments.parser().parse_args(command) for command in commands(page))
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readmes_snippets_run(parmex, upstream, meaning):
    listed = {tuple(command) for page in PAGES[:2] for command in commands(page)}
    assert len(listed) >= 2
    for command in listed:
        assert parmex(*command).out
    names = {}
    for snippet in blocks(PAGES[0], "python"):
        exec(snippet, names)
    assert len(names["data"]["test"]) == 2819


def test_the_results_page_is_what_the_stored_predictions_give(upstream):
    assert python(ROOT / "benchmarks" / "results.py", "--check").stdout == "docs/results.md is up to date.\n"
