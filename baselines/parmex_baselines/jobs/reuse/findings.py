"""What was found in one file, as the tables and the pages need it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from .matching import Passage
from .texts import Text

NOTHING_TO_COMPARE = "there is nothing to compare it with"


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
        return f"partly checked: scanned pages were not read ({scanned})" if scanned else "checked"

    def _share(self, sentences: set[int]) -> float:
        return sum(len(self.text.sentences[n].words) for n in sentences) / max(1, len(self.text.words))

    def share(self, kind: str | None = None) -> float:
        return self._share({n for own in self.passages if kind in (None, own.kind) for n in own.sentences})

    @property
    def set_aside(self) -> float:
        return self._share({n for n, sentence in enumerate(self.text.sentences) if sentence.aside})

    @property
    def sources(self) -> list[tuple[Text, float]]:
        """By the falling share of this document that each gave."""
        shares = defaultdict[Text, float](float)
        for passage in self.passages:
            shares[passage.source] += self._share(set(passage.sentences))
        return sorted(shares.items(), key=lambda own: (-own[1], not own[0].is_source))


def ranked(documents: Sequence[Text], sources: Sequence[Text], passages: Sequence[Passage]) -> list[Finding]:
    is_alone = sum(not text.problem for text in [*documents, *sources]) < 2
    findings = {text: Finding(text, [], is_alone) for text in documents}
    for passage in passages:
        findings[passage.document].passages.append(passage)
    return sorted(findings.values(), key=lambda own: (not own.is_checked, -own.share()))


def percent(share: float) -> str:
    """Never 0% where something was found."""
    return "<1%" if 0 < share < 0.01 else f"{share:.0%}"


def places(text: Text, sentences: list[int]) -> tuple[str, str]:
    """As in ("page", "3-4")."""
    first, last = min(own := [text.sentences[n].place for n in sentences]), max(own)
    return "page" if text.document.has_pages else "paragraph", f"{first}-{last}" if last > first else str(first)


def quoted(text: Text, sentences: list[int]) -> str:
    gaps = ["", *(" " if after == n + 1 else " […] " for n, after in zip(sentences, sentences[1:]))]
    return "".join(gap + text.sentences[n].text for gap, n in zip(gaps, sentences))
