"""The server's life: take a port on loopback, open the page, and end at Ctrl-C."""

from __future__ import annotations

import errno
import signal
import socket
import threading
import webbrowser

import uvicorn
from starlette.types import ASGIApp

_HOST = "127.0.0.1"
_SECONDS_TO_FINISH = 5  # for a save in progress


class PortError(Exception):
    """The port cannot be had."""


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_HOST, port))
    except OSError as failure:
        trouble = "is in use" if failure.errno == errno.EADDRINUSE else "is not open to this user"
        raise PortError(f"port {port} {trouble}: give another, or --serve 0 for any free one") from None


def address(listener: socket.socket) -> str:
    return f"http://{_HOST}:{listener.getsockname()[1]}/"


def server_of(app: ASGIApp) -> uvicorn.Server:
    # Every fault is shown on the page, so the log would only tell of requests that the browser gave up.
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_config=None,
            log_level="critical",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
    )


def serve(app: ASGIApp, listener: socket.socket, page: str) -> None:
    # uvicorn ends by raising the signal again. Python's own handler would then wait for a slow translation.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Opening some browsers lasts until they are closed.
    threading.Thread(target=webbrowser.open, args=(page,), daemon=True).start()
    server_of(app).run([listener])
