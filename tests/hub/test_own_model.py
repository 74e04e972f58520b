"""Publishing a transformers or sentence-transformers folder."""

import json
import shutil

import datasets
import pytest
import torch
import transformers
import yaml
from huggingface_hub import ModelCard, RepoCard, parse_eval_result_entries
from sentence_transformers import CrossEncoder, CrossEncoderTrainer, SentenceTransformer, SentenceTransformerTrainer
from sentence_transformers.base.modules import Dense, Router, Transformer
from sentence_transformers.cross_encoder.losses import BinaryCrossEntropyLoss, MSELoss
from sentence_transformers.sentence_transformer.losses import CoSENTLoss
from sentence_transformers.sentence_transformer.modules import Pooling
from sklearn.metrics import accuracy_score, f1_score, precision_recall_curve

import loopback_hub
import parmex_baselines
from conftest import ROOT, python
from parmex_dataset import catalog

hub = loopback_hub.hub
QUICK = ("publish", "--to", "ana", "--only", "models", "--config", "sample")
TEXT = "\n# Mi modelo\n\nLo entrené en Mérida, con \\1 y {llaves}.\n\n---\n\n## Cita\n"
HEADER = """---
license: apache-2.0
tags: mine
base_model: dccuchile/bert-base-spanish-wwm-cased
model-index:
- name: mío
  results:
  - task: {type: text-classification}
    metrics: [{type: f1, value: 0.25}]
---
"""
STRAYS = ["checkpoint-9/model.safetensors", "runs/events.out", "eval/scores.csv", ".env", "train.json", "keys.json"]
STRAYS += ["training_args.bin", "optimizer.pt", "trainer_state.json", "pytorch_model.bin", "vectors.safetensors"]


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def strew(folder, names=STRAYS):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("secret")


def results(card):
    return {result["dataset"]["config"]: result for result in card.data["model-index"][0]["results"][1:]}


@pytest.fixture
def classifier(tiny, tmp_path):
    transformers.set_seed(0)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(tiny, id2label={0: "NP", 1: "P"})
    model.save_pretrained(tmp_path / "mine")
    transformers.AutoTokenizer.from_pretrained(tiny).save_pretrained(tmp_path / "mine")
    return tmp_path / "mine"


def test_a_classifier_is_scored_and_goes_up_alone_with_its_authors_card(parmex, hub, classifier, float32):
    pairs = catalog.load_pairs("leak_free", "test")
    model = transformers.AutoModelForSequenceClassification.from_pretrained(classifier)
    tokenizer = transformers.AutoTokenizer.from_pretrained(classifier)
    sides = list(pairs["sentence1"]), list(pairs["sentence2"])
    with torch.no_grad():
        torch.nn.init.normal_(model.classifier.weight, std=100)
        encoded = tokenizer(*sides, padding=True, truncation=True, max_length=160, return_tensors="pt")
        margins = model(**encoded).logits.diff().ravel()
        cut = margins.sort().values[len(pairs) // 2 : len(pairs) // 2 + 2].mean()
        model.classifier.bias[1] -= cut  # so that it gives both answers
    model.save_pretrained(classifier)
    (classifier / "LICENSE").write_text("Apache")
    model_files = contents(classifier)
    (classifier / "README.md").write_text(HEADER + TEXT, encoding="utf-8")
    strew(classifier)
    before = contents(classifier)

    options = "--only", "models", "--config", "leak_free", "--dataset", "gil/parmex"
    result = parmex("publish", "--to", "ana", "--model", classifier, *options)
    assert contents(classifier) == before and "checkpoint-9" in result.err
    assert list(hub.repositories) == ["models/ana/parmex-mine"]
    sent = hub.repositories["models/ana/parmex-mine"].files
    added = {".gitattributes", ".parmex-files.json", "README.md", ".eval_results/parmex.yaml"}
    assert {name: data for name, data in sent.items() if name not in added} == model_files

    card = RepoCard(sent["README.md"].decode())
    assert card.text.startswith(TEXT) and "BETO (Cañete" in card.text
    assert 'load("ana/parmex-mine", config="leak_free")' in card.text
    assert card.data.license == "apache-2.0" and card.data.tags == ["mine", "paraphrase-detection", "parmex"]
    assert card.data["model-index"][0]["results"][0]["metrics"] == [{"type": "f1", "value": 0.25}]
    f1 = {"type": "f1", "value": pytest.approx(f1_score(pairs["label"], margins >= cut), abs=0.002)}
    assert f1 in results(card)["leak_free"]["metrics"]
    [entry] = parse_eval_result_entries(yaml.safe_load(sent[".eval_results/parmex.yaml"]))
    assert (entry.dataset_id, entry.task_id) == ("gil/parmex", "leak_free")
    assert entry.value == pytest.approx(accuracy_score(pairs["label"], margins >= cut), abs=0.002)
    pair = ["la casa azul"], ["la casa es azul"]
    assert parmex_baselines.load("ana/parmex-mine").score(*pair) == parmex_baselines.load(classifier).score(*pair)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_publishing_what_was_published_gives_the_same_card(parmex, classifier, tmp_path, encoding):
    (classifier / "README.md").write_text(HEADER + TEXT, encoding=encoding, newline="\r\n")
    parmex(*QUICK, "--model", "mine", "--dry-run", "first")
    card = tmp_path / "first" / "parmex-mine" / "README.md"
    card.write_bytes(card.read_bytes() + b"\nUn agradecimiento.\n")
    parmex(*QUICK, "--model", card.parent, "--dry-run", "second")
    assert (tmp_path / "second" / "parmex-mine" / "README.md").read_bytes() == card.read_bytes()
    assert TEXT in card.read_text("utf-8") and list(results(RepoCard.load(card))) == ["sample"]


def test_an_encoder_keeps_its_modules(parmex, tiny, tmp_path):
    routes = Router({"query": [Dense(32, 8)], "document": [Dense(32, 8)]}, default_route="document")
    model = SentenceTransformer(modules=[Transformer(tiny), Pooling(32), routes])
    model.save(str(tmp_path / "encoder"), create_model_card=False)
    saved = contents(tmp_path / "encoder")
    strew(tmp_path / "encoder", [*STRAYS, "1_Pooling/pairs.json"])
    assert "no licence" in parmex(*QUICK, "--model", "encoder", "--dry-run", "out").err
    published = tmp_path / "out" / "parmex-encoder"
    assert contents(published).keys() - saved.keys() == {"README.md", ".parmex-files.json"}
    assert saved.items() <= contents(published).items()
    card = ModelCard.load(published / "README.md")
    expected = parmex_baselines.run([tmp_path / "encoder"], config="sample").systems["encoder"]["f1"]
    assert card.data.library_name == "sentence-transformers"
    assert card.data.eval_results[0].metric_value == round(expected, 4)


def test_a_regression_is_cut_where_its_training_pairs_say(tiny, sample, tmp_path, float32):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(tiny, num_labels=1)
    model.config.problem_type = "regression"  # as a Trainer leaves it
    model.classifier.weight.data *= 1000
    model.classifier.bias.data += 1000  # read as logits, all would be paraphrases
    model.save_pretrained(tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    tokenizer.save_pretrained(tmp_path)
    train = sample["train"]
    sides = list(train["sentence1"]), list(train["sentence2"])
    with torch.no_grad():
        outputs = model(**tokenizer(*sides, padding=True, return_tensors="pt")).logits.ravel()
    for given in (tmp_path, model):
        probabilities = parmex_baselines.load(given, config="sample").score(*sides)
        precision, recall, _ = precision_recall_curve(train["label"], outputs)
        best_f1 = max(2 * precision * recall / (precision + recall + 1e-12))
        assert probabilities.min() < 0.9
        assert f1_score(train["label"], probabilities >= 0.5) == pytest.approx(best_f1, abs=0.005)


@pytest.mark.parametrize(("loss", "is_logit"), [(MSELoss, False), (BinaryCrossEntropyLoss, True)])
def test_a_cross_encoder_is_read_as_its_loss_made_it(parmex, tiny, sample, tmp_path, monkeypatch, loss, is_logit):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)  # the card looks its dataset up
    transformers.set_seed(0)
    model = CrossEncoder(tiny, num_labels=1)
    model.transformers_model.classifier.weight.data *= 1000
    model.transformers_model.classifier.bias.data += 1000  # read as logits, all are paraphrases
    pairs = datasets.Dataset.from_dict({"sentence1": ["sí"], "sentence2": ["no"], "label": [0.0]})
    CrossEncoderTrainer(model, train_dataset=pairs, loss=loss(model))
    model.save_pretrained("mine")
    sides = list(sample["train"]["sentence1"]), list(sample["train"]["sentence2"])
    for given in (model, "mine", CrossEncoder("mine")):
        assert (parmex_baselines.load(given, config="sample").score(*sides).min() > 0.999) == is_logit
    assert ("Fitting a threshold" not in parmex(*QUICK, "--model", "mine", "--dry-run", "out").err) == is_logit


def test_what_the_baseline_script_trained_on_leak_free_is_scored_there(parmex, upstream, tiny, tmp_path):
    options = "--config", "leak_free", "--model", tiny, "--epochs", "0.01", "--out", "runs"
    python(ROOT / "baselines" / "train_beto.py", *options, cwd=tmp_path)
    (tmp_path / "mine").symlink_to(next((tmp_path / "runs").iterdir()))
    notes = parmex("publish", "--to", "ana", "--only", "models", "--model", "mine", "--dry-run", "out").err
    assert "test split of leak_free" in notes and "test split of official" not in notes


def test_the_paths_that_transformers_4_saved_stay_behind(parmex, classifier, tmp_path):
    for name, key in (("config.json", "_name_or_path"), ("tokenizer_config.json", "special_tokens_map_file")):
        settings = json.loads((classifier / name).read_bytes())
        (classifier / name).write_text(json.dumps(settings | {key: "/home/ana/tesis"}))
    parmex(*QUICK, "--model", "mine", "--dry-run", "out")
    assert not any(b"/home/ana" in data for data in contents(tmp_path / "out").values())


@pytest.mark.parametrize("kind", ["encoder", "cross-encoder"])
def test_the_card_that_sentence_transformers_writes_gives_no_data_away(
    parmex, upstream, tiny, tmp_path, monkeypatch, kind
):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)  # the card looks its dataset up
    size = len(catalog.load("leak_free", "train"))
    texts = [f"expediente {number} ```\n| x" for number in range(size)]
    columns = {"sentence1": texts, "sentence2": texts[::-1], "label": [1.0] * size}
    pairs = datasets.Dataset.from_dict(columns, info=datasets.DatasetInfo(dataset_name="expedientes_2024"))
    if kind == "encoder":
        model = SentenceTransformer(tiny)
        SentenceTransformerTrainer(model, train_dataset=pairs, loss=CoSENTLoss(model))
    else:
        model = CrossEncoder(tiny, num_labels=1)
        CrossEncoderTrainer(model, train_dataset=pairs)
    model.save_pretrained("mine")
    card = tmp_path / "mine" / "README.md"
    card.write_bytes(card.read_bytes() + b"\n\nGracias a mi asesora.\n")
    assert "expediente 1" in card.read_text("utf-8") and "expedientes_2024" in card.read_text("utf-8")

    parmex("publish", "--to", "ana", "--only", "models", "--model", "mine", "--dry-run", "out")
    published = (tmp_path / "out" / "parmex-mine" / "README.md").read_text("utf-8")
    assert "expediente" not in published and "Gracias a mi asesora" in published and "* Loss: " in published
    assert f'model = {type(model).__name__}("ana/parmex-mine")\n```' in published
    assert "on leak_free, test" in published and "on official, test" not in published
    parmex(*QUICK, "--model", "mine", "--dry-run", "out", "--name-data")
    assert "expediente 1" in (tmp_path / "out" / "parmex-mine" / "README.md").read_text("utf-8")


def test_unclear_labels_are_asked_about_and_the_answer_goes_in_the_snippet(parmex, classifier, tmp_path):
    config = transformers.AutoConfig.from_pretrained(classifier, id2label={0: "LABEL_0", 1: "LABEL_1"})
    config.save_pretrained(classifier)
    message = parmex(*QUICK, "--model", "mine", "--dry-run", "out", code=2).err
    assert "which class of mine means paraphrase" in message and not (tmp_path / "out").exists()
    parmex(*QUICK, "--model", "mine", "--dry-run", "out", "--positive-label", "LABEL_1")
    assert 'positive_label="LABEL_1")' in (tmp_path / "out" / "parmex-mine" / "README.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("tokenizer.json", None, "has no tokenizer"),
        ("model.safetensors", None, "The model mine cannot be"),
        ("README.md", "---\ntags: [a\n---\n", "not valid YAML"),
        ("README.md", "---\nmodel-index: 3\n---\n", "model-index of"),
        ("config.json", json.dumps({"auto_map": {}}), "code of its own"),
        ("modules.json", json.dumps([{"path": "../data"}]), "module outside"),
        ("modules.json", "{}1", "not valid JSON"),
    ],
)
def test_a_faulty_folder_is_refused(parmex, hub, classifier, name, text, message):
    if text is None:
        (classifier / name).unlink()
    else:
        (classifier / name).write_text(text)
    assert message in parmex(*QUICK, "--model", "mine", code=2).err and not hub.repositories


@pytest.mark.parametrize("out", ["hub/saved", "hub/saved/inside", "hub"])
def test_a_dry_run_never_writes_over_a_model(parmex, lexical, tmp_path, out):
    folder = shutil.copytree(lexical, tmp_path / "hub" / "saved")
    assert "would change the model's folder" in parmex(*QUICK, "--model", folder, "--dry-run", out, code=2).err
    assert contents(folder) == contents(lexical)
