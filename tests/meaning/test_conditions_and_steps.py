"""Quantifiers, conditions in words, and definitions in pieces or in steps."""

import numpy as np
import pytest
from meaning.trying import is_assumed, run, run_on
from numpy.testing import assert_allclose, assert_array_equal

import translator

RNG = np.random.default_rng(3)
x, y, H = RNG.normal(size=6), RNG.normal(size=4) / 2, RNG.normal(size=(6, 3))
NEAR = (RNG.random((6, 6)) < 0.4) & ~np.eye(6, dtype=bool) | np.roll(np.eye(6, dtype=bool), 1, axis=1)


def case(condition):
    return rf"c_i = \begin{{cases}} 1 & {condition} \\ 0 & \text{{otherwise}} \end{{cases}}"


@pytest.mark.parametrize(
    ("condition", "wanted"),
    [
        (r"\text{if } \forall j, x_i \ge y_j", [all(a >= y) for a in x]),
        (r"x_i \ge y_j \text{ for all } j", [all(a >= y) for a in x]),
        (r"\exists j : x_i \ge y_j", [any(a >= y) for a in x]),
        (r"\text{if } x_i \ge y_j \text{ for some } j", [any(a >= y) for a in x]),
        (r"x_i > x_j, \forall j \ne i", x == x.max()),
        (
            r"\text{if there exists } j \in N(i) \text{ such that } x_i > x_j",
            [any(a > x[row]) for a, row in zip(x, NEAR, strict=True)],
        ),
        (r"x_i \ge 0, \forall i", x >= 0),
    ],
)
def test_a_quantifier_in_a_case(condition, wanted):
    values = {"x": x, "y": y, "N": NEAR}
    assert 0 < sum(wanted) < len(wanted)
    assert_array_equal(run_on(case(condition), values), wanted)


@pytest.mark.parametrize(
    "test", [r"[\exists j : x_j > 0]", r"\{\exists j : x_j > 0\}", r"_{\exists j, x_j > 0}"]
)
def test_a_quantifier_in_an_indicator(test):
    assert_array_equal(run(rf"\mathbb{{1}}{test}", x=np.stack([x, -abs(x)])), [1, 0])


def test_a_quantifier_under_a_sum():
    assert_allclose(run(r"\sum_{i : \forall j, x_i > y_j} x_i", x=x, y=y), x[x > y.max()].sum())


def test_any_is_neither_all_nor_some():
    with pytest.raises(translator.TranslationError, match="for every j, or for one"):
        translator.translate(case(r"\text{for any } j, y_j > x_i"))


def test_a_condition_negated_in_words():
    assert_array_equal(run(case(r"\text{if not } x_i > 0"), x=x), x <= 0)


@pytest.mark.parametrize(
    "latex",
    [
        r"f(x) = 2x \text{ if } x < 0, \quad f(x) = x^2 \text{ if } x \ge 0",
        r"f = 2x, \quad x < 0 \\ f = x^2, \quad x \ge 0",
        r"f = 2x \text{ for } x < 0 \\ f = x^2 \text{ otherwise}",
    ],
)
def test_one_name_under_several_conditions(latex):
    assert_allclose(run(latex, x=x), [2 * a if a < 0 else a * a for a in x])


def test_one_name_without_conditions_is_still_defined_twice():
    with pytest.raises(translator.TranslationError, match="defined twice"):
        translator.translate(r"f = 2x, a = 1 \\ f = x^2, b = 2")


@pytest.mark.parametrize("arrow", [r"\rightarrow", r"\Rightarrow"])
def test_an_arrow_leads_to_the_definition_that_holds(arrow):
    latex = rf"L = a + b {arrow} L = a + \lambda b"
    assert run(latex, a=1.0, b=2.0, lambda_=0.25) == 1.5
    assert "an arrow leads on" in translator.translate(latex).explain()


def test_the_last_line_of_a_block_may_reassign_its_input():
    latex = r"x' = \mathrm{Attn}(x) + x \\ x = \mathrm{MLP}(x') + x'"
    middle = np.sin(H) + H
    assert_allclose(run(latex, x=H, Attn=np.sin, MLP=np.tanh), np.tanh(middle) + middle)
    assert is_assumed(latex, "a new value")


def test_arithmetic_that_needs_itself_is_still_a_cycle():
    with pytest.raises(translator.TranslationError, match="need each other"):
        translator.translate(r"y = x + f(z) \\ x = y - f(z)")


def test_a_chain_inside_a_case():
    latex = r"y = \begin{cases} x + x = 2x & x > 0 \\ 0 & \text{otherwise} \end{cases}"
    assert_allclose(run(latex, x=x), 2 * np.maximum(x, 0))


@pytest.mark.parametrize(
    ("below", "wanted"),
    [
        (r"i = 1, i \text{ even}", x[1::2].sum()),
        (r"\substack{i = 1 \\ i \text{ is odd}}", x[::2].sum()),
        (r"i = 1, \text{odd } i", x[::2].sum()),
        (r"i = 1, \neg c_i", x[x <= 0].sum()),
    ],
)
def test_a_condition_without_a_relation_under_a_sum(below, wanted):
    latex, values = rf"\sum_{{{below}}}^n x_i", {"x": x, "c": x > 0}
    assert_allclose(run_on(latex, values), wanted)


@pytest.mark.parametrize(
    "below",
    [r"i = 1, i \text{ prime}", r"i : \text{valid}(i)", "i : m_i", r"i = 1, \text{step } 2", "i = 1:2:n"],
)
def test_what_cannot_be_tested_under_a_sum_is_not_dropped(below):
    with pytest.raises(translator.TranslationError, match=r"cannot test|steps of 1"):
        translator.translate(rf"\sum_{{{below}}} x_i")


@pytest.mark.parametrize(
    ("below", "words"), [(r"\text{positive } i", "the word positive"), (r"i \text{ odd}", "first value of i")]
)
def test_a_doubt_about_words_under_a_sum_is_stated(below, words):
    assert is_assumed(rf"\sum_{{{below}}} x_i", words)


@pytest.mark.parametrize(
    "latex",
    [case(r"\text{unless } x_i > 0"), case(r"x_i > 0 \text{ but } z_i < 0"), r"a \text{ times } x"],
)
def test_a_little_word_is_no_factor(latex):
    with pytest.raises(translator.TranslationError, match="cannot compute with the word"):
        translator.translate(latex)
