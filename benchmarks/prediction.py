"""`align` beside stock sentence-transformers, and beside the same network in ONNX Runtime and OpenVINO.

Each runs in a fresh process. Loading, converting and one warm-up call are not timed.
"""

import os
import tempfile
from pathlib import Path

import torch

import parmex_baselines
from measuring import MINILM, alone, processor, seconds
from parmex_baselines import features
from parmex_baselines.runtime import OnnxEncoder, devices
from parmex_dataset import catalog
from parmex_metrics import core

DISTINCT_PAIRS = 300


def columns(distinct):
    if not distinct:
        return features.sides(catalog.load_pairs("official", "test"))
    # Each pair is two rewrites: in the first half mostly of one original line, so that the veto has its work too.
    train = catalog.load_pairs("official", "train").query("label == 1").drop_duplicates("sentence2")
    lines = train.sort_values(["topic", "original_line"])["sentence2"].tolist()[: 2 * DISTINCT_PAIRS]
    first, second = lines[::2], lines[1::2]
    half = DISTINCT_PAIRS // 2
    return first, second[:half] + second[half:][::-1]


def stock(distinct):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MINILM, device="cpu")
    both = columns(distinct)
    model.encode(["hola"])
    time, _ = seconds(lambda: [model.encode(column) for column in both])
    return time, ""


def quantise(encoder):
    from onnxruntime.quantization import quantize_dynamic

    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder, "float32.onnx")
        small = Path(folder, "int8.onnx")
        exact.write_bytes(encoder.exported())
        # Seven bits of weight, as the sums overflow on processors without VNNI.
        quantize_dynamic(exact, small, per_channel=True, reduce_range=True, extra_options={"MatMulConstBOnly": True})
        encoder.start(small.read_bytes())


def align(distinct, backend):
    system = parmex_baselines.load("align", device="cpu", backend="torch" if backend == "torch" else "onnx")
    first, second = columns(distinct)
    if backend == "int8":
        quantise(system.encoder)
    system.score(["hola"], ["buenos días"])
    time, scores = seconds(system.score, first, second)
    if not distinct:
        result = core.compute(scores >= 0.5, catalog.load_pairs("official", "test"))
        return time, f"F1 {result['f1']:.4f}"
    if backend != "torch":
        return time, ""
    tokens = sum(len(ids) for ids in system.encoder.tokenizer(first + second)["input_ids"])
    weights = sum(parameter.numel() for parameter in system.encoder.model.encoder.parameters())
    rate = 2 * tokens * weights / time
    peak = matmul_rate()
    return time, f"{rate / 1e9:.0f} GFLOPS, {rate / peak:.0%} of a large matrix product's {peak / 1e9:.0f}"


def matmul_rate():
    kind = torch.bfloat16 if devices.has_native_bf16(torch.device("cpu")) else torch.float32
    matrix = torch.randn(2048, 2048).to(kind)
    fastest = min(seconds(torch.mm, matrix, matrix)[0] for _ in range(5))
    return 2 * 2048**3 / fastest


def use_openvino(encoder, texts, folder):
    os.environ["CI"] = "true"  # which turns off OpenVINO's telemetry
    import nncf
    import openvino

    exact = Path(folder, "float32.onnx")
    exact.write_bytes(encoder.exported())
    examples = []
    for text in texts:
        encoded = encoder.tokenizer(text, return_tensors="pt")
        examples.append(encoder.inputs(encoded["input_ids"], encoded["attention_mask"]))
    options = {"model_type": nncf.ModelType.TRANSFORMER, "subset_size": len(examples)}
    quantised = nncf.quantize(openvino.Core().read_model(exact), nncf.Dataset(examples), **options)
    compiled = openvino.compile_model(quantised, "CPU")
    encoder._hidden = lambda ids, mask: compiled(encoder.inputs(ids, mask))[0]


def int8_peer(distinct, runtime):
    """All twelve layers and mean pooling, as sentence-transformers' own back ends run them."""
    encoder = OnnxEncoder(MINILM, {})
    first, second = columns(distinct)
    with tempfile.TemporaryDirectory() as folder:
        if runtime == "onnx":
            quantise(encoder)
        else:
            use_openvino(encoder, first[:16], folder)
        encoder.sentences(["hola"])
        time, _ = seconds(encoder.sentences, first + second)
        return time, ""


def compare(title, distinct, runs):
    print(title)
    reference = None
    for name, function, *options in [("sentence-transformers", stock), *runs]:
        (time, remark), peak = alone(function, distinct, *options)
        reference = reference or time
        print(f"  {name}: {time:.1f} s, {reference / time:.2f} times as fast, {peak:.0f} MB. {remark}", flush=True)


if __name__ == "__main__":
    print(processor())
    ours = [("align", align, "torch"), ("align, onnx back end", align, "onnx"), ("align in int8", align, "int8")]
    peers = [("ONNX Runtime int8", int8_peer, "onnx"), ("OpenVINO int8", int8_peer, "openvino")]
    compare("The test split", distinct=False, runs=ours)
    compare("Distinct sentences", distinct=True, runs=ours + peers)
