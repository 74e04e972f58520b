"""What was found in one file, as the tables and the pages need it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from parmex_files.documents import Place

from .matches import connected
from .passages import Passage
from .places import paragraph_places
from .students import Student
from .texts import Text

NOTHING_TO_COMPARE = "there is nothing to compare it with"
MOSTLY_SET_ASIDE = "mostly set aside"
FEWEST_HIDDEN = 3  # words. One hidden quotation mark is enough


class Shares(NamedTuple):
    """Of a document's words. A sentence is in the first that it fits, so they add up to its share."""

    source_copy: float
    classmate_copy: float
    source_paraphrase: float
    classmate_paraphrase: float


def _sentences(passages: Iterable[Passage]) -> set[int]:
    return {number for passage in passages for number in passage.sentences}


@dataclass(frozen=True)
class Finding:
    text: Text
    is_alone: bool = False  # there is no source, and no other student's text, that could be read
    passages: list[Passage] = field(default_factory=list)  # that count
    passages_aside: list[Passage] = field(default_factory=list)
    reviews: list[Passage] = field(default_factory=list)
    dismissed: list[Passage] = field(default_factory=list)

    @property
    def is_checked(self) -> bool:
        return not self.text.problem and not self.is_alone

    @property
    def status(self) -> str:
        if not self.is_checked:
            return f"not checked: {self.text.problem or NOTHING_TO_COMPARE}"
        if self.text.document.gaps:
            return f"partly checked: {self.text.document.unread}"
        return "checked"

    @cached_property
    def flags(self) -> dict[str, int]:
        """What calls for a look whatever the share, and in how many words or characters."""
        flags = dict(self.text.document.disguises)
        hidden = " ".join(self.text.hidden)
        hidden_words = [word for word in hidden.split() if not word.isdigit()]
        if len(hidden_words) >= FEWEST_HIDDEN or re.search('["“”«»]', hidden):
            flags["hidden text"] = len(hidden_words)
        # The teacher's own template is nothing to look into, however long it is.
        written = [sentence for sentence in self.text.sentences if sentence.aside != "template"]
        aside_count = sum(len(sentence.words) for sentence in written if sentence.aside)
        if 2 * aside_count > sum(len(sentence.words) for sentence in written):
            flags[MOSTLY_SET_ASIDE] = aside_count
        return flags

    @property
    def read_by_ocr(self) -> list[Place]:
        document = self.text.document
        places = []
        for paragraph, place in zip(document.paragraphs, paragraph_places(document)):
            if paragraph.by_ocr:
                places += [Place("page", page) for page in paragraph.numbers] if document.has_pages else [place]
        return places

    def _share(self, sentences: set[int]) -> float:
        words = sum(len(self.text.sentences[number].words) for number in sentences)
        return words / max(1, len(self.text.words))

    @cached_property
    def share(self) -> float:
        return self._share(_sentences(self.passages))

    @cached_property
    def shares(self) -> Shares:
        shares = []
        taken: set[int] = set()
        for kind in ((True, True), (False, True), (True, False), (False, False)):
            passages = [each for each in self.passages if (each.source.is_source, each.is_verbatim) == kind]
            shares.append(self._share(_sentences(passages) - taken))
            taken |= _sentences(passages)
        return Shares(*shares)

    @property
    def copied(self) -> float:
        return self.shares.source_copy + self.shares.classmate_copy

    @property
    def with_classmates(self) -> float:
        return self._share(_sentences(passage for passage in self.passages if not passage.source.is_source))

    @property
    def to_review(self) -> float:
        return self._share(_sentences(self.reviews) - _sentences(self.passages))

    @property
    def set_aside(self) -> float:
        sentences = {number for number, sentence in enumerate(self.text.sentences) if sentence.aside}
        return self._share(sentences)

    @cached_property
    def main_match(self) -> Text | None:
        """The source or the classmate's document that has the most of this one."""
        passages = defaultdict(list)
        for passage in self.passages:
            passages[passage.source].append(passage)
        return max(passages, key=lambda text: (self._share(_sentences(passages[text])), text.is_source), default=None)


def _by_share(findings: Collection[Finding]) -> list[Finding]:
    # In a worksheet that is mostly its questions, that flag tells nobody apart.
    aside_count = sum(MOSTLY_SET_ASIDE in finding.flags for finding in findings)
    usual_flags = {MOSTLY_SET_ASIDE} if aside_count > max(2, len(findings) / 2) else set()

    def rank(finding: Finding) -> tuple[bool, bool, float, float]:
        return finding.flags.keys() <= usual_flags, not finding.is_checked, -finding.share, -finding.to_review

    return sorted(findings, key=rank)


def ranked(
    documents: Sequence[Text], sources: Sequence[Text], passages: Sequence[Passage], dismissed: Collection[str]
) -> list[Finding]:
    students = {text.student for text in documents if not text.problem}
    is_alone = len(students) < 2 and all(text.problem for text in sources)
    findings = {text: Finding(text, is_alone) for text in documents}
    for passage in passages:
        finding = findings[passage.document]
        if passage.aside:
            finding.passages_aside.append(passage)
        elif passage.id in dismissed:
            finding.dismissed.append(passage)
        elif passage.counts:
            finding.passages.append(passage)
        else:
            finding.reviews.append(passage)
    return _by_share(findings.values())


def by_student(findings: Iterable[Finding]) -> dict[Student, list[Finding]]:
    students = defaultdict(list)
    for finding in findings:
        students[finding.text.student].append(finding)
    return dict(students)


def sharing_groups(findings: Sequence[Finding]) -> list[list[Finding]]:
    """The students who share text, directly or through another, each by the file that shares the most."""
    pairs = []
    most_shared = {}
    for finding in sorted(findings, key=lambda finding: finding.with_classmates):
        most_shared[finding.text.student] = finding
        for passage in finding.passages:
            if not passage.source.is_source:
                pairs.append((finding.text.student, passage.source.student))
    groups = [[most_shared[student] for student in sorted(group)] for group in connected(pairs)]
    return sorted(groups, key=lambda group: -max(finding.with_classmates for finding in group))


def percent(share: float) -> str:
    """Never 0% where something was found."""
    return "<1%" if 0 < share < 0.01 else f"{share:.0%}"


def quoted(text: Text, sentences: list[int]) -> str:
    if not sentences:
        return ""
    parts = [text.sentences[sentences[0]].text]
    for before, number in pairwise(sentences):
        if number != before + 1:
            parts.append("[…]")
        parts.append(text.sentences[number].text)
    return " ".join(parts)
