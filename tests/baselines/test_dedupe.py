import datetime
import itertools
import os
import pickle
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from huggingface_hub import constants
from hypothesis import given
from hypothesis import strategies as st

import parmex_baselines
from conftest import ROOT, SHARED, missing, python
from on_a_line import OnALine, on_a_circle
from parmex_baselines import dedupe, mine
from parmex_baselines.jobs.dedupe import estimate, grouping
from parmex_baselines.system import Index, neighbours
from parmex_baselines.word_vectors import reading, store
from parmex_files.tables import marks, read_texts, write_table
from parmex_metrics import ParmexError

FAQ = [
    "¿Cuánto cuesta el envío a Mérida?",
    "El envío tarda 3 días",
    "",
    "¿Qué precio tiene el envío a Mérida?",
    "El envío tarda 30 días",
    "¿Puedo pagar en efectivo, o solo con tarjeta?",
    "el envío  tarda 3 días",
]
GROUPS, KEEP = [1, 2, 0, 1, 3, 4, 2], [True, True, True, False, True, True, False]


def groups(table):
    return table["group"].fillna(0).astype(int).tolist()


@pytest.mark.parametrize("fast", [False, True])
def test_paraphrases_are_grouped_and_other_numbers_are_not(meaning, fast):
    found = dedupe(FAQ, model=meaning, fast=fast, threshold=0.5)
    assert groups(found.table) == GROUPS and found.table["keep"].tolist() == KEEP
    assert found.groups[["row", "kept_row"]].to_numpy().tolist() == [[4, 1], [7, 2]]
    expected = parmex_baselines.load(meaning, fast=fast).score([FAQ[0]], [FAQ[3]])[0]
    assert found.table["probability"][3] == pytest.approx(expected, abs=0.03)


def test_a_repeat_is_found_among_many_of_its_template(meaning):
    first, second = (
        [text.format(n) for n in range(100, 125)]
        for text in ("El plan cuesta {} pesos al mes", "La mensualidad del plan es de {} pesos")
    )
    table = dedupe(first + second, model=meaning, fast=True, keep="first").table
    assert table["match_row"].fillna(0).tolist() == [0] * 25 + list(range(1, 26))
    both = [*first[1:], second[0]]
    assert dedupe(first[:1], both, model=meaning, fast=True).table["match_text"].tolist() == second[:1]


@pytest.mark.parametrize("name", ["catalogue.tsv", "tax-faq.tsv"])
def test_few_rows_of_a_real_list_are_dropped_or_put_up_for_review(name, meaning):
    if not (SHARED / "outside" / name).is_file():
        missing(name)
    shares = dedupe(SHARED / "outside" / name, model=meaning, fast=True).table["verdict"].value_counts(normalize=True)
    assert shares.get("repeat", 0) <= 0.02 and 0 < shares["review"] <= 0.15


@pytest.mark.parametrize("fast", [False, True])
def test_no_near_miss_is_dropped(meaning, fast):
    pairs = pd.read_csv(ROOT / "tests" / "data" / "near-misses.tsv", sep="\t").query("label == 0")
    rows = pairs.melt(value_vars=["sentence1", "sentence2"], value_name="text", ignore_index=False).reset_index()
    assert dedupe(rows, same="index", model=meaning, fast=fast).table["keep"].all()


@pytest.mark.parametrize(
    ("first", "second", "probability", "verdict"),
    [
        ("Respaldo comprimido con gzip", "El respaldo, comprimido con bzip", 0.999, "review"),
        ("Curso de SQL básico", "Curso de SQS básico", 0.999, "review"),
        ("Pago del IVA", "Pago del IVAN", 0.999, "review"),
        ("QUIERO MI FACTURA", "quiero mi factrua", 0.9, "repeat"),
        ("No se pudo copiar a {ruta}", "No se pudo copiar desde {ruta}", 0.999, "review"),
        ("Falta el campo %s", "Falta el campo %s en %s", 0.999, "review"),
        ("Modo de empleo: copiar [ORIGEN] DESTINO", "Modo de empleo: copiar ORIGEN [DESTINO]", 0.999, "review"),
        ("Calcula (a + b) * c", "Calcula a + (b * c)", 0.999, "review"),
        ("Café molido (500 g)", "cafe molido ( 500 g ).", 0.9, "repeat"),
        ("Doy 10% de anticipo: $500", "Dejo un anticipo de 10%: $500", 0.9, "repeat"),
        ("Cuesta 500 pesos más IVA", "Cuesta 500 pesos con IVA", 0.95, "review"),
        ("Pimiento en polvo", "Pimienta en polvo", 0.95, "review"),
        ("¿Cómo pido mi recibo?", "¿Cómo solicito mi recibo?", 0.99, "repeat"),
        ("Quiero mi factura", "quiero mi factrua", 0.9, "repeat"),
        ("Limón", "Limones", 0.9, "repeat"),
        ("Tarda 3 días", "Tarda tres días", 0.9, "repeat"),
    ],
)
def test_a_verdict_that_hangs_on_one_word_must_be_surer(first, second, probability, verdict):
    system = OnALine()
    system.index = lambda texts: Index(system, texts, lambda texts: np.ones((len(texts), 1), np.float32))
    system.score = lambda texts, others: np.full(len(texts), probability)
    assert dedupe([first, second], model=system, keep="first").table["verdict"].tolist() == ["", verdict]


def test_the_default_keeps_the_well_written_spanish_row(meaning):
    texts = ["How do I change my password?", "como canbio mi contrasena", "¿Cómo cambio mi contraseña?"]
    assert dedupe(texts, model=meaning, threshold=0.3).kept["text"].tolist() == texts[2:]


def test_a_row_full_of_typing_errors_finds_its_match(meaning):
    texts = ["¿Dónde descargo mi factura electrónica?", "¿Cómo cambio mi contraseña?", "¿Hacen envíos a Mérida?"]
    typed = ["donde deskargo mi fatura electronika", "como canbio mi contrasena", "asen embios a merida"]
    table = dedupe(typed, texts, model=meaning, fast=True).table
    assert table["match_row"].tolist() == [1, 2, 3]


def test_one_group_and_one_empty_row_are_singular():
    printed = " ".join(str(dedupe(["1", "1", ""], model=OnALine())).split())
    assert "in 1 group, " in printed and "of which 1 is empty." in printed and "No row awaits" in printed


def test_another_threshold_encodes_nothing(meaning, monkeypatch):
    result = dedupe(FAQ, model=meaning, fast=True, threshold=0.5)
    monkeypatch.setattr(meaning.encoder, "read", None)
    assert len(result.cut(1).kept) == 6 and len(result.cut(1e-9).kept) < len(result.kept) == 5
    with pytest.raises(ParmexError, match="threshold"):
        result.cut(70)


@pytest.mark.parametrize("texts", list(itertools.permutations(["0", "2.5", "5"])))
def test_each_repeat_was_judged_against_the_row_that_is_kept(texts):
    repeats = dedupe(texts, model=OnALine(), threshold=0.5).groups
    assert len(repeats) and (abs(repeats["text"].astype(float) - repeats["kept_text"].astype(float)) == 2.5).all()


@given(st.lists(st.integers(0, 300), min_size=1, max_size=40), st.sampled_from([0.3, 0.7, 0.95]))
def test_only_a_row_that_reaches_the_threshold_goes(numbers, threshold):
    texts, system = [str(number / 5) for number in numbers], OnALine()
    result = dedupe(texts, model=system, threshold=threshold)
    table = result.table
    kept = table["group"].map(result.kept.set_index("group")["text"])  # it fails unless each group keeps one row
    assert system.score(texts, kept).min() >= threshold - 1e-5 and table["text"].tolist() == texts
    assert table["keep"].equals(table["verdict"] != "repeat")
    matched = table[table["verdict"] != ""]
    matches = table.take(matched["match_row"] - 1)
    assert matches["keep"].all() and matches["text"].tolist() == matched["match_text"].tolist()
    assert matched["probability"].tolist() == pytest.approx(system.score(matched["text"], matches["text"]), abs=1e-5)
    assert (result.reviews["probability"] < threshold).all()
    assert result.cut(0.5).table.equals(dedupe(texts, model=system, threshold=0.5).table)


def test_copies_cost_nothing_and_a_large_group_stays_whole():
    few, many, crowd = OnALine(), OnALine(), OnALine()
    assert len(dedupe(["1", "2", "40"], model=few).kept) == len(dedupe(["1"] * 10_000 + ["2", "40"], model=many).kept)
    assert few.judged == many.judged
    texts = [str(base + step / 10_000) for base in (0, 0.2, 50) for step in range(400)]
    assert groups(dedupe(texts, model=crowd).table) == [1] * 800 + [2] * 400 and crowd.judged < 5 * len(texts)


def test_a_large_job_is_searched_approximately_with_the_same_result(monkeypatch):
    texts = [str(base + step) for step in (0, 0.1) for base in range(0, 300, 10)]
    exact = dedupe(texts, model=OnALine()).table
    for module, name, value in ((neighbours, "EXACT_UP_TO", 0), (neighbours, "SMALL_SHELF", 5)):
        monkeypatch.setattr(module, name, value)
    monkeypatch.setattr(grouping, "TEXTS_AT_ONCE", 7)
    assert dedupe(texts, model=OnALine()).table.equals(exact) and exact["keep"].sum() == 30


def test_a_weak_match_is_reviewed_only_where_many_rows_repeat():
    weak = ["0", "5.5"]  # at 0.2
    alone = [str(number) for number in range(20, 300, 10)]
    repeated = [f"{text}.1" for text in alone]
    assert dedupe(weak + alone, model=OnALine()).table["verdict"][1] == ""
    assert dedupe(weak + alone + repeated, model=OnALine()).table["verdict"][1] == "review"


def test_a_row_stays_where_the_two_judges_disagree():
    class Doubting(Index):
        has_screen = True

        def screen(self, first, second):
            return np.full(len(first), 0.3)

    system = OnALine()
    system.index = lambda texts: Doubting(system, texts, on_a_circle)
    assert dedupe(["1", "1.1"], model=system).table["verdict"].tolist() == ["", "review"]


@pytest.fixture(scope="module")
def fast_rewrite(meaning):
    return parmex_baselines.load("rewrite", fast=True)


def test_the_pieces_of_long_texts_are_encoded_once(fast_rewrite, monkeypatch):
    parts = [f"{line.strip('¿?')}, pregunta un cliente de la tienda." for line in FAQ if line]
    texts = [" ".join(parts[shift:] + parts[:shift]) for shift in range(4)]
    system = fast_rewrite
    expected, read, seen = system.score(texts[:1], texts[1:2])[0], system.encoder.read, []
    monkeypatch.setattr(system.encoder, "read", lambda pieces: seen.extend(pieces) or read(pieces))
    assert groups(dedupe(texts, model=system, threshold=0.5).table) == [1] * 4 and len(seen) == len(set(seen)) > 4
    assert dedupe(texts[:2], model=system).table["probability"][1] == pytest.approx(expected, abs=0.03)


def test_the_pieces_of_a_short_text_beside_a_long_one_are_encoded_together(fast_rewrite, monkeypatch):
    parts = [f"{line.strip('¿?')}, pregunta un cliente de la tienda." for line in FAQ if line]
    texts, system = [" ".join(parts), " ".join(parts[:4]).replace("un cliente", "una clienta")], fast_rewrite
    expected, read, calls = system.score(texts[:1], texts[1:])[0], system.encoder.read, []
    monkeypatch.setattr(system.encoder, "read", lambda pieces: calls.append(len(pieces)) or read(pieces))
    assert dedupe(texts, model=system, threshold=0.01).table["probability"][1] == pytest.approx(expected, abs=0.03)
    assert calls[1:] == [4]


def test_python_containers_keep_their_shape():
    texts, system = ["1", None, "1.1", "30"], OnALine()
    frame = pd.DataFrame({"group": list("abcd"), "q": texts}, index=[7, 7, 5, 3])
    for given_texts in (texts, iter(texts), frame["q"], frame[["q"]], datasets.Dataset.from_dict({"q": texts})):
        assert groups(dedupe(given_texts, model=system).table) == [1, 0, 1, 2]
    table = dedupe(frame, columns={"text": "q"}, model=system).kept
    assert list(table) == ["input_group", "q", *marks.COLUMNS] and list(table.index) == [7, 7, 3]
    assert list(frame) == ["group", "q"] and len(dedupe([], model=system).table) == 0
    assert dedupe([" ", None], model=system).table["keep"].all()
    unclear = frame.rename(columns={"group": "letter"})
    for bad, cause in ((unclear, "no column for text"), (["1", 2], "index 1 is not text"), (5, "list of sentences")):
        with pytest.raises(ParmexError, match=cause):
            dedupe(bad, model=system)


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "headless.csv", "a.xlsx", "a.json", "a.jsonl", "a.parquet"])
def test_every_row_of_a_file_stays(parmex, lexical, name):
    texts = ["Hola, ¿qué tal?", "", "=1+1", "hola, ¿qué tal?"]
    frame = pd.DataFrame({"pregunta": texts})
    {
        "a.txt": lambda: Path(name).write_text("\n".join(texts), encoding="cp1252"),
        "a.csv": lambda: frame.to_csv(name),
        "headless.csv": lambda: frame.to_csv(name, index=False, header=False),
        "a.xlsx": lambda: write_table(frame, name),
        "a.json": lambda: frame["pregunta"].to_json(name, orient="values"),
        "a.jsonl": lambda: frame.to_json(name, orient="records", lines=True),
        "a.parquet": lambda: frame.to_parquet(name),
    }[name]()
    assert "Repeats: 1" in parmex("dedupe", name, "--model", lexical, "--out", "out.jsonl").out
    found = pd.read_json("out.jsonl", lines=True)
    assert found.iloc[:, -1 - len(marks.COLUMNS)].fillna("").tolist() == texts and groups(found) == [1, 0, 2, 1]
    assert parmex("dedupe", name, "--model", lexical, "--drop").out.count("\n") == 4


@pytest.mark.parametrize(
    "content",
    ['Informe de mayo\n\npregunta\n"Hola, tú"\nAdiós\n', 'pregunta,\n"Hola, tú",\nAdiós,\n', "Hola, tú\nAdiós\n\n"],
)
def test_a_lone_column_as_people_save_it(tmp_path, content):
    (tmp_path / "a.csv").write_text(content, encoding="utf-8")
    assert read_texts(tmp_path / "a.csv").texts == ["Hola, tú", "Adiós"]


def test_leaks_between_splits_and_the_types_of_other_columns(parmex, lexical):
    texts = ["El tren sale a las ocho de la mañana.", "Hoy llueve.", "Hoy llueve.", "EL TREN SALE A LAS OCHO."]
    day = datetime.date(2020, 1, 2)
    train = pa.table({"text": texts, "n": pa.array([1, None, 3, 4], "int8"), "day": [day] * 4, "tags": [["a"]] * 4})
    pq.write_table(train, "train.parquet")
    pd.DataFrame({"id": [1, 2], "q": ["Nada que ver.", "El tren sale a las ocho."]}).to_csv("test.csv", index=False)
    arguments = "dedupe", "train.parquet", "--against", "test.csv", "--model", lexical, "--threshold", 0.5
    refusal = parmex(*arguments, code=2).err
    assert "no column for text" in refusal and "id, q. Name it with --against-column text=NAME" in refusal
    assert "also an input" in parmex(*arguments, "--out", "test.csv", code=2).err
    parmex(*arguments, "--against-column", "text=q", "--out", "marked.parquet")
    found = pq.read_table("marked.parquet")
    assert found.select(train.column_names).equals(train) and found["against_row"].to_pylist() == [2, None, None, 2]
    assert found["keep"].to_pylist() == [False, True, True, False]


@pytest.mark.parametrize("other", ["same.csv", "usual.csv", "lone.xlsx", "lines.txt"])
def test_the_other_file_need_not_have_the_named_column(parmex, lexical, other):
    texts = ["Hoy llueve.", "Sí, sale a las ocho, o antes.", 'Dijo "ya", y se fue.']
    pd.DataFrame({"id": [1, 2], "pregunta": ["Nada que ver con eso.", texts[1]]}).to_csv("own.csv", index=False)
    pd.DataFrame({"text": list("abc"), "pregunta": texts}).to_csv("same.csv", index=False)
    pd.DataFrame({"id": [1, 2, 3], "text": texts}).to_csv("usual.csv", index=False)
    pd.DataFrame({"frase": texts}).to_excel("lone.xlsx", index=False)
    Path("lines.txt").write_text("\n".join(texts), encoding="utf-8")
    parmex("dedupe", "own.csv", "--column", "text=pregunta", "--against", other, "--model", lexical, "--out", "a.csv")
    assert pd.read_csv("a.csv")["against_row"].fillna(0).tolist() == [0, 2]


def test_an_interrupted_job_resumes(align, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HOME", str(tmp_path))
    for module in (reading, store):
        monkeypatch.setattr(module, "CHARACTERS_AT_ONCE", 40)
    whole, read, seen = dedupe(FAQ, model=align).table, align.encoder.read, []

    def stopping(texts):
        if len(seen) == 2 and "stop" not in seen:
            seen.append("stop")
            raise KeyboardInterrupt
        seen.extend(texts)
        return read(texts)

    assert not list(tmp_path.rglob("*.vectors"))
    monkeypatch.setattr(align.encoder, "read", stopping)
    with pytest.raises(KeyboardInterrupt):
        dedupe(FAQ, model=align)
    with next(tmp_path.rglob("*.vectors")).open("ab") as file:
        file.write(b"half a vector")
    assert dedupe(FAQ, model=align).table.equals(whole) and len(seen) == len(set(seen)) == 6


def test_a_job_that_is_not_to_resume_leaves_no_vectors(align, tmp_path, monkeypatch):
    def stopping(texts):
        raise KeyboardInterrupt

    monkeypatch.setattr(constants, "HF_HOME", str(tmp_path))
    monkeypatch.setattr(store, "CHARACTERS_AT_ONCE", 40)
    monkeypatch.setattr(align.encoder, "read", stopping)
    for resumes in (0, 1):
        monkeypatch.setenv("PARMEX_RESUME", str(resumes))
        with pytest.raises(KeyboardInterrupt):
            dedupe(FAQ, model=align)
        assert len(list(tmp_path.rglob("*.vectors"))) == resumes


def test_a_long_job_is_announced(meaning, monkeypatch, caplog):
    for name, value in {"FEWEST_TEXTS": 2, "TRIED": 2, "WORTH_SAYING": 0}.items():
        monkeypatch.setattr(estimate, name, value)
    with caplog.at_level("INFO", "parmex"):
        dedupe(FAQ, model=meaning)
    assert "5 distinct texts will take about" in caplog.text and "--fast" in caplog.text


def test_mine_takes_lists(lexical):
    found = mine(lexical, pd.Series(FAQ), ["Nada.", FAQ[5]]).pairs
    assert found[["file1", "line1", "line2"]].to_numpy().tolist() == [["first", 6, 2]]
    assert mine(lexical, ["Hoy llueve mucho. Ayer no.", "Hoy llueve mucho."], prose=True).pairs["line2"].tolist() == [2]


def manuals_workers(folder):
    """Two files of pairs, and the manual's snippets."""
    pairs = pd.DataFrame({"n": [0, 1], "sentence1": FAQ[:2], "sentence2": FAQ[3:5]})
    (folder / "pairs").mkdir()
    for row in pairs.index:
        pairs[row : row + 1].to_csv(folder / "pairs" / f"{row}.csv", index=False)
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "your-text.md").read_text(encoding="utf-8"), re.DOTALL)


def test_datasets_workers_give_the_same_answers(meaning, tmp_path):
    (tmp_path / "job.py").write_text(manuals_workers(tmp_path)[0] + "judged.to_csv('judged.csv')", encoding="utf-8")
    python("job.py", cwd=tmp_path)
    expected = parmex_baselines.load(meaning, fast=True).score(FAQ[:2], FAQ[3:5])
    assert pd.read_csv(tmp_path / "judged.csv")["probability"].tolist() == pytest.approx(expected, abs=1e-3)
    assert len(pickle.dumps(meaning)) < 6_000_000


def test_rays_workers_give_the_same_answers(meaning, tmp_path):
    """Ray asks clouds' metadata services where it runs, so it gets a network of its own, with loopback alone."""
    if not find_spec("ray") or not all(map(shutil.which, ("unshare", "ip"))):
        missing("Ray, unshare or ip")
    (tmp_path / "job.py").write_text("".join(manuals_workers(tmp_path)), encoding="utf-8")
    settings = {"HF_HUB_OFFLINE": "1", "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    command = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && "$0" job.py', sys.executable]
    subprocess.run(command, cwd=tmp_path, env=os.environ | settings, check=True, timeout=900)
    expected = parmex_baselines.load(meaning, fast=True).score(FAQ[:2], FAQ[3:5])
    found = pd.read_parquet(tmp_path / "judged").sort_values("n")
    assert found["probability"].tolist() == pytest.approx(expected, abs=0.02)
