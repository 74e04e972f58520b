"""Time and peak memory of `parmex predict` at 100,000 distinct pairs and at a million."""

import tempfile
from pathlib import Path

import parmex_baselines
from measuring import alone, made_up_sentences, processor, seconds


def write_pairs(path, size):
    first_sentences = made_up_sentences(size, length=8, seed=0)
    second_sentences = made_up_sentences(size, length=8, seed=1)
    with path.open("w", encoding="utf-8") as file:
        file.write("sentence1,sentence2\n")
        for first, second in zip(first_sentences, second_sentences):
            file.write(f"{first},{second}\n")


def measure(folder):
    time, _ = seconds(parmex_baselines.predict, folder / "tfidf", folder / "in.csv", out=folder / "out.csv")
    return time


if __name__ == "__main__":
    print(processor())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        parmex_baselines.train("tfidf", folder / "tfidf", config="sample")
        for size in (100_000, 1_000_000):
            write_pairs(folder / "in.csv", size)
            time, peak = alone(measure, folder)
            print(f"tfidf, {size:,} pairs: {time:.0f} s, {peak:.0f} MB", flush=True)
