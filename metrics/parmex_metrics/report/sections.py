"""What a report says: the paper's Tables 6 to 11, and the sentences around them."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..core import LEVELS
from ..support import escaping
from ..support.layout import Block, Table
from .resampling import ALPHA

if TYPE_CHECKING:
    from .report import Report

Scores = dict[str, Any]


def number(scores: Scores, measure: str) -> str:
    return f"{scores[measure]:.4f}" if measure in scores else "-"


def interval(scores: Scores, measure: str) -> str:
    bounds = scores.get("intervals", {}).get(measure)
    return f"{bounds[0]:.3f} to {bounds[1]:.3f}" if bounds else ""


def with_interval(scores: Scores, measure: str) -> str:
    bounds = scores.get("intervals", {}).get(measure)
    return number(scores, measure) + (f" ({bounds[0]:.2f}-{bounds[1]:.2f})" if bounds else "")


def ranking(report: Report) -> list[tuple[str, Scores, bool]]:
    """Our systems and any published ones by falling F1, each with whether it is published."""
    rows = [(name, scores, False) for name, scores in report.systems.items()]
    rows += [(name, scores, True) for name, scores in report.published.items()]
    return sorted(rows, key=lambda row: -row[1]["f1"])


def topics(report: Report) -> list[str]:
    prefix = "f1_topic_"
    return [name.removeprefix(prefix) for name in next(iter(report.systems.values())) if name.startswith(prefix)]


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def conclusion(report: Report) -> str:
    sentences = []
    for name in report.systems:
        rows = [row for row in report.comparisons if row["a"] == name]
        beaten = [row["b"] for row in rows if row["p_adjusted"] < ALPHA]
        level = [row["b"] for row in rows if row["p_adjusted"] >= ALPHA]
        clauses = [f"is better than {_listed(beaten)}"] if beaten else []
        clauses += [f"cannot be told apart from {_listed(level)}"] if level else []
        if clauses:
            sentences.append(f"{name} {', but '.join(clauses)}.")
    method = f"Paired test of F1, at the {ALPHA:.0%} level after Holm's correction:"
    return " ".join([method, *sentences]) if sentences else ""


def _ranking_table(report: Report) -> Table:
    levels = [level for level in LEVELS if f"f1_{level}" in next(iter(report.systems.values()))]
    rows = [
        [str(rank), f"{name} (published)" if is_published else name, number(scores, "f1"), interval(scores, "f1")]
        + [number(scores, f"f1_{level}") for level in levels]
        for rank, (name, scores, is_published) in enumerate(ranking(report), 1)
    ]
    header = ["#", "System", "F1", "95% interval", *(level.capitalize() for level in levels)]
    return Table("F1 on the paraphrase class", header, rows, text_columns=2)


def _groups_table(report: Report) -> Table:
    everyone = {"systems": list(report.systems), "majority_vote_f1": report.majority_vote["f1"], **report.ensemble}
    columns = {"best_accuracy": "Best accuracy", "mpa": "MPA", "cfd": "CFD", "cfd_as_published": "CFD as published"}
    columns |= {"majority_vote_f1": "Vote F1"}
    rows = [
        [f"{name} ({len(group['systems'])})", *(number(group, measure) for measure in columns)]
        for name, group in [("All", everyone), *report.groups.items()]
    ]
    return Table("The systems together", ["Group", *columns.values()], rows)


def _by_system(report: Report, title: str, columns: dict[str, str]) -> Table:
    rows = [
        [name, *(number(scores, measure) for measure in columns)]
        for name, scores in report.systems.items()
        if any(measure in scores for measure in columns)
    ]
    return Table(title, ["System", *columns.values()], rows)


def _by_slice(report: Report, title: str, heading: str, slices: dict[str, str]) -> Table:
    rows = [
        [name, *(with_interval(scores, measure) for scores in report.systems.values())]
        for measure, name in slices.items()
        if measure in next(iter(report.systems.values()))
    ]
    return Table(f"{title}, with 95% intervals", [heading, *report.systems], rows)


def _by_kind(report: Report) -> list[Table]:
    prefix, systems = "accuracy_kind_", report.systems.values()
    kinds = [measure for measure in next(iter(systems)) if measure.startswith(prefix)]
    rows = [[measure.removeprefix(prefix), *(f"{scores[measure]:.0%}" for scores in systems)] for measure in kinds]
    return [Table("Right answers by kind of pair", ["Kind", *report.systems], rows)] if rows else []


def _details(report: Report) -> list[Table]:
    overall = {"precision": "Precision", "recall": "Recall", "f1_np": "F1 (NP)", "accuracy": "Accuracy"}
    ranked = {"roc_auc": "ROC AUC", "average_precision": "Average precision", "calibration_error": "Calibration error"}
    tables = [
        _by_system(report, "Other measures", overall | {"macro_f1": "Macro F1"}),
        _by_system(report, "Measures of the probabilities", ranked),
        _by_slice(report, "F1 by level", "Level", {f"f1_{level}": level for level in LEVELS}),
    ]
    for prefix, title in [("f1", "F1"), *((f"f1_{level}", f"{level.capitalize()}-level F1") for level in LEVELS)]:
        slices = {f"{prefix}_topic_{topic}": topic for topic in topics(report)}
        tables.append(_by_slice(report, f"{title} by topic", "Topic", slices))
    tests = [
        [f"{row['a']} - {row['b']}", *(number(row, measure) for measure in ("difference", "p", "p_adjusted"))]
        for row in report.comparisons
    ]
    tables.append(Table("Paired randomisation tests", ["Systems", "F1 difference", "p", "p (Holm)"], tests))
    return [table for table in tables if table.rows]


def blocks(report: Report, brief: bool) -> list[Block]:
    data = "{config}, {split}: {pairs:,} pairs, {paraphrases:,} of them paraphrases.".format(**report.data)
    method = "Intervals and tests resample {groups:,} groups, one for each {grouped_by}.".format(**report.data)
    content: list[Block] = [*(f"Warning: {warning}" for warning in report.warnings), data, _ranking_table(report)]
    if report.models:
        content.append("Models: " + "; ".join(f"{name} uses {model}" for name, model in report.models.items()) + ".")
    if report.ensemble:
        content += [_groups_table(report), conclusion(report)]
    details = [] if brief else _details(report)
    return [*content, *_by_kind(report), *details, *report.notes, method, f"Signature: {report.signature}"]


def as_csv(report: Report) -> str:
    """A row for each system, with every measure and the two ends of every interval."""
    rows = []
    for name, scores, is_published in ranking(report):
        row: Scores = {"system": name, "source": "published" if is_published else "scored"}
        row |= {measure: value for measure, value in scores.items() if measure != "intervals"}
        for measure, (lower, upper) in scores.get("intervals", {}).items():
            row |= {f"lower_{measure}": lower, f"upper_{measure}": upper}
        if not is_published:
            row |= {"model": report.models.get(name, ""), **report.ensemble, "signature": report.signature}
            row |= {"notes": " ".join(report.warnings + report.notes)}
        rows.append(row)
    header = list(dict.fromkeys(key for row in sorted(rows, key=len, reverse=True) for key in row))
    output = io.StringIO()
    lines = [header, *([row.get(key, "") for key in header] for row in rows)]
    cells = ([escaping.spreadsheet(escaping.terminal(str(cell))) for cell in line] for line in lines)
    csv.writer(output, lineterminator="\n").writerows(cells)
    return output.getvalue().rstrip("\n")
