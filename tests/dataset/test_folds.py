import datasets
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import parmex_dataset
from parmex_files.text import identity
from parmex_metrics import ParmexError


def sentences(pairs):
    return set(map(identity, [*pairs["sentence1"], *pairs["sentence2"]]))


def check(pairs, folds):
    held_out = [number for _, scored in folds for number in scored["id"]]
    assert len(held_out) == len(set(held_out))
    assert set(pairs["id"][pairs["label"] == 1]) <= set(held_out)
    for known, scored in folds:
        barred = sentences(scored)
        free = ~pairs[["sentence1", "sentence2"]].map(identity).isin(barred).any(axis=1)
        assert len(scored["id"]) and list(known["id"]) == pairs["id"][free].tolist()
    return held_out


@pytest.mark.parametrize(("k", "share_scored"), [(5, 1), (10, 0.6)])
def test_no_sentence_of_a_fold_of_the_official_train_is_learnt_from(official, k, share_scored):
    train = official["train"]
    folds = parmex_dataset.folds(train, k)
    assert len(folds) == k and len(check(train, folds)) >= share_scored * len(train)
    assert all(scored["label"].sum() >= 20 and (scored["label"] == 0).sum() >= 20 for _, scored in folds)
    lines = pd.concat([scored[["topic", "original_line"]].drop_duplicates() for _, scored in folds])
    assert not lines.duplicated().any()


def test_a_dataset_gives_datasets_and_the_seed_deals_them(sample):
    dataset = parmex_dataset.load("sample", "train")
    folds = parmex_dataset.folds(dataset, 3)
    assert all(isinstance(part, datasets.Dataset) and part.features == dataset.features for part in folds[0])
    check(sample["train"], folds)
    alone = pd.DataFrame({"sentence1": [f"a{n}" for n in range(40)], "sentence2": [f"b{n}" for n in range(40)]})
    alone = alone.assign(label=["P"] * 10 + ["NP"] * 30).set_index(alone["sentence1"])
    dealt = [[scored.index.tolist() for _, scored in parmex_dataset.folds(alone, 5, seed=seed)] for seed in (0, 0, 1)]
    assert dealt[0] == dealt[1] != dealt[2]
    assert [alone["label"][rows].eq("P").sum() for rows in dealt[0]] == [2] * 5


@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40), st.booleans()), min_size=2, max_size=60),
    st.integers(2, 5),
)
def test_any_web_of_pairs_is_folded_soundly_or_refused(rows, k):
    # A sentence comes back on the other side, in another case and with a full stop.
    pairs = pd.DataFrame([(n, f"frase {a}", f"Frase {b}.", int(label)) for n, (a, b, label) in enumerate(rows)])
    pairs.columns = ["id", "sentence1", "sentence2", "label"]
    try:
        folds = parmex_dataset.folds(pairs, k)
    except ParmexError as error:
        assert "folds" in str(error)
    else:
        check(pairs, folds)


@pytest.mark.parametrize(
    ("change", "k", "cause"),
    [
        ({}, 1, "from 2"),
        ({}, 2.5, "from 2"),
        ({"sentence1": "la misma"}, 2, "share too many"),
        ({"sentence2": None}, 2, "text"),
    ],
)
def test_what_cannot_be_folded_is_refused(sample, change, k, cause):
    with pytest.raises(ParmexError, match=cause):
        parmex_dataset.folds(sample["train"].drop(columns="topic").assign(**change), k)
