"""The tables of docs/results.md, computed from the predictions stored as parmex's own leaderboard entries."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

from parmex_hub import entries
from parmex_metrics import Report
from parmex_metrics.report import published
from parmex_metrics.report.sections import number
from parmex_metrics.support import layout

PAGE = Path(__file__).parents[1] / "docs" / "results.md"
TEAMS = {
    "tage": "NLP-CIC-TAGE",
    "tu-par": "Tü-Par",
    "gan-bert": "Thang CIC",
    "abu": "Abu",
    "frscic": "FRSCIC",
    "uc3m": "UC3M-DEEPNLP",
    "beto": published.BASELINE,
}


class PaperGroup(NamedTuple):
    """A row of the paper's Table 7, with its scores as printed."""

    systems: list[str]
    mpa: str
    cfd: str


GROUPS = {
    "Teams with a paper": PaperGroup(list(TEAMS)[:6], "0.9915", "0.0341"),
    "Transformers": PaperGroup(["tage", "gan-bert", "uc3m"], "0.9847", "0.0331"),
    "Traditional": PaperGroup(["tu-par", "abu", "frscic"], "0.9883", "0.0373"),
}


def without_owners(models):
    return " + ".join(model.split("/")[-1] for model in models.split(" + "))


def with_interval(scores, measure):
    lower, upper = scores["intervals"][measure]
    return f"{number(scores, measure)} ({lower:.3f}–{upper:.3f})"


def systems_table(report, with_teams):
    header = ["System", "Model used", "F1", "Low", "High"]
    if with_teams:
        header += ["Team", "Its F1", "Its high"]
    rows = []
    for name, scores in report.systems.items():
        row = [
            name,
            without_owners(report.models.get(name, "none")),
            with_interval(scores, "f1"),
            number(scores, "f1_low"),
            with_interval(scores, "f1_high"),
        ]
        if with_teams:
            team_scores = report.published.get(TEAMS.get(name), {})
            row += [TEAMS.get(name, "-"), number(team_scores, "f1"), number(team_scores, "f1_high")]
        rows.append(row)
    return layout.PrintedTable("", header, rows, 2)


def groups_table(report):
    header = ["Group", "MPA", "CFD", "CFD as published", "Paper's MPA", "Paper's CFD"]
    rows = []
    for name, group in GROUPS.items():
        ours = [number(report.groups[name], metric) for metric in ("mpa", "cfd", "cfd_as_published")]
        rows.append([name, *ours, group.mpa, group.cfd])
    return layout.PrintedTable("", header, rows)


def tables():
    tests = {}
    stored = entries.read_entries([entries.OURS], tests)
    for config in ("official", "leak_free"):
        is_official = config == "official"
        answers = {entry.name: entry.predictions(tests[config]) for entry in stored if entry.config == config}
        groups = {}
        if is_official:
            groups = {name: group.systems for name, group in GROUPS.items()}
        report = Report(answers, tests[config], config=config, split="test", groups=groups)
        blocks = [systems_table(report, with_teams=is_official)]
        if is_official:
            blocks.append(groups_table(report))
        yield config, f"{layout.as_markdown(blocks)}\n\nSignature: `{report.signature}`"


if __name__ == "__main__":
    old = new = PAGE.read_text(encoding="utf-8")
    for config, table in tables():
        before, _, after = re.split(rf"(?s)(?<=<!-- {config} -->\n)(.*?)(?=<!-- end -->)", new, maxsplit=1)
        new = f"{before}{table}\n{after}"
    if "--check" not in sys.argv:
        PAGE.write_text(new, encoding="utf-8")
    elif new != old:
        sys.exit("docs/results.md is out of date: run `make results`.")
    print("docs/results.md is up to date.")
