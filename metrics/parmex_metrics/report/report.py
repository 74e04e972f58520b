"""One report on any number of systems: scores, intervals, tests, and what they were measured on."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import core
from ..core import Floats, Labels, ParmexError
from ..support import files, layout
from ..version import __version__
from . import breakdowns, paper, plot, published, resampling, sections, thresholds
from .frames import as_frame, related_groups, revision
from .results import Results

RESAMPLES = 10_000
MAX_RESAMPLES = 1_000_000
FEW_GROUPS = 20
FORMATS = {".txt": "text", ".json": "json", ".csv": "csv", ".md": "markdown", ".tex": "latex", ".html": "html"}


@dataclass(frozen=True)
class Predictions:
    """One system's answers, in the order of the references.

    Args:
        labels: 0 or 1, NP or P, for each pair. Without them, the probabilities are cut.
        probabilities: A number from 0 to 1 for each pair.
        model: The pretrained model behind the system, shown beside its scores.
    """

    labels: Any = None
    probabilities: Any = None
    model: str | None = None


def as_probabilities(values: Any, name: str) -> Floats:
    array = core.as_array(values, f"the probabilities of {name}")
    if array.dtype.kind not in "biuf" or array.ndim != 1 or not ((array >= 0) & (array <= 1)).all():
        raise ParmexError(f"The probabilities of {name} must be one number from 0 to 1 for each pair, and not NaN.")
    return array.astype(np.float64)


class Report:
    """The scores of one or many systems, with intervals and paired tests.

    Args:
        predictions: From each system's name to its labels, probabilities or `Predictions`.
        references: Labels, or a Dataset or DataFrame with `label` and, optionally, `topic`, `level` and sentences.
            With a column `fold`, each fold's F1 is given too, with their mean and standard deviation.
        threshold: Where to cut probabilities, even for a system that also gives labels.
        resamples: The number of draws for each interval and test.
        seed: Of those draws.
        groups: From a name to systems that get their own MPA, CFD and vote.
        config: The corpus's name, for the signature.
        split: The split's name, for the signature.
        warnings: Sentences to show above the tables.
        notes: Sentences to show below them.
        best_threshold: Also give each system's threshold with the best F1 on these references.
        precision: Also give its threshold with the most recall at this precision or more.

    Attributes:
        systems: Each system's measures and their `intervals`, by falling F1.
        comparisons: For every two systems: `a`, `b`, `difference`, `p` and `p_adjusted`.
        ensemble: MPA and CFD, if there are several systems.
        thresholds: Any that were asked for: `system`, `aim`, `threshold`, `precision`, `recall` and `f1`.
        signature: The data and the options that gave these numbers.

    Raises:
        ParmexError: A label or probability is not valid, the lengths differ, or an option is out of range.
    """

    def __init__(
        self,
        predictions: Mapping[str, Any],
        references: Any,
        *,
        threshold: float | None = None,
        resamples: int = RESAMPLES,
        seed: int = 0,
        groups: Mapping[str, Sequence[str]] | None = None,
        config: str = "custom",
        split: str = "all",
        warnings: Sequence[str] = (),
        notes: Sequence[str] = (),
        best_threshold: bool = False,
        precision: float | None = None,
    ) -> None:
        _check_options(predictions, {"threshold": threshold, "precision": precision}, resamples, seed, groups or {})
        predictions = {name.item() if isinstance(name, np.generic) else name: own for name, own in predictions.items()}
        self._pairs = as_frame(references)
        self._gold = core.as_gold(self._pairs)
        self._pairs = self._pairs.assign(label=self._gold.labels.astype(int))
        self._related, rule = related_groups(self._pairs)
        self._resamples, self._seed = resamples, seed
        self.warnings, self.notes = list(warnings), list(notes)
        self._labels: dict[str, Labels] = {}
        self._probabilities: dict[str, Floats] = {}
        self.models: dict[str, str] = {}
        for name, answers in predictions.items():
            self._read(name, answers, threshold)

        scored = {name: self._scores(labels, self._probabilities.get(name)) for name, labels in self._labels.items()}
        self.systems = dict(sorted(scored.items(), key=lambda item: -item[1]["f1"]))
        self.comparisons = self._compare()
        several = len(self.systems) > 1
        self.ensemble = core.ensemble(self._gold.labels, self._matrix(list(self.systems))) if several else {}
        self.majority_vote = self._vote(list(self.systems)) if several else {}
        self.groups = {name: self._group(members) for name, members in (groups or {}).items()}
        self.thresholds = self._thresholds(best_threshold, precision) if best_threshold or precision is not None else []

        self.revision = revision(self._pairs)
        self.published = published.scores() if self.revision == published.REVISION else {}
        count = int(self._related.max()) + 1
        self.data: dict[str, Any] = {"config": config, "split": split, "pairs": len(self._pairs)}
        self.data |= {"paraphrases": int(self._gold.labels.sum()), "groups": count, "grouped_by": rule}
        if not self.data["paraphrases"]:
            self.warnings.append("No gold pair is a paraphrase, so every F1 is 0. Go by accuracy.")
        if count < FEW_GROUPS:
            self.notes.append(f"With only {count} groups, the intervals are likely to be too narrow.")
        cut = core.THRESHOLD if threshold is None else threshold
        as_cut = all(np.array_equal(p >= cut, self._labels[name]) for name, p in self._probabilities.items())
        self.signature = (
            f"data:{self.revision} config:{config} split:{split} threshold:{cut if as_cut else 'own-labels'} "
            f"resamples:{resamples} seed:{seed} version:{__version__}"
        )

    def _read(self, name: str, answers: Any, threshold: float | None) -> None:
        if not isinstance(answers, Predictions):
            array = core.as_array(answers, f"the predictions of {name}")
            fractional = array.dtype.kind == "f" and not np.isin(array, (0, 1)).all()
            answers = Predictions(probabilities=array) if fractional else Predictions(labels=array)
        labels = answers.labels
        if answers.probabilities is not None:
            self._probabilities[name] = as_probabilities(answers.probabilities, name)
            if len(self._probabilities[name]) != len(self._pairs):
                raise ParmexError(f"{name} has {len(answers.probabilities)} predictions for {len(self._pairs)} pairs.")
            if labels is None or threshold is not None:
                cut = core.THRESHOLD if threshold is None else threshold
                labels = self._probabilities[name] >= cut
                self.notes.append(f"{name}: probabilities were cut at {cut}; that or more is a paraphrase.")
        elif threshold is not None:
            self.notes.append(f"{name}: it has no probabilities to cut, so its labels stand.")
        try:
            self._labels[name] = core.as_predictions(labels, self._gold)
        except ParmexError as error:
            raise ParmexError(f"{name}: {error}") from None
        if self._labels[name].ndim != 1:
            raise ParmexError(f"{name}: give one label for each pair.")
        if answers.model:
            self.models[name] = answers.model

    def _scores(self, labels: Labels, probabilities: Floats | None = None) -> dict[str, Any]:
        scores = core.measures(core.count(self._gold, labels), self._gold.topics)
        if probabilities is not None:
            scores |= core.probability_measures(self._gold.labels, probabilities)
        intervals = resampling.intervals(self._gold, labels, self._related, self._resamples, self._seed)
        scores |= breakdowns.by_kind(self._pairs, labels) | breakdowns.by_fold(self._pairs, labels)
        return {**scores, "intervals": intervals}

    def _curves(self) -> dict[str, thresholds.Curve]:
        known = [name for name in self.systems if name in self._probabilities]
        return {name: thresholds.curve(self._gold.labels, self._probabilities[name]) for name in known}

    def _thresholds(self, best_f1: bool, precision: float | None) -> list[dict[str, Any]]:
        if not self._probabilities or not self._gold.labels.any():
            raise ParmexError("A threshold can be chosen only from probabilities, and on labels with a paraphrase.")
        curves = self._curves()
        self.notes += [f"{name} has no probabilities, so no threshold." for name in self.systems if name not in curves]
        self.notes.append(thresholds.CHOSEN_HERE)
        return [
            {"system": name} | row for name in curves for row in thresholds.choose(curves[name], best_f1, precision)
        ]

    def _compare(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        for a, b in combinations(self.systems, 2):
            answers = self._labels[a], self._labels[b]
            p = resampling.randomisation_test(self._gold.labels, *answers, self._related, self._resamples, self._seed)
            rows.append({"a": a, "b": b, "difference": self.systems[a]["f1"] - self.systems[b]["f1"], "p": p})
        return [row | {"p_adjusted": p} for row, p in zip(rows, resampling.holm([row["p"] for row in rows]))]

    def _matrix(self, names: Sequence[str]) -> Labels:
        return np.stack([self._labels[name] for name in names], axis=1)

    def _vote(self, names: Sequence[str]) -> dict[str, Any]:
        return self._scores(core.majority_vote(self._matrix(names)))

    def _group(self, names: Sequence[str]) -> dict[str, Any]:
        measures = core.ensemble(self._gold.labels, self._matrix(names))
        return {"systems": list(names), **measures, "majority_vote_f1": self._vote(names)["f1"]}

    def errors(self, system: str | None = None) -> pd.DataFrame:
        """The pairs that a system gets wrong, the most confident first.

        Args:
            system: Its name. By default, each system in turn.

        Returns:
            The references' rows, with `system`, `gold_label`, `label` and `probability`.

        Raises:
            ParmexError: There is no such system.
        """
        if system is None:
            return pd.concat([self.errors(name) for name in self.systems], ignore_index=True)
        if system not in self.systems:
            raise ParmexError(f"There is no system {system!r}. There are: {', '.join(map(str, self.systems))}.")
        rows = self._failed_by([system])
        rows.insert(0, "system", system)
        return rows

    def shared_errors(self) -> pd.DataFrame:
        """The pairs that every system gets wrong. Wrong gold labels gather here.

        Returns:
            The references' rows, with `gold_label`, `label` and the mean `probability`, the most confident first.
        """
        return self._failed_by(list(self.systems))

    def _failed_by(self, names: list[str]) -> pd.DataFrame:
        gold = self._gold.labels
        known = [self._probabilities[name] for name in names if name in self._probabilities]
        rows = self._pairs.rename(columns={"label": "gold_label"}).drop(columns="system", errors="ignore")
        rows = rows.assign(label=(~gold).astype(int), probability=np.mean(known, axis=0) if known else np.nan)
        rows = rows[(self._matrix(names) != gold[:, None]).all(axis=1)]
        confidence = (rows["probability"] - rows["gold_label"]).abs()
        return rows.loc[confidence.sort_values(ascending=False, kind="stable").index].reset_index(drop=True)

    def _results(self, with_curves: bool = False) -> Results:
        """With names as text: users name systems by their seeds or epochs too."""
        facts = {field.name: getattr(self, field.name) for field in fields(Results) if field.name != "curves"}
        facts["curves"] = self._curves() if with_curves else {}
        for part in ("systems", "models", "groups", "curves"):
            facts[part] = {str(name): value for name, value in facts[part].items()}
        facts["comparisons"] = [row | {"a": str(row["a"]), "b": str(row["b"])} for row in self.comparisons]
        facts["thresholds"] = [row | {"system": str(row["system"])} for row in self.thresholds]
        return Results(**facts)

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data.

        Returns:
            What the format json holds: `signature`, `data`, `systems`, `comparisons` and the rest.
        """
        optional = ("ensemble", "majority_vote", "groups", "thresholds", "models", "published", "warnings", "notes")
        content: dict[str, Any] = {"signature": self.signature, "data": self.data, "systems": self.systems}
        content |= {"comparisons": self.comparisons, "conclusion": sections.conclusion(self._results())}
        return content | {name: getattr(self, name) for name in optional if getattr(self, name)}

    def render(self, format: str = "text", *, brief: bool = False, label: str = paper.LABEL) -> str:
        """The report as text.

        Args:
            format: text, json, csv, markdown, latex or html; or latex-table, for one table with the best figures bold.
            brief: Leave out the detailed tables.
            label: What a paper refers to latex-table's table by.

        Returns:
            The text, with users' names escaped for that format.

        Raises:
            ParmexError: The format is unknown, or LaTeX would not take the label.
        """
        if format == "json":
            return json.dumps(self.to_dict(), indent=1, allow_nan=False, default=str)
        if format == "csv":
            return sections.as_csv(self._results())
        if format == "latex-table":
            return paper.as_table(self._results(), label)
        layouts = {"text": layout.as_text, "markdown": layout.as_markdown, "latex": layout.as_latex}
        if format not in FORMATS.values():
            raise ParmexError(f"Unknown format {format!r}: use {', '.join(FORMATS.values())} or latex-table.")
        return layouts.get(format, layout.as_html)(sections.blocks(self._results(), brief))

    def save(self, path: files.StrPath) -> None:
        """Write the report to a file.

        Args:
            path: Its ending gives the format: .txt, .json, .csv, .md, .tex or .html.

        Raises:
            ParmexError: The ending is another, or the file cannot be written.
        """
        if Path(path).suffix.lower() not in FORMATS:
            raise ParmexError(f"A report cannot be saved as {path}: end the name with {', '.join(FORMATS)}.")
        with files.atomic_file(path) as target:
            target.write_text(self.render(FORMATS[Path(path).suffix.lower()]) + "\n", encoding="utf-8")

    def plot(self, path: files.StrPath) -> None:
        """Draw the ranking, F1 by topic and level and, given probabilities, precision against recall.

        Args:
            path: A file that ends with .png, .svg or .pdf.

        Raises:
            ParmexError: The ending is another, the file cannot be written, or the extra `plot` is missing.
        """
        plot.draw(self._results(with_curves=True), Path(path))

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return self.render(brief=True)

    def _repr_html_(self) -> str:
        return self.render("html")


def _check_options(
    systems: Mapping[str, Any],
    shares: Mapping[str, float | None],
    resamples: int,
    seed: int,
    groups: Mapping[str, Sequence[str]],
) -> None:
    if not isinstance(systems, Mapping) or not systems:
        raise ParmexError("Give the predictions as a dictionary from each system's name to its labels.")
    if len(set(map(str, systems))) < len(systems):
        raise ParmexError("Two systems have names that are written alike. Rename one.")
    for name, share in shares.items():
        if share is not None:
            core.check_share(name, share)
    if not 100 <= resamples <= MAX_RESAMPLES:
        raise ParmexError(f"The number of resamples must be from 100 to {MAX_RESAMPLES:,}, not {resamples:,}.")
    if seed < 0:
        raise ParmexError(f"The seed cannot be negative, and is {seed}.")
    for group, members in groups.items():
        if unknown := [name for name in members if name not in systems]:
            raise ParmexError(
                f"Group {group!r} names {unknown[0]!r}, but the systems are: {', '.join(map(str, systems))}."
            )
        if len(set(members)) < max(2, len(members)):
            raise ParmexError(f"Group {group!r} needs two or more different systems: a single system has no CFD.")
