"""Training a system on a corpus or a file, scoring it, and saving it with its card."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from parmex_dataset import catalog, read_pairs
from parmex_metrics import ParmexError, Report
from parmex_metrics.support import files, layout

from ..base import MANIFEST, registry
from .experiment import Data, Trial, conduct


@dataclass(frozen=True)
class Training:
    """What `train` did. It prints as the report and the folders.

    Args:
        folders: From each run's name to its saved system.
        report: Their scores on the held-out split, if the data has one.
    """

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
    """Train a system, score it on any held-out split, and save it. Called again after a kill, it resumes.

    Args:
        system: A name for `create`.
        out: The folder to save in. Several seeds go in `seed-N` inside it.
        config: A config's name, or a folder that `build` wrote. By default, official.
        data: A file of labelled pairs, instead of a config.
        columns: From a role, such as sentence1 or label, to the name or number of its column, where the name is
            unusual.
        seeds: One for each run.
        device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.
        settings: Those of the system, such as `model` or `epochs`.

    Returns:
        The folders, and the report.

    Raises:
        ParmexError: The system or a setting is unknown, the data cannot be read, or `out` holds other files.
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
        source = Data(catalog.name_of(Path(data)), {"train": read_pairs(data, columns)}, [])
    split = next((name for name in ("test", "validation") if name in source.splits), None)
    _, report = conduct((Trial(name, waiting.pop(name), source, folders[name]) for name in folders), source, split)
    if report and several:
        report.notes.append(_spread(report))
    return Training(folders, report)
