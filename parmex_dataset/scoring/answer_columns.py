"""Which column of a prediction file holds the system's answers, when another may hold the gold labels.

A column called `label` can be either, and the column beside it can have any name. So values decide, not names.
"""

import logging
from array import array
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from parmex_files.tables import NAMES, SENTENCES, Table, as_label, as_number, as_text, listed, plain
from parmex_metrics import ParmexError
from parmex_metrics.core import THRESHOLD, Floats, Labels

logger = logging.getLogger("parmex")
GOLD_NAMES = set(NAMES["label"].split())
UNNAMED = ("", "unnamed0", "indexlevel0", "column1")  # pandas' index, or the first column of a file with no header
NEARLY_GOLD = 0.9  # the share of rows from which a column may be another version of the gold labels
RELATED = 0.3  # the correlation with the gold labels from which a column may be a system's answers
Answers = tuple[Labels | None, Floats | None]


def named_answers(table: Table) -> tuple[int | None, int | None]:
    """The places of the label and the probability, going by names."""
    label_at, probability_at = table.find("prediction"), table.find("probability")
    if "probability" in table.chosen and "prediction" not in table.chosen and label_at == probability_at:
        label_at = None
    if label_at is None and probability_at is None:
        # Beside a label, a pipeline's `score` is its confidence in that label, and not the probability of a paraphrase.
        probability_at = table.find("score")
    if label_at is None and probability_at is None:
        table.require("prediction", " A label or a probability will do.")
    return label_at, probability_at


def _separates(values: Floats, labels: Labels) -> bool:
    """Whether some threshold on these values gives these labels."""
    return bool(values[~labels].max(initial=-np.inf) < values[labels].min(initial=np.inf))


def _of_labels(columns: Mapping[int, Floats]) -> list[int]:
    return [place for place, values in columns.items() if np.isin(values, (0, 1)).all()]


def _correlation(values: Floats, gold: Labels) -> float:
    return float(np.corrcoef(values, gold)[0, 1]) if values.std() > 0 and gold.std() > 0 else 0.0


def _may_answer(values: Floats, labels: Labels, gold: Labels) -> bool:
    return bool((values != gold).any()) and not _separates(values, labels) and _correlation(values, gold) > RELATED


def _are_probabilities(values: Floats, gold: Labels) -> bool:
    """Not confidences, which are all high, nor distances, nor the scores of a faultless system with its own cut."""
    own_cut = _separates(values, gold) and ((values >= THRESHOLD) != gold).any()
    return bool(0 <= values.min() < THRESHOLD and values.max() <= 1 and _correlation(values, gold) > 0 and not own_cut)


class Rivals:
    """The other columns that could be answers: those of labels, numbers, or two words."""

    def __init__(self, table: Table) -> None:
        self.table, (self.label_at, self.probability_at) = table, named_answers(table)
        names = [plain(name) for name in table.header]
        self.in_doubt = self.label_at is not None and names[self.label_at] in GOLD_NAMES
        self.in_doubt &= "prediction" not in table.chosen
        self.bare_score = self.label_at is None and not {"probability", "score"} & set(table.chosen)
        self.bare_score &= self.probability_at != table.find("probability")
        roles = ("id", *SENTENCES, "topic", "level", "original_line", "kind")
        described = {name for role in roles for name in NAMES[role].split()} | {*UNNAMED, "task"}
        taken = {self.label_at, *(table.find(role) for role in roles if role in table.chosen)}
        self.others = [n for n, name in enumerate(names) if name not in described and n not in taken]
        self.others = [n for n in self.others if names[n] not in ("goldlabel", "gold", "ytrue")]
        self.values = {n: array("d") for n in self.others if self.in_doubt or self.bare_score}
        self.words: dict[int, dict[str, float]] = {n: {} for n in self.values}
        self.worded = False

    def see(self, row: Sequence[Any]) -> None:
        self.worded = self.worded or (self.label_at is not None and as_number(row[self.label_at]) is None)
        for place in list(self.values):
            cell, words = row[place], self.words[place]
            if (value := as_number(cell)) is None and (value := as_label(cell)) is None:
                value = words.setdefault(as_text(cell), 2.0 + len(words)) if as_text(cell) else np.nan
            self.values[place].append(value)
            if len(words) > 2:
                del self.values[place]

    def _ambiguous(self, places: Sequence[int], cause: str) -> ParmexError:
        names = listed([repr(self.table.header[place]) for place in places])
        return ParmexError(
            f"{self.table.name}: {cause}, so the answers may be in {names}. Name their column with "
            "--column label=NAME or --column probability=NAME."
        )

    def _read_from(self, *places: int | None, why: str = "") -> None:
        used = " and ".join(repr(self.table.header[place]) for place in places if place is not None)
        if why or (len(self.table.header) > 2 and not used.startswith("'label'")) or set(self.values) - set(places):
            self.table.notes.append(f"{self.table.name}: the answers were read from {used}{why}.")

    def settle(self, labels: Labels | None, probabilities: Floats | None, rows: Sequence[int], gold: Labels) -> Answers:
        """The system's own labels and probabilities. `rows` has the file's row for each gold pair."""
        columns = {place: np.array(values)[rows] for place, values in self.values.items()}
        columns = {place: values for place, values in columns.items() if not np.isnan(values).all()}
        if labels is None or not self.in_doubt:
            others = [place for place in _of_labels(columns) if (columns[place] != gold).any()]
            if others and self.bare_score and probabilities is not None and probabilities.min() >= THRESHOLD:
                raise self._ambiguous(others, "its score is never below 0.5, like a confidence in another column")
        elif probabilities is not None and ((probabilities >= THRESHOLD) == labels).all():
            self.values = {}
        elif probabilities is not None and "probability" in self.table.chosen:
            if (labels == gold).all() or not _separates(probabilities, labels):
                self._read_from(self.probability_at)
                return None, probabilities
        elif (found := self._beside(labels, probabilities, columns, gold)) is not None:
            return found
        self._read_from(self.label_at, self.probability_at)
        return labels, probabilities

    def _beside(
        self, labels: Labels, probabilities: Floats | None, columns: dict[int, Floats], gold: Labels
    ) -> Answers | None:
        """The answers that stand beside the label, if that is the gold one."""
        label_at, score_at = self.table.require("prediction"), self.table.find("score")
        name = repr(self.table.header[label_at])
        if self.worded and score_at in columns and columns[score_at].min() >= THRESHOLD:
            del columns[score_at]  # a pipeline's confidence in its label
        if (labels != gold).any():
            related = [place for place, values in columns.items() if _may_answer(values, labels, gold)]
            if related and np.mean(labels == gold) >= NEARLY_GOLD:
                raise self._ambiguous([label_at, *related], f"{name} is close to the gold labels")
            return None
        if not columns:
            if others := listed([repr(self.table.header[place]) for place in self.others]):
                logger.warning(f"{self.table.name}: {name} equals the gold labels. Are the answers in {others}?")
            return None
        varied = {place: values for place, values in columns.items() if np.ptp(values) != 0}
        hard, cause = _of_labels(varied), f"{name} repeats the gold labels"
        if len(hard) == 1:
            self._read_from(hard[0], self.probability_at, why=f", as {cause}")
            return varied[hard[0]] == 1, probabilities
        if len(varied) == 1 and _are_probabilities(values := next(iter(varied.values())), gold):
            self._read_from(*varied, why=f", as {cause}")
            return None, values
        raise self._ambiguous(hard or list(varied or columns), cause)
