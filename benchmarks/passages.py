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
    lines = [normalise(line) for line in text.splitlines()]
    words_so_far = np.cumsum([len(words(line)) for line in lines])
    count = 1 + int(np.searchsorted(words_so_far, length))
    return lines[:count]


def drawn_text(documents, kind, rng):
    texts = documents["text"][documents["kind"] == kind]
    return rng.choice(texts.tolist())


def passage_pairs(length):
    """Each original's opening, beside that of a rewrite, of another text on its topic, and of another topic's."""
    rng = random.Random(0)
    documents = parmex_dataset.load("documents", "train").to_pandas()
    documents = documents[documents["text"] != ""]
    originals = list(documents.query("kind == 'original'").itertuples())
    rounds = PAIRS // len(originals)
    pairs = {"rewrite": [], "same topic": [], "other topic": []}
    for original in originals * rounds:
        lines = opening(original.text, length)
        passage = " ".join(lines)
        on_topic = documents["topic"] == original.topic
        rewritten_lines = drawn_text(documents[on_topic], "low", rng).splitlines()[: len(lines)]
        pairs["rewrite"].append((passage, normalise(" ".join(rewritten_lines))))
        for name, rows in (("same topic", on_topic), ("other topic", ~on_topic)):
            unrelated = drawn_text(documents[rows], "non_paraphrase", rng)
            pairs[name].append((passage, " ".join(opening(unrelated, length))))
    return pairs


def accepted_shares(system, pairs):
    texts1 = [first for first, _ in pairs]
    texts2 = [second for _, second in pairs]
    whole = system._score(texts1, texts2) >= 0.5
    by_piece = [passages.probability(system._score, first, second) >= 0.5 for first, second in pairs]
    return f"{np.mean(whole):.0%} / {np.mean(by_piece):.0%}"


if __name__ == "__main__":
    for model in sys.argv[1:] or ["align"]:
        system = parmex_baselines.load(model)
        for length in (40, 80, 150, 400):
            shares = [f"{name} {accepted_shares(system, pairs)}" for name, pairs in passage_pairs(length).items()]
            print(f"{model}, {length} words or more (whole / by piece): {'; '.join(shares)}", flush=True)
