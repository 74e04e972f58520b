"""The veto's training examples. PAR-MEX has no near copy with another meaning, so these are made by rule.

They come from the training paraphrases and from the model-written `seeds.tsv`. There, `{a=b!c}` means that b may stand
for a and c changes the meaning, `^` is the place for a negation, and swapping the two `[parts]` changes the meaning.
"""

import csv
import random
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations
from typing import NamedTuple

from parmex_files.text import normalise

from ...features.alignment import spanish

__all__ = ["Example", "corpus_examples", "seed_examples"]

SLOT = re.compile(r"\{([^=!}]*)([^}]*)\}")
CHOICE = re.compile(r"([=!])([^=!]+)")
SYNONYM = re.compile(r"=([^=!]+)")
ENDS_IN_A_NEGATABLE_COPULA = re.compile(r"\^(es|son|está|\{(está|resultó)[^}]*\}) $")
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
BEFORE_A_NOUN = spanish.ARTICLES | {"de", "del", "al", "en", "con"}
NOT_NEGATED = {"sólo", "solo", "obstante,"}  # by a "no" before them
NUMBERS = ("dos", "tres", "cinco", "ocho", "veinte", "4", "12", "60", "1950")
CLOSE_REWRITE = 0.5  # the share of words kept in order
SOURCES = 450  # training paraphrases to edit, which bounds the time on a large corpus


class Example(NamedTuple):
    first: str
    second: str
    same: bool
    kind: str
    source: str


class _SeedEdit(NamedTuple):
    marked: str
    same: bool
    kind: str


class _WordEdit(NamedTuple):
    words: list[str]
    same: bool
    kind: str


def _tidy(marked: str) -> str:
    text = re.sub(r"[\[\]^]", "", SLOT.sub(r"\1", marked))
    return normalise(text).replace(" a el ", " al ").replace(" de el ", " del ")


def _negated(marked: str, negator: str) -> str:
    return re.sub(r"(\b(?i:se|le|me|nos) )?\^", rf"{negator} \1", marked)


def _first_synonym(slot: re.Match[str]) -> str:
    synonym = SYNONYM.search(slot[2])
    return synonym[1] if synonym else slot[1]


def _slot_edits(marked: str, slot: re.Match[str]) -> Iterator[_SeedEdit]:
    before = marked[: slot.start()]
    after = marked[slot.end() :]
    for sign, substitute in CHOICE.findall(slot[2]):
        edited = before + substitute + after
        if sign == "=":
            yield _SeedEdit(edited, True, "synonym")
            continue
        yield _SeedEdit(edited, False, "replacement")
        is_opposite = spanish.key(substitute) in spanish.opposites(spanish.key(slot[1]))
        if is_opposite and ENDS_IN_A_NEGATABLE_COPULA.search(before):
            yield _SeedEdit(_negated(edited, "no"), True, "negated opposite")


def _seed_edits(marked: str, rng: random.Random) -> Iterator[_SeedEdit]:
    for slot in SLOT.finditer(marked):
        yield from _slot_edits(marked, slot)
    yield _SeedEdit(SLOT.sub(_first_synonym, marked), True, "synonym")
    if "^" in marked:
        negator = rng.choice(["no", "no", "no", "nunca", "ya no"])
        yield _SeedEdit(_negated(marked, negator), False, "negation")
    if "[" in marked:
        swapped = re.sub(r"(\[.*?\])(.*)(\[.*?\])", r"\3\2\1", marked)
        yield _SeedEdit(swapped, False, "swap")
    yield _SeedEdit(f"{rng.choice(FILLERS)} {marked}", True, "filler")
    yield _SeedEdit(spanish.unaccented(marked).rstrip("."), True, "spelling")


def seed_examples(rng: random.Random) -> Iterator[Example]:
    with (spanish.DATA / "seeds.tsv").open(encoding="utf-8", newline="") as file:
        seeds = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for seed in seeds:
        base = _tidy(seed["sentence"] or "")
        rewrite = _tidy(seed["rewrite"] or "")
        reordered = _tidy(seed["reordered"] or "")
        partners = {"": base, " in a rewrite": rewrite}
        if reordered:
            partners[" reordered"] = reordered
        for where, partner in partners.items():
            yield Example(base, partner, True, f"nothing{where}", base)
        for edit in _seed_edits(seed["sentence"], rng):
            for where, partner in partners.items():
                if not where or edit.kind in ("swap", "negation") or rng.random() < 0.5:
                    yield Example(_tidy(edit.marked), partner, edit.same, edit.kind + where, base)


def _opposites_by_word() -> dict[str, list[str]]:
    opposites = {}
    for groups in spanish.contrasts():
        for group in groups:
            contrasting: list[str] = []
            for rival in groups:
                if rival is not group:
                    contrasting += rival[:2]
            for word in group:
                opposites[word] = contrasting
    return opposites


def _noun_places(words: list[str]) -> list[int]:
    places = []
    for place in range(1, len(words)):
        word = words[place]
        if words[place - 1] in BEFORE_A_NOUN and len(word) > 3 and word not in spanish.FUNCTION_WORDS:
            places.append(place)
    return places


def _negating_places(words: list[str]) -> list[int]:
    """That of the first "no", unless it begins an idiom."""
    if "no" not in words:
        return []
    place = words.index("no")
    if place + 1 < len(words) and words[place + 1] in NOT_NEGATED:
        return []
    return [place]


def _replaced(words: list[str], place: int, new: str) -> list[str]:
    return [*words[:place], new, *words[place + 1 :]]


class _Editor:
    """Each edit takes a sentence's words, and returns them changed, or nothing where it does not apply."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.opposites = _opposites_by_word()

    def negation(self, words: list[str]) -> list[str]:
        negators = _negating_places(words)
        if negators:
            place = self.rng.choice(negators)  # even a choice of one is a draw, on which a seed's examples depend
            return _replaced(words, place, "")
        verbs = [place for place, word in enumerate(words) if VERB.fullmatch(word) and words[place - 1] not in CLITICS]
        if not verbs:
            return []
        place = self.rng.choice(verbs)
        return _replaced(words, place, f"no {words[place]}")

    def number(self, words: list[str]) -> list[str]:
        places = [place for place, word in enumerate(words) if spanish.is_number(word)]
        if not places:
            return []
        place = self.rng.choice(places)
        return _replaced(words, place, self.rng.choice(NUMBERS))

    def opposite(self, words: list[str]) -> list[str]:
        places = [place for place, word in enumerate(words) if word in self.opposites]
        if not places:
            return []
        place = self.rng.choice(places)
        opposite = self.rng.choice(self.opposites[words[place]])
        return _replaced(words, place, opposite)

    def swap(self, words: list[str]) -> list[str]:
        options = []
        for left, right in combinations(_noun_places(words), 2):
            if 1 < right - left < 12 and spanish.CONJUNCTIONS.isdisjoint(words[left:right]):
                options.append((left, right))
        return self._exchanged(words, options)

    def conjuncts(self, words: list[str]) -> list[str]:
        options = []
        for place in range(1, len(words) - 1):
            if words[place] in spanish.CONJUNCTIONS and words[place + 1] not in spanish.FUNCTION_WORDS:
                options.append((place - 1, place + 1))
        return self._exchanged(words, options)

    def _exchanged(self, words: list[str], options: list[tuple[int, int]]) -> list[str]:
        if not options:
            return []
        left, right = self.rng.choice(options)
        exchanged = words.copy()
        exchanged[left], exchanged[right] = words[right], words[left]
        return exchanged

    def clause(self, words: list[str]) -> list[str]:
        cuts = [place + 1 for place, word in enumerate(words[:-1]) if word.endswith(",")]
        if not cuts:
            return []
        cut = self.rng.choice([cuts[0], cuts[-1]])
        return words[cut:] + words[:cut]

    def borrowed(self, words: list[str], paraphrase: list[str]) -> list[str]:
        """One of the short rewordings that a paraphrase made between two stretches that it kept."""
        steps = SequenceMatcher(None, words, paraphrase, autojunk=False).get_opcodes()
        rewordings = []
        for action, start, end, source_start, source_end in steps[1:-1]:
            if action == "replace" and max(end - start, source_end - source_start) <= 2:
                rewordings.append(words[:start] + paraphrase[source_start:source_end] + words[end:])
        if not rewordings:
            return []
        return self.rng.choice(rewordings)


def corpus_examples(paraphrases: Sequence[tuple[str, str]], rng: random.Random) -> Iterator[Example]:
    editor = _Editor(rng)
    changes = [editor.negation, editor.number, editor.opposite, editor.swap, editor.swap]
    for first, second in rng.sample(list(paraphrases), min(SOURCES, len(paraphrases))):
        words = second.split()
        edits = [_WordEdit(change(words), False, change.__name__) for change in rng.sample(changes, 3)]
        reorder = rng.choice([editor.conjuncts, editor.clause])
        edits.append(_WordEdit(reorder(words), True, reorder.__name__))
        reworded = editor.borrowed(words, first.split())
        edits.append(_WordEdit(reworded, True, "synonym"))
        with_synonym = " ".join(reworded)
        for edit in edits:
            text = normalise(" ".join(edit.words))
            if not text or text == second:
                continue
            yield Example(text, second, edit.same, edit.kind, first)
            if with_synonym and text != with_synonym:
                yield Example(text, with_synonym, edit.same, f"{edit.kind} and a synonym", first)
            if edit.kind == "swap" and SequenceMatcher(None, words, first.split()).ratio() > CLOSE_REWRITE:
                yield Example(text, first, edit.same, "swap in a close copy", first)
