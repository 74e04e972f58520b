import csv
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parmex_dataset import write_table
from parmex_metrics import ParmexError, Report
from parmex_metrics.support import escaping, files

NASTY = "=1+1 <b>_x_ 50% & \\bad{|}\x1b[2J"


@pytest.fixture
def report(sample):
    test, random = sample["test"], np.random.default_rng(0)
    noisy = [np.clip(test["label"] + random.normal(0, spread, len(test)), 0.01, 0.99) for spread in (0.25, 0.26, 0.9)]
    return Report(dict(zip(["good", "close", NASTY], noisy)), test, groups={"pair": ["good", "close"]}, resamples=2000)


def test_json_has_the_promised_shape(report):
    content = json.loads(report.render("json"))
    assert set(content["ensemble"]) == {"mpa", "cfd", "cfd_as_published", "best_accuracy"}
    assert [set(row) for row in content["comparisons"]] == [{"a", "b", "difference", "p", "p_adjusted"}] * 3
    good = content["systems"]["good"]
    assert good["intervals"]["f1"][0] < good["f1"] < good["intervals"]["f1"][1]
    assert {"f1_high", "roc_auc", "average_precision", "calibration_error"} <= set(good)
    assert content["groups"]["pair"]["systems"] == ["good", "close"]
    assert "threshold:0.5 resamples:2000 seed:0" in content["signature"]
    assert "published" not in content


def test_says_in_words_which_differences_hold(report):
    first, second, _ = report.systems
    assert f"{first} is better than {NASTY}, but cannot be told apart from {second}." in report.to_dict()["conclusion"]


def test_the_majority_vote_can_beat_every_member():
    report = Report({"a": [0, 1, 1, 0], "b": [1, 0, 1, 0], "c": [1, 1, 0, 1]}, [1, 1, 1, 0])
    assert (report.majority_vote["f1"], report.ensemble["cfd"], report.ensemble["best_accuracy"]) == (1, 1, 0.75)


def test_a_name_stays_text_in_every_format(report):
    text = str(report)
    assert "\x1b" not in text and max(map(len, text.splitlines())) <= 80
    assert "<b>" not in report._repr_html_() and "&lt;b&gt;" in report._repr_html_()
    assert r"\<b\>\_x\_" in report.render("markdown")
    assert r"\_x\_ 50\% \& \textbackslash{}bad\{\textbar{}\}" in report.render("latex")
    assert list(csv.DictReader(io.StringIO(report.render("csv"))))[-1]["system"].startswith("'=1+1")


@given(st.text("'=+-@ a1,."))
def test_the_spreadsheet_guard_is_undone_exactly(text):
    assert escaping.from_spreadsheet(escaping.spreadsheet(text)) == text


def test_errors_come_most_confident_first_and_stay_text(tmp_path):
    gold = pd.DataFrame({"sentence1": ["=SUM(A1)", "b", "c"], "sentence2": "x", "label": [1, 0, 1]})
    report = Report({"one": [0.4, 0.95, 0.8], "two": [0.1, 0.2, 0.3]}, gold)
    assert report.errors("one")["sentence1"].tolist() == ["b", "=SUM(A1)"]
    write_table(report.shared_errors(), tmp_path / "errors.xlsx")
    write_table(report.shared_errors(), tmp_path / "errors.csv")
    sheet = openpyxl.load_workbook(tmp_path / "errors.xlsx").active
    assert (sheet.max_row, sheet["A2"].value, sheet["A2"].data_type) == (2, "=SUM(A1)", "s")
    assert (tmp_path / "errors.csv").read_text().splitlines()[1].startswith("'=SUM(A1),")


def test_a_plot_shows_every_system(report, tmp_path):
    report.plot(tmp_path / "plot.svg")
    assert all(
        f"<!-- {scores['f1']:.4f} -->" in (tmp_path / "plot.svg").read_text() for scores in report.systems.values()
    )


def test_published_scores_stand_only_beside_the_official_test(official):
    test = official["test"]
    assert len(Report({"a": test["label"]}, test, resamples=100).published) == 8
    assert not Report({"a": test["label"][1:]}, test[1:], resamples=100).published


def test_a_failed_write_leaves_the_old_output(tmp_path):
    with files.atomic_folder(tmp_path / "out") as root:
        (root / "a").write_text("old")
    with pytest.raises(ZeroDivisionError), files.atomic_folder(tmp_path / "out") as root:
        (root / "a").write_text(f"{1 / 0}")
    assert (tmp_path / "out" / "a").read_text() == "old"
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize("name", ["a", "notes.txt"])
def test_a_folder_with_the_users_own_work_is_never_replaced(tmp_path, name):
    with files.atomic_folder(tmp_path / "out") as root:
        (root / "a").write_text("ours")
    (tmp_path / "out" / name).write_text("mine")
    with pytest.raises(ParmexError, match="would be lost"):
        files.check_folder(tmp_path / "out")


@pytest.mark.parametrize(
    ("systems", "gold"),
    [({0: [1, 0, 0], np.int64(1): [0.9, 0.2, 0.8]}, [1, 0, 1]), ({"a": [1, 0, 0], "b": [0.1, 0.2, 0.3]}, [0, 0, 0])],
    ids=["numbers as names", "no paraphrase"],
)
def test_unusual_reports_come_out_in_every_form(systems, gold, tmp_path):
    report = Report(systems, gold, resamples=100, groups={7: list(systems)})
    assert [report.systems[name]["accuracy"] for name in systems] == [2 / 3, 1]
    for suffix in ("txt", "json", "csv", "md", "tex", "html"):
        report.save(tmp_path / f"a.{suffix}")
    report.plot(tmp_path / "a.png")
    assert set(json.loads((tmp_path / "a.json").read_text())["systems"]) == set(map(str, systems))
    assert report.errors()["system"].tolist() == [next(iter(systems))]
    assert ("No gold pair is a paraphrase" in str(report)) == (not any(gold))
