"""What the server says of a formula or a paper."""

import gc
import json
import shlex
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import translator
from translator import cli
from translator.documents.settings import KEYS

STATIC = Path(translator.__file__).parent / "web/static"
GELU = "the variant of gelu"


def corrections(*triples):
    return [{"key": key, "subject": subject, "value": value} for key, subject, value in triples]


def assert_recipes_give_the_code(view, capsys):
    assert view["code"], view["error"]
    assert cli.main(shlex.split(view["command"].replace(" \\\n  --", " --"))[1:]) == 0
    assert capsys.readouterr().out == view["code"]
    namespace = {}
    exec(view["python"], namespace)
    assert namespace["code"] == view["code"]


@pytest.mark.parametrize(
    ("latex", "given", "style"),
    [
        ("y = W x + b", [], {}),
        (r"-\sum_i y_i \log p_i", [("logs", "p", True), ("name", None, "loss")], {"backend": "jax"}),
        ('y\' = W x % "quoted"', [("shapes", "W", [3, "d + 1"])], {"backend": "torch", "form": "module"}),
        ("y = a x \\\\\nz = 2 y", [("outputs", "z", True), ("outputs", "y", True)], {"checks": False}),
        ("y = A x", [("shapes", "A", []), ("shapes", "x", ["n"]), ("roles", "A", "data")], {}),
        (r"\mathrm{GELU}(x)", [("readings", GELU, "tanh"), ("strict", None, True)], {"optimize": False}),
        (r"y = \gamma \odot x", [("examples", "x", [8, 3]), ("batch_axes", None, 1)], {}),
        (r"h_t = \tanh(W h_{t-1} + x_t)", [("scan", None, "t"), ("strict", None, False)], {}),
        ("y = 2 x", [("shapes", "absent", [3])], {}),
    ],
)
def test_the_command_and_the_call_give_the_code_on_show(site, capsys, latex, given, style):
    view = site.ask("formula", latex=latex, corrections=corrections(*given), **style)
    assert_recipes_give_the_code(view, capsys)


@pytest.mark.parametrize(
    "asked", [{"equation": "1"}, {"equation": "2"}, {"equation": "A1"}, {"latex": r"y = 2 \vect{x} \k"}]
)
def test_so_they_do_in_a_paper(start, paper_file, capsys, asked):
    Path("my macros.sty").write_text(r"\newcommand{\k}{\kappa}")
    Path("paper.toml").write_text("shapes = { W = 'p q' }\n[equations.2]\nname = 'misfit'\n")
    site = start(paper_file, "paper.toml", ("my macros.sty",))
    assert_recipes_give_the_code(site.ask("formula", backend="torch", **asked), capsys)


@pytest.mark.skipif(not shutil.which("bash"), reason="there is no bash")
def test_macros_reach_the_command_without_a_file(site):
    given = corrections(("macros", None, r"\newcommand{\twice}[1]{2 #1} % it's"))
    view = site.ask("formula", latex=r"y = \twice{x'}", corrections=given)
    script = view["command"].replace("tex2tensor", f"{shlex.quote(sys.executable)} -m translator")
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout == view["code"] != ""


def test_a_settled_assumption_keeps_its_choices(site):
    (guess,) = site.ask("formula", latex=r"\mathrm{GELU}(x)")["questions"]
    view = site.ask("formula", latex=r"\mathrm{GELU}(x)", corrections=corrections(("readings", GELU, "tanh")))
    (settled,) = view["questions"]
    assert (guess["taken"], guess["settled"], settled["taken"], settled["settled"]) == (
        "exact",
        False,
        "tanh",
        True,
    )
    assert guess["choices"] == settled["choices"] == ["exact", "tanh"]


def test_a_strict_refusal_offers_the_choices(site):
    view = site.ask("formula", latex=r"\mathrm{GELU}(x)", corrections=corrections(("strict", None, True)))
    assert not view["code"] and [guess["question"] for guess in view["questions"]] == [GELU]


def test_each_alternative_is_what_its_answers_give(site):
    latex = r"y = \mathrm{softmax}(Q K^\top) V"
    expected = translator.translate(latex).alternatives()
    offered = site.ask("alternatives", latex=latex)["alternatives"]
    assert len(offered) == len(expected) > 2
    for alternative, formula in zip(offered, expected, strict=True):
        given = corrections(*(("readings", *pair) for pair in alternative["answers"].items()))
        assert site.ask("formula", latex=latex, corrections=given)["code"] == formula.code()


def test_a_correction_for_what_the_formula_lacks_is_marked_and_waits(site):
    given = [
        ("shapes", "V", [2]),
        ("shapes", "W", [3, 4]),
        ("readings", GELU, "tanh"),
        ("outputs", "z", True),
    ]
    view = site.ask("formula", latex="y = W x", corrections=corrections(*given, ("scan", None, "t")))
    assert [correction["used"] for correction in view["corrections"]] == [False, True, False, False, False]
    assert view["code"] == translator.translate("y = W x", shapes={"W": (3, 4)}).code()


def test_the_table_outlives_a_shape_that_does_not_fit(site):
    given = corrections(("shapes", "W", [3, 4]), ("shapes", "x", [5]))
    view = site.ask("formula", latex="y = W x", corrections=given)
    assert (view["error"]["code"], view["code"]) == ("shape-mismatch", "")
    assert {symbol["name"] for symbol in view["symbols"]} == {"x", "W", "y"}


def test_an_edit_goes_to_the_entry_that_the_symbol_already_has(site):
    view = site.ask("formula", latex=r"\gamma \odot x", corrections=corrections(("shapes", r"\gamma", [3])))
    (gamma,) = (symbol for symbol in view["symbols"] if symbol["name"] == "gamma")
    assert gamma["subjects"] == {"shapes": r"\gamma", "roles": "gamma"}


def test_a_role_is_offered_only_where_there_is_one_to_choose(site):
    latex = r"h = x + \epsilon \\ y = 2 h, \quad \epsilon \sim \mathcal{N}(0, I)"
    view = site.ask("formula", latex=latex, corrections=corrections(("roles", "epsilon", "random")))
    parts = {symbol["name"]: symbol["part"] for symbol in view["symbols"]}
    expected = {"x": None, "rng": "generator", "epsilon": None, "h": "step", "y": "result"}
    assert {name: parts[name] for name in expected} == expected


def test_requests_at_the_same_time_get_the_same_answer(site):
    def let_another_thread_run(*_):
        time.sleep(0.001)

    expected = site.ask("formula", latex="y = W x")
    gc.callbacks.append(let_another_thread_run)
    try:
        with ThreadPoolExecutor(3) as pool:
            answers = list(pool.map(lambda _: site.ask("formula", latex="y = W x"), range(24)))
    finally:
        gc.callbacks.remove(let_another_thread_run)
    assert answers == [expected] * 24


def test_a_fault_of_ours_is_an_error_on_the_page(site, monkeypatch):
    monkeypatch.setattr("translator.formula.generate", lambda *_, **__: 1 / 0)
    assert site.ask("formula", latex="y = 2 x")["error"]["code"] == "internal"


def test_every_formula_of_the_gallery_is_drawn_and_translated(site):
    gallery = json.loads(site.request("/gallery.json")[1])
    views = [site.ask("formula", latex=entry["latex"]) for entry in gallery]
    assert len(views) > 20 and all(view["code"] and 'class="shape"' in view["drawn_html"] for view in views)


def test_the_page_has_a_form_for_every_option():
    table = (STATIC / "corrections.js").read_text(encoding="utf-8")
    assert [key for key in KEYS if f"  {key}: {{ word: " not in table] == []


def test_a_paper_is_listed_by_section_with_its_boxes_in_place(paper_site):
    sections = paper_site.ask("paper")["sections"]
    assert [(s["title"], [(e["id"], e["status"]) for e in s["entries"]]) for s in sections] == [
        ("Model", [("1", "guessed")]),
        ("Training", [("A1", "translated"), ("2", "translated")]),
        ("Remarks", [("3", "skipped")]),
        ("More", [("4", "failed")]),
    ]


def test_a_box_is_drawn_as_a_listing(paper_site):
    html = paper_site.ask("formula", equation="A1")["drawn_html"]
    assert "Descent" in html and "<b>for</b>" in html and html.count('class="block"') == 2 and "θ" in html


def test_a_paper_that_is_edited_is_read_again(paper_site):
    assert "2 * q" not in paper_site.ask("module")["code"]
    paper = Path("paper.tex")
    paper.write_text(paper.read_text().replace(r"a \le b", "r = 2 q"))
    assert "2 * q" in paper_site.ask("formula", equation="3")["code"]
    assert paper_site.ask("module", backend="jax")["code"] == translator.read(paper).code("jax")
