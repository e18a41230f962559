"""Corrections go into the settings file, and nothing else in it changes."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import translator

FILE = Path("paper.toml")
GELU = "the variant of gelu"
MINE = """# My notes on this paper.
macros = '\\newcommand{\\T}{\\top}'   # the authors forgot it

[equations.1]  # checked against their code
name = "first"
shapes = { '\\gamma' = ["p"] }

# The loss.
[equations."2"]
name   = 'loss'
"""


def saved(number=0):
    return translator.read("paper.tex", settings=FILE).equations[number].formula


def test_corrections_make_a_file_that_the_library_reads(paper_site):
    paper_site.save("1", "readings", GELU, "tanh")
    paper_site.save("1", "shapes", "W", [3, "d"])
    paper_site.save("2", "outputs", "L", True)
    paper_site.save("4", "macros", None, r"\newcommand{\mystery}[1]{#1^2}")
    paper_site.save("A1", "name", None, "descend")
    assert FILE.read_text() == (
        "[equations.'eq:hidden']\nreadings = {'the variant of gelu' = 'tanh'}\nshapes = {W = [3, 'd']}\n\n"
        "[equations.2]\noutputs = ['L']\n\n"
        "[equations.4]\nmacros = '\\newcommand{\\mystery}[1]{#1^2}'\n\n"
        "[algorithms.'alg:descent']\nname = 'descend'\n"
    )
    assert saved().symbol("W").shape == (3, "d") and saved(3).compile()(c=3.0) == 10
    assert paper_site.ask("formula", equation="1")["code"] == saved().code()
    assert sorted(os.listdir()) == ["paper.tex", "paper.toml"]


def test_what_the_user_wrote_stays_to_the_letter(start, paper_file):
    FILE.write_text(MINE)
    site = start(paper_file, "paper.toml")
    site.save("1", "shapes", r"\gamma", [5])
    assert FILE.read_text() == MINE.replace('["p"]', "[5]")
    changes = [("1", "roles", "W", "data"), ("2", "outputs", "L", True), ("A1", "name", None, "descend")]
    for change in changes:
        site.save(*change)
    assert set(MINE.replace('["p"]', "[5]").splitlines()) < set(FILE.read_text().splitlines())
    for *place, _ in changes:
        site.save(*place, None)
    assert FILE.read_text().strip() == MINE.replace('["p"]', "[5]").strip()


@pytest.mark.parametrize(
    "text",
    [
        "equations = { 1 = { name = 'first' } }\n",
        "equations.1.name = 'first'\n",
        "[equations]\n1.name = 'first'\n",
        "[equations]\n1 = { name = 'first' }\n",
        "[equations.1]\nname = 'first'\nroles.x = 'data'\n",
        "[equations.1]\nname = 'first'\n[shapes]\nu = 'k'\n[equations.1.roles]\nx = 'data'\n",
        "[equations.1]\nname = 'first'\n[equations.'eq:hidden']\nroles = { W = 'parameter' }",
    ],
)
def test_any_layout_can_be_edited(start, paper_file, text):
    FILE.write_text(text)
    site = start(paper_file, "paper.toml")
    site.save("1", "roles", "W", "data")
    site.save("2", "name", None, "second")
    assert (saved().name, saved().symbol("W").role, saved(1).name) == ("first", "data", "second")
    site.save("1", "roles", "W", None)
    assert (saved().name, saved().symbol("W").role) == ("first", "parameter")


def test_a_comment_outlives_the_last_entry_of_its_table(start, paper_file):
    FILE.write_text(
        "[equations.1]  # doubtful\nname = 'first'\n\n# The loss.\n[equations.2]\nname = 'loss'\n"
    )
    start(paper_file, "paper.toml").save("1", "name", None, None)
    assert "# doubtful" in FILE.read_text() and "# The loss." in FILE.read_text() and saved().name == "hidden"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_windows_keeps_its_words_and_line_ends(start, paper_file, encoding):
    FILE.write_bytes("# Größe\r\n[equations.1]\r\nname = 'first'\r\n".encode(encoding))
    start(paper_file, "paper.toml").save("1", "strict", None, False)
    assert FILE.read_bytes().decode() == "# Größe\r\n[equations.1]\r\nname = 'first'\r\nstrict = false\r\n"


def test_text_stays_text(paper_site):
    macros = "\\newcommand{\\mystery}[1]{#1'}\n% '''\n[equations.1]\nname = \"other\""
    paper_site.save("4", "macros", None, macros)
    assert (saved().name, saved(3).inputs[0].name) == ("hidden", "c_prime")


@pytest.mark.parametrize(
    "change",
    [
        ("1", "shapes", "absent", [3]),
        ("1", "readings", GELU, "roughly"),
        ("1", "name", None, "loss"),
        ("1", "name", None, "not a name"),
        ("9", "name", None, "ninth"),
    ],
)
def test_a_correction_that_would_spoil_the_file_is_not_saved(start, paper_file, change):
    FILE.write_text(MINE)
    site = start(paper_file, "paper.toml")
    assert site.save(*change, status=422)["error"]["code"] in ("unknown-key", "bad-option")
    assert FILE.read_text() == MINE and site.ask("formula", equation="1")["name"] == "first"


def test_an_edit_by_hand_is_taken_up_and_a_broken_one_is_left_alone(paper_site):
    FILE.write_text("[equations.1\n")
    assert "not valid TOML" in paper_site.save("2", "name", None, "loss", status=422)["error"]["message"]
    assert FILE.read_text() == "[equations.1\n"
    FILE.write_text("[equations.1]\nname = 'first'\n")
    paper_site.save("2", "name", None, "loss")
    assert (saved().name, saved(1).name) == ("first", "loss")


def test_a_failed_write_leaves_the_old_file_whole(start, paper_file, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    FILE.write_text(MINE)
    site = start(paper_file, "paper.toml")
    monkeypatch.setattr(os, "replace", fail)
    assert "No space left" in site.save("1", "name", None, "other", status=422)["error"]["message"]
    assert FILE.read_text() == MINE and sorted(os.listdir()) == ["paper.tex", "paper.toml"]
    assert site.ask("formula", equation="1")["name"] == "first"


def test_saves_from_two_windows_are_both_kept(paper_site):
    with ThreadPoolExecutor() as windows:
        list(windows.map(lambda number: paper_site.save(number, "name", None, f"f{number}"), "12"))
    assert (saved().name, saved(1).name) == ("f1", "f2")


def test_an_equations_own_correction_replaces_the_general_one(start, paper_file):
    FILE.write_text("[shapes]\nW = [2, 3]\n")
    site = start(paper_file, "paper.toml")
    assert [entry["subject"] for entry in site.ask("formula", equation="1")["inherited"]] == ["W"]
    assert site.ask("formula", equation="2")["inherited"] == []
    change = {"key": "shapes", "subject": "W", "value": [4, 5]}
    preview = site.ask("formula", equation="1", corrections=[change])
    site.ask("save", equation="1", change=change)
    assert preview["inherited"] == [] and preview["code"] == saved().code()
    assert saved().symbol("W").shape == (4, 5)


@pytest.mark.parametrize(("path", "file"), [("paper.tex", "paper.tex2tensor.toml"), (".", "tex2tensor.toml")])
def test_with_no_file_named_it_lies_beside_the_paper(start, paper_file, path, file):
    site = start(path)
    assert "--settings" not in site.ask("formula", equation="1")["command"]
    site.save("1", "name", None, "first")
    assert f"--settings {file}" in site.ask("formula", equation="1")["command"]
    assert start(path).ask("formula", equation="1")["name"] == "first"
