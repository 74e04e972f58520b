"""The report, served as `reuse` wrote it, but with a button beside each match. It needs no script."""

from collections.abc import Mapping
from typing import Annotated

import lxml.html
from fastapi import APIRouter, Form, HTTPException, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from .classes import ClassCheck
from .language import DATA, Language


def _with_buttons(page: bytes, languages: Mapping[str, Language]) -> str:
    root = lxml.html.document_fromstring(page)
    language = languages[root.get("lang")]
    for match in root.iterfind(".//*[@data-match]"):
        form = language.html("dismissal", match.get("data-match"), "dismissed" in match.classes)
        match.append(lxml.html.fragment_fromstring(form))
    return lxml.html.tostring(root, encoding="unicode", doctype="<!doctype html>")


def router(check: ClassCheck, languages: Mapping[str, Language]) -> APIRouter:
    routes = APIRouter()

    def content_of(name: str) -> bytes:
        with check.report_lock:
            for path in check.report.glob("*"):
                if path.name == name:
                    return path.read_bytes()
        raise HTTPException(404)

    @routes.get("/style.css")
    def style() -> Response:
        return Response(content_of("style.css") + (DATA / "report.css").read_bytes(), media_type="text/css")

    @routes.get("/{stem}.csv")
    def table(stem: str) -> Response:
        return Response(content_of(f"{stem}.csv"), media_type="text/csv")

    @routes.get("/{stem}.html")
    def page(stem: str) -> Response:
        return HTMLResponse(_with_buttons(content_of(f"{stem}.html"), languages))

    @routes.post("/{stem}.html")
    def dismiss(stem: str, match: Annotated[str, Form()], dismissed: Annotated[bool, Form()]) -> Response:
        check.set_dismissed(match, dismissed)
        return RedirectResponse(f"./{stem}.html", 303)

    return routes
