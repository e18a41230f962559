"""What only a document raises: a repaired misprint, a colour, a macro from an undecided conditional."""

import numpy as np
import pytest

import translator


def test_a_misprint_is_repaired_as_an_assumption_and_yields_its_name(tex):
    document = tex(r"\[ y = 2 (x + 1 \] \section{} \[ y = 3 x \] \section{} \[ (a \le b \]")
    mended, sound, bound = document.equations
    assert (mended.formula.name, sound.formula.name) == ("y_eq1", "y")
    assert mended.formula.compile()(x=2.0) == 6 and mended.latex == "y = 2 (x + 1"
    (guess,) = mended.formula.assumptions
    assert guess.message == "the misprint: taken as a ) left out at the end"
    assert not document.translate(
        mended.latex, readings={guess.question: guess.choices[0]}, strict=True
    ).assumptions
    assert mended.formula.readings[guess.question] == guess.choices[0]
    with pytest.raises(translator.TranslationError, match="misprint"):
        document.translate(mended.latex, strict=True)
    with pytest.raises(translator.TranslationError, match="did you mean"):
        document.translate("z = 2 (x + 1")
    assert bound.error.diagnostic.code == "malformed"


def test_an_error_after_a_repair_points_into_the_text_as_printed(tex):
    (equation,) = tex(r"\[ a = f(x \\ b = 2 a \\ b = 3 a \]").equations
    fault = equation.error.diagnostic
    assert (fault.code, equation.latex[fault.start : fault.end]) == ("redefinition", "b = 3 a")


def test_a_colour_parts_two_symbols_unless_it_is_settled(tex):
    document = tex(r"\[ y = {\color{teal} a} - 2 a \]")
    (equation,) = document.equations
    assert equation.formula.compile()(a_teal=7.0, a=1.0) == 5
    (guess,) = equation.formula.assumptions
    assert (
        document.translate(equation.latex, readings={guess.question: "the same symbol"}).compile()(a=1.0)
        == -1
    )
    assert equation.formula.symbol(equation.formula.symbol("a_teal").latex).name == "a_teal"


def test_branches_that_define_a_macro_differently_are_an_assumption(tex):
    text = (
        r"\ifvmode \def\k{2} \def\j{5} \else \def\k{3} \def\j{5} \fi \[ y = \k x \] \section{} \[ z = \j x \]"
    )
    document = tex(text + r"\def\k{4} \section{} \[ u = \k x \]")
    doubtful, *certain = document.equations
    (guess,) = doubtful.formula.assumptions
    assert (guess.question, guess.choices) == (r"the definition of \k", ("3", "2"))
    for choice in guess.choices:
        settled = document.translate(doubtful.latex, readings={guess.question: choice}, strict=True)
        assert settled.compile()(x=np.array(1.0)) == int(choice)
    assert [equation.formula.assumptions for equation in certain] == [(), ()]
    assert not tex(text, macros=r"\def\k{9}").equations[0].formula.assumptions
