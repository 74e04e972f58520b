"""Any Hub dataset of labelled pairs, such as PAWS-X, with its columns and splits under our names."""

import logging
import re
from typing import Any

import datasets

from parmex_files.tables import NAMES, SENTENCES, Table, as_label, listed, sentence
from parmex_files.text import is_blank
from parmex_metrics import ParmexError
from parmex_metrics.support import failures

from ..benchmark import PAIR_FEATURES

logger = logging.getLogger("parmex")
SPLIT_NAMES = {"dev": "validation", "val": "validation", "valid": "validation"}
UNLABELLED = (None, -1)  # as in GLUE's test splits
NO_SENTENCE = "NS"  # PAWS-X's mark of a failed translation


def is_hub_name(config: object) -> bool:
    return isinstance(config, str) and bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(:[\w.-]+)?", config, re.ASCII))


def _place(table: Table, role: str) -> int:
    if (place := table.find(role)) is None:
        raise ParmexError(
            f"{table.name} is not a dataset of labelled pairs: it has no column for {role}, such as "
            f"{listed(NAMES[role].split(), 3)}. It has: {listed(table.header)}."
        )
    return place


def _pairs(dataset: Any, name: str) -> Any:
    table = Table(name, dataset.column_names, unit="row")
    first, second, label = (table.header[_place(table, role)] for role in (*SENTENCES, "label"))
    classes = getattr(dataset.features[label], "names", None)
    columns, rows, empty = dataset.select_columns([first, second, label]).to_dict(), [], 0
    for number, (one, other, given) in enumerate(zip(columns[first], columns[second], columns[label]), 1):
        if given in UNLABELLED:
            continue
        value = classes[given] if classes else given
        if (known := as_label(value)) is None:
            raise table.fault(number, f"its label {str(value)[:40]!r} means neither paraphrase nor not a paraphrase.")
        texts = [sentence(table, number, cell) for cell in (one, other)]
        if NO_SENTENCE in texts or any(map(is_blank, texts)):
            empty += 1
        else:
            rows.append({"id": number, **dict(zip(SENTENCES, texts)), "label": known})
    if rows and (left_out := len(dataset) - len(rows)):
        logger.warning(
            f"{name}: {left_out:,} rows were left out, {empty:,} for a missing sentence and the rest unlabelled."
        )
    features = datasets.Features({column: PAIR_FEATURES[column] for column in ("id", *SENTENCES, "label")})
    return datasets.Dataset.from_list(rows, features) if rows else None


def read(config: str) -> datasets.DatasetDict:
    """`config` is ORG/NAME or ORG/NAME:SUBSET. Ids are the rows' numbers, and a split with no labels is left out."""
    name, _, subset = config.partition(":")
    try:
        with failures.naming_full_disk(datasets.config.HF_DATASETS_CACHE):
            found = datasets.load_dataset(name, subset or None)
    except ParmexError:
        raise
    except Exception as error:
        cause = " ".join(str(error).partition("Example of usage")[0].split())[:600]
        raise ParmexError(
            f"{config!r} is neither a corpus folder nor a Hub dataset that can be read as ORG/NAME or ORG/NAME:SUBSET. "
            f"({cause}){failures.certificate_advice(error)}"
        ) from error
    splits = {SPLIT_NAMES.get(split, split): _pairs(rows, f"{config}, {split}") for split, rows in found.items()}
    if not any(splits.values()):
        raise ParmexError(f"{config} has no labelled pairs.")
    return datasets.DatasetDict({split: pairs for split, pairs in splits.items() if pairs})
