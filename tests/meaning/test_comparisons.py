"""Congruences, alternatives, whole vectors and complements in conditions."""

import numpy as np
import pytest
from meaning.trying import is_assumed, run
from numpy.testing import assert_allclose, assert_array_equal

import translator

n, x = np.arange(-2, 9), np.array([0.5, -1.0, 2.0, 4.0, -3.0])
S = x > 0


def case(condition):
    return rf"y = \begin{{cases}} 1 & {condition} \\ 0 & \text{{otherwise}} \end{{cases}}"


@pytest.mark.parametrize(
    ("condition", "wanted"),
    [
        (r"n \equiv 1 \pmod{3}", {-2, 1, 4, 7}),
        (r"n \equiv 1 \mod 3", {-2, 1, 4, 7}),
        (r"n = 0 \bmod 4", {0, 4, 8}),
        (r"n = 5 \; (\text{mod } 4)", {1, 5}),
        (r"n \not\equiv 0 \pmod 2", {-1, 1, 3, 5, 7}),
        (r"n = n^2 \bmod 5", {0, 1}),
        ("n < 0, n > 6", {-2, -1, 7, 8}),
        ("n > 0, n < 3", {1, 2}),
        ("n = 0, n = 5", {0, 5}),
        (r"n < -1 \| n > 7", {-2, 8}),
    ],
)
def test_the_numbers_that_meet_a_condition(condition, wanted):
    assert set(n[run(case(condition), n=n) == 1]) == wanted


def test_a_congruence_under_a_sum():
    assert_allclose(run(r"\sum_{i = 1, i \equiv 1 \pmod 3}^n x_i", x=x), x[0] + x[3])
    assert_allclose(run(r"\sum_{i = 0 \bmod 2} x_i", x=x), x[::2].sum())


def test_a_modulus_in_brackets_takes_the_whole_side():
    assert run(r"y = a x + b \pmod{m}", a=5, x=3, b=4, m=7) == 5


def test_a_comma_between_unknown_bounds_is_an_assumption():
    assert is_assumed(case("x < a, x > b"), "the comma between the tests")


def test_a_case_compares_whole_vectors():
    latex = case(r"\mathbf{u} = \mathbf{v}")
    assert_array_equal(run(latex, u=np.stack([x, abs(x)]), v=x), [1, 0])
    assert is_assumed(latex, "of whole vectors")


@pytest.mark.parametrize("condition", [r"x > 0 \; z > 0", r"x > 1 \; (2)", r"x \in \{0, 2, \dots, 8\}"])
def test_a_condition_that_would_be_misread_is_refused(condition):
    with pytest.raises(translator.TranslationError, match=r"where the bound ends|steps of 1"):
        translator.translate(case(condition))


def test_the_complement_of_a_set():
    assert_allclose(run(r"\sum_{j \in S} x_j + \sum_{j \in S^c} x_j^2", x=x, S=S), 6.5 + 10)


def test_a_set_with_a_power_is_another_set():
    near = np.eye(5, k=1, dtype=bool)
    latex = r"y_i = \sum_{j \in N^2(i)} x_j - \sum_{j \in N(i)} x_j"
    assert_allclose(run(latex, x=x, N=near, N_2=near @ near), (near @ near) @ x - near @ x)
