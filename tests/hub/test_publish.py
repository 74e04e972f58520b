import io
import json
import shutil
import threading
from pathlib import Path

import pandas as pd
import pytest
import transformers
from huggingface_hub import ModelCard, RepoCard

import loopback_hub
import parmex_baselines
from conftest import WITHOUT_PARMEX, python
from loopback_hub import TOKEN
from parmex_dataset import catalog
from parmex_dataset.catalog import hub_datasets
from parmex_metrics import ParmexError

SPACE = "spaces/org/parmex-leaderboard"
LOADS = """import datasets, evaluate
datasets.config.USE_PARQUET_EXPORT = False
test = datasets.load_dataset("{0}parmex", "official", split="test")
print(len(test), evaluate.load("{0}parmex_metrics").compute(predictions=test["label"], references=test)["f1_high"])"""

hub = loopback_hub.hub


def commits(hub):
    return {name: len(repository.branches["main"]) - 1 for name, repository in hub.repositories.items()}


def test_publishing_is_one_private_commit_each_and_a_second_time_changes_nothing(parmex, hub, lexical, tmp_path):
    result = parmex("publish", "--to", "org", "--model", lexical)
    assert commits(hub) == {
        "datasets/org/parmex": 1,
        "spaces/org/parmex_metrics": 1,
        "models/org/parmex-lexical": 1,
        SPACE: 1,
    }
    assert all(repository.private for repository in hub.repositories.values()) and "state no licence" in result.err
    assert parmex("publish", "--to", "org", "--model", lexical, "--public").out.count("unchanged") == 4
    assert set(commits(hub).values()) == {1} and not any(repository.private for repository in hub.repositories.values())

    parmex("publish", "--to", "org", "--model", lexical, "--dry-run", "dry")
    for name, repository in hub.repositories.items():
        folder = tmp_path / "dry" / name.rpartition("/")[2]
        written = {
            path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
        }
        assert written.items() <= repository.files.items() and set(repository.files) - set(written) <= {
            ".gitattributes",
            "style.css",
        }
        assert not any(TOKEN.encode() in data for data in written.values())
    card = ModelCard.load(tmp_path / "dry" / "parmex-lexical" / "README.md")
    assert card.data.eval_results[0].dataset_type == "org/parmex" and 'load("org/parmex-lexical")' in card.text
    pair = ["la casa azul"], ["la casa es azul"]
    assert parmex_baselines.load("org/parmex-lexical").score(*pair) == parmex_baselines.load(lexical).score(*pair)

    cold = {name: str(tmp_path / name) for name in ("HF_HOME", "HF_HUB_CACHE", "HF_DATASETS_CACHE", "HF_MODULES_CACHE")}
    for prefix, cwd in (("org/", tmp_path), ("", tmp_path / "dry")):
        done = python(
            "-c", WITHOUT_PARMEX + LOADS.format(prefix), cwd=cwd, HF_ENDPOINT=hub.url, HF_HUB_DISABLE_XET="1", **cold
        )
        assert done.stdout == "2819 1.0\n"


@pytest.mark.parametrize(
    ("status", "message"), [(401, "did not accept the token"), (403, "may not write"), (429, "rate limit")]
)
def test_a_failure_is_explained_and_a_rerun_finishes_the_job(parmex, hub, status, message):
    hub.failure = "parmex_metrics/commit/", status
    result = parmex("publish", "--to", "org", code=2)
    assert message in result.err and TOKEN not in result.err + result.out
    hub.failure = None
    parmex("publish", "--to", "org")
    assert list(commits(hub).values()) == [1, 1, 1]


def test_no_token_is_explained_and_a_dry_run_needs_none(parmex, hub, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    assert "hf auth login" in parmex("publish", "--to", "org", code=2).err
    parmex("publish", "--to", "org", "--dry-run", "dry")
    assert not hub.repositories


def test_someone_elses_repository_is_left_alone(parmex, hub):
    hub.create("datasets/org/parmex", False).commit("main", {"README.md": b"my own work"})
    assert "did not publish" in parmex("publish", "--to", "org", code=2).err
    assert hub.repositories["datasets/org/parmex"].files == {"README.md": b"my own work"}


def test_nothing_goes_into_a_public_repository_unless_they_ask(parmex, hub):
    space = hub.create(SPACE, False)
    publish = "publish", "--to", "org", "--only", "leaderboard"
    assert "pass --public" in parmex(*publish, code=2).err and commits(hub) == {SPACE: 0}
    parmex(*publish, "--public")
    assert "already public" in parmex(*publish).err
    assert RepoCard(space.files["README.md"].decode()).data.license == "mit"


def test_a_card_that_was_edited_on_the_hub_is_not_lost(parmex, hub, lexical):
    publish = "publish", "--to", "org", "--only", "models", "--model", lexical
    parmex(*publish)
    model = hub.repositories["models/org/parmex-lexical"]
    model.commit("main", model.files | {"README.md": model.files["README.md"] + b"Gracias."})
    assert "edited on the Hub" in parmex(*publish, code=2).err and model.files["README.md"].endswith(b"Gracias.")
    model.commit("main", {name: data for name, data in model.files.items() if name != "README.md"})
    parmex(*publish)
    assert b"# lexical" in model.files["README.md"]


@pytest.mark.parametrize("listed_as_ours", [True, False])
def test_no_other_file_that_was_edited_or_added_on_the_hub_is_lost(parmex, hub, listed_as_ours):
    publish = "publish", "--to", "org", "--only", "leaderboard"
    parmex(*publish)
    space = hub.repositories[SPACE]
    inventory = json.loads(space.files[".parmex-files.json"])
    inventory["old.css"] = inventory["index.html"] if listed_as_ours else inventory.pop("index.html")
    edits = {"index.html": b"mine", "old.css": b"mine too", ".parmex-files.json": json.dumps(inventory).encode()}
    space.commit("main", space.files | edits)
    assert "would be lost: index.html, old.css." in parmex(*publish, code=2).err
    assert edits.items() <= space.files.items()


def test_a_config_that_cannot_be_reached_is_not_removed(parmex, hub, monkeypatch):
    publish = "publish", "--to", "org", "--only", "dataset"
    parmex(*publish)
    monkeypatch.setattr("parmex_dataset.catalog.hub_export._within_reach", lambda: ["official"])
    assert "would lose its config" in parmex(*publish, code=2).err and commits(hub) == {"datasets/org/parmex": 1}


def test_a_submission_is_checked_merged_and_kept(parmex, hub, sample):
    parmex("publish", "--to", "org")
    space = hub.repositories[SPACE]
    sample["test"][["id", "label"]].to_csv("answers.csv", index=False)
    submit = (
        "leaderboard",
        "submit",
        "answers.csv",
        "--to",
        "org",
        "--config",
        "sample",
        "--name",
        "Ñu 2",
        "--author",
        "A",
        "--track",
        "file",
    )
    assert parmex(*submit).out.strip().endswith("/discussions/1")
    proposed, name = space.commits[space.branches["refs/pr/1"][0]], "entries/sample/nu-2.json"
    space.commit("main", space.files | {"notes.md": b"added meanwhile"})
    assert "1.0000" in parmex("leaderboard", "check", 1, "--to", "org").out

    space.commit("refs/pr/2", space.files | {name: proposed[name], "page.js": b"changed"})
    assert "changes page.js" in parmex("leaderboard", "check", 2, "--to", "org", code=2).err
    space.commit(
        "refs/pr/3", space.files | {name: json.dumps(json.loads(proposed[name]) | {"revision": "0" * 12}).encode()}
    )
    assert "revision 000000000000" in parmex("leaderboard", "check", 3, "--to", "org", code=2).err

    space.commit("main", space.files | {name: proposed[name]})
    parmex("publish", "--to", "org")
    assert "Ñu 2" in space.files["index.html"].decode() and {name, "notes.md"} <= set(space.files)
    assert "already has" in parmex(*submit, code=2).err

    space.commit("main", space.files | {name: json.dumps(json.loads(proposed[name]) | {"author": "Berta"}).encode()})
    parmex("publish", "--to", "org")
    assert json.loads(space.files[name])["author"] == "Berta"


def test_a_new_upload_of_its_encoder_does_not_change_a_saved_system(hub, tiny, sample, tmp_path):
    def upload(seed):
        transformers.set_seed(seed)
        transformers.BertModel(transformers.BertConfig.from_pretrained(tiny)).save_pretrained(folder)
        return encoder.commit("main", {path.name: path.read_bytes() for path in folder.iterdir()})

    folder, encoder = shutil.copytree(tiny, tmp_path / "encoder"), hub.create("models/org/encoder", False)
    pairs, commit = (sample["test"]["sentence1"], sample["test"]["sentence2"]), upload(1)
    system = parmex_baselines.create("tu-par", model="org/encoder").fit(sample["train"])
    system.save(tmp_path / "hub")
    parmex_baselines.create("tu-par", model=folder).fit(sample["train"]).save(tmp_path / "local")
    assert json.loads((tmp_path / "hub" / "parmex.json").read_bytes())["revisions"] == {"org/encoder": commit}
    upload(2)
    shutil.rmtree(tmp_path / "cache")
    assert parmex_baselines.load(tmp_path / "hub").score(*pairs) == pytest.approx(system.score(*pairs))
    with pytest.raises(ParmexError, match="not those that the system was trained with"):
        parmex_baselines.load(tmp_path / "local").score(*pairs)


@pytest.mark.parametrize("path", ["validate-yaml", "/commit/"])
def test_a_rejection_gives_the_hubs_reason_and_advises_no_retry(parmex, hub, path):
    hub.failure = path, 400
    message = parmex("publish", "--to", "org", code=2).err
    assert "refused Bearer ***" in message and "again" not in message


def test_any_hub_dataset_of_pairs_is_a_config(hub, sample, tmp_path):
    def parquet(frame):
        return frame.rename(columns={"sentence1": "text_a", "sentence2": "text_b"}).to_parquet(index=False)

    train, test = (sample[split][["sentence1", "sentence2", "label"]] for split in ("train", "test"))
    gaps = pd.DataFrame({"sentence1": ["NS", ""], "sentence2": "algo", "label": 1})
    splits = {"train": train, "dev": train.assign(label=-1), "test": pd.concat([gaps, test])}
    files = {f"es/{split}.parquet": parquet(frame) for split, frame in splits.items()}
    files |= {"scores/test.parquet": parquet(test.assign(label=3.5))}
    card = "---\nconfigs:\n" + "".join(f"- config_name: {name}\n  data_dir: {name}\n" for name in ("es", "scores"))
    hub.create("datasets/org/pairs", False).commit("main", files | {"README.md": f"{card}---\n".encode()})
    code = """import datasets, sys, parmex_cli
datasets.config.USE_PARQUET_EXPORT = False
for config in sys.argv[1:]:
    parmex_cli.main(["run", "--system", "tfidf", "--format", "json", "--config", config])"""
    cold = {name: str(tmp_path / name) for name in ("HF_HOME", "HF_HUB_CACHE", "HF_DATASETS_CACHE")}
    configs = "org/pairs:es", "org/pairs", "org/pairs:scores", "org/absent"
    done = python("-c", code, *configs, cwd=tmp_path, HF_ENDPOINT=hub.url, HF_HUB_DISABLE_XET="1", **cold)
    report, expected = json.loads(done.stdout), parmex_baselines.run("tfidf", config="sample")
    assert (report["data"]["config"], report["data"]["pairs"]) == ("org/pairs:es", len(test))
    assert report["systems"]["tfidf"]["f1"] == expected.systems["tfidf"]["f1"]
    for message in (
        "2 for a missing sentence",
        "['es', 'scores']",
        "label '3.5' means neither",
        "'org/absent' is neither",
    ):
        assert message in done.stderr


@pytest.mark.parametrize(("name", "is_private"), [("org/expedientes", True), ("org/refranes", False)])
def test_a_hub_dataset_is_named_only_if_anyone_can_read_it(parmex, hub, sample, monkeypatch, name, is_private):
    hub.create(f"datasets/{name}", is_private)
    monkeypatch.setattr(hub_datasets, "read", lambda config: catalog.load("sample"))
    parmex("train", "lexical", "--config", name, "--out", "mine", "--name-data")
    parmex("publish", "--to", "org", "--only", "models", "--model", "mine")
    published = hub.repositories["models/org/parmex-mine"].files
    assert any(name.encode() in data for data in published.values()) != is_private


def test_only_publishes_the_parts_that_it_names(parmex, hub, lexical):
    parmex("publish", "--to", "org", "--only", "metric", "models", "--model", lexical)
    assert set(hub.repositories) == {"spaces/org/parmex_metrics", "models/org/parmex-lexical"}
    parmex("publish", "--to", "other", "--only", "leaderboard")
    assert [name for name in hub.repositories if "other" in name] == ["spaces/other/parmex-leaderboard"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--only models", "Name one with --model"),
        ("--only metric --model align", "leaves the models out"),
        ("--model align --config ./mine", "one of parmex's configs"),
        ("--model align --dataset parmex", "ORG/NAME"),
        ("--model absent", "neither a folder"),
        ("--model .", "holds no model"),
    ],
)
def test_a_mistake_is_named_before_anything_is_sent(parmex, hub, arguments, message):
    assert message in parmex("publish", "--to", "org", *arguments.split(), code=2).err
    assert not hub.repositories


def test_weights_in_the_older_format_start_no_conversion(hub, tiny, monkeypatch):
    import torch

    from parmex_baselines.runtime import pretrained

    weights = io.BytesIO()
    torch.save(transformers.BertModel.from_pretrained(tiny).state_dict(), weights)
    files = {"config.json": Path(tiny, "config.json").read_bytes(), "pytorch_model.bin": weights.getvalue()}
    hub.create("models/org/older", False).commit("main", files)
    converted = threading.Event()
    monkeypatch.setattr(transformers.modeling_utils, "auto_conversion", lambda *_, **__: converted.set())
    monkeypatch.setattr(threading.Thread, "start", run_conversions_at_once(threading.Thread.start))
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    transformers.AutoModel.from_pretrained("org/older")
    assert converted.is_set()
    converted.clear()
    pretrained.load(transformers.AutoModel, "org/older")
    assert not converted.is_set()


def run_conversions_at_once(start):
    return lambda thread: thread.run() if "conversion" in thread.name else start(thread)
