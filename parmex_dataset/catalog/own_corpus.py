"""A pair corpus from a user's own documents."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import datasets
from huggingface_hub import DatasetCard, DatasetCardData

from parmex_metrics import ParmexError, __version__
from parmex_metrics.support import files, layout

from ..benchmark import PAIR_FEATURES
from ..construction import misplaced_lines, read_collection
from ..construction.pairing import SPLITS, Rule, Splits, pair_up
from . import storage

logger = logging.getLogger("parmex")


def counts_table(splits: datasets.DatasetDict) -> layout.PrintedTable:
    rows = []
    for split, dataset in splits.items():
        levels = Counter(dataset.data["level"].to_pylist())
        counts = (len(dataset), levels["low"], levels["high"], levels["none"])
        rows.append([str(split), *(f"{count:,}" for count in counts)])
    return layout.PrintedTable("", ["Split", "Pairs", "Low", "High", "Not paraphrases"], rows)


def _card(name: str, splits: datasets.DatasetDict, rule: Rule, topics: list[str], skipped: int) -> DatasetCard:
    negatives = "all the other pairs" if rule.negatives is None else f"a sample of up to {rule.negatives:g} for each"
    which_topic = "any" if rule.cross_topic else "the same"
    split_by = "topic and original line" if rule.split_by == "line" else "topic"
    contents = f"Topics: {', '.join(topics)}."
    if skipped:
        contents += f" Faults skipped: {skipped}."
    blocks: list[layout.Block] = [
        f"Sentence pairs made by parmex {__version__} from original documents and their rewrites, by the rule of "
        "PAR-MEX (Bel-Enguix et al., 2022). A line of an original and the line that rewrites it, one to one, are a "
        f"paraphrase. Negatives are {negatives}, from {which_topic} topic, and never "
        f"a partly linked pair. Splits are by {split_by}, with seed {rule.seed}, and share no sentence.",
        counts_table(splits),
        contents,
        "Fields: id, sentence1 (from an original), sentence2 (from a rewrite), label (0 NP, 1 P), topic, level (low, "
        "high, or none for a non-paraphrase) and original_line (from 1). The text belongs to the documents' authors.",
    ]
    header = DatasetCardData(task_categories=["text-classification"], tags=["paraphrase-detection", "parmex"])
    return DatasetCard(f"---\n{header.to_yaml()}\n---\n\n# {layout.as_markdown([name, *blocks])}\n")


def _warn_of_shortfalls(rows: Splits, rule: Rule) -> None:
    for split, share in zip(SPLITS, rule.shares):
        labels = Counter(row["label"] for row in rows.get(split, []))
        negatives, paraphrases = labels[0], labels[1]
        wanted = round((rule.negatives or 0) * paraphrases)
        if share and not labels:
            logger.warning(f"The documents are too short for a {split} split, so there is none.")
        elif negatives < wanted:
            logger.warning(f"{split} has only {negatives:,} possible negatives for its {paraphrases:,} paraphrases.")


def build(
    documents: files.StrPath,
    out: files.StrPath,
    *,
    negatives: float | None = None,
    cross_topic: bool = False,
    split_by: str = "line",
    shares: Sequence[float] = Rule.shares,
    seed: int = 0,
    skip_faults: bool = False,
) -> datasets.DatasetDict:
    """Pair originals and their rewrites by the paper's rule, and write the corpus.

    Args:
        documents: A folder with a folder for each topic: original.txt, low/ and high/.
        out: A new or empty folder, or an earlier corpus.
        negatives: How many to sample for each paraphrase. By default, all are taken.
        cross_topic: Take negatives from other topics too.
        split_by: line or topic.
        shares: Of train, validation and test.
        seed: Of the splits and the sampling.
        skip_faults: Leave faulty files out, instead of stopping.

    Returns:
        The splits that were written.

    Raises:
        ParmexError: The documents have faults or give too many pairs, or `out` holds other files.
    """
    rule = Rule(tuple(shares), split_by, negatives, cross_topic, seed)
    files.check_folder(out)
    if Path(out).resolve().is_relative_to(Path(documents).resolve()):
        raise ParmexError(f"{out} is inside the documents' folder, where it would be read as a topic. Write elsewhere.")
    collection = read_collection(Path(documents))
    if collection.faults and not (skip_faults and collection.topics):
        advice = "Mend them, or leave those files out with --skip-faults." if collection.topics else "Mend them."
        faults = "".join(f"\n  {fault}" for fault in collection.faults)
        raise ParmexError(f"Nothing was written, as the documents have faults. {advice}{faults}")
    rows = pair_up(collection.topics, rule)
    if not any(row["label"] for row in chain.from_iterable(rows.values())):
        raise ParmexError("The documents give no paraphrase: they have no low-level rewrite and no one-to-one link.")
    for fault in collection.faults:
        logger.warning(f"Skipped: {fault}")
    for path in collection.ignored:
        logger.warning(f"{path} is not part of the layout, and was not read.")
    for topic in collection.topics:
        for warning in misplaced_lines(topic):
            logger.warning(warning)
    _warn_of_shortfalls(rows, rule)
    splits = datasets.DatasetDict({name: datasets.Dataset.from_list(rows[name], PAIR_FEATURES) for name in rows})
    topics = [topic.name for topic in collection.topics]
    card = _card(Path(out).resolve().name, splits, rule, topics, len(collection.faults))
    with files.atomic_folder(out) as root:
        storage.write(root, {"default": splits}, card, rule=asdict(rule))
    return splits
