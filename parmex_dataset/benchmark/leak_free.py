"""A benchmark in which only reading both sentences tells the label.

Every second sentence stands in the same number of pairs, and the same share of each level's sentences has its true
partner among them. So frequency and style say nothing, and the closest partner is often no paraphrase.
"""

import random
from collections.abc import Sequence

from ..construction import pairing
from ..construction.pairing import SPLITS, Original, Pair, Rewritten, Splits, Topic

LINES_OF_EACH_TOPIC = {"test": 5, "validation": 4}
PAIRS_OF_EACH_SENTENCE = 3
SHARE_WITH_PARAPHRASE = 0.6  # of three pairs each, a fifth are then paraphrases
# High-level paraphrases are scarce, so most are kept, and lines that join or split sentences make up the rest.
SHARE_OF_PARAPHRASES_KEPT = {"low": SHARE_WITH_PARAPHRASE, "high": 0.8}
SEED = 0


def _pairs(lines: Sequence[Original], sentences: Sequence[Rewritten], level: str, rng: random.Random) -> list[Pair]:
    negatives = {sentence: [line for line in lines if pairing.is_negative(line, sentence)] for sentence in sentences}
    usable = pairing.shuffled([s for s in sentences if len(negatives[s]) >= PAIRS_OF_EACH_SENTENCE], rng)
    true_pairs = [pair for sentence in usable for pair in list(pairing.paraphrases_of(sentence))[:1]]
    kept = round(min(SHARE_OF_PARAPHRASES_KEPT[level] * len(true_pairs), SHARE_WITH_PARAPHRASE * len(usable)))
    pairs = true_pairs[:kept]
    partnered = [sentence for _, sentence in pairs]
    # Sentences whose true pair was left out come first: they are the most like those that kept it.
    alone = [sentence for _, sentence in true_pairs[kept:]] + [s for s in usable if not s.paraphrases]
    for sentence in partnered + alone[: round(kept / SHARE_WITH_PARAPHRASE) - kept]:
        wanted = PAIRS_OF_EACH_SENTENCE - (sentence in partnered)
        pairs += [(line, sentence) for line in pairing.shuffled(negatives[sentence], rng)[:wanted]]
    return pairs


def leak_free(topics: Sequence[Topic]) -> Splits:
    rng = random.Random(SEED)
    originals, rewritten = pairing.distinct_sentences(topics)
    held_out = [split for split, lines in LINES_OF_EACH_TOPIC.items() for _ in range(lines)]
    for lines in pairing.by_topic(originals).values():
        for line, split in zip(pairing.shuffled(lines, rng), held_out):
            line.split = split
    pairing.follow_originals(originals, rewritten, rng)
    pairs: dict[str, list[Pair]] = {split: [] for split in SPLITS}
    for split in SPLITS:
        for topic, lines in pairing.by_topic([line for line in originals if line.split == split]).items():
            for level in SHARE_OF_PARAPHRASES_KEPT:
                cell = [s for s in rewritten if (s.split, s.topic, s.level) == (split, topic, level) and s.linked]
                pairs[split] += _pairs(lines, cell, level, rng)
    return pairing.as_rows(pairs, rng)
