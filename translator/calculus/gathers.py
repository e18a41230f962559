"""The reverse of a `Take`: each element's cotangent goes back to the position that it came from.

x[y]        ->   g * one_hot(y)
x[i + 2]    ->   g, shifted by 2
x[i + w]    ->   a window over g with zeros around it, so that a convolution's gradient is a convolution
x[y[i]]     ->   g, scattered and added up
"""

from __future__ import annotations

from translator.calculus.arithmetic import Arithmetic, Monomial
from translator.calculus.cotangents import Cotangent, passed
from translator.calculus.positions import one_hot
from translator.ir.nodes import Axis, Contract, Kernel, Node, Operand, Position, Take
from translator.ir.rebuild import fresh, rename
from translator.optimize.algebra import ZERO, apply, is_plain_number, product
from translator.optimize.integers import Polynomial, flipped, length, polynomial, same_length
from translator.optimize.scope import Scope


def scattered(arithmetic: Arithmetic, node: Take, cotangent: Cotangent) -> Cotangent:
    """The cotangent of the node's operand."""
    scope, position = arithmetic.scope, node.position
    own = [axis for axis in position.free if axis is node.axis or axis not in node.operand.free]
    if node.axis not in node.operand.free:
        return passed(arithmetic, cotangent, (), own)
    if isinstance(position, Position) and own and same_length(scope, position.axis, node.axis):
        return cotangent.renamed({position.axis: node.axis})
    cotangent, renaming = cotangent.untied(own)
    position, own = rename(position, renaming), [axis for axis in own if axis not in renaming]
    cotangent, slot = cotangent.dense(own), fresh(node.axis)
    inside, outside = arithmetic.monomial(cotangent.value).split(own)
    if node.clamp:
        placed = _shifted(scope, inside.node(), own, position, slot)
        last = (length(scope, slot) - 1).node() if slot.size else None
        position = apply("clip", position, ZERO, last) if last else position
    else:
        placed = _shifted(scope, inside.node(), own, position, slot) or _window(
            arithmetic, inside, own, position, slot
        )
    if not own:
        placed = one_hot(scope, slot, position)
    value = arithmetic.times(outside.node(), placed or _scatter(inside.node(), own, position, slot))
    return cotangent._replace(value=value).renamed({slot: node.axis})


def _scatter(values: Node, axes: list[Axis], position: Node, slot: Axis) -> Node:
    return Kernel("scatter", (Operand(values, tuple(axes)), Operand(position, tuple(axes))), (slot,))


def _linear(
    scope: Scope, position: Node, axes: list[Axis]
) -> tuple[dict[Axis, Polynomial], Polynomial] | None:
    """The step along each of the axes and the start, if sizes alone tell them."""
    slopes, start = polynomial(scope, position).slopes() or ({}, None)
    if start is None or slopes.keys() != set(axes) or any(axis.size is None for axis in axes):
        return None
    is_static = all(is_plain_number(scope, part.node()) for part in (start, *slopes.values()))
    return (slopes, start) if is_static else None


def _shifted(scope: Scope, values: Node, axes: list[Axis], position: Node, slot: Axis) -> Node | None:
    found = _linear(scope, position, axes) if len(axes) == 1 else None
    if found is None:
        return None
    (axis,), (slopes, start) = axes, found
    if slopes[axis].constant == -1:
        start -= length(scope, axis) - 1
        values = flipped(scope, values, axis) if axis in values.free else values
    elif slopes[axis].constant != 1:
        return None
    if not start.terms and same_length(scope, axis, slot):
        return rename(values, {axis: slot})
    return Kernel("shifted", (Operand(values, (axis,)), Operand(start.node()), Operand(ZERO)), (slot,))


def _window(
    arithmetic: Arithmetic, terms: Monomial, axes: list[Axis], position: Node, slot: Axis
) -> Node | None:
    """With n = stride * place + dilation * offset, the sum over both axes is one over the offsets."""
    scope = arithmetic.scope
    found = _linear(scope, position, axes) if len(axes) == 2 and slot.size else None
    if found is None:
        return None
    slopes, start = found
    # The places are the axis whose length follows from the array's.
    place, offset = sorted(axes, key=lambda axis: -len(length(scope, axis).terms))
    terms, inner = _opened(arithmetic, terms, offset)
    moving, weights = terms.split([place])
    if offset in moving.node().free or place not in moving.node().free or len(moving.powers) > 1:
        return None
    if any(count < 0 for count in slopes[place].terms.values()):
        return None
    reach = slopes[offset] * (length(scope, offset) - 1)
    is_flipped = any(count < 0 for count in slopes[offset].terms.values())
    margin = reach * -1 if is_flipped else reach
    lead = reach * 0 if is_flipped else reach
    padded = Axis(slot.name, (length(scope, slot) + margin).node())
    where = (polynomial(scope, Position(place)) * slopes[place] + start + lead).node()
    source = _padded(scope, moving.node(), place, where, padded)
    read = polynomial(scope, Position(slot)) - polynomial(scope, Position(offset)) * slopes[offset] + lead
    return arithmetic.summed(product([Take(source, padded, read.node()), weights.node()]), [*inner, offset])


def _opened(arithmetic: Arithmetic, terms: Monomial, offset: Axis) -> tuple[Monomial, list[Axis]]:
    """The factors, with those of a contraction that has the offset set free, and its axes."""
    for power in terms.powers:
        if isinstance(power.base, Contract) and power.exponent == 1 and offset in power.base.free:
            own = {axis: fresh(axis) for axis in power.base.axes}
            factors = [rename(factor, own) for factor in power.base.factors]
            return arithmetic.monomial(terms.without(power).node(), *factors), list(own.values())
    return terms, []


def _padded(scope: Scope, node: Node, axis: Axis, position: Node, slot: Axis) -> Node:
    """The zeros go under any window along another axis, where the array is smallest."""
    if isinstance(node, Take) and axis not in node.position.free and axis is not node.axis:
        return Take(_padded(scope, node.operand, axis, position, slot), node.axis, node.position, node.clamp)
    return _shifted(scope, node, [axis], position, slot) or _scatter(node, [axis], position, slot)
