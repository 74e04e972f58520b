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
    unwanted = ("conv_kernel_size", "embedding_size", "attention_head_size")
    return (
        all(getattr(config, name, None) == value for name, value in wanted.items())
        and not any(getattr(config, name, None) for name in unwanted)
        and set(config.pos_att_type or ()) == {"p2c", "c2p"}
    )


class _Layer:
    def __init__(self, layer: Any, positions: Tensor, precision: torch.dtype) -> None:
        own = layer.attention.self
        self.heads, self.precision, self.activation = (
            own.num_attention_heads,
            precision,
            layer.intermediate.intermediate_act_fn,
        )
        self.scale = (3 * own.attention_head_size) ** -0.5
        self.position_keys, self.position_queries = (
            (project(positions) * self.scale).unflatten(1, (self.heads, -1)).permute(1, 2, 0).to(precision)
            for project in (own.key_proj, own.query_proj)
        )
        parts = own.query_proj, own.key_proj, own.value_proj
        self.weight, self.bias = (
            torch.cat([getattr(p, name) for p in parts]).to(precision) for name in ("weight", "bias")
        )
        self.mix, self.widen, self.narrow = (
            part.dense.to(precision) for part in (layer.attention.output, layer.intermediate, layer.output)
        )
        self.norms = layer.attention.output.LayerNorm, layer.output.LayerNorm

    def __call__(self, states: Tensor, padding: Tensor, distances: Tensor, span: slice, rows: slice) -> Tensor:
        """The new states of the tokens in `rows`. The sums between layers stay in float32."""
        projected = functional.linear(states.to(self.precision), self.weight, self.bias)
        queries, keys, values = projected.unflatten(2, (3, self.heads, -1)).permute(2, 3, 0, 1, 4).contiguous()
        queries, places = queries[:, :, rows], distances[rows].expand(*keys.shape[:2], -1, -1)

        def against(vectors: Tensor, positions: Tensor) -> Tensor:
            return (vectors.flatten(1, 2) @ positions[:, :, span]).unflatten(1, vectors.shape[1:3])

        bias = against(queries, self.position_keys).gather(3, places) + padding
        bias += against(keys, self.position_queries).gather(3, places.mT).mT
        mixed = functional.scaled_dot_product_attention(queries, keys, values, bias, scale=self.scale)
        states = self.norms[0](states[:, rows] + self.mix(mixed.permute(1, 2, 0, 3).flatten(2)))
        return self.norms[1](states + self.narrow(self.activation(self.widen(states.to(self.precision)))))


class LeanDeberta:
    """It takes over the model's layers, so the model itself cannot be called afterwards."""

    @torch.no_grad()
    def __init__(self, model: Any, precision: torch.dtype) -> None:
        embeddings, encoder = model.deberta.embeddings, model.deberta.encoder.float()
        self.words = embeddings.word_embeddings  # two thirds of the weights, left in the precision that they came in
        self.norm, self.top = embeddings.LayerNorm.float(), torch.nn.Sequential(model.pooler, model.classifier).float()
        positions, self.precision = encoder.get_rel_embedding(), precision
        self.layers = [_Layer(layer, positions, precision) for layer in encoder.layer]
        line = positions.new_empty(model.config.max_position_embeddings, 1)
        relative = build_relative_position(line, line, encoder.position_buckets, encoder.max_relative_positions)[0]
        self.distances = (relative + len(positions) // 2).clamp(0, len(positions) - 1)

    def __call__(self, input_ids: Tensor, attention_mask: Tensor, **_: Any) -> Any:
        states = tuple(self.states(input_ids, attention_mask))
        return SequenceClassifierOutput(logits=self.top(states[-1]), hidden_states=states)

    def states(self, ids: Tensor, mask: Tensor) -> Iterator[Tensor]:
        """The embeddings, then each layer's. Of the last, only the first token's: the classifier reads no other."""
        distances = self.distances[: ids.shape[1], : ids.shape[1]]
        span = slice(int(distances.min()), int(distances.max()) + 1)
        padding = torch.where(mask.bool(), 0, -1e4).to(self.precision)[None, :, None]
        yield (states := self.norm(self.words(ids).float()))
        for layer in self.layers:
            rows = slice(1 if layer is self.layers[-1] else None)
            yield (states := layer(states, padding, distances - span.start, span, rows))
