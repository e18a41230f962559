"""Only the page itself may use the server.

Any site that the user visits can send a request to 127.0.0.1, and one that points its own name at that
address can read the answer. The first shows in Origin, and the second in Host.
"""

from __future__ import annotations

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port will do, since a tunnel from another machine may have its own.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = _refusal(Headers(scope=scope), scope["method"])
        await (refusal or self._app)(scope, receive, send_with_headers)


def _refusal(headers: Headers, method: str) -> PlainTextResponse | None:
    host = headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):
        return PlainTextResponse("this server answers only as 127.0.0.1 or localhost", 403)
    if headers.get("origin") not in (None, f"http://{host}"):
        return PlainTextResponse("this server answers only its own page", 403)
    # No browser sends JSON to another site unless that site allows it.
    if method == "POST" and headers.get("content-type", "").partition(";")[0] != "application/json":
        return PlainTextResponse("a request must be application/json", 415)
    return None
