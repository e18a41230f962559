"""Every row of the table of functions, in every spelling, against an independent value."""

import math

import jax
import mpmath as mp
import numpy as np
import pytest
import torch
from backends.running import BACKENDS, call, compiled

import translator
from translator.ir.functions import BY_SPELLING, FUNCTIONS, evaluate
from translator.ir.nodes import Apply, Const, Input, Output, Program, Read, Statement


def sigmoid(x):
    return 1 / (1 + mp.exp(-x))


def softplus(x):
    return mp.log1p(mp.exp(x))


def clip(x, low, high):
    return min(max(x, low), high)


def whole(function, count):
    """The function, for points whose first numbers are whole."""

    def checked(*point):
        if any(number % 1 for number in point[:count]):
            raise ValueError
        return function(*map(int, point[:count]), *point[count:])

    return checked


# A row that is not here is held to the function of its name in mpmath.
REFERENCES = {
    "add": lambda a, b: a + b,
    "mul": lambda a, b: a * b,
    "neg": lambda x: -x,
    "div": lambda a, b: a / b,
    "pow": mp.power,
    "floordiv": lambda a, b: mp.floor(a / b),
    "mod": lambda a, b: a - b * mp.floor(a / b),
    "abs": abs,
    "round": round,
    "trunc": int,
    "maximum": max,
    "minimum": min,
    "clip": clip,
    "eq": lambda a, b: a == b,
    "ne": lambda a, b: a != b,
    "lt": lambda a, b: a < b,
    "le": lambda a, b: a <= b,
    "gt": lambda a, b: a > b,
    "ge": lambda a, b: a >= b,
    "nonzero": bool,
    "and": lambda a, b: bool(a and b),
    "or": lambda a, b: bool(a or b),
    "not": lambda a: not a,
    "where": lambda condition, a, b: a if condition else b,
    "indicator": bool,
    "ones_like": lambda x: 1,
    "widen": lambda x: x,
    "binary_cross_entropy": lambda x, y: y * mp.log(1 + mp.exp(-x)) + (1 - y) * mp.log(1 + mp.exp(x)),
    "stop_gradient": lambda x: x,
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "rsqrt": lambda x: 1 / mp.sqrt(x),
    "log2": lambda x: mp.log(x, 2),
    "logaddexp": lambda a, b: mp.log(mp.exp(a) + mp.exp(b)),
    "sinc": mp.sincpi,
    "sinc_unnormalised": mp.sinc,
    "normal_cdf": mp.ncdf,
    "log_normal_cdf": lambda x: mp.log1p(-mp.ncdf(-x)),
    "normal_pdf": mp.npdf,
    "erfcinv": lambda x: mp.erfinv(1 - x),
    "trigamma": lambda x: mp.psi(1, x),
    "polygamma": whole(mp.psi, 1),
    "gcd": whole(math.gcd, 2),
    "lcm": whole(math.lcm, 2),
    "lower_gamma_ratio": lambda s, x: mp.gammainc(s, 0, x, regularized=True) if s > 0 else 1j,
    "upper_gamma_ratio": lambda s, x: mp.gammainc(s, x, regularized=True) if s > 0 else 1j,
    **{f"bessel_{letter}": getattr(mp, f"bessel{letter}") for letter in "jyik"},
    "conjugate": lambda x: x,
    "real_part": lambda x: x,
    "imaginary_part": lambda x: 0,
    "angle": mp.arg,
    "normal_quantile": lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1),
    "logit": lambda p: mp.log(p / (1 - p)),
    "lgamma": lambda x: mp.log(abs(mp.gamma(x))),
    "sigmoid": sigmoid,
    "log_sigmoid": lambda x: -softplus(-x),
    "relu": lambda x: max(x, 0),
    "relu6": lambda x: clip(x, 0, 6),
    "leaky_relu": lambda x, slope: x if x > 0 else slope * x,
    "elu": lambda x: x if x > 0 else mp.expm1(x),
    "selu": lambda x: 1.05070098735548 * (x if x > 0 else 1.673263242354377 * mp.expm1(x)),
    "gelu": lambda x: x * mp.ncdf(x),
    "gelu_tanh": lambda x: x / 2 * (1 + mp.tanh(mp.sqrt(2 / mp.pi) * (x + 0.044715 * x**3))),
    "silu": lambda x: x * sigmoid(x),
    "softplus": softplus,
    "softsign": lambda x: x / (1 + abs(x)),
    "mish": lambda x: x * mp.tanh(softplus(x)),
    "hardtanh": lambda x: clip(x, -1, 1),
    "hardsigmoid": lambda x: clip(x + 3, 0, 6) / 6,
    "hardswish": lambda x: x * clip(x + 3, 0, 6) / 6,
    "tanhshrink": lambda x: x - mp.tanh(x),
}
POINTS = [
    (0.3, 0.6, 0.9),
    (0.8, 0.25, 0.5),
    (-0.4, 1.7, 2.5),
    (-3.6, -1.3, 0.2),
    (7.25, 2.0, 21.0),
    (21.5, 3, 5),
]
WHOLE = [(12, 18), (0, 7), (3, 1), (2, -2.5), (4, 6)]
CONDITIONS = [(0.0, 0.0, 2.0), (0.0, 1.0, 3.0), (1.0, 1.0, 4.0)]


def cases(row):
    """The points at which the function is real, and its values there."""
    reference = REFERENCES.get(row.name) or getattr(mp, row.name.replace("arc", "a"))
    is_logic = row.result == "boolean" or row.name in ("where", "indicator")
    found = []
    for point in POINTS + CONDITIONS * is_logic + WHOLE * (row.name in ("gcd", "lcm", "polygamma")):
        try:
            value = complex(reference(*point[: row.arity]))
        except ValueError:
            continue
        if not value.imag:
            found.append((point[: row.arity], value.real))
    assert len(found) > 1
    return found


def applied(name, *arguments):
    inputs = tuple(Input(node.name, "data", loose=True) for node in arguments if isinstance(node, Read))
    return Program(
        "f", "", inputs, (), (), (Statement("y", (), Apply(name, arguments)),), (Output("y", "y"),)
    )


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    "name", [name for name, row in FUNCTIONS.items() if row.numpy and row.result != "complex"]
)
def test_a_row_gives_the_right_values_for_arrays_numbers_and_constants(name, backend):
    row = FUNCTIONS[name]
    points, wanted = zip(*cases(row), strict=True)
    names = "abc"[: row.arity]
    function = compiled(applied(name, *map(Read, names)), backend)
    columns = dict(zip(names, np.array(points, float).T, strict=True))
    np.testing.assert_allclose(call(function, backend, columns)[0], wanted, rtol=1e-9)
    numbers = dict(zip(names, points[0], strict=True))
    np.testing.assert_allclose(call(function, backend, numbers)[0], wanted[0], rtol=1e-9)
    for count in range(min(row.arity, 2)):
        arguments = [*map(Read, names[:count]), *map(Const, points[0][count:])]
        function = compiled(applied(name, *arguments), backend)
        np.testing.assert_allclose(
            call(function, backend, dict(list(numbers.items())[:count]))[0], wanted[0], 1e-9
        )


@pytest.mark.parametrize("name", [name for name, row in FUNCTIONS.items() if row.result == "real"])
def test_the_interpreter_can_evaluate_a_row(name):
    for point, wanted in cases(FUNCTIONS[name]):
        if name != "indicator" or point[0] in (0, 1):
            assert evaluate(name, *map(np.float64, point)) == pytest.approx(wanted, rel=1e-9)


@pytest.mark.parametrize("name", [name for name, row in FUNCTIONS.items() if row.safe])
def test_a_rows_stand_ins_have_a_finite_value_and_gradient(name):
    row = FUNCTIONS[name]
    point = [torch.tensor(2.0 if safe is None else float(safe)) for safe in row.safe]
    varied = [part.requires_grad_() for part, slope in zip(point, row.slopes, strict=True) if slope != "?"]
    value = compiled(applied(name, *map(Read, "ab"[: row.arity])), "torch")(*point)
    assert value.isfinite()
    if name != "floordiv":  # which PyTorch does not differentiate
        assert all(gradient.isfinite() for gradient in torch.autograd.grad(value, varied))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("backend", BACKENDS)
def test_activations_do_not_overflow(backend):
    for name in ["sigmoid", "log_sigmoid", "softplus", "silu", "gelu", "gelu_tanh", "elu", "selu", "mish"]:
        (result,) = call(
            compiled(applied(name, Read("x")), backend), backend, {"x": np.float32([-1000, 1000])}
        )
        assert np.isfinite(result).all() and result.dtype == np.float32, name


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("name", ["bessel_j", "bessel_k", "polygamma", "gcd", "lcm", "hypot"])
def test_a_row_of_two_keeps_single_precision(name, backend):
    x = np.float32([4, 6])
    for first in (Const(2), Read("x")):
        (result,) = call(compiled(applied(name, first, Read("y")), backend), backend, values_of(first, x))
        assert result.dtype == np.float32


def values_of(first, x):
    return {"x": x, "y": x} if isinstance(first, Read) else {"y": x}


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_common_divisor_of_what_is_not_surely_whole_is_nan(backend):
    values = {"a": np.float32([2.5, 2**26, -12]), "b": np.float32([5, 2, 18])}
    (result,) = call(compiled(applied("gcd", Read("a"), Read("b")), backend), backend, values)
    np.testing.assert_equal(result, [np.nan, np.nan, 6])


@pytest.mark.parametrize("letter", "jyik")
def test_bessel_functions_can_be_differentiated_twice(letter):
    program = applied(f"bessel_{letter}", Const(1.5), Read("x"))
    wanted = float(mp.diff(lambda x: getattr(mp, f"bessel{letter}")(1.5, x), 2.0, 2))
    x = torch.tensor(2.0, dtype=torch.float64)
    assert torch.autograd.functional.hessian(compiled(program, "torch"), x).item() == pytest.approx(wanted)
    second = jax.jit(jax.vmap(jax.grad(jax.grad(compiled(program, "jax")))))
    assert second(np.float32([2, 2]))[1].item() == pytest.approx(wanted, rel=1e-4)


def test_binomials_outside_the_triangle_are_zero():
    values = {"n": np.array([5.0, 5.0, 5.0]), "k": np.array([2.0, 6.0, 7.0])}
    for backend in BACKENDS:
        function = compiled(applied("binomial", Read("n"), Read("k")), backend)
        np.testing.assert_allclose(call(function, backend, values)[0], [math.comb(5, 2), 0, 0], atol=1e-12)


def test_rows_that_share_a_spelling_are_named_variants():
    for rows in BY_SPELLING.values():
        assert len(rows) == 1 or len({row.variant for row in rows} - {""}) == len(rows)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("name", ["zip", "hash", "set", "any", "sorted", "list"])
def test_a_function_may_have_the_name_of_a_built_in_that_helpers_use(backend, name):
    function = translator.translate(r"y = W x", name=name).compile(backend)
    assert call(function, backend, {"W": np.ones((2, 3), int), "x": np.ones(3)})[0].tolist() == [3, 3]
