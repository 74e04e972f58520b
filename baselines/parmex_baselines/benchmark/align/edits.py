"""The veto's training examples. PAR-MEX has no near copy with another meaning, so these are made by rule.

They come from the training paraphrases and from the model-written `seeds.tsv`. There, `{a=b!c}` means that b may stand
for a and c changes the meaning, `^` is the place for a negation, and swapping the two `[parts]` changes the meaning.
"""

import csv
import random
import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from parmex_files.text import normalise

from ...features.alignment import spanish

__all__ = ["Example", "corpus_examples", "seed_examples"]

SLOT = re.compile(r"\{([^=!}]*)([^}]*)\}")
FILLERS = (
    "en realidad,",
    "por cierto,",
    "de hecho,",
    "la verdad es que",
    "como se sabe,",
    "pues bien,",
    "cabe decir que",
)
VERB = re.compile(r"se|es|son|fue|era|está|están|ha|han|hay|tienen?|pueden?|suelen?|debe|\w{3,}(ó|aron|ieron|aban?)")
CLITICS = {"se", "le", "les", "lo", "me", "nos", "no"}
NUMBERS = ("dos", "tres", "cinco", "ocho", "veinte", "4", "12", "60", "1950")
CLOSE_REWRITE = 0.5  # the share of words kept in order
SOURCES = 450  # training paraphrases to edit, which bounds the time on a large corpus


class Example(NamedTuple):
    first: str
    second: str
    same: bool
    kind: str
    source: str


def _tidy(marked: str) -> str:
    text = re.sub(r"[\[\]^]", "", SLOT.sub(r"\1", marked))
    return normalise(text).replace(" a el ", " al ").replace(" de el ", " del ")


def _negated(marked: str, negator: str) -> str:
    return re.sub(r"(\b(?i:se|le|me|nos) )?\^", rf"{negator} \1", marked)


def _seed_edits(marked: str, rng: random.Random) -> Iterator[tuple[str, bool, str]]:
    for slot in SLOT.finditer(marked):
        for sign, other in re.findall(r"([=!])([^=!]+)", slot[2]):
            edited = marked[: slot.start()] + other + marked[slot.end() :]
            yield edited, sign == "=", "synonym" if sign == "=" else "replacement"
            is_opposite = spanish.key(other) in spanish.opposites(spanish.key(slot[1]))
            if (
                sign == "!"
                and is_opposite
                and re.search(r"\^(es|son|está|\{(está|resultó)[^}]*\}) $", marked[: slot.start()])
            ):
                yield _negated(edited, "no"), True, "negated opposite"
    yield SLOT.sub(lambda slot: (re.findall(r"=([^=!]+)", slot[2]) or [slot[1]])[0], marked), True, "synonym"
    if "^" in marked:
        yield _negated(marked, rng.choice(["no", "no", "no", "nunca", "ya no"])), False, "negation"
    if "[" in marked:
        yield re.sub(r"(\[.*?\])(.*)(\[.*?\])", r"\3\2\1", marked), False, "swap"
    yield f"{rng.choice(FILLERS)} {marked}", True, "filler"
    yield spanish.unaccented(marked).rstrip("."), True, "spelling"


def seed_examples(rng: random.Random) -> Iterator[Example]:
    with (spanish.DATA / "seeds.tsv").open(encoding="utf-8", newline="") as file:
        seeds = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for seed in seeds:
        base, rewrite, reordered = (_tidy(seed[column] or "") for column in ("sentence", "rewrite", "reordered"))
        partners = {"": base, " in a rewrite": rewrite} | ({" reordered": reordered} if reordered else {})
        for where, partner in partners.items():
            yield Example(base, partner, True, f"nothing{where}", base)
        for edited, same, kind in _seed_edits(seed["sentence"], rng):
            for where, partner in partners.items():
                if not where or kind in ("swap", "negation") or rng.random() < 0.5:
                    yield Example(_tidy(edited), partner, same, kind + where, base)


class _Editor:
    """Each edit takes a sentence's words, and returns them changed, or nothing where it does not apply."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.opposites = {
            word: [other for others in groups if others is not group for other in others[:2]]
            for groups in spanish.contrasts()
            for group in groups
            for word in group
        }

    @staticmethod
    def _nouns(words: list[str]) -> list[int]:
        after = spanish.ARTICLES | {"de", "del", "al", "en", "con"}
        return [
            i
            for i, w in enumerate(words)
            if i and words[i - 1] in after and len(w) > 3 and w not in spanish.FUNCTION_WORDS
        ]

    def _replace(self, words: list[str], places: list[int], new: Callable[[int], str]) -> list[str]:
        if not places:
            return []
        i = self.rng.choice(places)
        return [*words[:i], new(i), *words[i + 1 :]]

    def negation(self, words: list[str]) -> list[str]:
        if "no" in words and words[words.index("no") :][1:2] not in (["sólo"], ["solo"], ["obstante,"]):
            return self._replace(words, [words.index("no")], lambda _: "")
        verbs = [i for i, word in enumerate(words) if VERB.fullmatch(word) and words[i - 1] not in CLITICS]
        return self._replace(words, verbs, lambda i: f"no {words[i]}")

    def number(self, words: list[str]) -> list[str]:
        return self._replace(
            words, [i for i, w in enumerate(words) if spanish.is_number(w)], lambda _: self.rng.choice(NUMBERS)
        )

    def opposite(self, words: list[str]) -> list[str]:
        places = [i for i, word in enumerate(words) if word in self.opposites]
        return self._replace(words, places, lambda i: self.rng.choice(self.opposites[words[i]]))

    def swap(self, words: list[str]) -> list[str]:
        nouns = self._nouns(words)
        options = [
            (i, j)
            for i in nouns
            for j in nouns
            if i + 1 < j < i + 12 and not spanish.CONJUNCTIONS.intersection(words[i:j])
        ]
        return self._exchanged(words, options)

    def conjuncts(self, words: list[str]) -> list[str]:
        places = [i for i in range(1, len(words) - 1) if words[i] in spanish.CONJUNCTIONS]
        return self._exchanged(words, [(i - 1, i + 1) for i in places if words[i + 1] not in spanish.FUNCTION_WORDS])

    def _exchanged(self, words: list[str], options: list[tuple[int, int]]) -> list[str]:
        if not options:
            return []
        i, j = self.rng.choice(options)
        return [*words[:i], words[j], *words[i + 1 : j], words[i], *words[j + 1 :]]

    def clause(self, words: list[str]) -> list[str]:
        commas = [i + 1 for i, word in enumerate(words[:-1]) if word.endswith(",")]
        cut = self.rng.choice([commas[0], commas[-1]]) if commas else 0
        return [*words[cut:], *words[:cut]] if cut else []

    def borrowed(self, words: list[str], paraphrase: list[str]) -> list[str]:
        """One of the short rewordings that a paraphrase made between two stretches that it kept."""
        steps = SequenceMatcher(None, words, paraphrase, autojunk=False).get_opcodes()[1:-1]
        short = [step[1:] for step in steps if step[0] == "replace" and max(step[2] - step[1], step[4] - step[3]) <= 2]
        if not short:
            return []
        start, end, source_start, source_end = self.rng.choice(short)
        return [*words[:start], *paraphrase[source_start:source_end], *words[end:]]


def corpus_examples(paraphrases: Sequence[tuple[str, str]], rng: random.Random) -> Iterator[Example]:
    editor = _Editor(rng)
    for first, second in rng.sample(list(paraphrases), min(SOURCES, len(paraphrases))):
        words = second.split()
        changes = [editor.negation, editor.number, editor.opposite, editor.swap, editor.swap]
        edited = [(edit(words), False, edit.__name__) for edit in rng.sample(changes, 3)]
        edited += [(edit(words), True, edit.__name__) for edit in [rng.choice([editor.conjuncts, editor.clause])]]
        edited.append((editor.borrowed(words, first.split()), True, "synonym"))
        light = " ".join(edited[-1][0])
        for new, same, kind in edited:
            text = normalise(" ".join(new))
            if not text or text == second:
                continue
            yield Example(text, second, same, kind, first)
            if light and text != light:
                yield Example(text, light, same, f"{kind} and a synonym", first)
            if kind == "swap" and SequenceMatcher(None, words, first.split()).ratio() > CLOSE_REWRITE:
                yield Example(text, first, same, "swap in a close copy", first)
