"""No row is lost to a guess, and no cell changes."""

import csv
import datetime
import io
import json
import random
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow, TableRowGroup
from odf.text import P

from conftest import ROOT, SHARED, missing, python
from parmex_baselines.jobs.dedupe.inputs import as_table
from parmex_dataset import score, write_table
from parmex_files.tables import read_texts
from parmex_files.text import decoded
from parmex_metrics import ParmexError
from parmex_metrics.support import escaping

TABLES = ROOT / "tests" / "data" / "tables"
QUESTION = "¿Cómo cambio mi contraseña?"


@pytest.fixture
def deduped(parmex, lexical):
    """Only exact repeats are found."""

    def run(file, out, *flags, code=0):
        source = file if Path(file).exists() else TABLES / file
        return parmex("dedupe", source, "--model", lexical, "--threshold", 1, "--out", out, *flags, code=code).err

    return run


def records(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def values(path, **options):
    return [list(row) for row in openpyxl.load_workbook(path, **options).active.values]


def saved(folder, content, name="a.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "column", "count", "first"),
    [
        ("row-like-a-header.csv", None, 5, "No llegó mi pedido."),
        ("mac.csv", None, 4, QUESTION),
        ("dos.csv", None, 4, QUESTION),
        ("hidden-sheet.xlsx", None, 2, "El envío tarda tres días."),
        ("lookup-sheet.xlsx", "pregunta", 4, QUESTION),
        ("side-note.xlsx", None, 3, QUESTION),
        ("line-break.xlsx", None, 2, "Hola.\r\n¿Cómo cancelo?"),
        ("strict.xlsx", None, 2, "Hola.@@\n¿Cómo cancelo?"),
        ("calculated.xls", None, 4, "¿Cómo pago?"),
        ("calculated.ods", None, 4, "¿Cómo pago?"),
    ],
)
@pytest.mark.parametrize("out", ["out.xlsx", "out.csv"])
def test_the_right_rows_are_read_and_come_back(tmp_path, name, column, count, first, out):
    chosen = column and {"text": column}
    table = read_texts(TABLES / name, chosen)
    assert (len(table), table.texts[0]) == (count, first)
    table.write(tmp_path / out, {"n": list(range(count))})
    again = read_texts(tmp_path / out, chosen)
    assert again.texts == table.texts and again.column("n") == [str(number) for number in range(count)]


@pytest.mark.parametrize(
    ("content", "column", "texts"),
    [
        ("Olvidé mi contraseña\nHola\n", None, ["Olvidé mi contraseña", "Hola"]),
        ("Hola\nAdiós\nPregunta\nYa\n", None, ["Hola", "Adiós", "Pregunta", "Ya"]),
        ("Hola, tú\nAdiós, amigo\n", None, ["Hola, tú", "Adiós, amigo"]),
        ("Hola, tú\nAdiós, amigo\n", "1", ["Hola, tú", "Adiós, amigo"]),
        ("Hola,,\nAdiós,,ojo\nYa,,\n", None, ["Hola", "Adiós", "Ya"]),
        ("Comentarios\nCuesta 1,5\nCuesta 2,5\n", None, ["Cuesta 1,5", "Cuesta 2,5"]),
        ("queja\nHola\n", "queja", ["Hola"]),
        ("Texto\n\nid;texto\n1;Hola\n2;Ya\n", None, ["Hola", "Ya"]),
        ("Fecha:,2024,\nid,texto,canal\n1,Hola,voz\n", None, ["Hola"]),
        ("folio,,asunto,texto\nT1,texto,Clase,Hola\nT2,voz,Pago,Ya\n", None, ["Hola", "Ya"]),
        ("folio,canal,asunto\nT1,voz,Cobro\nT2,texto,asunto\n", "asunto", ["Cobro", "asunto"]),
        ("voz,texto,Hola\nvoz,voz,Ya\n", "3", ["Hola", "Ya"]),
        ("folio,detalle\n1,Hola\n", "2", ["Hola"]),
        ("sep=;\n1;Hola\n2;Ya\n", "2", ["Hola", "Ya"]),
        ("id,texto\n1,#N/A\n2,#¡VALOR!\n3,#YA\n", None, ["", "", "#YA"]),
    ],
)
def test_no_text_is_taken_for_a_header(tmp_path, content, column, texts):
    assert read_texts(saved(tmp_path, content), column and {"text": column}).texts == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "folio,canal,asunto\n1,voz,Cobro\n2,texto,Clase\n", "no column for text: it has folio, canal"),
        ("a.csv", "Informe,\nfolio,detalle\n1,Hola\n2,Ya\n", "no column for text: it has folio, detalle"),
        ("a.csv", "texto\nEl niño\n".encode() + b"El a\xf1o\n", "changes its encoding on line 3"),
        ("a.json", '// Hoy\n[\n{"text": "Hola"}\n]', "not valid JSON"),
        ("a.xls", "<html><table></table></html>", "a web page"),
    ],
)
def test_what_is_unclear_is_refused_by_name(tmp_path, name, content, message):
    with pytest.raises(ParmexError, match=message):
        read_texts(saved(tmp_path, content, name))


@pytest.mark.parametrize("name", ["calculated.xlsx", "calculated.xls", "calculated.ods"])
def test_a_damaged_workbook_gives_a_message(tmp_path, name):
    whole = (TABLES / name).read_bytes()
    for length in random.Random(0).sample(range(8, len(whole) // 2), 20):
        with pytest.raises(ParmexError, match="damaged"):
            read_texts(saved(tmp_path, whole[:length], name))


@pytest.mark.parametrize("text", ["Sí\r\nSí\r\nNo\r\nSí", "It’s ready – don’t wait", "Pack\xa0de\xa0tres", "“Hola”"])
def test_windows_text_with_few_accents_is_not_taken_for_mac_or_dos(text):
    assert decoded(text.encode("cp1252")) == text


def test_the_other_shapes_that_users_brought():
    inputs = SHARED / "inputs"
    if not inputs.is_dir():
        missing("The folder of users' files")
    files = [inputs / name for name in ("label-and-pred-label.csv", "label-and-score.csv", "pandas-index.csv")]
    systems = score([*files, inputs / "si-no-windows.txt"], gold=inputs / "gold.csv", resamples=100).systems
    assert [scores["f1"] for scores in systems.values()] == pytest.approx([2 / 3] * 4)
    assert [scores["accuracy"] for scores in systems.values()] == pytest.approx([0.7, 0.7, 0.7, 0.6])


def test_a_sheet_is_chosen_or_asked_for(deduped, parmex):
    book = openpyxl.Workbook()
    book.active.append(["Léeme primero."])
    for name, text in (("Año 1", "Hola"), ("Año 2", "Adiós")):
        book.create_sheet(name).append([text])
    book.save("a.xlsx")
    assert "Sheet, Año 1, Año 2" in deduped("a.xlsx", "o.jsonl", code=2)
    assert "--against-sheet NAME" in deduped("mac.csv", "o.jsonl", "--against", "a.xlsx", code=2)
    assert "has no sheet 'Año 3'" in deduped("a.xlsx", "o.jsonl", "--sheet", "Año 3", code=2)
    for choice in ("año 2", "3"):
        deduped("a.xlsx", "o.jsonl", "--sheet", choice)
        assert records("o.jsonl")[0]["text"] == "Adiós"
    with pd.ExcelWriter("labels.xlsx", engine="openpyxl") as writer:
        for name, labels in (("a", [1, 1]), ("mine", [1, 0]), ("gold", [0, 0])):
            pd.DataFrame({"label": labels}).to_excel(writer, sheet_name=name, index=False)
    flags = "--sheet", "mine", "--gold", "labels.xlsx", "--gold-sheet", "gold", "--format", "json", "--resamples", 100
    assert json.loads(parmex("score", "labels.xlsx", *flags).out)["systems"]["labels"]["accuracy"] == 0.5


@pytest.mark.parametrize("header", [["id", "texto"], ["pregunta"]])
def test_a_list_of_names_on_another_sheet_is_not_taken_for_the_table(tmp_path, header):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="openpyxl") as writer:
        pd.DataFrame("Hola", [0], header).to_excel(writer, sheet_name="a", index=False)
        pd.DataFrame("Otra", [0], ["nombre", "descripción"]).to_excel(writer, sheet_name="b", index=False)
    assert read_texts(tmp_path / "a.xlsx").texts == ["Hola"]


def test_values_keep_their_types_one_by_one(deduped):
    deduped("nested.jsonl", "o.jsonl")
    for before, after in zip(records(TABLES / "nested.jsonl"), records("o.jsonl"), strict=True):
        assert repr(before) == repr({key: after[key] for key in before})
    assert "these will be text: meta, f." in deduped("nested.jsonl", "o.parquet")
    stored = pq.read_table("o.parquet").to_pydict()
    assert (stored["id"], stored["f"]) == ([9007199254740993, None, 12], ["1.5", "True", None])
    deduped("numbers-among-dates.xlsx", "o.jsonl")
    assert [(row["fecha"], row["hora"]) for row in records("o.jsonl")] == [
        ("2024-03-05 00:00:00", "09:30:00"),
        (45357, 0),
        (2023, "10:00:00"),
    ]


def test_a_json_record_gains_no_keys_but_ours(tmp_path):
    table = read_texts(saved(tmp_path, '{"text": "a", "x": null}\n{"text": "b", "y": 1}\n', "a.jsonl"))
    table.write(tmp_path / "o.jsonl", {"n": [1, 2]})
    assert records(tmp_path / "o.jsonl") == [{"text": "a", "x": None, "n": 1}, {"text": "b", "y": 1, "n": 2}]


def test_parquet_keeps_its_types_and_its_index(tmp_path):
    frame = pd.DataFrame({"text": ["a", "b"], "kind": pd.Categorical(["x", "y"]), "price": [Decimal("1.50"), None]})
    frame = frame.assign(at=pd.to_datetime([1, 2], utc=True), tags=[{"a": [1]}, {"a": []}]).set_axis([7, 3])
    frame.to_parquet(tmp_path / "a.parquet")
    read_texts(tmp_path / "a.parquet").write(tmp_path / "o.parquet", {"n": [1, 2]})
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "o.parquet"), frame.assign(n=[1, 2]), check_like=True)
    as_table(frame, "texts").write(tmp_path / "o.parquet", {})
    assert (
        pq.read_table(tmp_path / "o.parquet").to_pylist()
        == pa.Table.from_pandas(frame[list(frame)].reset_index(drop=True)).to_pylist()
    )


def test_a_csv_has_what_the_cells_show(deduped):
    assert "Left out: links, comments" in deduped("formats.xlsx", "o.csv")
    row = list(csv.reader(io.StringIO(Path("o.csv").read_text("utf-8-sig"))))[1]
    assert row[:7] == [QUESTION, "01234", "15%", "1234567890123456", "Ver ticket", "05/03/2024", "007"]


def test_a_spanish_csv_opens_in_the_excel_that_wrote_it(deduped):
    deduped("excel-spanish.csv", "o.csv", "--column", "text=pregunta")
    assert Path("o.csv").read_bytes().decode().split("\r\n")[:3] == [
        "\ufeffid;pregunta;teléfono;importe;usuario;group;keep;probability;verdict;match_row;match_text;difference;decision",
        f"001;{QUESTION};+34 600 123 456;-1.234,50;'@ana;1;True;1,0;;;;;",
        "002;'- El envío tarda tres días.;+52 55 1234 5678;12,5;-;2;True;1,0;;;;;",
    ]


@pytest.mark.parametrize(
    ("before", "after", "encodings"),
    [
        ("Mayo;\n;\ntext ;x\nñ;1.5\n", "Mayo;\n;\ntext ;x;p\nñ;1.5;0.5\n", ("utf-8", "utf-8")),
        ("text|x|x||\n ñ|'-5|'=A1||b\n", "text|x|x|||p\n ñ|'-5|'=A1||b|0.5\n", ("utf-8-sig", "utf-8-sig")),
        ("text\tx\r\nñ\t1,5\r\n", "text\tx\tp\r\nñ\t1,5\t0,5\r\n", ("utf-16", "utf-16")),
        ("sep=;\r\ntext;x\r\naño;1\r\n", "sep=;\r\ntext;x;p\r\naño;1;0,5\r\n", ("cp1252", "utf-16")),
        ("texto\r\nHola, niño\r\n", "texto;p\r\nHola, niño;0,5\r\n", ("cp1252", "utf-8-sig")),
        ('x,text\n a,"Sí, ""ya"""\n', 'x,text,p\n a,"Sí, ""ya""",0.5\n', ("utf-8", "utf-8")),
    ],
)
def test_a_delimited_file_keeps_its_form(tmp_path, before, after, encodings):
    read_texts(saved(tmp_path, before.encode(encodings[0]))).write(tmp_path / "o.csv", {"p": [0.5]})
    assert (tmp_path / "o.csv").read_bytes() == after.encode(encodings[1])


def test_formulas_are_guarded_and_figures_are_not():
    for figure in ("+34 600 123 456", "+52 (55) 1234-5678 ext. 12", "-1.234,50", "-$1,200.00", "-5 %", "-20 °C", "-"):
        assert escaping.spreadsheet(figure) == figure
    for formula in ("=1", "+A1", "-1+A1", "-2*SUM(A1)", "@SUM(1)", "\t=A1", "- Uno", "+1 -A1", "-1 a(1)"):
        assert escaping.spreadsheet(formula) == "'" + formula


@given(st.lists(st.text(st.sampled_from("=a_x0D\x00\x07\r\n\t \ufffe\uffff😀<&"), max_size=9), min_size=1, max_size=4))
def test_a_workbook_holds_any_text(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "any.xlsx"
    cells = [*cells, "_x000D_"]
    write_table(pd.DataFrame({"text": "a", "cell": cells}), path)
    assert [cell or "" for cell in read_texts(path).frame["cell"]] == cells
    assert [cell.data_type for cell in openpyxl.load_workbook(path).active["B"]].count("f") == 0


def test_what_a_workbook_cannot_hold_is_text_or_is_refused_first(deduped, tmp_path):
    cells = ["\ud83d", float("inf"), 0.1 + 0.2, datetime.date(1810, 9, 16), datetime.time(9, 30), True]
    write_table(pd.DataFrame({"cell": pd.Series(cells, dtype=object)}), "o.xlsx")
    assert [row[0] for row in values("o.xlsx")[1:]] == ["\\ud83d", "inf", 0.1 + 0.2, "1810-09-16", cells[4], True]
    saved(tmp_path, f"text,page\na,{'b' * 40_000}\n")
    with pytest.raises(ParmexError, match="line 2: a cell is over Excel's limit"):
        read_texts("a.csv").check_output("long.xlsx")


def test_a_merged_cell_belongs_to_each_of_its_rows(deduped):
    deduped("merged-cells.xlsx", "o.jsonl", "--drop")
    deduped("merged-cells.xlsx", "o.xlsx", "--drop")
    assert [row["categoría"] for row in records("o.jsonl")] == ["Envíos", "Cuenta", "Pagos"]
    assert values("o.xlsx")[3][:2] == ["Pagos", "No funciona el pago con tarjeta."]
    assert not openpyxl.load_workbook("o.xlsx").active.merged_cells.ranges


def test_merged_cells_of_an_ods_file_keep_rows_apart(deduped):
    def cell(text, **span):
        made = TableCell(valuetype="string", **span)
        made.addElement(P(text=text))
        return made

    def rows(parent, *cells, repeated=1):
        row = TableRow(numberrowsrepeated=repeated)
        for one in cells:
            row.addElement(one)
        parent.addElement(row)

    other, sheet, group = Table(name="Notas"), Table(name="Ropa"), TableRowGroup()
    rows(other, cell("aviso", numberrowsspanned=9))
    rows(sheet, cell("texto"), cell("a"), cell("b"), cell("talla"))
    rows(sheet, cell("gorra"), repeated=2)
    for size, height in (("G", 2), ("M", 10**12)):
        rows(group, cell("falda"), TableCell(numbercolumnsrepeated=2), cell(size, numberrowsspanned=height))
        rows(group, cell("camisa"), TableCell(numbercolumnsrepeated=2), CoveredTableCell())
    sheet.addElement(group)
    book = OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(other)
    book.spreadsheet.addElement(sheet)
    book.save("a.ods")
    deduped("a.ods", "o.jsonl", "--drop", "--same", "talla")
    kept = [(row["texto"], row["talla"]) for row in records("o.jsonl")]
    assert kept == [("gorra", None), ("falda", "G"), ("camisa", "G"), ("falda", "M"), ("camisa", "M")]


def test_the_visible_row_is_kept(deduped):
    assert read_texts(TABLES / "hidden-row.xlsx").hidden.tolist() == [True, False, False]
    deduped("hidden-row.xlsx", "o.xlsx", "--drop")
    assert [row[1] for row in values("o.xlsx")] == ["estado", "vigente", "vigente"]
    assert not openpyxl.load_workbook("o.xlsx").active.row_dimensions[2].hidden


def test_formulas_without_values_are_kept_or_named(deduped):
    deduped("formula.xlsx", "o.xlsx", "--drop")
    assert [row[1:3] for row in values("o.xlsx")[1:]] == [[2, "=B2*2"], [4, "=B3*2"]]
    assert "no stored value in C2, C3, C4" in deduped("formula.xlsx", "o.csv", code=2)
    assert "no stored value in C2, C3, C4" in deduped("formula.xlsx", "o.xlsx", "--column", "text=total", code=2)


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl", "parquet"])
def test_a_second_run_replaces_our_columns_and_appends_rows(tmp_path, kind):
    first, second = tmp_path / f"first.{kind}", tmp_path / f"second.{kind}"
    frame = pd.DataFrame({"pregunta": ["a", "b"], "Group": ["x", "y"], "sku": [1, 2]})
    as_table(frame, "texts", {"text": "pregunta"}).write(first, {"group": [1, 2], "decision": [None, "igual"]})
    clean = as_table(first, "texts", {"text": "pregunta"})
    assert clean.has("Decisión") and clean.column("decision") == ["", "igual"]
    new = read_texts(saved(tmp_path, "SKU;texto;color\n3;c;rojo\n4;a;azul\n"))
    whole = clean.extended(new)
    columns = {"group": [5, 6, 7, 5], "decision": [None] * 4}
    whole.check_output(second, drops=True)
    whole.write(second, columns, replaced=columns, keep=[True, False, True, False])
    again = read_texts(second, {"text": "pregunta"})
    assert {name: again.column(name) for name in again.frame} == {
        "pregunta": ["a", "c"],
        "input_Group": ["x", ""],
        "sku": ["1", "3"],
        "group": ["5", "7"],
        "decision": ["", ""],
        "color": ["", "rojo"],
    }
    assert list(whole.with_columns(columns, columns)) == list(again.frame)
    assert kind != "parquet" or pq.read_schema(second).field("sku").type == pa.int64()


def test_a_lone_column_is_still_found_beside_ours(tmp_path):
    assert read_texts(saved(tmp_path, "queja,group,keep\nHola,1,True\n"), ours=("group", "keep")).texts == ["Hola"]


def test_a_format_imports_its_library_only_when_it_is_read(tmp_path):
    code = "import sys\nfrom parmex_files.tables import read_texts\nread_texts(sys.argv[1]).write('o.csv', {})\n"
    code += "print({'openpyxl', 'lxml', 'xlfmt', 'python_calamine', 'pyarrow.parquet'} & set(sys.modules))"
    assert python("-c", code, TABLES / "mac.csv", cwd=tmp_path).stdout == "set()\n"
