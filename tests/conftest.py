import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
STORED = ROOT / "tests" / "data" / "format-1"
CACHE = Path(tempfile.mkdtemp(prefix="parmex-tests-"))
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# Set before any Hugging Face library is imported. Models keep their usual cache; everything else starts cold.
os.environ |= {
    "HF_DATASETS_CACHE": str(CACHE / "datasets"),
    "HF_DATASETS_DOWNLOADED_DATASETS_PATH": str(CACHE / "downloads"),
    "HF_MODULES_CACHE": str(CACHE / "modules"),
    "HF_METRICS_CACHE": str(CACHE / "metrics"),
    "PARMEX_CACHE": str(CACHE / "parmex"),
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    "HF_DATASETS_DISABLE_PROGRESS_BARS": "1",
    "CUDA_VISIBLE_DEVICES": "",
    "ORT_DISABLE_TELEMETRY": "1",
}
if (SHARED / "upstream").is_dir():
    os.environ.setdefault("PARMEX_SOURCE", str(SHARED / "upstream"))
settings.register_profile("parmex", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("parmex")


def pytest_unconfigure():
    shutil.rmtree(CACHE, ignore_errors=True)


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing")


@pytest.fixture(scope="session")
def upstream():
    if not Path(os.environ.get("PARMEX_SOURCE") or "missing").is_dir():
        missing("The corpus (PARMEX_SOURCE)")
    return Path(os.environ["PARMEX_SOURCE"]).resolve()


@pytest.fixture(scope="session")
def official(upstream):
    from parmex_dataset import catalog

    return catalog.load_splits("official")


@pytest.fixture(scope="session")
def sample():
    from parmex_dataset import catalog

    return catalog.load_splits("sample")


def shipped(name):
    import parmex_baselines
    from parmex_metrics import ParmexError

    system = parmex_baselines.load(name)
    try:
        system.score(["Hoy llueve."], ["Hoy no llueve."])
    except ParmexError:
        missing(system.model_name)
    return system


@pytest.fixture(scope="session")
def align():
    return shipped("align")


@pytest.fixture(scope="session")
def meaning():
    return shipped("meaning")


@pytest.fixture(scope="session", autouse=True)
def models_loaded_once():
    """They hold no state. Tests of loading itself run in a process of their own."""
    from parmex_baselines.runtime import onnx_networks

    with pytest.MonkeyPatch.context() as patch:
        for name in ("OnnxBert", "OnnxDeberta"):
            patch.setattr(onnx_networks, name, cache(getattr(onnx_networks, name)))
        yield


@pytest.fixture
def one_minilm(monkeypatch, encoded={}):  # noqa: B006
    """Systems in a row share the real encoder's sentence vectors. It saves minutes."""
    from parmex_baselines.runtime import Encoder

    encode = Encoder.sentences

    def sentences(self, texts):
        if (key := (id(self.network), *self.layers, *texts)) not in encoded:
            encoded[key] = self.network, encode(self, texts)  # the network stays, so that its id is not used again
        return encoded[key][1].copy()

    monkeypatch.setattr(Encoder, "sentences", sentences)


@pytest.fixture
def float32(monkeypatch):
    """For tests that compare a fine-tuned model's probabilities exactly, on any processor."""
    import torch

    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)


@pytest.fixture(scope="session")
def spacy_model():
    import spacy

    if not spacy.util.is_package("es_core_news_md"):
        missing("spaCy's es_core_news_md")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        missing("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, sample):
    """A BERT of two narrow layers, with random weights and the sample's words as its vocabulary."""
    import transformers

    from parmex_files.text import normalise, words

    folder = tmp_path_factory.mktemp("models") / "tiny-bert"
    known = {
        word
        for pairs in sample.values()
        for side in ("sentence1", "sentence2")
        for text in pairs[side]
        for word in words(normalise(text))
    }
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(known)]
    transformers.BertTokenizer({token: n for n, token in enumerate(tokens)}, do_lower_case=False).save_pretrained(
        folder
    )
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    transformers.set_seed(0)
    transformers.BertModel(
        transformers.BertConfig(vocab_size=len(tokens), max_position_embeddings=160, **sizes)
    ).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_inference(tiny, tmp_path_factory):
    """A narrow DeBERTa-v3 with random weights, whose labels stand in another order than the real one's."""
    import transformers

    folder, tokenizer = tmp_path_factory.mktemp("models") / "tiny-nli", transformers.AutoTokenizer.from_pretrained(tiny)
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 64}
    config = transformers.DebertaV2Config(
        vocab_size=len(tokenizer),
        max_position_embeddings=160,
        pooler_hidden_size=32,
        relative_attention=True,
        position_buckets=16,
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        position_biased_input=False,
        initializer_range=0.2,
        id2label=dict(enumerate(["CONTRADICTION", "NEUTRAL", "ENTAILMENT"])),
        **sizes,
    )
    transformers.set_seed(0)
    transformers.DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def lexical(tmp_path_factory):
    import parmex_baselines

    folder = tmp_path_factory.mktemp("runs") / "lexical"
    parmex_baselines.train("lexical", folder, config="sample")
    return folder


@dataclass
class Result:
    code: int
    out: str
    err: str


@pytest.fixture
def parmex(capsys, tmp_path, monkeypatch):
    """The command, run in this process and in an empty folder."""
    import parmex_cli

    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        capsys.readouterr()
        result = Result(parmex_cli.main([str(argument) for argument in arguments]), *capsys.readouterr())
        assert result.code == code, result.err
        return result

    return run


def python(*arguments, cwd=None, code=0, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == code, done.stderr[-3000:]
    return done


def two_processes(*arguments, **options):
    launcher = (
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        "2",
        "--master-addr",
        "127.0.0.1",
        "--master-port",
        free_port(),
    )
    return python(
        *launcher,
        *arguments,
        OMP_NUM_THREADS="1",
        GLOO_SOCKET_IFNAME="lo" if sys.platform == "linux" else "lo0",
        **options,
    )


def free_port():
    import socket

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


# Python that cannot import our packages, as on a machine without them.
WITHOUT_PARMEX = (
    "import sys\n"
    "sys.modules.update(dict.fromkeys(['parmex_files', 'parmex_dataset', 'parmex_metrics', 'parmex_baselines']))\n"
)
