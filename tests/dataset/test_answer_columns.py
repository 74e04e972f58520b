import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from conftest import SHARED, missing
from parmex_dataset import score
from parmex_metrics import ParmexError

RANDOM = np.random.default_rng(0)
GOLD = RANDOM.integers(2, size=60)
SOFT = np.clip(0.3 + 0.4 * GOLD + RANDOM.normal(0, 0.18, 60), 0, 1).round(3)
HARD = (SOFT >= 0.5).astype(int)
CONFIDENCE = np.maximum(SOFT, 1 - SOFT)
WORDS = np.array(["NP", "P"])
OTHER_GOLD = np.where(np.arange(60) < 2, 1 - GOLD, GOLD)


@pytest.fixture
def f1(tmp_path):
    def run(table, index=False, **options):
        pd.DataFrame({"id": range(60), "label": GOLD}).to_csv(tmp_path / "gold.csv", index=False)
        pd.DataFrame(table).to_csv(tmp_path / "a.csv", index=index)
        return score(tmp_path / "a.csv", gold=tmp_path / "gold.csv", resamples=100, **options).systems["a"]["f1"]

    return run


@pytest.mark.parametrize(
    "table",
    [
        *({"label": GOLD, name: HARD} for name in ("pred_label", "preds", "y_hat", "salida del modelo", "prediction")),
        *({"label": GOLD, name: SOFT} for name in ("score", "probability", "p_1")),
        {"Etiqueta": WORDS[GOLD], "beto": WORDS[HARD], "fold": 0},
        {"id": range(59, -1, -1), "is_duplicate": GOLD[::-1], "out": HARD[::-1] == 1},
        {"label": GOLD, "out": HARD, "score": CONFIDENCE},
        {"label": GOLD, "out": HARD, "probability": SOFT},
        {"label": HARD, "truth": GOLD},
        {"label": HARD, "score": SOFT},
        {"label": [f"LABEL_{n}" for n in HARD], "score": CONFIDENCE},
    ],
    ids=lambda table: "+".join(table),
)
def test_the_systems_answers_are_scored_whatever_their_name(f1, table):
    assert f1(table) == pytest.approx(f1_score(GOLD, HARD)) != 1


@pytest.mark.parametrize(
    ("table", "names"),
    [
        ({"label": GOLD, "beto": HARD, "bertin": 1 - HARD}, "'beto', 'bertin'"),
        ({"label": GOLD, "p_0": 1 - SOFT, "p_1": SOFT}, "'p_0', 'p_1'"),
        ({"label": GOLD, "logit": 8 * SOFT - 4}, "'logit'"),
        ({"label": GOLD, "distance": 1 - SOFT}, "'distance'"),
        ({"label": GOLD, "score": CONFIDENCE}, "'score'"),
        ({"label": GOLD, "verdict": np.array(["other", "same"])[HARD]}, "'verdict'"),
        ({"label": GOLD, "out": [None, *HARD[1:]]}, "'out'"),
        ({"label": GOLD, "out": 0}, "'out'"),
        ({"label": OTHER_GOLD, "out": HARD}, "'label', 'out'"),
        ({"out": HARD, "score": CONFIDENCE}, "'out'"),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_a_doubtful_file_is_refused_by_name(f1, table, names):
    with pytest.raises(ParmexError, match=f"answers may be in {names}.*--column"):
        f1(table)


def test_a_flag_settles_it(f1):
    expected = pytest.approx(f1_score(GOLD, HARD))
    for gold in (GOLD, OTHER_GOLD):
        assert f1({"label": gold, "score": SOFT}, columns={"probability": "score"}) == expected
    assert f1({"label": GOLD, "a": HARD, "b": 1 - HARD}, columns={"label": "a"}) == expected
    assert f1({"label": GOLD, "a": HARD}, columns={"label": "label"}) == 1
    own_cut = {"label": SOFT >= 0.7, "score": SOFT}
    assert f1(own_cut, columns={"probability": "score"}) == pytest.approx(f1_score(GOLD, SOFT >= 0.7))


def test_a_faultless_system_keeps_its_score(f1, caplog):
    assert f1({"label": GOLD}) == f1({"gold_label": GOLD, "label": GOLD, "probability": 0.1 + 0.8 * GOLD}) == 1
    assert not caplog.text
    with_replies = {"label": GOLD, "reply": [f"respuesta {n}" for n in range(60)]}
    with pytest.raises(ParmexError, match="the answers may be in 'label', 'reply'"):
        f1(with_replies)
    assert f1(with_replies, columns={"label": "label"}) == 1


def test_pandas_index_is_no_id_unless_the_user_says_so(f1):
    expected, frame = pytest.approx(f1_score(GOLD, HARD)), pd.DataFrame({"label": HARD})
    assert f1(frame, index=True) == f1(frame.set_axis(range(500, 320, -3)), index=True) == expected
    with pytest.raises(ParmexError, match="--column id=1"):
        f1(frame.sort_values("label"), index=True)
    assert f1(frame.sort_values("label"), index=True, columns={"id": 1}) == expected


@pytest.mark.parametrize(
    ("name", "accuracy"),
    [
        ("label-and-pred-label.csv", 0.7),
        ("label-and-score.csv", 0.7),
        ("pandas-index.csv", 0.7),
        ("si-no-windows.txt", 0.6),
    ],
)
def test_the_files_that_users_brought(name, accuracy):
    if not (SHARED / "inputs").is_dir():
        missing("The folder of users' files")
    [scores] = score(SHARED / "inputs" / name, gold=SHARED / "inputs" / "gold.csv", resamples=100).systems.values()
    assert (scores["f1"], scores["accuracy"]) == pytest.approx((2 / 3, accuracy))
