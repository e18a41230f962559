"""softmax(Q K^T * scale + mask) V becomes one kernel, which never stores the weights."""

from __future__ import annotations

import math
from typing import NamedTuple

from translator.ir.nodes import Axis, Contract, Kernel, Node, Operand, Read
from translator.optimize.algebra import (
    MINUS_INFINITY,
    Product,
    apply,
    factors,
    is_plain_number,
    is_real,
    number,
    scaled,
    terms,
    total,
    without,
)
from translator.optimize.costs import elements
from translator.optimize.integers import lag
from translator.optimize.order import rotations
from translator.optimize.pairing import join
from translator.optimize.scope import Scope


class _Scores(NamedTuple):
    """`scale` times `dot`, plus the `biases`, and -inf outside the `masks`."""

    dot: Contract
    scale: Product
    biases: list[Node]
    masks: list[Node]


def attention(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Contract)
    if len(node.factors) != 2 or len(node.axes) != 1:
        return None
    for weights, values in (node.factors, node.factors[::-1]):
        softmax = scope.kernel(weights, "softmax", sole=True)
        if softmax is not None and softmax.result == node.axes and node.axes[0] in values.free:
            (operand,) = softmax.operands
            scores = _scores(scope, operand.value, operand.core[0], 3)
            if scores is not None:
                return _kernel(scope, scores, operand.core[0], softmax, values)
    return None


def projected_values(node: Node, scope: Scope) -> Node | None:
    """softmax(X W_Q (X W_K)^T) X W_V: the values are projected first, to be as narrow as the keys."""
    assert isinstance(node, Contract)
    if len(node.factors) != 2 or not isinstance(inner := node.factors[0], Contract) or inner in scope.shared:
        return None
    weight = node.factors[1]
    softmax = scope.kernel(inner.factors[0], "softmax")
    if softmax is None or scope.batched(weight) or scope.find(inner.factors[-1], ("Contract",)):
        return None
    (key,) = softmax.operands[0].core
    scores = _scores(scope, softmax.operands[0].value, key, 3)
    keys = [factor for factor in scores.dot.factors if key in factor.free] if scores else []
    if not keys or not scope.find(keys[0], ("Contract",)):
        return None
    for apart, pair, axes in rotations(node, inner, weight)[:1]:
        if elements(scope, frozenset(pair.free) - set(softmax.free)) <= elements(scope, frozenset(node.axes)):
            return join([apart, pair], [], axes)
    return None


def _kernel(scope: Scope, scores: _Scores, key: Axis, softmax: Kernel, values: Node) -> Node | None:
    queries, keys = sorted(scores.dot.factors, key=lambda factor: key in factor.free)
    (depth,) = scores.dot.axes
    rows = [axis for axis in queries.free if axis not in keys.free and axis not in values.free]
    columns = [axis for axis in values.free if axis not in softmax.free]
    if not rows or not columns or key in queries.free or depth not in queries.free or depth not in keys.free:
        return None
    if not all(is_real(scope, part) for part in (queries, keys, values)):
        return None
    order = lag(scope, scores.masks[0]) if len(scores.masks) == 1 and not scores.biases else None
    causal = order is not None and order[0] is key and order[1] in rows and order[2] == 0
    query = order[1] if order is not None and causal else rows[-1]

    # The kernel's scale is a Python number, which no gradient reaches. Any other goes onto the queries.
    plain, other = scores.scale.split(lambda factor: is_plain_number(scope, factor))
    on_keys, other = other.along(key)
    if depth in (*other.node().free, *on_keys.node().free) or query in on_keys.node().free:
        return None
    # With a scale of 0 or less, the causal kernel turns its own -inf into NaN.
    if any((number(factor) or 1) < 0 or number(factor) == 0 for factor in [*plain.above, *plain.below]):
        return None
    operands = [
        Operand(other.times(queries), (query, depth)),
        Operand(on_keys.times(keys), (key, depth)),
        Operand(values, (softmax.result[0], columns[-1])),
        Operand(plain.node()),
    ]
    if not causal and (scores.masks or scores.biases):
        operands.append(Operand(_mask(scores), (query, key)))
    return Kernel("causal_attention" if causal else "attention", tuple(operands), (query, columns[-1]))


def _mask(scores: _Scores) -> Node:
    if not scores.masks:
        return total(scores.biases)
    allowed = apply("and", *scores.masks) if len(scores.masks) > 1 else scores.masks[0]
    return apply("where", allowed, total(scores.biases), MINUS_INFINITY) if scores.biases else allowed


def _scores(scope: Scope, node: Node, key: Axis, depth: int) -> _Scores | None:
    dot = scope.find(node, ("Contract",), sole=True)
    if isinstance(dot, Contract):
        fits = len(dot.factors) == 2 and len(dot.axes) == 1 and key in dot.free
        if not fits:
            return None
        first, second = dot.factors
        first, scale = (first, Product([], [])) if isinstance(first, Read) else scaled(scope, first)
        return _Scores(Contract((first, second), dot.axes), scale, [], [])
    if depth == 0:
        return None
    if masked := _masked(scope, node, sole=True):
        inner = _scores(scope, masked[1], key, depth - 1)
        return inner and inner._replace(masks=[*inner.masks, masked[0]])
    if scope.find(node, ("add",), sole=True):
        return _scores_of_sum(scope, terms(scope, node, sole=True), key, depth - 1)
    if scope.find(node, ("mul", "div", "neg"), sole=True):
        return _scores_of_product(scope, factors(scope, node, sole=True), key, depth - 1)
    return None


def _scores_of_sum(scope: Scope, parts: list[Node], key: Axis, depth: int) -> _Scores | None:
    for part in parts:
        if inner := _scores(scope, part, key, depth):
            for other in without(parts, part):
                masked = _masked(scope, other, sole=False)
                if masked and number(masked[1]) == 0:
                    inner.masks.append(masked[0])
                else:
                    inner.biases.append(other)
            return inner
    return None


def _scores_of_product(scope: Scope, whole: Product, key: Axis, depth: int) -> _Scores | None:
    for factor in whole.above:
        if inner := _scores(scope, factor, key, depth):
            scale = whole._replace(above=without(whole.above, factor))
            # Only a scale that is surely positive keeps -inf as it is.
            parts = [*scale.above, *scale.below]
            if inner.masks and (scale.negated or not all(is_plain_number(scope, part) for part in parts)):
                return None
            biases = [scale.times(bias) for bias in inner.biases]
            above, below, negated = inner.scale
            joined = Product(above + scale.above, below + scale.below, negated != scale.negated)
            return _Scores(inner.dot, joined, biases, inner.masks)
    return None


def _masked(scope: Scope, node: Node, *, sole: bool) -> tuple[Node, Node] | None:
    """(condition, value), if the node is that value where the condition holds and -inf elsewhere."""
    arguments = scope.arguments(node, "where", sole=sole)
    if not arguments:
        return None
    condition, value, otherwise = arguments
    # Cases that cover everything without an "otherwise" end in a branch that is never taken.
    last = scope.arguments(otherwise, "where")
    order = lag(scope, condition) if last else None
    if order is not None and order == lag(scope, apply("not", last[0])):
        otherwise = last[1]
    if number(otherwise) == -math.inf:
        return condition, value
    return (apply("not", condition), otherwise) if number(value) == -math.inf else None
