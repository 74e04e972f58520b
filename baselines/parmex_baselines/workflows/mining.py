"""Finding the paraphrases within a collection of text, or between two."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from parmex_dataset.documents import normalise, read_sentences
from parmex_metrics import ParmexError
from parmex_metrics.core import THRESHOLD
from parmex_metrics.support import extras, files

from ..base import PAIRS_AT_ONCE, Judge
from ..estimators import Array
from .loading import Model, load
from .predicting import rounded

NEIGHBOURS = 20
MAX_NEIGHBOURS = 1_000
FIRST_ROUND = 4
EXACT_SEARCH_UP_TO = 20_000
MAX_FOUND = 5_000_000


@dataclass(frozen=True)
class Mined:
    """What `mine` found.

    Args:
        pairs: `sentence1`, `sentence2`, their files and lines, and `probability`, the likeliest first.
        documents: Pairs of files, by the falling `share` of their sentences that match.
    """

    pairs: pd.DataFrame
    documents: pd.DataFrame


def _nearest(queries: Array, base: Array, count: int) -> Array:
    import faiss

    index: Any
    if len(base) <= EXACT_SEARCH_UP_TO:
        index = faiss.IndexFlatIP(base.shape[1])
    else:
        index = faiss.IndexHNSWFlat(base.shape[1], 24, faiss.METRIC_INNER_PRODUCT)
        index.hnsw.efSearch = max(64, 2 * count)
    index.add(base)
    return index.search(queries, min(count, len(base)))[1]


def _search(vectors: Array, judge: Judge, sides: list[Array], neighbours: int, threshold: float) -> pd.DataFrame:
    """Judge each sentence's neighbours a few at a time, and go on only while some of them are near the threshold."""
    judged: dict[int, float] = {}
    for own, other in zip(sides, sides[::-1]):
        found = _nearest(vectors[own], vectors[other], neighbours + 1)
        candidates = np.where(found < 0, own[:, None], other[found])
        active = np.arange(len(own))
        for start in range(0, found.shape[1], FIRST_ROUND):
            first, second = own[active, None], candidates[active, start : start + FIRST_ROUND]
            keys = np.minimum(first, second) * len(vectors) + np.maximum(first, second)
            new = np.array([key for key in np.unique(keys[first != second]).tolist() if key not in judged], int)
            for at in tqdm(range(0, len(new), PAIRS_AT_ONCE), "Judging", leave=False, disable=None):
                block = new[at : at + PAIRS_AT_ONCE]
                judged |= zip(block.tolist(), judge(*np.divmod(block, len(vectors))).tolist())
            active = active[
                np.array([any(judged.get(key, 0) >= threshold / 10 for key in row) for row in keys.tolist()], bool)
            ]
    kept = {key: probability for key, probability in judged.items() if probability >= threshold}
    first, second = np.divmod(np.array(list(kept), int), len(vectors))
    return pd.DataFrame({"text1": first, "text2": second, "probability": np.array(list(kept.values()), float)})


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
    first: files.StrPath,
    second: files.StrPath | None = None,
    *,
    prose: bool = False,
    threshold: float = THRESHOLD,
    neighbours: int = NEIGHBOURS,
    device: str | None = None,
    positive_label: str | None = None,
    backend: str = "torch",
    fast: bool = False,
) -> Mined:
    """Find the paraphrases within one text file or folder, or between two.

    Args:
        model: Whatever `load` takes.
        first: A text file, or a folder of them.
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
        ParmexError: The text cannot be read or is over a limit, or the model or the extra `mine` is missing.
    """
    extras.require("Mining", "mine")
    if not 0 < threshold <= 1 or not 1 <= neighbours <= MAX_NEIGHBOURS:
        raise ParmexError(
            f"The threshold must be above 0 and up to 1, and the neighbours from 1 to {MAX_NEIGHBOURS:,}."
        )
    paths = [first] if second is None or Path(first).resolve() == Path(second).resolve() else [first, second]
    places = pd.concat([read_sentences(path, prose).assign(side=n) for n, path in enumerate(paths)], ignore_index=True)
    # A file that lies inside the other side's folder counts for its own side alone.
    real = places["file"].map({name: Path(name).resolve() for name in places["file"].unique()})
    inner = int(Path(paths[-1]).resolve().is_relative_to(Path(first).resolve())) * (len(paths) - 1)
    places = places[(places["side"] == inner) | ~real.isin(real[places["side"] == inner])]
    places = places.assign(text=pd.factorize(places["sentence"].map(normalise))[0], place=places.index)
    sides = [side.drop(columns="side") for _, side in places.groupby("side")]
    if len(sides) < len(paths):
        raise ParmexError(f"{first} and {second} hold the same files. Give one of them to look within it.")
    system = load(model, device=device, positive_label=positive_label, backend=backend, fast=fast)
    with system._indexed(places.drop_duplicates("text")["sentence"].tolist()) as (vectors, judge, _):
        found = _search(vectors, judge, [side["text"].unique() for side in sides], neighbours, threshold)
    pairs = _occurrences(found, sides[0], sides[-1], within=len(sides) == 1)
    pairs["probability"] = rounded(pairs["probability"].to_numpy())
    columns = ["sentence1", "sentence2", "file1", "line1", "file2", "line2", "probability"]
    return Mined(pairs[columns].reset_index(drop=True), _documents(pairs, sides[0], sides[-1]))
