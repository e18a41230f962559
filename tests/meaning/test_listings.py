"""Lists typed without commas, and the neighbours of a node."""

import numpy as np
import pytest
from meaning.trying import is_assumed, run, run_on
from numpy.testing import assert_allclose

RNG = np.random.default_rng(3)
x, y, H = RNG.normal(size=6), RNG.normal(size=4) / 2, RNG.normal(size=(6, 3))
NEAR = (RNG.random((6, 6)) < 0.4) & ~np.eye(6, dtype=bool) | np.roll(np.eye(6, dtype=bool), 1, axis=1)


def test_a_node_joins_its_neighbours():
    latex = (
        r"\mathbf{z}_v = \text{mean}(\{\mathbf{h}_v\} \cup \{\mathbf{h}_u, \forall u \in \mathcal{N}(v)\})"
    )
    assert_allclose(run(latex, h=H, N=NEAR), [np.mean([H[v], *H[NEAR[v]]], axis=0) for v in range(6)])


def test_neighbours_with_a_number_of_their_own():
    latex = r"\mathbf{a}_v = \max(\{\tanh(\mathbf{h}_{u_i}), \forall u_i \in \mathcal{N}(v)\})"
    assert_allclose(run(latex, h=H, N=NEAR), [np.tanh(H[row]).max(axis=0) for row in NEAR])


def test_arguments_listed_after_a_bar():
    latex = r"\mathbf{g} = \mathrm{Concat}(\tanh(\mathbf{h}_k) \mid k = 1, \ldots, K)"
    assert_allclose(run(latex, h=H), np.tanh(H).ravel())


@pytest.mark.parametrize(
    "latex",
    [r"[a \; b]^\top", r"W [a ~ b]", r"(x_1 \; x_2 \; \cdots \; x_n)^T", r"[x_1 ~ x_2 ~ \dots ~ x_n]"],
)
def test_a_list_without_commas(latex):
    values = {"a": x[:2], "b": x[2:], "x": x, "W": np.eye(6)}
    assert_allclose(run_on(latex, values), x)


@pytest.mark.parametrize(
    ("latex", "wanted"),
    [("c [a b]", 30), ("2 [a b]", 30), (r"2 (a \; b)", 30), ("[ab]", 15), ("[a b]^1", 15)],
)
def test_a_bracket_that_holds_a_product(latex, wanted):
    values = {"a": 3.0, "b": 5.0, "c": 2.0}
    assert run_on(latex, values) == wanted


def test_members_picked_by_a_list_of_positions():
    latex = r"[x_{i_1}, x_{i_2}, \dots, x_{i_p}]"
    assert_allclose(run(latex, x=x, i=np.array([4, 0, 2])), x[[4, 0, 2]])


@pytest.mark.parametrize("below", [r"j \sim i", r"i \sim j", r"j : j \sim i", r"j : i \sim j"])
def test_adjacent_nodes_under_a_sum(below):
    assert_allclose(run(rf"y_i = \sum_{{{below}}} \mathbf{{h}}_j", neighbours=NEAR, h=H), NEAR @ H)


def test_a_sum_over_adjacent_pairs():
    wanted = sum((x[i] - x[j]) ** 2 for i, j in zip(*np.nonzero(NEAR), strict=True))
    assert_allclose(run(r"\sum_{i \sim j} (x_i - x_j)^2", edges=NEAR, x=x), wanted)


@pytest.mark.parametrize(
    "point",
    [r"[u, v, 1]^T", r"(u, v, 1)^\top", r"[u \; v \; 1]^T", r"\begin{bmatrix} u \\ v \\ 1 \end{bmatrix}"],
)
def test_homogeneous_coordinates(point):
    assert_allclose(run(f"P {point}", P=H, u=x, v=x**2), np.stack([x, x**2, x**0], 1) @ H.T)


@pytest.mark.parametrize(
    ("latex", "wanted"),
    [
        (r"[\cos t \;\; -\sin t]^T", [np.cos(0.5), -np.sin(0.5)]),
        (r"[\cos t + 1 \quad \sin t \quad e^t]", [np.cos(0.5) + 1, np.sin(0.5), np.exp(0.5)]),
        (r"[\mathbf{x}^T \; 1]^T", [*x, 1]),
        (r"[\mathbf{x}^T \; \mathbf{y}^T]^T", [*x, *y]),
        (r"\exp[-t \;\; t]", np.exp(-0.25)),
        (r"[t \quad - \quad 1]", -0.5),
    ],
)
def test_what_spaces_set_apart(latex, wanted):
    values = {"t": 0.5, "x": x, "y": y}
    assert_allclose(run_on(latex, values), wanted)


def test_capitals_on_a_diagonal_may_be_blocks():
    assert is_assumed(r"\mathrm{diag}(A, B)", "not blocks")
