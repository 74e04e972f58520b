import re
import runpy
import shlex
import shutil
import zipfile

import pandas as pd
import pytest

from conftest import ROOT, python
from parmex_cli import arguments
from parmex_dataset.benchmark.configs import SAMPLE_DOCUMENTS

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


def test_the_readmes_snippets_run(parmex, upstream, meaning, tmp_path):
    english, spanish = map(commands, PAGES[:2])
    assert [(own[0], len(own)) for own in english] == [(own[0], len(own)) for own in spanish]
    for folder, name in (("essays", "low/1.txt"), ("readings", "original.txt")):
        (tmp_path / folder).mkdir()
        shutil.copy(SAMPLE_DOCUMENTS / "mole" / name, tmp_path / folder)
    pd.DataFrame({"pregunta": ["¿Abren hoy?", "¿Hoy está abierto?"]}).to_excel("faq.xlsx", index=False)
    for command in english:
        assert parmex(*command).out
    names = {}
    for snippet in blocks(PAGES[0], "python") + blocks(ROOT / "docs" / "dedupe.md", "python"):
        exec(snippet, names)
    assert len(names["data"]["test"]) == 2819 and names["found"].table["keep"].tolist() == [True, False, True]


def test_the_results_page_is_what_the_stored_predictions_give(upstream):
    assert python(ROOT / "benchmarks" / "results.py", "--check").stdout == "docs/results.md is up to date.\n"


def test_the_references_are_current():
    for path, text in runpy.run_path(ROOT / "docs" / "reference.py")["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "Run `make reference`."
