"""What a report says: the paper's Tables 6 to 11, and the sentences around them."""

import csv
import io
from collections.abc import Iterable, Sequence

from ..core import LEVELS
from ..support import escaping
from ..support.layout import Block, PrintedTable
from .resampling import ALPHA
from .results import RankedSystem, Results, Scores

__all__ = ["number", "with_interval"]


def number(scores: Scores, measure: str) -> str:
    return f"{scores[measure]:.4f}" if measure in scores else "-"


def _numbers(scores: Scores, measures: Iterable[str]) -> list[str]:
    return [number(scores, measure) for measure in measures]


def interval(scores: Scores, measure: str) -> str:
    bounds = scores.get("intervals", {}).get(measure)
    return f"{bounds[0]:.3f} to {bounds[1]:.3f}" if bounds else ""


def with_interval(scores: Scores, measure: str) -> str:
    bounds = scores.get("intervals", {}).get(measure)
    text = number(scores, measure)
    if bounds:
        text += f" ({bounds[0]:.2f}-{bounds[1]:.2f})"
    return text


def _listed(names: Sequence[str]) -> str:
    parts = [", ".join(names[:-1]), names[-1]]
    return " and ".join(part for part in parts if part)


def conclusion(results: Results) -> str:
    sentences = []
    for name in results.systems:
        rows = [row for row in results.comparisons if row["a"] == name]
        beaten = [row["b"] for row in rows if row["p_adjusted"] < ALPHA]
        tied = [row["b"] for row in rows if row["p_adjusted"] >= ALPHA]
        clauses = []
        if beaten:
            clauses.append(f"is better than {_listed(beaten)}")
        if tied:
            clauses.append(f"cannot be told apart from {_listed(tied)}")
        if clauses:
            sentences.append(f"{name} {', but '.join(clauses)}.")
    if not sentences:
        return ""
    method = f"Paired test of F1, at the {ALPHA:.0%} level after Holm's correction:"
    return " ".join([method, *sentences])


def _ranking_table(results: Results) -> PrintedTable:
    levels = [level for level in LEVELS if f"f1_{level}" in results.measures]
    header = ["#", "System", "F1", "95% interval"]
    header += [level.capitalize() for level in levels]
    rows = []
    for rank, system in enumerate(results.ranking, 1):
        name = f"{system.name} (published)" if system.is_published else system.name
        row = [str(rank), name, number(system.scores, "f1"), interval(system.scores, "f1")]
        row += [number(system.scores, f"f1_{level}") for level in levels]
        rows.append(row)
    return PrintedTable("F1 on the paraphrase class", header, rows, text_columns=2)


def _groups_table(results: Results) -> PrintedTable:
    everyone = {"systems": list(results.systems), "majority_vote_f1": results.majority_vote["f1"], **results.ensemble}
    columns = {
        "best_accuracy": "Best accuracy",
        "mpa": "MPA",
        "cfd": "CFD",
        "cfd_as_published": "CFD as published",
        "majority_vote_f1": "Vote F1",
    }
    rows = []
    for name, group in [("All", everyone), *results.groups.items()]:
        size = len(group["systems"])
        rows.append([f"{name} ({size})", *_numbers(group, columns)])
    return PrintedTable("The systems together", ["Group", *columns.values()], rows)


def _by_system(results: Results, title: str, columns: dict[str, str]) -> PrintedTable:
    rows = []
    for name, scores in results.systems.items():
        if any(measure in scores for measure in columns):
            rows.append([name, *_numbers(scores, columns)])
    return PrintedTable(title, ["System", *columns.values()], rows)


def _by_slice(results: Results, title: str, heading: str, slices: dict[str, str]) -> PrintedTable:
    rows = []
    for measure, name in slices.items():
        if measure in results.measures:
            figures = [with_interval(scores, measure) for scores in results.systems.values()]
            rows.append([name, *figures])
    return PrintedTable(f"{title}, with 95% intervals", [heading, *results.systems], rows)


def _kinds_table(results: Results) -> PrintedTable:
    prefix = "accuracy_kind_"
    rows = []
    for measure in results.measures:
        if measure.startswith(prefix):
            shares = [f"{scores[measure]:.0%}" for scores in results.systems.values()]
            rows.append([measure.removeprefix(prefix), *shares])
    return PrintedTable("Right answers by kind of pair", ["Kind", *results.systems], rows)


def _folds_table(results: Results) -> PrintedTable:
    columns = {"f1_folds_mean": "Mean", "f1_folds_sd": "SD"}
    for measure in results.measures:
        if measure.startswith("f1_fold_"):
            columns[measure] = measure.removeprefix("f1_fold_")
    return _by_system(results, "F1 by fold: the mean, and the standard deviation", columns)


def _thresholds_table(results: Results) -> PrintedTable:
    columns = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
    rows = []
    for choice in results.thresholds:
        threshold = str(choice.get("threshold", "none does"))
        rows.append([choice["system"], choice["aim"], threshold, *_numbers(choice, columns)])
    header = ["System", "Aim", "Threshold", *columns.values()]
    return PrintedTable("Thresholds, chosen on these labels", header, rows, text_columns=2)


def _topics_table(results: Results, measure: str, title: str) -> PrintedTable:
    slices = {f"{measure}_topic_{topic}": topic for topic in results.topics}
    return _by_slice(results, f"{title} by topic", "Topic", slices)


def _tests_table(results: Results) -> PrintedTable:
    columns = {"difference": "F1 difference", "p": "p", "p_adjusted": "p (Holm)"}
    rows = []
    for comparison in results.comparisons:
        systems = f"{comparison['a']} - {comparison['b']}"
        rows.append([systems, *_numbers(comparison, columns)])
    return PrintedTable("Paired randomisation tests", ["Systems", *columns.values()], rows)


def _details(results: Results) -> list[PrintedTable]:
    overall = {
        "precision": "Precision",
        "recall": "Recall",
        "f1_np": "F1 (NP)",
        "accuracy": "Accuracy",
        "macro_f1": "Macro F1",
    }
    ranked = {"roc_auc": "ROC AUC", "average_precision": "Average precision", "calibration_error": "Calibration error"}
    levels = {f"f1_{level}": level for level in LEVELS}
    tables = [
        _by_system(results, "Other measures", overall),
        _by_system(results, "Measures of the probabilities", ranked),
        _by_slice(results, "F1 by level", "Level", levels),
        _topics_table(results, "f1", "F1"),
    ]
    for measure, level in levels.items():
        tables.append(_topics_table(results, measure, f"{level.capitalize()}-level F1"))
    tables.append(_tests_table(results))
    return tables


def blocks(results: Results, brief: bool) -> list[Block]:
    content: list[Block] = [f"Warning: {warning}" for warning in results.warnings]
    content.append("{config}, {split}: {pairs:,} pairs, {paraphrases:,} of them paraphrases.".format(**results.data))
    content.append(_ranking_table(results))
    if results.models:
        models = "; ".join(f"{name} uses {model}" for name, model in results.models.items())
        content.append(f"Models: {models}.")
    if results.ensemble:
        content += [_groups_table(results), conclusion(results)]

    tables = [_folds_table(results), _thresholds_table(results), _kinds_table(results)]
    if not brief:
        tables += _details(results)
    content += [table for table in tables if table.rows]

    content += results.notes
    content.append("Intervals and tests resample {groups:,} groups, one for each {grouped_by}.".format(**results.data))
    content.append(f"Signature: {results.signature}")
    return content


def _threshold_columns(results: Results, name: str) -> Scores:
    columns = {}
    for choice in results.thresholds:
        if choice["system"] != name:
            continue
        aim = choice["aim"].lower().replace(" ", "_")
        for key, value in choice.items():
            if key not in ("system", "aim"):
                columns[f"{key}_at_{aim}"] = value
    return columns


def _csv_row(results: Results, system: RankedSystem) -> Scores:
    row: Scores = {"system": system.name, "source": "published" if system.is_published else "scored"}
    row |= {measure: value for measure, value in system.scores.items() if measure != "intervals"}
    for measure, (lower, upper) in system.scores.get("intervals", {}).items():
        row[f"lower_{measure}"] = lower
        row[f"upper_{measure}"] = upper
    if not system.is_published:
        row |= _threshold_columns(results, system.name)
        row["model"] = results.models.get(system.name, "")
        row |= results.ensemble
        row["signature"] = results.signature
        row["notes"] = " ".join(results.warnings + results.notes)
    return row


def _csv_cell(value: object) -> str:
    return escaping.spreadsheet(escaping.terminal(str(value)))


def as_csv(results: Results) -> str:
    """A row for each system, with every measure and the two ends of every interval."""
    rows = [_csv_row(results, system) for system in results.ranking]
    header: list[str] = []
    for row in sorted(rows, key=len, reverse=True):  # the fullest row sets the order of the columns
        listed = set(header)
        header += [column for column in row if column not in listed]

    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(_csv_cell(column) for column in header)
    for row in rows:
        writer.writerow(_csv_cell(row.get(column, "")) for column in header)
    return output.getvalue().rstrip("\n")
