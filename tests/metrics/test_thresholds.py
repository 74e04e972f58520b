import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, precision_recall_curve, precision_score, recall_score

from parmex_hub import entries
from parmex_metrics import ParmexError, Predictions, Report
from parmex_metrics.report import plot

ROWS = st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.1, 0.25, 0.250001, 0.7, 0.999999, 1])), max_size=20)


@given(ROWS, st.sampled_from([0, 0.5, 0.8, 1]))
def test_a_chosen_threshold_gives_its_figures_and_none_is_better(rows, wanted):
    labels, scores = map(np.array, zip((True, 0.4), *rows))
    answers = {"a": Predictions(probabilities=scores)}
    best, precise = Report(answers, labels, resamples=100, best_threshold=True, precision=wanted).thresholds
    precision, recall, _ = (
        values[:-1] if n < 2 else values for n, values in enumerate(precision_recall_curve(labels, scores))
    )
    assert best["f1"] == pytest.approx(max(f1_score(labels, scores >= cut) for cut in set(scores)))
    assert precise.get("recall") == pytest.approx(max(recall[precision >= wanted], default=None))
    for row in (row for row in (best, precise) if "threshold" in row):
        accepted = scores >= row["threshold"]
        assert (row["precision"], row["recall"]) == pytest.approx(
            (precision_score(labels, accepted), recall_score(labels, accepted))
        )


@pytest.fixture
def files(parmex, tmp_path):
    pd.DataFrame({"label": [1, 1, 0, 1, 0, 0]}).to_csv("gold.csv", index=False)
    pd.DataFrame({"probability": [0.99, 0.95, 0.9, 0.85, 0.7, 0.6]}).to_csv("soft_1.csv", index=False)
    pd.DataFrame({"label": [1, 1, 0, 0, 0, 0]}).to_csv("hard.csv", index=False)
    return "score", "soft_1.csv", "hard.csv", "--gold", "gold.csv"


def test_score_says_where_its_thresholds_were_chosen_and_leaves_the_scores_alone(parmex, files):
    out = " ".join(parmex(*files, "--best-threshold", "--precision", "0.9").out.split())
    assert "soft_1 best F1 0.8 0.7500 1.0000 0.8571 soft_1 precision 0.9 0.93 1.0000 0.6667" in out
    assert "chosen on these labels" in out and "hard has no probabilities" in out
    plain, chosen = (json.loads(parmex(*files, "--format", "json", *more).out) for more in ([], ["--best-threshold"]))
    assert plain["systems"] == chosen["systems"] and "thresholds" not in plain
    assert "threshold_at_best_f1" in parmex(*files, "--best-threshold", "--format", "csv").out
    assert "only from probabilities" in parmex("score", *files[2:], "--best-threshold", code=2).err
    assert "from 0 to 1" in parmex(*files, "--precision", "90", code=2).err


def test_the_plot_draws_precision_against_recall(parmex, files, monkeypatch):
    drawn, draw = [], plot._draw_curves
    monkeypatch.setattr(plot, "_draw_curves", lambda axes, results: (draw(axes, results), drawn.extend(axes.lines)))
    parmex(*files, "--best-threshold", "--plot", "curve.png")
    curve, scored, chosen = (line.get_xydata() for line in drawn)
    precision, recall, _ = precision_recall_curve([1, 1, 0, 1, 0, 0], [6, 5, 4, 3, 2, 1])
    assert curve == pytest.approx(np.column_stack([recall, precision])[::-1])
    assert (scored.tolist(), chosen.tolist()) == ([[1, 0.5]], [[1, 0.75]])


def test_one_latex_table_has_a_label_and_the_best_figures_bold(parmex, files):
    out = parmex(*files, "--format", "latex-table", "--label", "tab:ours").out
    assert out.count(r"\begin{tabular}") == 1 and r"\label{tab:ours}" in out
    rows = {row.split(" & ")[0]: re.findall(r"\\textbf{(.*?)}", row) for row in out.splitlines() if " & " in row}
    assert rows == {"System": [], "{hard}": ["1.0000", "0.8000"], r"{soft\_1}": ["1.0000"]}
    assert "--format latex-table" in parmex(*files, "--label", "x", code=2).err
    with pytest.raises(ParmexError, match="label"):
        Report({"a": [1]}, [1]).render("latex-table", label=r"x}\input{y")


def test_stored_predictions_are_named_beside_a_file(parmex, official, tmp_path):
    test = official["test"]
    test[["id"]].assign(label=1).to_csv("mine.csv", index=False)
    report = json.loads(parmex("score", "mine.csv", "align", "tu-par", "--format", "json", "--resamples", "100").out)
    stored = json.loads((entries.OURS / "official" / "align.json").read_bytes())
    assert report["systems"]["align"]["f1"] == pytest.approx(f1_score(test["label"], stored["labels"]))
    assert len(report["comparisons"]) == 3 and report["models"]["align"] == stored["model"]
    table = parmex("score", "align", "tu-par", "--format", "latex-table", "--resamples", "100").out
    assert f"Model of align, tu-par: {stored['model']}." in table
    assert "leak_free: abu, align" in parmex("score", "beto", "--config", "leak_free", code=2).err
    assert "test splits only" in parmex("score", "align", "--split", "validation", code=2).err
    (tmp_path / "align").write_bytes((tmp_path / "mine.csv").read_bytes())
    assert json.loads(parmex("score", "align", "--format", "json").out)["systems"]["align"]["recall"] == 1
