"""The settings file. Users keep theirs, so what is read here must be read by every later release."""

import math

import pytest

import translator

PAPER = r"""\[ y = W x \label{eq:a} \] \section{} \[ z = \theta c \label{eq:b} \]
    \section{} \[ y = \mathrm{GELU}(u) \] \section{} \[ v = \k s \\ w = 2 v \] \section{} \[ a \le b \]"""
SETTINGS = r"""# Corrections
macros = '\newcommand{\k}{3}'
strict = false

[shapes]
W = "p q"
'\theta' = []

[roles]
c = "parameter"

[readings]
"the variant of gelu" = "tanh"

[equations."eq:b"]
name = "y"
shapes = { c = ["n", 4] }

[equations.4]
outputs = ["w", "v"]
macros = '\renewcommand{\k}{5}'
"""


@pytest.fixture
def corrected(tex, write):
    return lambda settings: tex(PAPER, settings=write({"notes.toml": settings}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_key_is_obeyed(corrected, encoding):
    document = corrected(SETTINGS.replace("\n", "\r\n").encode(encoding))
    first, second, third, fourth, _ = (equation.formula for equation in document.equations)
    assert first.symbol("W").shape == ("p", "q") and first.name != "y"
    assert (second.name, second.symbol("c").shape, second.symbol("c").role) == ("y", ("n", 4), "parameter")
    assert not third.assumptions
    assert third.compile()(u=1.0) == pytest.approx(0.5 + 0.5 * math.tanh(math.sqrt(2 / math.pi) * 1.044715))
    assert tuple(fourth.compile()(s=1.0)) == (10, 5)


def test_a_new_formula_takes_the_general_settings_and_a_call_overrides_them(corrected):
    document = corrected(SETTINGS)
    assert document.translate("h = 2 W u").symbol("W").shape == ("p", "q")
    again = document.translate(document.equations[0].latex, shapes={"W": (3, 5)})
    assert again.symbol("W").shape == (3, 5)


def test_a_correction_can_make_an_equation_translate_or_fail(tex, write):
    text = r"\[ y = \mathrm{GELU}(u) \] \section{} \[ z = A^{-1} b \]"
    settings = write({"notes.toml": "strict = true\nshapes = { A = '3 4' }"})
    codes = [equation.error.diagnostic.code for equation in tex(text, settings=settings).equations]
    assert codes == ["assumption", "shape-mismatch"]


@pytest.mark.parametrize(
    ("settings", "code", "line", "words"),
    [
        ("\n[shapes]\nW = 'p q'\nW_9 = 'n'", "unknown-key", 4, "has the symbol W_9"),
        ("readings = { 'the variant of elu' = 'a' }", "unknown-key", 1, "raises the question"),
        ("[readings]\n'the variant of gelu' = 'other'", "bad-option", 2, "choose from"),
        ("macros = '''\n\n'''\n[equations.'eq:c']\nname = 'f'", "unknown-key", 4, "no equation eq:c"),
        ("[algorithms.1]", "unknown-key", 1, "no algorithm 1"),
        ("[equations.1]\nname = 'f'\nshapes.c = 'n'", "unknown-key", 3, "c"),
        ("[equations.1]\nroles = { x = 'input' }", "bad-option", 2, "input"),
        ("[equations.1]\nname = 'no name'", "bad-option", 2, "identifier"),
        ("[equations.1]\nname = 'f'\n[equations.2]\nname = 'f'", "bad-option", 4, "two functions"),
        ("\n\nshape = {}", "unknown-key", 3, "did you mean shapes?"),
        ("name = 'f'", "bad-option", 1, "for one equation"),
        ("[shapes]\nW = 3.5", "bad-option", 2, "no value for shapes"),
        ("outputs = 'y'", "bad-option", 1, "no value for outputs"),
        ("[equations]\nname = 'f'", "bad-option", 2, "not a table"),
        ('[shapes]\n"\\theta" = ""', "lost-backslash", 2, "single quotes"),
    ],
)
def test_a_wrong_setting_is_an_error_that_names_its_line(corrected, settings, code, line, words):
    with pytest.raises(translator.TranslationError) as caught:
        corrected(settings)
    assert caught.value.diagnostic.code == code
    assert f"notes.toml:{line}: " in str(caught.value) and words in str(caught.value)


def test_a_file_that_is_not_toml_or_not_there_says_so(corrected, tex):
    with pytest.raises(translator.TranslationError, match=r"(?s)line 2.*single quotes"):
        corrected('[shapes]\n"\\gamma" = ""')
    with pytest.raises(translator.TranslationError, match=r"absent\.toml: No such file"):
        tex(PAPER, settings="absent.toml")


def test_an_example_shows_which_axes_are_batch(tex, write):
    settings = write({"notes.toml": "[equations.1]\nexamples = { x = [8, 3, 5] }\nbatch_axes = 1"})
    (equation,) = tex(r"\[ y = \|x\|^2 \]", settings=settings).equations
    assert equation.formula.symbol("x").rank == 2
