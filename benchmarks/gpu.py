"""A GPU beside the same machine's CPU: `align` on the test split, and a short fine-tuning run."""

from typing import NamedTuple

import numpy as np
import torch

import parmex_baselines
from measuring import MINILM, seconds
from parmex_dataset import catalog


class DeviceRun(NamedTuple):
    judging: float  # seconds
    training: float
    scores: np.ndarray


def measure(device, test, train):
    align = parmex_baselines.load("align", device=device)
    align.score(["hola"], ["buenos días"])
    judging, scores = seconds(align.score, test["sentence1"], test["sentence2"])
    beto = parmex_baselines.create("beto", model=MINILM, epochs=1, device=device)
    beto.fit(train[:32])
    training, _ = seconds(beto.fit, train)
    print(f"{device}: align {judging:.2f} s, 40 training steps with loading {training:.2f} s")
    return DeviceRun(judging, training, scores)


def main():
    if not torch.cuda.is_available():
        print("There is no GPU, so nothing was measured.")
        return
    test = catalog.load_pairs("official", "test")
    train = catalog.load_pairs("official", "train")[:640]
    gpu = measure("cuda", test, train)
    cpu = measure("cpu", test, train)
    differing = (gpu.scores >= 0.5) != (cpu.scores >= 0.5)
    print(f"{torch.cuda.get_device_name()} against {torch.get_num_threads()} CPU threads:")
    print(f"align {cpu.judging / gpu.judging:.1f} times as fast, training {cpu.training / gpu.training:.1f} times")
    print(f"Largest difference of probability {np.abs(gpu.scores - cpu.scores).max():.5f}")
    print(f"Verdicts that differ: {differing.sum()}")
    print(f"Peak GPU memory {torch.cuda.max_memory_allocated() / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
