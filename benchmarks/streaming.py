"""Time and peak memory of `parmex predict` at 100,000 distinct pairs and at a million."""

import tempfile
from pathlib import Path

import parmex_baselines
from measuring import alone, made_up_sentences, processor, seconds


def measure(folder):
    return seconds(parmex_baselines.predict, folder / "tfidf", folder / "in.csv", out=folder / "out.csv")[0]


if __name__ == "__main__":
    print(processor())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        parmex_baselines.train("tfidf", folder / "tfidf", config="sample")
        for size in (100_000, 1_000_000):
            with (folder / "in.csv").open("w", encoding="utf-8") as file:
                file.write("sentence1,sentence2\n")
                file.writelines(f"{a},{b}\n" for a, b in zip(*(made_up_sentences(size, 8, seed) for seed in (0, 1))))
            time, peak = alone(measure, folder)
            print(f"tfidf, {size:,} pairs: {time:.0f} s, {peak:.0f} MB", flush=True)
