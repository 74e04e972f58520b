"""Duplicates, conflicts, leaks and shortcuts in a corpus of pairs."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parmex_files.tables import read_pairs
from parmex_files.text import identity
from parmex_metrics import ParmexError
from parmex_metrics.report import sections
from parmex_metrics.support import layout
from parmex_metrics.support.files import StrPath

from .. import catalog
from ..benchmark import CONFIGS
from .shortcuts import Shortcut, try_shortcuts

EXAMPLES = 3
MAX_IDS = 100


@dataclass(frozen=True)
class Finding:
    check: str
    where: str
    count: int
    ids: list[Any]  # of the first rows concerned
    examples: list[dict[str, Any]]


def _keyed(pairs: pd.DataFrame) -> pd.DataFrame:
    keys = {sentence: identity(sentence) for sentence in {*pairs["sentence1"], *pairs["sentence2"]}}
    first, second = pairs["sentence1"].map(keys), pairs["sentence2"].map(keys)
    ids = pairs["id"] if "id" in pairs else np.arange(1, len(pairs) + 1)
    return pairs.assign(id=ids, key1=first, key2=second)


def _with_pair_numbers(splits: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Number each pair, the same in either order and in every split."""
    sentences = pd.Index(pd.concat([pairs[key] for pairs in splits.values() for key in ("key1", "key2")]).unique())
    numbered = {}
    for split, pairs in splits.items():
        a, b = (sentences.get_indexer(pairs[key]) for key in ("key1", "key2"))
        numbered[split] = pairs.assign(first=a, second=b, pair=np.minimum(a, b) * len(sentences) + np.maximum(a, b))
    return numbered


def _finding(check: str, where: str, rows: pd.DataFrame, count: int | None = None) -> Finding:
    examples = rows.head(EXAMPLES)[["id", "sentence1", "sentence2", "label"]].to_dict("records")
    return Finding(check, where, len(rows) if count is None else count, rows["id"].head(MAX_IDS).tolist(), examples)


def _within(split: str, pairs: pd.DataFrame) -> Iterator[Finding]:
    repeated = pairs.duplicated(["first", "second"])
    yield _finding("duplicate pairs", split, pairs[repeated])
    yield _finding("swapped pairs", split, pairs[pairs.duplicated("pair") & ~repeated])
    conflicts = pairs[pairs.groupby("pair")["label"].transform("nunique") > 1]
    yield _finding("conflicting labels", split, conflicts.sort_values("pair"), conflicts["pair"].nunique())
    yield _finding(
        "identical yet labelled NP", split, pairs[(pairs["first"] == pairs["second"]) & (pairs["label"] == 0)]
    )


def _between(where: str, earlier: pd.DataFrame, later: pd.DataFrame) -> Iterator[Finding]:
    yield _finding("shared pairs", where, later[later["pair"].isin(earlier["pair"])])
    flipped = (2 * later["pair"] + 1 - later["label"]).isin(2 * earlier["pair"] + earlier["label"])
    yield _finding("conflicting labels", where, later[flipped])
    known = np.union1d(earlier["first"], earlier["second"])
    shared = np.intersect1d(known, np.union1d(later["first"], later["second"]))
    either = later["first"].isin(known) | later["second"].isin(known)
    yield _finding("shared sentences", where, later[either], len(shared))
    for number, side in enumerate(("first", "second"), 1):
        yield _finding(f"rows with a shared sentence{number}", where, later[later[side].isin(earlier[side])])


def _balance(splits: Mapping[str, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    for split, pairs in splits.items():
        for topic, rows in [("all", pairs), *(pairs.groupby("topic") if "topic" in pairs else [])]:
            levels = {level: int((rows["level"] == level).sum()) for level in ("low", "high") if "level" in rows}
            yield {
                "split": split,
                "topic": topic,
                "pairs": len(rows),
                "paraphrases": int(rows["label"].sum()),
                **levels,
            }


@dataclass(frozen=True)
class Audit:
    """What `audit` found.

    Args:
        corpus: Its name.
        findings: Each check of duplicates, conflicts and leaks, with its count and examples.
        balance: Pairs and paraphrases, by split and topic.
        shortcuts: Each way to guess a label without comparing the sentences, with its scores.
        references: The scores of accepting every pair and of a cosine, to set beside those.
        shortcuts_on: The pairs that the shortcuts were learnt and scored on.
    """

    corpus: str
    findings: list[Finding]
    balance: list[dict[str, Any]]
    shortcuts: list[Shortcut]
    references: dict[str, dict[str, float]]
    shortcuts_on: str

    @property
    def problems(self) -> list[str]:
        """The names of the checks that failed."""
        checks = dict.fromkeys(finding.check for finding in self.findings if finding.count)
        return [*checks, *(f"the shortcut '{shortcut.name}'" for shortcut in self.shortcuts if shortcut.works)]

    def to_dict(self) -> dict[str, Any]:
        """The audit as plain data.

        Returns:
            Its fields, and `problems`.
        """
        return asdict(self) | {"problems": self.problems}

    def _blocks(self) -> Iterator[layout.Block]:
        yield f"Audit of {self.corpus}: " + (f"found {'; '.join(self.problems)}." if self.problems else "clean.")
        found = [finding for finding in self.findings if finding.count]
        if found:
            rows = [[finding.check, finding.where, f"{finding.count:,}"] for finding in found]
            yield layout.PrintedTable("Duplicates, conflicts and leaks", ["Check", "Where", "Count"], rows, 2)
        else:
            yield "No pair is repeated, swapped or labelled both ways, and no sentence is in two splits."
        header = [name for name in self.balance[0] if name != "split"]
        rows = [
            [r["split"], *(str(r[n]) for n in header), f"{r['paraphrases'] / r['pairs']:.0%}"] for r in self.balance
        ]
        yield layout.PrintedTable("Balance", ["Split", *(name.capitalize() for name in header), "Share"], rows, 2)
        if self.shortcuts:
            measures = {"f1": "F1", "f1_high": "F1 high", "roc_auc": "AUC", "roc_auc_high": "AUC high"}
            scored = [(s.name, s.scores, "yes" if s.works else "no") for s in self.shortcuts]
            scored += [(f"({name})", scores, "") for name, scores in self.references.items()]
            rows = [[name, *(sections.number(scores, m) for m in measures), works] for name, scores, works in scored]
            yield layout.PrintedTable(
                f"Shortcuts, {self.shortcuts_on}", ["Shortcut", *measures.values(), "Works"], rows
            )
            yield "Chance is an AUC of 0.5. The closest partner works if it beats the cosine judged pair by pair."
        else:
            yield "Shortcuts were not tried: they need both labels in the pairs to learn from and in those to judge."
        for finding in {finding.check: finding for finding in found}.values():
            if not finding.check.startswith("rows with"):
                rows = [
                    [str(e["id"]), e["sentence1"][:90], e["sentence2"][:90], str(e["label"])] for e in finding.examples
                ]
                title = f"Examples of {finding.check} ({finding.where})"
                yield layout.PrintedTable(title, ["Id", "sentence1", "sentence2", "P"], rows, 4)

    def render(self, format: str = "text") -> str:
        """The audit as text.

        Args:
            format: text, markdown or json.

        Returns:
            The text, with the corpus's sentences escaped for that format.

        Raises:
            ParmexError: The format is unknown.
        """
        if format == "json":
            return json.dumps(self.to_dict(), indent=1)
        if format not in ("text", "markdown"):
            raise ParmexError(f"Unknown format {format!r}: use text, markdown or json.")
        return {"text": layout.as_text, "markdown": layout.as_markdown}[format](list(self._blocks()))

    def __str__(self) -> str:
        return self.render()


def _for_shortcuts(splits: dict[str, pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    held_out = next((split for split in ("test", "validation") if split in splits), None)
    if "train" in splits and held_out:
        return splits["train"], splits[held_out], f"learnt on train and scored on {held_out}"
    pairs = next(iter(splits.values()))
    half = pairs.groupby("first").ngroup() % 2 == 0
    return pairs[half], pairs[~half], "learnt on half of the first sentences and scored on the rest"


def audit(config: StrPath = "official", *, columns: Mapping[str, Any] | None = None) -> Audit:
    """Look for duplicates, conflicts, leaks and shortcuts, ignoring case and punctuation.

    Args:
        config: A config's name, a folder that `build` wrote, or a file of labelled pairs.
        columns: From a role, such as sentence1 or label, to the name or number of its column, where the name is
            unusual.

    Returns:
        Every check, passed or not.

    Raises:
        ParmexError: The corpus cannot be read, or holds no labelled pairs.
    """
    is_file = config not in CONFIGS and Path(config).is_file()
    loaded = {"all": read_pairs(config, columns)} if is_file else catalog.load_splits(config)
    splits = _with_pair_numbers({split: _keyed(pairs) for split, pairs in loaded.items()})
    findings = [finding for split, pairs in splits.items() for finding in _within(split, pairs)]
    for earlier, later in combinations(splits, 2):
        findings += _between(f"{later}, with {earlier}", splits[earlier], splits[later])
    train, test, shortcuts_on = _for_shortcuts(splits)
    usable = train["label"].nunique() == test["label"].nunique() == 2
    shortcuts, references = try_shortcuts(train, test) if usable else ([], {})
    return Audit(catalog.name_of(config), findings, list(_balance(splits)), shortcuts, references, shortcuts_on)
