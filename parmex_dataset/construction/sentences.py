"""The distinct sentences of originals and their rewrites, and which two of them are a paraphrase or a negative."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from parmex_files.text import identity

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class RewrittenDocument:
    name: str
    level: str  # low or high
    lines: list[str]
    links: list[tuple[int, int]]  # (line of the original, line of the rewrite), from 0


@dataclass(frozen=True)
class Topic:
    name: str
    original: list[str]
    rewrites: list[RewrittenDocument]


@dataclass(eq=False)
class Original:
    """A distinct line of an original."""

    text: str
    topic: str
    line: int
    split: str = SPLITS[0]
    rewritten_as: "Rewritten | None" = None  # set if some rewrite has this very sentence


@dataclass(eq=False)
class Rewritten:
    """A distinct line of the rewrites, with everything that any of its copies says of it."""

    text: str
    topic: str
    level: str
    same_as: Original | None
    split: str = SPLITS[0]
    linked: dict[Original, None] = field(default_factory=dict)  # a set that keeps its order
    paraphrases: dict[Original, str] = field(default_factory=dict)


LinePair = tuple[Original, Rewritten]


def _link(rewrite: RewrittenDocument, original_lines: list[Original], rewritten_lines: list[Rewritten]) -> None:
    links = list(dict.fromkeys(rewrite.links))
    links_from = Counter(source for source, _ in links)
    links_to = Counter(target for _, target in links)
    for source, target in links:
        original = original_lines[source]
        sentence = rewritten_lines[target]
        sentence.linked[original] = None
        one_to_one = links_from[source] == links_to[target] == 1
        if one_to_one and sentence.paraphrases.get(original) != "low":
            sentence.paraphrases[original] = rewrite.level


def distinct_sentences(topics: Sequence[Topic]) -> tuple[list[Original], list[Rewritten]]:
    originals: dict[str, Original] = {}
    lines_of_topics = []
    for topic in topics:
        original_lines = []
        for number, text in enumerate(topic.original, 1):
            original = originals.setdefault(identity(text), Original(text, topic.name, number))
            original_lines.append(original)
        lines_of_topics.append(original_lines)

    rewritten: dict[str, Rewritten] = {}
    for topic, original_lines in zip(topics, lines_of_topics):
        for rewrite in topic.rewrites:
            rewritten_lines = []
            for text in rewrite.lines:
                key = identity(text)
                sentence = rewritten.setdefault(key, Rewritten(text, topic.name, rewrite.level, originals.get(key)))
                if sentence.same_as:
                    sentence.same_as.rewritten_as = sentence
                rewritten_lines.append(sentence)
            _link(rewrite, original_lines, rewritten_lines)
    return list(originals.values()), list(rewritten.values())


def by_topic(originals: Sequence[Original]) -> dict[str, list[Original]]:
    topics = defaultdict(list)
    for original in originals:
        topics[original.topic].append(original)
    return topics


def _mirror(original: Original, sentence: Rewritten) -> LinePair | None:
    """The same two sentences in the other order, where the documents hold that pair too."""
    if sentence.same_as and original.rewritten_as and sentence.same_as is not original:
        return sentence.same_as, original.rewritten_as
    return None


def _comes_first(original: Original, rival: Original) -> bool:
    return (original.topic, original.line) < (rival.topic, rival.line)


def _is_repeated(original: Original, sentence: Rewritten) -> bool:
    """Whether this paraphrase is already given in the other order."""
    mirror = _mirror(original, sentence)
    if mirror is None:
        return False
    mirror_original, mirror_sentence = mirror
    return mirror_original in mirror_sentence.paraphrases and _comes_first(mirror_original, original)


def paraphrases_of(sentence: Rewritten) -> Iterator[LinePair]:
    for original in sentence.paraphrases:
        if original.split == sentence.split and not _is_repeated(original, sentence):
            yield original, sentence


def is_negative(original: Original, sentence: Rewritten) -> bool:
    if original in sentence.linked or original is sentence.same_as:
        return False
    mirror = _mirror(original, sentence)
    if mirror is None:
        return True
    mirror_original, mirror_sentence = mirror
    return mirror_original not in mirror_sentence.linked and _comes_first(original, mirror_original)
