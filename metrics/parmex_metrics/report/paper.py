"""A report as one LaTeX table, for a paper."""

import re
from collections import defaultdict

from ..core import LEVELS, ParmexError
from ..support import escaping
from .results import Results
from .sections import interval, number

__all__ = ["LABEL", "check_label"]

LABEL = "tab:parmex"
PUBLISHED = r"$^\dagger$"


def _caption(results: Results) -> str:
    what = "F1 on the paraphrase class: {config}, {split} ({pairs:,} pairs). The best figure of each column is bold."
    users = defaultdict(list)
    for name, model in results.models.items():
        users[model].append(name)
    models = [f"Model of {', '.join(names)}: {model}." for model, names in users.items()]
    text = escaping.latex(" ".join([what.format(**results.data), *models, *results.warnings]))
    return text + f" {PUBLISHED}As published." * bool(results.published)


def check_label(label: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9:._-]+", label):
        raise ParmexError(f"A LaTeX label holds only letters, digits and : . _ -, and {label!r} has more.")


def as_table(results: Results, label: str) -> str:
    check_label(label)
    columns = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
    columns |= {f"f1_{level}": level.capitalize() for level in LEVELS if f"f1_{level}" in results.measures}
    # As text, so that figures which print alike are bold alike.
    best = {measure: max(number(scores, measure) for _, scores, _ in results.ranking) for measure in columns}
    header, rows = ["System", *columns.values(), r"95\% CI of F1"], []
    for name, scores, is_published in results.ranking:
        cells = [rf"\textbf{{{top}}}" if (own := number(scores, m)) == top else own for m, top in best.items()]
        rows.append([f"{{{escaping.latex(name)}}}" + PUBLISHED * is_published, *cells, interval(scores, "f1") or "-"])
    head, *body = (" & ".join(row) + r" \\" for row in [header, *rows])
    lines = [f"% {escaping.terminal(results.signature)}", r"\begin{table}[htbp]", r"\centering\small"]
    lines += [r"\setlength{\tabcolsep}{3pt}"]  # so that it fits the text of a plain article
    lines += [rf"\caption{{{_caption(results)}}}", rf"\label{{{label}}}"]
    lines += [rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}", r"\hline", head, r"\hline", *body, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}", r"\end{table}"])
