"""Ranges of sums and products, as people write them."""

import numpy as np
import pytest
from meaning.trying import inputs, is_assumed, run, run_on
from numpy.testing import assert_allclose

RNG = np.random.default_rng(5)
x, A, W = RNG.normal(size=5), RNG.normal(size=(5, 5)), RNG.normal(size=(4, 3, 3))
S = np.array([True, False, True, False, False])


@pytest.mark.parametrize(
    ("latex", "wanted"),
    [
        (r"\sum_{i = \overline{2, n}} x_i", x[1:].sum()),
        (r"\sum_{i = 2:1:n} x_i", x[1:].sum()),
        (r"y_i = \sum_{j \ne i, k} A_{jk}", A.sum() - A.sum(1)),
        (r"y_{ik} = \sum_{j \ne i, k} A_{ij} A_{jk}", np.linalg.matrix_power(A - np.diag(A.diagonal()), 2)),
        (r"\sum_{i, \text{pos}} A_{i, \text{pos}}", A.sum()),
        (r"\sum_{i < j, k} A_{ik} x_j", sum(A[i].sum() * x[i + 1 :].sum() for i in range(5))),
        (r"\sum_{i := 2}^n x_i", x[1:].sum()),
        (r"\sum_{i = 0}^{i < n} i x_i", np.arange(5) @ x),
        (r"\sum_{j \ne 1, 3} x_j", x[[1, 3, 4]].sum()),
        (r"\sum_{i, j \ne i} A_{ij}", A.sum() - A.trace()),
        (r"\sum_{i, j > i} A_{ij}", np.triu(A, 1).sum()),
        (r"\sum_{i \in S, j \notin S} A_{ij}", A[S][:, ~S].sum()),
        (r"y_j = \sum_{i, j \ne i} A_{ij}", A.sum(0) - A.diagonal()),
        (r"\sum_{i = n - 1}^0 x_i 2^i", np.polyval(x[::-1], 2)),
    ],
)
def test_a_loose_range(latex, wanted):
    values = {"x": x, "A": A, "S": S}
    assert_allclose(run_on(latex, values), wanted)


def test_a_product_that_counts_down_keeps_its_order():
    found = run(r"\mathbf{y} = \left(\prod_{l = L}^1 \mathbf{W}^{(l)}\right) \mathbf{x}", W=W, x=x[:3])
    assert_allclose(found, W[3] @ W[2] @ W[1] @ W[0] @ x[:3])


def test_a_free_index_beside_a_written_range_stays_an_argument():
    assert_allclose(run(r"\sum_{i = 1, j \ne i}^n A_{ij}", A=A, j=1), A[:, 1].sum() - A[1, 1])


@pytest.mark.parametrize(
    ("position", "places"),
    [
        (r"\lceil i / 2 \rceil", [0, 0, 1, 1, 2]),
        (r"i \bmod n + 1", [1, 2, 3, 4, 0]),
        (r"\min(i + 1, n)", [1, 2, 3, 4, 4]),
        (r"\max(i - 1, 1)", [0, 0, 1, 2, 3]),
    ],
)
def test_a_position_that_is_kept_from_one(position, places):
    latex = f"y_i = x_{{{position}}}"
    sizes = dict.fromkeys(set(inputs(latex)) - {"x"}, 5)
    assert_allclose(run(latex, x=x, **sizes), x[places])


def test_a_colon_beside_one_letter_may_be_a_range():
    assert is_assumed(r"\|\mathbf{x}_{:k}\|", "not a range of positions")
