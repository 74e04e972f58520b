"""`dedupe` beside sentence-transformers' `paraphrase_mining` and SemHash, on the same encoder."""

import argparse
import random
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from sklearn.metrics.cluster import pair_confusion_matrix

import parmex_baselines
import parmex_dataset
from detectors import show
from measuring import MINILM, alone, processor, seconds
from mining import gastronomy_lines
from parmex_baselines.features.alignment.spanish import unaccented
from parmex_dataset import catalog

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
COSINES = np.arange(0.6, 0.99, 0.01)


def scores(right, found, true):
    return {"Precision": right / max(1, found), "Recall": right / true, "F1": 2 * right / (found + true)}


class Grouped:
    """Every pair of texts is known to be in one group or not."""

    def __init__(self, texts, groups):
        self.texts, self.groups = list(texts), pd.factorize(np.array(groups, object))[0]
        self.true = sum(size * (size - 1) // 2 for size in np.bincount(self.groups))

    def of_groups(self, found):
        (_, wrong), (_, right) = pair_confusion_matrix(self.groups, found) // 2
        return scores(right, right + wrong, self.true)

    def of_pairs(self, first, second):
        return scores(np.sum(self.groups[first] == self.groups[second]), len(first), self.true)


class Paired:
    """Only the labelled pairs count."""

    def __init__(self, pairs):
        ids, texts = pd.factorize(pd.concat([pairs["sentence1"], pairs["sentence2"]]))
        self.texts, (self.first, self.second), self.labels = list(texts), ids.reshape(2, -1), pairs["label"] == 1

    def _of(self, joined):
        return scores(np.sum(joined & self.labels), np.sum(joined), self.labels.sum())

    def of_groups(self, found):
        return self._of(found[self.first] == found[self.second])

    def of_pairs(self, first, second):
        found = set(map(frozenset, zip(first, second)))
        return self._of(np.array([a == b or frozenset((a, b)) in found for a, b in zip(self.first, self.second)]))


def verses(outside, rows):
    return pd.read_csv(outside / "verses.tsv.gz", sep="\t", quoting=3, nrows=rows, keep_default_na=False)


def with_near_copies(known):
    """As tickets are: each text up to three more times, without accents or with a greeting."""
    rng, ways = random.Random(0), [lambda text: unaccented(text).strip("¿?."), "Hola, {}".format, "{} Gracias.".format]
    copies = [[text] + [way(text) for way in rng.sample(ways, rng.randint(0, 3))] for text in known.texts]
    return Grouped(*zip(*((text, group) for own, group in zip(copies, known.groups) for text in own)))


def for_tuning():
    _, *lines = Path(__file__).with_name("faq.txt").read_text(encoding="utf-8").splitlines()
    faq = Grouped(*zip(*((text, line) for line in lines for text in line.split(" = "))))
    texts, origins = gastronomy_lines()
    return {
        "FAQ": faq,
        "FAQ with near copies": with_near_copies(faq),
        "Unseen gastronomy lines": Grouped(texts, list(map(id, origins))),
        "STS-B validation": Paired(catalog.load_pairs("stsb_es", "validation")),
    }


def groups_of(found):
    return found.table["group"].to_numpy(int)


def tune(model):
    table = {}
    for title, known in for_tuning().items():
        for fast in (False, True):
            found = parmex_baselines.dedupe(known.texts, model=model, fast=fast)
            table[title + " --fast" * fast] = {t: known.of_groups(groups_of(found.cut(t)))["F1"] for t in THRESHOLDS}
    show("Pairwise F1, by threshold", table)


def peers(known):
    """Each at the threshold that is best on these very texts."""
    from semhash import SemHash
    from sentence_transformers import SentenceTransformer, util

    model, size = SentenceTransformer(MINILM, device="cpu"), len(known.texts)
    vectors = model.encode(known.texts, convert_to_tensor=True)
    cosines, first, second = np.array(util.paraphrase_mining_embeddings(vectors)).T
    records = [{"text": text, "row": row} for row, text in enumerate(known.texts)]
    index = SemHash.from_embeddings(vectors.numpy(), records, model, columns=["text"])

    def mined(cut):
        return first[cosines >= cut].astype(int), second[cosines >= cut].astype(int)

    def linked(cut):
        return connected_components(coo_matrix((np.ones(len(mined(cut)[0])), mined(cut)), (size, size)))[1]

    def hashed(cut):
        groups = np.arange(size)
        for own in index.self_deduplicate(threshold=float(cut)).filtered:
            groups[own.record["row"]] = own.duplicate_of["row"]
        return groups

    ways = {
        "paraphrase_mining": lambda cut: known.of_pairs(*mined(cut)),
        "paraphrase_mining, linked into groups": lambda cut: known.of_groups(linked(cut)),
        "SemHash": lambda cut: known.of_groups(hashed(cut)),
    }
    tried = {name: [way(cut) | {"Threshold": cut} for cut in COSINES] for name, way in ways.items()}
    return {name: max(own, key=lambda row: row["F1"]) for name, own in tried.items()}


def accuracy(model, outside):
    head = verses(outside, 5_000)
    questions = Paired(parmex_dataset.read_pairs(outside / "questions.tsv"))
    for title, known in (("5,000 verses", Grouped(head["text"], head["verse"])), ("Questions", questions)):
        table = peers(known)
        for fast in (True, False):
            found = parmex_baselines.dedupe(known.texts, model=model, fast=fast)
            table["dedupe" + " --fast" * fast] = known.of_groups(groups_of(found)) | {"Threshold": found.threshold}
            show(title, table)  # the second pass takes far longer


def time_peer(texts):
    from sentence_transformers import SentenceTransformer, util

    return seconds(lambda: util.paraphrase_mining(SentenceTransformer(MINILM, device="cpu"), texts))[0]


def time_ours(texts):
    import sentence_transformers  # noqa: F401  (the peer's import is not timed either)

    return seconds(parmex_baselines.dedupe, texts, fast=True, device="cpu")[0]


def speed(outside, sizes):
    print(processor())
    for size in sizes:
        texts = verses(outside, size)["text"].tolist()
        (peer, peer_peak), (own, peak) = alone(time_peer, texts), alone(time_ours, texts)
        print(f"{size:,} verses. paraphrase_mining: {peer:.0f} s, {peer_peak:.0f} MB")
        print(f"  dedupe --fast: {own:.0f} s, {own / peer:.2f} times, {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["tune", "accuracy", "speed"])
    parser.add_argument("--outside", type=Path, help="a folder with questions.tsv and verses.tsv.gz")
    parser.add_argument("--sizes", type=int, nargs="*", default=[10_000, 100_000])
    options = parser.parse_args()
    if options.job == "tune":
        tune("meaning")
    elif options.job == "accuracy":
        accuracy("meaning", options.outside)
    else:
        speed(options.outside, options.sizes)
