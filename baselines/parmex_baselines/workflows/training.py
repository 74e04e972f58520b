"""Training a system on a corpus or a file, scoring it, and saving it with its card."""

import hashlib
import json
import logging
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parmex_dataset import catalog, read_pairs
from parmex_dataset.documents import identity
from parmex_metrics import ParmexError, Predictions, Report
from parmex_metrics.report import revision
from parmex_metrics.support import files, layout

from ..base import MANIFEST, Context, System, contamination, registry
from . import processes

logger = logging.getLogger("parmex")


@dataclass(frozen=True)
class Data:
    name: str
    splits: dict[str, pd.DataFrame]
    caveats: list[str]

    @classmethod
    def of_config(cls, config: files.StrPath) -> "Data":
        return cls(catalog.name_of(config), catalog.load_splits(config), catalog.caveats(config))


def _checkpoints(out: Path) -> Path:
    return out.resolve().with_name(f"{out.resolve().name}.checkpoints")


def fingerprint(system: System, data: Data) -> str:
    """A run resumes only from a checkpoint of the same system, settings and pairs."""
    facts = [system.name, asdict(system.settings), revision(data.splits["train"]), processes.count()]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]


def fit(system: System, data: Data, out: Path | None = None) -> None:
    if "train" not in data.splits:
        raise ParmexError(f"{data.name} has no training split, so {system.name} cannot be trained on it.")
    others = [pairs for split, pairs in data.splits.items() if split != "train"]
    sentences = {sentence for pairs in others for column in ("sentence1", "sentence2") for sentence in pairs[column]}
    checkpoints = _checkpoints(out) / fingerprint(system, data) if out else None
    context = Context(data.name, data.splits.get("validation"), frozenset(map(identity, sentences)), checkpoints)
    logger.info(f"Training {system.name} on {len(data.splits['train']):,} pairs of {data.name}")
    system.fit(data.splits["train"], context)


def judge(system: System, name: str, pairs: pd.DataFrame) -> tuple[Predictions, list[str]]:
    """A system's answers, and a warning if it was trained on these pairs."""
    first, second = pairs["sentence1"].tolist(), pairs["sentence2"].tolist()
    probabilities = processes.shared_scores(system.score, first, second, system.device)
    seen = contamination.count_seen(system.trained_on, first, second)
    answers = Predictions(probabilities >= 0.5, probabilities, system.model_name)
    return answers, contamination.warnings(name, seen, len(pairs))


def record(system: System, report: Report, name: str) -> None:
    """Keep a report's scores for the system's card."""
    facts = {"config": report.data["config"], "split": report.data["split"], "revision": report.revision}
    facts |= {"signature": report.signature, "warnings": report.warnings, "scores": report.systems[name]}
    system.run.setdefault("evaluations", []).append(facts)


def drop_checkpoints(out: Path, runs: Sequence[str]) -> None:
    for run in runs:
        shutil.rmtree(_checkpoints(out) / run, ignore_errors=True)
    with suppress(OSError):  # another run's checkpoints may be there
        _checkpoints(out).rmdir()


@dataclass(frozen=True)
class Training:
    """The folder of each run, and their report on the held-out split if the data has one."""

    folders: dict[str, Path]
    report: Report | None

    def __str__(self) -> str:
        saved = layout.as_text([f"Saved: {', '.join(map(str, self.folders.values()))}"])
        return f"{self.report!r}\n\n{saved}" if self.report else saved


def _spread(report: Report) -> str:
    scores = [result["f1"] for result in report.systems.values()]
    return (
        f"Over {len(scores)} seeds, F1 has mean {np.mean(scores):.4f} and standard deviation "
        f"{np.std(scores, ddof=1):.4f}. The paper's best-of-{len(scores)} is {max(scores):.4f}: it picks a run by "
        "this split's own score, so it is optimistic."
    )


def train(
    system: str,
    out: files.StrPath,
    *,
    config: files.StrPath | None = None,
    data: files.StrPath | None = None,
    columns: Mapping[str, str] | None = None,
    seeds: Sequence[int] = (0,),
    device: str | None = None,
    **settings: Any,
) -> Training:
    """Train on a config, a built corpus or the file `data`, and save in `out`; with several seeds, in `out/seed-N`.

    Called again after a kill, it resumes. `columns` names the file's columns where they are unusual.
    """
    if config is not None and data is not None:
        raise ParmexError("Give a config or a data file, not both.")
    seeds = [settings.pop("seed")] if "seed" in settings else seeds
    if not seeds or len(set(seeds)) < len(seeds):
        raise ParmexError("Give one or more seeds, all different.")
    several, root = len(seeds) > 1, Path(out)
    waiting = {
        f"{system} seed {s}" if several else system: registry.create(system, device=device, seed=s, **settings)
        for s in seeds
    }
    folders = {name: root / f"seed-{seed}" if several else root for name, seed in zip(waiting, seeds)}
    if several and (root / MANIFEST).exists():
        raise ParmexError(f"{out} holds a saved system. Give another folder for several seeds.")
    for folder in folders.values():
        files.check_folder(folder)
    if data is None:
        source = Data.of_config(config or "official")
    else:
        source = Data(Path(data).name, {"train": read_pairs(data, columns)}, [])
    split = next((name for name in ("test", "validation") if name in source.splits), None)
    facts: dict[str, Any] = {"config": source.name, "split": split}
    answers, warnings, runs = {}, list(source.caveats), {}
    for name, folder in folders.items():
        model = waiting.pop(name)  # so that only one run's weights are in memory
        fit(model, source, folder)
        runs[folder] = fingerprint(model, source)
        if split:
            answers[name], seen = judge(model, name, source.splits[split])
            warnings += seen
            alone = Report({name: answers[name]}, source.splits[split], warnings=source.caveats + seen, **facts)
            record(model, alone, name)
        if processes.is_main():
            model.save(folder)
    # Kept until now, so that a rerun after a kill passes quickly over the seeds that had finished.
    for folder, run in runs.items():
        if processes.is_main():
            drop_checkpoints(folder, [run])
    report = Report(answers, source.splits[split], warnings=warnings, **facts) if split else None
    if report and several:
        report.notes.append(_spread(report))
    return Training(folders, report)
