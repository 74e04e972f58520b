"""Cross-validation, training on a user's pairs, adapting, and thresholds."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import f1_score

import parmex_baselines
import parmex_dataset
from parmex_baselines import features
from parmex_baselines.experiments import training
from parmex_baselines.system import adaptation, registry

pytestmark = pytest.mark.usefixtures("float32")


def words(result):
    return " ".join(result.out.split())


@pytest.fixture
def quick_rival(monkeypatch, lexical):
    """A system that needs no model stands where the shipped one does."""
    monkeypatch.setitem(registry.SHIPPED, "meaning", lexical)


def test_run_on_folds_is_what_a_loop_over_them_gives(parmex, sample, lexical, tmp_path):
    arguments = ("run", "--config", "sample", "--system", "tfidf", "--system", lexical, "--folds", "3")
    report = json.loads(parmex(*arguments, "--format", "json", "--out", "cv").out)
    folds = parmex_dataset.folds(sample["train"], 3)
    found = [
        parmex_baselines.create("tfidf").fit(known).score(*features.sides(held_out)) >= 0.5 for known, held_out in folds
    ]
    each = [f1_score(held_out["label"], labels) for (_, held_out), labels in zip(folds, found)]
    ours, pooled = report["systems"]["tfidf"], pd.concat([held_out for _, held_out in folds])
    assert [ours[f"f1_fold_{n}"] for n in (1, 2, 3)] == pytest.approx(each)
    assert (ours["f1_folds_mean"], ours["f1_folds_sd"]) == pytest.approx((np.mean(each), np.std(each, ddof=1)))
    assert ours["f1"] == pytest.approx(f1_score(pooled["label"], np.concatenate(found)))
    assert ours["intervals"]["f1"][0] < ours["f1"] and "lexical was trained on 100.0%" in " ".join(report["warnings"])
    assert pd.read_csv("cv/report/tfidf.csv")["id"].tolist() == pooled["id"].tolist()
    assert [path.name for path in (tmp_path / "cv").iterdir()] == ["report"]


def test_a_function_has_its_threshold_fitted_in_each_fold():
    def lengths(first, second):
        return [-abs(len(a) - len(b)) for a, b in zip(first, second)]

    report = parmex_baselines.run([lengths], config="sample", folds=2)
    assert not any("trained on" in warning for warning in report.warnings) and "F1 by fold" in repr(report)


def test_own_pairs_get_a_held_out_score_and_a_plain_warning(parmex, sample, quick_rival, tmp_path):
    pairs = sample["test"][["sentence1", "sentence2", "label"]]
    pairs.assign(label=np.random.default_rng(0).permutation(pairs["label"])).to_csv("noise.csv", index=False)
    out = words(parmex("train", "lexical", "--data", "noise.csv", "--out", "noise"))
    assert "Warning: The new lexical is no better than" in out and "the shipped meaning" in out
    assert "share too many sentences" in out
    assert "no better than" in (tmp_path / "noise" / "README.md").read_text("utf-8")
    # These labels follow a rule of their own, which only the new system can know.
    lengths = sum(pairs[side].str.len() for side in ("sentence1", "sentence2"))
    pairs.assign(label=lengths > lengths.median()).to_csv("own.csv")
    report = parmex_baselines.train("lexical", "own", data="own.csv").report
    assert list(report.systems) == ["lexical", "the shipped meaning"] and "no better" not in str(report)
    assert parmex_baselines.load("own").run["data"]["pairs"] == len(pairs)


def test_a_system_is_still_saved_without_a_rival_or_without_folds(parmex, sample, monkeypatch, tmp_path):
    damaged = shutil.copytree(registry.SHIPPED["meaning"], tmp_path / "damaged")
    (damaged / "parmex.safetensors").write_bytes(b"")
    monkeypatch.setitem(registry.SHIPPED, "meaning", damaged)
    sample["test"].to_csv("pairs.csv")
    assert "could not be compared" in words(parmex("train", "tfidf", "--data", "pairs.csv", "--out", "alone"))
    sample["test"].groupby("label").head(2).to_csv("four.csv")
    assert "nothing shows that this system works" in parmex("train", "tfidf", "--data", "four.csv", "--out", "four").err
    assert parmex_baselines.load("four").run["data"]["pairs"] == 4


def test_a_correction_finds_a_shifted_threshold_and_leaves_a_right_one():
    rng = np.random.default_rng(0)
    odds = rng.normal(0, 5, 4000)
    for shift, gain in ((0, -0.01), (4, 0.08)):
        labels = rng.random(len(odds)) < expit(odds - shift)
        corrected = adaptation.correction(odds[:100, None], labels[:100], None).log_odds(odds)
        assert f1_score(labels, corrected >= 0) >= f1_score(labels, odds >= 0) + gain


def test_an_adapted_system_is_saved_whole_and_can_be_adapted_again(parmex, sample, lexical, tmp_path):
    start, pairs = parmex_baselines.load(lexical), sample["test"][["sentence1", "sentence2"]]
    before = start.score(*features.sides(pairs))
    pairs.assign(label=before > np.quantile(before, 0.55)).to_csv("loose.csv", index=False)
    report = parmex_baselines.train(None, "once", data="loose.csv", from_model=lexical).report
    assert report.systems["lexical"]["f1"] > report.systems["the starting lexical"]["f1"] + 0.1
    parmex("train", "--from", "once", "--data", "loose.csv", "--out", "twice")
    after = parmex_baselines.load("twice").score(*features.sides(pairs))
    assert np.array_equal(np.argsort(after, kind="stable"), np.argsort(before, kind="stable"))
    assert (after >= 0.5).sum() > (before >= 0.5).sum()
    card = (tmp_path / "twice" / "README.md").read_text("utf-8")
    assert card.count("then adapted") == 2 and "on sample, test" not in card
    assert np.array_equal(parmex_baselines.load(lexical).score(*features.sides(pairs)), before)


def test_meaning_adapts_both_its_heads(meaning, parmex, monkeypatch):
    load = training.saved_system
    models = {"encoder": meaning.encoder, "inference": meaning.inference}

    def sharing(*arguments):
        vars(system := load(*arguments)).update(models)
        return system

    monkeypatch.setattr(training, "saved_system", sharing)
    things = [
        "libro",
        "mapa",
        "vaso",
        "plato",
        "reloj",
        "lápiz",
        "sobre",
        "cuadro",
        "cable",
        "bolso",
        "peine",
        "cepillo",
        "tambor",
        "balón",
        "paraguas",
    ]
    # For this user, the number does not matter.
    rows = [(f"Quiero 2 cajas de {a}", f"Quiero 3 cajas de {a}", 1) for a in things]
    rows += [(f"Vendo un {a}", f"No vendo un {a}", 0) for a in things]
    pd.DataFrame(rows, columns=["sentence1", "sentence2", "label"]).to_csv("pairs.csv", index=False)
    assert "the shipped meaning" in parmex("train", "--from", "meaning", "--data", "pairs.csv", "--out", "ours").out
    ours, new = (
        sharing(Path("ours")),
        (["Traigo 4 kilos de sal", "Traigo sal"], ["Traigo 5 kilos de sal", "No traigo sal"]),
    )
    for fast in (False, True):
        before, after = (parmex_baselines.load(model, fast=fast).score(*new) for model in (meaning, ours))
        assert after[0] > 3 * before[0] and after[1] < 0.5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "Name a system"),
        (("align", "--from", "meaning"), "cannot become"),
        (("--from", "meaning", "--model", "x"), "keeps its model"),
        (("--from", "meaning", "--epochs", "2"), "no setting 'epochs'"),
        (("--from", "."), "not a system that parmex saved"),
    ],
)
def test_what_cannot_be_adapted_is_refused(parmex, arguments, cause):
    assert cause in parmex("train", *arguments, "--config", "sample", "--out", "out", code=2).err


def test_predict_and_compare_take_a_threshold(parmex, lexical, sample):
    parmex("predict", lexical, "--config", "sample", "--threshold", "0.9", "--out", "out.csv")
    out = pd.read_csv("out.csv")
    assert out["label"].equals((out["probability"] >= 0.9).astype(int))
    pair = out[out["probability"].between(0.5, 0.89)].iloc[0][["sentence1", "sentence2"]]
    assert parmex("compare", lexical, *pair).out.startswith("Paraphrase")
    assert parmex("compare", lexical, *pair, "--threshold", "0.9").out.startswith("Not a paraphrase")
    for command in (("compare", lexical, *pair), ("predict", lexical, "--config", "sample")):
        assert "from 0 to 1" in parmex(*command, "--threshold", "nan", code=2).err


def test_the_relation_follows_the_threshold(meaning):
    same, other = ("¿Qué cubre la garantía?", "¿Qué incluye la garantía?"), ("Vive en Lima.", "Vive en Quito.")
    assert meaning.compare(*same, threshold=1).relation == "different"
    assert meaning.compare(*other, threshold=0).relation == "same"
    assert meaning.answers(*map(list, zip(same, other)), 1)[:, 1].tolist() == ["different", "contradiction"]
