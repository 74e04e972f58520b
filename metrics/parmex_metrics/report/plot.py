"""A report as a picture."""

from pathlib import Path
from typing import Any

import numpy as np

from ..core import LEVELS, ParmexError
from ..support import escaping, extras, files
from .results import Results

__all__ = ["check"]

SUFFIXES = (".png", ".svg", ".pdf")
OURS = "#0b5cad"
THEIRS = "#767676"
MAX_TOPICS = 12
ROW_INCHES = 0.28
CURVE_ROWS = 13
LINE_COLOURS = 10  # in matplotlib's cycle
LINE_STYLES = ("-", "--", ":")


def check(path: Path) -> None:
    extras.require("A plot", "plot")
    if path.suffix.lower() not in SUFFIXES:
        raise ParmexError(f"A plot cannot be saved as {path}: end the name with {', '.join(SUFFIXES)}.")
    files.check_file(path)


def _label(name: str) -> str:
    text = escaping.terminal(name)
    return text if len(text) <= 44 else f"{text[:21]}…{text[-22:]}"


def _draw_ranking(axes: Any, results: Results) -> None:
    ranking = results.ranking
    names = []
    colours = []
    for y, system in enumerate(ranking):
        name = _label(system.name)
        colour = OURS
        marker = "o"
        if system.is_published:
            name += " (published)"
            colour = THEIRS
            marker = "D"
        names.append(name)
        colours.append(colour)

        f1 = system.scores["f1"]
        axes.plot(f1, y, marker, color=colour, markersize=5)
        bounds = system.scores.get("intervals", {}).get("f1")
        if bounds:
            axes.plot(bounds, [y, y], color=colour, linewidth=2)
        axes.text(1.01, y, f"{f1:.4f}", transform=axes.get_yaxis_transform(), va="center", color=colour, fontsize=9)

    axes.set_yticks(range(len(ranking)), names)
    for label, colour in zip(axes.get_yticklabels(), colours):
        label.set_color(colour)
    axes.set_ylim(len(ranking) - 0.5, -0.5)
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
    rows = []
    for scores in results.systems.values():
        rows.append([scores[measure] for measure in slices])
    values = np.array(rows)
    lowest = min(0.5, values.min())
    axes.imshow(values, cmap="Blues", vmin=lowest, vmax=1, aspect="auto")
    for (y, x), value in np.ndenumerate(values):
        colour = "white" if value > 0.6 + 0.4 * lowest else "black"
        axes.text(x, y, f"{value:.2f}", ha="center", va="center", color=colour, fontsize=8)
    slice_names = [_label(name) for name in slices.values()]
    system_names = [_label(name) for name in results.systems]
    axes.set_xticks(range(len(slices)), slice_names, rotation=40, ha="right", fontsize=8)
    axes.set_yticks(range(len(values)), system_names)
    title = "F1 by topic and level"
    if len(results.topics) > MAX_TOPICS:
        title += f" (the first {MAX_TOPICS} topics)"
    axes.set_title(title, loc="left")
    axes.spines[:].set_visible(False)


def _draw_curves(axes: Any, results: Results) -> None:
    lines = []
    for place, (name, curve) in enumerate(results.curves.items()):
        colour = f"C{place}"
        style = LINE_STYLES[place // LINE_COLOURS % len(LINE_STYLES)]
        recall = [0, *curve.recall]
        precision = [curve.precision[0], *curve.precision]
        lines += axes.plot(recall, precision, style, drawstyle="steps-pre")
        scores = results.systems[name]
        axes.plot(scores["recall"], scores["precision"], "o", color=colour)
        for row in results.thresholds:
            if row["system"] == name and "threshold" in row:
                axes.plot(row["recall"], row["precision"], "x", color=colour, markersize=8)
    names = [_label(name) for name in results.curves]
    axes.legend(lines, names, loc="lower left", fontsize=8, frameon=False)
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.01))
    axes.grid(color="#e6e6e6")
    title = "Precision against recall: a dot is as scored"
    if results.thresholds:
        title += ", a cross is chosen on these labels"
    axes.set_title(title, loc="left")
    axes.spines[:].set_visible(False)


def draw(results: Results, path: Path) -> None:
    check(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    slices = _slices(results)
    panel_rows: list[float] = [len(results.ranking) + 1]
    if slices:
        panel_rows.append(len(results.systems) + 0.5)
    if results.curves:
        panel_rows.append(CURVE_ROWS)
    width = max(9, 3 + 0.38 * len(slices))
    height = ROW_INCHES * sum(panel_rows) + 1.2 * len(panel_rows)
    with rc_context({"text.parse_math": False, "text.usetex": False}):
        figure = Figure(figsize=(width, height), layout="constrained")
        axes = figure.subplots(len(panel_rows), squeeze=False, height_ratios=panel_rows)[:, 0]
        _draw_ranking(axes[0], results)
        if slices:
            _draw_slices(axes[1], results, slices)
        if results.curves:
            _draw_curves(axes[-1], results)
        figure.supxlabel(escaping.terminal(results.signature), fontsize=7, color=THEIRS)
        with files.atomic_file(path) as target:
            figure.savefig(target, dpi=130, format=path.suffix[1:].lower())
