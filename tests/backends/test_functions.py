"""Every row of the table of functions, in every spelling, against an independent value."""

import math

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
    "probit": lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1),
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
CONDITIONS = [(0.0, 0.0, 2.0), (0.0, 1.0, 3.0), (1.0, 1.0, 4.0)]


def cases(row):
    """The points at which the function is real, and its values there."""
    reference = REFERENCES.get(row.name) or getattr(mp, row.name.replace("arc", "a"))
    is_logic = row.result == "boolean" or row.name in ("where", "indicator")
    found = []
    for point in POINTS + CONDITIONS * is_logic:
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
@pytest.mark.parametrize("name", [name for name, row in FUNCTIONS.items() if row.numpy])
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
    point = [torch.tensor(2.0 if safe is None else float(safe), requires_grad=True) for safe in row.safe]
    value = compiled(applied(name, *map(Read, "ab"[: row.arity])), "torch")(*point)
    assert value.isfinite()
    if name != "floordiv":  # which PyTorch does not differentiate
        assert all(gradient.isfinite() for gradient in torch.autograd.grad(value, point))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("backend", BACKENDS)
def test_activations_do_not_overflow(backend):
    for name in ["sigmoid", "log_sigmoid", "softplus", "silu", "gelu", "gelu_tanh", "elu", "selu", "mish"]:
        (result,) = call(
            compiled(applied(name, Read("x")), backend), backend, {"x": np.float32([-1000, 1000])}
        )
        assert np.isfinite(result).all() and result.dtype == np.float32, name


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
