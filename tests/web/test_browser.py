"""The page in Chromium, as a user works it."""

import threading
from pathlib import Path
from urllib.parse import urlencode

import pytest

import translator
from translator import cli
from translator.web import app, views
from translator.web.paper import Paper

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect
expect.set_options(timeout=30_000)

GELU = r"y = \mathrm{GELU}(W x)"
TANH = {"the variant of gelu": "tanh"}


@pytest.fixture
def visit(browser):
    """Any fault in a script, and any request to another server, fails the test."""
    contexts, faults = [], []

    def open_page(site, state=None, **options):
        context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options)
        contexts.append(context)
        page = context.new_page()
        own = (site.address, f"blob:{site.address}")
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(f"{site.address}#{urlencode(state or {})}")
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def assert_shows(page, code):
    expect(page.locator("#code")).to_have_js_property("textContent", code)
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def code_of(latex, *style, **options):
    return translator.translate(latex, **options).code(*style)


def held(monkeypatch, owner, name, applies=lambda *_: True):
    """Makes a step of the server wait. Returns the events of its start, its release and its end."""
    began, release, ended = threading.Event(), threading.Event(), threading.Event()
    original = getattr(owner, name)

    def waiting(*arguments):
        if not applies(*arguments):
            return original(*arguments)
        began.set()
        release.wait(60)
        try:
            return original(*arguments)
        finally:
            ended.set()

    monkeypatch.setattr(owner, name, waiting)
    return began, release, ended


def test_typing_gives_the_drawing_the_table_and_the_code(site, visit):
    page = visit(site)
    page.get_by_label("LaTeX").fill(r"y = W x + b, W \in \mathbb{R}^{m \times n}")
    assert_shows(page, code_of(r"y = W x + b, W \in \mathbb{R}^{m \times n}"))
    expect(page.locator("#drawn .shape")).to_have_text(["(…, m)", "(m, n)", "(…, n)", "(m,)"])
    expect(page.locator("#symbols tbody th")).to_have_text(["x", "W", "b", "y", "m", "n"])


def test_the_back_end_and_the_form_are_chosen_and_the_code_is_copied_or_downloaded(site, visit):
    page, formula = visit(site, {"latex": "y = W x"}), translator.translate("y = W x")
    page.get_by_label("Module").check()
    assert_shows(page, formula.code("torch", module=True))
    page.get_by_label("JAX").check()
    page.get_by_label("Check shapes").uncheck()
    assert_shows(page, formula.code("jax", checks=False))
    expect(page.get_by_label("Function", exact=True)).to_be_checked()
    with page.expect_download() as download:
        button(page, "Download").click()
    assert download.value.suggested_filename == "y.py"
    assert download.value.path().read_text() == formula.code("jax", checks=False)
    for name, text in [
        ("Copy", formula.code("jax", checks=False)),
        ("Copy the command", "tex2tensor 'y = W x' --backend jax --no-checks"),
        ("Copy link", page.url),
    ]:
        button(page, name).click()
        assert page.evaluate("navigator.clipboard.readText()") == text


def test_an_update_rule_is_an_optimizer_with_what_that_assumes(site, visit, capsys):
    rule = r"\theta_{t+1} = \theta_t - \frac{\eta}{\sqrt{t}} g_t"
    page = visit(site, {"latex": rule})
    page.get_by_label("Optimizer").check()
    assert cli.main([rule, "--optimizer"]) == 0
    assert_shows(page, capsys.readouterr().out)
    expect(page.locator("#command")).to_contain_text("--optimizer")
    expect(page.locator("#questions")).to_contain_text("the first step would divide by zero")
    page.get_by_label("LaTeX").fill("y = W x")
    expect(page.locator("#error")).to_contain_text("no optimizer")


def test_an_error_is_underlined_with_its_help(site, visit):
    page = visit(site, {"latex": "y = 𝛼 + 𝛽 \\\\\n z = \\alhpa x"})
    expect(page.locator("mark.fault")).to_have_text(r"\alhpa")
    expect(page.locator("#error .help")).to_contain_text(r"\alpha")
    expect(button(page, "Copy")).to_be_disabled()
    page.get_by_label("LaTeX").fill(r"y = \alpha x")
    assert_shows(page, code_of(r"y = \alpha x"))
    expect(page.locator("mark, #error *")).to_have_count(0)


def test_a_statement_is_not_marked_as_a_fault(site, visit):
    page = visit(site, {"latex": r"a \le b"})
    expect(page.locator("#error")).to_contain_text("not-a-computation")
    expect(page.locator(".fault")).to_have_count(0)


def test_the_helpers_are_folded_under_the_function(site, visit):
    page = visit(site, {"latex": "y = W x"})
    shown = page.locator("#code")
    assert "def y(" in shown.inner_text() and "def _check(" not in shown.inner_text()
    page.locator("#helpers summary").press("Enter")
    assert "def _check(" in shown.inner_text()


def test_a_wide_formula_is_drawn_smaller(site, visit):
    page = visit(site, {"latex": "y = " + " + ".join(["2 x"] * 9)}, viewport={"width": 1400, "height": 800})
    math = page.locator("#drawn .math")
    width = math.locator("math").bounding_box()["width"]
    page.set_viewport_size({"width": int(width), "height": 800})
    expect(math).not_to_have_css("font-size", "20px")
    assert math.evaluate("box => box.scrollWidth <= box.clientWidth")


def test_an_assumption_is_settled_by_a_click_and_back_undoes_it(site, visit):
    page = visit(site, {"latex": GELU})
    expect(page.locator("mark.guess")).to_have_count(1)
    button(page, "tanh").click()
    assert_shows(page, code_of(GELU, readings=TANH))
    expect(page.locator(".question.settled [aria-pressed=true]")).to_have_text("tanh")
    expect(page.locator("#command")).to_contain_text("--reading 'the variant of gelu=tanh'")
    page.go_back()
    assert_shows(page, code_of(GELU))


def test_another_reading_is_taken_by_a_click_and_can_be_removed(site, visit):
    page = visit(site, {"latex": "y = W x + b"})
    page.locator(".alternative").first.click()
    assert_shows(page, translator.translate("y = W x + b").alternatives()[0].code())
    page.get_by_role("button", name="Remove reading").click()
    assert_shows(page, code_of("y = W x + b"))


def test_a_link_brings_back_the_whole_state(site, visit):
    page = visit(site, {"latex": GELU + " % a&b=#c"})
    page.get_by_label("Shape of W").fill("3x4")
    page.get_by_label("Role of W").focus()
    page.get_by_label("Role of W").select_option("data")
    button(page, "tanh").click()
    page.get_by_label("Option").select_option("name")
    page.get_by_label("Value").fill("layer")
    button(page, "Add").click()
    page.get_by_label("PyTorch").check()
    options = {"shapes": {"W": (3, 4)}, "roles": {"W": "data"}, "readings": TANH, "name": "layer"}
    expected = code_of(GELU + " % a&b=#c", "torch", **options)
    assert_shows(page, expected)
    other = page.context.new_page()
    other.goto(page.url)
    assert_shows(other, expected)


@pytest.mark.parametrize(
    ("typed", "shape"), [("k + 1", ("k + 1",)), ("2 * k  3", ("2 * k", 3)), ("(..., 4)", (4,)), ("", ())]
)
def test_spellings_of_a_shape(site, visit, typed, shape):
    page = visit(site, {"latex": "y = 2 a", "shapes.a": "9 9 9"})
    page.get_by_label("Shape of a").fill(typed)
    page.keyboard.press("Enter")
    assert_shows(page, code_of("y = 2 a", shapes={"a": shape}))


def test_a_spoilt_link_says_so_and_can_be_mended(site, visit):
    page = visit(site, {"latex": "y = 2 x", "batch_axes": "many", "backend": "cobol", "constructor.x": "1"})
    expect(page.get_by_role("alert")).to_contain_text("no value for batch_axes")
    button(page, "Remove batch axes").click()
    assert_shows(page, code_of("y = 2 x"))
    expect(page.get_by_role("alert")).to_be_hidden()


def test_the_gallery_is_a_start(site, visit):
    page = visit(site, {"latex": "y = W x", "shapes.W": "3 4"})
    page.get_by_label("Gallery").select_option(label="LoRA")
    assert_shows(page, code_of(page.get_by_label("LaTeX").input_value()))
    expect(page.locator("#code")).to_contain_text("W_0")
    expect(page.locator("#corrections li")).to_have_count(0)


def test_it_works_by_keyboard_alone(site, visit):
    page = visit(site, {"latex": ""})
    keys = page.keyboard
    keys.type(GELU)
    assert_shows(page, code_of(GELU))

    def tab_to(target):
        for _ in range(40):
            if target.evaluate("control => control === document.activeElement"):
                return
            keys.press("Tab")
        pytest.fail("Tab does not reach it")

    tab_to(button(page, "tanh"))
    keys.press("Enter")
    assert_shows(page, code_of(GELU, readings=TANH))
    expect(button(page, "tanh")).to_be_focused()
    tab_to(page.get_by_label("Shape of W"))
    keys.type("(5, k)\n")
    assert_shows(page, code_of(GELU, readings=TANH, shapes={"W": "5 k"}))
    expect(page.get_by_label("Shape of W")).to_be_focused()
    tab_to(page.get_by_label("NumPy"))
    keys.press("ArrowRight")
    assert_shows(page, code_of(GELU, "torch", readings=TANH, shapes={"W": "5 k"}))


def test_a_slow_answer_never_replaces_a_newer_one(site, visit, monkeypatch):
    page = visit(site)
    began, release, ended = held(monkeypatch, views, "formula_view", lambda job, *_: job.latex == "y = 2 x")
    page.get_by_label("LaTeX").fill("y = 2 x")
    assert began.wait(60)
    page.get_by_label("LaTeX").fill("y = 3 x")
    assert_shows(page, code_of("y = 3 x"))
    release.set()
    assert ended.wait(60)
    page.evaluate("fetch('gallery.json').then((file) => file.json())")  # by now it would have come
    assert page.locator("#code").text_content() == code_of("y = 3 x")


def test_an_answer_does_not_take_away_what_is_being_typed(site, visit, monkeypatch):
    page = visit(site, {"latex": "y = W x"})
    began, release, _ = held(monkeypatch, views, "formula_view")
    page.get_by_label("Shape of x").fill("7")
    page.get_by_label("Shape of W").fill("3,")
    assert began.wait(60)
    release.set()
    assert_shows(page, code_of("y = W x", shapes={"x": (7,)}))
    page.keyboard.type(" 7\n")
    assert_shows(page, code_of("y = W x", shapes={"x": (7,), "W": (3, 7)}))


def test_text_stays_text(site, visit):
    markup = "<img id=made src=x>"
    for state in [
        {"latex": rf"y = \text{{{markup}}} x"},
        {"latex": f"y = 2 x % </pre>{markup}", f"shapes.{markup}": markup},
        {"latex": rf"\begin{{algorithmic}} \State {markup} ${markup}$ \end{{algorithmic}}"},
    ]:
        page = visit(site, state)
        expect(page.locator("#marks")).to_contain_text(markup)
        expect(page.locator("#made")).to_have_count(0)


def test_a_text_past_the_limit_is_refused_on_the_page(start, visit, monkeypatch):
    monkeypatch.setattr(app, "MAX_REQUEST_BYTES", 1000)
    page = visit(start())
    page.get_by_label("LaTeX").fill("x + " * 260)
    expect(page.get_by_role("alert")).to_contain_text("too long")
    assert_shows(page, "")


@pytest.mark.parametrize(("scheme", "is_dark"), [("light", False), ("dark", True)])
def test_both_schemes_fit_a_narrow_window(paper_site, visit, scheme, is_dark):
    page = visit(paper_site, color_scheme=scheme, viewport={"width": 320, "height": 640})
    expect(page.locator(".alternative").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    red = page.evaluate(r"Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0])")
    assert (red < 128) == is_dark


def test_what_needs_attention_in_a_paper_is_easy_to_find(paper_site, visit):
    page = visit(paper_site)
    expect(page.locator("#title")).to_have_text("A small <b>paper</b>")
    expect(page.locator("#sections h2")).to_have_text(["Model", "Training", "Remarks", "More"])
    page.locator(".entry").first.press("ArrowDown")
    expect(page.locator("#heading")).to_have_text("Algorithm 1")
    button(page, "Next").click()
    expect(page.locator("mark.fault")).to_have_text(r"\mystery")
    page.get_by_label("Need attention").check()
    expect(page.locator(".entry .line b")).to_have_text(["1", "4"])


def test_a_correction_shows_at_once_is_saved_and_outlives_a_reload(paper_site, visit, monkeypatch):
    page = visit(paper_site, {"equation": "1", "backend": "torch"})
    _, release, _ = held(monkeypatch, Paper, "correct")
    button(page, "tanh").click()
    expect(page.locator("#code")).to_contain_text('approximate="tanh"')
    expect(page.get_by_role("status")).to_have_text("Saving…")
    page.get_by_label("Shape of W").fill("3, 4")
    page.keyboard.press("Enter")
    release.set()
    expect(page.get_by_role("status")).to_have_text("Saved")
    expect(page.locator(".entry").first).to_contain_text("translated, corrected")
    paper = translator.read("paper.tex", settings="paper.toml")
    assert paper.equations[0].formula.symbol("W").shape == (3, 4)
    page.reload()
    assert_shows(page, paper.equations[0].formula.code("torch"))
    expect(page.locator("#corrections li")).to_have_count(2)
    with page.expect_download() as download:
        button(page, "Download all").click()
    assert download.value.path().read_text() == paper.code("torch")


def test_a_correction_that_is_not_saved_says_so_and_is_taken_back(paper_site, visit):
    page = visit(paper_site, {"equation": "2"})
    page.get_by_label("symbol", exact=True).fill("absent")
    button(page, "Add").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.locator("#corrections li")).to_have_count(0)
    assert not Path("paper.toml").exists()


def test_a_link_or_a_copy_of_an_equation_saves_nothing(paper_site, visit):
    page = visit(paper_site, {"equation": "1", "shapes.W": "3 4"})
    paper = translator.read("paper.tex")
    assert_shows(page, paper.equations[0].formula.code())
    button(page, "Edit a copy").click()
    page.get_by_label("LaTeX").fill(r"\mathrm{GELU}(\vect{u})")
    expect(page.locator("#symbols tbody th").first).to_have_text("u")
    button(page, "tanh").click()
    assert_shows(page, paper.translate(r"\mathrm{GELU}(\vect{u})", readings=TANH).code())
    assert not Path("paper.toml").exists()
