"""Each job from start to end, in a real browser."""

import io
import zipfile

import openpyxl
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from conftest import ROOT
from document_files import as_docx
from running_app import running

EXAMPLES = ROOT / "parmex_app" / "data" / "examples"
HOSTILE = "<img src=x onerror=alert(1)> ${alert(2)} {{value}} **no**"
DRAGGED = "name => { const data = new DataTransfer(); data.items.add(new File(['Hola'], name)); return data }"
expect.set_options(timeout=45_000)


@pytest.fixture(scope="module")
def app(meaning, tmp_path_factory):
    with running(tmp_path_factory.mktemp("app"), "--no-browser", "--max-megabytes", "1") as app:
        yield app


@pytest.fixture
def visit(app, browser):
    """No page may run a user's script, or ask anything of another address."""
    context = browser.new_context(locale="es-MX", viewport={"width": 1280, "height": 900})
    context.set_default_timeout(45_000)
    strays = []
    context.on("dialog", lambda dialog: (strays.append(dialog.message), dialog.dismiss()))
    context.on("request", lambda request: request.url.startswith(app.origin) or strays.append(request.url))
    context.on("console", lambda message: "Content Security Policy" in message.text and strays.append(message.text))

    def open_tab(name, language=""):
        page = context.new_page()
        page.goto(app.address + language)
        expect(page.locator("body")).to_have_attribute("data-ready", "")
        page.get_by_role("tab", name=name).click()
        return page

    yield open_tab
    context.close()
    assert strays == []


def click(page, name):
    page.get_by_role("button", name=name).click()


def drop(page, box, files):
    clear = page.locator(box).get_by_label("Limpiar", exact=True)
    if clear.count():
        clear.click()
    payloads = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    page.locator(f"{box} input[type=file]").set_input_files(payloads)
    expect(page.locator(f"{box} .file-preview tr")).to_have_count(len(files))


def downloaded(page, button):
    with page.expect_download() as started:
        click(page, button)
    return started.value.suggested_filename, io.BytesIO(started.value.path().read_bytes())


def choose(page, label, option):
    page.get_by_label(label).click()
    page.get_by_role("option", name=option, exact=True).click()


def moodle_zip():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for number, path in enumerate(sorted((EXAMPLES / "essays").iterdir()), 1):
            paragraphs = [*path.read_text(encoding="utf-8").split("\n\n"), HOSTILE * (number == 1)]
            archive.writestr(f"Alumna {number}_10{number}_assignsubmission_file/ensayo.docx", as_docx(paragraphs))
    return packed.getvalue()


def test_a_class_is_checked_and_a_match_dismissed(visit):
    page = visit("Revisar clase")
    click(page, "Revisar")
    expect(page.get_by_role("alert")).to_have_text("Primero suelta los trabajos de la clase.")
    drop(page, "#essays", {"entregas.zip": moodle_zip()})
    drop(page, "#readings", {"lectura.txt": (EXAMPLES / "readings" / "Las chinampas.txt").read_bytes()})
    drop(page, "#templates", {"plantilla.docx": b"PK\x03\x04 cut short"})
    click(page, "Revisar")
    expect(page.get_by_role("alert")).to_contain_text("No se puede leer la plantilla plantilla.docx: el archivo está")

    drop(page, "#templates", {"plantilla.txt": (EXAMPLES / "templates" / "Instrucciones.txt").read_bytes()})
    click(page, "Revisar")
    report = page.frame_locator("iframe[title=Informe]")
    report.get_by_role("link", name="Alumna 1").click()
    expect(report.locator("main")).to_contain_text(HOSTILE)
    expect(report.locator("main")).not_to_contain_text("Coincide el 0%")
    click(report, "Descartar")
    expect(report.locator("main")).to_contain_text("Coincide el 0%")

    page.reload()
    name, packed = downloaded(page, "Descargar el informe")
    with zipfile.ZipFile(packed) as archive:
        shares = pd.read_csv(archive.open("summary.csv")).set_index("student")["share"].sort_index()
        assert name == "informe.zip" and (shares > 0.3).tolist() == [False, True, True, True, False]
        assert len(pd.read_csv(archive.open("dismissed.csv"))) == 1
        assert b"<form" not in archive.read("document-1.html")
    report.get_by_role("link", name="Alumna 1").click()
    click(report, "Volver a contar")
    expect(report.get_by_role("button", name="Descartar")).to_be_visible()
    expect(report.locator("main")).not_to_contain_text("Coincide el 0%")


def workbook():
    questions = pd.read_csv(EXAMPLES / "preguntas.csv")
    questions.insert(1, HOSTILE, [f"nota larga sobre el caso {number}, " * 4 for number in range(len(questions))])
    saved = io.BytesIO()
    with pd.ExcelWriter(saved) as book:
        pd.DataFrame({"mes": ["enero"], "total": [3]}).to_excel(book, sheet_name="Resumen", index=False)
        questions.to_excel(book, sheet_name="Dudas", index=False)
    return saved.getvalue()


def test_a_table_is_reviewed_by_keyboard(visit):
    page = visit("Limpiar tabla")
    drop(page, "#table", {"tabla.csv": b"%PDF-1.7"})
    expect(page.get_by_role("alert")).to_contain_text("tabla.csv es un PDF, no una tabla.")
    drop(page, "#table", {"faq #2.xlsx": workbook()})
    choose(page, "Hoja", "Dudas")
    expect(page.locator("th.chosen")).to_contain_text("<img src=x")
    choose(page, "Columna con los textos", "pregunta")
    expect(page.locator("th.chosen")).to_have_text("pregunta")
    click(page, "Buscar repetidas")

    title, shown = page.locator("#review h2"), page.locator("#review blockquote")
    decided = {}
    for number, (key, decision) in enumerate([("i", "igual"), ("i", "distinto")], 1):
        expect(title).to_contain_text(f"Par dudoso {number} de")
        assert shown.locator("mark").count() > 0
        decided[shown.nth(1).inner_text()] = decision
        page.keyboard.press(key)
    for key, number in [(None, 3), ("z", 2), ("d", 3)]:
        if key:
            page.keyboard.press(key)
        expect(title).to_contain_text(f"Par dudoso {number} de")
    page.reload()
    expect(title).to_contain_text("Par dudoso 3 de")

    _, saved = downloaded(page, "Descargar la tabla marcada")
    marked = pd.read_excel(saved, sheet_name="Dudas")
    assert marked.set_index("pregunta")["decision"].dropna().to_dict() == decided and len(marked) == 24
    name, saved = downloaded(page, "Descargar la tabla limpia")
    clean = pd.read_excel(saved, sheet_name="Dudas")
    assert name.endswith("2-limpia.xlsx") and openpyxl.load_workbook(saved).sheetnames == ["Resumen", "Dudas"]
    assert list(clean) == ["folio", HOSTILE, "área", "pregunta"]
    assert clean["folio"].tolist() == marked.query("keep")["folio"].tolist()
    assert [text in set(clean["pregunta"]) for text in decided] == [False, True]
    expect(page.locator(".counts")).to_contain_text(f"Quedan: {len(clean)}.")

    click(page, "Revisar también las repetidas")
    expect(page.get_by_role("button", name="Revisar también las repetidas")).to_be_hidden()
    page.get_by_role("button", name="Distintas").dblclick(delay=200)
    expect(title).to_contain_text("Par 4 de")
    page.keyboard.press("d")
    expect(page.locator(".counts")).to_contain_text(f"Quedan: {len(clean) + 1}.")
    page.get_by_label("Modo rápido").check()
    expect(title).to_be_hidden()


def test_a_marked_table_is_taken_up_with_the_columns_that_had_to_agree(visit):
    page = visit("Limpiar tabla")
    shirts = "producto,talla\nCamisa de lino blanca,G\nCamisa de lino blanca,M\ncamisa de lino blanca,G\n"
    drop(page, "#table", {"camisas.csv": shirts.encode()})
    expect(page.locator("th.chosen")).to_have_text("producto")
    choose(page, "Solo si coinciden en", "talla")
    page.keyboard.press("Escape")
    click(page, "Buscar repetidas")
    expect(page.locator(".counts")).to_contain_text("Quedan: 2.")
    name, marked = downloaded(page, "Descargar la tabla marcada")

    drop(page, "#table", {name: marked.getvalue()})
    expect(page.get_by_text("Esta tabla ya viene marcada")).to_be_visible()
    click(page, "Buscar repetidas")
    expect(page.locator(".counts")).to_contain_text("Quedan: 2.")
    _, clean = downloaded(page, "Descargar la tabla limpia")
    assert pd.read_csv(clean)["talla"].tolist() == ["G", "M"]


def test_a_long_job_shows_its_progress_and_is_cancelled(app, visit):
    page = visit("Limpiar tabla")
    lines = "\n".join(f"El pedido {number} no ha llegado" for number in range(25_000))
    drop(page, "#table", {"pedidos.txt": lines.encode()})
    expect(page.locator("td.chosen").first).to_contain_text("El pedido 0")
    page.get_by_label("Modo rápido").check()
    click(page, "Buscar repetidas")
    expect(page.locator(".step")).to_contain_text("de 25,000")
    assert not [file for file in psutil.Process(app.process.pid).open_files() if file.path.endswith(".vectors")]
    click(page, "Cancelar")
    expect(page.get_by_text("Cancelado.")).to_be_visible()
    click(page, "Probar un ejemplo")
    expect(page.locator(".counts")).to_contain_text("Filas: 24.")


def test_two_texts_are_compared_in_english_on_a_phone(visit):
    page = visit("Compare", "en/")
    page.set_viewport_size({"width": 375, "height": 700})
    expect(page.get_by_role("tab")).to_have_count(3)
    click(page, "Compare the texts")
    expect(page.get_by_role("alert")).to_have_text("The first text is empty.")
    click(page, "Try an example")
    expect(page.locator("#pair h2")).to_contain_text("They differ")
    assert {"500 pesos", "800 pesos"} <= set(page.locator("#pair mark").all_inner_texts())
    for label in ("First text", "Second text"):
        page.get_by_label(label).fill(HOSTILE + "a" * 80)
    click(page, "Compare the texts")
    expect(page.locator("#pair h2")).to_have_text("They say the same.")
    expect(page.locator("#pair blockquote").first).to_contain_text(HOSTILE)
    assert page.evaluate("[document.documentElement.lang, document.documentElement.scrollWidth]") == ["en", 375]


def test_a_namesake_or_an_upload_over_the_limit_is_refused_in_spanish(visit, app):
    page = visit("Revisar clase")
    click(page, "Probar un ejemplo")
    expect(page.frame_locator("iframe[title=Informe]").locator("tbody")).to_contain_text("Estudiante 5")
    dragged = page.evaluate_handle(DRAGGED, "Estudiante 1.txt")
    page.locator("#essays .file-preview").dispatch_event("drop", {"dataTransfer": dragged})
    expect(page.locator("#essays .file-preview tr")).to_have_count(6)
    click(page, "Revisar")
    expect(page.get_by_role("alert")).to_contain_text("Hay dos archivos llamados Estudiante 1.txt.")

    page.locator("#readings").get_by_role("button", name="Limpiar", exact=True).click()
    large = {"name": "grande.txt", "mimeType": "text/plain", "buffer": b"a" * 1_100_000}
    page.locator("#readings input[type=file]").set_input_files(large)
    expect(page.get_by_text("grande.txt supera el límite de 1 MB")).to_be_visible()
    assert [path for path in app.files() if path.name == "grande.txt"] == []
