"""What is set aside, and what only looks as if it should be."""

import docx
import pytest

import document_files as made
from conftest import ROOT
from parmex_baselines import load, reuse
from parmex_baselines.jobs.reuse.bibliography import references
from parmex_files.documents.formats import read_document

SOURCE = ROOT / "tests" / "data" / "documents" / "drenaje.txt"
FIRST, SECOND, THIRD = SOURCE.read_text(encoding="utf-8").split("\n\n")
SENTENCES = [f"{sentence.rstrip('.')}." for sentence in f"{FIRST} {SECOND}".split(". ")]
OWN = "Mi abuelo trabajó cuarenta años como maquinista. Cada domingo nos contaba cómo cruzaba el desierto de madrugada."
ENTRIES = [
    "Soto, M. y Ruiz, A. B. (2019a). La cocina de las fiestas en el centro de México. Ediciones del Comal.",
    "Instituto Nacional del Maíz. (2021, 3 de mayo). Atlas de los platillos regionales. https://example.org/atlas",
    "SOTO, María, El agua y sus dueños, México, Ediciones del Comal, 2019, pp. 10-12.",
    "Soto, María. El laberinto del agua. México: Comal, 1950.",
    "[3] M. Soto, “El hundimiento del valle”, Revista del Agua, vol. 3, no. 2, pp. 1-9, 2018.",
    "de la Peña, G. (2005). Los nuevos oficios del agua y su lugar en la ciudad. En A. Soto (Ed.), Comal.",
    "Ley de Aguas del Valle, artículo 4, Gaceta Oficial, 5 de febrero de 1917.",
    "4. Soto M, Ruiz A. Efectos de la contaminación del agua en los anfibios. Rev Agua. 2019;12(3):45-52.",
    "María Soto, El laberinto del agua (México: Comal, 1950), 45.",
    "https://example.org/wiki/Ajolote",
]


@pytest.fixture
def check(lexical, tmp_path):
    def checked(essay, name="a.docx", **options):
        (tmp_path / name).write_bytes(essay if isinstance(essay, bytes) else made.as_docx(essay))
        found = reuse(tmp_path / name, SOURCE, model=load(lexical), **options)
        return found.summary.iloc[0], found.passages["kind"].tolist()

    return checked


@pytest.mark.parametrize(
    "essay",
    [
        ["Literatura", *SENTENCES],
        ["Obras", *(f"• {sentence}" for sentence in SENTENCES)],
        ["Referencias", *ENTRIES[:1], FIRST, SECOND],
        [f"Según Torres, M. (2019), {FIRST}", f"Torres, M. (2019). {SECOND}"],
        ["Bibliografía", *(f"Torres, M. (2019). {sentence}" for sentence in SENTENCES)],
    ],
    ids=range(5),
)
def test_copied_prose_is_no_bibliography(check, essay):
    summary, _ = check(essay)
    assert summary["share"] > 0.75 and summary["main_source"] == "drenaje.txt"


def test_references_are_known_by_their_form():
    paragraphs = read_document(made.as_docx([OWN, "Fuentes", *ENTRIES, FIRST]), ".docx").paragraphs
    assert references(paragraphs) == set(range(2, 3 + len(ENTRIES)))


@pytest.mark.parametrize(
    "essay",
    [
        [f"“{FIRST}", f"“{SECOND}” (Torres, 2019, p. 1)."],
        ["Como explica Torres:", f"«{FIRST}", f"»{SECOND}»"],
        [f'De acuerdo con la autora, "{FIRST}" Y más adelante: "{SECOND}"'],
        [f"“{FIRST}”", f"“{SECOND}”", "— Marta Torres"],
        [f"“{FIRST}”3 Eso es todo."],
        [f"“{FIRST}” [4]"],
        [f"Para Torres, <<{FIRST}>>"],
        [f"Torres et al. han señalado que '{FIRST}'"],
    ],
    ids=range(8),
)
def test_a_credited_quotation_is_set_aside_and_flagged_if_it_is_most(check, essay):
    summary, kinds = check([OWN, *essay])
    assert (summary["share"], kinds, summary["flags"]) == (0, [], "mostly set aside")


@pytest.mark.parametrize(
    "essay",
    [
        [f"“{FIRST}", f"{SECOND}”"],
        ["Yo lo explico así:", f'"{FIRST} {SECOND}"'],
        [f"«{FIRST} Lo dice Torres (2019). {SECOND}»"],
        ["Torres (2019) estudia otra cosa.", OWN, f"“{FIRST} {SECOND}”"],
        [f"En resumen, hay que tener en cuenta que “{FIRST} {SECOND}”"],
        [f"En México se dice del canal (abierto en 1900) que “{FIRST} {SECOND}”"],
    ],
    ids=range(6),
)
def test_a_quotation_without_credit_counts(check, essay):
    summary, kinds = check([OWN, *essay])
    assert summary["share"] > 0.7 and summary["main_source"] == "drenaje.txt" and kinds == ["uncredited quotation"]


@pytest.mark.parametrize(("lead_in", "counts"), [("Torres (2019) lo resume así:", False), ("Esto pienso yo.", True)])
def test_an_indented_block_needs_its_credit(check, browser, lead_in, counts):
    word = docx.Document()
    for text in (OWN, lead_in, FIRST, SECOND, OWN):
        word.add_paragraph(text).paragraph_format.left_indent = docx.shared.Cm(1.25 if text in (FIRST, SECOND) else 0)
    page = f"<p>{OWN}<p>{lead_in}<div style='margin:0 1.25cm'><p>{FIRST}<p>{SECOND}</div><p>{OWN}"
    for name, essay in {
        "a.docx": made.saved(word),
        "a.html": page.encode(),
        "a.pdf": made.printed(browser, page),
    }.items():
        summary, kinds = check(essay, name)
        assert kinds == (["copy"] if counts else []) and (summary["share_set_aside"] > 0.7) != counts, name


def test_a_list_is_no_indented_block(check):
    items = [r"\pard\li720{\listtext -\tab}" + sentence for sentence in SENTENCES]
    summary, _ = check(made.as_rtf([OWN, *items, r"\pard Fuente: Torres (2019)"]), "a.rtf")
    assert summary["share"] > 0.75


def test_a_credited_quotation_is_shown_beside_its_source(check, tmp_path):
    check([OWN, f"“{FIRST}” (Torres, 2019)."], out=tmp_path / "report")
    page = (tmp_path / "report" / "document-1.en.html").read_text(encoding="utf-8")
    assert "Credited quotation, not counted" in page and "drenaje.txt" in page


def test_a_cover_and_the_questions_are_set_aside_and_shared_answers_are_not(lexical, tmp_path):
    sheet = ["Universidad Autónoma del Valle", "Materia: Historia de la ciudad y de sus grandes obras públicas."]
    sheet += ["Explica con tus propias palabras por qué se construyó el Gran Canal y qué pasó con él después."]
    question = "1. ¿Por qué el drenaje de la capital ya no funciona por gravedad, como cuando se inauguró?"
    for number in range(5):
        answer = " ".join(SENTENCES[:2]) if number else OWN
        (tmp_path / f"{number}.docx").write_bytes(made.as_docx([*sheet, f"{question} {answer}"]))
    found = reuse(tmp_path, model=lexical)
    shared = dict.fromkeys(["1.docx", "2.docx", "3.docx", "4.docx"], " ".join(SENTENCES[:2]))
    assert dict(zip(found.passages["document"], found.passages["document_text"])) == shared
    assert found.summary["document"].iloc[-1] == "0.docx"


def test_two_of_a_class_may_print_the_same_cover_questions_and_references(lexical, browser, tmp_path):
    cover = ["BENEMÉRITA UNIVERSIDAD DEL VALLE", "Facultad de Filosofía y Letras", "Dra. María Soto"]
    cover += ["El agua como patrimonio de todos los pueblos", "Puebla, a 14 de marzo de 2024"]
    tasks = [
        "Instrucciones: Lee cada pregunta. El trabajo vale el treinta por ciento de la calificación final del curso.",
        "1. El Gran Canal fue la obra pública más cara de todo el gobierno de Porfirio Díaz. ¿Para qué sirvió?",
    ]
    for name, answer in {"a": FIRST, "b": OWN}.items():
        body = "<p>".join([*tasks, answer, "Referencias", *ENTRIES])
        page = f"<center>{'<p>'.join(cover)}</center><p style='break-before:page'>{body}"
        (tmp_path / f"{name}.pdf").write_bytes(made.printed(browser, f"<body style='font-size:10px'>{page}"))
    for number in range(10):
        (tmp_path / f"{number}.txt").write_text(" ".join(f"w{number}x{word}" for word in range(12)))
    assert reuse(tmp_path, model=lexical).passages["document_text"].tolist() == []


def test_what_word_hides_by_itself_raises_no_flag(check):
    edge = made.run("Principio del formulario", "<w:vanish/>")
    summary, _ = check(made.docx_of(f"<w:p>{made.run(OWN)}</w:p><w:p>{edge}</w:p>"))
    assert summary["flags"] == ""


def test_a_rhetorical_question_is_part_of_the_copy(lexical, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.docx").write_bytes(made.as_docx([FIRST, f"¿Y qué se hizo entonces? {SECOND}"]))
    assert reuse(tmp_path, model=lexical).summary["share"].tolist() == [1, 1]


def test_a_long_template_raises_no_flag(check, tmp_path):
    (tmp_path / "template.docx").write_bytes(made.as_docx(SENTENCES))
    summary, kinds = check([*SENTENCES, OWN], template=tmp_path / "template.docx")
    assert summary["share_set_aside"] > 0.5 and (summary["flags"], kinds) == ("", [])


def test_other_text_under_the_same_names_is_another_match(lexical, tmp_path):
    ids = []
    for text in (FIRST, FIRST.replace("a", "o"), FIRST):
        for name in ("essay.txt", "reading.txt"):
            (tmp_path / name).write_text(text, encoding="utf-8")
        ids += reuse(tmp_path / "essay.txt", tmp_path / "reading.txt", model=load(lexical)).passages["id"].tolist()
    assert len(ids) == 3 and ids[0] == ids[2] != ids[1]
