r"""The reverse of each operation on whole axes, other than linear algebra.

A rule takes the kernel, the cotangent g of its result and the place of an operand. It gives the operand's
cotangent, with the axes that stand there for the operand's core. For y = softmax(x):

    y \odot (g - \sum g y)
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from translator.calculus.arithmetic import Arithmetic, over
from translator.calculus.definitions import along_result
from translator.calculus.positions import at_position
from translator.ir.nodes import Axis, Const, Kernel, Node, Operand, Position, Reduce, Take
from translator.ir.rebuild import fresh, rename
from translator.optimize.algebra import ONE, ZERO, apply, count, negative, number, product, total
from translator.optimize.integers import polynomial

Along: TypeAlias = tuple[Node, tuple[Axis, ...]]
# None where the derivative has no closed form.
KernelRule: TypeAlias = Callable[[Arithmetic, Kernel, Node, int], Along | None]


def _softmax(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    inside, outside = do.monomial(g).split(node.result)
    weighted = do.summed(do.times(inside.node(), node), node.result)
    return do.times(outside.node(), node, do.less(inside.node(), weighted)), node.result


def _log_softmax(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    """The sign is chosen so that a loss gives the familiar p - y."""
    inside, outside = do.monomial(g).split(node.result)
    shares = do.times(Kernel("softmax", node.operands, node.result), do.summed(inside.node(), node.result))
    if outside.coefficient.real < 0:
        return do.times(negative(outside.node()), do.less(shares, inside.node())), node.result
    return do.times(outside.node(), do.less(inside.node(), shares)), node.result


def _cumsum(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    (own,), later = node.result, fresh(node.result[0])
    mask = apply("ge", Position(later), Position(own))
    return Reduce("sum", rename(g, {own: later}), (later,), mask), node.result


def _cumprod(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    """Nothing is divided, since a factor may be 0. The rewrites make a recurrence of it."""
    (own,), x = node.result, along_result(node)
    later, between = fresh(own), fresh(own)
    span = apply(
        "and", apply("gt", Position(between), Position(own)), apply("le", Position(between), Position(later))
    )
    terms = apply("mul", Reduce("prod", rename(x, {own: between}), (between,), span), rename(g, {own: later}))
    after = Reduce("sum", terms, (later,), apply("ge", Position(later), Position(own)))
    return apply("mul", partial_product(x, own, "lt"), after), node.result


def partial_product(x: Node, axis: Axis, comparison: str) -> Node:
    """At each position, the product of the factors before it, or with "gt" of those after it."""
    other = fresh(axis)
    return Reduce(
        "prod", rename(x, {axis: other}), (other,), apply(comparison, Position(other), Position(axis))
    )


def _layer_norm(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    axes = node.result
    deviation = apply("sqrt", total([Reduce("var", along_result(node), axes), node.operands[1].value]))
    if place == 1:
        return do.times(Const(-0.5), do.summed(do.times(g, node), axes), over(deviation), over(deviation)), ()
    operands = (Operand(along_result(node), axes), Operand(g, axes), node.operands[1])
    return Kernel("layer_norm_slope", operands, axes), axes


def _norm(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    """At 0 the slope is 0, as in PyTorch, unless the norm is divided by."""
    x = node.operands[0]
    order = number(node.operands[1].value) if node.name == "vector_norm" else 2
    assert order is not None
    lower = Const(order - 1)
    scale = do.monomial(g, over(apply("pow", node, lower)))
    for power in scale.powers:
        if power.exponent == 1 - order and do.scope.numbering.same(power.base, node):
            nonzero = apply("add", node, apply("indicator", apply("eq", node, ZERO)))
            scale = do.monomial(scale.without(power).node(), over(apply("pow", nonzero, lower)))
    direction = apply("mul", apply("sign", x.value), apply("pow", apply("abs", x.value), lower))
    return do.times(scale.node(), x.value if order == 2 else direction), x.core


def _part(do: Arithmetic, g: Node, axis: Axis, position: Node) -> Node:
    inside, outside = do.monomial(g).split([axis])
    simplest = polynomial(do.scope, position).node()
    return do.times(outside.node(), at_position(do.scope, inside.node(), axis, simplest))


def _concatenate(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along | None:
    start = [operand.core[0].size for operand in node.operands[:place]]
    if None in start:
        return None
    own = fresh(node.operands[place].core[0])
    return _part(do, g, node.result[0], total([Position(own), *filter(None, start)])), (own,)


def _stack(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    return _part(do, g, node.result[0], Const(place)), ()


def _flatten(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along | None:
    own = tuple(map(fresh, node.operands[0].core))
    if any(axis.size is None for axis in own[1:]):
        return None
    steps = [product([Position(axis), count(own[n + 1 :]) or ONE]) for n, axis in enumerate(own)]
    return _part(do, g, node.result[0], total(steps)), own


def _shifted(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    x, steps, _ = node.operands
    own = (fresh(x.core[0]),)
    return Kernel(
        "shifted", (Operand(g, node.result), Operand(negative(steps.value)), Operand(ZERO)), own
    ), own


def _scatter(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    positions = node.operands[1]
    own = tuple(map(fresh, positions.core))
    return Take(g, node.result[0], rename(positions.value, dict(zip(positions.core, own, strict=True)))), own


def _weighted_logsumexp(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    x, weights = node.operands
    shares = Kernel("weighted_softmax", node.operands, x.core)
    own = rename(weights.value, dict(zip(weights.core, x.core, strict=True)))
    return do.times(g, shares, own if place == 0 else ONE), x.core


RULES: dict[str, KernelRule] = {
    "softmax": _softmax,
    "log_softmax": _log_softmax,
    "cumsum": _cumsum,
    "cumprod": _cumprod,
    "layer_norm": _layer_norm,
    "vector_norm": _norm,
    "frobenius_norm": _norm,
    "concatenate": _concatenate,
    "stack": _stack,
    "flatten": _flatten,
    "shifted": _shifted,
    "scatter": _scatter,
    "weighted_logsumexp": _weighted_logsumexp,
}
