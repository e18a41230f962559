"""The interpreter is the reference for all else, so it is held to NumPy and PyTorch directly."""

import numpy as np
import pytest
import scipy.special
import torch
import torch.nn.functional as F

from translator.ir.interpreter import interpret
from translator.ir.kernels import KERNELS
from translator.ir.literal_kernels import LITERAL_KERNELS
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Dimension,
    Input,
    Kernel,
    Operand,
    Output,
    Position,
    Program,
    Read,
    Reduce,
    Size,
    SizeBinding,
    Statement,
    Take,
)

RANDOM = np.random.default_rng(0)
A, x, y = RANDOM.normal(size=(3, 4)), RANDOM.normal(size=4), np.array([3, 0, 2])
i, j = Axis("i", Size("m")), Axis("j", Size("n"))
A_ij = Read("A", (i, j))
BELOW = Apply("le", (Position(j), Position(i)))


def value(node, *axes, **values):
    inputs = (
        Input("A", "data", (Size("m"), Size("n"))),
        Input("x", "data", (Size("n"),)),
        Input("y", "data", (Size("m"),), "integer"),
        Input("z", "data", loose=True),
        Input("f", "function"),
    )
    sizes = (SizeBinding("m", Dimension("A", 0)), SizeBinding("n", Dimension("A", 1)))
    program = Program("g", "", inputs, sizes, (), (Statement("s", axes, node),), (Output("out", "s"),))
    return interpret(program, {"A": A, "x": x, "y": y, "z": 0, "f": None} | values)["out"]


@pytest.mark.parametrize(
    ("node", "axes", "expected"),
    [
        (A_ij, (j, i), A.T),
        (Read("x", (j,)), (i, j), np.tile(x, (3, 1))),
        (Contract((A_ij, Read("x", (j,))), (j,)), (i,), A @ x),
        (Contract((Read("x", (j,)),), (i, j)), (), 3 * x.sum()),
        (Take(A_ij, j, Read("y", (i,))), (i,), A[range(3), y]),
        (Take(A_ij, j, Apply("add", (Position(j), Const(1))), clamp=True), (i, j), A[:, [1, 2, 3, 3]]),
        (Reduce("sum", A_ij, (j,), BELOW), (i,), np.tril(A).sum(1)),
        (Reduce("mean", A_ij, (j,), BELOW), (i,), np.tril(A).sum(1) / [1, 2, 3]),
        (Reduce("median", A_ij, (j,), BELOW), (i,), [np.median(A[n, : n + 1]) for n in range(3)]),
        (Reduce("var", A_ij, (i, j)), (), A.var()),
        (Reduce("argmin", A_ij, (i,)), (j,), A.argmin(0)),
        (Kernel("softmax", (Operand(A_ij, (i,)),), (i,)), (i, j), scipy.special.softmax(A, 0)),
        (Kernel("vector_norm", (Operand(A_ij, (j,)), Operand(Const(3)))), (i,), np.linalg.norm(A, 3, 1)),
        (Apply("pow", (Const(2), Const(-1))), (), 0.5),
    ],
)
def test_nodes(node, axes, expected):
    found = value(node, *axes)
    assert found.shape == np.shape(expected)
    np.testing.assert_allclose(found, expected)


def test_a_supplied_function_tells_the_size_of_its_result():
    k = Axis("k", None)
    found = value(Call("f", (Operand(A_ij, (j,)),), (k,)), i, k, f=lambda row: row[:2])
    np.testing.assert_array_equal(found, A[:, :2])


def test_a_loose_input_broadcasts_as_it_comes():
    np.testing.assert_allclose(value(Apply("exp", (Read("z"),)), z=A), np.exp(A))


def test_a_position_out_of_bounds_is_an_error():
    with pytest.raises(IndexError):
        value(Take(A_ij, j, Const(-1)), i)


def test_an_axis_of_the_wrong_size_is_an_error():
    with pytest.raises(ValueError, match="x has 4 along i, not 3"):
        value(Read("x", (i,)), i)


def test_every_kernel_has_a_literal_form():
    assert LITERAL_KERNELS.keys() == KERNELS.keys()


IMAGE, FILTERS = RANDOM.normal(size=(2, 9, 11)), RANDOM.normal(size=(3, 2, 2, 4))
Q, K, V = RANDOM.normal(size=(3, 5, 2))


@pytest.mark.parametrize(
    ("name", "arrays", "numbers", "reference"),
    [
        ("convolution", (IMAGE, FILTERS), (2, 1, 3, 2), lambda x, w: F.conv2d(x, w, None, (2, 1), 0, (3, 2))),
        ("average_pool", (IMAGE[0],), (2, 3, 3, 2), lambda x: F.avg_pool2d(x[None], (2, 3), (3, 2))[0]),
        ("max_pool", (IMAGE[0],), (2, 3, 3, 2), lambda x: F.max_pool2d(x[None], (2, 3), (3, 2))[0]),
        (
            "causal_attention",
            (Q, K, V),
            (0.5**0.5,),
            lambda *x: F.scaled_dot_product_attention(*x, is_causal=True),
        ),
        ("layer_norm", (x,), (0.1,), lambda x: F.layer_norm(x, (4,), eps=0.1)),
        ("logcumsumexp", (x,), (), lambda x: torch.logcumsumexp(x, 0)),
        ("kth_largest", (x,), (2,), lambda x: x.topk(2).values[-1]),
    ],
)
def test_kernels_agree_with_torch(name, arrays, numbers, reference):
    np.testing.assert_allclose(
        LITERAL_KERNELS[name](*arrays, *numbers), reference(*map(torch.tensor, arrays))
    )
