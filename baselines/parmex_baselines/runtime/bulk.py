"""An encoder for very many texts on a CPU: a batch on each core, in the narrow type that its processor is best at."""

import copy
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import nn

from ..estimators import Array
from . import devices
from .encoder import TOKENS_IN_A_BATCH, Encoder

LARGEST = 126  # not 127, which bf16's rounding could pass
ZERO = 128  # among unsigned bytes
MODEL_TYPES = ("bert", "roberta", "xlm-roberta")
MOST_THREADS = 16  # they share the interpreter between their operations


class IntegerLinear(nn.Module):
    """Each token has a scale of its own. torch's dynamic quantisation has one for a batch, which blurs the words."""

    def __init__(self, linear: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        # Without VNNI, two products are summed in 16 bits, which whole bytes would overflow.
        largest = LARGEST if torch.cpu.get_capabilities().get("avx512_vnni") else LARGEST // 2
        weight, scales = self._rounded(linear.weight.detach(), largest)
        packed = torch.ops.onednn.qlinear_prepack(weight.to(torch.int8), [TOKENS_IN_A_BATCH["cpu"], linear.in_features])
        self.weight = packed, scales.flatten(), torch.zeros(len(weight), dtype=torch.int64)
        self.bias = linear.bias.detach().to(dtype)

    @staticmethod
    def _rounded(rows: torch.Tensor, largest: int) -> tuple[torch.Tensor, torch.Tensor]:
        if rows.dtype == torch.bfloat16:
            # Positive numbers are in the order of their bits, and bf16's maximum costs four times that of integers.
            sizes = rows.abs().view(torch.int16).amax(1, keepdim=True).view(rows.dtype)
        else:
            sizes = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
        scales = sizes.clamp_(min=1e-12) / largest
        return (rows / scales).round_(), scales

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        rows, scales = self._rounded(states.flatten(0, -2).to(self.bias.dtype), LARGEST)
        # oneDNN is only fast on unsigned bytes, and torch only casts to signed ones quickly.
        inputs = rows.to(torch.int8).view(torch.uint8).add_(ZERO), 1.0, ZERO
        products = torch.ops.onednn.qlinear_pointwise(*inputs, *self.weight, None, 1.0, 0, rows.dtype, "none", [], "")
        return torch.addcmul(self.bias, products, scales, out=products).unflatten(0, states.shape[:-1])


class PackedLinear(nn.Module):
    """With the weights laid out once as oneDNN reads them, and GELU applied in the same pass."""

    def __init__(self, linear: nn.Linear, dtype: torch.dtype, with_gelu: bool = False) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(
            linear.weight.detach().to(dtype), TOKENS_IN_A_BATCH["cpu"]
        )
        self.bias = linear.bias.detach().to(dtype)
        self.then: tuple[str, list[float], str] = ("gelu", [], "none") if with_gelu else ("none", [], "")

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(states, self.weight, self.bias, *self.then)


class Attention(nn.Module):
    """One product gives queries, keys and values, so that their input is rounded once."""

    def __init__(self, stock: Any) -> None:
        super().__init__()
        parts = stock.query, stock.key, stock.value
        self.projection = nn.Linear(stock.query.in_features, 3 * stock.query.out_features, device="meta")
        self.projection.weight = nn.Parameter(torch.cat([part.weight for part in parts]))
        self.projection.bias = nn.Parameter(torch.cat([part.bias for part in parts]))
        self.head_width = int(stock.attention_head_size)

    def forward(self, states: torch.Tensor, attention_mask: Any = None, **_options: Any) -> tuple[torch.Tensor, None]:
        query, key, value = self.projection(states).unflatten(2, (3, -1, self.head_width)).permute(2, 0, 3, 1, 4)
        # On rows as short as a sentence, torch's fused attention and its bf16 softmax take twice as long.
        scores = (query @ key.mT).float().mul_(self.head_width**-0.5)
        weights = (scores if attention_mask is None else scores.add_(attention_mask)).softmax(-1)
        return (weights.to(value.dtype) @ value).transpose(1, 2).flatten(2), None


def _narrowed(model: Any, dtype: torch.dtype, in_integers: bool) -> Any:
    table = model.get_input_embeddings()
    twin = copy.deepcopy(model, {id(table): table})  # which is most of the model, and is shared
    for layer in twin.encoder.layer:
        layer.attention.self = Attention(layer.attention.self)
        if not in_integers and model.config.hidden_act == "gelu":
            layer.intermediate = PackedLinear(layer.intermediate.dense, dtype, with_gelu=True)
    for parent in list(twin.encoder.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                setattr(parent, name, (IntegerLinear if in_integers else PackedLinear)(child, dtype))
    twin.encoder.to(dtype)
    twin.embeddings.register_forward_hook(lambda _module, _inputs, states: states.to(dtype))
    twin.set_attn_implementation("eager")  # whose mask is one to add
    return twin


def _side_by_side(encode: Callable[[list[int]], Array], batches: Iterable[list[int]]) -> Iterator[Array]:
    """A batch is too small for several cores to share it well."""
    cores = torch.get_num_threads()
    workers = min(cores, MOST_THREADS)
    pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(cores // workers,))
    try:
        with devices.one_blas_thread():  # the caller pools the words meanwhile
            yield from pool.map(encode, batches)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)


def for_bulk(encoder: Encoder) -> Encoder:
    """A twin whose vectors may differ a little. The encoder itself is left as it is."""
    if encoder.device.type != "cpu":
        return encoder
    twin = copy.copy(encoder)
    twin.map_batches = _side_by_side
    dtype, in_integers = devices.fastest_type(encoder.device), devices.is_fastest_in_int8()
    is_narrow = torch.backends.mkldnn.is_available() and (in_integers or dtype == torch.bfloat16)
    if is_narrow and encoder.model.config.model_type in MODEL_TYPES:
        twin.model, twin.is_exact = _narrowed(encoder.model, dtype, in_integers), False
    return twin
