import json
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import SHARED, missing
from parmex_dataset import read_pairs, score, write_table
from parmex_dataset.benchmark import sources
from parmex_dataset.scoring.reports import distinct_names
from parmex_files.tables import reader
from parmex_metrics import ParmexError

GOLD = "id,label\n7,1\n8,0\n9,1\n"
USERS_PREDICTIONS = [
    "bom-crlf.csv",
    "clean.csv",
    "labels-only.txt",
    "lines.jsonl",
    "probabilities.csv",
    "submission-from-1.txt",
    "submission-shuffled.txt",
    "submission.zip",
]
PAIRS = [["El niño, al fin, durmió.", 'Dijo "ya" y se durmió.', 1], ["NA", "=null", 0]]


@pytest.fixture
def scored(tmp_path):
    def run(content, name="answers.csv", gold=GOLD, **options):
        (tmp_path / "gold.csv").write_text(gold)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return score(tmp_path / name, gold=tmp_path / "gold.csv", resamples=100, **options)

    return run


@pytest.mark.parametrize("gold", ["gold.csv", "gold-excel-spanish.csv", "gold-quote-and-na.tsv"])
def test_the_files_that_users_brought(gold):
    inputs = SHARED / "inputs"
    if not inputs.is_dir():
        missing("The folder of users' files")
    good = [inputs / name for name in USERS_PREDICTIONS]
    expected = {
        "f1": 2 / 3,
        "accuracy": 0.7,
        "f1_low": 2 / 3,
        "f1_high": 0.4,
        "f1_topic_mole": 0.5,
        "f1_topic_pozole": 0.8,
    }
    report = score(good, gold=inputs / gold, resamples=100)
    assert len(report.systems) == len(USERS_PREDICTIONS)
    for scores in report.systems.values():
        assert {name: scores[name] for name in expected} == pytest.approx(expected)
    for name, message in [
        ("missing-id", "id 20"),
        ("repeated-id", "id 14"),
        ("label", "line 8: unknown label 'quizá'"),
    ]:
        with pytest.raises(ParmexError, match=message):
            score(inputs / f"bad-{name}.csv", gold=inputs / gold)


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("ID,Prediction\n9,no\n7,Sí\n8,NP\n", "on id"),
        ("Resultados\n\nid;etiqueta\n7.0;VERDADERO\n;\n8.0;FALSO\n9.0;FALSO\n", "above the header"),
        ("sep=;\nid;probability\n7;0,9\n8;10%\n9;0,2\n", "cut at 0.5"),
        (",id,label\n0,7,1.0\n1,8,0.0\n2,9,0.0\n", "on id"),
        ("index\tprediction\n0\t1\n1\t0\n2\t0\n", "count from 0"),
        ("id,gold_label,label\n7,1,1\n8,0,0\n9,1,0\n", "on id"),
        ("id,label,prediction\n7,1,1\n8,0,0\n9,1,0\n", "read from 'prediction'"),
        ("1\r0\r0", "in order"),
        ("0,9\n0,1\n0,2\n", "cut at 0.5"),
        ("9,0\n8,0\n7,1\n", "no header"),
        (
            "".join(f'"ParaphraseIdentification"\t"{n}"\t"{"P" if n == 1 else "NP"}"\n' for n in (2, 1, 3)),
            "position",
        ),
        (
            json.dumps([{"label": f"LABEL_{label}", "score": 0.9} for label in (1, 0, 0)]),
            "in order",
        ),
        ("[1, 0, 0]", "in order"),
        (
            '{"id": "7", "label": true}\n\n{"label": false, "id": 8}\n{"id": 9, "label": 0, "note": 1}\n'.encode(
                "utf-16"
            ),
            "on id",
        ),
    ],
)
def test_each_way_of_saving_gives_the_same_scores_and_says_how(scored, content, note):
    report = scored(content)
    assert (report.systems["answers"]["precision"], report.systems["answers"]["recall"]) == (1, 0.5)
    assert note in " ".join(report.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,label\n", "no rows"),
        ("id,label\n7,1\n8,0\n9,1\n10,0\n", "has the id 10"),
        ("id,label\n7,1\n8,\n9,1\n", "line 3: the label is empty"),
        ("id,label\n7,1\n8,-1\n9,1\n", "unknown label '-1'"),
        ("id,probability\n7,0,9\n", "line 2: it has 3 cells"),
        ("id,probability\n7,1.7\n", "not a probability"),
        ("id,probability\n7,nan\n", "not a probability"),
        ("id,label\n7,P\n8,0.3\n9,P\n", "Use one kind"),
        ("id,label,LABEL\n7,1,0\n", "more than one column"),
        ("id,veredicto\n7,1\n", "--column"),
        ("1\n0\n", "2 predictions for 3"),
        ('id,label,note\n7,1,"a,\n8,0,b\n9,1,c\n', "line 2: a quote"),
        ('{"id": 7, "label": 1}\n{"id": 8,', "line 2 is not valid JSON"),
        (b"PK\x03\x04 cut", "damaged"),
        (b"PAR1 cut", "damaged"),
        (b"\xd0\xcf\x11\xe0", "xlsx"),
        ("1\n" * 20_000, "far more rows"),
        ("1" * 1_100_000, "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_refused_with_their_cause(scored, content, message):
    with pytest.raises(ParmexError, match=message):
        scored(content)


def test_unusual_columns_are_named_by_flag(scored):
    assert (
        scored("clave,veredicto\n9,1\n8,0\n7,1\n", columns={"id": "clave", "label": "veredicto"}).systems["answers"][
            "f1"
        ]
        == 1
    )
    assert scored("x,1,9\nx,0,8\nx,1,7\n", columns={"id": 3, "label": 2}).systems["answers"]["f1"] == 1


def test_one_topic_typed_in_several_ways_is_one_slice(scored):
    report = scored("1\n0\n0\n", gold="label,topic\n1,mole\n0,Mole.\n1,ｍｏｌｅ\n")
    assert {name: value for name, value in report.systems["answers"].items() if "topic" in name} == {
        "f1_topic_mole": 2 / 3
    }


def test_predictions_for_other_sentences_are_refused(scored):
    with pytest.raises(ParmexError, match="line 2: its sentences"):
        scored("id,sentence1,sentence2,label\n1,a,c,1\n", gold="id,sentence1,sentence2,label\n1,a,b,1\n")


@pytest.mark.parametrize(
    "header",
    [
        "sentence1 sentence2 label",
        "Text1 Text2 Label",
        "#1_String #2_String Quality",
        "question1 question2 is_duplicate",
    ],
)
@pytest.mark.parametrize("kind", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_pandas_files_are_read_plain_or_zipped(tmp_path, header, kind):
    frame, path = pd.DataFrame(PAIRS, columns=header.split()), tmp_path / f"pairs.{kind}"
    if kind == "xlsx":
        frame = frame.replace("=null", "null")  # pandas would write a formula
    {
        "csv": lambda: frame.to_csv(path, encoding="cp1252"),
        "tsv": lambda: frame.to_csv(path, sep="\t", index=False),
        "jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        "parquet": lambda: frame.to_parquet(path),
        "xlsx": lambda: frame.to_excel(path, startrow=2, startcol=1),
    }[kind]()
    with zipfile.ZipFile(tmp_path / "pairs.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.write(path, f"folder/{path.name}")
        zipped.writestr(f"__MACOSX/._{path.name}", "junk")
    assert (
        read_pairs(path).to_numpy().tolist()
        == read_pairs(tmp_path / "pairs.zip").to_numpy().tolist()
        == frame.to_numpy().tolist()
    )


@given(
    st.lists(st.text("añ,;\t\"'=- \n|", max_size=8).map(lambda text: f"{text.strip()}z"), min_size=2, max_size=6),
    st.sampled_from(["csv", "tsv", "jsonl", "json"]),
)
def test_what_we_write_is_read_back(tmp_path_factory, texts, kind):
    frame, path = (
        pd.DataFrame({"sentence1": texts, "sentence2": texts[::-1], "label": 1}),
        tmp_path_factory.getbasetemp() / f"round.{kind}",
    )
    write_table(frame, path)
    assert read_pairs(path).to_numpy().tolist() == frame.to_numpy().tolist()


def test_a_file_is_not_read_to_its_end_before_it_is_refused(scored):
    with pytest.raises(ParmexError, match="far more rows"):
        scored("1\n" * 50_000 + "1" * 1_100_000)


def test_limits_on_size_and_length(tmp_path, monkeypatch):
    pd.DataFrame({"sentence1": ["a" * 20_001], "sentence2": "b", "label": 1}).to_csv(tmp_path / "long.csv")
    with pytest.raises(ParmexError, match="line 2: a sentence is over the limit"):
        read_pairs(tmp_path / "long.csv")
    with zipfile.ZipFile(tmp_path / "packed.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.write(tmp_path / "long.csv", "long.csv")
    monkeypatch.setattr(reader, "MAX_FILE_BYTES", 10_000)
    for name, message in (("long.csv", "MB, over the limit"), ("packed.zip", "unpacked, over the limit")):
        with pytest.raises(ParmexError, match=message):
            read_pairs(tmp_path / name)


def test_the_releases_own_files_can_be_scored(parmex, upstream):
    release = upstream / sources.folder_name("release")
    submission, validation = release / "output_format_sample.txt", release / "new_parmex_val.csv"
    report = json.loads(parmex("score", submission, validation, "--split", "validation", "--format", "json").out)
    assert report["systems"]["new_parmex_val"]["f1"] == 1
    assert all("7621, 7633, 7665 were left out" in note for note in report["notes"] if "matched" in note)
    assert "100 pairs" in parmex("score", submission, "--gold", validation).out
    assert "has no labels" in parmex("score", submission, "--gold", release / "new_parmex_test.csv", code=2).err


def test_both_conventions_of_submission_ids_score_alike(official, tmp_path):
    test = official["test"]
    for name, ids in (("own", test["id"]), ("counted", range(1, 2820))):
        lines = (f'"ParaphraseIdentification"\t"{i}"\t"{"P" if n % 3 else "NP"}"\n' for n, i in enumerate(ids))
        (tmp_path / f"{name}.txt").write_text("".join(lines))
    systems = score([tmp_path / "own.txt", tmp_path / "counted.txt"], resamples=100).systems
    assert systems["own"] == systems["counted"]


def test_systems_are_named_by_as_much_of_the_path_as_tells_them_apart():
    paths = ["a/test.csv", "b/test.csv", "b/other.csv", "c/x.csv", "c/x.txt"]
    assert distinct_names(paths) == ["a/test", "b/test", "other", "x.csv", "x.txt"]


def test_a_gold_file_without_labels_is_told_its_own_flag(parmex, tmp_path):
    (tmp_path / "gold.csv").write_text(GOLD.replace("label", "verdict"), encoding="utf-8")
    (tmp_path / "mine.csv").write_text(GOLD, encoding="utf-8")
    assert "--gold-column label=NAME" in parmex("score", "mine.csv", "--gold", "gold.csv", code=2).err
    parmex("score", "mine.csv", "--gold", "gold.csv", "--gold-column", "label=verdict")
