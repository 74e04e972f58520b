"""A benchmark in which only reading both sentences tells the label.

Every second sentence stands in the same number of pairs, and the same share of each level's sentences has its true
partner among them. So frequency and style say nothing, and the closest partner is often no paraphrase.
"""

import random
from collections.abc import Sequence
from itertools import islice

from ..construction import pairing
from ..construction.pairing import SPLITS, LinePair, Original, Rewritten, Splits, Topic

LINES_OF_EACH_TOPIC = {"test": 5, "validation": 4}
PAIRS_OF_EACH_SENTENCE = 3
SHARE_WITH_PARAPHRASE = 0.6  # of three pairs each, a fifth are then paraphrases
# High-level paraphrases are scarce, so most are kept, and lines that join or split sentences make up the rest.
SHARE_OF_PARAPHRASES_KEPT = {"low": SHARE_WITH_PARAPHRASE, "high": 0.8}
SEED = 0


def _pairs(lines: Sequence[Original], sentences: Sequence[Rewritten], level: str, rng: random.Random) -> list[LinePair]:
    negatives = {}
    for sentence in sentences:
        negatives[sentence] = [line for line in lines if pairing.is_negative(line, sentence)]
    usable = [sentence for sentence in sentences if len(negatives[sentence]) >= PAIRS_OF_EACH_SENTENCE]
    usable = pairing.shuffled(usable, rng)
    true_pairs: list[LinePair] = []
    for sentence in usable:
        true_pairs += islice(pairing.paraphrases_of(sentence), 1)
    kept = round(min(SHARE_OF_PARAPHRASES_KEPT[level] * len(true_pairs), SHARE_WITH_PARAPHRASE * len(usable)))
    pairs = true_pairs[:kept]
    partnered = [sentence for _, sentence in pairs]
    # Sentences whose true pair was left out come first: they are the most like those that kept it.
    alone = [sentence for _, sentence in true_pairs[kept:]]
    alone += [sentence for sentence in usable if not sentence.paraphrases]
    alone_wanted = round(kept / SHARE_WITH_PARAPHRASE) - kept
    for sentence in partnered + alone[:alone_wanted]:
        wanted = PAIRS_OF_EACH_SENTENCE - 1 if sentence in partnered else PAIRS_OF_EACH_SENTENCE
        drawn = pairing.shuffled(negatives[sentence], rng)[:wanted]
        pairs += [(line, sentence) for line in drawn]
    return pairs


def leak_free(topics: Sequence[Topic]) -> Splits:
    rng = random.Random(SEED)
    originals, rewritten = pairing.distinct_sentences(topics)
    held_out: list[str] = []
    for split, line_count in LINES_OF_EACH_TOPIC.items():
        held_out += [split] * line_count
    for lines in pairing.by_topic(originals).values():
        for line, split in zip(pairing.shuffled(lines, rng), held_out):
            line.split = split
    pairing.follow_originals(originals, rewritten, rng)
    pairs: dict[str, list[LinePair]] = {split: [] for split in SPLITS}
    for split in SPLITS:
        split_lines = [line for line in originals if line.split == split]
        split_sentences = [sentence for sentence in rewritten if sentence.split == split and sentence.linked]
        for topic, lines in pairing.by_topic(split_lines).items():
            for level in SHARE_OF_PARAPHRASES_KEPT:
                cell = [sentence for sentence in split_sentences if sentence.topic == topic and sentence.level == level]
                pairs[split] += _pairs(lines, cell, level, rng)
    return pairing.as_rows(pairs, rng)
