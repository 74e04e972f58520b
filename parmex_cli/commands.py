"""A function for each command: one call into the packages, and printing. Each imports only what it needs."""

import logging
import os
from pathlib import Path
from typing import Any

from parmex_metrics import ParmexError, Report
from parmex_metrics.core import THRESHOLD
from parmex_metrics.report import paper
from parmex_metrics.report import plot as plotting
from parmex_metrics.support import files, layout

logger = logging.getLogger("parmex")
DOCUMENTS_SHOWN = 10


def _say(text: object) -> None:
    if os.environ.get("RANK", "0") == "0":  # under torchrun, one process speaks
        print(text)


def _check_report(format: str, label: str | None, plot: str | None) -> None:
    if label is not None:
        if format != "latex-table":
            raise ParmexError("--label is for --format latex-table.")
        paper.check_label(label)
    if plot:
        plotting.check(Path(plot))


def _show(report: Report, format: str, label: str | None, plot: str | None, brief: bool) -> None:
    _say(report.render(format, brief=brief, label=label or paper.LABEL))
    if plot:
        report.plot(plot)


def _check_tables(outputs: list[str | None], inputs: list[str | None]) -> None:
    from parmex_files import tables

    named = [path for path in outputs if path]
    if len({Path(path).resolve() for path in named}) < len(named):
        raise ParmexError(f"{named[0]} is named for two outputs. Give each its own file.")
    for path in named:
        tables.check_output(path, [source for source in inputs if source])


def _with_settings(options: dict[str, Any], reserved: str) -> dict[str, Any]:
    settings = {name.replace("-", "_"): value for name, value in options.pop("settings", {}).items()}
    if clash := [name for name in settings if name in options or name in reserved.split()]:
        raise ParmexError(f"Give {clash[0]} once, with its own flag and not with --set.")
    return options | settings


def run(format: str = "text", label: str | None = None, plot: str | None = None, **options: Any) -> None:
    import parmex_baselines

    _check_report(format, label, plot)
    report = parmex_baselines.run(**_with_settings(options, "systems config split out device positive_label folds"))
    _show(report, format, label, plot, brief=True)


def train(system: str | None = None, **options: Any) -> None:
    import parmex_baselines

    _say(
        parmex_baselines.train(system, **_with_settings(options, "system config data columns seeds device from_model"))
    )


def predict(**options: Any) -> None:
    import parmex_baselines

    rows = parmex_baselines.predict(**options)
    if "out" in options:
        logger.info(f"Wrote {rows:,} rows to {options['out']}")


def compare(sentences: list[str], threshold: float = THRESHOLD, **options: Any) -> None:
    import parmex_baselines

    _say(parmex_baselines.load(**options).compare(*sentences, threshold=threshold))


def mine(out: str | None = None, documents: str | None = None, **options: Any) -> None:
    import parmex_baselines
    from parmex_dataset import write_table

    _check_tables([out, documents], [options["first"], options.get("second")])
    found = parmex_baselines.mine(**options)
    write_table(found.pairs, out)
    logger.info(f"Found {len(found.pairs):,} pairs of sentences")
    if documents:
        write_table(found.documents, documents)
    if any(Path(options[side]).is_dir() for side in ("first", "second") if side in options) and len(found.documents):
        top = found.documents.head(DOCUMENTS_SHOWN).itertuples()
        rows = [[row.file1, row.file2, f"{row.share:.0%}"] for row in top]
        title = "The files that match most (--documents FILE writes them all)"
        (_say if out else logger.info)(layout.as_text([layout.PrintedTable(title, ["File", "File", "Share"], rows, 2)]))


def reuse(**options: Any) -> None:
    import parmex_baselines

    _say(parmex_baselines.reuse(**options))
    _say("\n" + layout.as_text([f"Open {Path(options['out'], 'index.html')} (in English, index.en.html)."]))


def dedupe(**options: Any) -> None:
    import parmex_baselines
    from parmex_dataset import write_table

    found = parmex_baselines.dedupe(**options)
    if "out" in options:
        _say(found)
    else:
        write_table(found.kept if options.get("drop") else found.table)
        logger.info(str(found))


def score(
    format: str = "text",
    label: str | None = None,
    plot: str | None = None,
    errors: str | None = None,
    shared_errors: str | None = None,
    **options: Any,
) -> None:
    import parmex_dataset
    import parmex_hub

    _check_tables([errors, shared_errors], [*options["files"], options.get("gold")])
    _check_report(format, label, plot)
    groups = {name: members.split(",") for name, members in options.pop("groups", {}).items()}
    report = parmex_hub.score(groups=groups, **options)
    _show(report, format, label, plot, brief=False)
    if errors:
        parmex_dataset.write_table(report.errors(), errors)
    if shared_errors:
        parmex_dataset.write_table(report.shared_errors(), shared_errors)


def _wrote(path: files.StrPath) -> None:
    _say(layout.as_text([f"Wrote {path}"]))


def export(**options: Any) -> None:
    import parmex_dataset

    _wrote(parmex_dataset.export(**options))


def build(**options: Any) -> None:
    from parmex_dataset import catalog

    _say(layout.as_text([catalog.counts_table(catalog.build(**options))]))
    _wrote(options["out"])


def audit(format: str = "text", **options: Any) -> None:
    import parmex_dataset

    _say(parmex_dataset.audit(**options).render(format))


def add_entry(**options: Any) -> None:
    import parmex_hub

    _wrote(parmex_hub.add_entry(**options))


def submit_entry(**options: Any) -> None:
    import parmex_hub

    result = parmex_hub.submit_entry(**options)
    _say(layout.as_text([f"{result} Nothing was sent." if options.get("dry_run") else f"Opened {result}"]))


def check_submission(**options: Any) -> None:
    import parmex_hub

    for report in parmex_hub.check_submission(**options):
        _say(report.render(brief=True))


def build_leaderboard(**options: Any) -> None:
    import parmex_hub

    _wrote(parmex_hub.build_leaderboard(**options))


def publish(**options: Any) -> None:
    import parmex_hub

    rows = [[name, state] for name, state in parmex_hub.publish(**options).items()]
    _say(layout.as_text([layout.PrintedTable("", ["Repository", "State"], rows, 2)]))
