"""Corpus, training, predictions and the report, in one go."""

import copy
import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from parmex_dataset import write_table
from parmex_dataset.benchmark import CorpusUnavailableError
from parmex_dataset.construction import fold_rows
from parmex_metrics import ParmexError, Predictions, Report
from parmex_metrics.support import files

from .. import processes
from ..benchmark import external
from ..loading import UNUSED_LABEL, Model, load
from ..system import System, registry, rounded
from .cross_validation import CrossValidation, as_folds
from .experiment import Data, Trial, conduct, remove_checkpoints

logger = logging.getLogger("parmex")
FAST_SYSTEMS = ("tfidf", "lexical")
REPORT_FOLDER = "report"


def _data(config: files.StrPath | None) -> Data:
    try:
        return Data.of_config(config or "official")
    except CorpusUnavailableError as error:
        if config is not None:
            raise
        sample = Data.of_config("sample")
        first_line = str(error).splitlines()[0]
        cause = f"{first_line} `parmex run --config official` says how to supply it."
        return Data(sample.name, sample.splits, [f"{sample.caveats[0]} {cause}"])


def _short_name(model: Model) -> str:
    if isinstance(model, (str, os.PathLike)):
        return Path(os.path.normpath(model)).name
    if isinstance(model, System):
        return model.name
    return getattr(model, "__name__", "function")


def _names(systems: Sequence[Model]) -> list[str]:
    short_names = [_short_name(model) for model in systems]
    names = []
    for model, short_name in zip(systems, short_names):
        if short_names.count(short_name) > 1 and isinstance(model, (str, os.PathLike)):
            names.append(os.fspath(model))
        else:
            names.append(short_name)
    for name in names:
        if names.count(name) > 1:
            raise ParmexError(f"{name} is given twice. In Python, a dictionary can give each system its own name.")
    return names


def _by_name(systems: Sequence[Model] | Mapping[str, Model]) -> dict[str, Model]:
    if isinstance(systems, str):
        systems = [systems]
    if isinstance(systems, Mapping):
        return {str(name): model for name, model in systems.items()}
    return dict(zip(_names(systems), systems))


def _runs_as_shipped(name: str, data: Data) -> bool:
    """`meaning` answers one question on any text, so it is not trained again for a config."""
    return name == "meaning" or (name in registry.SHIPPED and "train" not in data.splits)


def _untrained(
    models: Mapping[str, Model], data: Data, device: str | None, settings: Mapping[str, Any]
) -> dict[str, System]:
    """The systems named from the registry, each with those of the settings that it has."""
    systems = {}
    used = {"seed"}
    for name, model in models.items():
        if isinstance(model, str) and model in registry.SYSTEMS and not _runs_as_shipped(model, data):
            accepted = registry.system_class(model).Settings.names()
            its_settings = {key: value for key, value in settings.items() if key in accepted}
            systems[name] = registry.create(model, device=device, **its_settings)
            used.update(its_settings)
    for key in settings:
        if key not in used:
            raise ParmexError(f"None of the systems to be trained has the setting {key!r}.")
    return systems


def _file_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name).strip("._") or "system"


def _check_file_names(names: Iterable[str]) -> None:
    file_names = [_file_name(name).lower() for name in [*names, REPORT_FOLDER]]
    if len(set(file_names)) < len(file_names):
        raise ParmexError(f"The systems' names must differ as file names, and none may be {REPORT_FOLDER!r}.")


def _write_report(folder: Path, report: Report, answers: Mapping[str, Predictions]) -> None:
    keys = report.pairs.filter(["id", "fold"])
    with files.atomic_folder(folder) as root:
        report.save(root / "report.json")
        report.save(root / "report.md")
        for name, predictions in answers.items():
            table = keys.assign(label=predictions.labels.astype(int), probability=rounded(predictions.probabilities))
            write_table(table, root / f"{_file_name(name)}.csv")


def _anew(trial: Trial) -> Trial:
    if isinstance(trial.system, external.Function):
        return replace(trial, system=copy.copy(trial.system))
    return replace(trial, system=copy.deepcopy(trial.system))  # which has loaded nothing yet


def _cross_validate(trials: Iterable[Trial], data: Data, k: int) -> tuple[dict[str, Predictions], Report]:
    train = data.splits["train"]
    validation = CrossValidation(data, as_folds(fold_rows(train, k)))
    for trial in trials:
        if trial.train_on or isinstance(trial.system, external.Function):
            validation.add(partial(_anew, trial), {})
        else:
            validation.add_trained(trial)
    remove_checkpoints(validation.checkpoints)
    notes = ["No sentence of a fold is in its training pairs. Scores and intervals pool the folds."]
    lost = len(train) - len(validation.pairs)
    if lost:
        notes.append(f"{lost:,} negatives would join two folds, and are scored in none.")
    return validation.answers, validation.report(f"train-{k}-folds", notes=notes)


def run(
    systems: Sequence[Model] | Mapping[str, Model] = FAST_SYSTEMS,
    *,
    config: files.StrPath | None = None,
    split: str = "test",
    out: files.StrPath | None = None,
    device: str | None = None,
    positive_label: str | None = None,
    folds: int | None = None,
    **settings: Any,
) -> Report:
    """Train the systems given by name, load the others, and score them all on one split.

    Args:
        systems: Names for `create`, or whatever `load` takes. A dictionary gives each its name in the report.
            "meaning" is the shipped one, and is not trained again.
        config: A config's name, or a folder that `build` wrote. By default, official, or the sample if the corpus
            cannot be reached.
        split: The one to score.
        out: A folder for each trained system, and for `report/` with the predictions.
        device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.
        positive_label: A pair classifier's class for paraphrases, where its labels do not say.
        folds: Instead of scoring a split, cross-validate on this many of `parmex_dataset.folds` of the train split.
            The report pools them, and gives each one's F1. `out` then gets the report, and no system.
        settings: For the systems to be trained. Each takes those that it has.

    Returns:
        One report on all of them.

    Raises:
        ParmexError: A system, setting, config or split is unknown, or `out` cannot be written.
    """
    models = _by_name(systems)
    data = _data(config)
    if folds is not None:
        if split not in ("test", "train"):
            raise ParmexError("Folds are cut from the train split. Give folds or a split, not both.")
        split = "train"
    if split not in data.splits:
        raise ParmexError(f"{data.name} has no split {split!r}. It has: {', '.join(data.splits)}.")
    untrained = _untrained(models, data, device, settings)
    if positive_label is not None and len(untrained) == len(models):
        logger.warning(UNUSED_LABEL.format(name=", ".join(models)))
    folders: dict[str, Path] = {}
    if out:
        _check_file_names(models)
        folders = {name: Path(out, _file_name(name)) for name in untrained}
        if folds is None:
            for folder in folders.values():
                files.check_folder(folder)
        files.check_folder(Path(out, REPORT_FOLDER))
    train_on = data
    if untrained and "train" not in data.splits:
        train_on = Data.of_config("official")
    notes = []

    def loaded() -> Iterator[Trial]:
        """These go first, so that a wrong name fails before any long training."""
        trained = [name for name in models if name not in untrained]
        for name in trained:
            system = load(models[name], device=device, positive_label=positive_label, config=config or data.name)
            if isinstance(system, external.Function):
                where = f"the training split of {system.run['data']['config']}" if folds is None else "each fold"
                notes.append(f"{name}: fitted on {where}.")
            yield Trial(name, system)
            del system

    def to_train() -> Iterator[Trial]:
        for name in list(untrained):
            if train_on is not data:
                notes.append(f"{name}: fitted on the training split of {train_on.name}.")
            yield Trial(name, untrained.pop(name), train_on, folders.get(name))

    trials = chain(loaded(), to_train())
    if folds is None:
        answers, report = conduct(trials, data, split)
    else:
        answers, report = _cross_validate(trials, data, folds)
    assert report  # there is a split
    report.notes[:0] = notes
    if out and processes.is_main():
        _write_report(Path(out, REPORT_FOLDER), report, answers)
    return report
