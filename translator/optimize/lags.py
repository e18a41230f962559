r"""A sum over how far back or ahead a term lies becomes a sum over where it lies.

    \sum_{l=0}^{T-t} g^l r_{t+l}    becomes    \sum_{k \ge t} g^{k-t} r_k

That form needs no gather, and is the one that the rules for running sums know.
"""

from __future__ import annotations

from translator.ir.nodes import Apply, Axis, Const, Node, Position, Reduce, Take
from translator.ir.rebuild import fresh, rename
from translator.optimize.algebra import ZERO, apply
from translator.optimize.integers import Polynomial, inequalities, is_never_negative, length, polynomial
from translator.optimize.scope import Scope

_MAX_DEPTH = 8


def lags(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Reduce)
    if node.mask is None or len(node.axes) != 1:
        return None
    (lag,) = node.axes
    take = _shifted_read(node.operand, lag, _MAX_DEPTH)
    linear = polynomial(scope, take.position).slopes() if take else None
    bounds = inequalities(scope, node.mask)
    if take is None or linear is None or bounds is None or None in (take.axis.size, lag.size):
        return None
    slopes, start = linear
    (end,) = [axis for axis in take.position.free if axis is not lag]
    sign = slopes[lag].constant if slopes.keys() == {lag, end} else None
    if sign not in (1, -1) or not slopes[end].equals(1) or end.size is None:
        return None
    place = fresh(take.axis)
    distance = (polynomial(scope, Position(place)) - polynomial(scope, Position(end)) - start) * sign
    operand = _Moved(scope, lag, take, place, distance).of(node.operand, _MAX_DEPTH)
    within = [distance, length(scope, lag) - 1 - distance]
    bounds = [_with_lag(scope, bound, lag, distance) for bound in bounds]
    return operand and _masked_sum(scope, operand, place, end, [*within, *bounds])


def _shifted_read(node: Node, lag: Axis, depth: int) -> Take | None:
    if isinstance(node, Take) and lag in node.position.free and len(node.position.free) == 2:
        return node
    parts = node.arguments if isinstance(node, Apply) and depth else ()
    return next(filter(None, (_shifted_read(part, lag, depth - 1) for part in parts)), None)


def _with_lag(scope: Scope, bound: Polynomial, lag: Axis, distance: Polynomial) -> Polynomial:
    slopes, _ = bound.slopes() or ({}, bound)
    return bound + (distance - polynomial(scope, Position(lag))) * slopes.get(lag, 0)


def _masked_sum(scope: Scope, operand: Node, place: Axis, end: Axis, bounds: list[Polynomial]) -> Node | None:
    """The sum, if one bound orders the two axes and any other that can fail is on the terms alone."""
    orders: list[Polynomial] = []
    for bound in bounds:
        axes = set(bound.node().free)
        if axes == {place, end} and not is_never_negative(scope, bound):
            orders.append(bound)
    tightest = [bound for bound in orders if all(is_never_negative(scope, other - bound) for other in orders)]
    if not tightest:
        return None
    for bound in bounds:
        if (
            bound in orders
            or is_never_negative(scope, bound)
            or is_never_negative(scope, bound - tightest[0])
        ):
            continue
        if set(bound.node().free) != {place}:
            return None
        operand = apply("mul", operand, apply("indicator", apply("ge", bound.node(), ZERO)))
    ahead = Polynomial({atoms: count for atoms, count in tightest[0].terms.items() if count > 0})
    return Reduce("sum", operand, (place,), apply("ge", ahead.node(), (ahead - tightest[0]).node()))


class _Moved:
    """Rewrites the terms for the new axis. None for one that uses the lag in any other way than these two."""

    def __init__(self, scope: Scope, lag: Axis, take: Take, place: Axis, distance: Polynomial) -> None:
        self._scope = scope
        self._lag = lag
        self._take = take
        self._place = place
        self._distance = distance.node()

    def of(self, node: Node, depth: int) -> Node | None:
        if self._lag not in node.free:
            return node
        if isinstance(node, Position):
            return self._distance
        if isinstance(node, Take):
            return self._read(node)
        if not isinstance(node, Apply) or not depth:
            return None
        parts = [self.of(part, depth - 1) for part in node.arguments]
        return None if None in parts else Apply(node.function, tuple([part or Const(0) for part in parts]))

    def _read(self, take: Take) -> Node | None:
        scope = self._scope
        is_alike = polynomial(scope, take.position).equals(polynomial(scope, self._take.position))
        if not is_alike or not length(scope, take.axis).equals(length(scope, self._place)):
            return None
        array = rename(take.operand, {take.axis: self._place})
        return None if self._lag in array.free else array
