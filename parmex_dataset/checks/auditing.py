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
SHORTCUT_MEASURES = {"f1": "F1", "f1_high": "F1 high", "roc_auc": "AUC", "roc_auc_high": "AUC high"}


@dataclass(frozen=True)
class AuditFinding:
    check: str
    where: str
    count: int
    ids: list[Any]  # of the first rows concerned
    examples: list[dict[str, Any]]


def _keyed(pairs: pd.DataFrame) -> pd.DataFrame:
    keys = {sentence: identity(sentence) for sentence in {*pairs["sentence1"], *pairs["sentence2"]}}
    first = pairs["sentence1"].map(keys)
    second = pairs["sentence2"].map(keys)
    ids = pairs["id"] if "id" in pairs else np.arange(1, len(pairs) + 1)
    return pairs.assign(id=ids, key1=first, key2=second)


def _with_pair_numbers(splits: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Number each pair, the same in either order and in every split."""
    keys = []
    for pairs in splits.values():
        keys += [pairs["key1"], pairs["key2"]]
    sentences = pd.Index(pd.concat(keys).unique())
    numbered = {}
    for split, pairs in splits.items():
        first = sentences.get_indexer(pairs["key1"])
        second = sentences.get_indexer(pairs["key2"])
        pair = np.minimum(first, second) * len(sentences) + np.maximum(first, second)
        numbered[split] = pairs.assign(first=first, second=second, pair=pair)
    return numbered


def _finding(check: str, where: str, rows: pd.DataFrame, count: int | None = None) -> AuditFinding:
    if count is None:
        count = len(rows)
    ids = rows["id"].head(MAX_IDS).tolist()
    examples = rows.head(EXAMPLES)[["id", "sentence1", "sentence2", "label"]].to_dict("records")
    return AuditFinding(check, where, count, ids, examples)


def _within(split: str, pairs: pd.DataFrame) -> Iterator[AuditFinding]:
    repeated = pairs.duplicated(["first", "second"])
    yield _finding("duplicate pairs", split, pairs[repeated])
    yield _finding("swapped pairs", split, pairs[pairs.duplicated("pair") & ~repeated])
    conflicts = pairs[pairs.groupby("pair")["label"].transform("nunique") > 1]
    yield _finding("conflicting labels", split, conflicts.sort_values("pair"), conflicts["pair"].nunique())
    identical = pairs["first"] == pairs["second"]
    yield _finding("identical yet labelled NP", split, pairs[identical & (pairs["label"] == 0)])


def _between(where: str, earlier: pd.DataFrame, later: pd.DataFrame) -> Iterator[AuditFinding]:
    yield _finding("shared pairs", where, later[later["pair"].isin(earlier["pair"])])
    # One number stands for a pair together with its label.
    earlier_labelled = 2 * earlier["pair"] + earlier["label"]
    later_with_opposite_label = 2 * later["pair"] + 1 - later["label"]
    flipped = later_with_opposite_label.isin(earlier_labelled)
    yield _finding("conflicting labels", where, later[flipped])
    known = np.union1d(earlier["first"], earlier["second"])
    shared = np.intersect1d(known, np.union1d(later["first"], later["second"]))
    either = later["first"].isin(known) | later["second"].isin(known)
    yield _finding("shared sentences", where, later[either], len(shared))
    for number, side in enumerate(("first", "second"), 1):
        yield _finding(f"rows with a shared sentence{number}", where, later[later[side].isin(earlier[side])])


def _counts(split: str, topic: Any, pairs: pd.DataFrame) -> dict[str, Any]:
    counts = {"split": split, "topic": topic, "pairs": len(pairs), "paraphrases": int(pairs["label"].sum())}
    if "level" in pairs:
        for level in ("low", "high"):
            counts[level] = int((pairs["level"] == level).sum())
    return counts


def _balance(splits: Mapping[str, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    for split, pairs in splits.items():
        yield _counts(split, "all", pairs)
        if "topic" in pairs:
            for topic, rows in pairs.groupby("topic"):
                yield _counts(split, topic, rows)


def _balance_table(balance: list[dict[str, Any]]) -> layout.PrintedTable:
    columns = list(balance[0])
    rows = []
    for counts in balance:
        cells = [str(counts[column]) for column in columns]
        share = counts["paraphrases"] / counts["pairs"]
        rows.append([*cells, f"{share:.0%}"])
    header = [column.capitalize() for column in columns]
    return layout.PrintedTable("Balance", [*header, "Share"], rows, 2)


def _shortcut_row(name: str, scores: dict[str, float], works: str) -> list[str]:
    cells = [sections.number(scores, measure) for measure in SHORTCUT_MEASURES]
    return [name, *cells, works]


def _examples_table(finding: AuditFinding) -> layout.PrintedTable:
    rows = []
    for example in finding.examples:
        rows.append([str(example["id"]), example["sentence1"][:90], example["sentence2"][:90], str(example["label"])])
    title = f"Examples of {finding.check} ({finding.where})"
    return layout.PrintedTable(title, ["Id", "sentence1", "sentence2", "P"], rows, 4)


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
    findings: list[AuditFinding]
    balance: list[dict[str, Any]]
    shortcuts: list[Shortcut]
    references: dict[str, dict[str, float]]
    shortcuts_on: str

    @property
    def problems(self) -> list[str]:
        """The names of the checks that failed."""
        checks = dict.fromkeys(finding.check for finding in self.findings if finding.count)
        shortcuts = [f"the shortcut '{shortcut.name}'" for shortcut in self.shortcuts if shortcut.works]
        return [*checks, *shortcuts]

    def to_dict(self) -> dict[str, Any]:
        """The audit as plain data.

        Returns:
            Its fields, and `problems`.
        """
        return asdict(self) | {"problems": self.problems}

    def _shortcuts_table(self) -> layout.PrintedTable:
        rows = []
        for shortcut in self.shortcuts:
            rows.append(_shortcut_row(shortcut.name, shortcut.scores, "yes" if shortcut.works else "no"))
        for name, scores in self.references.items():
            rows.append(_shortcut_row(f"({name})", scores, ""))
        header = ["Shortcut", *SHORTCUT_MEASURES.values(), "Works"]
        return layout.PrintedTable(f"Shortcuts, {self.shortcuts_on}", header, rows)

    def _blocks(self) -> Iterator[layout.Block]:
        if self.problems:
            yield f"Audit of {self.corpus}: found {'; '.join(self.problems)}."
        else:
            yield f"Audit of {self.corpus}: clean."
        failed = [finding for finding in self.findings if finding.count]
        if failed:
            rows = [[finding.check, finding.where, f"{finding.count:,}"] for finding in failed]
            yield layout.PrintedTable("Duplicates, conflicts and leaks", ["Check", "Where", "Count"], rows, 2)
        else:
            yield "No pair is repeated, swapped or labelled both ways, and no sentence is in two splits."
        yield _balance_table(self.balance)
        if self.shortcuts:
            yield self._shortcuts_table()
            yield "Chance is an AUC of 0.5. The closest partner works if it beats the cosine judged pair by pair."
        else:
            yield "Shortcuts were not tried: they need both labels in the pairs to learn from and in those to judge."
        last_of_each_check = {finding.check: finding for finding in failed}
        for finding in last_of_each_check.values():
            if not finding.check.startswith("rows with"):
                yield _examples_table(finding)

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
        if format == "text":
            return layout.as_text(list(self._blocks()))
        if format == "markdown":
            return layout.as_markdown(list(self._blocks()))
        raise ParmexError(f"Unknown format {format!r}: use text, markdown or json.")

    def __str__(self) -> str:
        return self.render()


def _for_shortcuts(splits: dict[str, pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    for held_out in ("test", "validation"):
        if "train" in splits and held_out in splits:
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
    findings: list[AuditFinding] = []
    for split, pairs in splits.items():
        findings += _within(split, pairs)
    for earlier, later in combinations(splits, 2):
        findings += _between(f"{later}, with {earlier}", splits[earlier], splits[later])
    train, test, shortcuts_on = _for_shortcuts(splits)
    shortcuts: list[Shortcut] = []
    references: dict[str, dict[str, float]] = {}
    if train["label"].nunique() == test["label"].nunique() == 2:
        shortcuts, references = try_shortcuts(train, test)
    return Audit(catalog.name_of(config), findings, list(_balance(splits)), shortcuts, references, shortcuts_on)
