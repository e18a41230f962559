"""The page's files and its requests. Nothing here runs generated code, and no request names a file."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from importlib.resources import files
from typing import get_args

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from translator.command.records import diagnostic
from translator.diagnostics import TranslationError, contained, error
from translator.ir.nodes import Role
from translator.web import views
from translator.web.contents import contents
from translator.web.guard import Guard
from translator.web.job import Job, job_alone
from translator.web.paper import Paper
from translator.web.recipes import Files
from translator.web.state import State, field, read_correction, read_state
from translator.web.views import Json

MAX_REQUEST_BYTES = 1_000_000

# Named here, since the standard table takes its types from the system, which may call a script plain text.
_TYPES = {
    "html": "text/html", "css": "text/css", "js": "text/javascript", "json": "application/json",
    "svg": "image/svg+xml",
}  # fmt: skip


def application(paper: Paper | None = None, macros: str = "", macro_files: tuple[str, ...] = ()) -> Starlette:
    named = Files(macro_files, paper.path, paper.settings_path) if paper else Files(macro_files)

    def the_paper() -> Paper:
        if paper is None:
            raise error("bad-document", "this page has no paper", help="start it with --serve --file PAPER")
        return paper

    def job(state: State) -> Job:
        if not state.equation and paper is None:
            return job_alone(state.latex, state.corrections or (), macros)
        if not state.equation:
            return the_paper().current().job_at_end(state.latex, state.corrections or ())
        # A correction is shown at once, while its save is still reading the paper through.
        snapshot = the_paper().current() if state.corrections is None else the_paper().last
        return snapshot.job_of(snapshot.equation(state.equation), state.corrections)

    def start(_: Json) -> Json:
        return {"roles": get_args(Role), "has_paper": paper is not None}

    def formula(body: Json) -> Json:
        state = read_state(body)
        return views.formula_view(job(state), state.style, named)

    def alternatives(body: Json) -> Json:
        state = read_state(body)
        return views.alternatives_view(job(state), state.style)

    def save(body: Json) -> Json:
        the_paper().correct(field(body, "equation", ""), read_correction(body.get("change"), may_remove=True))
        return {}

    def module(body: Json) -> Json:
        style = read_state(body).style
        document = the_paper().current().document
        return {"code": document.code(style.backend, checks=style.checks, optimize=style.optimize)}

    routes = [
        *_files(),
        _api("start", start),
        _api("formula", formula, at_once=3),
        _api("alternatives", alternatives),
        _api("paper", lambda _: contents(the_paper().current())),
        _api("save", save),
        _api("module", module),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard)], max_body_size=MAX_REQUEST_BYTES)


def _files() -> list[Route]:
    found = {f"/{file.name}": file for file in files("translator.web").joinpath("static").iterdir()}
    found |= {"/": found["/index.html"], "/formula.css": files("translator.display").joinpath("formula.css")}
    return [
        _file(path, file.read_bytes(), media_type)
        for path, file in found.items()
        if (media_type := _TYPES.get(file.name.rpartition(".")[2]))
    ]


def _file(path: str, content: bytes, media_type: str) -> Route:
    async def endpoint(_: Request) -> Response:
        return Response(content, media_type=media_type)

    return Route(path, endpoint)


def _api(name: str, answer: Callable[[Json], Json], at_once: int = 1) -> Route:
    """A thread cannot be stopped, so few run `at_once`, and a request that was given up never starts."""
    turn = asyncio.Semaphore(at_once)

    async def endpoint(request: Request) -> Response:
        body = await request.body()
        async with turn:
            if await request.is_disconnected():
                return Response(status_code=204)
            return await run_in_threadpool(_respond, answer, body)

    return Route(f"/api/{name}", endpoint, methods=["POST"])


def _respond(answer: Callable[[Json], Json], body: bytes) -> Response:
    try:
        asked = json.loads(body)
    except (ValueError, RecursionError):
        asked = None
    if not isinstance(asked, dict):
        return PlainTextResponse("a request must be a JSON object", 400)
    try:
        with contained():
            result, status = answer(asked), 200
    except TranslationError as failure:
        result, status = {"error": diagnostic(failure.diagnostic)}, 422
    # Escaped to ASCII, since half an emoji is a string in JSON, but cannot be UTF-8.
    return Response(json.dumps(result), status, media_type="application/json")
