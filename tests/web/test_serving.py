"""tex2tensor --serve, from its start to Ctrl-C."""

import json
import os
import re
import signal
import subprocess
import sys
from urllib.parse import parse_qsl, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from translator import cli
from translator.command import serving
from translator.command.arguments import PORT, parse_arguments
from translator.web import server


@pytest.fixture
def opened(monkeypatch, tmp_path):
    """The state in the address that the command would open."""
    monkeypatch.chdir(tmp_path)
    pages = []
    monkeypatch.setattr(server, "serve", lambda app, listener, page: pages.append(page))

    def state(*words):
        assert cli.main([*words, "--serve", "0"]) == 0
        return dict(parse_qsl(urlsplit(pages.pop()).fragment, keep_blank_values=True))

    return state


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_it_opens_the_page_answers_and_ends_quietly(paper_file, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "$1"\n')
    browser.chmod(0o755)
    with subprocess.Popen(
        [sys.executable, "-m", "translator", "--file", tmp_path / paper_file, "--serve", "0"],
        env=os.environ | {"BROWSER": str(browser)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            address = process.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", address)
            request = Request(f"{address}api/paper", b"{}", {"Content-Type": "application/json"})
            with build_opener(ProxyHandler({})).open(request, timeout=60) as answer:
                assert json.load(answer)["settings"] == str(tmp_path / "paper.tex2tensor.toml")
            process.send_signal(signal.SIGINT)
            _, said = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == -signal.SIGINT
    assert said.splitlines()[1:] == [f"the page is at {address} (Ctrl-C stops it)"]


def test_the_options_of_the_command_are_the_first_state(opened, paper_file):
    assert opened() == {}
    words = ["--shape", "W=3x4", "--shape", "a=", "--return", "y", "--strict", "--module", "--no-checks"]
    assert opened("y = a W x", *words, "--batch-axes", "0") == {
        "latex": "y = a W x",
        "shapes.W": "3,4,",
        "shapes.a": "",
        "outputs.y": "",
        "strict": "",
        "batch_axes": "0",
        "form": "module",
        "checks": "no",
    }
    chosen = opened("--file", paper_file, "--algorithm", "alg:descent", "--backend", "jax")
    assert chosen == {"equation": "A1", "backend": "jax"}


@pytest.mark.parametrize(
    ("words", "port", "formula"),
    [
        (["--serve"], PORT, None),
        (["--serve", "9000", "y = x"], 9000, "y = x"),
        (["--serve", "y = 2 x"], PORT, "y = 2 x"),
        (["--serve", "-x"], PORT, "-x"),
    ],
)
def test_the_word_after_it_is_a_port_or_the_formula(words, port, formula):
    options = parse_arguments(words)
    assert (options.serve, options.formula) == (port, formula)


@pytest.mark.parametrize(
    "words", [["70000"], ["-1"], ["0.0.0.0:80"], ["--json"], ["-o", "a.py"], ["--shape", "W=3"], ["a.tex"]]
)
def test_bad_usage(words, capsys):
    assert cli.main(["--serve", *words]) == 2
    assert capsys.readouterr().err.startswith("tex2tensor: ")


def test_a_port_in_use_is_named(capsys):
    with server.listen(0) as taken:
        port = taken.getsockname()[1]
        assert cli.main(["--serve", str(port)]) == 1
    assert f"port {port} is in use" in capsys.readouterr().err


def test_a_missing_extra_is_named_with_its_command(monkeypatch, capsys):
    monkeypatch.setattr(serving, "find_spec", lambda name: name != "uvicorn")
    assert cli.main(["--serve"]) == 1
    assert "pip install '.[web]'" in capsys.readouterr().err


def test_a_paper_that_cannot_be_read_starts_no_page(tmp_path, capsys):
    assert cli.main(["--file", str(tmp_path / "absent.tex"), "--serve", "0"]) == 1
    assert capsys.readouterr().err.startswith("error[bad-document]")
