"""Work that stock fine-tuning does for nothing. Leaving it out does not change what is learnt."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import nn

BATCHES_SORTED_TOGETHER = 50
# Architectures whose classifier reads the first token alone, and whose layers are laid out like BERT's.
BERT_LIKE = {"bert", "roberta", "xlm-roberta", "camembert", "electra", "deberta-v2"}


class LengthGroupedOrder(torch.utils.data.Sampler[int]):
    """Shuffled batches of similar length. They depend on seed and epoch alone, so a resumed or shared run agrees."""

    def __init__(self, lengths: Sequence[int], batch_size: int, seed: int, epoch: Callable[[], int]) -> None:
        self.lengths = np.array(lengths)
        self.batch_size = batch_size
        self.seed = seed
        self.current_epoch = epoch

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[int]:
        random = np.random.default_rng([self.seed, self.current_epoch()])
        order = random.permutation(len(self))
        in_whole_batches = len(self) - len(self) % self.batch_size
        batched = order[:in_whole_batches]
        left_over = order[in_whole_batches:]
        pools = np.arange(in_whole_batches) // (self.batch_size * BATCHES_SORTED_TOGETHER)
        by_pool_then_length = np.lexsort((self.lengths[batched], pools))
        batches = batched[by_pool_then_length].reshape(-1, self.batch_size)
        shuffled = random.permutation(batches).ravel()
        return iter(shuffled.tolist() + left_over.tolist())


class _UsedRows(nn.Module):
    position: torch.Tensor

    def __init__(self, full: nn.Embedding, rows: torch.Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(full.weight.detach()[rows])
        position = torch.zeros(full.num_embeddings, dtype=torch.long)
        position[rows] = torch.arange(len(rows))
        self.register_buffer("position", position, persistent=False)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return nn.functional.embedding(self.position[ids], self.weight)


@contextmanager
def only_used_embeddings(model: Any, token_ids: Iterable[int]) -> Iterator[None]:
    """Train the data's embedding rows alone, then put them back. Adam without weight decay never moves the rest."""
    full = model.get_input_embeddings()
    if model.config.model_type not in BERT_LIKE:
        yield
        return
    rows = torch.tensor(sorted(set(token_ids)))
    used = _UsedRows(full, rows)
    model.set_input_embeddings(used)
    try:
        yield
    finally:
        full.weight.data[rows] = used.weight.detach().to(full.weight.device)
        model.set_input_embeddings(full.to(used.weight.device))


def _first_tokens(_module: nn.Module, inputs: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
    return tuple(states[:, :1] for states in inputs)


@contextmanager
def only_first_token_at_the_top(model: Any) -> Iterator[None]:
    """After the last attention, carry on with the one token that the classifier reads."""
    if model.config.model_type not in BERT_LIKE:
        yield
        return
    after_attention = model.base_model.encoder.layer[-1].attention.output
    with after_attention.register_forward_pre_hook(_first_tokens):
        yield
