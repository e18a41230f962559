"""Integrals and series: values, batches, gradients, and NaN in place of a number that cannot be trusted."""

import math

import jax
import numpy as np
import pytest
import scipy.linalg
import torch
from backends.running import call
from calculus.building import check, literal, translated
from scipy import integrate, special, stats

import translator
from benchmarks import integrals as table

rng = np.random.default_rng(0)
x, X, w, A = np.array([0.3, 1.0, 2.5]), rng.normal(size=(4, 3)), rng.normal(size=3), rng.normal(size=(3, 3))
EAGER = ("numpy", "torch")
USUAL = [*table.SMOOTH, *table.ENDLESS, *table.SINGULAR, *table.ROUGH, *table.WAVES, *table.SERIES]
DOUBTFUL = [*table.CANCELLING, *table.HARD, *table.DIVERGENT]


@pytest.mark.parametrize("row", USUAL, ids=lambda row: row.latex)
def test_a_value_is_as_accurate_as_is_promised(row):
    for backend in EAGER:
        assert table.errors(row, backend, "float64").max() < table.LIMITS["float64"]
        single = table.errors(row, backend, "float32")
        assert np.nanmax(single) < table.LIMITS["float32"]
        assert np.isnan(single).sum() <= 1


@pytest.mark.parametrize("row", DOUBTFUL, ids=lambda row: row.latex)
def test_a_hard_or_divergent_one_is_right_or_nan(row):
    for backend in EAGER:
        for dtype, limit in table.LIMITS.items():
            assert not (table.errors(row, backend, dtype) > limit).any()


@pytest.mark.parametrize("row", [table.ENDLESS[-1], table.SINGULAR[-1], table.SERIES[2]])
def test_jax_under_jit(row):
    assert table.errors(row, "jax", "float64").max() < table.LIMITS["float64"]


def test_jax_differentiates_by_bounds_and_parameters():
    function = translator.translate(r"y = \int_0^x e^{-a t} dt").compile("jax")
    by_x, by_a = jax.jit(jax.grad(lambda x, a: function(x=x, a=a).sum(), (0, 1)))(np.array([0.0, 1.0]), 2.0)
    np.testing.assert_allclose(by_x, [1, math.exp(-2)], 1e-4)
    np.testing.assert_allclose(by_a, (3 * math.exp(-2) - 1) / 4, 1e-4)


def test_jax_differentiates_a_series():
    function = translator.translate(
        r"y = \sum_{k=0}^\infty \frac{x^k}{k!} + \sum_{k=1}^\infty k^{-x-2}"
    ).compile("jax")
    slope = (special.zeta(3 + 1e-6) - special.zeta(3 - 1e-6)) / 2e-6
    assert jax.jit(jax.grad(function))(1.0) == pytest.approx(math.e + slope, 1e-3)


ARRAYS = [
    (r"y = \int_a^b t^2 dt", {"a": x, "b": np.array([[1.0], [4.0]])}, ([[1], [64]] - x**3) / 3),
    (r"y = \int_0^x dt / (1 + t)", {"x": x}, np.log1p(x)),
    (r"y = \int_{[0, 1]} t^x dt + \int_{\mathbb{R}_+} e^{-x t} dt", {"x": x}, 1 / (1 + x) + 1 / x),
    (r"y = \sum_{k \in \mathbb{Z}} e^{-x |k|}", {"x": x}, 1 / np.tanh(x / 2)),
    (r"y = \sum_{k=1}^\infty 1 / k^s", {"s": x + 2}, special.zeta(x + 2)),
    (r"y = \int_0^x 3 \, dt", {"x": x}, 3 * x),
    (r"\mathbf{y} = \int_0^1 e^{t \mathbf{x}} dt", {"x": X}, np.expm1(X) / X),
    (
        r"y = \int_0^1 \|t \mathbf{x} - \mathbf{w}\|^2 dt",
        {"x": X, "w": w},
        (X * X).sum(1) / 3 - X @ w + w @ w,
    ),
    (r"y_i = \int_0^{x_i} t w_i \, dt", {"x": X, "w": w}, X * X * w / 2),
    (
        r"y = \int_{-\infty}^\infty \sum_i w_i e^{-10^4 (t - 50 x_i)^2} dt",
        {"x": X, "w": w},
        np.full(4, w.sum() * math.sqrt(math.pi) / 100),
    ),
    (
        r"Y = \int_0^1 e^{t A} dt, A \in \mathbb{R}^{n \times n}",
        {"A": A},
        np.linalg.solve(A, scipy.linalg.expm(A) - np.eye(3)),
    ),
    (
        r"y = \begin{cases} \int_0^x t^{-1/2} dt & x > 0 \\ 0 & \text{otherwise} \end{cases}",
        {"x": x - 0.5},
        2 * np.sqrt(np.maximum(x - 0.5, 0)),
    ),
    (r"y_i = \int_{x_i}^\infty \frac{\sin(2 t)}{t} dt", {"x": x}, math.pi / 2 - special.sici(2 * x)[0]),
    (r"y = \int_0^x f(t) dt", {"x": x, "f": lambda t: t**3}, x**4 / 4),
    (r"p = e^{-t}, y = \int_0^x p \, dt", {"x": x}, 1 - np.exp(-x)),
    (r"y = \int_0^x \frac{d}{dt} t^3 dt", {"x": x}, x**3),
    (
        r"y = \frac{d}{dx} \int_0^{x^2} \sin(x t) dt",
        {"x": x},
        3 * x * np.sin(x**3) - (1 - np.cos(x**3)) / x**2,
    ),
    (r"y = \frac{d}{dx} \sum_{k=0}^\infty \frac{x^k}{k!}", {"x": x}, np.exp(x)),
    (r"y = \sum_{k=n}^\infty \frac{x^k e^{-x}}{k!}", {"n": 2, "x": x}, stats.poisson.sf(1, x)),
]


@pytest.mark.parametrize(("latex", "values", "wanted"), ARRAYS, ids=[row[0] for row in ARRAYS])
def test_arrays_and_their_gradients(latex, values, wanted):
    check(translated(latex), values, wanted, EAGER, 1e-7)
    function = translator.translate(latex).compile("torch")
    arrays = {k: torch.tensor(v, requires_grad=True) for k, v in values.items() if isinstance(v, np.ndarray)}

    def run(*given):
        return function(**values | dict(zip(arrays, given, strict=True)))

    assert torch.autograd.gradcheck(run, tuple(arrays.values()), fast_mode=True)


def test_an_empty_range_has_the_derivatives_of_its_bound():
    bound = torch.zeros((), dtype=torch.float64, requires_grad=True)
    value = translator.translate(r"y = \int_0^x e^{3 t} dt").compile("torch")(bound)
    (first,) = torch.autograd.grad(value, bound, create_graph=True)
    (second,) = torch.autograd.grad(first, bound)
    np.testing.assert_allclose([value.item(), first.item(), second.item()], [0, 1, 3])


@pytest.mark.parametrize("backend", EAGER)
def test_one_bad_sample_spoils_no_other(backend):
    function = translator.translate(r"y = \int_0^x \frac{dt}{(t - 2)^2}").compile(backend)
    (found,) = call(function, backend, {"x": np.array([1.0, 3.0, math.nan, -math.inf, 0.0])})
    np.testing.assert_allclose(found, [0.5, math.nan, math.nan, -0.5, 0])
    assert call(function, backend, {"x": np.zeros((0, 2))})[0].shape == (0, 2)


def test_a_narrow_peak_at_no_break_point_is_found():
    function = translator.translate(r"y = \int_0^1 (1 + e^{-a (t^3 + t - 1)^2}) dt").compile()
    root = np.roots([1, 0, 1, -1])[-1].real
    peak, _ = integrate.quad(lambda t: math.exp(-1e9 * (t**3 + t - 1) ** 2), root - 1e-3, root + 1e-3)
    assert function(1e9) - 1 == pytest.approx(peak, 1e-6)


def test_the_interpreter_has_its_own_methods():
    assert literal(translated(r"y = \int_0^x e^{-t^2} dt"), {"x": 1.0}) == pytest.approx(
        special.erf(1) * math.sqrt(math.pi) / 2
    )
    assert literal(translated(r"y = \sum_{k=1}^\infty k^{-x}"), {"x": 2.0}) == pytest.approx(math.pi**2 / 6)


def test_a_jump_that_moves_is_not_differentiated_under_the_sign():
    with pytest.raises(translator.TranslationError, match="jump"):
        translator.translate(r"y = \frac{d}{dx} \int_0^9 \mathbb{1}[t < x] dt").code()


def test_an_infinite_product_keeps_its_sign():
    points = np.array([0.3, 1.5, 2.5])
    check(translated(r"y = \prod_{k=1}^\infty (1 - x^2 / k^2)"), {"x": points}, np.sinc(points), EAGER, 1e-7)


@pytest.mark.parametrize(
    ("latex", "values", "wanted"),
    [
        (r"y = \int_0^t r_s \, ds", {"r": np.square}, x**3 / 3),
        (r"y = \int_0^t r_{t - s} s \, ds", {"r": np.square}, x**4 / 12),
        (r"y = \int_0^t r_{2 s} \, ds", {"r": np.square}, 4 * x**3 / 3),
        (r"y = \int_0^t k(t - s) u(s) \, ds", {"k": np.square, "u": np.abs}, x**4 / 12),
        (r"r_t = 1 + a t \\ y = \int_0^t r_s \, ds", {"a": 2.0}, x + x**2),
    ],
)
def test_what_varies_with_the_variable_is_a_function_of_it(latex, values, wanted):
    np.testing.assert_allclose(translator.translate(latex).compile()(t=x, **values), wanted)


@pytest.mark.parametrize(
    "latex",
    [
        r"\int_0^T W_t \, dW_t",
        r"\int_0^1 x \, dF(x)",
        r"\int_0^1 p \, dt",
        r"\left. x^2 \right|_0^1",
        r"\int_0^1 x_{i,t} t \, dt",
    ],
)
def test_what_is_no_plain_integral_is_refused(latex):
    with pytest.raises(translator.TranslationError):
        translator.translate(f"y = {latex}").code()
