import pytest
import torch
import transformers

from parmex_baselines.runtime import bulk, devices, encoder


def least_cosine(model_type, dtype, in_integers):
    """Of the narrowed model's tokens with the stock one's, on a padded batch."""
    torch.manual_seed(0)
    sizes = {"vocab_size": 50, "hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 4}
    # Weights this large make attention sharp, so that a wrong head, scale or mask shows.
    config = transformers.AutoConfig.for_model(model_type, num_hidden_layers=2, initializer_range=0.15, **sizes)
    stock = transformers.AutoModel.from_config(config).eval()
    for name, parameter in stock.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(parameter, std=0.3)
    ids, mask = encoder.padded([torch.randint(3, 50, (size,)).tolist() for size in (3, 12, 20)], config.pad_token_id)
    narrowed = bulk._narrowed(stock, dtype, in_integers)
    with torch.inference_mode():
        expected = stock(ids, mask).last_hidden_state[mask.bool()]
        with torch.autocast("cpu", torch.bfloat16, enabled=dtype == torch.bfloat16):
            found = narrowed(ids, mask).last_hidden_state[mask.bool()]
    assert found.dtype == dtype
    return torch.cosine_similarity(expected, found.float()).min()


def unpacked(linear, dtype, with_gelu=False):
    return torch.nn.Sequential(linear, torch.nn.GELU() if with_gelu else torch.nn.Identity()).to(dtype)


@pytest.mark.parametrize("model_type", bulk.MODEL_TYPES)
@pytest.mark.parametrize(("in_integers", "bar"), [(True, 0.99), (False, 0.99999)])
def test_a_narrowed_model_follows_the_stock_one(model_type, in_integers, bar):
    assert least_cosine(model_type, torch.float32, in_integers) > bar


@pytest.mark.parametrize("model_type", bulk.MODEL_TYPES)
def test_so_it_does_in_bf16(model_type, monkeypatch):
    if devices.has_native_bf16(torch.device("cpu")):
        assert least_cosine(model_type, torch.bfloat16, in_integers=True) > 0.98
    else:  # oneDNN may lack bf16 products here, so torch's own stand in for them
        monkeypatch.setattr(bulk, "PackedLinear", unpacked)
    assert least_cosine(model_type, torch.bfloat16, in_integers=False) > 0.99
