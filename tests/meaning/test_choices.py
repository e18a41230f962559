"""Every doubt is a question that can be seen, answered, and overruled by evidence."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import translator

rng = np.random.default_rng(3)


def names(formula):
    return " ".join(symbol.name + "()" * (symbol.role == "function") for symbol in formula.inputs)


@pytest.mark.parametrize(
    ("latex", "first", "other"),
    [
        (r"z = u^c - 1", "u_c", "u c"),
        (r"z = F(u + 2)", "u F()", "u F"),
        (r"z = 3 eps", "eps", "e p s"),
        (r"z_k = u_k / 2", "u_k", "u"),
        (r"z = a / b c", "a b c", "a b c"),
        (r"z = 2 \pi r", "r", "r pi"),
        (r"z = \sum_i (u_i - \bar{u})", "u", "u u_bar"),
        (r"z = a + b = c / d", "c d", "a b"),
    ],
)
def test_the_other_reading_is_on_offer_and_its_answers_reproduce_it(latex, first, other):
    formula = translator.translate(latex)
    others = formula.alternatives()
    assert names(formula) == first
    assert other in map(names, others)
    assert len({reading.code() for reading in (formula, *others)}) == len(others) + 1
    for reading in (formula, *others):
        assert translator.translate(latex, readings=reading.readings, strict=True).code() == reading.code()


def test_the_explanation_gives_the_flag_of_each_next_reading():
    assert "--reading 'the superscript of u^c=a power'" in translator.translate("z = u^c").explain()


@pytest.mark.parametrize(
    ("latex", "inputs"),
    [(r"z = u^c, \; u, c \in \mathbb{R}", "u c"), (r"z = area, \; a, r, e \in \mathbb{R}", "a r e")],
)
def test_declarations_reach_the_symbols(latex, inputs):
    assert names(translator.translate(latex, strict=True)) == inputs


def test_a_strained_reading_gives_way_to_a_cheaper_one():
    formula = translator.translate(r"z = c \, u^T + u \, c^T, \; u \in \mathbb{R}, c \in \mathbb{R}")
    assert formula.compile()(u=2.0, c=3.0, **{"T": 2} if "T" in names(formula) else {}) in (30, 12)
    assert "T" not in names(translator.translate(r"z = c \, u^T + u \, c^T"))


def test_a_rival_that_the_checks_would_catch_is_no_assumption():
    assert translator.translate(r"u = B v + c", strict=True).symbol("B").rank == 2
    (guess,) = translator.translate("z = h(u + 1)").assumptions
    assert (guess.question, guess.choices) == ("the bracket after h", ("a call", "a product"))


def test_a_declaration_that_nothing_uses_is_an_assumption():
    (guess,) = translator.translate(r"z = 2 u, \; v \in \mathbb{R}^3").assumptions
    assert guess.question == "the declaration of v"


def test_a_role_that_cannot_be_obeyed_is_an_error():
    with pytest.raises(
        translator.TranslationError, match="f is called, so it cannot have the role parameter"
    ):
        translator.translate(r"z = f(u, v)", roles={"f": "parameter"})


def test_each_independent_statement_is_repaired_on_its_own():
    letters = zip("ABCDEFGHJK", "αβγδζηθκλμ", strict=True)
    row = r"{1} = \mathrm{{mean}}({0}) \\ {0} \in \mathbb{{R}}^{{3 \times 4}}, {1} \in \mathbb{{R}}^4"
    formula = translator.translate(r" \\ ".join(row.format(*pair) for pair in letters))
    arrays = rng.normal(size=(10, 3, 4))
    np.testing.assert_allclose(formula.compile()(*arrays), arrays.mean(1))


def test_a_supplied_function_may_see_anything():
    function = translator.translate(r"z = c + V(S; \phi)").compile()
    assert function(c=1.0, V=lambda state, phi: len(state) * phi["k"], S="four", phi={"k": 2}) == 9
    best = translator.translate(r"z = \max_{a} Q(s, a; \theta)").compile()
    assert best(s=3.0, a=np.array([1.0, -2.0]), theta=None, Q=lambda s, a, _: s * a * a) == 12


def test_examples_give_ranks_and_leave_the_sizes_open():
    latex = r"L = \|x - c \, u\|^2"
    formula = translator.translate(
        latex, examples={"x": (6, 2, 3), "u": "6 2 3", "c": np.ones(6)}, batch_axes=1
    )
    assert [(symbol.rank, symbol.role) for symbol in formula.inputs] == [
        (2, "data"),
        (0, "data"),
        (2, "data"),
    ]
    x, c, u = rng.normal(size=(5, 4, 7)), rng.normal(size=5), rng.normal(size=(5, 4, 7))
    np.testing.assert_allclose(formula.compile()(x, c, u), ((x - c[:, None, None] * u) ** 2).sum((1, 2)))


def test_the_batch_axes_of_examples_are_found_where_one_has_nothing_else():
    formula = translator.translate(r"\|\alpha x\|", examples={"x": (8, 3, 5, 8), "alpha": (8,)})
    assert (formula.symbol("x").rank, formula.symbol("alpha").role) == (3, "data")


def test_a_parameters_example_has_no_batch_axes():
    formula = translator.translate(
        "y = A x + b", examples={"A": (3, 4), "x": (3, 4), "b": (3,)}, batch_axes=1
    )
    assert [(s.name, s.rank, s.role) for s in formula.inputs] == [
        ("x", 1, "data"),
        ("A", 2, "parameter"),
        ("b", 1, "parameter"),
    ]


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        (
            {"examples": {"W": (3, 4), "x": (9, 5)}, "batch_axes": 1},
            "shape-mismatch",
            "the example of x has the shape",
        ),
        ({"examples": {"x": "three"}}, "bad-option", "cannot read the example of x"),
        ({"examples": {"q": (3,)}}, "unknown-key", "no symbol q"),
        ({"batch_axes": 1}, "bad-option", "none is given"),
        ({"examples": {"x": (3,)}, "batch_axes": -1}, "bad-option", "whole number"),
    ],
)
def test_bad_examples(options, code, words):
    with pytest.raises(translator.TranslationError, match=words) as caught:
        translator.translate("y = W x", **options)
    assert caught.value.diagnostic.code == code


def test_the_questions_can_be_printed():
    tool = Path(__file__).parents[2] / "tools/questions.py"
    printed = subprocess.run(
        [sys.executable, tool, "y = g(x + 1)"], capture_output=True, text=True, check=True
    )
    assert "the bracket after g" in printed.stdout
    assert (
        f"call.function_letter {translator.meaning.choices.weights.WEIGHTS['call.function_letter']}"
        in printed.stdout
    )


def test_a_question_spells_a_list_with_its_dots():
    formula = translator.translate(r"p(y_1, \dots, y_K) = \prod_{k=1}^K a_k = \prod_{k=1}^K \exp(y_k)")
    questions = {question for other in formula.alternatives() for question in other.readings}
    assert r"the chain of p(y_1, \dots, y_K)" in questions


def test_a_result_that_goes_straight_to_another_function_is_no_assumption():
    assert not translator.translate(r"D(\mathbf{x}) = \mathcal{A}(f(\mathbf{x}))").assumptions
