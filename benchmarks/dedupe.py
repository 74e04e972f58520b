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


def scores(right, predicted, true):
    return {"Precision": right / max(1, predicted), "Recall": right / true, "F1": 2 * right / (predicted + true)}


def at_best_cosine(scores_at):
    rows = [scores_at(cut) | {"Threshold": cut} for cut in COSINES]
    return max(rows, key=lambda row: row["F1"])


def with_flags(name, against=False, fast=False):
    if against:
        name += " --against"
    if fast:
        name += " --fast"
    return name


class Grouped:
    """Every pair of texts is known to be in one group or not."""

    def __init__(self, texts, groups):
        self.texts = list(texts)
        self.groups, _ = pd.factorize(np.array(groups, object))
        self.true_pairs = sum(size * (size - 1) // 2 for size in np.bincount(self.groups))

    def of_groups(self, predicted_groups):
        confusion = pair_confusion_matrix(self.groups, predicted_groups) // 2  # it counts a pair in both orders
        wrong = confusion[0, 1]
        right = confusion[1, 1]
        return scores(right, right + wrong, self.true_pairs)

    def of_pairs(self, first, second):
        right = np.sum(self.groups[first] == self.groups[second])
        return scores(right, len(first), self.true_pairs)


class Paired:
    """Only the labelled pairs count."""

    def __init__(self, pairs):
        ids, texts = pd.factorize(pd.concat([pairs["sentence1"], pairs["sentence2"]]))
        self.texts = list(texts)
        self.first, self.second = ids.reshape(2, -1)
        self.labels = pairs["label"] == 1

    def _of(self, joined):
        return scores(np.sum(joined & self.labels), np.sum(joined), self.labels.sum())

    def of_groups(self, predicted_groups):
        return self._of(predicted_groups[self.first] == predicted_groups[self.second])

    def of_pairs(self, first, second):
        predicted_pairs = {frozenset(pair) for pair in zip(first, second)}
        joined = []
        for first_id, second_id in zip(self.first, self.second):
            joined.append(first_id == second_id or frozenset((first_id, second_id)) in predicted_pairs)
        return self._of(np.array(joined))


def verses(outside, rows):
    return pd.read_csv(outside / "verses.tsv.gz", sep="\t", quoting=3, nrows=rows, keep_default_na=False)


def with_near_copies(known):
    """As tickets are: each text up to three more times, without accents or with a greeting."""
    rng = random.Random(0)
    texts = []
    groups = []
    for text, group in zip(known.texts, known.groups):
        near_copies = [unaccented(text).strip("¿?."), f"Hola, {text}", f"{text} Gracias."]
        count = rng.randint(0, 3)
        for copy in [text, *rng.sample(near_copies, count)]:
            texts.append(copy)
            groups.append(group)
    return Grouped(texts, groups)


def read_faq():
    _, *lines = Path(__file__).with_name("faq.txt").read_text(encoding="utf-8").splitlines()
    texts = []
    groups = []
    for line in lines:
        for text in line.split(" = "):
            texts.append(text)
            groups.append(line)
    return Grouped(texts, groups)


def for_tuning():
    faq = read_faq()
    texts, origins = gastronomy_lines()
    return {
        "FAQ": faq,
        "FAQ with near copies": with_near_copies(faq),
        "Unseen gastronomy lines": Grouped(texts, [id(origin) for origin in origins]),
        "STS-B validation": Paired(catalog.load_pairs("stsb_es", "validation")),
    }


def groups_of(result):
    return result.table["group"].to_numpy(int)


def tune(model):
    table = {}
    for title, known in for_tuning().items():
        for fast in (False, True):
            result = parmex_baselines.dedupe(known.texts, model=model, fast=fast)
            f1_by_threshold = {}
            for threshold in THRESHOLDS:
                groups = groups_of(result.cut(threshold))
                f1_by_threshold[threshold] = known.of_groups(groups)["F1"]
            table[with_flags(title, fast=fast)] = f1_by_threshold
    show("Pairwise F1, by threshold", table)


def peers(known):
    """Each at the threshold that is best on these very texts."""
    from semhash import SemHash
    from sentence_transformers import SentenceTransformer, util

    model = SentenceTransformer(MINILM, device="cpu")
    size = len(known.texts)
    vectors = model.encode(known.texts, convert_to_tensor=True)
    cosines, first, second = np.array(util.paraphrase_mining_embeddings(vectors)).T
    records = [{"text": text, "row": row} for row, text in enumerate(known.texts)]
    index = SemHash.from_embeddings(vectors.numpy(), records, model, columns=["text"])

    def mined_pairs(cut):
        is_kept = cosines >= cut
        return first[is_kept].astype(int), second[is_kept].astype(int)

    def score_mined(cut):
        rows, columns = mined_pairs(cut)
        return known.of_pairs(rows, columns)

    def score_linked(cut):
        rows, columns = mined_pairs(cut)
        graph = coo_matrix((np.ones(len(rows)), (rows, columns)), (size, size))
        _, groups = connected_components(graph)
        return known.of_groups(groups)

    def score_hashed(cut):
        groups = np.arange(size)
        for repeat in index.self_deduplicate(threshold=float(cut)).filtered:
            groups[repeat.record["row"]] = repeat.duplicate_of["row"]
        return known.of_groups(groups)

    return {
        "paraphrase_mining": at_best_cosine(score_mined),
        "paraphrase_mining, linked into groups": at_best_cosine(score_linked),
        "SemHash": at_best_cosine(score_hashed),
    }


def accuracy(model, outside):
    head = verses(outside, 5_000)
    questions = Paired(parmex_dataset.read_pairs(outside / "questions.tsv"))
    sets = {"5,000 verses": Grouped(head["text"], head["verse"]), "Questions": questions}
    for title, known in sets.items():
        table = peers(known)
        for fast in (True, False):
            result = parmex_baselines.dedupe(known.texts, model=model, fast=fast)
            row = known.of_groups(groups_of(result))
            table[with_flags("dedupe", fast=fast)] = row | {"Threshold": result.threshold}
            show(title, table)  # the second pass takes far longer


def time_peer(texts):
    from sentence_transformers import SentenceTransformer, util

    def load_and_mine():
        return util.paraphrase_mining(SentenceTransformer(MINILM, device="cpu"), texts)

    time, _ = seconds(load_and_mine)
    return time


def time_ours(texts):
    import sentence_transformers  # noqa: F401  (the peer's import is not timed either)

    time, _ = seconds(parmex_baselines.dedupe, texts, fast=True, device="cpu")
    return time


def speed(outside, sizes):
    print(processor())
    for size in sizes:
        texts = verses(outside, size)["text"].tolist()
        peer_time, peer_peak = alone(time_peer, texts)
        time, peak = alone(time_ours, texts)
        print(f"{size:,} verses. paraphrase_mining: {peer_time:.0f} s, {peer_peak:.0f} MB")
        print(f"  dedupe --fast: {time:.0f} s, {time / peer_time:.2f} times, {peak:.0f} MB", flush=True)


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
