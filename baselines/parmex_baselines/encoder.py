from collections.abc import Iterator, Sequence
import numpy as np
import torch
TOKENS_IN_A_BATCH = {"cpu": 1024, "gpu": 32768}
def batches_by_length(lengths: Sequence[int], device: torch.device) -> Iterator[list[int]]:
    budget = TOKENS_IN_A_BATCH["cpu" if device.type == "cpu" else "gpu"]
    batch: list[int] = []
    for index in np.argsort(lengths, kind="stable").tolist():
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
