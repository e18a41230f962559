"""Sorting, selecting, quantiles and the Cholesky factor."""

import numpy as np
import pytest
from backends.running import BACKENDS
from calculus.building import check, final, i, j, kernel, literal, minus, op, p, program, run

from translator.backends import generate
from translator.ir.nodes import Axis, Const, Contract, Input, Position, Read, Size, Take

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(2, 3, 7))
ORDERED = np.sort(X)
x = Read("x", (i,))
SORTED = kernel("sort", x, (i,), result=(j,))
n, three = Size("n"), Axis("r", Const(3))


def of_x(value, axes=()):
    return program({"x": "n"}, ("y", axes, value))


@pytest.mark.parametrize(
    ("position", "wanted", "spelling"),
    [
        (Position(j), ORDERED, ".sort("),
        (Const(0), ORDERED[..., 0], ".amin("),
        (minus(n, 1), ORDERED[..., -1], ".amax("),
        (Const(2), ORDERED[..., 2], ".kthvalue(3)"),
        (minus(n, 2), ORDERED[..., -2], ".topk(2)"),
        (Position(three), ORDERED[..., :3], "largest=False"),
        (minus(2, Position(three)), ORDERED[..., 2::-1], "largest=False"),
        (op("add", n, -3, Position(three)), ORDERED[..., -3:], ".topk(3)"),
        (minus(minus(n, 1), Position(three)), ORDERED[..., :-4:-1], ".topk(3)"),
        (op("add", 1, Position(three)), ORDERED[..., 1:4], ".sort("),
    ],
)
def test_a_part_of_a_sorted_array_is_selected(position, wanted, spelling):
    source = of_x(Take(SORTED, j, position), position.free)
    check(source, {"x": X}, wanted)
    np.testing.assert_allclose(literal(final(source, "torch"), {"x": X[0, 0]}), wanted[0, 0])
    assert spelling in generate(final(source, "torch"), "torch")


def test_the_order_of_equal_values_is_kept():
    values = RANDOM.integers(3, size=(2, 40)).astype(float)
    wanted = [sorted(range(40), key=row.__getitem__) for row in values]
    order = kernel("argsort", x, (i,), result=(j,))
    check(of_x(order, (j,)), {"x": values}, wanted)
    check(of_x(Take(x, i, order), (j,)), {"x": values}, np.sort(values))
    assert literal(of_x(order, (j,)), {"x": values[0]}).tolist() == wanted[0]


def test_quantiles_interpolate_at_one_level_or_many():
    check(of_x(kernel("quantile", x, (i,), 0.3)), {"x": X}, np.quantile(X, 0.3, axis=-1))
    levels = np.array([0, 0.1, 0.5, 1])
    source = program({"x": "n", "q": "m"}, ("y", (p,), kernel("quantile", x, (i,), Read("q", (p,)))))
    check(source, {"x": X, "q": levels}, np.moveaxis(np.quantile(X, levels, axis=-1), 0, -1))
    np.testing.assert_allclose(literal(source, {"x": X[0, 0], "q": levels}), np.quantile(X[0, 0], levels))


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_quantile_keeps_its_dtype_and_is_nan_outside_its_range(backend):
    source = program(
        {"x": "n", "q": Input("q", "constant")}, ("y", (), kernel("quantile", x, (i,), Read("q")))
    )
    assert run(source, backend, {"x": np.float32(X), "q": 0.25}).dtype == np.float32
    assert np.isnan(run(source, backend, {"x": X, "q": 25.0})).all()
    assert np.isnan(run(source, backend, {"x": np.array([1, np.nan, 2, 3]), "q": 0.1}))


def test_a_cholesky_factor():
    factor = np.tril(RANDOM.uniform(0.5, 1, size=(2, 4, 4)))
    matrix = Contract((Read("B", (i, p)), Read("B", (j, p))), (p,))
    source = program({"B": "nm"}, ("L", (i, j), kernel("cholesky", matrix, (i, j), result=(i, j))))
    check(source, {"B": factor}, factor)
    np.testing.assert_allclose(literal(source, {"B": factor[0]}), factor[0])
