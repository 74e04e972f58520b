"""Any Hub dataset of labelled pairs, such as PAWS-X, with its columns and splits under our names."""

import logging
import re
from functools import cache
from typing import Any

import datasets
import huggingface_hub

from parmex_files.tables import NAMES, SENTENCES, Table, as_label, listed, sentence
from parmex_files.text import is_blank
from parmex_metrics import ParmexError
from parmex_metrics.support import failures

from ..benchmark import PAIR_FEATURES

logger = logging.getLogger("parmex")
SPLIT_NAMES = {"dev": "validation", "val": "validation", "valid": "validation"}
UNLABELLED = (None, -1)  # as in GLUE's test splits
NO_SENTENCE = "NS"  # PAWS-X's mark of a failed translation
ANSWER_SECONDS = 10


def is_hub_name(config: object) -> bool:
    return isinstance(config, str) and bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(:[\w.-]+)?", config, re.ASCII))


@cache
def is_open_on_hub(config: str) -> bool:
    """Whether anyone can read it. It is taken as private if the Hub does not say."""
    name, _, _ = config.partition(":")
    try:
        about = huggingface_hub.HfApi().dataset_info(name, token=False, timeout=ANSWER_SECONDS)
    except Exception:  # each version of the client has its own errors of the network
        return False
    return not (about.private or about.gated)


def _column(table: Table, role: str) -> str:
    place = table.find(role)
    if place is None:
        raise ParmexError(
            f"{table.name} is not a dataset of labelled pairs: it has no column for {role}, such as "
            f"{listed(NAMES[role].split(), 3)}. It has: {listed(table.header)}."
        )
    return table.header[place]


def _pairs(dataset: Any, name: str) -> Any:
    table = Table(name, dataset.column_names, unit="row")
    first_column = _column(table, "sentence1")
    second_column = _column(table, "sentence2")
    label_column = _column(table, "label")
    classes = getattr(dataset.features[label_column], "names", None)
    columns = dataset.select_columns([first_column, second_column, label_column]).to_dict()
    records = zip(columns[first_column], columns[second_column], columns[label_column])
    rows = []
    empty = 0
    for number, (first_cell, second_cell, label_cell) in enumerate(records, 1):
        if label_cell in UNLABELLED:
            continue
        value = classes[label_cell] if classes else label_cell
        label = as_label(value)
        if label is None:
            raise table.fault(number, f"its label {str(value)[:40]!r} means neither paraphrase nor not a paraphrase.")
        first = sentence(table, number, first_cell)
        second = sentence(table, number, second_cell)
        if NO_SENTENCE in (first, second) or is_blank(first) or is_blank(second):
            empty += 1
        else:
            rows.append({"id": number, "sentence1": first, "sentence2": second, "label": label})
    if not rows:
        return None
    left_out = len(dataset) - len(rows)
    if left_out:
        logger.warning(
            f"{name}: {left_out:,} rows were left out, {empty:,} for a missing sentence and the rest unlabelled."
        )
    features = datasets.Features({column: PAIR_FEATURES[column] for column in ("id", *SENTENCES, "label")})
    return datasets.Dataset.from_list(rows, features)


def read(config: str) -> datasets.DatasetDict:
    """`config` is ORG/NAME or ORG/NAME:SUBSET. Ids are the rows' numbers, and a split with no labels is left out."""
    name, _, subset = config.partition(":")
    try:
        with failures.naming_full_disk(datasets.config.HF_DATASETS_CACHE):
            hub_splits = datasets.load_dataset(name, subset or None)
    except ParmexError:
        raise
    except Exception as error:
        cause = " ".join(str(error).partition("Example of usage")[0].split())[:600]
        raise ParmexError(
            f"{config!r} is neither a corpus folder nor a Hub dataset that can be read as ORG/NAME or ORG/NAME:SUBSET. "
            f"({cause}){failures.certificate_advice(error)}"
        ) from error
    splits = {}
    for split, rows in hub_splits.items():
        splits[SPLIT_NAMES.get(split, split)] = _pairs(rows, f"{config}, {split}")
    if not any(splits.values()):
        raise ParmexError(f"{config} has no labelled pairs.")
    return datasets.DatasetDict({split: pairs for split, pairs in splits.items() if pairs})
