"""The tables of docs/reuse.md: `reuse` on the gastronomy documents, beside word n-grams and a plain cosine.

Each topic is judged by a `rewrite` that was trained without it. The rules of a passage were chosen on DESIGN_TOPICS.
The higher bar among classmates was chosen on molecular_cuisine too, the only topic with a large class.
"""

import argparse
import random
from pathlib import Path

import numpy as np
import pandas as pd

import parmex_baselines
import parmex_dataset
from detectors import Remembering, show
from parmex_baselines import features
from parmex_baselines.estimators import Logistic
from parmex_baselines.jobs.reuse import asides, matching, texts
from parmex_baselines.system import as_pairs
from parmex_dataset import catalog
from parmex_dataset.benchmark import gastronomy, sources
from parmex_files.documents import File
from parmex_files.text import normalise

DESIGN_TOPICS = ("sushi", "tequila", "vegan_food")
FLAGGED = 0.3  # the share of a document's words
PLANTED_DOCUMENTS = 6  # for each topic and level


def text(name, lines, is_source=False):
    return texts.text_of(File("a.txt", "\n\n".join(lines).encode), name, is_source)


def with_system(system):
    def find(documents, originals):
        asides.set_aside(documents, originals, [])
        found = matching.find_passages(system, documents, originals)
        return [(own.document, own.sentences, own.source, own.source_sentences) for own in found]

    return find


def sentence_by_sentence(best_match):
    """A baseline: each sentence on its own, and a passage for each run of those that match."""

    def find(documents, originals):
        found = []
        for document in documents:
            for original in (own for own in [*originals, *documents] if own is not document):
                matches = best_match(document, original)
                rows = np.flatnonzero(matches >= 0)
                for run in np.split(rows, np.flatnonzero(np.diff(rows) > 2) + 1) if len(rows) else []:
                    behind = range(matches[run].min(), matches[run].max() + 1)
                    found.append((document, range(run[0], run[-1] + 1), original, behind))
        return found

    return find


def trigrams(document, original):
    """A sentence matches where a fifth of its word trigrams are in one of the source's."""
    own, other = ([set(zip(s.words, s.words[1:], s.words[2:])) for s in one.sentences] for one in (document, original))
    shares = np.array([[len(a & b) / max(5, len(a)) for b in other] for a in own])
    return np.where(shares.max(axis=1) >= 0.2, shares.argmax(axis=1), -1)


def cosine(models, train):
    """Cut where F1 is best on the other topics' training pairs."""
    cut = Logistic.at_best_cut(models.cosines(*features.sides(train)), train["label"].to_numpy())

    def best_match(document, original):
        own, other = (
            np.array(models.read([normalise(s.text) for s in one.sentences])[1]) for one in (document, original)
        )
        cosines = own @ other.T
        return np.where(cut(cosines.max(axis=1)) >= 0.5, cosines.argmax(axis=1), -1)

    return sentence_by_sentence(best_match)


def finders(models, topic, saved):
    train = as_pairs(catalog.load_pairs("official", "train").query("topic != @topic"))
    if saved and (saved / topic).exists():
        system = models.lend(parmex_baselines.load(saved / topic))
    else:
        system = models.lend(parmex_baselines.create("rewrite")).fit(train)
        if saved:
            system.save(saved / topic)
    return {
        "reuse": with_system(system),
        "reuse --fast": with_system(parmex_baselines.load(system, fast=True)),
        "Word trigrams": sentence_by_sentence(trigrams),
        "Plain cosine": cosine(models, train),
    }


def against(find, document, original):
    """The original may be a source, or a classmate's work."""
    found = find([document], [original]) if original.is_source else find([document, original], [])
    return [own for own in found if own[0] is document]


def share(document, found):
    return len(document.words_of(sorted({n for own, rows, *_ in found if own is document for n in rows}))) / len(
        document.words
    )


def whole_documents(topic, find):
    """Each against the original. Then the honest ones again, as a class that is also compared with itself."""
    rows = parmex_dataset.load("documents", "train").to_pandas().query("topic == @topic and text != ''")
    original = text("original", rows.query("kind == 'original'")["text"].item().splitlines(), True)
    skipped = [name for name, repair in gastronomy.IRREGULAR.items() if repair.get("skip")]
    for row in rows[~rows["name"].isin(skipped)].query("kind in ('low', 'high', 'non_paraphrase')").itertuples():
        document = text(row.name, row.text.splitlines())
        yield row.kind, row.name, share(document, find([document], [original]))
    honest = [text(row.name, row.text.splitlines()) for row in rows.query("kind == 'non_paraphrase'").itertuples()]
    found = find(honest, [original])
    yield from (("class", own.name, share(own, found)) for own in honest)


def characters(own, sentences):
    ends = np.cumsum([0, *(len(sentence.text) for sentence in own.sentences)])
    return {(own.name, at) for n in sentences for at in range(ends[n], ends[n + 1])}


def planted(topic, find, is_source=True):
    """Two passages of three to six rewritten lines, in an honest text on another topic. Yields cases and detections."""
    rng, rows = random.Random(topic.name), parmex_dataset.load("documents", "train").to_pandas()
    hosts = rows.query("kind == 'non_paraphrase' and topic != @topic.name and text != ''")["text"].tolist()
    original = text("original", topic.original, is_source)

    def within(own, paragraphs):
        return characters(own, [n for n, sentence in enumerate(own.sentences) if sentence.paragraph - 1 in paragraphs])

    for number, level in enumerate(["low", "high"] * PLANTED_DOCUMENTS):
        rewrite, host = (
            rng.choice([own for own in topic.rewrites if own.level == level]),
            rng.choice(hosts).splitlines(),
        )
        lines, spans, half = [], [], len(rewrite.lines) // 2
        for part, (first, last) in enumerate([(0, half), (half, len(rewrite.lines))]):
            size = min(rng.randint(3, 6), last - first)
            start = rng.randint(first, last - size)
            lines += host[5 * part : 5 * part + 5]
            behind = {i for i, j in rewrite.links if start <= j < start + size}
            spans.append((range(len(lines), len(lines) + size), behind))
            lines += rewrite.lines[start : start + size]
        document = text(str(number), lines + host[10:15])
        cases = [within(document, own) | within(original, behind) for own, behind in spans]
        found = against(find, document, original)
        yield cases, [characters(own, rows) | characters(source, behind) for own, rows, source, behind in found]


def plagdet(documents):
    """Potthast et al., 2010: F1 over the characters of both texts, macro-averaged, and lowered for fragments."""
    recall, precision, fragments = [], [], []

    def detects(case, detection):
        return len({name for name, _ in case & detection}) == 2

    def covered(own, others):
        return len(own & set().union(*(other for other in others if detects(own, other)))) / len(own)

    for cases, detections in documents:
        recall += [covered(case, detections) for case in cases]
        precision += [covered(detection, cases) for detection in detections]
        fragments += filter(None, (sum(detects(case, own) for own in detections) for case in cases))
    recall, precision, granularity = map(np.mean, (recall, precision, fragments))
    f1 = 2 * precision * recall / (precision + recall)
    return {
        "plagdet": f1 / np.log2(1 + granularity),
        "Precision": precision,
        "Recall": recall,
        "Granularity": granularity,
    }


def main(models, saved=None, only=None):
    shares, plants, among_peers = [], {}, {}
    for topic in gastronomy.topics(sources.fetch(("gastronomy",))["gastronomy"]):
        for name, find in finders(models, topic.name, saved).items() if topic.name in (only or [topic.name]) else []:
            shares += [(name, topic.name, *row) for row in whole_documents(topic.name, find)]
            plants.setdefault(name, {})[topic.name] = list(planted(topic, find))
            among_peers.setdefault(name, {})[topic.name] = list(planted(topic, find, is_source=False))
    shares = pd.DataFrame(shares, columns=["finder", "topic", "kind", "document", "share"])
    every = set(shares["topic"])
    for title, topics in (("Every topic", every), ("Not designed on", every.difference(DESIGN_TOPICS))):
        table = {}
        for name, own in shares[shares["topic"].isin(topics)].groupby("finder", sort=False):
            flagged = (own["share"] >= FLAGGED).groupby(own["kind"], sort=False).agg(["sum", "size"])
            table[name] = {kind: "{} of {}".format(*row) for kind, row in flagged.iterrows()}
            table[name] |= plagdet(one for topic in topics for one in plants[name][topic])
            from_peers = plagdet(one for topic in topics for one in among_peers[name][topic])
            table[name]["plagdet, from a classmate"] = from_peers["plagdet"]
        show(f"{title}: documents with a share of {FLAGGED} or more, and planted passages", table)
    return shares


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--saved", type=Path, help="a folder that keeps each topic's weights between runs")
    main(Remembering(parmex_baselines.load("rewrite")), parser.parse_args().saved)
