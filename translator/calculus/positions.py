r"""Fixing an axis at a position, and the factors that do so under a sum.

\delta_{ij} is Delta(i, j), and the one-hot vector of a label y is its row Take(Delta(i, j), j, y).
"""

from __future__ import annotations

from collections.abc import Sequence

from translator.ir.nodes import Axis, Delta, Node, Position, Read, Reduce, Take
from translator.ir.rebuild import fresh, rename
from translator.ir.walk import walk
from translator.optimize.algebra import apply
from translator.optimize.integers import same_length
from translator.optimize.scope import Scope


def one_hot(scope: Scope, axis: Axis, position: Node) -> Node:
    """1 where the axis is at the position, and 0 elsewhere."""
    if isinstance(position, Position) and same_length(scope, axis, position.axis):
        return Delta(axis, position.axis)
    if axis.size is None:
        return apply("indicator", apply("eq", Position(axis), position))
    column = fresh(axis)
    return Take(Delta(axis, column), column, position)


def selection_of(scope: Scope, node: Node, axes: Sequence[Axis]) -> tuple[Axis, Node] | None:
    """The axis and its position, if the node is one-hot along one of these."""
    if isinstance(node, Delta) and same_length(scope, node.row, node.column):
        for axis, other in (node.free, node.free[::-1]):
            if axis in axes:
                return axis, Position(other)
    if (found := _row_of_identity(scope, node)) and found[0] in axes and found[0] not in found[1].free:
        return found
    return None


def _row_of_identity(scope: Scope, node: Node) -> tuple[Axis, Node] | None:
    if not isinstance(node, Take) or not isinstance(node.operand, Delta) or node.clamp:
        return None
    row, column = node.operand.free
    return (row, node.position) if column is node.axis and same_length(scope, row, column) else None


def at_position(scope: Scope, node: Node, axis: Axis, position: Node) -> Node:
    if axis not in node.free:
        return node
    if isinstance(position, Position) and same_length(scope, axis, position.axis):
        return rename(node, {axis: position.axis})
    return Take(node, axis, position)


def as_comparison(scope: Scope, node: Node) -> Node | None:
    """A one-hot vector without its matrix. A label is looked up, to mean what it does in a gather."""
    found = _row_of_identity(scope, node)
    if found is None or not isinstance(node, Take):
        return None
    axis, position = found
    if any(isinstance(part, Read) for part in walk(position)) and not isinstance(position, Reduce):
        position = Take(Position(node.axis), node.axis, position)
    return apply("indicator", apply("eq", Position(axis), position))
