"""`dedupe` and `dedupe --against` where most rows repeat nothing, beside a plain cosine and SemHash."""

import argparse
import random
from pathlib import Path

import numpy as np
import pandas as pd

import parmex_baselines
from dedupe import COSINES, Grouped, for_tuning, scores, verses
from detectors import show
from measuring import MINILM, processor
from mining import gastronomy_lines
from parmex_dataset.benchmark import gastronomy, sources
from parmex_files.text import identity

THRESHOLDS = (0.3, 0.5, 0.7)


class Split:
    """Two tables with one text of a group in either, or with one in each for a `share` of the groups."""

    def __init__(self, known, share=0.3, seed=0):
        rng, own, other = random.Random(seed), [], []
        for rows in pd.Series(known.groups).groupby(known.groups).indices.values():
            rows = rng.sample(list(rows), len(rows))
            is_in_both = len(rows) > 1 and rng.random() < share
            for side, row in zip((own, other) if is_in_both else [rng.choice([own, other])], rows):
                side.append(row)
        self.texts, self.groups = [known.texts[row] for row in own + other], known.groups[own + other]
        self.own, self.other = self.texts[: len(own)], self.texts[len(own) :]

    def score(self, rows, kept_rows):
        """A repeat is right if the row that is kept for it is of its group."""
        right = np.sum(self.groups[np.array(rows, int)] == self.groups[np.array(kept_rows, int)])
        return scores(right, len(rows), len(self.groups) - len(set(self.groups)))

    def ours(self, against, fast, thresholds):
        found = parmex_baselines.dedupe(*((self.own, self.other) if against else [self.texts]), fast=fast)
        for repeats in (found.cut(threshold).groups for threshold in thresholds):
            yield self.score(repeats["row"] - 1, repeats["kept_row"] - 1 + against * len(self.own))


def on_one_subject():
    """The gastronomy lines among those of other documents on their topics, a few of which do state the same fact."""
    texts, origins = gastronomy_lines(unseen=False)
    documents = gastronomy.documents(sources.fetch(("gastronomy",))["gastronomy"])
    lines = {identity(line): line for own in documents if own.kind == "non_paraphrase" for line in own.lines}
    seen = set(map(identity, texts))
    others = [line for key, line in lines.items() if key not in seen]
    return Grouped(texts + others, [*map(id, origins), *others])


def tune():
    texts, origins = gastronomy_lines(unseen=False)
    splits = {
        "FAQ": Split(for_tuning()["FAQ"]),
        "Gastronomy": Split(Grouped(texts, list(map(id, origins)))),
        "On one subject": Split(on_one_subject(), 0.8),
    }
    for title, split in splits.items():
        table = {
            "dedupe" + " --against" * against + " --fast" * fast: {
                threshold: own["F1"] for threshold, own in zip(THRESHOLDS, split.ours(against, fast, THRESHOLDS))
            }
            for against in (False, True)
            for fast in (False, True)
        }
        show(f"{title}: F1, by threshold", table)


def peers(split, against):
    """Each at the threshold that is best on these very texts."""
    from semhash import SemHash
    from sentence_transformers import SentenceTransformer

    model, start = SentenceTransformer(MINILM, device="cpu"), len(split.own) * against
    vectors = model.encode(split.texts, normalize_embeddings=True)
    records = [{"text": text, "row": row} for row, text in enumerate(split.texts)]
    index = SemHash.from_embeddings(vectors[start:], records[start:], model, columns=["text"])
    cosines = vectors[:start] @ vectors[start:].T if against else np.tril(vectors @ vectors.T, -1)

    def nearest(cut):
        rows = np.flatnonzero(cosines.max(axis=1) >= cut)
        return split.score(rows, start + cosines[rows].argmax(axis=1))

    found = index.deduplicate(records[:start], threshold=float(COSINES[0])) if against else None

    def hashed(cut):
        if against:
            found.rethreshold(float(cut))  # the cuts rise
        repeats = (found or index.self_deduplicate(threshold=float(cut))).filtered
        return split.score([own.record["row"] for own in repeats], [own.duplicate_of["row"] for own in repeats])

    ways = {"The nearest by cosine": nearest, "SemHash": hashed}
    tried = {name: [way(cut) | {"Threshold": cut} for cut in COSINES] for name, way in ways.items()}
    return {name: max(own, key=lambda row: row["F1"]) for name, own in tried.items()}


def accuracy(outside):
    rows = verses(outside, 27_000)[5_000:]
    split = Split(Grouped(rows["text"], rows["verse"]))
    repeats = len(split.texts) - len(set(split.groups))
    print(f"{processor()}\n{len(split.own):,} and {len(split.other):,} verses, with {repeats} in both")
    tables = {against: peers(split, against) for against in (False, True)}
    for fast in (True, False):  # the second pass takes far longer
        for against, table in tables.items():
            [found] = split.ours(against, fast, [0.5])
            table["dedupe" + " --fast" * fast] = found | {"Threshold": 0.5}
            show("One against the other" if against else "As one table", table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["tune", "accuracy"])
    parser.add_argument("--outside", type=Path, help="a folder with verses.tsv.gz")
    options = parser.parse_args()
    if options.job == "tune":
        tune()
    else:
        accuracy(options.outside)
