"""A few values from one end of a sorted array are selected, and the rest are never sorted.

sort(x)[n - 1]    becomes    max(x)
sort(x)[n - k:]   becomes    the k largest, reversed
"""

from __future__ import annotations

from translator.ir.nodes import Kernel, Node, Operand, Reduce, Take
from translator.optimize.algebra import is_plain_number
from translator.optimize.integers import Polynomial, flipped, length, polynomial
from translator.optimize.scope import Scope


def selection(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Take)
    whole = scope.kernel(node.operand, "sort")
    if whole is None or whole.result != (node.axis,) or node.clamp or node.axis.size is None:
        return None
    slopes, start = polynomial(scope, node.position).slopes() or ({}, None)
    if start is None or not is_plain_number(scope, start.node()):
        return None
    (x,), after = whole.operands, length(scope, node.axis) - 1 - start
    if not slopes and 0 in (start.constant, after.constant):
        return Reduce("min" if start.constant == 0 else "max", x.value, x.core)
    if not scope.kernel(node.operand, "sort", sole=True):  # One sort serves all its uses.
        return None
    if not slopes:
        name, rank = _from_the_nearer_end(start, after)
        return Kernel(name, (x, Operand((rank + 1).node())))
    (axis, slope), *others = slopes.items()
    if others or axis.size is None or axis in whole.free or slope.constant not in (1, -1):
        return None
    reach = length(scope, axis) - 1
    is_ascending = slope.constant == 1
    below, above = (start, after - reach) if is_ascending else (start - reach, after)
    if below.equals(0) == above.equals(0):  # the whole array, or a part from its middle
        return None
    name = "smallest" if below.equals(0) else "largest"
    chosen = Kernel(name, (x, Operand(axis.size)), (axis,))
    return chosen if is_ascending == (name == "smallest") else flipped(scope, chosen, axis)


def _from_the_nearer_end(before: Polynomial, after: Polynomial) -> tuple[str, Polynomial]:
    """The count with fewer terms is the one that does not mention the length."""
    if len((after + 1).terms) < len((before + 1).terms):
        return "kth_largest", after
    return "kth_smallest", before
