"""The task's own splits, with the test labels, topics and levels that the release left out."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from parmex_files.text import normalise

from ..construction.pairing import CorpusRow, Splits
from . import gastronomy
from .sources import Files

# The released validation file has 100 rows, and the task scored 97.
VALIDATION_IDS = range(7602, 7702)
UNUSED_VALIDATION_IDS = (7621, 7633, 7665)
# Model-labelled: eight positives that are not paraphrases, and a low-level paraphrase among the negatives.
CORRECTED_LEVELS = dict.fromkeys((8302, 8993, 9146, 9172, 9238, 9256, 9307, 9360), "none") | {7789: "low"}
TEST_PARAPHRASES = "corpus/versión 5/parafrasis_evaluacion_final.csv"


def _key(sentence: str) -> str:
    # Some documents were saved through a spreadsheet, which doubled their quotes.
    return normalise(sentence).replace('""', '"')


def _records(data: bytes) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(data.decode("utf-8"), newline="")))


def _rows(records: Iterable[dict[str, Any]], documents: list[gastronomy.CorpusDocument]) -> list[CorpusRow]:
    origins = {}
    low_level_lines: set[str] = set()
    for document in documents:
        if document.kind == "original":
            for number, line in enumerate(document.lines, 1):
                origins[_key(line)] = (document.topic, number)
        elif document.kind == "low":
            low_level_lines.update(_key(line) for line in document.lines)
    rows = []
    for record in records:
        topic, original_line = origins[_key(record["Text1"])]
        label = int(record["Label"])
        if not label:
            level = "none"
        elif _key(record["Text2"]) in low_level_lines:
            level = "low"
        else:
            level = "high"
        rows.append(
            {
                "id": int(record["id"]),
                "sentence1": record["Text1"],
                "sentence2": record["Text2"],
                "label": label,
                "topic": topic,
                "level": level,
                "original_line": original_line,
            }
        )
    return rows


def _test_records(release: Files, corpus: Files) -> list[dict[str, Any]]:
    paraphrases = set()
    for record in _records(corpus[TEST_PARAPHRASES]):
        paraphrases.add((_key(record["Oración 1"]), _key(record["Oración 2"])))
    labelled = []
    for record in _records(release["new_parmex_test.csv"]):
        pair = (_key(record["Text1"]), _key(record["Text2"]))
        labelled.append({**record, "Label": pair in paraphrases})
    return labelled


def official(sources: dict[str, Files]) -> Splits:
    release = sources["release"]
    corpus = sources["gastronomy"]
    train = _records(release["new_parmex_train.csv"])
    validation = _records(release["new_parmex_val.csv"])
    validation = [record for record in validation if int(record["id"]) not in UNUSED_VALIDATION_IDS]
    test = _test_records(release, corpus)
    documents = gastronomy.documents(corpus)
    return {
        "train": _rows(train, documents),
        "validation": _rows(validation, documents),
        "test": _rows(test, documents),
    }


def first_release(sources: dict[str, Files]) -> Splits:
    """The withdrawn training set, with the official validation and test."""
    records = _records(sources["first_release"]["parmex_train.csv"])
    numbered = ({**record, "id": number} for number, record in enumerate(records, 1))
    splits = official(sources)
    splits["train"] = _rows(numbered, gastronomy.documents(sources["gastronomy"]))
    return splits


def corrected(sources: dict[str, Files]) -> Splits:
    splits = official(sources)
    for row in splits["test"]:
        row["level"] = CORRECTED_LEVELS.get(row["id"], row["level"])
        row["label"] = int(row["level"] != "none")
    return splits
