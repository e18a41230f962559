"""A real server on a free loopback port, a paper to show, and Chromium."""

import http.client
import json
import shutil
import threading
from pathlib import Path
from typing import NamedTuple

import pytest

from translator.web import server
from translator.web.app import application
from translator.web.paper import Paper

PAPER = r"""\documentclass{article}
\title{A small <b>paper</b>}
\newcommand{\vect}[1]{\mathbf{#1}}
\begin{document}
\section{Model}
\begin{equation} \vect{h} = \mathrm{GELU}(W \vect{x}) \odot \gamma \label{eq:hidden} \end{equation}

\section{Training}
\begin{algorithm}
\caption{Descent} \label{alg:descent}
\begin{algorithmic}
\Require $\theta$, $\eta$, $g$
\For{$t = 1$ to $T$}
\State $\theta \gets \theta - \eta g$
\EndFor
\State \Return $\theta$
\end{algorithmic}
\end{algorithm}
The loss is plain.
\[ L = \sum_i (u_i - v_i)^2 \]

\section{Remarks}
\[ a \le b \]

\section{More}
\[ z = \mystery{c} + 1 \]
\end{document}
"""
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


class Site(NamedTuple):
    port: int

    @property
    def address(self):
        return f"http://127.0.0.1:{self.port}/"

    def request(self, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        headers = {"Content-Type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
        try:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode(), response.headers
        finally:
            connection.close()

    def ask(self, name, status=200, **body):
        found, text, _ = self.request(f"/api/{name}", json.dumps(body))
        assert found == status, text
        return json.loads(text)

    def save(self, equation, key, subject, value, status=200):
        return self.ask(
            "save", status, equation=equation, change={"key": key, "subject": subject, "value": value}
        )


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    running = []

    def start_site(paper=None, settings=None, macro_files=()):
        macros = "\n".join(Path(file).read_text(encoding="utf-8") for file in macro_files)
        app = application(paper and Paper(paper, settings, macros), macros, macro_files)
        listener, service = server.listen(0), server.server_of(app)
        thread = threading.Thread(target=service.run, args=([listener],), daemon=True)
        running.append((service, thread))
        site = Site(listener.getsockname()[1])
        thread.start()
        return site

    yield start_site
    for service, thread in running:
        service.should_exit = True
        thread.join()


@pytest.fixture
def site(start):
    return start()


@pytest.fixture
def paper_file(tmp_path):
    (tmp_path / "paper.tex").write_text(PAPER, encoding="utf-8")
    return "paper.tex"


@pytest.fixture
def paper_site(start, paper_file):
    return start(paper_file, "paper.toml")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("there is no Chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=QUIET)
