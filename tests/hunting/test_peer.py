"""Scalar formulas mean the same to an independent reader, SymPy's ANTLR parser."""

import math

import numpy as np
import pytest
import sympy
from hunting.effort import examples
from hypothesis import assume, given, strategies
from sympy.parsing.latex import parse_latex

import translator

VALUES = {"a": 0.7, "b": 1.3, "c": 2.1, "x": 0.4, "y": 1.9, "alpha": 0.6}
LEAVES = ["a", "b", "c", "x", "y", r"\alpha", "2", "3", "0.5"]
# "#" is any expression, "@" is a product and "?" is a single letter or number.
SUMS = ["# + @", "# - @", "-@", "@"]
PRODUCTS = [r"@ \cdot $", r"@ \times $", "@ / $", r"@ \div $", "$", "$"]
FACTORS = [
    *[
        "?",
        "2 x",
        "a b",
        "a x^2",
        "3 a y",
        "(#)",
        r"\left(#\right)",
        "[#]",
        "(#)(#)",
        "2(#)",
        "(#) x",
        "?^2",
        "(#)^3",
    ],
    *[
        "x^{#}",
        "2^{-@}",
        "y^{-1}",
        r"\frac{#}{#}",
        r"\dfrac{#}{?} b",
        r"\frac12 x",
        r"\sqrt{#}",
        r"\sqrt[3]{#}",
    ],
    *[
        r"\sin(#)",
        r"\cos\left(#\right)",
        r"\tanh(#)",
        r"\exp(#)",
        r"\ln(#)",
        r"\log(#)",
        r"\log_2(#)",
        r"\arctan(#)",
    ],
    *[
        r"\sin^2(#)",
        r"\sin(#) \cos(#)",
        r"\tanh(#)^2",
        r"(\sin 2x)",
        r"(\sin x \cos y)",
        r"(\ln a + b)",
        "(|#|)",
    ],
    *[
        r"\binom{5}{2}",
        "(3!)",
        r"\lfloor 0.123 + # \rfloor",
        r"(\sum_{k=1}^{3} k x)",
        r"(\prod_{k=1}^{3} (x + k))",
    ],
]


def random_formula(rng, holes="#", depth=5):
    choices = {"#": SUMS, "@": PRODUCTS, "$": FACTORS, "?": LEAVES}
    return "".join(
        random_formula(rng, rng.choice(choices[mark] if depth > 0 else LEAVES), depth - 1)
        if mark in choices
        else mark
        for mark in holes
    )


def ours(latex):
    known = translator.translate(latex).inputs
    formula = translator.translate(latex, shapes={symbol.name: () for symbol in known})
    with np.errstate(all="ignore"):
        return formula.compile()(
            **{symbol.name: np.float64(VALUES[symbol.name]) for symbol in formula.inputs}
        )


def theirs(latex):
    return parse_latex(latex, backend="antlr")


def real_value(expression):
    """NaN unless every part is real and of moderate size: SymPy would go on into the complex plane."""
    if isinstance(expression, sympy.Sum | sympy.Product):
        return real_value(expression.doit())
    if isinstance(expression, sympy.Symbol):
        return VALUES[expression.name]
    parts = [real_value(part) for part in expression.args]
    if any(map(math.isnan, parts)):
        return math.nan
    value = (expression.func(*parts) if parts else expression).evalf()
    return float(value) if value.is_real and (value.is_zero or 1e-6 < abs(value) < 1e4) else math.nan


@examples(60)
@given(strategies.randoms(use_true_random=False).map(random_formula))
def test_random_formulas_agree(latex):
    expected = real_value(theirs(latex))
    assume(not math.isnan(expected))
    assert ours(latex) == pytest.approx(expected, rel=1e-7, abs=1e-9)


@pytest.mark.parametrize(
    "latex",
    ["a / b c", r"a \div b \cdot c", "-x^2", "a - -b", "|1 - |x||", r"\sin x y", r"\sin^{-1} x", "1,000 x"],
)
def test_precedence_agrees(latex):
    assert ours(latex) == pytest.approx(real_value(theirs(latex)))


# The formula, what SymPy reads, and our value or None for a refusal. docs/testing.md gives the reasons.
DIFFERENCES = [
    ("a(b + c)", "a(b + c)", 0.7 * (1.3 + 2.1)),
    (r"\ln x / y", "log(x/y, E)", math.log(0.4) / 1.9),
    (r"\pi e^x", "e**x*pi", math.pi * math.exp(0.4)),
    ("1e-3", "1*e - 3", 0.001),
    ("x^10", "x**10", None),
    ("x^2^3", "(x**2)**3", None),
    ("(a + b)(a - b", "a + b", None),
    (r"\foo x", "foo*x", None),
]


@pytest.mark.parametrize(("latex", "reading", "value"), DIFFERENCES)
def test_deliberate_differences(latex, reading, value):
    assert str(theirs(latex)) == reading
    if value is None:
        with pytest.raises(translator.TranslationError):
            ours(latex)
    else:
        assert ours(latex) == pytest.approx(value)


@pytest.mark.parametrize(
    ("latex", "reading", "name"), [("x^{(2)}", "x**2", "x_2"), (r"\overline{x}", "conjugate(x)", "x_bar")]
)
def test_labels_are_parts_of_names(latex, reading, name):
    assert str(theirs(latex)) == reading
    assert [symbol.name for symbol in translator.translate(f"y = 3 {latex}").inputs] == [name]
