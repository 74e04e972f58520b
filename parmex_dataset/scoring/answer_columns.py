"""Which column of a prediction file holds the system's answers, when another may hold the gold labels.

A column called `label` can be either, and the column beside it can have any name. So values decide, not names.
"""

from array import array
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from parmex_files.tables import NAMES, SENTENCES, Table, as_label, as_number, as_text, listed, plain
from parmex_metrics import ParmexError
from parmex_metrics.core import THRESHOLD, Floats, Labels

GOLD_NAMES = set(NAMES["label"].split())
UNNAMED = ("", "unnamed0", "indexlevel0", "column1")  # pandas' index, or the first column of a file with no header
NEARLY_GOLD = 0.9  # the share of rows from which a column may be another version of the gold labels
RELATED = 0.3  # the correlation with the gold labels from which a column may be a system's answers


class Answers(NamedTuple):
    labels: Labels | None
    probabilities: Floats | None


def named_answers(table: Table) -> tuple[int | None, int | None]:
    """The places of the label and the probability, going by names."""
    label_at = table.find("prediction")
    probability_at = table.find("probability")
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
    highest_negative = values[~labels].max(initial=-np.inf)
    lowest_positive = values[labels].min(initial=np.inf)
    return bool(highest_negative < lowest_positive)


def _of_labels(columns: Mapping[int, Floats]) -> list[int]:
    return [place for place, values in columns.items() if np.isin(values, (0, 1)).all()]


def _correlation(values: Floats, gold: Labels) -> float:
    if values.std() > 0 and gold.std() > 0:
        return float(np.corrcoef(values, gold)[0, 1])
    return 0.0


def _may_answer(values: Floats, labels: Labels, gold: Labels) -> bool:
    if (values == gold).all() or _separates(values, labels):
        return False
    return _correlation(values, gold) > RELATED


def _are_probabilities(values: Floats, gold: Labels) -> bool:
    """Not confidences, which are all high, nor distances, nor the scores of a faultless system with its own cut."""
    cuts_elsewhere = _separates(values, gold) and ((values >= THRESHOLD) != gold).any()
    in_range = 0 <= values.min() < THRESHOLD and values.max() <= 1
    return bool(in_range and _correlation(values, gold) > 0 and not cuts_elsewhere)


def _unexplained_places(table: Table, label_at: int | None) -> list[int]:
    """The columns that neither hold the label nor describe the pair."""
    explained_names = {*UNNAMED, "task", "goldlabel", "gold", "ytrue"}
    taken = {label_at}
    for role in ("id", *SENTENCES, "topic", "level", "original_line", "kind"):
        explained_names.update(NAMES[role].split())
        if role in table.chosen:
            taken.add(table.find(role))
    places = []
    for place, name in enumerate(table.header):
        if plain(name) not in explained_names and place not in taken:
            places.append(place)
    return places


def _as_value(cell: Any, word_codes: dict[str, float]) -> float:
    """A number for any cell. A new word is added to `word_codes`, from 2 up so that it cannot pass for a label."""
    number = as_number(cell)
    if number is not None:
        return number
    label = as_label(cell)
    if label is not None:
        return label
    word = as_text(cell)
    if not word:
        return np.nan
    return word_codes.setdefault(word, 2.0 + len(word_codes))


class Rivals:
    """The other columns that could be answers: those of labels, numbers, or two words."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.label_at, self.probability_at = named_answers(table)
        has_gold_name = self.label_at is not None and plain(table.header[self.label_at]) in GOLD_NAMES
        self.in_doubt = has_gold_name and "prediction" not in table.chosen
        is_score = self.probability_at != table.find("probability")
        was_chosen = "probability" in table.chosen or "score" in table.chosen
        self.bare_score = self.label_at is None and is_score and not was_chosen
        self.places = _unexplained_places(table, self.label_at)
        watched = self.places if self.in_doubt or self.bare_score else []
        self.values = {place: array("d") for place in watched}
        self.word_codes: dict[int, dict[str, float]] = {place: {} for place in watched}
        self.worded = False

    def see(self, row: Sequence[Any]) -> None:
        if not self.worded and self.label_at is not None:
            self.worded = as_number(row[self.label_at]) is None
        for place in list(self.values):
            word_codes = self.word_codes[place]
            self.values[place].append(_as_value(row[place], word_codes))
            if len(word_codes) > 2:
                del self.values[place]

    def _names(self, places: Sequence[int]) -> str:
        return listed([repr(self.table.header[place]) for place in places])

    def _ambiguous(self, places: Sequence[int], cause: str) -> ParmexError:
        names = self._names(places)
        return ParmexError(
            f"{self.table.name}: {cause}, so the answers may be in {names}. Name their column with "
            "--column label=NAME or --column probability=NAME."
        )

    def _read_from(self, *places: int | None, why: str = "") -> None:
        used = " and ".join(repr(self.table.header[place]) for place in places if place is not None)
        is_obvious = len(self.table.header) <= 2 or used.startswith("'label'")
        passed_over = set(self.values) - set(places)
        if why or not is_obvious or passed_over:
            self.table.notes.append(f"{self.table.name}: the answers were read from {used}{why}.")

    def settle(self, labels: Labels | None, probabilities: Floats | None, rows: Sequence[int], gold: Labels) -> Answers:
        """The system's own labels and probabilities. `rows` has the file's row for each gold pair."""
        columns = {place: np.array(values)[rows] for place, values in self.values.items()}
        columns = {place: values for place, values in columns.items() if not np.isnan(values).all()}
        if labels is None or not self.in_doubt:
            suspects = [place for place in _of_labels(columns) if (columns[place] != gold).any()]
            if suspects and self.bare_score and probabilities is not None and probabilities.min() >= THRESHOLD:
                raise self._ambiguous(suspects, "its score is never below 0.5, like a confidence in another column")
        elif probabilities is not None and ((probabilities >= THRESHOLD) == labels).all():
            self.values = {}
        elif probabilities is not None and "probability" in self.table.chosen:
            if (labels == gold).all() or not _separates(probabilities, labels):
                self._read_from(self.probability_at)
                return Answers(None, probabilities)
        else:
            answers = self._beside(labels, probabilities, columns, gold)
            if answers is not None:
                return answers
        self._read_from(self.label_at, self.probability_at)
        return Answers(labels, probabilities)

    def _beside(
        self, labels: Labels, probabilities: Floats | None, columns: dict[int, Floats], gold: Labels
    ) -> Answers | None:
        """The answers that stand beside the label, if that is the gold one."""
        label_at = self.table.require("prediction")
        score_at = self.table.find("score")
        name = repr(self.table.header[label_at])
        if self.worded and score_at in columns and columns[score_at].min() >= THRESHOLD:
            del columns[score_at]  # a pipeline's confidence in its label
        if (labels != gold).any():
            related = [place for place, values in columns.items() if _may_answer(values, labels, gold)]
            if related and np.mean(labels == gold) >= NEARLY_GOLD:
                raise self._ambiguous([label_at, *related], f"{name} is close to the gold labels")
            return None
        if not columns:
            if self.places:  # free text, such as a chat model's replies
                raise self._ambiguous([label_at, *self.places], f"{name} repeats the gold labels")
            return None
        varied = {place: values for place, values in columns.items() if np.ptp(values) != 0}
        label_places = _of_labels(varied)
        cause = f"{name} repeats the gold labels"
        if len(label_places) == 1:
            place = label_places[0]
            self._read_from(place, self.probability_at, why=f", as {cause}")
            return Answers(varied[place] == 1, probabilities)
        if len(varied) == 1:
            place = next(iter(varied))
            if _are_probabilities(varied[place], gold):
                self._read_from(place, why=f", as {cause}")
                return Answers(None, varied[place])
        suspects = label_places or list(varied) or list(columns)
        raise self._ambiguous(suspects, cause)
