"""The standings of one config, computed afresh from its entries' predictions."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from parmex_metrics import Report, core
from parmex_metrics.report import RESAMPLES, published, related_groups, resampling, revision

from .entries import OURS, TRACKS, Entry

# Our version of each of the paper's systems: whose it is and, if it is fine-tuned, the model that its recipe names.
VERSIONS = {
    "beto": ("BETO baseline", "BETO", "bert-base-spanish-wwm"),
    "tage": ("NLP-CIC-TAGE", "BERTIN", "bertin"),
    "gan-bert": ("Thang CIC", "mBERT", "bert-base-multilingual"),
    "uc3m": ("UC3M-DEEPNLP", "BERT-MRPC", "mrpc"),
    "tu-par": ("Tü-Par", "", ""),
    "abu": ("Abu", "", ""),
    "frscic": ("FRSCIC", "", ""),
}


@dataclass
class Row:
    name: str
    scores: dict[str, Any]
    entry: Entry | None = None  # a published result has none
    errors: str = ""  # a 1 for each pair that it gets wrong
    signature: str = ""
    rank: int = 0
    standing: str = ""  # against the best entry of its track: best, tied, worse; for a published one, inside
    p_adjusted: float | None = None

    @property
    def is_winner(self) -> bool:
        return not self.entry and self.scores["f1"] == max(own["f1"] for own in published.scores().values())

    @property
    def version_of(self) -> str:
        is_ours = self.entry and (OURS / self.entry.path).is_file()
        return VERSIONS[self.name][0] if is_ours and self.name in VERSIONS else ""

    @property
    def stands_in_for(self) -> str:
        if not self.entry or not self.version_of:
            return ""
        _, model, in_its_id = VERSIONS[self.name]
        return "" if in_its_id in self.entry.model else model


@dataclass
class Board:
    config: str
    revision: str
    pairs: int
    topics: list[str]
    tracks: dict[str, list[Row]] = field(default_factory=dict)
    ensemble: dict[str, float] = field(default_factory=dict)  # of the entries of the first track

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.tracks.values() for row in rows]


def _mark_standings(rows: list[Row], answers: dict[str, core.Labels], test: pd.DataFrame) -> None:
    best, *others = (row for row in rows if row.entry)
    labels, (groups, _) = test["label"].to_numpy(bool), related_groups(test)
    tests = [
        resampling.randomisation_test(labels, answers[best.name], answers[row.name], groups, RESAMPLES, 0)
        for row in others
    ]
    best.standing = "best"
    for row, p in zip(others, resampling.holm(tests)):
        row.standing, row.p_adjusted = "worse" if p < resampling.ALPHA else "tied", p
    # The teams' predictions were never published, so no paired test is possible for them.
    lower, upper = best.scores["intervals"]["f1"]
    for row in rows:
        if not row.entry and lower <= row.scores["f1"] <= upper:
            row.standing = "inside"


def board(config: str, entries: list[Entry], test: pd.DataFrame) -> Board:
    labels = test["label"].to_numpy(bool)
    result = Board(config, revision(test), len(test), sorted(set(test["topic"][labels])) if "topic" in test else [])
    for track in TRACKS:
        rows, answers = [], {}
        for entry in (entry for entry in entries if entry.track == track):
            predictions = entry.predictions(test)
            report = Report({entry.name: predictions}, test, config=config, split="test")
            answers[entry.name] = predictions.labels
            errors = "".join(np.where(predictions.labels == labels, "0", "1"))
            rows.append(Row(entry.name, report.systems[entry.name], entry, errors, report.signature))
        if track == TRACKS[0] and config == "official" and result.revision == published.REVISION:
            rows += [Row(name, scores) for name, scores in published.scores().items()]
        if track == TRACKS[0] and len(answers) > 1:
            result.ensemble = core.ensemble(labels, np.stack(list(answers.values()), axis=1))
        rows.sort(key=lambda row: -row.scores["f1"])
        for row in rows:
            row.rank = 1 + sum(other.scores["f1"] > row.scores["f1"] for other in rows)
        if answers:
            _mark_standings(rows, answers, test)
        if rows:
            result.tracks[track] = rows
    return result
