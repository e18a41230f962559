import numpy as np
import pytest

from translator.ir.interpreter import interpret
from translator.ir.nodes import (
    Apply,
    Axis,
    Const,
    Contract,
    Delta,
    Input,
    Kernel,
    Operand,
    Output,
    Position,
    Program,
    Read,
    Reduce,
    Statement,
    Take,
)
from translator.ir.rebuild import rename, with_children
from translator.ir.walk import children

i, j, k = (Axis(name, Const(3)) for name in "ijk")
A = np.random.default_rng(0).normal(size=(3, 3))

# Each varies along i and k, and all but the first two bind j.
NODES = [
    Apply("add", (Read("A", (i, k)), Position(k))),
    Delta(i, k),
    Contract((Read("A", (i, j)), Read("A", (j, k))), (j,)),
    Reduce("sum", Read("A", (j, k)), (j,), Apply("le", (Position(j), Position(i)))),
    Take(Read("A", (i, j)), j, Apply("add", (Const(2), Apply("neg", (Position(k),))))),
    Kernel("softmax", (Operand(Read("A", (i, j)), (j,)),), (k,)),
    Kernel("inverse", (Operand(Read("A", (j, k)), (j, k)),), (i, k)),
]


def value(node, *axes):
    inputs = (Input("A", "data", (Const(3), Const(3))),)
    program = Program("f", "", inputs, (), (), (Statement("y", axes, node),), (Output("y", "y"),))
    return interpret(program, {"A": A})["y"]


@pytest.mark.parametrize("node", NODES)
def test_a_new_axis_is_not_captured_by_a_bound_one(node):
    np.testing.assert_allclose(value(rename(node, {i: j}), j, k), value(node, i, k))


@pytest.mark.parametrize("node", NODES)
def test_axes_are_swapped_at_once(node):
    np.testing.assert_allclose(value(rename(node, {i: k, k: i}), k, i), value(node, i, k))


@pytest.mark.parametrize("node", NODES)
def test_two_axes_that_become_one_give_the_diagonal(node):
    np.testing.assert_allclose(value(rename(node, {k: i}), i), np.diag(value(node, i, k)))


@pytest.mark.parametrize("node", NODES)
def test_a_bound_axis_is_not_renamed(node):
    assert rename(node, {j: i}) is node


@pytest.mark.parametrize("node", NODES)
def test_a_copy_with_the_same_children_has_the_same_value(node):
    np.testing.assert_allclose(value(with_children(node, children(node)), i, k), value(node, i, k))
