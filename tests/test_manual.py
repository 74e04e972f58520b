import inspect
import re
import runpy
import shlex
import shutil

import pandas as pd
import pytest

import parmex_baselines
from conftest import ROOT, python
from document_files import as_docx
from parmex_cli import arguments
from parmex_dataset.benchmark.configs import SAMPLE_DOCUMENTS

PAGES = [ROOT / "README.md", ROOT / "README.es.md", *sorted((ROOT / "docs").glob("*.md"))]
METRIC_CARD = "metrics/parmex_metrics/README.md"
# These take minutes, serve until they are stopped, or need a Hub.
# Other tests run them on a tiny model, or against a local server.
TOO_SLOW = re.compile(r"^app|train beto|--system (tage|tu-par|sentence-transformers/)|report/tu-par")
NEEDS_A_HUB = re.compile(r"paws-x|--to (?!.*--dry-run)")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("parmex ")]


@pytest.fixture
def follow(parmex, upstream, meaning, sample, tmp_path):
    """Runs pages' commands and then their snippets, in a folder with the files that they name."""
    for folder, name in (("essays", "low/1.txt"), ("readings", "original.txt"), ("sources", "original.txt")):
        (tmp_path / folder).mkdir()
        lines = (SAMPLE_DOCUMENTS / "mole" / name).read_text(encoding="utf-8").splitlines()
        (tmp_path / folder / "mole.txt").write_text("\n".join(lines[:4]), encoding="utf-8")
    (tmp_path / "assignment.docx").write_bytes(as_docx(["Escribe un ensayo sobre un platillo de tu región."]))
    questions = ["¿Abren hoy?", "¿Hoy está abierto?", "¿Aceptan tarjeta?"]
    (tmp_path / "sentences.txt").write_text("\n".join(questions), encoding="utf-8")
    pd.DataFrame({"pregunta": questions}).to_excel("faq.xlsx", index=False)
    pd.DataFrame({"text": questions[1:]}).to_parquet("train.parquet")
    pd.DataFrame({"text": questions[:1]}).to_parquet("test.parquet")
    sample["train"].groupby("label").head(12)[["sentence1", "sentence2", "label"]].to_csv("pairs.csv", index=False)
    for folder in (SAMPLE_DOCUMENTS, ROOT / "metrics" / "parmex_metrics"):
        shutil.copytree(folder, tmp_path / folder.relative_to(ROOT))

    def run(*pages, snippets=True):
        names = {}
        for page in pages:
            for command in commands(ROOT / page):
                if not any(pattern.search(" ".join(command)) for pattern in (TOO_SLOW, NEEDS_A_HUB)):
                    parmex(*command)
            for snippet in blocks(ROOT / page, "python") if snippets else []:
                exec(snippet, names)
        return names

    return run


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_parse_and_the_links_lead_somewhere(page):
    assert all("command" in arguments.parser().parse_args(command) for command in commands(page))
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_both_readmes_give_the_same_commands():
    english, spanish = map(commands, PAGES[:2])
    assert [(words[0], len(words)) for words in english] == [(words[0], len(words)) for words in spanish]


def test_the_readme(follow):
    assert len(follow("README.md", METRIC_CARD)["data"]["test"]) == 2819
    assert pd.read_excel("groups.xlsx")["keep"].tolist() == [True, False, True]


def test_the_pages_on_your_own_text(follow):
    assert follow("docs/reuse.md", "docs/dedupe.md")["found"].table["keep"].tolist() == [True, False, True]
    assert pd.read_csv("report/summary.csv")["share"][0] > 0.9
    assert pd.read_parquet("marked.parquet")["match_row"].fillna(0).tolist() == [1, 0]
    assert pd.read_excel("clean.xlsx")["pregunta"].tolist() == ["¿Abren hoy?", "¿Aceptan tarjeta?"]
    follow("docs/your-text.md", snippets=False)  # test_dedupe.py runs them, with workers
    assert [len(pd.read_excel(name)) for name in ("judged.xlsx", "matches.xlsx")] == [24, 4]


def test_from_scoring_to_the_leaderboard(follow, tmp_path):
    follow("docs/scoring.md")
    shutil.copy("runs/report/tfidf.csv", "predictions.csv")
    follow("docs/leaderboard.md", "docs/publishing.md")
    assert "My system" in (tmp_path / "site" / "index.html").read_text(encoding="utf-8")
    assert (tmp_path / "hub" / "parmex-meaning" / "parmex.json").is_file()


def test_the_pages_on_corpora_and_systems(follow, tmp_path):
    assert len(follow("docs/corpus.md", "dataset_card.md", "docs/systems.md")["official"]["test"]) == 2819
    assert {path.name for path in (tmp_path / "runs").iterdir()} == {"lexical", "ours", "lexical-ours"}


def test_the_results_page_is_what_the_stored_predictions_give(upstream):
    assert python(ROOT / "benchmarks" / "results.py", "--check").stdout == "docs/results.md is up to date.\n"


def test_the_references_are_current():
    for path, text in runpy.run_path(ROOT / "docs" / "reference.py")["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "Run `make reference`."


@pytest.mark.parametrize("name", ["compare", "predict", "mine", "reuse", "dedupe"])
def test_the_help_gives_the_defaults_that_python_has(name):
    function = getattr(parmex_baselines.System if name == "compare" else parmex_baselines, name)
    defaults = {option.name: str(option.default) for option in inspect.signature(function).parameters.values()}
    command = arguments.parser()._subparsers._group_actions[0].choices[name]
    said = {action.dest: re.search(r"default: ([\w.]+)\)", action.help or "") for action in command._actions}
    said = {dest: match[1] for dest, match in said.items() if match and defaults[dest] != "None"}
    assert said and said.items() <= defaults.items()
