"""Sharing prediction between the processes of `torchrun` or `accelerate launch`."""

import os
from collections.abc import Callable

import numpy as np

from parmex_metrics.core import Floats

__all__ = ["count", "is_main", "shared_scores"]


def count() -> int:
    if "RANK" not in os.environ:
        return 1
    return int(os.environ.get("WORLD_SIZE", 1))


def is_main() -> bool:
    return count() == 1 or os.environ["RANK"] == "0"


def shared_scores(
    score: Callable[[list[str], list[str]], Floats], sentences1: list[str], sentences2: list[str], device: str | None
) -> Floats:
    """Each process scores its own run of the pairs, and all of them get every score, in order."""
    if count() == 1:
        return score(sentences1, sentences2)
    from accelerate import PartialState
    from accelerate.utils import gather_object

    from .runtime import devices

    devices.leave_process_group_at_exit()
    state = PartialState(cpu=devices.choose_device(device).type == "cpu")
    start = len(sentences1) * state.process_index // state.num_processes
    end = len(sentences1) * (state.process_index + 1) // state.num_processes
    scores = score(sentences1[start:end], sentences2[start:end])
    return np.concatenate(gather_object([scores]))
