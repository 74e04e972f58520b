import csv
import json
from pathlib import Path

import datasets
import evaluate
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

import parmex_metrics
from conftest import ROOT, two_processes
from parmex_dataset import read_pairs
from parmex_metrics import core
from parmex_metrics.report import published

PAIR = st.tuples(st.sampled_from(["none", "low", "high"]), st.sampled_from("abc"), st.booleans())


@pytest.fixture
def metric():
    return evaluate.load(parmex_metrics.PATH)


def references(levels, topics):
    return [{"label": int(level != "none"), "level": level, "topic": topic} for level, topic in zip(levels, topics)]


def test_reproduces_all_192_published_figures(metric):
    with (Path(__file__).parents[1] / "data" / "published_counts.csv").open(encoding="utf-8") as file:
        counts = list(csv.DictReader(file))
    checked = 0
    for system, printed in published.scores().items():
        rows = []
        for row in (row for row in counts if row["system"] == system.replace("BETO ", "")):
            for level, accepted in (("low", "low_found"), ("high", "high_found"), ("none", "false_positives")):
                rows += [(level, row["topic"], n < int(row[accepted])) for n in range(int(row[level]))]
        levels, topics, predictions = zip(*rows)
        scores = metric.compute(predictions=list(predictions), references=references(levels, topics))
        assert {measure: scores[measure] for measure in printed} == pytest.approx(printed, abs=5.01e-5), system
        checked += len(printed)
    assert checked == 192


@pytest.mark.parametrize(
    ("systems", "errors", "failed_by_all", "best_accuracy", "mpa", "cfd"),
    [
        (7, 811, 18, 0.9787, 0.9936, 0.0408),
        (6, 620, 24, 0.9787, 0.9915, 0.0341),
        (3, 313, 43, 0.9787, 0.9847, 0.0331),
        (3, 307, 33, 0.9762, 0.9883, 0.0373),
    ],
)
def test_reproduces_table_7(metric, systems, errors, failed_by_all, best_accuracy, mpa, cfd):
    wrong, fewest = np.zeros((2819, systems), int), round(2819 * (1 - best_accuracy))
    wrong[:failed_by_all] = wrong[:fewest, 0] = 1
    for n in range(errors - wrong.sum()):
        wrong[fewest + n, 1 + n % (systems - 1)] = 1
    scores = metric.compute(predictions=wrong, references=np.zeros(2819))
    assert [round(scores[name], 4) for name in ("best_accuracy", "mpa", "cfd_as_published")] == [
        best_accuracy,
        mpa,
        cfd,
    ]


def test_cfd_of_the_worked_case(metric):
    scores = metric.compute(predictions=[[1, 1, 1]] * 3 + [[0, 1, 1]] * 2 + [[0, 0, 1]] * 5, references=[1] * 10)
    assert (scores["cfd"], scores["cfd_as_published"], scores["mpa"]) == pytest.approx((9 / 14, 0.6, 1))


@given(st.lists(PAIR, min_size=1, max_size=40))
def test_agrees_with_scikit_learn(rows):
    levels, topics, predicted = map(np.array, zip(*rows))
    labels = levels != "none"
    expected = {
        "precision": sk.precision_score(labels, predicted, zero_division=0),
        "recall": sk.recall_score(labels, predicted, zero_division=0),
        "f1": sk.f1_score(labels, predicted, zero_division=0),
        "f1_np": sk.f1_score(~labels, ~predicted, zero_division=0),
        "accuracy": sk.accuracy_score(labels, predicted),
        "macro_f1": sk.f1_score(labels, predicted, labels=[False, True], average="macro", zero_division=0),
    }
    for level in ("", "low", "high"):
        for topic in ("", *"abc"):
            kept = ((levels == level) | ~labels | (not level)) & ((topics == topic) | (not topic))
            if labels[kept].any():
                name = "f1" + (level and f"_{level}") + (topic and f"_topic_{topic}")
                expected[name] = sk.f1_score(labels[kept], predicted[kept])
    assert core.compute(predicted, references(levels, topics)) == pytest.approx(expected)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 10)), min_size=2).filter(lambda rows: len(dict(rows)) == 2))
def test_measures_of_probabilities_agree_with_scikit_learn(rows):
    labels, scores = np.array([label for label, _ in rows]), np.array([score / 10 for _, score in rows])
    found = core.probability_measures(labels, scores)
    assert found["roc_auc"] == pytest.approx(sk.roc_auc_score(labels, scores))
    assert found["average_precision"] == pytest.approx(sk.average_precision_score(labels, scores))
    threshold, best = core.best_threshold(labels, scores)
    assert best == pytest.approx(max(sk.f1_score(labels, scores >= cut) for cut in set(scores)))
    assert best == pytest.approx(sk.f1_score(labels, scores >= threshold))


def test_calibration_error_of_a_worked_case():
    found = core.probability_measures(np.array([1, 0, 1, 0], bool), np.array([0.95, 0.95, 0.25, 0.05]))
    assert found["calibration_error"] == pytest.approx((0.9 + 0.75 + 0.05) / 4)


def test_a_threshold_never_falls_inside_a_tie():
    assert core.best_threshold(np.array([True, False]), np.array([0.5, 0.5]))[1] == pytest.approx(2 / 3)


@pytest.mark.parametrize("kind", [list, np.array, torch.tensor])
def test_batches_give_the_result_of_one_call(metric, kind):
    gold = references(["low", "none", "high", "low"], "aabb")
    metric.add_batch(predictions=kind([1, 1]), references=gold[:2])
    metric.add(prediction=0, reference=gold[2])
    batched = metric.compute(predictions=kind([1]), references=gold[3:])
    assert batched == metric.compute(predictions=kind([1, 1, 0, 1]), references=gold)
    assert batched["f1"] == pytest.approx(2 / 3)


@pytest.mark.parametrize("method", ["compute", "add_batch"])
@pytest.mark.parametrize(
    ("predictions", "gold", "message"),
    [
        ([0.9], [1], "threshold"),
        ([1, 0], [1], "2 predictions for 1"),
        ([[-1.5, 2.5]], [1], "argmax of logits"),
        ([2], [1], "Unknown label '2'"),
        (["sí", "quizá"], [1, 0], "Unknown label 'quizá' at index 1"),
        ([1, 0], ["no", None], "Unknown label 'None' at index 1 of references"),
        (["0,9"], [1], "Unknown label '0,9'"),
        ([float("nan")], [1], "NaN"),
        ([], [], "empty"),
        ([[1], [0]], [1, 0], "single system"),
        ([1], [{"label": 1, "level": "medium"}], "Unknown level"),
    ],
)
def test_bad_input_is_named(metric, method, predictions, gold, message):
    with pytest.raises(ValueError, match=message):
        getattr(metric, method)(predictions=predictions, references=gold)


def test_loads_by_its_path_in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert evaluate.load("metrics/parmex_metrics").compute(predictions=[1, 0], references=[1, 1])["recall"] == 0.5


def test_works_in_combine(metric):
    both = evaluate.combine({"a": metric, "b": evaluate.load(parmex_metrics.PATH)})
    both.add_batch(predictions=[1], references=[1])
    both.add(prediction=0, reference=1)
    assert both.compute()["b_recall"] == 0.5
    assert both.compute(predictions=[1, 1], references=[1, 1])["a_recall"] == 1


def test_unrelated_jobs_can_share_a_cache(tmp_path):
    right, wrong = (evaluate.load(parmex_metrics.PATH, cache_dir=str(tmp_path)) for _ in range(2))
    right.add_batch(predictions=[1], references=[1])
    wrong.add_batch(predictions=[0], references=[1])
    assert (right.compute()["f1"], wrong.compute()["f1"]) == (1, 0)


def test_two_processes_give_the_result_of_one(tmp_path):
    random = np.random.default_rng(0)
    predictions = random.integers(2, size=101).tolist()
    gold = references(random.choice(["none", "low", "high"], 101).tolist(), random.choice(["a", "b"], 101).tolist())
    (tmp_path / "job.py").write_text(f"""
import json, os, evaluate, parmex_metrics
rank = int(os.environ["RANK"])
metric = evaluate.load(parmex_metrics.PATH, num_process=2, process_id=rank, experiment_id="job")
metric.add_batch(predictions={predictions}[rank::2], references={gold}[rank::2])
if scores := metric.compute():
    print(json.dumps(scores))
""")
    assert json.loads(two_processes(tmp_path / "job.py").stdout) == core.compute(predictions, gold)


def test_for_trainer_takes_logits_or_a_tuple(caplog):
    gold = references(["low", "high", "none"], "aaa")
    logits, labels = np.array([[0.0, 2], [1, 0], [3, 0]]), np.array([1, 1, 0])
    hook = parmex_metrics.for_trainer(gold)
    assert hook((logits, labels)) == hook(((logits, np.zeros(3)), labels)) == core.compute([1, 0, 0], gold)
    assert not caplog.text
    for others in (labels[::-1], labels[:2]):
        assert hook((logits[: len(others)], others)) == core.compute([1, 0, 0][: len(others)], others)
    assert "no scores by topic or level" in caplog.text
    with pytest.raises(ValueError, match="NaN"):
        hook((logits * np.nan, labels))


def test_for_trainer_takes_an_argmax_and_cuts_one_output_only_where_it_is_told():
    labels = np.array([1.0, 1, 0])
    logit, regression = np.array([[0.2], [-0.2], [-3]]), np.array([[0.9], [0.3], [0.1]])
    expected = core.compute([1, 0, 0], labels)
    assert parmex_metrics.for_trainer()((np.array([1, 0, 0]), labels)) == expected
    assert parmex_metrics.for_trainer(threshold=0)((logit, labels[:, None])) == expected
    assert parmex_metrics.for_trainer(threshold=0.5)((regression, labels)) == expected
    for outputs in (logit, regression, regression.ravel()):
        with pytest.raises(ValueError, match="one output"):
            parmex_metrics.for_trainer()((outputs, labels))


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("sí", "no"),
        (" SI ", "No."),
        ("si\u0301", "N"),
        ("VERDADERO", "FALSO"),
        ("true", "false"),
        ("p", "np"),
        ("Paráfrasis", "no paráfrasis"),
        ("duplicate", "not_duplicate"),
        ("LABEL_1", "LABEL_0"),
        ("1.0", "0,0"),
        (True, "no"),
    ],
)
def test_labels_are_read_as_in_a_file(metric, yes, no, tmp_path):
    predicted = [yes, no, yes, yes, no]
    gold = pd.DataFrame({"sentence1": list("abcde"), "sentence2": "x", "label": [yes, yes, no, no, no]})
    gold.to_csv(tmp_path / "gold.csv", index=False)
    assert read_pairs(tmp_path / "gold.csv")["label"].tolist() == [1, 1, 0, 0, 0]

    metric.add_batch(predictions=predicted, references=gold.to_dict("records"))
    batched = metric.compute()
    at_once = metric.compute(predictions=predicted, references=datasets.Dataset.from_pandas(gold.astype(str)))
    reported = parmex_metrics.Report({"a": predicted}, gold, resamples=100).systems["a"]
    for scores in (batched, at_once, reported):
        assert (scores["precision"], scores["recall"]) == pytest.approx((1 / 3, 1 / 2))


@pytest.mark.parametrize("values", [[1, 0, 1], ["P", "NP", "P"], references(["low", "none", "high"], "aab")])
def test_references_may_be_a_series_with_any_index(values):
    series, expected = pd.Series(values, index=[7, 3, 5], name="gold"), core.compute([1, 1, 0], values)
    assert evaluate.load(parmex_metrics.PATH).compute(predictions=pd.Series([1, 1, 0]), references=series) == expected
    scores = parmex_metrics.Report({"a": pd.Series([1, 1, 0])}, series, resamples=100).systems["a"]
    assert {name: scores[name] for name in expected} == expected
