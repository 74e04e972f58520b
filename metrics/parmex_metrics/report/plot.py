"""A report as a picture."""

from pathlib import Path
from typing import Any

import numpy as np

from ..core import LEVELS, ParmexError
from ..support import escaping, extras, files
from .results import Results

__all__ = ["check"]

SUFFIXES = (".png", ".svg", ".pdf")
OURS, THEIRS = "#0b5cad", "#767676"
MAX_TOPICS = 12
ROW_INCHES = 0.28
CURVE_ROWS = 13


def check(path: Path) -> None:
    extras.require("A plot", "plot")
    if path.suffix.lower() not in SUFFIXES:
        raise ParmexError(f"A plot cannot be saved as {path}: end the name with {', '.join(SUFFIXES)}.")
    files.check_file(path)


def _label(name: str) -> str:
    text = escaping.terminal(name)
    return text if len(text) <= 44 else f"{text[:21]}…{text[-22:]}"


def _draw_ranking(axes: Any, results: Results) -> None:
    rows = results.ranking
    for y, (_, scores, is_published) in enumerate(rows):
        colour = THEIRS if is_published else OURS
        axes.plot(scores["f1"], y, "D" if is_published else "o", color=colour, markersize=5)
        if bounds := scores.get("intervals", {}).get("f1"):
            axes.plot(bounds, [y, y], color=colour, linewidth=2)
        place = axes.get_yaxis_transform()
        axes.text(1.01, y, f"{scores['f1']:.4f}", transform=place, va="center", color=colour, fontsize=9)
    axes.set_yticks(range(len(rows)), [_label(name) + (" (published)" if theirs else "") for name, _, theirs in rows])
    for label, (_, _, is_published) in zip(axes.get_yticklabels(), rows):
        label.set_color(THEIRS if is_published else OURS)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.grid(color="#e6e6e6")
    axes.set_title(_label("F1 and 95% interval: {config}, {split}".format(**results.data)), loc="left")
    axes.spines[:].set_visible(False)


def _slices(results: Results) -> dict[str, str]:
    topics = results.topics[:MAX_TOPICS]
    slices = {f"f1_topic_{topic}": topic for topic in topics}
    for level in LEVELS:
        slices[f"f1_{level}"] = f"{level}: all"
        slices |= {f"f1_{level}_topic_{topic}": f"{level}: {topic}" for topic in topics}
    return {measure: name for measure, name in slices.items() if measure in results.measures}


def _draw_slices(axes: Any, results: Results, slices: dict[str, str]) -> None:
    values = np.array([[scores[measure] for measure in slices] for scores in results.systems.values()])
    lowest = min(0.5, values.min())
    axes.imshow(values, cmap="Blues", vmin=lowest, vmax=1, aspect="auto")
    for (y, x), value in np.ndenumerate(values):
        colour = "white" if value > 0.6 + 0.4 * lowest else "black"
        axes.text(x, y, f"{value:.2f}", ha="center", va="center", color=colour, fontsize=8)
    axes.set_xticks(range(len(slices)), map(_label, slices.values()), rotation=40, ha="right", fontsize=8)
    axes.set_yticks(range(len(values)), map(_label, results.systems))
    cut = f" (the first {MAX_TOPICS} topics)" if len(results.topics) > MAX_TOPICS else ""
    axes.set_title(f"F1 by topic and level{cut}", loc="left")
    axes.spines[:].set_visible(False)


def _draw_curves(axes: Any, results: Results) -> None:
    lines = []
    for place, (name, curve) in enumerate(results.curves.items()):
        style = ("-", "--", ":")[place // 10 % 3]  # there are ten colours
        lines += axes.plot([0, *curve.recall], [curve.precision[0], *curve.precision], style, drawstyle="steps-pre")
        axes.plot(*(results.systems[name][side] for side in ("recall", "precision")), "o", color=f"C{place}")
        for row in results.thresholds:
            if row["system"] == name and "threshold" in row:
                axes.plot(row["recall"], row["precision"], "x", color=f"C{place}", markersize=8)
    axes.legend(lines, list(map(_label, results.curves)), loc="lower left", fontsize=8, frameon=False)
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.01))
    axes.grid(color="#e6e6e6")
    marks = "a dot is as scored" + ", a cross is chosen on these labels" * bool(results.thresholds)
    axes.set_title(f"Precision against recall: {marks}", loc="left")
    axes.spines[:].set_visible(False)


def draw(results: Results, path: Path) -> None:
    check(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    slices = _slices(results)
    rows = [len(results.ranking) + 1] + ([len(results.systems) + 0.5] if slices else [])
    rows += [CURVE_ROWS] if results.curves else []
    size = (max(9, 3 + 0.38 * len(slices)), ROW_INCHES * sum(rows) + 1.2 * len(rows))
    with rc_context({"text.parse_math": False, "text.usetex": False}):
        figure = Figure(figsize=size, layout="constrained")
        axes = figure.subplots(len(rows), squeeze=False, height_ratios=rows)[:, 0]
        _draw_ranking(axes[0], results)
        if slices:
            _draw_slices(axes[1], results, slices)
        if results.curves:
            _draw_curves(axes[-1], results)
        figure.supxlabel(escaping.terminal(results.signature), fontsize=7, color=THEIRS)
        with files.atomic_file(path) as target:
            figure.savefig(target, dpi=130, format=path.suffix[1:].lower())
