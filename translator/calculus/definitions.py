r"""Nodes that are differentiated by way of a definition in simpler ones.

\mathrm{sort}(x)_i   ->   x_{\mathrm{argsort}(x)_i}
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from translator.ir.calls import is_selection
from translator.ir.functions import FUNCTIONS
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Delta,
    Kernel,
    Node,
    Operand,
    Position,
    Reduce,
    Reduction,
    Take,
)
from translator.ir.rebuild import fresh, rename
from translator.optimize.algebra import ONE, ZERO, along, apply, count, negative, number, summed, total

# What stands in for a term that a mask leaves out.
_LEFT_OUT = {"prod": 1, "max": -math.inf, "min": math.inf, "median": math.inf}
_RUNNING: dict[str, Reduction] = {"cummax": "max", "cummin": "min", "logcumsumexp": "logsumexp"}


def definition(node: Node) -> Node | None:
    """The same value, along the same axes."""
    if isinstance(node, Apply):
        return _of_elements(node)
    if isinstance(node, Reduce):
        return _of_reduction(node)
    if isinstance(node, Kernel | Call) and (apart := _with_own_cores(node)):
        return apart
    return _OF_KERNELS[node.name](node) if isinstance(node, Kernel) and node.name in _OF_KERNELS else None


def _of_elements(node: Apply) -> Node | None:
    if node.function in ("add", "mul") or is_selection(node):
        return None
    if len(node.arguments) > FUNCTIONS[node.function].arity:
        return reduce(lambda left, right: apply(node.function, left, right), node.arguments)
    # The back ends spell it so, and the slope at 0 should be the same.
    others = [argument for argument in node.arguments if number(argument) != 0]
    return apply("relu", *others) if node.function == "maximum" and len(others) == 1 else None


def _of_reduction(node: Reduce) -> Node | None:
    """An extreme or a median is an element, found by its position: no two floats are tested for equality."""
    x, axes, name = node.operand, node.axes, node.reduction
    if name not in _LEFT_OUT or (name == "prod" and node.mask is None and len(axes) == 1):
        return None
    x = x if node.mask is None else apply("where", node.mask, x, Const(_LEFT_OUT[name]))
    if name == "median":
        return _median(x, axes, (count(axes) if node.mask is None else None) or summed(ONE, axes, node.mask))
    for axis in reversed(axes):
        if name == "prod":
            x = Reduce("prod", x, (axis,))
        elif axis in x.free:
            x = Take(x, axis, Reduce("argmax" if name == "max" else "argmin", x, (axis,)))
    return x


def _median(x: Node, axes: tuple[Axis, ...], points: Node) -> Node:
    axis = axes[0] if len(axes) == 1 else Axis("i", count(axes))
    x = x if len(axes) == 1 else Kernel("flatten", (Operand(x, axes),), (axis,))
    order = along("argsort", x, axis)
    places = [apply("floordiv", whole, Const(2)) for whole in (total([points, Const(-1)]), points)]
    return apply("div", total([Take(x, axis, Take(order, axis, place)) for place in places]), Const(2))


def _with_own_cores(node: Kernel | Call) -> Node | None:
    """The node, if a core axis must be renamed because another operand is repeated over it."""
    outer = set(node.free) - set(node.result)
    if all(outer.isdisjoint(operand.core) for operand in node.operands):
        return None
    operands = []
    for operand in node.operands:
        own = {axis: fresh(axis) for axis in operand.core if axis in outer}
        operands.append(Operand(rename(operand.value, own), tuple([own.get(a, a) for a in operand.core])))
    return replace(node, operands=tuple(operands))


def along_result(node: Kernel, place: int = 0) -> Node:
    """An operand, with the result's axes in place of its core."""
    operand = node.operands[place]
    return rename(operand.value, dict(zip(operand.core, node.result, strict=False)))


def _trace(node: Kernel) -> Node:
    (matrix,) = node.operands
    row, column = matrix.core
    return Contract((rename(matrix.value, {column: row}),), (row,))


def _sorted(node: Kernel) -> Node:
    (x,) = node.operands
    return Take(x.value, x.core[0], Kernel("argsort", node.operands, node.result))


def _kth_largest(node: Kernel) -> Node:
    x, rank = node.operands
    (axis,) = x.core
    order = along("argsort", negative(x.value), axis)
    return Take(x.value, axis, Take(order, axis, total([rank.value, Const(-1)])))


def _quantile(node: Kernel) -> Node:
    x, level = node.operands
    (axis,) = x.core
    last = total([axis.size or Contract((ONE,), x.core), Const(-1)])
    place = apply("mul", level.value, last)
    below = apply("clip", apply("floor", place), ZERO, apply("maximum", total([last, Const(-1)]), ZERO))
    ordered = along("sort", x.value, axis)
    low, high = (Take(ordered, axis, at) for at in (below, apply("minimum", total([below, ONE]), last)))
    return total([low, apply("mul", total([place, negative(below)]), total([high, negative(low)]))])


def _vector_norm(node: Kernel) -> Node | None:
    x, order = node.operands
    size, known = apply("abs", x.value), number(order.value)
    if known is None:
        is_infinite, is_count = (apply("eq", order.value, Const(special)) for special in (math.inf, 0))
        power = apply("where", apply("or", is_infinite, is_count), ONE, order.value)
        usual = apply("pow", Contract((apply("pow", size, power),), x.core), apply("div", ONE, power))
        return apply("where", is_infinite, Reduce("max", size, x.core), apply("where", is_count, ZERO, usual))
    if known == math.inf:
        return Reduce("max", size, x.core)
    if known == 0:
        return apply("stop_gradient", node)
    return Contract((size,), x.core) if known == 1 else None


def _matrix_norm(node: Kernel) -> Node | None:
    matrix, order = node.operands
    known = number(order.value)
    by_sums = {
        special: Reduce("max", Contract((apply("abs", matrix.value),), (summed,)), (other,))
        for special, (summed, other) in ((1, matrix.core), (math.inf, matrix.core[::-1]))
    }
    if known is not None:
        return by_sums.get(known)
    value: Node = Kernel("matrix_norm", (matrix, Operand(Const(2))))
    for special, norm in by_sums.items():
        value = apply("where", apply("eq", order.value, Const(special)), norm, value)
    return value


def _matrix_power(node: Kernel) -> Node | None:
    """A small power is a product, whose derivative a person can read."""
    matrix, exponent = node.operands
    power, (row, column) = number(exponent.value), node.result
    if power is None or abs(power) > 4:
        return None
    if power < 0:
        inverse = Operand(Kernel("inverse", (matrix,), matrix.core), matrix.core)
        return Kernel("matrix_power", (inverse, Operand(Const(int(-power)))), node.result)
    if power == 0:
        return Delta(row, column)
    product = along_result(node)
    for _ in range(int(power) - 1):
        inner = fresh(row)
        factors = rename(product, {column: inner}), rename(along_result(node), {row: inner})
        product = Contract(factors, (inner,))
    return product


def _solve(node: Kernel) -> Node:
    matrix, right = node.operands
    inner = fresh(node.result[0])
    rest = rename(right.value, dict(zip(right.core, (inner, *node.result[1:]), strict=True)))
    return Contract((Kernel("inverse", (matrix,), (node.result[0], inner)), rest), (inner,))


def _running(node: Kernel) -> Node:
    (own,), earlier = node.result, fresh(node.result[0])
    mask = apply("le", Position(earlier), Position(own))
    terms = rename(along_result(node), {own: earlier})
    return Reduce(_RUNNING[node.name], terms, (earlier,), mask)


def _layer_norm_slope(node: Kernel) -> Node:
    """(g - mean(g) - h mean(g h)) / deviation, where h is x normalised."""
    axes, epsilon = node.result, node.operands[2]
    x, g = (rename(part.value, dict(zip(part.core, axes, strict=True))) for part in node.operands[:2])
    h = Kernel("layer_norm", (Operand(x, axes), epsilon), axes)
    level, tilt = (Reduce("mean", part, axes) for part in (g, apply("mul", g, h)))
    deviation = apply("sqrt", total([Reduce("var", x, axes), epsilon.value]))
    return apply("div", total([g, negative(level), negative(apply("mul", h, tilt))]), deviation)


def _weighted_softmax(node: Kernel) -> Node:
    return apply("exp", total([along_result(node), negative(Kernel("weighted_logsumexp", node.operands))]))


_OF_KERNELS: dict[str, Callable[[Kernel], Node | None]] = {
    "trace": _trace,
    "diag": lambda node: apply("mul", Delta(*node.result), along_result(node)),
    "sort": _sorted,
    "kth_largest": _kth_largest,
    "quantile": _quantile,
    "vector_norm": _vector_norm,
    "matrix_norm": _matrix_norm,
    "matrix_power": _matrix_power,
    "solve": _solve,
    "layer_norm_slope": _layer_norm_slope,
    "weighted_softmax": _weighted_softmax,
    **dict.fromkeys(_RUNNING, _running),
}
