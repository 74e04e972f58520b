import pytest
import torch
import transformers

from parmex_baselines.neural import bulk, encoder


@pytest.mark.parametrize("model_type", bulk.MODEL_TYPES)
def test_a_narrowed_model_follows_the_stock_one_on_a_padded_batch(model_type):
    torch.manual_seed(0)
    sizes = {"vocab_size": 50, "hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 4}
    # Weights this large make attention sharp, so that a wrong head, scale or mask shows.
    config = transformers.AutoConfig.for_model(model_type, num_hidden_layers=2, initializer_range=0.15, **sizes)
    stock = transformers.AutoModel.from_config(config).eval()
    for name, parameter in stock.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(parameter, std=0.3)
    ids, mask = encoder.padded([torch.randint(3, 50, (size,)).tolist() for size in (3, 12, 20)], config.pad_token_id)
    narrowed = bulk._narrowed(stock, torch.float32, in_integers=True)
    with torch.inference_mode():
        expected, found = (model(ids, mask).last_hidden_state[mask.bool()] for model in (stock, narrowed))
    assert torch.cosine_similarity(expected, found).min() > 0.99
