"""A lean forward pass for DeBERTa-v3 classifiers, on the library's own weights.

The library projects the 512 relative positions anew in each layer of each batch, and scores every token against all of
them. Here they are projected once, and only those within the batch's length are used.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers.modeling_outputs import SequenceClassifierOutput
from transformers.models.deberta_v2.modeling_deberta_v2 import build_relative_position


def is_supported(config: Any) -> bool:
    wanted = {"model_type": "deberta-v2", "share_att_key": True, "position_biased_input": False, "type_vocab_size": 0}
    for name, value in wanted.items():
        if getattr(config, name, None) != value:
            return False
    for name in ("conv_kernel_size", "embedding_size", "attention_head_size"):
        if getattr(config, name, None):
            return False
    return set(config.pos_att_type or ()) == {"p2c", "c2p"}


def _against_positions(vectors: Tensor, positions: Tensor) -> Tensor:
    """Each token's score with each relative position, by head and text."""
    scores = vectors.flatten(1, 2) @ positions
    return scores.unflatten(1, vectors.shape[1:3])


class _Layer:
    def __init__(self, layer: Any, positions: Tensor, precision: torch.dtype) -> None:
        attention = layer.attention.self
        self.heads = attention.num_attention_heads
        self.precision = precision
        self.scale = (3 * attention.attention_head_size) ** -0.5
        self.position_keys = self._by_head(attention.key_proj(positions))
        self.position_queries = self._by_head(attention.query_proj(positions))

        projections = attention.query_proj, attention.key_proj, attention.value_proj
        self.weight = torch.cat([projection.weight for projection in projections]).to(precision)
        self.bias = torch.cat([projection.bias for projection in projections]).to(precision)
        self.mix = layer.attention.output.dense.to(precision)
        self.attention_norm = layer.attention.output.LayerNorm

        self.widen = layer.intermediate.dense.to(precision)
        self.activation = layer.intermediate.intermediate_act_fn
        self.narrow = layer.output.dense.to(precision)
        self.output_norm = layer.output.LayerNorm

    def _by_head(self, positions: Tensor) -> Tensor:
        """Scaled, and laid out by head, width and position."""
        split = (positions * self.scale).unflatten(1, (self.heads, -1))
        return split.permute(1, 2, 0).to(self.precision)

    def __call__(self, states: Tensor, padding: Tensor, distances: Tensor, span: slice, rows: slice) -> Tensor:
        """The new states of the tokens in `rows`. The sums between layers stay in float32."""
        projected = functional.linear(states.to(self.precision), self.weight, self.bias)
        projected = projected.unflatten(2, (3, self.heads, -1))
        queries, keys, values = projected.permute(2, 3, 0, 1, 4).contiguous()  # each by head, text, token and width
        queries = queries[:, :, rows]

        places = distances[rows].expand(*keys.shape[:2], -1, -1)
        bias = _against_positions(queries, self.position_keys[:, :, span]).gather(3, places) + padding
        bias += _against_positions(keys, self.position_queries[:, :, span]).gather(3, places.mT).mT
        attended = functional.scaled_dot_product_attention(queries, keys, values, bias, scale=self.scale)
        attended = attended.permute(1, 2, 0, 3).flatten(2)
        states = self.attention_norm(states[:, rows] + self.mix(attended))

        wide = self.activation(self.widen(states.to(self.precision)))
        return self.output_norm(states + self.narrow(wide))


class LeanDeberta:
    """It takes over the model's layers, so the model itself cannot be called afterwards."""

    @torch.no_grad()
    def __init__(self, model: Any, precision: torch.dtype) -> None:
        embeddings = model.deberta.embeddings
        encoder = model.deberta.encoder.float()
        self.precision = precision
        self.words = embeddings.word_embeddings  # two thirds of the weights, left in the precision that they came in
        self.norm = embeddings.LayerNorm.float()
        self.top = torch.nn.Sequential(model.pooler, model.classifier).float()
        positions = encoder.get_rel_embedding()
        self.layers = [_Layer(layer, positions, precision) for layer in encoder.layer]
        line = positions.new_empty(model.config.max_position_embeddings, 1)
        relative = build_relative_position(line, line, encoder.position_buckets, encoder.max_relative_positions)[0]
        self.distances = (relative + len(positions) // 2).clamp(0, len(positions) - 1)

    def __call__(self, input_ids: Tensor, attention_mask: Tensor, **_: Any) -> Any:
        states = tuple(self.states(input_ids, attention_mask))
        return SequenceClassifierOutput(logits=self.top(states[-1]), hidden_states=states)

    def states(self, ids: Tensor, mask: Tensor) -> Iterator[Tensor]:
        """The embeddings, then each layer's. Of the last, only the first token's: the classifier reads no other."""
        length = ids.shape[1]
        distances = self.distances[:length, :length]
        span = slice(int(distances.min()), int(distances.max()) + 1)
        padding = torch.where(mask.bool(), 0, -1e4).to(self.precision)[None, :, None]
        states = self.norm(self.words(ids).float())
        yield states
        for layer in self.layers:
            rows = slice(1) if layer is self.layers[-1] else slice(None)
            states = layer(states, padding, distances - span.start, span, rows)
            yield states
