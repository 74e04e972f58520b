"""Spanish STS-B as labelled pairs: people's scores of the English pairs (Cer et al., 2017), on DeepL's translation."""

import csv
import io

from ..construction.pairing import Splits
from .sources import Files

FILES = {"train": "train", "validation": "dev", "test": "test"}
PARAPHRASE_FROM, OTHER_UP_TO = 4.0, 3.0  # of 5. Between them, people disagree on whether the meaning is the same


def splits(sources: dict[str, Files]) -> Splits:
    found: Splits = {}
    for split, name in FILES.items():
        text = sources["stsb"][f"data/stsb-es-{name}.csv"].decode()
        found[split] = [
            {"id": number, "sentence1": first, "sentence2": second, "label": int(score >= PARAPHRASE_FROM)}
            | {"similarity": score}
            for number, (first, second, written) in enumerate(csv.reader(io.StringIO(text, newline="")), 1)
            if not OTHER_UP_TO < (score := float(written)) < PARAPHRASE_FROM
        ]
    return found
