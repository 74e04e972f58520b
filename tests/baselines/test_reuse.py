import itertools
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import document_files as made
from conftest import shipped
from parmex_baselines import load, reuse
from parmex_baselines.jobs.reuse import chains, reading
from parmex_dataset.benchmark.configs import SAMPLE_DOCUMENTS
from parmex_metrics import ParmexError

NASTY = "=<img src=x onerror=alert(1)>"
HEADER = ["Universidad Autónoma del Valle", "Facultad de Filosofía y Letras", "Taller de redacción, grupo 4"]
PLEDGE = "Declaro que este trabajo es de mi autoría y que conozco el reglamento de integridad académica de la facultad."
TASK = "Escribe un ensayo breve sobre un platillo mexicano, explica de dónde viene y di por qué importa en tu familia."
BIBLIOGRAPHY = [
    "Referencias",
    "Soto, M. (2019). La cocina de las fiestas en el centro de México. Ciudad de México: Ediciones del Comal.",
    "Instituto del Maíz. (2021). Atlas de los platillos regionales y sus ingredientes. https://example.org/atlas",
]


def lines(topic, name="original"):
    return (SAMPLE_DOCUMENTS / topic / f"{name}.txt").read_text(encoding="utf-8").splitlines()


def write(root, members):
    for name, content in members.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else made.WRITERS[name.split(".")[-1]](content))


def shares(found):
    return found.summary.set_index("document")["share"].to_dict()


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    root, mole = tmp_path_factory.mktemp("class"), lines("mole")
    bodies = {
        "copia.docx": [*lines("pozole")[:3], " ".join(mole[2:6]), NASTY, *lines("pozole")[3:5]],
        "grupo b/paráfrasis.odt": [" ".join(lines("mole", "high/1"))],
        "cita.html": [*lines("tamales")[:6], f"Soto escribe: “{' '.join(mole[:3])}” (2019, p. 3)."],
        f"{NASTY}.md": lines("cafe_de_olla")[:8],
        "amigo.txt": [" ".join(lines("cafe_de_olla", "low/1")[:8])],
    }
    essays = {f"essays/{name}": [*HEADER, TASK, PLEDGE, *body, *BIBLIOGRAPHY] for name, body in bodies.items()}
    others = {
        "essays/foto.html": b"<h1>Tarea de Ana</h1><img src=1.jpg>",
        "essays/viejo.doc": b"x",
        "readings/roto.pdf": b"%PDF-1.4",
    }
    write(root, essays | others | {"readings/mole.docx": mole, "essays/tarea.docx": [TASK]})
    options = {"template": root / "essays/tarea.docx", "out": root / "report", "model": shipped("rewrite")}
    return reuse(root / "essays", root / "readings", **options), root / "report"


def test_copies_and_paraphrases_are_told_apart_and_traced(checked):
    passages = checked[0].passages.set_index("document")
    assert passages[["source", "kind"]].T.to_dict("list") == {
        "copia.docx": ["mole.docx", "copy"],
        "grupo b/paráfrasis.odt": ["mole.docx", "paraphrase"],
        "amigo.txt": [f"{NASTY}.md", "paraphrase"],
        f"{NASTY}.md": ["amigo.txt", "paraphrase"],
    }
    copy, summary = passages.loc["copia.docx"], checked[0].summary.set_index("document")
    assert copy["document_text"] == copy["source_text"] == " ".join(lines("mole")[2:6])
    assert (copy["document_position"], copy["source_position"]) == ("paragraph 9", "paragraph 3-6")
    words = len(re.findall(r"\w+", copy["document_text"]))
    assert summary.at["copia.docx", "share"] == pytest.approx(words / summary.at["copia.docx", "words"], abs=1e-4)
    assert summary.at["cita.html", "share"] == 0
    assert summary.query("flags == ''")["share"].dropna().is_monotonic_decreasing


def test_what_was_not_checked_never_looks_clean(checked):
    found, report = checked
    summary = pd.read_csv(report / "summary.csv").set_index("document")
    assert len(summary) == 7 and summary["share"].isna().tolist() == [False] * 5 + [True] * 2
    assert "pictures" in summary.at["foto.html", "status"] and "unknown" in summary.at["viejo.doc", "status"]
    assert "damaged" in pd.read_csv(report / "sources.csv").set_index("source").at["roto.pdf", "status"]
    assert f"'{NASTY}.md" in summary.index and len(pd.read_csv(report / "passages.csv")) == 4
    for text in (str(found), (report / "index.en.html").read_text(encoding="utf-8")):
        assert all(word in text for word in ("foto.html", "viejo.doc", "roto.pdf", "damaged", "for a person to judge"))


@pytest.mark.parametrize("width", [360, 1280])
def test_the_report_in_a_browser(checked, browser, width):
    page, problems = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))
    page.on("console", lambda message: problems.append(message.text))
    for path in checked[1].glob("*.html"):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width and not page.locator("img").count()
        for address in page.eval_on_selector_all("a", "links => links.map(link => link.getAttribute('href'))"):
            name, _, anchor = address.partition("#")
            content = (checked[1] / (name or path.name)).read_text(encoding="utf-8")
            assert not anchor or f'id="{anchor}"' in content

    def follow(selector):
        with page.expect_navigation():
            page.locator(selector).first.press("Enter")

    page.goto((checked[1] / "index.html").as_uri())
    assert NASTY in page.inner_text("table") and "no se revisó" in page.inner_text(".warning")
    follow("a.language")
    follow("tbody a:has-text('cita')")
    assert page.locator(".row .tag").all_inner_texts() == [
        *["cover or question"] * 3,
        "template",
        "cover or question",
        "credited quotation",
        *["bibliography"] * 3,
    ]
    follow("nav a")
    follow("tbody a:has-text('copia')")
    paragraph, source = (page.locator(f".matched {part}").first.bounding_box() for part in ("p", "figure"))
    assert (
        (source["x"] > paragraph["x"] + paragraph["width"])
        if width > 800
        else (source["y"] >= paragraph["y"] + paragraph["height"])
    )
    follow("figcaption a")
    assert page.inner_text("h1") == "mole.docx" and page.inner_text(":target") == lines("mole")[2]
    page.emulate_media(media="print")
    assert not page.locator("nav:visible").count() and problems == []
    page.close()


def test_split_merged_and_reordered_sentences_stay_one_passage(tmp_path):
    old, new = lines("pozole"), lines("pozole", "low/1")
    words = new[5].split()
    halves = [" ".join(words[: len(words) // 2]) + ".", " ".join(words[len(words) // 2 :]).capitalize()]
    passage = [new[2], new[1], f"{new[3][:-1]}, y {new[4].lower()}", *halves, new[6]]
    write(tmp_path, {"a.txt": [*lines("tamales")[:4], *passage, *lines("cafe_de_olla")[:4]], "b.txt": old})
    [found] = reuse(tmp_path / "a.txt", tmp_path / "b.txt", model=shipped("rewrite")).passages.itertuples()
    assert (found.document_text, found.source_text) == (" ".join(passage), " ".join(old[1:7]))


def test_a_copy_beside_a_paraphrase_is_a_passage_of_its_own(tmp_path):
    parts = [" ".join(lines("mole", "low/1")[:4]), lines("tamales")[0], " ".join(lines("mole")[8:10])]
    write(tmp_path, {"a.txt": parts, "b.txt": lines("mole")})
    found = reuse(tmp_path / "a.txt", tmp_path / "b.txt", model=shipped("rewrite")).passages
    assert found[["kind", "document_text"]].to_numpy().tolist() == [["paraphrase", parts[0]], ["copy", parts[2]]]


def test_weak_matches_count_only_where_they_walk_through_the_source():
    def found(others):
        return list(chains.chains([chains.Link(row, other, 0.5, 2) for row, other in enumerate(others)], 10))

    assert found(range(12)) and not found([0, 1, 2] * 4)


@pytest.mark.parametrize(("probability", "expected"), [(0.6, [0, 0]), (0.95, [1, 0]), (0.999, [1, 1])])
def test_a_classmate_needs_surer_matches_than_a_source(lexical, tmp_path, monkeypatch, probability, expected):
    for name in "ab":
        write(tmp_path, {f"{name}.txt": [" ".join(f"{name}{n}x{k}" for k in range(15)) + f" {n}." for n in range(4)]})
    system = load(lexical)
    monkeypatch.setattr(system, "_score", lambda *sides: probability * np.array([a[1] == b[1] for a, b in zip(*sides)]))
    from_a_source = shares(reuse(tmp_path / "a.txt", tmp_path / "b.txt", model=system))["a.txt"]
    assert [from_a_source, shares(reuse(tmp_path, model=system))["a.txt"]] == expected


def test_work_that_the_whole_class_shares_is_not_set_aside(lexical, tmp_path):
    write(tmp_path, {f"same/{n}.txt": [*HEADER, *lines("mole")] for n in range(5)})
    assert min(shares(reuse(tmp_path / "same", model=lexical)).values()) > 0.9
    topics = ["pozole", "tamales", "cafe_de_olla", "mole"]
    write(tmp_path, {f"taken/{name}.txt": [*lines(name)[4:], *lines("mole")[:2]] for name in topics})
    write(tmp_path, {"reading.txt": lines("mole")[:3]})
    assert min(shares(reuse(tmp_path / "taken", tmp_path / "reading.txt", model=lexical)).values()) > 0.1


def test_two_documents_may_share_a_cover_and_a_bibliography(tmp_path):
    write(tmp_path, {f"{name}.docx": [*HEADER * 2, *lines(name), *BIBLIOGRAPHY] for name in ("mole", "cafe_de_olla")})
    assert set(shares(reuse(tmp_path, model=shipped("rewrite"))).values()) == {0}


def test_a_table_of_contents_hides_nothing(lexical, tmp_path):
    prose = " ".join(lines("mole"))
    write(tmp_path, {"a.docx": ["Índice", "Introducción", "Bibliografía", "Introducción", prose], "b.txt": [prose]})
    assert shares(reuse(tmp_path, model=lexical))["a.docx"] > 0.95


def test_a_disguise_comes_first_whatever_its_share(lexical, tmp_path):
    trap = f"<p hidden>{TASK}"
    pages = {
        "plain": trap + "<p>".join(["</p>", *lines("mole")]),
        "hiding": f"{lines('tamales')[0]}<p hidden>Unas palabras de relleno.",
    }
    write(tmp_path, {f"essays/{name}.html": page.encode() for name, page in pages.items()})
    write(tmp_path, {"folded.html": f"<p hidden>{' '.join(lines('mole'))}".encode(), "task.html": trap.encode()})
    options = {"template": tmp_path / "task.html", "model": lexical, "out": tmp_path / "report"}
    found = reuse(tmp_path / "essays", tmp_path / "folded.html", **options)
    assert found.summary[["document", "share", "flags"]].to_numpy().tolist() == [
        ["hiding.html", 0, "hidden text"],
        ["plain.html", 1, ""],
    ]
    assert "hidden text" in str(found) and "texto oculto" in (tmp_path / "report/index.html").read_text("utf-8")


def test_every_file_is_accounted_for(lexical, tmp_path):
    write(
        tmp_path,
        {"a/tareas/x.txt": lines("mole"), "a/tareas/y.txt": lines("pozole"), "b/tareas/x.txt": lines("tamales")},
    )
    (tmp_path / "b/tareas/Luis").mkdir()
    reuse(tmp_path / "a/tareas", model=lexical, out=tmp_path / "a/tareas/informe")
    summary = reuse([tmp_path / "a/tareas", tmp_path / "b/tareas"], model=lexical).summary
    assert summary["share"].max() == 0 and dict(zip(summary["document"], summary["status"])) == {
        "a/tareas/x.txt": "checked",
        "a/tareas/y.txt": "checked",
        "b/tareas/x.txt": "checked",
        "a/tareas/informe/index.html": "not checked: it is an earlier report",
        "b/tareas/Luis/": "not checked: it is an empty folder",
    }


@pytest.mark.parametrize("private", [None, "home", "home/essays", "home/essays/a.txt"])
def test_the_report_is_as_private_as_the_essays(lexical, tmp_path, private):
    write(tmp_path, {"home/essays/a.txt": lines("mole"), "home/essays/b.txt": lines("mole")})
    for path in tmp_path.rglob("*"):
        path.chmod(0o700 if private and path == tmp_path / private else 0o755)
    (tmp_path / "report").mkdir()
    (tmp_path / "report").chmod(0o755)
    reuse(tmp_path / "home/essays", model=lexical, out=tmp_path / "report")
    modes = [path.stat().st_mode & 0o077 for path in [tmp_path / "report", *(tmp_path / "report").iterdir()]]
    assert max(modes) == (0 if private else 0o055)


def test_the_command_takes_a_zip_and_refuses_what_would_mislead(parmex, lexical, tmp_path, monkeypatch):
    essays = {"Ana/a.docx": made.as_docx(lines("mole")), "Luis/a.odt": made.as_odt(lines("mole", "low/2"))}
    write(tmp_path, {"class.zip": made.zipped(essays), "one.txt": lines("mole"), "bad.docx": b"x"})

    def run(*arguments, code=0):
        return parmex("reuse", *arguments, "--model", lexical, "--out", "report", code=code)

    assert "Luis/a.odt" in run("class.zip").out and "nothing to compare" in " ".join(run("one.txt").out.split())
    assert "template bad.docx" in run("class.zip", "--template", "bad.docx", code=2).err
    assert "given twice" in run("class.zip", "--sources", "class.zip", code=2).err
    assert "no file or folder" in run("class.zip", "--sources", "nowhere", code=2).err
    monkeypatch.setattr(reading, "MAX_WORDS_IN_ALL", 100)
    with pytest.raises(ParmexError, match="limit of 100 words"):
        reuse("class.zip", model=lexical)


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 9), st.integers(-2, 9)), max_size=7))
def test_chains_are_the_best_of_all_alignments(rows):
    links = [chains.Link(row, other, 0.5, evidence) for row, other, evidence in rows]

    def best(rest):
        """Every way to take a chain from the start, or to pass over a link."""
        options = [0, *([best(rest[1:])] if rest else [])]
        for size in range(len(rest)):
            for chain in ([rest[0], *more] for more in itertools.combinations(rest[1:], size)):
                if all(0 < b.row - a.row <= chains.LONGEST_GAP + 1 for a, b in itertools.pairwise(chain)):
                    later = [link for link in rest if link.row > chain[-1].row]
                    options.append(chains.strength(chain) - 6 + best(later))
        return max(options)

    assert sum(chains.strength(chain) - 6 for chain in chains.best_chains(links, 6)) == best(sorted(links))
