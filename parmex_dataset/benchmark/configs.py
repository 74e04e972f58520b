"""The configs: what each is made from, and how."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, field

from datasets import ClassLabel, Features, Value

from parmex_metrics.core import LABEL_NAMES

from ..construction import read_collection
from ..construction.pairing import Rule, Splits, pair_up
from . import gastronomy, release, stsb
from .leak_free import leak_free
from .sources import DATA, Files

SAMPLE_DOCUMENTS = DATA / "sample"
TEXT = Value("string")
NUMBER = Value("int64")
PAIR_FEATURES = Features(
    id=NUMBER,
    sentence1=TEXT,
    sentence2=TEXT,
    label=ClassLabel(names=list(LABEL_NAMES)),
    topic=TEXT,
    level=TEXT,
    original_line=NUMBER,
)


@dataclass(frozen=True)
class Config:
    sources: tuple[str, ...]
    make: Callable[[dict[str, Files]], Splits]
    features: Features = field(default_factory=PAIR_FEATURES.copy)
    caveat: str = ""  # stands at the top of every report
    is_parmex: bool = True  # rather than another corpus, kept here to measure on


def _leak_free(sources: dict[str, Files]) -> Splits:
    return leak_free(gastronomy.topics(sources["gastronomy"]))


def _constructed(sources: dict[str, Files]) -> Splits:
    return pair_up(gastronomy.topics(sources["gastronomy"]), Rule())


def _sample(_: dict[str, Files]) -> Splits:
    return pair_up(read_collection(SAMPLE_DOCUMENTS).topics, Rule(shares=(3, 1, 2), negatives=2))


def _challenge(_: dict[str, Files]) -> Splits:
    with (DATA / "challenge.tsv").open(encoding="utf-8", newline="") as file:
        records = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    lines: dict[str, dict[str, int]] = {}
    rows = []
    for number, record in enumerate(records, 1):
        label = LABEL_NAMES.index(record["label"])
        if not label:
            level = "none"
        elif record["base"] == "near_copy":
            level = "low"
        else:
            level = "high"
        topic_lines = lines.setdefault(record["topic"], {})
        line = topic_lines.setdefault(record["sentence1"], len(topic_lines) + 1)
        rows.append(
            {
                "id": number,
                "sentence1": record["sentence1"],
                "sentence2": record["sentence2"],
                "label": label,
                "topic": record["topic"],
                "level": level,
                "original_line": line,
                "kind": f"{record['base']}/{record['kind']}",
            }
        )
    return {"test": rows}


def _documents(sources: dict[str, Files]) -> Splits:
    rows = []
    for document in gastronomy.documents(sources["gastronomy"]):
        text = "\n".join(document.lines)
        rows.append({"name": document.name, "topic": document.topic, "kind": document.kind, "text": text})
    return {"train": rows}


CONFIGS = {
    "official": Config(("release", "gastronomy"), release.official),
    "leak_free": Config(("gastronomy",), _leak_free),
    "constructed": Config(("gastronomy",), _constructed),
    "corrected": Config(
        ("release", "gastronomy"),
        release.corrected,
        caveat="Nine test labels of this config are model-labelled, so its scores are not the task's.",
    ),
    "first_release": Config(("release", "first_release", "gastronomy"), release.first_release),
    "challenge": Config(
        (),
        _challenge,
        Features(**PAIR_FEATURES, kind=TEXT),
        caveat="The challenge suite is model-written and model-labelled. It is not PAR-MEX.",
    ),
    "stsb_es": Config(
        ("stsb",),
        stsb.splits,
        Features(id=NUMBER, sentence1=TEXT, sentence2=TEXT, label=PAIR_FEATURES["label"], similarity=Value("float64")),
        caveat="This is Spanish STS-B (Cer et al., 2017; translated by DeepL), not PAR-MEX.",
        is_parmex=False,
    ),
    "sample": Config(
        (), _sample, caveat="This is the small model-written sample, not PAR-MEX: its scores compare with no others."
    ),
    "documents": Config(("gastronomy",), _documents, Features(name=TEXT, topic=TEXT, kind=TEXT, text=TEXT)),
}
