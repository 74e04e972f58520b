from parmex_baselines.neural.pretrained import load, max_tokens, normalising_tokenizer

__all__ = ["load", "max_tokens", "normalising_tokenizer"]
