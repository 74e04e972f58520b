"""Finding the paraphrases within a collection of text, or between two."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeGuard

import numpy as np
import pandas as pd
from tqdm import tqdm

from parmex_files.documents import read_sentences, sentences_in
from parmex_files.text import normalise
from parmex_metrics import ParmexError
from parmex_metrics.core import THRESHOLD
from parmex_metrics.support import files

from ..estimators import Array
from ..loading import Model, load
from ..system import Index, as_texts, rounded
from ..system.neighbours import check_size
from .searching import RowPair, Verdicts

__all__ = ["Mined", "mine"]

NEIGHBOURS = 20
MAX_NEIGHBOURS = 1_000
ROWS_AT_ONCE = 1_000
MAX_FOUND = 5_000_000
Texts = files.StrPath | Iterable[str]


@dataclass(frozen=True)
class Mined:
    """What `mine` found.

    Args:
        pairs: `sentence1`, `sentence2`, their files and lines, and `probability`, the likeliest first.
        documents: Pairs of files, by the falling `share` of their sentences that match.
    """

    pairs: pd.DataFrame
    documents: pd.DataFrame


def _search(index: Index, sides: list[Array], neighbours: int, threshold: float) -> pd.DataFrame:
    verdicts, pairs = Verdicts(index.judge), set[RowPair]()
    for own, other in zip(sides, sides[::-1]):
        found = index.neighbours(own, other, neighbours + 1)
        for start in tqdm(range(0, len(own), ROWS_AT_ONCE), "Judging", leave=False, disable=None):
            block = slice(start, start + ROWS_AT_ONCE)
            candidates = [
                (row, others[others != row].tolist()) for row, others in zip(own[block].tolist(), found[block])
            ]
            pairs.update((min(pair), max(pair)) for pair in verdicts.in_waves(candidates, threshold / 10))
    table = pd.DataFrame(sorted(pairs), columns=["text1", "text2"], dtype=int)
    table["probability"] = np.array(verdicts(sorted(pairs)), float)
    return table[table["probability"] >= threshold]


def _is_path(given: Texts) -> TypeGuard[files.StrPath]:
    return isinstance(given, (str, os.PathLike))


def _side(given: Texts, name: str, prose: bool) -> pd.DataFrame:
    """Texts in memory count as one file, with a line for each."""
    if _is_path(given):
        return read_sentences(given, prose)
    return sentences_in(as_texts(given, name), name, prose)


def _places(given: list[Texts], prose: bool) -> pd.DataFrame:
    """The sentences, with the number of their side."""
    paths = [Path(own).resolve() for own in given if _is_path(own)]
    if len(paths) == 2 and paths[0] == paths[1]:
        given = given[:1]
    sides = [_side(own, name, prose).assign(side=n) for n, (own, name) in enumerate(zip(given, ("first", "second")))]
    places = pd.concat(sides, ignore_index=True)
    if len(paths) == len(given) == 2:  # a file that lies inside the other side's folder counts for its own side alone
        real = places["file"].map({name: Path(name).resolve() for name in places["file"].unique()})
        is_inner = places["side"] == int(paths[1].is_relative_to(paths[0]))
        places = places[is_inner | ~real.isin(real[is_inner])]
        if places["side"].nunique() < 2:
            raise ParmexError(f"{given[0]} and {given[1]} hold the same files. Give one of them to look within it.")
    return places.assign(text=pd.factorize(places["sentence"].map(normalise))[0], place=places.index)


def _occurrences(found: pd.DataFrame, one: pd.DataFrame, other: pd.DataFrame, within: bool) -> pd.DataFrame:
    """From pairs of distinct texts to pairs of the places where they stand."""
    found = pd.concat([found, found.rename(columns={"text1": "text2", "text2": "text1"})])
    copies = np.intersect1d(one["text"], other["text"])
    found = pd.concat([found, pd.DataFrame({"text1": copies, "text2": copies, "probability": 1.0})])
    # Within one file, a sentence's first place stands for it, or n copies would make n squared rows.
    first, second = (side.drop_duplicates(["text", "file"]) for side in (one, other))
    size = (found["text1"].map(first["text"].value_counts()) * found["text2"].map(second["text"].value_counts())).sum()
    if size > MAX_FOUND * (1 + within):
        raise ParmexError(f"Sentences repeated across the files make over {MAX_FOUND:,} pairs. Remove the boilerplate.")
    pairs = found.merge(first.add_suffix("1")).merge(second.add_suffix("2"))
    pairs = pairs[pairs["place1"] < pairs["place2"]] if within else pairs
    repeats = []
    for side, kept, number, opposite in ((one, first, "1", "2"), (other, second, "2", "1"))[: 2 - within]:
        again = side.drop(kept.index)
        if within:
            repeats.append(
                kept.add_suffix("1")
                .merge(again.add_suffix("2"), left_on=["text1", "file1"], right_on=["text2", "file2"])
                .assign(probability=1.0)
            )
        else:
            partners = pairs.drop(columns=[f"{name}{number}" for name in ("sentence", "line", "place")])
            best = partners.sort_values(["probability", f"place{opposite}"], ascending=[False, True])
            repeats.append(again.add_suffix(number).merge(best.drop_duplicates([f"text{number}", f"file{number}"])))
    return pd.concat([pairs, *repeats]).sort_values(["probability", "place1", "place2"], ascending=[False, True, True])


def _documents(pairs: pd.DataFrame, one: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    shared = pairs[pairs["file1"] != pairs["file2"]].groupby(["file1", "file2"])
    ranked = shared.agg(matched1=("text1", "nunique"), matched2=("text2", "nunique")).reset_index()
    for number, side in (("1", one), ("2", other)):
        sizes = ranked[f"file{number}"].map(side.groupby("file")["text"].nunique()).astype(float)
        ranked[f"share{number}"] = (ranked[f"matched{number}"] / sizes).round(4)
    ranked["share"] = ranked[["share1", "share2"]].max(axis=1)
    return ranked.sort_values(["share", "matched1"], ascending=False, kind="stable").reset_index(drop=True)


def mine(
    model: Model,
    first: Texts,
    second: Texts | None = None,
    *,
    prose: bool = False,
    threshold: float = THRESHOLD,
    neighbours: int = NEIGHBOURS,
    device: str | None = None,
    positive_label: str | None = None,
    backend: str = "torch",
    fast: bool = False,
) -> Mined:
    """Find the paraphrases within one file, folder or list, or between two.

    Args:
        model: Whatever `load` takes.
        first: A file, a folder or a zip; or a list or column of texts, whose `line` then counts from 1.
        second: Another, to look between the two.
        prose: Split running text into sentences. Otherwise each line is one.
        threshold: The least probability to keep.
        neighbours: The most candidates that a sentence is judged against.
        device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.
        positive_label: A pair classifier's class for paraphrases, where its labels do not say.
        backend: torch, or onnx to run align in ONNX Runtime on a CPU.
        fast: For meaning and rewrite: leave the inference model out, for large jobs, at some loss of accuracy.

    Returns:
        The pairs of sentences, and of files.

    Raises:
        ParmexError: The text cannot be read or is over a limit, or the model or an extra is missing.
    """
    if not 0 < threshold <= 1 or not 1 <= neighbours <= MAX_NEIGHBOURS:
        raise ParmexError(
            f"The threshold must be above 0 and up to 1, and the neighbours from 1 to {MAX_NEIGHBOURS:,}."
        )
    places = _places([first] if second is None else [first, second], prose)
    sides = [side.drop(columns="side") for _, side in places.groupby("side")]
    distinct = [side["text"].unique() for side in sides]
    check_size(len(distinct[0]), len(distinct[-1]))
    system = load(model, device=device, positive_label=positive_label, backend=backend, fast=fast)
    with system.index(places.drop_duplicates("text")["sentence"].tolist()) as index:
        found = _search(index, distinct, neighbours, threshold)
    pairs = _occurrences(found, sides[0], sides[-1], within=len(sides) == 1)
    pairs["probability"] = rounded(pairs["probability"].to_numpy())
    columns = ["sentence1", "sentence2", "file1", "line1", "file2", "line2", "probability"]
    return Mined(pairs[columns].reset_index(drop=True), _documents(pairs, sides[0], sides[-1]))
