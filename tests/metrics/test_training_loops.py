"""The recipes of docs/training-loops.md and the baseline script, in real training runs of a tiny model."""

import json
import re
import runpy
import shutil
from pathlib import Path

import pytest
from sentence_transformers import CrossEncoder, SentenceTransformer

import parmex_dataset
from conftest import MINILM, ROOT

BETO = "dccuchile/bert-base-spanish-wwm-uncased"


@pytest.fixture(scope="module")
def recipes(tiny, tmp_path_factory):
    """The page's names after it has run, with the folder that it ran in as `folder`."""
    page = (ROOT / "docs" / "training-loops.md").read_text(encoding="utf-8")
    page = page.replace(BETO, tiny).replace(MINILM, tiny).replace("leak_free", "sample").replace("2e-5", "2e-3")
    folder = tmp_path_factory.mktemp("clone")
    names = {"folder": folder}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)  # cards look their base model up
        shutil.copytree(ROOT / "metrics", "metrics")
        parmex_dataset.export(configs=["sample"])
        for snippet in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
            exec(snippet, names)
    return names


def test_the_trainer_logs_f1_and_the_report_reads_its_predictions(recipes):
    trainer = recipes["trainer"]
    assert [entry["epoch"] for entry in trainer.state.log_history if "eval_f1" in entry] == [1, 2]
    logged = trainer.predict(recipes["encoded"]["test"]).metrics
    reported = recipes["report"].systems["beto"]
    assert (reported["f1"], reported["accuracy"]) == (logged["test_f1"], logged["test_accuracy"])
    assert {"f1_high", "f1_topic_mole", "roc_auc"} <= set(reported)


@pytest.mark.parametrize(("run", "kind"), [("encoder", SentenceTransformer), ("cross-encoder", CrossEncoder)])
def test_sentence_transformers_keeps_the_epoch_with_the_best_f1(recipes, run, kind):
    folder = recipes["folder"] / "runs" / run
    states = [json.loads(path.read_bytes()) for path in folder.glob("checkpoint-*/trainer_state.json")]
    history = max(states, key=lambda state: state["global_step"])["log_history"]
    first, second = [entry for entry in history if "eval_validation_f1" in entry]
    assert first["eval_validation_threshold"] != second["eval_validation_threshold"]
    assert {"eval_validation_f1_high", "eval_validation_f1_topic_mole"} <= set(first)

    best = max(first, second, key=lambda entry: entry["eval_validation_f1"])
    best_folder = recipes["folder"] / f"my-{run}"
    saved = kind(str(best_folder))
    measures = recipes["on_validation"](saved)
    assert measures == pytest.approx({name: best[f"eval_{name}"] for name in measures}, abs=1e-4)
    test_f1 = recipes["on_test"](saved)["test_f1"]
    assert f"type: f1\n      value: {test_f1}" in (best_folder / "README.md").read_text(encoding="utf-8")


def test_the_baseline_script_writes_the_folder_that_load_dataset_reads(official, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    load_pairs = runpy.run_path(ROOT / "baselines" / "train_beto.py")["load_pairs"]
    assert load_pairs("official")["test"].to_pandas().equals(official["test"])
    Path("parmex", "notes.txt").write_text("mine")  # with which a second export would be refused
    assert len(load_pairs("leak_free")["test"]) == 1668
