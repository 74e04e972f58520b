"""Spanish STS-B as labelled pairs: people's scores of the English pairs (Cer et al., 2017), on DeepL's translation."""

import csv
import io

from ..construction.pairing import CorpusRow, Splits
from .sources import Files

FILES = {"train": "train", "validation": "dev", "test": "test"}
# Scores out of 5. Between these two, people disagree on whether the meaning is the same.
PARAPHRASE_FROM = 4.0
OTHER_UP_TO = 3.0


def _rows(data: bytes) -> list[CorpusRow]:
    records = csv.reader(io.StringIO(data.decode(), newline=""))
    rows = []
    for number, (first, second, written_score) in enumerate(records, 1):
        score = float(written_score)
        if OTHER_UP_TO < score < PARAPHRASE_FROM:
            continue
        label = int(score >= PARAPHRASE_FROM)
        rows.append({"id": number, "sentence1": first, "sentence2": second, "label": label, "similarity": score})
    return rows


def splits(sources: dict[str, Files]) -> Splits:
    files = sources["stsb"]
    return {split: _rows(files[f"data/stsb-es-{name}.csv"]) for split, name in FILES.items()}
