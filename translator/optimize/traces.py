"""Of a product whose trace or diagonal is all that is wanted, only the diagonal is computed."""

from __future__ import annotations

from translator.ir.nodes import Apply, Axis, Contract, Kernel, Node, Position, Read, Take
from translator.ir.rebuild import rename
from translator.optimize.integers import same_length
from translator.optimize.scope import Scope

_ARITHMETIC = ("add", "mul", "div", "neg")
_MAX_DEPTH = 3


def traces(node: Node, scope: Scope) -> Node | None:
    if isinstance(node, Read):
        return _opened(scope, node, _MAX_DEPTH) if len(node.free) < len(node.axes) else None
    if isinstance(node, Take):
        other = node.position.axis if isinstance(node.position, Position) else None
        if other is None or other is node.axis or other not in node.operand.free:
            return None
        return (
            _diagonal(scope, node.operand, other, node.axis) if same_length(scope, other, node.axis) else None
        )
    assert isinstance(node, Kernel)
    (matrix,) = node.operands
    diagonal = _diagonal(scope, matrix.value, *matrix.core)
    return diagonal and Contract((diagonal,), matrix.core[:1])


def _diagonal(scope: Scope, matrix: Node, row: Axis, column: Axis) -> Node | None:
    opened = _opened(scope, matrix, _MAX_DEPTH)
    return opened and rename(opened, {column: row})


def _opened(scope: Scope, node: Node, depth: int) -> Node | None:
    """The node with the products in it written out, if it has any."""
    found = scope.find(node, ("Contract", *_ARITHMETIC), sole=True) if depth else None
    if not isinstance(found, Apply):
        return found
    opened = [_opened(scope, argument, depth - 1) for argument in found.arguments]
    is_outer_product = all(len(argument.free) < len(found.free) for argument in found.arguments)
    if not is_outer_product and not any(opened):
        return None
    return Apply(found.function, tuple(new or old for new, old in zip(opened, found.arguments, strict=True)))
