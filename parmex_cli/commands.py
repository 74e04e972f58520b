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

    targets = [path for path in outputs if path]
    sources = [path for path in inputs if path]
    distinct_targets = {Path(path).resolve() for path in targets}
    if len(distinct_targets) < len(targets):
        raise ParmexError(f"{targets[0]} is named for two outputs. Give each its own file.")
    for path in targets:
        tables.check_output(path, sources)


def _with_settings(options: dict[str, Any], reserved: list[str]) -> dict[str, Any]:
    assignments = options.pop("settings", {})
    settings = {name.replace("-", "_"): value for name, value in assignments.items()}
    for name in settings:
        if name in options or name in reserved:
            raise ParmexError(f"Give {name} once, with its own flag and not with --set.")
    return options | settings


def run(format: str = "text", label: str | None = None, plot: str | None = None, **options: Any) -> None:
    import parmex_baselines

    _check_report(format, label, plot)
    reserved = ["systems", "config", "split", "out", "device", "positive_label", "folds"]
    report = parmex_baselines.run(**_with_settings(options, reserved))
    _show(report, format, label, plot, brief=True)


def train(system: str | None = None, **options: Any) -> None:
    import parmex_baselines

    reserved = ["system", "config", "data", "columns", "seeds", "device", "from_model"]
    training = parmex_baselines.train(system, **_with_settings(options, reserved))
    _say(training)


def predict(**options: Any) -> None:
    import parmex_baselines

    rows = parmex_baselines.predict(**options)
    if "out" in options:
        logger.info(f"Wrote {rows:,} rows to {options['out']}")


def compare(sentences: list[str], threshold: float = THRESHOLD, **options: Any) -> None:
    import parmex_baselines

    system = parmex_baselines.load(**options)
    _say(system.compare(*sentences, threshold=threshold))


def _best_matching_files(documents: Any) -> str:
    best = documents.head(DOCUMENTS_SHOWN)
    rows = [[row.file1, row.file2, f"{row.share:.0%}"] for row in best.itertuples()]
    title = "The files that match most (--documents FILE writes them all)"
    table = layout.PrintedTable(title, ["File", "File", "Share"], rows, text_columns=2)
    return layout.as_text([table])


def mine(out: str | None = None, documents: str | None = None, **options: Any) -> None:
    import parmex_baselines
    from parmex_dataset import write_table

    _check_tables([out, documents], [options["first"], options.get("second")])
    mined = parmex_baselines.mine(**options)
    write_table(mined.pairs, out)
    logger.info(f"Found {len(mined.pairs):,} pairs of sentences")
    if documents:
        write_table(mined.documents, documents)

    sources = [options[side] for side in ("first", "second") if side in options]
    has_folder = any(Path(source).is_dir() for source in sources)
    if has_folder and len(mined.documents):
        summary = _best_matching_files(mined.documents)
        if out:
            _say(summary)
        else:
            logger.info(summary)  # standard output holds the pairs


def reuse(**options: Any) -> None:
    import parmex_baselines

    _say(parmex_baselines.reuse(**options))
    page = Path(options["out"], "index.html")
    _say("\n" + layout.as_text([f"Open {page} (in English, index.en.html)."]))


def dedupe(**options: Any) -> None:
    import parmex_baselines
    from parmex_dataset import write_table

    deduplicated = parmex_baselines.dedupe(**options)
    if "out" in options:
        _say(deduplicated)
    else:
        write_table(deduplicated.kept if options.get("drop") else deduplicated.table)
        logger.info(str(deduplicated))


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
    assignments = options.pop("groups", {})
    groups = {name: members.split(",") for name, members in assignments.items()}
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

    corpus = catalog.build(**options)
    _say(layout.as_text([catalog.counts_table(corpus)]))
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
    message = f"{result} Nothing was sent." if options.get("dry_run") else f"Opened {result}"
    _say(layout.as_text([message]))


def check_submission(**options: Any) -> None:
    import parmex_hub

    for report in parmex_hub.check_submission(**options):
        _say(report.render(brief=True))


def build_leaderboard(**options: Any) -> None:
    import parmex_hub

    _wrote(parmex_hub.build_leaderboard(**options))


def publish(**options: Any) -> None:
    import parmex_hub

    states = parmex_hub.publish(**options)
    rows = [[repository, state] for repository, state in states.items()]
    table = layout.PrintedTable("", ["Repository", "State"], rows, text_columns=2)
    _say(layout.as_text([table]))
