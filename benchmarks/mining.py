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
    seen = set(map(identity, features.sentences_of(catalog.load_pairs("official", "train")) if unseen else []))
    originals, rewritten = pairing.distinct_sentences(gastronomy.topics(sources.fetch(("gastronomy",))["gastronomy"]))
    lines = {original.text: original for original in originals if identity(original.text) not in seen}
    wanted = set(lines.values())
    # A line that joins or splits sentences is neither a paraphrase nor a safe negative, so it is left out.
    for sentence in rewritten:
        whole = len(sentence.linked) == 1 and sentence.paraphrases and not sentence.same_as
        if whole and wanted.issuperset(sentence.linked) and identity(sentence.text) not in seen:
            lines[sentence.text] = next(iter(sentence.linked))
    return list(lines), list(lines.values())


def mined(lines, model="align"):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "lines.txt").write_text("\n".join(lines), encoding="utf-8")
        time, found = seconds(parmex_baselines.mine, model, Path(folder, "lines.txt"))
    return time, set(zip(found.pairs["line1"] - 1, found.pairs["line2"] - 1))


def quality():
    from sentence_transformers import SentenceTransformer, util

    lines, origins = gastronomy_lines()
    truth = {(i, j) for i, j in combinations(range(len(lines)), 2) if origins[i] is origins[j]}
    print(f"{len(lines):,} lines, {len(truth):,} pairs from the same original line")

    def show(name, right, found):
        precision, recall, f1 = right / found, right / len(truth), 2 * right / (found + len(truth))
        print(f"  {name}: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}")

    _, ours = mined(lines)
    show("parmex mine, at its default threshold", len(ours & truth), len(ours))
    ranked = util.paraphrase_mining(SentenceTransformer(MINILM, device="cpu"), lines)
    right = np.cumsum([(min(i, j), max(i, j)) in truth for _, i, j in ranked])
    best = np.argmax(right / (np.arange(1, len(right) + 1) + len(truth)))
    show(f"paraphrase_mining, at its best threshold ({ranked[best][0]:.3f})", right[best], best + 1)


def growth(size, model):
    """One line in ten is another with a word added."""
    lines = made_up_sentences(size * 9 // 10, 4)
    planted = {(n, len(lines) + n) for n in range(size // 10)}
    time, found = mined(lines + [f"pues {line}" for line in lines[: size // 10]], model)
    return time, len(found & planted) / len(planted)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--model", default="align", help="for the growth")
    options = parser.parse_args()
    print(processor())
    quality()
    for size in options.sizes:
        (time, recall), peak = alone(growth, size, options.model)
        print(
            f"{size:,} lines: {time:.0f} s, {peak:.0f} MB, {recall:.1%} of the planted copies found",
            flush=True,
        )
