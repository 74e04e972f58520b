"""`mine` with `align`: its F1 beside sentence-transformers' `paraphrase_mining`, and its growth with the lines."""

import argparse
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np

import parmex_baselines
from measuring import MINILM, alone, made_up_sentences, processor, seconds
from parmex_baselines import features
from parmex_dataset import catalog
from parmex_dataset.benchmark import gastronomy, sources
from parmex_dataset.construction import pairing
from parmex_files.text import identity


def gastronomy_lines(unseen=True):
    """Lines, each with the original line it comes from. `unseen` keeps those that training saw neither of."""
    seen = set()
    if unseen:
        train = catalog.load_pairs("official", "train")
        seen = {identity(sentence) for sentence in features.sentences_of(train)}
    topics = gastronomy.topics(sources.fetch(("gastronomy",))["gastronomy"])
    originals, rewritten = pairing.distinct_sentences(topics)
    origins = {original.text: original for original in originals if identity(original.text) not in seen}
    wanted = set(origins.values())
    # A line that joins or splits sentences is neither a paraphrase nor a safe negative, so it is left out.
    for sentence in rewritten:
        is_whole = len(sentence.linked) == 1 and sentence.paraphrases and not sentence.same_as
        if is_whole and wanted.issuperset(sentence.linked) and identity(sentence.text) not in seen:
            origins[sentence.text] = next(iter(sentence.linked))
    return list(origins), list(origins.values())


def mined(lines, model="align"):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "lines.txt").write_text("\n".join(lines), encoding="utf-8")
        time, result = seconds(parmex_baselines.mine, model, Path(folder, "lines.txt"))
    return time, set(zip(result.pairs["line1"] - 1, result.pairs["line2"] - 1))


def quality():
    from sentence_transformers import SentenceTransformer, util

    lines, origins = gastronomy_lines()
    truth = set()
    for first, second in combinations(range(len(lines)), 2):
        if origins[first] is origins[second]:
            truth.add((first, second))
    print(f"{len(lines):,} lines, {len(truth):,} pairs from the same original line")

    def show(name, right, predicted):
        precision = right / predicted
        recall = right / len(truth)
        f1 = 2 * right / (predicted + len(truth))
        print(f"  {name}: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}")

    _, ours = mined(lines)
    show("parmex mine, at its default threshold", len(ours & truth), len(ours))
    ranked = util.paraphrase_mining(SentenceTransformer(MINILM, device="cpu"), lines)
    is_right = [(min(first, second), max(first, second)) in truth for _, first, second in ranked]
    right = np.cumsum(is_right)
    predicted = np.arange(1, len(right) + 1)
    best = np.argmax(right / (predicted + len(truth)))
    threshold, _, _ = ranked[best]
    show(f"paraphrase_mining, at its best threshold ({threshold:.3f})", right[best], best + 1)


def growth(size, model):
    """One line in ten is another with a word added."""
    lines = made_up_sentences(size * 9 // 10, 4)
    copies = [f"pues {line}" for line in lines[: size // 10]]
    planted = {(row, len(lines) + row) for row in range(size // 10)}
    time, pairs = mined(lines + copies, model)
    return time, len(pairs & planted) / len(planted)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[3_000, 30_000])
    parser.add_argument("--model", default="align", help="for the growth")
    options = parser.parse_args()
    print(processor())
    quality()
    for size in options.sizes:
        measured, peak = alone(growth, size, options.model)
        time, recall = measured
        print(f"{size:,} lines: {time:.0f} s, {peak:.0f} MB, {recall:.1%} of the planted copies found", flush=True)
