"""`dedupe` beside sentence-transformers' `paraphrase_mining`. Both times include loading the models."""

import argparse
from pathlib import Path

import pandas as pd

from measuring import MINILM, alone, processor, seconds


def time_peer(texts):
    from sentence_transformers import SentenceTransformer, util

    def load_and_mine():
        return util.paraphrase_mining(SentenceTransformer(MINILM, device="cpu"), texts)

    time, _ = seconds(load_and_mine)
    return time


def time_ours(texts, fast):
    from parmex_baselines import dedupe

    time, _ = seconds(dedupe, texts, fast=fast, device="cpu")
    return time


def read_texts(path):
    return pd.read_csv(path, sep="\t", quoting=3, keep_default_na=False)["text"].tolist()


def time_alone(title, texts, fast):
    time, peak = alone(time_ours, texts, fast)
    print(f"{title}, {len(texts):,} rows: {time:.0f} s, {1000 * time / len(texts):.1f} ms a row, {peak:.0f} MB")
    return time


def compare(title, texts, fast):
    time = time_alone(title, texts, fast)
    peer_time, peer_peak = alone(time_peer, texts)
    print(f"  paraphrase_mining: {peer_time:.0f} s, {peer_peak:.0f} MB. Ours takes {time / peer_time:.2f} times that")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outside", type=Path, required=True, help="a folder with tax-faq.tsv and verses.tsv.gz")
    parser.add_argument("--rows", type=int, default=20_000, help="of the verses")
    parser.add_argument("--growth", action="store_true", help="time only ours, on five times those rows")
    options = parser.parse_args()
    print(processor())
    verses = read_texts(options.outside / "verses.tsv.gz")
    if options.growth:
        time_alone("dedupe --fast on verses", verses[: 5 * options.rows], fast=True)
    else:
        compare("dedupe on tax questions", read_texts(options.outside / "tax-faq.tsv"), fast=False)
        compare("dedupe --fast on verses", verses[: options.rows], fast=True)
