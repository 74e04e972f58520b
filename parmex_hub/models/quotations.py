"""The card that sentence-transformers writes by itself quotes the training data and names it. This takes both out."""

import re

from huggingface_hub import RepoCard

from parmex_baselines.system import privacy

from . import authored

SAMPLES = re.compile(r"^\* Samples:\n(?: +\|.*\n)+", re.MULTILINE)
USAGE = re.compile(r'(# Download from the \S+ Hub\nmodel = \w+\()"[^"\n]*"(.*\n)(?:.*\n)*?(?=```)')
UNLINKED_DATASET = re.compile(r"^#### (.+)\n\n\* Dataset: \1$", re.MULTILINE)  # one on the Hub is a link
NAMING_LINE = re.compile(r"^(?:This is a \[|#### |\* Dataset: |    - ).*$", re.MULTILINE)
SIZE_TAG = re.compile(r"dataset_size:(\d+)")


def training_size(card: RepoCard) -> int | None:
    """The number of training pairs, which only that library's cards have."""
    for tag in authored.listed(card, "tags"):
        size = SIZE_TAG.fullmatch(str(tag))
        if size:
            return int(size[1])
    return None


def _without_name(text: str, name: str) -> str:
    whole_name = re.compile(rf"(?<= ){re.escape(name)}(?=$|,| and | datasets?\b)")
    return NAMING_LINE.sub(lambda line: whole_name.sub(privacy.UNNAMED, line[0]), text)


def remove(card: RepoCard, address: str) -> bool:
    """Whether there was anything to take out. The usage snippet is left with the line that loads the model."""
    if not {"generated_from_trainer", "sentence-transformers"} <= set(map(str, authored.listed(card, "tags"))):
        return False
    before = str(card)
    card.data.pop("widget")
    text = SAMPLES.sub("", card.text)
    text = USAGE.sub(rf'\1"{address}"\2', text)
    for name in UNLINKED_DATASET.findall(text):
        if name != "parmex":
            text = _without_name(text, name)
    card.text = text
    return str(card) != before
