"""Sizes: their arithmetic, their equations, and how they are found at the call."""

import numpy as np
import pytest

import translator
from translator.meaning.shapes.sizes import Sizes
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.polynomials import Poly

n, m, h = (Poly.of(Name(letter)) for letter in "nmh")


def test_polynomials():
    assert (n + 1) * (n - 1) == n * n - 1
    assert h * (n * h.reciprocal()) == n
    assert (h * m - n).solve(Name("m")) == n * h.reciprocal()
    assert (n * n - 4).solve(Name("n")) is None


def test_two_declared_names_are_two_sizes():
    sizes = Sizes({Name("n"), Name("m")})
    unknown = sizes.fresh()
    assert sizes.equate(unknown, n)
    assert not sizes.equate(unknown, m)
    assert not sizes.equate(n + 1, m)
    assert sizes.equate(n, Poly.of(6))
    assert not sizes.equate(sizes.fresh() * 4, unknown)


def shapes(latex, **options):
    return {symbol.name: symbol.shape for symbol in translator.translate(latex, **options).inputs}


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"W [h; x]", {"h": ("n",), "x": ("m",), "W": ("p", "n + m")}),
        (r"\frac{1}{d} \sum_{i=1}^d x_i^2", {"x": ("d",)}),
        (r"\sum_{k=0}^K a_k^2", {"a": ("K + 1",)}),
        (r"\sum_{i=1}^{n-1} (x_{i+1} - x_i)^2", {"x": ("n",)}),
        (r"\sum_{i=1}^k x_i^2 / \sum_{j=1}^N x_j^2", {"x": ("N",), "k": ()}),
        (r"S = Q K^\top \\ Z = S / \sqrt{d_k}", {"Q": ("n", "d_k"), "K": ("m", "d_k")}),
        (r"\sqrt{d} \, \mathbf{x}", {"x": ("n",), "d": ()}),
        (r"h_t = \tanh(W h_{t-1})", {"h_tm1": ("n",), "W": ("n", "n")}),
    ],
)
def test_sizes_are_read_from_arrays_where_they_can_be(latex, expected):
    assert shapes(latex) == expected


def test_a_bound_that_is_given_a_shape_is_passed():
    function = translator.translate(r"\sum_{i=1}^k x_i^2", shapes={"k": ()}).compile()
    assert function(x=np.arange(1.0, 6), k=3) == 14
    with pytest.raises(ValueError, match="past the end"):
        function(x=np.ones(2), k=3)


def test_each_call_of_a_local_function_has_its_own_sizes():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=3), rng.normal(size=5)
    function = translator.translate(r"f(x) = \frac{1}{n} \sum_{i=1}^n x_i^2 \\ y = f(a) - f(b)").compile()
    assert function(a=a, b=b) == pytest.approx(np.mean(a**2) - np.mean(b**2))


def test_a_tuple_of_strides():
    latex = r"y_{ij} = \max_{m=0}^{1} \max_{n=0}^{2} x_{\text{stride}[0] i + m, \text{stride}[1] j + n}"
    x = np.random.default_rng(0).normal(size=(6, 11))
    expected = [[x[i : i + 2, j : j + 3].max() for j in (0, 4, 8)] for i in (0, 2, 4)]
    np.testing.assert_allclose(translator.translate(latex).compile()(x=x, stride=(2, 4)), expected)
