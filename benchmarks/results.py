"""The tables of docs/results.md, computed from the predictions stored as parmex's own leaderboard entries."""

import re
import sys
from pathlib import Path

from parmex_hub import entries
from parmex_metrics import Report
from parmex_metrics.report import published
from parmex_metrics.report.sections import interval, number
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
# The paper's Table 7: each group's systems, MPA and CFD as printed.
GROUPS = {
    "Teams with a paper": (list(TEAMS)[:6], "0.9915", "0.0341"),
    "Transformers": (["tage", "gan-bert", "uc3m"], "0.9847", "0.0331"),
    "Traditional": (["tu-par", "abu", "frscic"], "0.9883", "0.0373"),
}


def tables():
    tests = {}
    stored = entries.read_entries([entries.OURS], tests)
    for config in ("official", "leak_free"):
        answers = {entry.name: entry.predictions(tests[config]) for entry in stored if entry.config == config}
        groups = {name: members for name, (members, *_) in GROUPS.items()} if config == "official" else {}
        report = Report(answers, tests[config], config=config, split="test", groups=groups)
        header, rows = ["System", "Model used", "F1", "95% interval", "Low", "High", "High, 95% interval"], []
        for name, scores in report.systems.items():
            row = [
                name,
                " + ".join(model.rpartition("/")[2] for model in report.models.get(name, "none").split(" + ")),
                number(scores, "f1"),
                interval(scores, "f1"),
            ]
            row += [number(scores, "f1_low"), number(scores, "f1_high"), interval(scores, "f1_high")]
            team = report.published.get(TEAMS.get(name), {})
            rows.append(row + ([TEAMS.get(name, "-"), number(team, "f1"), number(team, "f1_high")] if groups else []))
        blocks = [layout.PrintedTable("", header + (["Team", "Its F1", "Its high"] if groups else []), rows, 2)]
        if groups:
            rows = [
                [name, *(number(report.groups[name], m) for m in ("mpa", "cfd", "cfd_as_published")), *printed]
                for name, (_, *printed) in GROUPS.items()
            ]
            blocks.append(
                layout.PrintedTable("", ["Group", "MPA", "CFD", "CFD as published", "Paper's MPA", "Paper's CFD"], rows)
            )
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
