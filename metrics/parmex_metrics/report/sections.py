"""What a report says: the paper's Tables 6 to 11, and the sentences around them."""

import csv
import io
from collections.abc import Sequence

from ..core import LEVELS
from ..support import escaping
from ..support.layout import Block, PrintedTable
from .resampling import ALPHA
from .results import Results, Scores

__all__ = ["number", "with_interval"]


def number(scores: Scores, measure: str) -> str:
    return f"{scores[measure]:.4f}" if measure in scores else "-"


def interval(scores: Scores, measure: str) -> str:
    bounds = scores.get("intervals", {}).get(measure)
    return f"{bounds[0]:.3f} to {bounds[1]:.3f}" if bounds else ""


def with_interval(scores: Scores, measure: str) -> str:
    bounds = scores.get("intervals", {}).get(measure)
    return number(scores, measure) + (f" ({bounds[0]:.2f}-{bounds[1]:.2f})" if bounds else "")


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def conclusion(results: Results) -> str:
    sentences = []
    for name in results.systems:
        rows = [row for row in results.comparisons if row["a"] == name]
        beaten = [row["b"] for row in rows if row["p_adjusted"] < ALPHA]
        level = [row["b"] for row in rows if row["p_adjusted"] >= ALPHA]
        clauses = [f"is better than {_listed(beaten)}"] if beaten else []
        clauses += [f"cannot be told apart from {_listed(level)}"] if level else []
        if clauses:
            sentences.append(f"{name} {', but '.join(clauses)}.")
    method = f"Paired test of F1, at the {ALPHA:.0%} level after Holm's correction:"
    return " ".join([method, *sentences]) if sentences else ""


def _ranking_table(results: Results) -> PrintedTable:
    levels = [level for level in LEVELS if f"f1_{level}" in results.measures]
    rows = [
        [str(rank), f"{name} (published)" if is_published else name, number(scores, "f1"), interval(scores, "f1")]
        + [number(scores, f"f1_{level}") for level in levels]
        for rank, (name, scores, is_published) in enumerate(results.ranking, 1)
    ]
    header = ["#", "System", "F1", "95% interval", *(level.capitalize() for level in levels)]
    return PrintedTable("F1 on the paraphrase class", header, rows, text_columns=2)


def _groups_table(results: Results) -> PrintedTable:
    everyone = {"systems": list(results.systems), "majority_vote_f1": results.majority_vote["f1"], **results.ensemble}
    columns = {"best_accuracy": "Best accuracy", "mpa": "MPA", "cfd": "CFD", "cfd_as_published": "CFD as published"}
    columns |= {"majority_vote_f1": "Vote F1"}
    rows = [
        [f"{name} ({len(group['systems'])})", *(number(group, measure) for measure in columns)]
        for name, group in [("All", everyone), *results.groups.items()]
    ]
    return PrintedTable("The systems together", ["Group", *columns.values()], rows)


def _by_system(results: Results, title: str, columns: dict[str, str]) -> PrintedTable:
    rows = [
        [name, *(number(scores, measure) for measure in columns)]
        for name, scores in results.systems.items()
        if any(measure in scores for measure in columns)
    ]
    return PrintedTable(title, ["System", *columns.values()], rows)


def _by_slice(results: Results, title: str, heading: str, slices: dict[str, str]) -> PrintedTable:
    rows = [
        [name, *(with_interval(scores, measure) for scores in results.systems.values())]
        for measure, name in slices.items()
        if measure in results.measures
    ]
    return PrintedTable(f"{title}, with 95% intervals", [heading, *results.systems], rows)


def _by_kind(results: Results) -> list[PrintedTable]:
    prefix, systems = "accuracy_kind_", results.systems.values()
    kinds = [measure for measure in results.measures if measure.startswith(prefix)]
    rows = [[measure.removeprefix(prefix), *(f"{scores[measure]:.0%}" for scores in systems)] for measure in kinds]
    return [PrintedTable("Right answers by kind of pair", ["Kind", *results.systems], rows)] if rows else []


def _by_fold(results: Results) -> list[PrintedTable]:
    folds = {name: name.removeprefix("f1_fold_") for name in results.measures if name.startswith("f1_fold_")}
    columns = {"f1_folds_mean": "Mean", "f1_folds_sd": "SD", **folds}
    return [_by_system(results, "F1 by fold: the mean, and the standard deviation", columns)] if folds else []


def _thresholds(results: Results) -> list[PrintedTable]:
    measures = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
    rows = [
        [row["system"], row["aim"], str(row.get("threshold", "none does")), *(number(row, name) for name in measures)]
        for row in results.thresholds
    ]
    header = ["System", "Aim", "Threshold", *measures.values()]
    return [PrintedTable("Thresholds, chosen on these labels", header, rows, text_columns=2)] if rows else []


def _details(results: Results) -> list[PrintedTable]:
    overall = {"precision": "Precision", "recall": "Recall", "f1_np": "F1 (NP)", "accuracy": "Accuracy"}
    ranked = {"roc_auc": "ROC AUC", "average_precision": "Average precision", "calibration_error": "Calibration error"}
    tables = [
        _by_system(results, "Other measures", overall | {"macro_f1": "Macro F1"}),
        _by_system(results, "Measures of the probabilities", ranked),
        _by_slice(results, "F1 by level", "Level", {f"f1_{level}": level for level in LEVELS}),
    ]
    for prefix, title in [("f1", "F1"), *((f"f1_{level}", f"{level.capitalize()}-level F1") for level in LEVELS)]:
        slices = {f"{prefix}_topic_{topic}": topic for topic in results.topics}
        tables.append(_by_slice(results, f"{title} by topic", "Topic", slices))
    tests = [
        [f"{row['a']} - {row['b']}", *(number(row, measure) for measure in ("difference", "p", "p_adjusted"))]
        for row in results.comparisons
    ]
    tables.append(PrintedTable("Paired randomisation tests", ["Systems", "F1 difference", "p", "p (Holm)"], tests))
    return [table for table in tables if table.rows]


def blocks(results: Results, brief: bool) -> list[Block]:
    data = "{config}, {split}: {pairs:,} pairs, {paraphrases:,} of them paraphrases.".format(**results.data)
    method = "Intervals and tests resample {groups:,} groups, one for each {grouped_by}.".format(**results.data)
    content: list[Block] = [*(f"Warning: {warning}" for warning in results.warnings), data, _ranking_table(results)]
    if results.models:
        content.append("Models: " + "; ".join(f"{name} uses {model}" for name, model in results.models.items()) + ".")
    if results.ensemble:
        content += [_groups_table(results), conclusion(results)]
    content += [*_by_fold(results), *_thresholds(results), *_by_kind(results), *([] if brief else _details(results))]
    return [*content, *results.notes, method, f"Signature: {results.signature}"]


def as_csv(results: Results) -> str:
    """A row for each system, with every measure and the two ends of every interval."""
    rows = []
    for name, scores, is_published in results.ranking:
        row: Scores = {"system": name, "source": "published" if is_published else "scored"}
        row |= {measure: value for measure, value in scores.items() if measure != "intervals"}
        for measure, (lower, upper) in scores.get("intervals", {}).items():
            row |= {f"lower_{measure}": lower, f"upper_{measure}": upper}
        if not is_published:
            for chosen in (own for own in results.thresholds if own["system"] == name):
                aim = chosen["aim"].lower().replace(" ", "_")
                row |= {f"{key}_at_{aim}": value for key, value in chosen.items() if key not in ("system", "aim")}
            row |= {"model": results.models.get(name, ""), **results.ensemble, "signature": results.signature}
            row |= {"notes": " ".join(results.warnings + results.notes)}
        rows.append(row)
    header = list(dict.fromkeys(key for row in sorted(rows, key=len, reverse=True) for key in row))
    output = io.StringIO()
    lines = [header, *([row.get(key, "") for key in header] for row in rows)]
    cells = ([escaping.spreadsheet(escaping.terminal(str(cell))) for cell in line] for line in lines)
    csv.writer(output, lineterminator="\n").writerows(cells)
    return output.getvalue().rstrip("\n")
