"""A report as one LaTeX table, for a paper."""

import re
from collections import defaultdict

from ..core import LEVELS, ParmexError
from ..support import escaping
from .results import RankedSystem, Results
from .sections import interval, number

__all__ = ["LABEL", "check_label"]

LABEL = "tab:parmex"
PUBLISHED = r"$^\dagger$"


def _caption(results: Results) -> str:
    what = "F1 on the paraphrase class: {config}, {split} ({pairs:,} pairs). The best figure of each column is bold."
    systems_of_model = defaultdict(list)
    for name, model in results.models.items():
        systems_of_model[model].append(name)
    models = [f"Model of {', '.join(names)}: {model}." for model, names in systems_of_model.items()]
    sentences = [what.format(**results.data), *models, *results.warnings]
    caption = escaping.latex(" ".join(sentences))
    if results.published:
        caption += f" {PUBLISHED}As published."
    return caption


def check_label(label: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9:._-]+", label):
        raise ParmexError(f"A LaTeX label holds only letters, digits and : . _ -, and {label!r} has more.")


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _system_line(system: RankedSystem, best_figures: dict[str, str]) -> str:
    name = "{" + escaping.latex(system.name) + "}"
    if system.is_published:
        name += PUBLISHED
    cells = [name]
    for measure, best in best_figures.items():
        figure = number(system.scores, measure)
        cells.append(rf"\textbf{{{figure}}}" if figure == best else figure)
    cells.append(interval(system.scores, "f1") or "-")
    return _line(cells)


def as_table(results: Results, label: str) -> str:
    check_label(label)
    columns = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
    for level in LEVELS:
        if f"f1_{level}" in results.measures:
            columns[f"f1_{level}"] = level.capitalize()

    # As text, so that figures which print alike are bold alike.
    best_figures = {}
    for measure in columns:
        best_figures[measure] = max(number(system.scores, measure) for system in results.ranking)

    header = ["System", *columns.values(), r"95\% CI of F1"]
    body = [_system_line(system, best_figures) for system in results.ranking]
    alignment = "l" + "r" * (len(header) - 1)
    lines = [
        f"% {escaping.terminal(results.signature)}",
        r"\begin{table}[htbp]",
        r"\centering\small",
        r"\setlength{\tabcolsep}{3pt}",  # so that it fits the text of a plain article
        rf"\caption{{{_caption(results)}}}",
        rf"\label{{{label}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\hline",
        _line(header),
        r"\hline",
        *body,
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines)
