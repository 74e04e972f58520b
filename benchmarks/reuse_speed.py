"""`reuse` on a class of essays, beside stock sentence-transformers only encoding their sentences.

An essay is lines of the gastronomy documents, so a class shares its subjects, and far more text than a real one.
"""

import argparse
import random
import tempfile
from pathlib import Path

import parmex_baselines
import parmex_dataset
from measuring import MINILM, alone, processor, seconds
from parmex_files.documents import read_sentences

WORDS = 1_500


def write_class(folder, essays, sources):
    """Runs of five lines. A made-up code starts each line, so that no sentence is encoded once for two essays."""
    documents, rng = parmex_dataset.load("documents", "train").to_pandas().query("text != ''"), random.Random(0)
    for name, count, kinds in (("essays", essays, "kind != 'original'"), ("sources", sources, "kind != 'creative'")):
        texts = [text.splitlines() for text in documents.query(kinds)["text"]]
        Path(folder, name).mkdir()
        for number in range(count):
            paragraphs = []
            while sum(len(paragraph.split()) for paragraph in paragraphs) < WORDS:
                start = rng.randrange(len(lines := rng.choice(texts)))
                paragraphs.append(" ".join(f"N{rng.randrange(999)} {line}" for line in lines[start : start + 5]))
            Path(folder, name, f"{number}.txt").write_text("\n\n".join(paragraphs), encoding="utf-8")


def peer(folder):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MINILM, device="cpu")
    model.encode(["hola"])
    return seconds(model.encode, read_sentences(folder, prose=True)["sentence"].tolist())[0]


def ours(folder, fast):
    """Loading the models, reading the files and writing the report are timed too."""
    with tempfile.TemporaryDirectory() as out:
        paths = Path(folder, "essays"), Path(folder, "sources")
        return seconds(parmex_baselines.reuse, *paths, out=out, fast=fast, device="cpu")[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--times", type=int, nargs="*", default=[1, 10], help="sizes, in classes of 40 and 10")
    print(processor())
    for times in parser.parse_args().times:
        with tempfile.TemporaryDirectory() as folder:
            write_class(folder, 40 * times, 10 * times)
            reference, peak = alone(peer, folder)
            print(f"{40 * times} essays, {10 * times} sources. Encoding: {reference:.0f} s, {peak:.0f} MB", flush=True)
            for fast in (False, True)[times > 1 :]:
                time, peak = alone(ours, folder, fast)
                print(
                    f"  reuse{' --fast' * fast}: {time:.0f} s, {time / reference:.2f} times, {peak:.0f} MB", flush=True
                )
