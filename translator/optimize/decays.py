r"""Weights on the terms of a running sum that shrink, or grow, by one factor at each step.

    g^{i-j}    e^{-b (t_i - t_j)}    \prod_{j < r \le i} a_r

have the steps g, e^{-b (t_i - t_{i-1})} and a_i, whatever j is. A sum with such weights is a recurrence.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from translator.ir.nodes import Apply, Axis, Const, Kernel, Node, Operand, Position, Read, Reduce, Take
from translator.ir.rebuild import fresh, rename
from translator.ir.walk import walk
from translator.optimize.algebra import ONE, ZERO, Product, apply, factors, negative, number, total, without
from translator.optimize.integers import conjuncts, lag, polynomial, same_length
from translator.optimize.scope import Scope, head

_MAX_DEPTH = 8


class Run(NamedTuple):
    """A sum over the `running` axis up to `gap` short of `end`, or if not `forward` from `gap` past it."""

    running: Axis
    end: Axis
    gap: int
    forward: bool

    def back(self, steps: int) -> Node:
        """The position that the run passed so many steps before `end`."""
        return total([Position(self.end), Const(-steps if self.forward else steps)])


class Decay(NamedTuple):
    """Along `end`: the weight of the newest term, and the factor that a step puts on all older ones."""

    newest: Product
    step: Product


def as_run(scope: Scope, mask: Node | None, axes: tuple[Axis, ...]) -> Run | None:
    order = lag(scope, mask) if mask is not None and len(axes) == 1 else None
    if order is None or axes[0] not in order[:2] or order[2] < 0 or None in (order[0].size, order[1].size):
        return None
    earlier, later, gap = order
    return Run(earlier, later, gap, True) if axes[0] is earlier else Run(later, earlier, gap, False)


def as_decay(scope: Scope, weights: Product, run: Run) -> Decay | None:
    """`weights` are factors that each have both of the run's axes."""
    whole = Decay(Product([], []), Product([], []))
    for factor, is_above in weights.sided():
        found = _power(scope, factor, run) or _running_product(scope, factor, run)
        if found is None:
            return None
        for part, node in zip(whole, found, strict=True):
            if number(node) != 1:
                (part.above if is_above else part.below).append(node)
    return whole


def shifted(scope: Scope, node: Node, old: Axis, new: Axis, steps: int = 0, fill: Node = ZERO) -> Node:
    """Along `new`, the node as it is so many steps earlier along `old`, or `fill` where it has no value."""
    if not steps and same_length(scope, old, new):
        return rename(node, {old: new})
    return Kernel("shifted", (Operand(node, (old,)), Operand(Const(steps)), Operand(fill)), (new,))


def newest(scope: Scope, node: Node, run: Run, fill: Node = ZERO) -> Node:
    """The run's newest term at each `end`."""
    return shifted(scope, node, run.running, run.end, run.gap if run.forward else -run.gap, fill)


def along_the_terms(scope: Scope, run: Run, weights: Product) -> tuple[Run, Product] | None:
    """A run backwards must start at the last term, so it takes an `end` that is as long as the terms are."""
    if run.forward or same_length(scope, run.running, run.end):
        return run, weights
    if any(isinstance(part, Read) and run.end in part.free for part in walk(weights.node())):
        return None
    end = fresh(run.running)
    return run._replace(end=end), factors(scope, rename(weights.node(), {run.end: end}))


def separately(
    scope: Scope, node: Node, run: Run, change: Callable[[Node], Node], depth: int = 0
) -> Node | None:
    """A weighted sum of parts that each lack one of the run's axes, with `change` made to each part."""
    if (run.running not in node.free or run.end not in node.free) and head(node) != "neg":
        return change(node)
    found = scope.find(node, ("add", "mul", "div", "neg")) if depth < _MAX_DEPTH else None
    if not isinstance(found, Apply):
        return None
    if found.function == "add":
        parts = [separately(scope, term, run, change, depth + 1) for term in found.arguments]
        if None in parts:
            return None
        changed = total([part for part in parts if part])
        constant = polynomial(scope, changed).constant
        return changed if constant is None else Const(constant)
    whole = factors(scope, found)
    varying = [part for part in [*whole.above, *whole.below] if {run.running, run.end} & set(part.free)]
    if len(varying) != 1 or varying[0] not in whole.above:
        return None if {run.running, run.end} <= set(node.free) else change(node)
    inner = separately(scope, varying[0], run, change, depth + 1)
    if inner is None or number(inner) == 0:
        return inner
    rest = whole._replace(above=without(whole.above, varying[0]))
    if isinstance(inner, Const) and abs(inner.value) == 1:
        return rest._replace(negated=rest.negated != (inner.value < 0)).node()
    return rest.times(inner)


def _power(scope: Scope, factor: Node, run: Run) -> tuple[Node, Node] | None:
    found = scope.find(factor, ("exp", "pow"))
    if not isinstance(found, Apply) or {run.running, run.end} & {
        a for b in found.arguments[:-1] for a in b.free
    }:
        return None
    exponent = found.arguments[-1]
    first = separately(scope, exponent, run, lambda part: _at_newest(scope, part, run))
    step = separately(scope, exponent, run, lambda part: _difference(scope, part, run))
    if first is None or step is None:
        return None
    return _raised(scope, found, first), _raised(scope, found, step, is_step=True)


def _at_newest(scope: Scope, part: Node, run: Run) -> Node:
    if run.running not in part.free:
        return part
    if (slope := _slope(scope, part, run.running)) is not None:
        moved = polynomial(scope, run.back(run.gap)) - polynomial(scope, Position(run.running))
        return (polynomial(scope, part) + moved * slope).node()
    if not run.gap and same_length(scope, run.running, run.end):
        return rename(part, {run.running: run.end})
    return Take(part, run.running, run.back(run.gap), clamp=True)


def _difference(scope: Scope, part: Node, run: Run) -> Node:
    """How much the part grows in the step that reaches `end`."""
    if run.end not in part.free:
        return ZERO
    if (slope := _slope(scope, part, run.end)) is not None:
        return Const(slope if run.forward else -slope)
    return total([part, negative(Take(part, run.end, run.back(1), clamp=True))])


def _slope(scope: Scope, node: Node, axis: Axis) -> int | None:
    slopes, _ = polynomial(scope, node).slopes() or ({}, None)
    return slopes[axis].constant if axis in slopes else None


def _raised(scope: Scope, power: Apply, exponent: Node, *, is_step: bool = False) -> Node:
    """The power with another exponent. A step is applied over and over, so it must keep its digits."""
    simplest = polynomial(scope, exponent).constant
    if simplest == 0:
        return ONE
    exponent = exponent if simplest is None else Const(simplest)
    is_constant = not exponent.free and not scope.batched(exponent)
    if is_step and not is_constant:
        exponent = apply("widen", exponent)
    if power.function == "pow":
        return power.arguments[0] if simplest == 1 else apply("pow", power.arguments[0], exponent)
    # Python's own power keeps a constant out of the arrays' precision.
    return apply("pow", Const(math.e), exponent) if is_constant else apply("exp", exponent)


def _running_product(scope: Scope, factor: Node, run: Run) -> tuple[Node, Node] | None:
    """A product over the positions between the run's two, each end included or not."""
    found = scope.find(factor, ("prod",))
    if not isinstance(found, Reduce) or found.mask is None or len(found.axes) != 1:
        return None
    (between,) = found.axes
    orders = [lag(scope, part) for part in conjuncts(scope, found.mask)]
    gaps = {order[:2] if run.forward else order[1::-1]: order[2] for order in orders if order}
    if (
        len(orders) != 2
        or gaps.keys() != {(run.running, between), (between, run.end)}
        or between.size is None
    ):
        return None
    after, before = gaps[run.running, between], gaps[between, run.end]
    if (
        {run.running, run.end} & set(found.operand.free)
        or before < 0
        or run.gap - after - before not in (-1, 0)
    ):
        return None
    step = newest(scope, found.operand, run._replace(running=between, gap=before), ONE)
    return (step if run.gap == after + before else ONE), step
