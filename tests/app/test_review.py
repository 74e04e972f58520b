"""Decisions, whatever is searched again and whichever window they come from."""

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import parmex_baselines
from parmex_app.review import DIFFERENT, SAME, UNSURE, Review
from parmex_baselines import Index, System

TEXTS = ["uno", "un uno", "dos", "un dos", "tres", "un tres"]
PROBABILITIES = {"uno": 0.95, "dos": 0.8, "tres": 0.75}
WORDS = {SAME: "igual", DIFFERENT: "distinto"}


class ByLastWord(System):
    name = "by-last-word"

    def _fit(self, pairs, context): ...

    def _score(self, texts, others): ...

    def score(self, texts, others):
        ends = pd.Series(texts).str.split().str[-1]
        return (ends.map(PROBABILITIES) * (ends == pd.Series(others).str.split().str[-1])).to_numpy()

    def index(self, texts):
        return Index(self, texts, lambda texts: pd.DataFrame(1, range(len(texts)), [0]).to_numpy("float32"))


def found(threshold):
    return parmex_baselines.dedupe(TEXTS, model=ByLastWord(), threshold=threshold, keep="first")


def kept(review, path):
    review.write(path, True, WORDS)
    return pd.read_csv(path)["text"].tolist()


def test_a_decision_holds_when_another_search_is_sure(tmp_path):
    decisions = {}
    careful = Review(found(0.9), decisions)
    careful.decide(careful.next_pair, DIFFERENT)
    assert kept(Review(found(0.5), decisions), tmp_path / "clean.csv") == ["uno", "dos", "un dos", "tres"]


def test_a_window_that_is_out_of_date_decides_nothing():
    review = Review(found(0.9), {})
    shown = review.next_pair
    review.decide(shown, DIFFERENT)
    review.decide(shown, SAME)
    assert list(review.decisions.values()) == [DIFFERENT]


@given(st.lists(st.sampled_from([SAME, DIFFERENT, UNSURE, "undo", "repeats"]), max_size=7))
def test_the_rows_that_are_shown_as_removed_are_the_ones_that_go(tmp_path_factory, actions):
    review = Review(found(0.9), {})
    for action in actions:
        if action == "undo":
            review.undo()
        elif action == "repeats":
            review.asks_about_repeats = True
        else:
            review.decide(review.next_pair, action)
    removed = {pair.text for pair in review.dropped}
    assert kept(review, tmp_path_factory.getbasetemp() / "clean.csv") == [text for text in TEXTS if text not in removed]
    assert removed.isdisjoint(pair.text for pair, decision in review.decisions.items() if decision != SAME)
