"""A reduction over j <= i, or over j >= i, of terms that do not involve i is one running pass."""

from __future__ import annotations

import math

from translator.ir.nodes import Axis, Const, Node, Position, Reduce, Take
from translator.ir.rebuild import fresh, rename
from translator.optimize.algebra import Product, along, apply, factors, total
from translator.optimize.integers import lag, length, polynomial, same_length
from translator.optimize.scope import Scope

# The kernel for each reduction, and the value of no terms at all.
_SCANS = {
    "sum": ("cumsum", 0),
    "mean": ("cumsum", math.nan),
    "prod": ("cumprod", 1),
    "max": ("cummax", -math.inf),
    "min": ("cummin", math.inf),
    "logsumexp": ("logcumsumexp", -math.inf),
}


def scans(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Reduce)
    order = lag(scope, node.mask) if node.mask is not None and len(node.axes) == 1 else None
    if order is None or node.axes[0] not in order[:2] or order[2] < 0:
        return None
    earlier, later, gap = order
    forward = node.axes[0] is earlier
    running, end = (earlier, later) if forward else (later, earlier)
    outside, operand = _separated(scope, node, running, end)
    if end in operand.free or running not in operand.free or running.size is None:
        return None

    kernel, empty = _SCANS[node.reduction]
    last = length(scope, running) - 1
    square = same_length(scope, running, end)
    passed = polynomial(scope, Position(end))  # how many terms come before the end
    if not forward:
        backward = fresh(running)
        operand = Take(operand, running, (last - polynomial(scope, Position(backward))).node())
        running, passed = backward, last - passed
    position = (passed - gap).node()
    if forward and not square:
        position = apply("minimum", position, last.node())
    can_be_empty = gap > 0 or not (forward or square)
    if forward and square and not gap:
        value: Node = along(kernel, rename(operand, {running: end}), end)
    else:
        value = Take(along(kernel, operand, running), running, position, clamp=can_be_empty)
    if node.reduction == "mean":
        value = apply("div", value, total([position, Const(1)]))
    value = outside.times(value)
    return (
        apply("where", apply("ge", passed.node(), Const(gap)), value, Const(empty)) if can_be_empty else value
    )


def _separated(scope: Scope, node: Reduce, running: Axis, end: Axis) -> tuple[Product, Node]:
    """The factors of a sum that are the same for all its terms, and the rest."""
    if node.reduction not in ("sum", "mean") or end not in node.operand.free:
        return Product([], []), node.operand
    inside, outside = factors(scope, node.operand).split(lambda factor: running in factor.free)
    return outside, inside.node()
