"""`dedupe` and `dedupe --against` where most rows repeat nothing, beside a plain cosine and SemHash."""

import argparse
import random
from pathlib import Path

import numpy as np
import pandas as pd

import parmex_baselines
from dedupe import COSINES, Grouped, at_best_cosine, for_tuning, scores, verses, with_flags
from detectors import show
from measuring import MINILM, processor
from mining import gastronomy_lines
from parmex_dataset.benchmark import gastronomy, sources
from parmex_files.text import identity

THRESHOLDS = (0.3, 0.5, 0.7)


class Split:
    """Two tables with one text of a group in either, or with one in each for a `share` of the groups."""

    def __init__(self, known, share=0.3, seed=0):
        rng = random.Random(seed)
        new_rows = []
        reference_rows = []
        for group_rows in pd.Series(known.groups).groupby(known.groups).indices.values():
            shuffled = rng.sample(list(group_rows), len(group_rows))
            is_in_both = len(shuffled) > 1 and rng.random() < share
            if is_in_both:
                new_rows.append(shuffled[0])
                reference_rows.append(shuffled[1])
            else:
                side = rng.choice([new_rows, reference_rows])
                side.append(shuffled[0])
        self.new_texts = [known.texts[row] for row in new_rows]
        self.reference_texts = [known.texts[row] for row in reference_rows]
        self.texts = self.new_texts + self.reference_texts
        self.groups = known.groups[new_rows + reference_rows]
        self.true_repeats = len(self.groups) - len(set(self.groups))

    def first_searched_row(self, against):
        return len(self.new_texts) if against else 0

    def score(self, rows, kept_rows):
        """A repeat is right if the row that is kept for it is of its group."""
        right = np.sum(self.groups[np.array(rows, int)] == self.groups[np.array(kept_rows, int)])
        return scores(right, len(rows), self.true_repeats)

    def ours(self, against, fast, thresholds):
        if against:
            result = parmex_baselines.dedupe(self.new_texts, self.reference_texts, fast=fast)
        else:
            result = parmex_baselines.dedupe(self.texts, fast=fast)
        start = self.first_searched_row(against)
        for threshold in thresholds:
            repeats = result.cut(threshold).groups
            yield self.score(repeats["row"] - 1, start + repeats["kept_row"] - 1)


def on_one_subject():
    """The gastronomy lines among those of other documents on their topics, a few of which do state the same fact."""
    texts, origins = gastronomy_lines(unseen=False)
    documents = gastronomy.documents(sources.fetch(("gastronomy",))["gastronomy"])
    lines = {}
    for document in documents:
        if document.kind == "non_paraphrase":
            for line in document.lines:
                lines[identity(line)] = line
    seen = {identity(text) for text in texts}
    unrelated = [line for key, line in lines.items() if key not in seen]
    groups = [id(origin) for origin in origins]
    return Grouped(texts + unrelated, groups + unrelated)


def tune():
    texts, origins = gastronomy_lines(unseen=False)
    splits = {
        "FAQ": Split(for_tuning()["FAQ"]),
        "Gastronomy": Split(Grouped(texts, [id(origin) for origin in origins])),
        "On one subject": Split(on_one_subject(), 0.8),
    }
    for title, split in splits.items():
        table = {}
        for against in (False, True):
            for fast in (False, True):
                f1s = [row["F1"] for row in split.ours(against, fast, THRESHOLDS)]
                table[with_flags("dedupe", against, fast)] = dict(zip(THRESHOLDS, f1s))
        show(f"{title}: F1, by threshold", table)


def peers(split, against):
    """Each at the threshold that is best on these very texts."""
    from semhash import SemHash
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MINILM, device="cpu")
    start = split.first_searched_row(against)
    vectors = model.encode(split.texts, normalize_embeddings=True)
    records = [{"text": text, "row": row} for row, text in enumerate(split.texts)]
    index = SemHash.from_embeddings(vectors[start:], records[start:], model, columns=["text"])
    if against:
        cosines = vectors[:start] @ vectors[start:].T
        against_reference = index.deduplicate(records[:start], threshold=float(COSINES[0]))
    else:
        cosines = np.tril(vectors @ vectors.T, -1)

    def score_nearest(cut):
        rows = np.flatnonzero(cosines.max(axis=1) >= cut)
        return split.score(rows, start + cosines[rows].argmax(axis=1))

    def score_hashed(cut):
        if against:
            against_reference.rethreshold(float(cut))  # the cuts rise
            repeats = against_reference.filtered
        else:
            repeats = index.self_deduplicate(threshold=float(cut)).filtered
        rows = [repeat.record["row"] for repeat in repeats]
        kept_rows = [repeat.duplicate_of["row"] for repeat in repeats]
        return split.score(rows, kept_rows)

    return {"The nearest by cosine": at_best_cosine(score_nearest), "SemHash": at_best_cosine(score_hashed)}


def accuracy(outside):
    rows = verses(outside, 27_000)[5_000:]
    split = Split(Grouped(rows["text"], rows["verse"]))
    print(processor())
    print(f"{len(split.new_texts):,} and {len(split.reference_texts):,} verses, with {split.true_repeats} in both")
    tables = {against: peers(split, against) for against in (False, True)}
    for fast in (True, False):  # the second pass takes far longer
        for against, table in tables.items():
            [row] = split.ours(against, fast, [0.5])
            table[with_flags("dedupe", fast=fast)] = row | {"Threshold": 0.5}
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
