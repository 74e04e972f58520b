"""An encoder for very many texts on a CPU: a batch on each core, in 8-bit integers where the processor has them."""

import copy
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import nn

from ..estimators import Array
from . import devices
from .encoder import Encoder

LARGEST = 126  # not 127, which bf16's rounding could pass
MOST_THREADS = 16  # they share the interpreter between their operations


class IntegerLinear(nn.Module):
    """Each token has a scale of its own. torch's dynamic quantisation has one for a batch, which blurs the words."""

    def __init__(self, linear: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        weight, scales = self._quantised(linear.weight.detach())
        self.weight, self.scales, self.bias = weight.T.contiguous(), scales.T.to(dtype), linear.bias.detach().to(dtype)

    @staticmethod
    def _quantised(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        scales = rows.abs().amax(1, keepdim=True).clamp_(min=1e-12) / LARGEST
        return (rows / scales).round_().to(torch.int8), scales

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        rows, scales = self._quantised(states.flatten(0, -2).to(self.bias.dtype))
        products = torch._int_mm(rows, self.weight).to(self.bias.dtype).mul_(self.scales)
        return torch.addcmul(self.bias, products, scales, out=products).unflatten(0, states.shape[:-1])


def _in_integers(model: Any, dtype: torch.dtype) -> Any:
    table = model.get_input_embeddings()
    twin = copy.deepcopy(model, {id(table): table})  # which is most of the model, and is shared
    for parent in list(twin.encoder.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                setattr(parent, name, IntegerLinear(child, dtype))
    twin.encoder.to(dtype)
    twin.embeddings.register_forward_hook(lambda _module, _inputs, states: states.to(dtype))
    twin.set_attn_implementation("eager")  # the faster one on sentences
    return twin


def _side_by_side(encode: Callable[[list[int]], Array], batches: Iterable[list[int]]) -> Iterator[Array]:
    """A batch is too small for several cores to share it well."""
    cores = torch.get_num_threads()
    workers = min(cores, MOST_THREADS)
    pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(cores // workers,))
    try:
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
    if devices.has_native_int8() and encoder.model.config.model_type in ("bert", "roberta", "xlm-roberta"):
        twin.model, twin.is_exact = _in_integers(encoder.model, devices.fastest_type(encoder.device)), False
    return twin
