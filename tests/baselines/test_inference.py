import copy

import pytest
import torch
import transformers

from conftest import MINILM
from parmex_baselines import features
from parmex_baselines.runtime import VERDICTS, InferenceModel, downloads
from parmex_metrics import ParmexError


def by_the_library(folder, premises, hypotheses):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    order = [{label.lower(): place for place, label in model.config.id2label.items()}[name] for name in VERDICTS]
    for pair in zip(premises, hypotheses):
        inputs = tokenizer(*pair, return_tensors="pt")
        with torch.no_grad():
            output = model(**inputs, output_hidden_states=True)
        sides = [[n for n, sequence in enumerate(inputs.sequence_ids()) if sequence == side] for side in (0, 1)]
        shifts = [layer[0, sides[1]].mean(0) - layer[0, sides[0]].mean(0) for layer in output.hidden_states[-3:-1]]
        yield output.logits[0, order].numpy(), torch.cat([*shifts, output.hidden_states[-2][0, 0]]).numpy()


def test_a_batch_gives_what_the_library_gives_for_each_pair(tiny_inference, sample):
    pairs = features.sides(sample["test"][:30])
    inferences = InferenceModel(tiny_inference, {})(*pairs)
    for logits, states, expected in zip(*inferences, by_the_library(tiny_inference, *pairs), strict=True):
        assert logits == pytest.approx(expected[0], abs=1e-4) and states == pytest.approx(expected[1], abs=1e-4)


def test_a_cut_is_not_silent(tiny_inference, caplog):
    InferenceModel(tiny_inference, {})(["el mole " * 100], ["el mole"])
    assert "1 pairs reach the model's 160 tokens" in caplog.text


def test_another_kind_of_model_is_refused(tiny):
    with pytest.raises(ParmexError, match="not an inference model"):
        InferenceModel(tiny, {})


def test_only_a_download_is_announced(meaning, tiny, caplog):
    assert meaning.pending_downloads() == {} and not downloads.is_pending(tiny, None)
    uncached = copy.copy(meaning).fast()
    uncached._revisions = {MINILM: "0" * 40}
    assert uncached.pending_downloads() == {MINILM: 480}
    uncached._announce_downloads()
    assert f"{MINILM} (480 MB) will be downloaded" in caplog.text
