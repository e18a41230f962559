"""What the server refuses."""

import json
import socket

import pytest

from translator.limits import MAX_CHARACTERS
from translator.web import server
from translator.web.app import MAX_REQUEST_BYTES

FORMULA = json.dumps({"latex": "y = 2 x"})


def test_it_listens_on_loopback_only():
    with server.listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize("host", ["site.example", "localhost.site.example", "127.0.0.1.example:80", ""])
def test_a_foreign_host_is_refused(site, host):
    assert site.request("/", Host=host)[0] == site.request("/api/formula", FORMULA, Host=host)[0] == 403


@pytest.mark.parametrize("origin", ["https://site.example", "null", "http://127.0.0.1:1", "http://127.0.0.1"])
def test_a_foreign_origin_is_refused(site, origin):
    assert site.request("/api/formula", FORMULA, Origin=origin)[0] == 403


@pytest.mark.parametrize("host", ["127.0.0.1:8000", "localhost:9000"])
def test_its_own_page_is_answered_through_a_tunnel_too(site, host):
    assert site.request("/api/formula", FORMULA, Host=host, Origin=f"http://{host}")[0] == 200


def test_what_a_form_or_a_link_can_send_is_refused(paper_site):
    assert paper_site.request("/api/save", "{}", Content_Type="text/plain")[0] == 415
    assert paper_site.request("/api/save")[0] == 405


@pytest.mark.parametrize("path", ["/paper.tex", "/../app.py", "/%2e%2e/app.py", "/static/", "/page.js/.."])
def test_only_the_pages_own_files_are_served(paper_site, path):
    assert paper_site.request(path)[0] == 404


def test_the_page_may_load_nothing_from_elsewhere(site):
    status, _, headers = site.request("/")
    assert status == 200 and headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_a_formula_reads_no_file(site, tmp_path):
    (tmp_path / "other.tex").write_text("y = 12345 x")
    assert "12345" not in json.dumps(site.ask("formula", latex=r"\input{other}"))


def test_a_long_request_is_refused_before_it_is_sent(site):
    head = "POST /api/formula HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with socket.create_connection(("127.0.0.1", site.port), timeout=30) as connection:
        connection.sendall(f"{head}Content-Length: {MAX_REQUEST_BYTES + 1}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_long_formula_is_refused(site):
    assert site.ask("formula", latex="x" * (MAX_CHARACTERS + 1))["error"]["code"] == "limit"


@pytest.mark.parametrize("body", ["", "[]", "{", "[" * 100_000, b"\xff"], ids=lambda body: repr(body[:3]))
def test_what_is_not_a_json_object_is_refused(site, body):
    assert site.request("/api/formula", body)[0] == 400


@pytest.mark.parametrize(
    "body",
    [
        {"latex": 3},
        {"backend": "fortran"},
        {"form": "module"},
        {"form": "class", "backend": "torch"},
        {"corrections": "all"},
        {"corrections": [3]},
        {"corrections": [{"key": "settings", "value": "other.toml"}]},
        {"corrections": [{"key": "shapes", "subject": "x", "value": [1.5]}]},
        {"corrections": [{"key": "name", "value": None}]},
        {"corrections": [{"key": "strict", "value": True}] * 201},
    ],
)
def test_a_state_that_makes_no_sense_is_refused(site, body):
    assert site.ask("formula", 422, **body)["error"]["code"] == "bad-option"


def test_without_a_paper_nothing_is_saved(site, tmp_path):
    assert "no paper" in site.save("1", "name", None, "f", status=422)["error"]["message"]
    assert list(tmp_path.iterdir()) == []


def test_half_a_character_is_an_error_like_any_other(site):
    assert site.ask("formula", latex="y = \ud83d")["error"]["code"] != "internal"
