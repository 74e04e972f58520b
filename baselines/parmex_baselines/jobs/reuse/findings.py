"""What was found in one file, as the tables and the pages need it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from .matching import Passage
from .texts import Text

NOTHING_TO_COMPARE = "there is nothing to compare it with"


class SourceShare(NamedTuple):
    source: Text
    share: float  # of the document's words


@dataclass(frozen=True)
class Finding:
    text: Text
    passages: list[Passage]
    is_alone: bool = False  # no other text could be read

    @property
    def is_checked(self) -> bool:
        return not self.text.problem and not self.is_alone

    @property
    def status(self) -> str:
        if not self.is_checked:
            return f"not checked: {self.text.problem or NOTHING_TO_COMPARE}"
        scanned = ", ".join(map(str, self.text.document.scanned_pages))
        if scanned:
            return f"partly checked: scanned pages were not read ({scanned})"
        return "checked"

    def _share(self, sentences: set[int]) -> float:
        words = sum(len(self.text.sentences[number].words) for number in sentences)
        return words / max(1, len(self.text.words))

    def share(self, kind: str | None = None) -> float:
        sentences: set[int] = set()
        for passage in self.passages:
            if kind in (None, passage.kind):
                sentences.update(passage.sentences)
        return self._share(sentences)

    @property
    def set_aside(self) -> float:
        sentences = {number for number, sentence in enumerate(self.text.sentences) if sentence.aside}
        return self._share(sentences)

    @property
    def sources(self) -> list[SourceShare]:
        """By the falling share of this document that each gave."""
        shares = defaultdict[Text, float](float)
        for passage in self.passages:
            shares[passage.source] += self._share(set(passage.sentences))
        entries = [SourceShare(source, share) for source, share in shares.items()]
        return sorted(entries, key=lambda entry: (-entry.share, not entry.source.is_source))


def ranked(documents: Sequence[Text], sources: Sequence[Text], passages: Sequence[Passage]) -> list[Finding]:
    readable = [text for text in [*documents, *sources] if not text.problem]
    is_alone = len(readable) < 2
    findings = {text: Finding(text, [], is_alone) for text in documents}
    for passage in passages:
        findings[passage.document].passages.append(passage)
    return sorted(findings.values(), key=lambda finding: (not finding.is_checked, -finding.share()))


def percent(share: float) -> str:
    """Never 0% where something was found."""
    return "<1%" if 0 < share < 0.01 else f"{share:.0%}"


def places(text: Text, sentences: list[int]) -> tuple[str, str]:
    """As in ("page", "3-4")."""
    unit = "page" if text.document.has_pages else "paragraph"
    sentence_places = [text.sentences[number].place for number in sentences]
    first, last = min(sentence_places), max(sentence_places)
    if first == last:
        return unit, str(first)
    return unit, f"{first}-{last}"


def quoted(text: Text, sentences: list[int]) -> str:
    if not sentences:
        return ""
    parts = [text.sentences[sentences[0]].text]
    for before, number in pairwise(sentences):
        if number != before + 1:
            parts.append("[…]")
        parts.append(text.sentences[number].text)
    return " ".join(parts)
