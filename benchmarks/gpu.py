"""A GPU beside the same machine's CPU: `align` on the test split, and a short fine-tuning run."""

import numpy as np
import torch

import parmex_baselines
from measuring import MINILM, seconds
from parmex_dataset import catalog


def main():
    if not torch.cuda.is_available():
        print("There is no GPU, so nothing was measured.")
        return
    test, train = catalog.load_pairs("official", "test"), catalog.load_pairs("official", "train")[:640]
    results = {}
    for device in ("cuda", "cpu"):
        align = parmex_baselines.load("align", device=device)
        align.score(["hola"], ["buenos días"])
        judging, scores = seconds(align.score, test["sentence1"], test["sentence2"])
        beto = parmex_baselines.create("beto", model=MINILM, epochs=1, device=device)
        beto.fit(train[:32])
        training, _ = seconds(beto.fit, train)
        results[device] = judging, training, scores
        print(f"{device}: align {judging:.2f} s, 40 training steps with loading {training:.2f} s")
    gpu, cpu = results.values()
    print(f"{torch.cuda.get_device_name()} against {torch.get_num_threads()} CPU threads:")
    print(f"align {cpu[0] / gpu[0]:.1f} times as fast, training {cpu[1] / gpu[1]:.1f} times")
    print(f"Largest difference of probability {np.abs(gpu[2] - cpu[2]).max():.5f}")
    print(f"Verdicts that differ: {((gpu[2] >= 0.5) != (cpu[2] >= 0.5)).sum()}")
    print(f"Peak GPU memory {torch.cuda.max_memory_allocated() / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
