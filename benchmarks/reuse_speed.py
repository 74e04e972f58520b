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


def made_up_essay(texts, rng):
    """Runs of five lines. A made-up code starts each line, so that no sentence is encoded once for two essays."""
    paragraphs = []
    words = 0
    while words < WORDS:
        lines = rng.choice(texts)
        start = rng.randrange(len(lines))
        paragraph = " ".join(f"N{rng.randrange(999)} {line}" for line in lines[start : start + 5])
        paragraphs.append(paragraph)
        words += len(paragraph.split())
    return "\n\n".join(paragraphs)


def write_essays(folder, count, documents, rng):
    texts = [text.splitlines() for text in documents["text"]]
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.txt").write_text(made_up_essay(texts, rng), encoding="utf-8")


def write_class(folder, essays, sources):
    documents = parmex_dataset.load("documents", "train").to_pandas().query("text != ''")
    rng = random.Random(0)
    write_essays(Path(folder, "essays"), essays, documents.query("kind != 'original'"), rng)
    write_essays(Path(folder, "sources"), sources, documents.query("kind != 'creative'"), rng)


def peer(folder):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MINILM, device="cpu")
    model.encode(["hola"])
    sentences = read_sentences(folder, prose=True)["sentence"].tolist()
    time, _ = seconds(model.encode, sentences)
    return time


def ours(folder):
    """Loading the models, reading the files and writing the report are timed too."""
    essays = Path(folder, "essays")
    sources = Path(folder, "sources")
    with tempfile.TemporaryDirectory() as out:
        time, _ = seconds(parmex_baselines.reuse, essays, sources, out=out, device="cpu")
    return time


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--times", type=int, nargs="*", default=[1], help="sizes, in classes of 40 and 10")
    print(processor())
    for times in parser.parse_args().times:
        with tempfile.TemporaryDirectory() as folder:
            write_class(folder, 40 * times, 10 * times)
            reference, peak = alone(peer, folder)
            print(f"{40 * times} essays, {10 * times} sources. Encoding: {reference:.0f} s, {peak:.0f} MB", flush=True)
            time, peak = alone(ours, folder)
            print(f"  reuse: {time:.0f} s, {time / reference:.2f} times, {peak:.0f} MB", flush=True)
