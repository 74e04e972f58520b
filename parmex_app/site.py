"""The addresses that are served. Each begins with the desk's secret, which no other user or site can know."""

from collections.abc import Awaitable, Callable

import gradio
from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse, RedirectResponse

from . import report
from .desk import Desk
from .language import CODES, DATA, Language
from .page import page
from .privacy import HEADERS

THEME = gradio.themes.Default(primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["monospace"])


def _entrance_and_downloads(desk: Desk) -> APIRouter:
    router = APIRouter()

    @router.get("/")
    def enter(request: Request) -> Response:
        prefers_english = request.headers.get("accept-language", "").lower().startswith("en")
        return RedirectResponse("en/" if prefers_english else "es/")

    @router.get("/downloads/{name}")
    def download(name: str) -> Response:
        for path in desk.downloads.iterdir():
            if path.name == name:
                return FileResponse(path, filename=name)
        raise HTTPException(404)

    return router


def _mount(app: FastAPI, desk: Desk, language: Language) -> None:
    script = (DATA / "page.js").read_text(encoding="utf-8")
    gradio.mount_gradio_app(
        app,
        page(desk, language),
        f"{desk.root}/{language.code}",
        server_name="127.0.0.1",
        max_file_size=desk.max_megabytes * 10**6,
        theme=THEME,
        css_paths=DATA / "page.css",
        head=f"<script>{script}</script>",
        footer_links=[],
        # Each of these could otherwise be turned on by a variable of the environment.
        allowed_paths=[str(DATA / "examples")],
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        mcp_server=False,
        pwa=False,
        show_error=False,
    )


def site(desk: Desk) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.middleware("http")
    async def add_headers(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await respond(request)
        response.headers.update(HEADERS)
        return response

    languages = {code: Language(code, desk.folder) for code in CODES}
    app.include_router(_entrance_and_downloads(desk), prefix=desk.root)
    app.include_router(report.router(desk.class_check, languages), prefix=f"{desk.root}/report")
    for language in languages.values():
        _mount(app, desk, language)
    return app
