"""`reuse` on real classes, with rewrites planted in them, and on translations, beside word trigrams and a cosine.

ESSAYS has a folder of text files for each class. Each PLANTED folder has rewrites of some of one class's essays, and
its name begins with that class's: film/02-whole.txt rewrites film/02.txt.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

import parmex_baselines
from detectors import show
from parmex_baselines.system import as_pairs
from parmex_dataset import catalog
from remembering import CACHE, remembering
from reuse import as_text, finders, share

TRANSLATIONS = Path(__file__).parents[1] / "tests" / "data" / "essays" / "translations"
FLAGGED = 0.1  # the share of a document's words
DRAWS = 10
ESSAYS_DRAWN = 80  # for each size of class that has a reading


def read(paths, is_source=False):
    return [as_text(path.stem, path.read_text(encoding="utf-8").splitlines(), is_source) for path in paths]


def flagged(find, classes):
    """Each class is its essays and its readings."""
    shares = []
    for essays, readings in classes:
        documents = read(essays)
        detections = find(documents, read(readings, is_source=True))
        shares += [share(document, detections) for document in documents]
    return f"{sum(each >= FLAGGED for each in shares)} of {len(shares)}"


def honest_classes(essays):
    """Another student's essay stands for a reading whose points they all cover."""
    rng = random.Random(1)
    yield "all", [(essays, [])]
    for size in (8, 4, 2):
        yield f"classes of {size}", [(rng.sample(essays, size), []) for _ in range(DRAWS)]
    for size in (8, 1, 2, 4):
        draws = [rng.sample(essays, size + 1) for _ in range(ESSAYS_DRAWN // size)]
        yield f"classes of {size}, and a reading", [(draw[1:], draw[:1]) for draw in draws]


def found(find, essays, rewrites):
    """A rewrite is found if it is flagged, and most of all for its original."""
    documents = read([*essays, *rewrites])
    by_pair = defaultdict(list)
    for detection in find(documents, []):
        by_pair[detection.document, detection.source].append(detection)
    count = 0
    for rewrite in documents[len(essays) :]:
        shares = {other.name: share(rewrite, by_pair[rewrite, other]) for other in documents}
        original_share = shares.pop(rewrite.name.partition("-")[0])
        count += original_share >= FLAGGED and original_share > max(shares.values())
    return f"{count} of {len(rewrites)}"


def found_alone(find, folder, rewrites):
    """Each with its original as the reading, and no class."""
    return flagged(find, [([path], [folder / f"{path.stem.partition('-')[0]}.txt"]) for path in rewrites])


def main(options):
    system = remembering(parmex_baselines.load("rewrite", fast=True), options.cache)
    table = defaultdict(dict)
    for name, find in finders(system, as_pairs(catalog.load_pairs("official", "train"))).items():
        for folder in sorted(path for path in options.essays.iterdir() if path.is_dir()):
            essays = sorted(folder.glob("*.txt"))
            for title, classes in honest_classes(essays):
                table[f"{folder.name}: honest, {title}"][name] = flagged(find, classes)
            for planted in options.planted:
                if planted.name.startswith(folder.name):
                    rewrites = sorted(planted.glob("*.txt"))
                    table[f"{planted.name}: rewrites found"][name] = found(find, essays, rewrites)
                    table[f"{planted.name}: rewrites of a reading, alone"][name] = found_alone(find, folder, rewrites)
        source = read([TRANSLATIONS / "source.txt"], is_source=True)
        for document in read(TRANSLATIONS / f"{kind}.txt" for kind in ("close", "free", "passage", "honest")):
            table[f"Share of a translation: {document.name}"][name] = f"{share(document, find([document], source)):.0%}"
    show(f"Documents with a share of {FLAGGED} or more", table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("essays", type=Path, metavar="ESSAYS")
    parser.add_argument("planted", type=Path, nargs="*", metavar="PLANTED")
    parser.add_argument("--cache", type=Path, default=CACHE, help="a folder that keeps the frozen models' outputs")
    main(parser.parse_args())
