import io
import json

import pandas as pd
import pytest
import transformers
from rapidfuzz import fuzz
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding

import parmex_baselines
from parmex_baselines import features
from parmex_metrics import ParmexError, core


def classifier(tiny, folder, labels):
    options = {"id2label": dict(enumerate(labels)), "initializer_range": 1.0}
    transformers.AutoModelForSequenceClassification.from_pretrained(tiny, **options).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(tiny).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(
    ("labels", "flags", "positive"),
    [
        (["equivalent", "not_equivalent"], [], "equivalent"),
        (["LABEL_0"], [], "LABEL_0"),
        (["contradiction", "neutral", "entailment"], ["--positive-label", "Entailment"], "entailment"),
    ],
)
def test_a_classifier_answers_as_its_own_pipeline(parmex, tiny, tmp_path, labels, flags, positive):
    folder = classifier(tiny, tmp_path / "model", labels)
    rows = pd.read_csv(io.StringIO(parmex("predict", folder, "--config", "sample", *flags).out))[:5]
    judge = transformers.pipeline("text-classification", model=folder, top_k=None)
    answers = judge([{"text": row.sentence1, "text_pair": row.sentence2} for row in rows.itertuples()])
    expected = [one["score"] for answer in answers for one in answer if one["label"] == positive]
    assert rows["probability"].tolist() == pytest.approx(expected, abs=0.02)


def test_unclear_labels_are_asked_about(parmex, tiny, tmp_path):
    folder = classifier(tiny, tmp_path / "model", ["LABEL_0", "LABEL_1"])
    assert "--positive-label" in parmex("predict", folder, "--config", "sample", code=2).err


def test_an_encoders_threshold_comes_from_train(parmex, tiny, sample, tmp_path):
    encoder = SentenceTransformer(tiny)
    encoder.save(str(tmp_path / "encoder"))
    train, test = (
        encoder.similarity_pairwise(*map(encoder.encode, features.sides(sample[s]))).numpy() for s in ("train", "test")
    )
    threshold, _ = core.best_threshold(sample["train"]["label"].to_numpy(bool), train)
    report = json.loads(
        parmex("run", "--config", "sample", "--system", "encoder", "--system", "tfidf", "--format", "json").out
    )
    assert report["systems"]["encoder"]["f1"] == pytest.approx(
        core.compute(test >= threshold, sample["test"])["f1"], abs=0.01
    )
    assert report["notes"][0] == "encoder: fitted on the training split of sample."


def test_any_function_is_a_system():
    def ratio(first, second):
        return list(map(fuzz.token_set_ratio, first, second))

    assert parmex_baselines.run([ratio], config="sample").systems["ratio"]["f1"] > 0.7
    with pytest.raises(ParmexError, match="one finite number"):
        parmex_baselines.run({"broken": lambda first, second: [1.0]}, config="sample")


@pytest.mark.parametrize("file", ["config.json", "modules.json"])
def test_loading_runs_no_code_from_the_model(parmex, tiny, tmp_path, file):
    folder = tmp_path / "model"
    classifier(tiny, folder, ["NP", "P"]) if file == "config.json" else SentenceTransformer(tiny).save(str(folder))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    content = json.loads((folder / file).read_text())
    if file == "config.json":
        content |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    else:
        content[0]["type"] = "own.Module"
    (folder / file).write_text(json.dumps(content))
    parmex("predict", folder, "--config", "sample", code=2)
    assert not (tmp_path / "ran").exists()


def test_static_embeddings_predict_and_an_unused_label_is_mentioned(parmex, tiny, tmp_path):
    static = StaticEmbedding(transformers.AutoTokenizer.from_pretrained(tiny), embedding_dim=64)
    SentenceTransformer(modules=[static]).save(str(tmp_path / "static"))
    result = parmex("predict", "static", "--config", "sample", "--positive-label", "P")
    rows = pd.read_csv(io.StringIO(result.out))
    assert core.compute(rows["label"], rows["gold_label"])["f1"] > 0.5
    assert "--positive-label was not used for static" in result.err
    assert "was not used for tfidf" in parmex("run", "--config", "sample", "--positive-label", "P").err
