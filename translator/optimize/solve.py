"""An inverse that only multiplies something becomes a linear solve, which is faster and more accurate."""

from __future__ import annotations

from translator.ir.nodes import Contract, Kernel, Node, Operand
from translator.optimize.algebra import scaled
from translator.optimize.costs import elements, span
from translator.optimize.scope import Scope


def solve(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Contract)
    if len(node.factors) != 2 or len(node.axes) != 1:
        return None
    (summed,) = node.axes
    for factor, right in (node.factors, node.factors[::-1]):
        array, scale = scaled(scope, factor)
        inverse = scope.kernel(array, "inverse", sole=True)
        if inverse is None or summed not in inverse.result or summed not in right.free:
            continue
        # For the differences of many points from each of some centres, one inverse and a product is faster.
        if (
            len(right.free) > 2
            and scope.arguments(scaled(scope, right)[0], "add")
            and _is_small(scope, inverse, right)
        ):
            continue
        # Multiplying from the right solves the transposed system.
        step = 1 if summed is inverse.result[1] else -1
        unknown = inverse.result[::step][0]
        if unknown not in right.free:
            (matrix,) = inverse.operands
            columns = tuple(axis for axis in right.free if axis not in inverse.free)[-1:]
            operands = (Operand(matrix.value, matrix.core[::step]), Operand(right, (summed, *columns)))
            return scale.times(Kernel("solve", operands, (unknown, *columns)))
    return None


def _is_small(scope: Scope, inverse: Node, right: Node) -> bool:
    return 4 * elements(scope, span(scope, inverse)) <= elements(scope, span(scope, right))
