import json
import re
import shutil
import unicodedata

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from huggingface_hub import ModelCard
from sklearn import decomposition, ensemble, feature_extraction, linear_model, pipeline, preprocessing

import parmex_baselines
import parmex_dataset
from parmex_baselines import estimators, features
from parmex_baselines.benchmark.teams.adversarial import UNLABELLED, Adversarial
from parmex_baselines.detectors.meaning import examples
from parmex_baselines.features import linguistics
from parmex_baselines.system import Context, as_pairs, registry
from parmex_files.text import identity
from parmex_metrics import ParmexError
from parmex_metrics.support import extras

QUICK = {"epochs": 1, "batch_size": 64}
VARIANTS = [
    ("tfidf", {}),
    ("lexical", {}),
    ("align", {}),
    ("rewrite", {}),
    ("meaning", {}),
    ("beto", QUICK),
    ("tage", QUICK | {"clean_epochs": 0.5}),
    ("gan-bert", QUICK),
    ("uc3m", QUICK | {"balance": True, "swap": True}),
    ("uc3m", {"method": "tfidf"}),
    ("uc3m", {"method": "spacy"}),
    ("tu-par", {}),
    ("tu-par", {"classifier": "logistic", "english": True}),
    ("tu-par", {"classifier": "perceptron"}),
    ("abu", {}),
    ("abu", {"classifier": "linear"}),
    ("frscic", {"augment": 20}),
]


@pytest.fixture(scope="session")
def translator(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("translator")
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, eos_token_id=3, **sizes)
    transformers.set_seed(0)
    transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def test_every_system_is_tried_below():
    assert {name for name, _ in VARIANTS} == set(registry.SYSTEMS) - {"llm"}  # which has files of its own


@pytest.mark.parametrize(("name", "settings"), VARIANTS, ids=str)
def test_a_reloaded_system_gives_the_same_probabilities(
    name, settings, sample, tiny, tiny_inference, translator, spacy_model, tmp_path, monkeypatch
):
    written = examples.written
    monkeypatch.setattr(examples, "written", lambda seed: written(seed)[::100])
    models = {"model": tiny, "inference_model": tiny_inference, "translator": translator, "back_translator": translator}
    known = registry.system_class(name).Settings.names()
    system = parmex_baselines.create(name, **{key: value for key, value in models.items() if key in known}, **settings)
    first, second = features.sides(sample["test"][:60])
    probabilities = system.fit(sample["train"]).score(first, second)
    assert probabilities.std() > 0 and 0 <= probabilities.min() <= probabilities.max() <= 1
    system.save(tmp_path / "saved")
    loaded = parmex_baselines.load(tmp_path / "saved")
    shouted = [unicodedata.normalize("NFD", sentence.upper()) for sentence in first]
    assert loaded.score(shouted, second) == pytest.approx(probabilities, abs=1e-5)
    assert 0 <= loaded.score(["¿?"], ["😀"])[0] <= 1
    assert {path.suffix for path in (tmp_path / "saved").iterdir()} == {".json", ".safetensors", ".md"}
    card = ModelCard.load(tmp_path / "saved" / "README.md")
    assert card.data.language == "es" and (system.about.authors or "Limits") in card.text


def test_the_fast_systems_on_official(parmex, upstream):
    report = json.loads(parmex("run", "--format", "json", "--out", "runs").out)
    assert report["systems"]["lexical"]["f1"] >= 0.91
    assert report["systems"]["tfidf"]["f1"] >= 0.88
    assert len(report["published"]) == 8 and "warnings" not in report
    again = json.loads(parmex("score", "runs/report/lexical.csv", "--format", "json").out)
    assert again["systems"]["lexical"]["intervals"] == report["systems"]["lexical"]["intervals"]
    assert re.search(
        r"trained on \d\d\.\d% of these pairs", parmex("predict", "runs/tfidf", "--config", "leak_free").err
    )


def test_the_card_is_written_from_the_run_and_its_snippet_runs(lexical, capsys):
    card = ModelCard.load(lexical / "README.md")
    scores = json.loads((lexical / "parmex.json").read_text())["run"]["evaluations"][0]["scores"]
    assert {result.metric_type: result.metric_value for result in card.data.eval_results}["f1"] == round(
        scores["f1"], 4
    )
    assert f"{scores['f1_high']:.4f}" in card.text and "model-written sample" in card.text
    exec(re.search(r"```python\n(.*?)```", card.text, re.DOTALL)[1])
    assert float(capsys.readouterr().out.strip("[]\n")) > 0.5


def test_judging_the_training_pairs_brings_a_warning(parmex, lexical):
    assert "trained on 100.0%" in parmex("run", "--config", "sample", "--split", "train", "--system", lexical).out
    assert "trained on" not in parmex("run", "--config", "sample", "--system", lexical).out


def test_estimators_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    known = random.normal(size=(300, 4)) * [1, 10, 0.1, 3] + 5
    labels, new = known[:, 0] + random.normal(size=300) > 5, known[:50] + 0.1
    forest = ensemble.RandomForestClassifier(200, min_samples_leaf=3, max_depth=20, random_state=1).fit(known, labels)
    assert estimators.Forest.fit(known, labels, 1)(new) == pytest.approx(forest.predict_proba(new)[:, 1])
    logistic = pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.LogisticRegression()).fit(
        known, labels
    )
    assert estimators.Logistic.fit(known, labels)(new) == pytest.approx(logistic.predict_proba(new)[:, 1])
    pca = pipeline.make_pipeline(preprocessing.StandardScaler(), decomposition.PCA(2)).fit(known)
    assert estimators.Projection.pca(known, 2)(new) == pytest.approx(pca.transform(new))
    assert (
        np.mean(
            (estimators.Perceptron.fit(known, known[:, 1] ** 2 > 80, 16, 0)(known) > 0.5) == (known[:, 1] ** 2 > 80)
        )
        > 0.9
    )


@pytest.mark.parametrize("rows", [2000, 2001])
def test_a_perceptron_fits_as_well_whatever_the_number_of_rows(rows):
    random = np.random.default_rng(0)
    known = random.normal(size=(rows, 4))
    labels, weights = known[:, 0] * known[:, 1] > 0, random.choice([0.03, 12], rows)
    assert np.abs(estimators.Perceptron.fit(known, labels, 32, 0, weights)(known) - labels).mean() < 0.15


def test_hashed_tfidf_agrees_with_scikit_learn(sample):
    sentences = features.sentences_of(as_pairs(sample["train"]))
    idf = features.fit_idf(sentences, features.stems)
    ours = features.tfidf(sentences, features.stems, idf)
    vectoriser = feature_extraction.text.TfidfVectorizer(analyzer=features.stems, sublinear_tf=True)
    theirs = vectoriser.fit_transform(sentences)
    assert (ours @ ours.T).toarray() == pytest.approx((theirs @ theirs.T).toarray(), abs=1e-6)
    weights = vectoriser.idf_[[vectoriser.vocabulary_[stem] for stem in ("de", "maiz")]]
    assert features.word_weights(["de", "maíz"], idf) == pytest.approx(weights / weights.sum())


def test_lemmas_and_dependency_grams_are_real(spacy_model):
    [parsed] = linguistics.parse(["los niños comieron tamales"], "es_core_news_md")
    assert linguistics.lemmas(parsed)[:2] == ["niño", "comer"]
    assert "comer>niño>el" in linguistics.syntactic_grams(parsed)


def test_each_adversary_learns_from_its_own_loss_alone(tiny):
    gan = Adversarial(transformers.AutoModelForSequenceClassification.from_pretrained(tiny))
    for loss, learner in enumerate(("model.classifier", "generator")):
        gan.zero_grad()
        gan.losses(torch.randn(2, 32), torch.tensor([UNLABELLED, UNLABELLED]))[loss].backward()
        moved = {name for name, weight in gan.named_parameters() if weight.grad is not None and weight.grad.any()}
        assert any(name.startswith(learner) for name in moved)
        assert all(name.startswith("generator") == bool(loss) for name in moved)


@pytest.mark.parametrize("config", ["official", "mine"])
def test_unlabelled_pairs_hold_no_test_text(official, config):
    held_out = frozenset(map(identity, features.sentences_of(official["test"])))
    pairs = parmex_baselines.create("gan-bert").unlabelled_pairs(official["train"], Context(config, held_out=held_out))
    assert len(pairs) == 1846 and held_out.isdisjoint(map(identity, features.sentences_of(pairs)))


def test_tage_uses_the_first_release_only_where_it_cannot_leak(official):
    tage = parmex_baselines.create("tage")
    assert len(tage._noisy(official["train"], Context("official"))) == 7601
    known, held_out = parmex_dataset.folds(official["train"])[0]
    noisy = tage._noisy(known, Context("official").without(held_out))
    assert len(noisy) > len(known) and set(noisy["sentence2"]).isdisjoint(as_pairs(held_out)["sentence2"])
    assert len(tage._noisy(official["train"][:9], Context("leak_free"))) == 9


def test_a_missing_extra_is_named(parmex, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda module: module != "spacy")
    assert 'pip install ".[spacy]"' in parmex("train", "abu", "--out", "out", code=2).err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 4}, "upgrade"),
        ({"system": "os.system"}, "no system"),
        ({"parts": {"idf": "Popen"}}, "damaged"),
    ],
)
def test_a_manifest_cannot_name_anything_but_our_own(lexical, tmp_path, change, message):
    manifest = shutil.copytree(lexical, tmp_path / "copy") / "parmex.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(ParmexError, match=message):
        parmex_baselines.load(tmp_path / "copy")


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (["a"], [], "1 first"),
        (["a"], [" "], "index 0 is empty"),
        ([None], ["a"], "not text"),
        ("a", "b", "list of sentences"),
        (pd.DataFrame({"sentence1": ["a"]}), ["b"], "whole DataFrame"),
        (["a"], {"sentence2": ["b"]}, "whole dict"),
    ],
)
def test_bad_sentences_are_named(lexical, first, second, message):
    with pytest.raises(ParmexError, match=message):
        parmex_baselines.load(lexical).score(first, second)


def test_sentences_may_come_in_any_ordered_collection(lexical):
    class Indexed:  # as a torch Dataset is
        def __getitem__(self, index):
            return list(pairs)[index]

    system, pairs = parmex_baselines.load(lexical), {"el mole pica": "pica el mole", "hoy llueve": "un taco"}
    expected = system.score(list(pairs), list(pairs.values())).tolist()
    for first in (pairs.keys(), iter(pairs), Indexed()):
        assert system.score(first, pairs.values()).tolist() == expected
