"""`reuse` on the gastronomy documents, beside word trigrams and a plain cosine.

Each topic is judged by a `rewrite` that was trained without it. Most rules were chosen on DESIGN_TOPICS and the
honest texts of molecular_cuisine, and those that tell a retelling from a rewrite on every topic.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import parmex_baselines
import parmex_dataset
from detectors import show
from parmex_baselines import features
from parmex_baselines.estimators import Logistic
from parmex_baselines.jobs.reuse import asides, matching, texts
from parmex_baselines.runtime import Inferences
from parmex_baselines.system import as_pairs
from parmex_dataset import catalog
from parmex_dataset.benchmark import gastronomy, sources
from parmex_files.documents import File
from parmex_files.text import normalise
from remembering import CACHE, remembering

DESIGN_TOPICS = ("sushi", "tequila", "vegan_food")
FLAGGED = 0.3  # the share of a document's words
PLANTED_DOCUMENTS = 6  # for each topic and level
PLANTED_SETTINGS = {  # whether the original is a source, and whether there is a class
    "from a source, alone": (True, False),
    "from a source, in a class": (True, True),
    "from a classmate, alone": (False, False),
    "from a classmate, in a class": (False, True),
}


class Detection(NamedTuple):
    document: texts.Text
    sentences: Sequence[int]
    source: texts.Text
    source_sentences: Sequence[int]


class PlantedPassage(NamedTuple):
    lines: range
    original_lines: set[int]


class PlantedDocument(NamedTuple):
    """Each case and each detection is a set of characters, as `characters` gives them."""

    cases: list[set]
    detections: list[set]


def as_text(name, lines, is_source=False):
    return texts.text_of(File("a.txt", "\n\n".join(lines).encode), name, is_source)


def with_system(system):
    def find(documents, originals):
        asides.set_aside(documents, originals, [])
        detections = []
        for passage in matching.find_passages(system, documents, originals):
            if passage.aside or not passage.counts:
                continue
            detections.append(Detection(passage.document, passage.sentences, passage.source, passage.source_sentences))
        return detections

    return find


def runs_of(matches):
    """The sentences that have a match, in runs. A run may skip one sentence at a time."""
    matched = np.flatnonzero(matches >= 0)
    if not len(matched):
        return []
    starts = np.flatnonzero(np.diff(matched) > 2) + 1
    return np.split(matched, starts)


def sentence_by_sentence(best_match):
    """A baseline: each sentence on its own, and a passage for each run of those that match."""

    def find(documents, originals):
        detections = []
        for document in documents:
            for source in [*originals, *documents]:
                if source is document:
                    continue
                matches = best_match(document, source)
                for run in runs_of(matches):
                    sentences = range(run[0], run[-1] + 1)
                    source_sentences = range(matches[run].min(), matches[run].max() + 1)
                    detections.append(Detection(document, sentences, source, source_sentences))
        return detections

    return find


@cache
def trigrams_of(sentence):
    words = sentence.words
    return set(zip(words, words[1:], words[2:]))


def trigrams(document, original):
    """A sentence matches where a fifth of its word trigrams are in one of the source's."""
    original_trigrams = [trigrams_of(sentence) for sentence in original.sentences]
    rows = []
    for sentence in document.sentences:
        wanted = trigrams_of(sentence)
        rows.append([len(wanted & offered) / max(5, len(wanted)) for offered in original_trigrams])
    shares = np.array(rows)
    return np.where(shares.max(axis=1) >= 0.2, shares.argmax(axis=1), -1)


def cosine(encoder, train):
    """Cut where F1 is best on the other topics' training pairs."""
    first, second = map(encoder.sentences, features.sides(train))
    cut = Logistic.at_best_cut(np.sum(first * second, axis=1), train["label"].to_numpy())

    @cache
    def vectors_of(text):
        return encoder.sentences([normalise(sentence.text) for sentence in text.sentences])

    def best_match(document, original):
        cosines = vectors_of(document) @ vectors_of(original).T
        return np.where(cut(cosines.max(axis=1)) >= 0.5, cosines.argmax(axis=1), -1)

    return sentence_by_sentence(best_match)


def no_inference(premises, hypotheses):
    """It stands for the inference model in fitting a head that `reuse` never uses."""
    return Inferences(np.zeros((len(premises), 3), np.float32), np.zeros((len(premises), 1), np.float32))


def trained(train, folder, options):
    if folder and folder.exists():
        return remembering(parmex_baselines.load(folder, fast=True), options.cache)
    system = parmex_baselines.create("rewrite").fast()
    system.inference = no_inference
    remembering(system, options.cache).fit(train)
    if folder:
        system.save(folder)
    return system


def finders(system, train):
    return {
        "reuse": with_system(system),
        "Plain cosine": cosine(system.encoder, train),
        "Word trigrams": sentence_by_sentence(trigrams),
    }


def finders_without(topic, options):
    train = as_pairs(catalog.load_pairs("official", "train").query("topic != @topic"))
    return finders(trained(train, options.saved and options.saved / f"{topic}-fast", options), train)


def share(document, detections):
    sentences = set()
    for detection in detections:
        if detection.document is document:
            sentences.update(detection.sentences)
    return len(document.words_of(sorted(sentences))) / len(document.words)


@cache
def gastronomy_documents():
    return parmex_dataset.load("documents", "train").to_pandas().query("text != ''")


def texts_of(topic, kind):
    rows = gastronomy_documents().query("topic == @topic and kind == @kind")
    skipped = [name for name, repair in gastronomy.IRREGULAR.items() if repair.get("skip")]
    return [as_text(row.name, row.text.splitlines()) for row in rows.itertuples() if row.name not in skipped]


def whole_documents(topic, find):
    """Each alone against the original. Then the honest ones as a class, and then all of them as one."""
    original = as_text("original", topic.original, is_source=True)
    by_kind = {kind: texts_of(topic.name, kind) for kind in ("low", "high", "non_paraphrase")}
    honest = by_kind["non_paraphrase"]
    for kind, documents in by_kind.items():
        for document in documents:
            yield f"{kind}, alone", share(document, find([document], [original]))

    detections = find(honest, [original])
    by_wording = sentence_by_sentence(trigrams)(honest, [original])
    for document in honest:
        shares_wording = share(document, by_wording) >= FLAGGED
        yield f"honest class, {'shared' if shares_wording else 'own'} wording", share(document, detections)

    by_kind = {kind: texts_of(topic.name, kind) for kind in by_kind}  # with nothing set aside yet
    detections = find([document for documents in by_kind.values() for document in documents], [original])
    for kind, documents in by_kind.items():
        for document in documents:
            yield f"{kind}, all together", share(document, detections)


def characters(text, sentences):
    """Each as the text's name and a position in it."""
    lengths = [len(sentence.text) for sentence in text.sentences]
    starts = np.cumsum([0, *lengths])
    places = set()
    for sentence in sentences:
        places.update((text.name, position) for position in range(starts[sentence], starts[sentence + 1]))
    return places


def characters_of_lines(text, lines):
    sentences = [number for number, sentence in enumerate(text.sentences) if sentence.paragraph - 1 in lines]
    return characters(text, sentences)


def plant(rewrite, host, rng):
    """A passage from each half of the rewrite, with five lines of the host before, between and after them."""
    lines = []
    passages = []
    half = len(rewrite.lines) // 2
    for part, (first, last) in enumerate([(0, half), (half, len(rewrite.lines))]):
        size = min(rng.randint(3, 6), last - first)
        start = rng.randint(first, last - size)
        lines += host[5 * part : 5 * part + 5]
        original_lines = {original_line for original_line, line in rewrite.links if start <= line < start + size}
        passages.append(PlantedPassage(range(len(lines), len(lines) + size), original_lines))
        lines += rewrite.lines[start : start + size]
    lines += host[10:15]
    return lines, passages


def planted_texts(topic, original):
    """Two passages of three to six rewritten lines, in an honest text on another topic."""
    rng = random.Random(topic.name)
    hosts = gastronomy_documents().query("kind == 'non_paraphrase' and topic != @topic.name")["text"].tolist()
    for number, level in enumerate(["low", "high"] * PLANTED_DOCUMENTS):
        rewrites = [rewrite for rewrite in topic.rewrites if rewrite.level == level]
        rewrite = rng.choice(rewrites)
        host = rng.choice(hosts).splitlines()
        lines, passages = plant(rewrite, host, rng)
        document = as_text(str(number), lines)
        cases = []
        for passage in passages:
            in_document = characters_of_lines(document, passage.lines)
            in_source = characters_of_lines(original, passage.original_lines)
            cases.append(in_document | in_source)
        yield document, cases


def planted(topic, find, is_source, in_a_class):
    """The original is a source or a classmate's work. A class is the topic's honest texts, and all that are planted."""
    original = as_text("original", topic.original, is_source)
    cases_of = dict(planted_texts(topic, original))
    classes = [[document] for document in cases_of]
    if in_a_class:
        classes = [[*cases_of, *texts_of(topic.name, "non_paraphrase")]]
    detections_of = {document: [] for document in cases_of}
    for documents in classes:
        for detection in find(documents, [original]) if is_source else find([*documents, original], []):
            if detection.document in cases_of and detection.source is original:
                in_document = characters(detection.document, detection.sentences)
                in_source = characters(original, detection.source_sentences)
                detections_of[detection.document].append(in_document | in_source)
    return [PlantedDocument(cases, detections_of[document]) for document, cases in cases_of.items()]


def overlap_in_both_texts(first, second):
    names = {name for name, _ in first & second}
    return len(names) == 2


def covered_share(passage, candidates):
    covered = set()
    for candidate in candidates:
        if overlap_in_both_texts(passage, candidate):
            covered |= passage & candidate
    return len(covered) / len(passage)


def plagdet(documents):
    """Potthast et al., 2010: F1 over the characters of both texts, macro-averaged, and lowered for fragments."""
    recalls = []
    precisions = []
    fragment_counts = []
    for cases, detections in documents:
        recalls += [covered_share(case, detections) for case in cases]
        precisions += [covered_share(detection, cases) for detection in detections]
        for case in cases:
            fragments = sum(overlap_in_both_texts(case, detection) for detection in detections)
            if fragments:
                fragment_counts.append(fragments)
    recall = np.mean(recalls)
    precision = np.mean(precisions)
    granularity = np.mean(fragment_counts)
    f1 = 2 * precision * recall / (precision + recall)
    return f1 / np.log2(1 + granularity)


def flagged_by_kind(shares):
    is_flagged = shares["share"] >= FLAGGED
    counts = is_flagged.groupby(shares["kind"], sort=False).agg(["sum", "size"])
    return {kind: f"{row['sum']} of {row['size']}" for kind, row in counts.iterrows()}


def main(options):
    rows = []
    passages = defaultdict(dict)  # by finder and setting, then by topic
    for topic in gastronomy.topics(sources.fetch(("gastronomy",))["gastronomy"]):
        for name, find in finders_without(topic.name, options).items():
            rows += [(name, topic.name, *row) for row in whole_documents(topic, find)]
            for setting, arguments in PLANTED_SETTINGS.items():
                passages[name, setting][topic.name] = planted(topic, find, *arguments)
    shares = pd.DataFrame(rows, columns=["finder", "topic", "kind", "share"])
    every_topic = set(shares["topic"])
    for title, topics in (("Every topic", every_topic), ("The other topics", every_topic.difference(DESIGN_TOPICS))):
        table = defaultdict(dict)
        for name, finder_shares in shares[shares["topic"].isin(topics)].groupby("finder", sort=False):
            for kind, count in flagged_by_kind(finder_shares).items():
                table[kind][name] = count
            for setting in PLANTED_SETTINGS:
                documents = [document for topic in topics for document in passages[name, setting][topic]]
                table[f"plagdet, {setting}"][name] = f"{plagdet(documents):.3f}"
        show(f"{title}: documents with a share of {FLAGGED} or more, and planted passages", table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--saved", type=Path, help="a folder that keeps each topic's weights between runs")
    parser.add_argument("--cache", type=Path, default=CACHE, help="a folder that keeps the frozen models' outputs")
    main(parser.parse_args())
