"""The share of passages that systems accept, judged whole and piece by piece, from the gastronomy documents."""

import random
import sys

import numpy as np

import parmex_baselines
import parmex_dataset
from parmex_baselines.system import passages
from parmex_files.text import normalise, words

PAIRS = 28


def opening(text, length):
    lines = list(map(normalise, text.splitlines()))
    count = 1 + int(np.searchsorted(np.cumsum([len(words(line)) for line in lines]), length))
    return lines[:count]


def passage_pairs(length):
    """Each original's opening, beside that of a rewrite, of another text on its topic, and of another topic's."""
    documents, rng = parmex_dataset.load("documents", "train").to_pandas(), random.Random(0)
    documents = documents[documents["text"] != ""]
    originals = documents.query("kind == 'original'")
    found = {"rewrite": [], "same topic": [], "other topic": []}
    for original in list(originals.itertuples()) * (PAIRS // len(originals)):
        lines, on_topic = opening(original.text, length), documents["topic"] == original.topic
        rewrite = rng.choice(documents["text"][on_topic & (documents["kind"] == "low")].tolist())
        found["rewrite"].append((" ".join(lines), normalise(" ".join(rewrite.splitlines()[: len(lines)]))))
        for name, rows in (("same topic", on_topic), ("other topic", ~on_topic)):
            other = rng.choice(documents["text"][rows & (documents["kind"] == "non_paraphrase")].tolist())
            found[name].append((" ".join(lines), " ".join(opening(other, length))))
    return found


if __name__ == "__main__":
    for model in sys.argv[1:] or ["align"]:
        system = parmex_baselines.load(model)
        for length in (40, 80, 150, 400):
            shares = []
            for name, pairs in passage_pairs(length).items():
                whole = system._score(*map(list, zip(*pairs))) >= 0.5
                by_piece = [passages.probability(system._score, *pair) >= 0.5 for pair in pairs]
                shares.append(f"{name} {np.mean(whole):.0%} / {np.mean(by_piece):.0%}")
            print(f"{model}, {length} words or more (whole / by piece): {'; '.join(shares)}", flush=True)
