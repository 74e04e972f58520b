"""What the card and the manifest of a saved system say, and what they keep to themselves."""

import shutil

import pytest
import yaml
from huggingface_hub import DatasetCard, ModelCard

import parmex_baselines
import parmex_dataset
from conftest import MINILM, STORED
from parmex_baselines.system import Context, model_card, privacy, read_manifest, registry
from parmex_dataset.benchmark.configs import SAMPLE_DOCUMENTS

BETO = "dccuchile/bert-base-spanish-wwm-uncased"
PAIR = ["la casa azul"], ["la casa es azul"]
PUBLISH = ("publish", "--to", "org", "--only", "models")


def words_of(folder):
    return "".join(path.read_bytes().decode(errors="ignore") for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def named(parmex, sample, lexical, tmp_path):
    """A system that was adapted to a user's file, and names it and its topics, as every earlier release's did."""
    pairs = sample["test"][["sentence1", "sentence2", "label"]]
    pairs.assign(topic="secret topic " + sample["test"]["topic"]).to_csv("secret (1) & co.csv", index=False)
    parmex("train", "--from", lexical, "--data", "secret (1) & co.csv", "--out", "named", "--name-data")
    return tmp_path / "named"


def test_a_users_data_is_named_only_if_they_ask(parmex, named, tmp_path):
    card = (named / "README.md").read_text("utf-8")
    assert "secret (1)" in card and "secret topic mole" in card
    parmex_baselines.load(named).save("again")
    parmex(*PUBLISH, "--model", named, "--dry-run", "unasked")
    for folder in (tmp_path / "again", tmp_path / "unasked" / "parmex-named"):
        assert "secret" not in words_of(folder) and "adapted to 219 pairs of private data" in words_of(folder)
        assert ModelCard.load(folder / "README.md").data.license == "unknown"
        assert parmex_baselines.load(folder).score(*PAIR) == parmex_baselines.load(named).score(*PAIR)
    parmex(*PUBLISH, "--model", named, "--dry-run", "asked", "--name-data")
    assert "secret topic mole" in (tmp_path / "asked" / "parmex-named" / "README.md").read_text("utf-8")


def test_a_built_corpus_is_not_named_either(parmex, tmp_path):
    for topic in SAMPLE_DOCUMENTS.iterdir():
        shutil.copytree(topic, tmp_path / "documents" / f"secret_{topic.name}")
    parmex("build", "documents", "--out", "secret corpus")
    assert "secret" in parmex("train", "tfidf", "--config", "secret corpus", "--out", "saved").out
    assert "secret" not in words_of(tmp_path / "saved") and "| All " in words_of(tmp_path / "saved")


@pytest.mark.parametrize(("stored", "name"), [("format-1/tfidf", "corpus"), ("format-2/tfidf-adapted", "pairs.csv")])
def test_what_an_earlier_release_saved_is_published_without_its_names(parmex, tmp_path, stored, name):
    folder = STORED.parent / stored
    parmex(*PUBLISH, "--model", folder, "--dry-run", "out")
    [published] = (tmp_path / "out").glob("parmex-*")
    assert f"config:{name}" in words_of(folder) and name not in words_of(published).replace("this corpus's", "")
    assert parmex_baselines.load(published).score(*PAIR) == parmex_baselines.load(folder).score(*PAIR)


def test_files_in_settings_are_not_named_and_our_own_data_is():
    manifest = read_manifest(STORED / "tage")
    manifest["settings"]["noisy"] = "/home/ana/secret.csv"
    assert "secret" not in str(privacy.without_names(manifest))
    for folder in [*registry.SHIPPED.values(), STORED.with_name("format-2") / "meaning"]:
        assert privacy.without_names(read_manifest(folder)) == read_manifest(folder)


def test_an_edited_card_is_kept_unless_it_names_the_data(parmex, named, lexical, tmp_path):
    mine = shutil.copytree(lexical, tmp_path / "mine")
    for card in (mine / "README.md", named / "README.md"):
        text = card.read_text("utf-8").replace("license: mit", "license: cc0-1.0")
        card.write_text(text + "\nGracias a mi asesora.\n", encoding="utf-8")
    (mine / "notes.json").write_text("{}")
    parmex(*PUBLISH, "--model", mine, "--dry-run", "out")
    card = ModelCard.load(tmp_path / "out" / "parmex-mine" / "README.md")
    assert card.text.endswith("Gracias a mi asesora.\n") and 'load("org/parmex-mine")' in card.text
    assert (card.data.license, card.data.datasets) == ("cc0-1.0", ["org/parmex"])
    assert [result.dataset_type for result in card.data.eval_results] == ["org/parmex"] * 4
    assert not (tmp_path / "out" / "parmex-mine" / "notes.json").exists()
    assert "'secret (1) & co.csv'" in parmex(*PUBLISH, "--model", named, "--dry-run", "out", code=2).err


def test_a_score_on_pairs_that_it_learnt_is_not_ranked(parmex, upstream, tmp_path):
    parmex_baselines.train("tfidf", "saved")
    result = parmex(*PUBLISH, "--model", "saved", "--config", "leak_free", "--dry-run", "out")
    published = tmp_path / "out" / "parmex-saved"
    assert "was trained on" in result.err and "on leak_free, test" in (published / "README.md").read_text("utf-8")
    entries = yaml.safe_load((published / ".eval_results" / "parmex.yaml").read_bytes())
    assert [entry["dataset"] for entry in entries] == [{"id": "org/parmex", "task_id": "official"}]
    results = ModelCard.load(published / "README.md").data.eval_results
    assert {result.dataset_config for result in results} == {"official"}


def test_the_path_of_a_users_model_is_published_only_if_they_ask(parmex, tiny, tmp_path):
    base = shutil.copytree(tiny, tmp_path / "secret project" / "base")
    parmex("train", "beto", "--model", base, "--config", "sample", "--epochs", 0.1, "--out", "tuned")
    parmex(*PUBLISH, "--model", "tuned", "--dry-run", "out")
    published = tmp_path / "out" / "parmex-tuned"
    assert "secret project" in words_of(tmp_path / "tuned") and "secret project" not in words_of(published)
    assert parmex_baselines.load(published).score(*PAIR) == parmex_baselines.load("tuned").score(*PAIR)

    parmex("train", "tu-par", "--model", base, "--config", "sample", "--out", "frozen")
    assert "would load nowhere else" in parmex(*PUBLISH, "--model", "frozen", "--dry-run", "out", code=2).err
    parmex(*PUBLISH, "--model", "frozen", "--dry-run", "out", "--name-data")
    assert "secret project" in words_of(tmp_path / "out")


def test_a_translator_is_needed_only_by_a_system_that_translates_to_score():
    for system, needed in (("frscic", []), ("tu-par", ["C:\\ana\\secret"])):
        manifest = read_manifest(STORED / system) | {"model": MINILM}
        manifest["settings"] |= {"model": MINILM, "translator": "C:\\ana\\secret"}
        assert privacy.needed_paths(manifest) == needed and "secret" not in str(privacy.without_paths(manifest))


def test_a_saved_llm_gives_no_licence_to_the_official_pairs_that_it_quotes(official, tmp_path):
    system = parmex_baselines.create("llm", model="org/chat", examples=2)
    system.fit(official["train"], Context("official")).save(tmp_path)
    assert ModelCard.load(tmp_path / "README.md").data.license == "unknown"


@pytest.mark.parametrize(
    ("stored", "model", "licence", "terms"),
    [
        ("beto", BETO, "cc-by-4.0", "may not allow commercial use"),
        ("tage", "bertin-project/bertin-roberta-base-spanish", "cc-by-4.0", "BERTIN project) is CC BY 4.0"),
        ("beto", "someone/model", "unknown", "has not chosen a licence"),
        ("abu", MINILM, "mit", "GPL-3.0"),
        ("frscic", MINILM, "mit", "GPL-3.0"),
        ("tu-par", f"{MINILM} + someone/model", "mit", "Apache 2.0"),
    ],
)
def test_a_card_has_a_licence_one_base_model_and_its_models_terms(stored, model, licence, terms):
    manifest = read_manifest(STORED / stored) | {"model": model}
    card = model_card(registry.saved_class(manifest).about, manifest, "org/name")
    assert (card.data.license, card.data.base_model) == (licence, model.split()[0]) and terms in card.text
    assert {result.dataset_revision for result in card.data.eval_results} == {None}


def test_the_datasets_licence_leads_to_a_file(tmp_path):
    folder = parmex_dataset.export(tmp_path / "parmex", ["sample"])
    licence = (folder / DatasetCard.load(folder / "README.md").data.license_link).read_text("utf-8")
    assert "CC0 1.0" in licence and "None stated" in licence and "bibtex" not in licence
