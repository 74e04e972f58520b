import shutil

import pandas as pd
import pytest

from parmex_baselines import mine
from parmex_baselines.system import neighbours
from parmex_dataset.benchmark.configs import SAMPLE_DOCUMENTS
from parmex_files.documents.sentences import read_sentences
from parmex_metrics import ParmexError

TOPICS = sorted(path for path in SAMPLE_DOCUMENTS.iterdir() if path.is_dir())
ORIGINAL, REWRITE = TOPICS[0] / "original.txt", sorted(TOPICS[0].glob("low/*.txt"))[0]


@pytest.mark.parametrize("exact_up_to", [0, 20_000])
def test_a_rewrite_is_matched_line_for_line(align, monkeypatch, exact_up_to):
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", exact_up_to)
    pairs, lines = mine(align, ORIGINAL, REWRITE).pairs, ORIGINAL.read_text().splitlines()
    assert (pairs["line1"] == pairs["line2"]).all() and len(pairs) >= 0.9 * len(lines)
    assert pairs["sentence1"].tolist() == [lines[n - 1] for n in pairs["line1"]]
    assert pairs["probability"].to_numpy() == pytest.approx(
        align.score(pairs["sentence1"], pairs["sentence2"]), abs=0.05
    )


def test_the_copied_essay_ranks_first(parmex, lexical, tmp_path):
    (tmp_path / "essays").mkdir()
    for name, source in zip("abcd", [ORIGINAL, TOPICS[1] / "original.txt", REWRITE, TOPICS[2] / "original.txt"]):
        shutil.copyfile(source, tmp_path / "essays" / f"{name}.txt")
    out = parmex("mine", lexical, "essays", "--out", "pairs.csv", "--documents", "files.csv").out
    top = pd.read_csv(tmp_path / "files.csv").iloc[0]
    assert (
        (top["file1"], top["file2"]) == ("essays/a.txt", "essays/c.txt")
        and top["share"] > 0.9
        and "essays/c.txt" in out
    )
    assert list(pd.read_csv(tmp_path / "pairs.csv")) == [
        "sentence1",
        "sentence2",
        "file1",
        "line1",
        "file2",
        "line2",
        "probability",
    ]
    inside = mine(lexical, "essays/a.txt", "essays").pairs
    assert set(inside["file1"]) == {"essays/a.txt"} and "essays/a.txt" not in set(inside["file2"])


def test_copies_make_a_row_each_and_not_their_square(lexical, tmp_path):
    (tmp_path / "a.txt").write_text("El tren sale temprano.\n" * 500 + "EL TREN SALE TEMPRANO.\n")
    (tmp_path / "b.txt").write_text("Nada que ver con lluvias.\n" + "El tren sale temprano.\n" * 3)
    within = mine(lexical, tmp_path / "a.txt").pairs
    assert within["line2"].tolist() == list(range(2, 502)) and set(within["line1"]) == {1}
    between = mine(lexical, tmp_path / "a.txt", tmp_path / "b.txt").pairs
    assert (len(between), between["line1"].nunique(), set(between["line2"])) == (503, 501, {2, 3, 4})


def test_finding_nothing_is_no_error(parmex, lexical, tmp_path):
    (tmp_path / "a.txt").write_text("Una sola oración.\n")
    assert parmex("mine", lexical, "a.txt").out == "sentence1,sentence2,file1,line1,file2,line2,probability\n"


def test_prose_is_split_and_keeps_its_line_numbers(tmp_path):
    text = "Título\r\n\r\nEl Dr. Pérez llegó\r\ntarde. ¿Por qué? Había\r\ntráfico.\r\nSe disculpó.\r\n"
    (tmp_path / "a.txt").write_bytes(text.encode("cp1252"))
    found = read_sentences(tmp_path / "a.txt", prose=True)
    expected = [
        ("Título", 1),
        ("El Dr. Pérez llegó tarde.", 3),
        ("¿Por qué?", 4),
        ("Había tráfico.", 4),
        ("Se disculpó.", 6),
    ]
    assert list(zip(found["sentence"], found["line"])) == expected


def test_a_file_that_is_not_text_is_named_and_the_rest_are_read(tmp_path, caplog):
    (tmp_path / "a.txt").write_bytes("El niño llegó tarde a la escuela.".encode("utf-16-le"))
    (tmp_path / "b.txt").write_bytes(b"Una frase.\n" * 50 + bytes(range(256)) * 9)
    (tmp_path / "c.txt").write_text("Otra frase.")
    assert read_sentences(tmp_path, False)["sentence"].tolist() == ["El niño llegó tarde a la escuela.", "Otra frase."]
    assert "b.txt was not read: it is not text" in caplog.text
    with pytest.raises(ParmexError, match="b.txt is not text"):
        read_sentences(tmp_path / "b.txt", False)


@pytest.mark.parametrize("prose", [False, True])
def test_the_limit_on_sentences_is_met_before_the_rest_is_read(tmp_path, monkeypatch, prose):
    monkeypatch.setattr("parmex_files.documents.sentences.MAX_SENTENCES", 100)
    (tmp_path / "a.txt").write_text("Una frase corta.\n" * 5_000 + "a" * 30_000)
    with pytest.raises(ParmexError, match="limit of 100 sentences"):
        read_sentences(tmp_path / "a.txt", prose)
