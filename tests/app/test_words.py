"""The page's two languages, and the library's messages in them."""

import ast
import html
import json
import re
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import parmex_baselines
from conftest import MINILM, ROOT, missing
from parmex_app import messages
from parmex_app.language import DATA, Language, marked
from parmex_app.work import Run
from parmex_baselines.runtime import downloads
from parmex_baselines.system import PINNED
from parmex_files import tables

TABLES = sorted((ROOT / "tests" / "data" / "tables").iterdir())
BAD_TABLES = {
    "empty.csv": b"",
    "header.csv": b"id,text\n",
    "ragged.csv": b"id,text\n1,hola\n2,hola\n3,uno,dos\n4,hola\n",
    "cut.xlsx": b"PK\x03\x04 and no more",
    "old.xls": b"\xd0\xcf\x11\xe0 and no more",
    "web.xls": b"<html><table></table></html>",
    "photo.csv": b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)),
    "broken.jsonl": b'{"text": "a"}\n{"text": \n',
    "nested.jsonl": b'{"text": "a"}\n{"text": {"es": "a"}}\n',
    "decided.csv": b"text,match_text,decision\na,b,tal vez\n",
    "long.txt": b"a" * 200_000,
}


def performed(call):
    run = Run()
    run.perform(call, lambda result: None)
    return run


def spanish(run):
    english = [*run.warnings, *([str(run.error)] if run.error else [])]
    return {message: messages.translated(message, "es") for message in english}


def search(path, out):
    preview = tables.preview(path)
    columns = preview.choice_of(preview.likeliest_place)
    return parmex_baselines.dedupe(path, sheet=preview.sheet_name, columns=columns, out=out, drop=True, model="rewrite")


@pytest.mark.parametrize("name", BAD_TABLES)
def test_a_bad_table_gets_its_cause_in_spanish(name, tmp_path):
    path = tmp_path / "uploads" / "0a1b" / name
    path.parent.mkdir(parents=True)
    path.write_bytes(BAD_TABLES[name])
    run = performed(lambda: search(path, tmp_path / "out.csv"))
    assert run.error and None not in spanish(run).values()
    for code in ("es", "en"):
        cause = Language(code, tmp_path).cause(run.error)
        assert name in cause and "0a1b" not in cause and "--" not in cause


@pytest.mark.parametrize("path", TABLES, ids=lambda path: path.name)
def test_the_column_of_a_preview_is_the_one_that_is_read(path, tmp_path):
    preview = tables.preview(path)
    place = preview.likeliest_place

    def read_and_check():
        table = tables.read_texts(path, preview.choice_of(place), preview.sheet_name)
        assert [tables.as_text(row[table.text_at]) for row in table.rows[:5]] == [r[place] for r in preview.rows[:5]]
        table.check_output(tmp_path / ("out.xlsx" if preview.sheet_name else "out" + path.suffix), drops=True)

    run = performed(read_and_check)
    assert run.error is None and None not in spanish(run).values()


def test_the_library_still_says_what_is_translated():
    literals = []
    for folder in ("parmex_files", "baselines", "metrics", "parmex_app"):
        for path in (ROOT / folder).rglob("*.py"):
            nodes = ast.walk(ast.parse(path.read_bytes()))
            literals += [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    source = "\n".join(literals)

    # Those on a pair and on a file's size are put together from parts, and the next test raises them.
    originals = [original for original in messages.catalogue() if not re.search(r"^sentence|\} MB.*MB", original)]
    pieces = [piece for original in originals for piece in messages.FIELD.split(original)[::2]]
    clauses = [clause.strip(" .,:()") for piece in pieces for clause in re.split(r"\. |^ is ", piece)]
    assert [clause for clause in clauses if clause not in source] == []


def test_the_limits_are_said_in_spanish(monkeypatch):
    system = parmex_baselines.load("meaning")
    pairs = [("", "a"), ("a", " "), ("a" * 200_000, "a"), ("a", "a" * 200_000)]
    runs = [performed(partial(system.compare, *pair)) for pair in pairs]
    for limit in ("MAX_WORKBOOK_BYTES", "MAX_FILE_BYTES"):
        monkeypatch.setattr(f"parmex_files.tables.reader.{limit}", 1)
        runs.append(performed(partial(tables.preview, TABLES[0])))
    causes = {messages.translated(str(run.error), "es") for run in runs}
    assert len(causes) == 6 and None not in causes


def test_both_languages_have_the_same_texts():
    def shape(text):
        if isinstance(text, str):
            return re.findall(r"\{.*?\}", text)
        return {key: shape(each) for key, each in text.items()} if isinstance(text, dict) else list(map(shape, text))

    texts = json.loads((DATA / "texts.json").read_bytes())
    texts["es"]["untranslated"] = texts["en"]["untranslated"]
    assert shape(texts["es"]) == shape(texts["en"])


@given(st.text("ab1 <&.(é"), st.lists(st.text("ab1 <&.(é", max_size=3), max_size=4))
def test_marking_changes_no_text(text, words):
    unmarked = re.sub("</?mark>", "", str(marked(text, words)))
    assert "<" not in unmarked and html.unescape(unmarked) == text


def test_only_whole_words_are_marked():
    shown = marked("No, nosotros no: 500ml o 1500", ["no", "500"])
    assert shown == "<mark>No</mark>, nosotros <mark>no</mark>: <mark>500</mark>ml o 1500"


def test_a_download_is_announced_and_followed(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    pending = parmex_baselines.load("rewrite", fast=True).pending_downloads()
    run = performed(lambda: downloads.file_of(MINILM, PINNED[MINILM], "tokenizer.json"))
    if run.error:
        missing("The Hub")
    [path] = tmp_path.rglob("tokenizer.json")
    size = path.stat().st_size
    run.is_over.clear()
    status = Language("es", Path("folder")).html("status", run, pending)
    assert f"{MINILM} (480 MB)" in status and f'value="{size}" max="{size}"' in status
