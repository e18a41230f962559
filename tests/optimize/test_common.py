"""Common subexpressions."""

import numpy as np
import pytest

INPUTS = {"W": (3, 4), "x": (4,), "z": (4,), "alpha": 0.3, "W_x": (3,)}


@pytest.mark.parametrize(
    ("latex", "head"),
    [
        (r"y = \tanh(W x) + \sin(W x)", "Contract"),
        (r"a = \tanh(W x), \quad b_i = \sin\left(\sum_j W_{ij} x_j\right)", "Contract"),
        (r"y = \sin(x + z) / \cos(z + x)", "add"),
        (r"Y_{ij} = \tanh(x_i) - \tanh(x_j)", "tanh"),
    ],
)
def test_a_repeated_value_is_computed_once(rewritten, latex, head):
    assert rewritten(latex, INPUTS).heads[head] == 1


def test_different_values_are_not_merged(rewritten):
    assert rewritten(r"y = \sin(x - z) / \cos(z - x)", INPUTS).heads["add"] == 2


def test_the_papers_name_is_used_even_if_it_comes_later(rewritten):
    assert rewritten(r"y = \tanh(W x), \quad h = W x", INPUTS).names == ["h", "y"]


def test_a_new_name_describes_its_value_and_avoids_the_formulas(rewritten):
    assert rewritten(r"y = \sin(x - z) / \cos(x - z)", INPUTS).names == ["x_minus_z", "y"]
    assert rewritten(r"y = \tanh(W x) + \sin(W x) + W_x", INPUTS, known=False).names[0] != "W_x"


def test_arithmetic_on_constants_gets_no_name(rewritten):
    assert rewritten(r"y = (1 - \alpha) x + z / (1 - \alpha)", INPUTS).names == ["y"]


def test_a_value_stays_behind_its_condition(rewritten):
    latex = r"y = \begin{cases} \log x + \sin(\log x) & x > 0 \\ 0 & \text{otherwise} \end{cases}"
    assert rewritten(latex, {"x": np.array([-1.0, 0.0, 2.0])}).names == ["y"]
