"""The shipped graphs, against torch and transformers, and against ONNX's own evaluator."""

import pickle
import runpy
import socket

import huggingface_hub
import numpy as np
import pytest
import torch

import parmex_baselines
from conftest import ROOT, python
from parmex_baselines import features
from parmex_baselines.detectors.meaning import alignment, batching, network
from parmex_baselines.detectors.meaning.pairing import Pairing
from parmex_baselines.runtime import graphs, numpy_graphs
from parmex_metrics import ParmexError

ODD = ["5² ½ ﬁn ™ … nº 1ª", "😀 我喜欢猫 [SEP] </s> <mask>", "a"]
LONG = " ".join(f"el camión {number} pasó por el pueblo," for number in range(70))  # past 512 tokens


@pytest.fixture(scope="module")
def in_torch(meaning):
    return parmex_baselines.load(meaning, backend="torch")


def test_the_encoders_agree(meaning, in_torch):
    assert hasattr(in_torch.encoder.network, "model") and not hasattr(meaning.encoder.network, "model")
    texts = [*ODD, LONG, "El envío tarda tres días."]
    (words, wholes), (torch_words, torch_wholes) = meaning.encoder.read(texts), in_torch.encoder.read(texts)
    assert np.concatenate(words) == pytest.approx(np.concatenate(torch_words), abs=1e-3)
    assert wholes == pytest.approx(torch_wholes, abs=1e-5)


def test_the_inference_models_agree_at_near_and_far_positions(meaning, in_torch):
    premises, hypotheses = [*ODD, LONG[:1000]], ["Hoy llueve.", *ODD]
    for ours, theirs in zip(meaning.inference(premises, hypotheses), in_torch.inference(premises, hypotheses)):
        assert ours == pytest.approx(theirs, abs=1e-3)


def test_the_verdicts_agree(meaning, in_torch, sample):
    pairs = features.sides(sample["test"].groupby("label").head(8))
    assert meaning.score(*pairs) == pytest.approx(in_torch.score(*pairs), abs=1e-3)


def test_in_integers_a_text_gets_the_same_vectors_in_any_batch(meaning, sample):
    texts = [*ODD, *sample["test"]["sentence2"][:12]]
    together, wholes = meaning.encoder.read(texts, may_round=True)
    for text, vectors in zip(texts, together):
        [alone], _ = meaning.encoder.read([text], may_round=True)
        assert np.array_equal(alone, vectors)
    cosines = np.sum(wholes * meaning.encoder.sentences(texts), axis=1)
    assert cosines.min() > 0.99 and cosines.max() < 0.99999


def test_so_the_fast_verdicts_nearly_agree(meaning, in_torch, sample):
    pairs = features.sides(sample["test"].groupby("label").head(8))
    assert np.abs(meaning.fast().score(*pairs) - in_torch.fast().score(*pairs)).mean() < 0.015


def test_torch_too_needs_no_network_once_it_has_the_model(in_torch, monkeypatch):
    expected = in_torch.encoder.sentences(["hola"])
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address: pytest.fail(f"It reached for {address}."))
    huggingface_hub.close_session()
    assert in_torch.on_backend("torch").encoder.sentences(["hola"]) == pytest.approx(expected)


def test_the_alignments_graph_is_the_network_that_was_trained(meaning):
    statements = [first for first, *_ in meaning.reader.read(["Sal", "Pimienta", "No vino el camión de las 8", *ODD])]
    aligner = network.Aligner(statements[0].vectors.shape[1]).eval()
    aligner.load_state_dict({name: torch.tensor(array) for name, array in meaning.aligner.named.items()})
    for pairings in ([Pairing(*statements[:2])], list(map(Pairing, statements, statements[1:]))):
        expected = aligner(batching.Batch(*map(torch.from_numpy, batching.batch_of(pairings))))
        aligned = alignment.align(meaning.aligner, pairings)
        assert [one.log_odds for one in aligned] == pytest.approx(expected.log_odds.tolist(), abs=1e-3)
        scores = aligned[-1].unexplained[1]
        assert scores == pytest.approx(expected.unexplained[1][-1, : len(scores)].tolist(), abs=1e-3)


def test_the_script_rebuilds_graphs_that_answer_alike(meaning, tmp_path, monkeypatch):
    pair = ["El vuelo se canceló por la tormenta."], ["Cancelaron el tren por el temporal."]
    expected = meaning.score(*pair), meaning.inference(*pair).logits
    shipped = (graphs.FOLDER / "bert_layer_int8.onnx").read_bytes()
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setattr(graphs, "FOLDER", tmp_path)
    runpy.run_path(ROOT / "benchmarks" / "ship_graphs.py", run_name="__main__")
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 200_000  # so they hold no weights
    assert len((tmp_path / "bert_layer_int8.onnx").read_bytes()) == pytest.approx(len(shipped), rel=0.1)
    monkeypatch.setattr(graphs, "_session", lambda name: numpy_graphs.evaluator(tmp_path / f"{name}.onnx"))
    assert meaning.score(*pair) == pytest.approx(expected[0], abs=1e-3)
    assert meaning.inference(*pair).logits == pytest.approx(expected[1], abs=1e-3)


def test_a_worker_gets_the_back_end_and_not_the_models(in_torch):
    sent = pickle.loads(pickle.dumps(in_torch))
    assert sent.backend == "torch" and "encoder" not in vars(sent)


def test_what_onnx_cannot_run_is_named(lexical, tiny):
    for model, options, cause in (
        ("meaning", {"backend": "tensorflow"}, "onnx or torch"),
        ("meaning", {"backend": "onnx", "device": "cuda"}, "runs on a CPU"),
        (lexical, {"backend": "onnx"}, "frozen encoder"),
    ):
        with pytest.raises(ParmexError, match=cause):
            parmex_baselines.load(model, **options)
    with pytest.raises(ParmexError, match="default models alone"):
        parmex_baselines.create("align", model=tiny).on_backend("onnx").encoder.words(["hola"])


def test_onnx_runtime_starts_no_telemetry(align, tmp_path):
    python("-m", "parmex_cli", "compare", "align", "Hola.", "Adiós.", TMPDIR=str(tmp_path), ORT_DISABLE_TELEMETRY="")
    assert list(tmp_path.iterdir()) == []  # its uploader would leave a file here
