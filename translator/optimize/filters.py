r"""A causal filter is one convolution, with no matrix of every position against every other.

\sum_{j \le i} w_{i-j} x_j    becomes    convolved(x, w)
"""

from __future__ import annotations

from translator.ir.nodes import Axis, Kernel, Node, Operand, Position, Reduce, Take
from translator.optimize.algebra import ZERO, Product, apply, factors, is_real, without
from translator.optimize.costs import is_long
from translator.optimize.decays import shifted
from translator.optimize.finiteness import is_finite
from translator.optimize.integers import Polynomial, inequalities, is_never_negative, length, polynomial
from translator.optimize.scope import Scope


def filters(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Reduce)
    bounds = inequalities(scope, node.mask) if node.mask is not None and len(node.axes) == 1 else None
    if bounds is None:
        return None
    inside, outside = factors(scope, node.operand).along(node.axes[0])
    if not is_finite(scope, outside.node()):  # With no terms the sum is 0, whatever they share.
        return None
    for factor in inside.above:
        if isinstance(take := scope.find(factor, ("Take",)), Take):
            terms = inside._replace(above=without(inside.above, factor))
            if value := _convolved(scope, take, terms, node.axes[0], bounds):
                return outside.times(value)
    return None


def _convolved(
    scope: Scope, take: Take, terms: Product, running: Axis, bounds: list[Polynomial]
) -> Node | None:
    """`take` must read at end - running + a number, and each bound must limit one of the two arrays."""
    position = polynomial(scope, take.position)
    slopes, start = position.slopes() or ({}, position)
    by_slope = {slope.constant: axis for axis, slope in slopes.items()}
    if len(slopes) != 2 or by_slope.get(-1) is not running or 1 not in by_slope or start.constant is None:
        return None
    end, x, y = by_slope[1], terms.node(), take.operand
    if end in x.free or running not in x.free or {end, running} & (set(y.free) - {take.axis}):
        return None
    if None in (end.size, running.size, take.axis.size) or not is_long(scope, end):
        return None
    if take.axis not in y.free or not (is_real(scope, x) and is_real(scope, y)):
        return None
    for bound in bounds:
        own, _ = bound.slopes() or ({}, bound)
        if set(bound.node().free) <= {running}:
            x = _within(scope, x, bound)
        elif own.keys() == {end, running} and (own[end] + own[running]).equals(0):
            y = _within(scope, y, bound + (polynomial(scope, Position(take.axis)) - position) * own[end])
        else:
            return None
    ahead = start.constant
    whole = Axis(end.name, (length(scope, end) + max(ahead, 0)).node())
    kernel = Kernel("convolved", (Operand(x, (running,)), Operand(y, (take.axis,))), (whole,))
    return shifted(scope, kernel, whole, end, -ahead)


def _within(scope: Scope, array: Node, bound: Polynomial) -> Node:
    return (
        array
        if is_never_negative(scope, bound)
        else apply("where", apply("ge", bound.node(), ZERO), array, ZERO)
    )
