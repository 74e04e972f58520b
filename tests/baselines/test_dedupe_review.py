"""What a person or a pipeline does with `dedupe`'s verdicts: decisions, `same`, `keep`, `onto`, and the index."""

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import parmex_baselines
import parmex_dataset
from on_a_line import OnALine
from parmex_baselines import RepeatIndex
from parmex_baselines.jobs.dedupe.differences import difference
from parmex_files import tables
from parmex_files.tables import marks
from parmex_metrics import ParmexError

TEXTS = ["10", "10.1", "12", "50", "52", "90"]  # a repeat, and two rows for review


def dedupe(*tables, **options):
    return parmex_baselines.dedupe(*tables, model=OnALine(), **options)


def decided(decisions, texts=TEXTS):
    table = dedupe(texts).table
    return table.assign(decision=table["text"].map(decisions).fillna(""))


def test_the_three_verdicts():
    result = dedupe(TEXTS)
    assert result.table["verdict"].tolist() == ["", "repeat", "review", "", "review", ""]
    assert result.table["match_row"].fillna(0).tolist() == [0, 1, 1, 0, 4, 0]
    assert result.kept["text"].tolist() == ["10", "12", "50", "52", "90"] and set(result.table["decision"]) == {""}
    assert "2 rows await review" in str(result) and result.reviews["row"].tolist() == [3, 5]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".parquet"])
@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_decisions_hold_against_any_probability_and_in_any_order_of_rows(suffix, order, tmp_path):
    first, second, third = (tmp_path / f"{name}{suffix}" for name in "abc")
    parmex_dataset.write_table(decided({"10.1": "Distinto ", "12": "igual"})[order], first)
    once = dedupe(first, out=second, threshold=0.7)
    twice = dedupe(second, out=third, drop=True, threshold=0.01)
    assert list(once.table) == ["text", *marks.COLUMNS]
    assert sorted(once.kept["text"]) == ["10", "10.1", "50", "52", "90"]
    assert {"10", "10.1"} < set(twice.kept["text"]) and "12" not in set(twice.kept["text"])
    groups = once.table.set_index("text")["group"]
    assert groups["12"] == groups["10"] == 1 != groups["10.1"] and len(once.reviews) == 1
    assert len(dedupe(third).table) == 4


def test_after_a_drop_match_row_counts_the_rows_that_are_left(tmp_path):
    dedupe(TEXTS, out=tmp_path / "a.csv", drop=True)
    table = pd.read_csv(tmp_path / "a.csv")
    assert table["match_row"].fillna(0).tolist() == [0, 1, 0, 3, 0]


def test_a_workbook_is_decided_in_place(tmp_path):
    pd.DataFrame({"pregunta": TEXTS}).to_excel(tmp_path / "a.xlsx", index=False)
    dedupe(tmp_path / "a.xlsx", out=tmp_path / "b.xlsx")
    book = openpyxl.load_workbook(tmp_path / "b.xlsx")
    book.active["I6"] = "same"
    book.save(tmp_path / "b.xlsx")
    dedupe(tmp_path / "b.xlsx", out=tmp_path / "c.xlsx", drop=True)
    table = pd.read_excel(tmp_path / "c.xlsx", dtype=str)
    assert list(table) == ["pregunta", *marks.COLUMNS] and table["pregunta"].tolist() == ["10", "12", "50", "90"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".parquet"])
@pytest.mark.parametrize("name", ["talla", "group", "=talla", "alto | ancho", "2024", "same_in"])
def test_a_marked_table_remembers_in_which_columns_rows_must_agree(suffix, name, tmp_path):
    first, second = tmp_path / f"a{suffix}", tmp_path / f"b{suffix}"
    shirts = pd.DataFrame({"text": ["7", "7", "7", "7"], name: ["G", "M", "G", "G"], "color": list("aaba")})
    dedupe(shirts, same=[name, "color"], out=first)
    assert dedupe(first, out=second).table["keep"].tolist() == [True, True, True, False]
    assert dedupe(second).table["keep"].tolist() == [True, True, True, False]
    assert tables.preview(second).same_places == (1, 2)
    assert dedupe(second, same="color").table["keep"].tolist() == [True, False, True, False]
    assert len(dedupe(dedupe(second, same=[]).table).kept) == 1


def test_a_preview_finds_the_remembered_columns_under_a_restyled_header(tmp_path):
    marked = dedupe(pd.DataFrame({"text": ["7", "7"], "talla": ["G", "M"]}), same="talla").table
    marked.rename(columns=str.upper).to_csv(tmp_path / "a.csv", index=False)
    assert dedupe(tmp_path / "a.csv").table["keep"].all()
    assert tables.preview(tmp_path / "a.csv").same_places == (1,)


def test_a_remembered_column_guards_what_is_appended_and_cannot_go_unnoticed():
    clean = dedupe(pd.DataFrame({"text": ["7", "7"], "talla": ["G", "M"]}), same="talla").table
    appended = dedupe(pd.DataFrame({"text": ["7", "7"], "talla": ["M", "XG"]}), onto=clean).table
    assert appended["talla"].tolist() == ["G", "M", "XG"] and set(appended["same_in"]) == {"talla"}
    with pytest.raises(ParmexError, match="agree in 'talla', and lacks that column"):
        dedupe(clean.drop(columns="talla"))


def test_a_row_that_was_shown_as_kept_stays_until_a_person_or_their_threshold_says_otherwise():
    strict = dedupe(TEXTS, threshold=1).table
    again = dedupe(strict)
    assert strict["keep"].all() and again.table["verdict"].tolist() == strict["verdict"].tolist()
    assert "10.1" not in {*again.cut(0.87).kept["text"], *dedupe(strict, threshold=0.87).kept["text"]}
    assert dedupe(strict, ["10"]).table["keep"].tolist()[:2] == [False, False]
    assert dedupe(dedupe(TEXTS).table.assign(keep=True), threshold=0.87).table["keep"].all()


def test_two_copies_can_be_told_apart():
    table = dedupe(["7", "7", "7"]).table.assign(decision=["", "different", ""])
    assert dedupe(table).table["keep"].tolist() == [True, True, False]


def test_a_row_that_a_person_names_joins_however_unlike():
    table = decided({"90": "same"})
    table.loc[5, "match_row"] = 4
    assert dedupe(table).groups[["text", "kept_text"]].to_numpy().tolist() == [["10.1", "10"], ["90", "50"]]


def test_no_decision_loses_the_last_row_of_a_meaning(caplog):
    without_match = decided({"52": "same"}).query("text != '50'")
    assert "52" in set(dedupe(without_match).kept["text"]) and "row that is gone" in caplog.text
    circle = decided({"52": "same", "50": "same"})
    circle.loc[3, "match_text"] = "52"
    assert len({"50", "52"} & set(dedupe(circle).kept["text"])) == 1


def test_a_decision_that_is_unclear_is_refused():
    contradictory = decided({"52": "different", "50": "same"})
    contradictory.loc[3, "match_text"] = "52"
    for table, cause in (
        (decided({"12": "tal vez"}), "row 3: the decision 'tal vez'"),
        (decided({"90": "same"}), "has no match"),
        (contradictory, "different from row 4"),
    ):
        with pytest.raises(ParmexError, match=cause):
            dedupe(table)


def test_decisions_against_another_table():
    other = ["10", "50"]
    table = dedupe(["10.1", "52", "52", "10"], other).table
    assert table["verdict"].tolist() == ["repeat", "review", "review", "repeat"]
    table["decision"] = ["different", "same", "", ""]
    again = dedupe(table, other).table
    assert again["keep"].tolist() == [True, False, True, False]
    assert again["against_row"].fillna(0).tolist() == [0, 2, 0, 1]
    with pytest.raises(ParmexError, match="--against"):
        dedupe(table)


def test_decisions_are_pairs_to_learn_from(meaning, parmex, tmp_path):
    rows = []
    for thing in ("la tarjeta", "el seguro", "la cuenta", "el plan", "la línea", "el crédito"):
        rows.append((f"Quiero pausar {thing}", f"Quiero detener {thing}", "distinto"))
        rows.append((f"Ya tronó {thing}", f"Ya venció {thing}", "igual"))
    table = pd.DataFrame([*rows, ("Hola", "Buenas", "")], columns=["pregunta", "match_text", "decision"])
    table.assign(id=1, verdict="review", probability=0.6).to_csv("reviewed.csv", index=False)
    pairs = parmex_dataset.read_pairs("reviewed.csv", {"text": "pregunta"})
    assert pairs["label"].tolist() == [0, 1] * 6
    parmex("train", "--from", "meaning", "--data", "reviewed.csv", "--column", "text=pregunta", "--out", "ours")
    assert parmex_baselines.load("ours").aligner_correction is not None


def test_same_joins_only_rows_that_agree():
    table = pd.DataFrame({"text": ["10", "10", "10.1", "10", "10"], "sku": ["a", "b", "A ", None, ""]})
    assert dedupe(table, same="sku").table["group"].tolist() == [1, 2, 1, 3, 3]
    assert dedupe(table[1:3], table[:1], same=["sku"]).table["keep"].tolist() == [True, False]
    with pytest.raises(ParmexError, match="no column 'talla'"):
        dedupe(table, same="talla")


@pytest.mark.parametrize(("keep", "row"), [("best", 0), ("first", 0), ("last", 3), ("longest", 1)])
def test_keep_chooses_the_row(keep, row):
    assert dedupe(["10", "10.125", "10.1", "10"], keep=keep).kept.index.tolist() == [row]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_onto_appends_what_is_new_and_keeps_the_numbers(suffix, tmp_path):
    clean, longer, longest = (tmp_path / f"{name}{suffix}" for name in "abc")
    dedupe(["30", "30.1", "10", "50", "52"], out=clean, drop=True)
    result = dedupe(["10.1", "70", "70.1", "32", "30"], onto=clean, out=longer)
    assert result.table["text"].tolist() == ["30", "10", "50", "52", "70", "32"]
    assert result.table["group"].tolist() == [1, 2, 3, 4, 5, 6]
    assert result.table["match_row"].fillna(0).tolist() == [0, 0, 0, 3, 0, 1]
    assert result.groups[["row", "kept_row"]].to_numpy().tolist() == [[5, 1], [1, 2], [3, 5]]
    again = dedupe(["5", "70.2"], onto=longer, out=longest, keep="last").table
    assert again[:6].reset_index(drop=True).astype(str).equals(result.table.reset_index(drop=True).astype(str))
    assert again["group"].tolist() == [1, 2, 3, 4, 5, 6, 7] and len(dedupe(longest).table) == 7


def test_onto_takes_its_table_as_done():
    assert dedupe(["40"], onto=["10", "10", "10.1"]).table["keep"].all()
    with pytest.raises(ParmexError, match="Not both"):
        dedupe(["1"], ["2"], onto=["3"])


@given(st.lists(st.integers(0, 40), max_size=25))
def test_adding_rows_one_by_one_keeps_what_dedupe_keeps(numbers):
    texts = [str(number / 4) for number in numbers]
    with RepeatIndex(model=OnALine()) as index:
        verdicts = [index.add(text).keep for text in texts]
        assert verdicts == dedupe(texts, keep="first").table["keep"].tolist()
        assert index.texts == [text for text, keep in zip(texts, verdicts) if keep]


def test_the_index_encodes_only_the_new_text_and_a_check_leaves_no_trace(meaning, monkeypatch):
    texts = ["El envío tarda 3 días", "", "¿Aceptan tarjeta de crédito?"]
    with RepeatIndex(texts, same=["a", "a", "b"], model=meaning, fast=True, threshold=0.5) as index:
        read, seen = meaning.encoder.read, []
        monkeypatch.setattr(meaning.encoder, "read", lambda texts, *rest: seen.extend(texts) or read(texts, *rest))
        checked = index.check("La entrega demora tres días", "a")
        assert (checked.verdict, checked.match_row, seen) == ("repeat", 1, ["la entrega demora tres días"])
        assert index.check("La entrega demora tres días", "b").verdict == ""
        assert index.check("El envío tarda 30 días", "a").keep and index.add("El envío tarda 30 días", "a").keep
        assert index.add("La entrega demora treinta días", "a").match_row == len(index.texts) == 4


@pytest.mark.parametrize(
    ("text", "match", "expected"),
    [
        ("Hola. No llegó el pedido, no llegó. Gracias", "No llego, llego mi pedido", "no | mi"),
        ("Tiene hipotensión", "tiene hipertension", "hipotensión | hipertension"),
        ("Yogur", "Yogur sin lactosa", "| sin, lactosa"),
        ("Nesesito ayuda", "Necesito ayuda.", ""),
        ("Vuelo de Lima a Quito hoy", "Vuelo de Quito a Lima hoy", "a, quito | quito, a"),
    ],
)
def test_the_difference(text, match, expected):
    assert difference(text, match) == expected


def test_the_terminal_shows_where_two_long_texts_differ(lexical):
    start = "El técnico revisó el calentador de la azotea y nos dijo que el termostato estaba quemado. " * 2
    texts = [f"{start}La refacción viene de {city} esta semana." for city in ("Toluca", "Morelia")]
    printed = str(parmex_baselines.dedupe(texts, model=lexical, threshold=1))
    assert "1 row awaits review" in printed and "de Toluca" in printed and "de Morelia" in printed


@given(st.dictionaries(st.sampled_from([2, 3, 5]), st.sampled_from(["same", "distinto"])))
def test_deciding_in_python_is_deciding_in_the_file(decisions):
    first = dedupe(TEXTS)
    in_python = first.decide(decisions)
    in_the_file = dedupe(decided({TEXTS[row - 1]: word for row, word in decisions.items()}))
    compared = ["text", "keep", "verdict", "decision"]
    pd.testing.assert_frame_equal(in_python.table[compared], in_the_file.table[compared])
    assert in_python.cut(0.01).table["decision"].tolist() == in_python.table["decision"].tolist()
    assert len(first.reviews) == 2


@pytest.mark.parametrize(("decisions", "cause"), [({6: "same"}, "no match"), ({0: "same"}, "no"), ({3: "ya"}, "'ya'")])
def test_a_decision_that_cannot_hold_is_refused(decisions, cause):
    with pytest.raises(ParmexError, match=cause):
        dedupe(TEXTS).decide(decisions)


def test_a_result_is_written_later_with_or_without_marks(tmp_path):
    table = tmp_path / "table.csv"
    pd.DataFrame({"id": range(6), "text": TEXTS}).to_csv(table, index=False)
    result = dedupe(table).decide({3: "same"})
    result.write(tmp_path / "marked.csv")
    result.write(tmp_path / "clean.csv", drop=True, marked=False)
    assert pd.read_csv(tmp_path / "marked.csv")["keep"].tolist() == [True, False, False, True, True, True]
    assert (tmp_path / "clean.csv").read_text().split() == ["id,text", "0,10", "3,50", "4,52", "5,90"]
    with pytest.raises(ParmexError, match="also an input"):
        result.write(table)
