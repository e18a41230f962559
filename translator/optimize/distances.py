r"""A sum of squared differences between all pairs of rows becomes a matrix product.

    \sum_d (x_{id} - y_{jd})^2    is    |x_i|^2 + |y_j|^2 - 2 x_i \cdot y_j

The n × m × d array of differences is never built. Weights and linear maps on the difference are allowed.
"""

from __future__ import annotations

import math
from collections import Counter
from typing import NamedTuple

from translator.ir.nodes import Apply, Axis, Const, Contract, Kernel, Node, Operand, Reduce, Take
from translator.ir.walk import children
from translator.optimize.algebra import (
    ZERO,
    Product,
    apply,
    count,
    factors,
    is_nonnegative,
    is_plain_number,
    is_real,
    negative,
    number,
    terms,
    total,
    without,
)
from translator.optimize.costs import is_worth_avoiding, span
from translator.optimize.scope import Scope, head

KERNELS = ("squared_distances", "weighted_distances", "difference_products")
_MAX_DEPTH = 4
_TWO = Const(2)


class _Difference(NamedTuple):
    """`left - right`, where only `left` has the `row` and only `right` the `column`. No row is the batch."""

    left: Node
    right: Node
    row: Axis | None
    column: Axis

    def is_apart_from(self, node: Node) -> bool:
        return self.row not in node.free and self.column not in node.free


def squared_norms(node: Node, scope: Scope) -> Node | None:
    """The square of a Euclidean norm is a sum, which has a gradient at 0 and can join other sums."""
    base, power = scope.arguments(node, "pow")
    norm = scope.kernel(base, "vector_norm") if number(power) == 2 else None
    if norm is None or number(norm.operands[1].value) != 2:
        return None
    return Contract((apply("pow", norm.operands[0].value, _TWO),), norm.operands[0].core)


def distances(node: Node, scope: Scope) -> Node | None:
    if isinstance(node, Kernel):
        x, order = node.operands
        squares = _summed(scope, (x.value, x.value), x.core) if number(order.value) == 2 else None
        return squares and apply("sqrt", squares)
    if isinstance(node, Contract):
        return _summed(scope, node.factors, node.axes)
    assert isinstance(node, Reduce)
    size = count(node.axes) if node.mask is None else None
    squares = size and _summed(scope, (node.operand,), node.axes)
    return size and squares and apply("div", squares, size)


def _summed(scope: Scope, written: tuple[Node, ...], axes: tuple[Axis, ...]) -> Node | None:
    whole = _without_squares(scope, factors(scope, *written))
    for depth in axes if len(whole.above) > 1 else ():
        found = [(factor, _difference(scope, factor, depth, _MAX_DEPTH)) for factor in whole.above]
        pairs = [(factor, difference) for factor, difference in found if difference]
        if len(pairs) != 2 or not is_worth_avoiding(scope, span(scope, pairs[0][0])):
            continue
        first, second = pairs[0][1], pairs[1][1]
        # Against one point for each sample, a total over the columns is no larger than its input.
        if first.row is None and first.column in axes:
            continue
        rest = whole._replace(above=without(without(whole.above, pairs[0][0]), pairs[1][0]))
        weights, outside = rest.along(depth)
        if kernel := _kernel(scope, first, second, weights, depth):
            others = tuple([axis for axis in axes if axis is not depth])
            return Contract((outside.times(kernel),), others) if others else outside.times(kernel)
    return None


def _without_squares(scope: Scope, whole: Product) -> Product:
    """With each square as its factors, twice over."""
    opened = Product([], [], whole.negated)
    for factor, is_above in whole.sided():
        power = scope.arguments(factor, "pow")
        own = Product([factor], [])
        if power and number(power[1]) in (2, -2):
            above, below, _ = factors(scope, next(iter(scope.arguments(power[0], "abs")), power[0]))
            own = Product(above * 2, below * 2) if number(power[1]) == 2 else Product(below * 2, above * 2)
        opened = opened.joined(own if is_above else Product(own.below, own.above))
    return opened


def _root(whole: Product) -> Product | None:
    """Half of the factors, if each is there twice over."""
    halves = [
        [factor for factor, count in Counter(side).items() if count == 2]
        for side in (whole.above, whole.below)
    ]
    is_square = 2 * (len(halves[0]) + len(halves[1])) == len(whole.sided())
    return Product(halves[0], halves[1]) if is_square else None


def _kernel(
    scope: Scope, first: _Difference, second: _Difference, weights: Product, depth: Axis
) -> Node | None:
    if (second.row, second.column) == (first.column, first.row):
        second = _Difference(negative(second.right), negative(second.left), first.row, first.column)
    if (second.row, second.column) != (first.row, first.column):
        return None
    same, weight = scope.numbering.same, weights.node()
    is_square = same(first.left, second.left) and same(first.right, second.right)
    if is_square and first.is_apart_from(weight) and (scale := _root(weights)) is not None:
        return _pairwise(
            "squared_distances", first, depth, [scale.times(first.left)], [scale.times(first.right)]
        )
    if first.is_apart_from(weight):
        left, right = weights.times(second.left), weights.times(second.right)
        return _pairwise("difference_products", first, depth, [first.left, left], [first.right, right])
    if is_square and first.row is not None and first.column not in weight.free:
        first = _Difference(first.right, first.left, first.column, first.row)
    if is_square and first.row not in weight.free:
        return _pairwise("weighted_distances", first, depth, [first.left], [first.right, weight])
    return None


def _pairwise(
    name: str, pairs: _Difference, depth: Axis, by_row: list[Node], by_column: list[Node], *numbers: Node
) -> Node:
    """The kernel, whose operands take turns between those along the row and those along the column."""
    row = pairs.row or Axis("one", Const(1))
    operands = [Operand(part, (pairs.column, depth)) for part in by_column]
    for place, part in enumerate(by_row):
        operands.insert(2 * place, Operand(part, (row, depth)))
    kernel = Kernel(name, (*operands, *map(Operand, numbers)), (row, pairs.column))
    return kernel if pairs.row else Take(kernel, row, ZERO)


def _difference(scope: Scope, node: Node, depth: Axis, reach: int) -> _Difference | None:
    """The node as a difference of two sets of rows, with any scale or linear map moved onto each."""
    found = scope.find(node, ("add", "mul", "div", "neg", "Contract")) if reach else None
    if found is None or depth not in node.free:
        return None
    if scope.find(found, ("add",)):
        return _of_terms(scope, terms(scope, found), depth)
    if isinstance(found, Contract):
        return _mapped(scope, found, depth, reach)
    whole = factors(scope, found)
    for factor in whole.above:
        rest = whole._replace(above=without(whole.above, factor))
        inner = _difference(scope, factor, depth, reach - 1)
        if inner and inner.is_apart_from(rest.node()):
            return inner._replace(left=rest.times(inner.left), right=rest.times(inner.right))
    return None


def _mapped(scope: Scope, node: Contract, depth: Axis, reach: int) -> _Difference | None:
    if len(node.factors) != 2 or len(node.axes) != 1:
        return None
    for rows, matrix in (node.factors, node.factors[::-1]):
        inner = _difference(scope, rows, node.axes[0], reach - 1) if depth not in rows.free else None
        if inner and inner.is_apart_from(matrix):
            left, right = (Contract((side, matrix), node.axes) for side in (inner.left, inner.right))
            return inner._replace(left=left, right=right)
    return None


def _of_terms(scope: Scope, parts: list[Node], depth: Axis) -> _Difference | None:
    wide = [part for part in parts if depth in part.free]
    for first, second in ((a, b) for a in wide for b in wide):
        rows = [axis for axis in first.free if axis not in second.free]
        columns = [axis for axis in second.free if axis not in first.free]
        if not columns or not (rows or _is_sample(scope, first, second)):
            continue
        left = total([part for part in parts if columns[-1] not in part.free])
        right = total([negative(part) for part in parts if columns[-1] in part.free])
        if not set(rows) & set(right.free) and is_real(scope, left) and is_real(scope, right):
            return _Difference(left, right, rows[-1] if rows else None, columns[-1])
    return None


def _is_sample(scope: Scope, point: Node, others: Node) -> bool:
    """Whether the point may well come in a batch that the others do not."""
    return not scope.batch_of(point) <= scope.batch_of(others)


def other_norms(node: Node, scope: Scope) -> Node | None:
    """No identity helps these, but PyTorch has a kernel that needs no temporary."""
    order: Node
    if isinstance(node, Kernel):
        x, axes, order = node.operands[0].value, node.operands[0].core, node.operands[1].value
    elif isinstance(node, Reduce) and node.mask is None:
        x, axes, order = _magnitude(scope, node.operand), node.axes, Const(math.inf)
    elif isinstance(node, Contract) and len(node.factors) == 1:
        x, axes, order = _magnitude(scope, node.factors[0]), node.axes, Const(1)
    else:
        return None
    if len(axes) != 1 or not is_plain_number(scope, order) or number(order) in (0, 2):
        return None
    found = _difference(scope, x, axes[0], _MAX_DEPTH)
    if found is None or found.row is None or not is_worth_avoiding(scope, span(scope, x)):
        return None
    return _pairwise("distances", found, axes[0], [found.left], [found.right], order)


def _magnitude(scope: Scope, node: Node) -> Node:
    return next(iter(scope.arguments(node, "abs", sole=True)), ZERO)


def nearest(node: Node, scope: Scope) -> Node | None:
    """A root keeps the order of distances, so it is taken of the one that is picked, if at all."""
    assert isinstance(node, Reduce)
    root = scope.arguments(node.operand, "sqrt", sole=True)
    found = scope.find(root[0], ("squared_distances", "Take")) if root else None
    if found is None or not scope.kernel(
        found.operand if isinstance(found, Take) else found, "squared_distances"
    ):
        return None
    if node.reduction.startswith("arg"):
        return Reduce(node.reduction, root[0], node.axes, node.mask)
    return None if node.mask else apply("sqrt", Reduce(node.reduction, root[0], node.axes))


def roots(node: Node, scope: Scope) -> Node | None:
    """The root of a distance of 0 gets the slope 0, as a norm has, rather than an infinite one."""
    assert isinstance(node, Apply)
    square, *power = node.arguments
    if (power and not 0 < (number(power[0]) or 0) < 1) or not _is_zero_with_a_distance(
        scope, square, _MAX_DEPTH
    ):
        return None
    if is_nonnegative(scope, square):
        return Apply(node.function, (apply("relu", square), *power))
    return Apply(node.function, (apply("where", apply("eq", square, ZERO), ZERO, square), *power))


def _is_zero_with_a_distance(scope: Scope, node: Node, depth: int) -> bool:
    found = scope.find(node, (*KERNELS, "Take", "mul", "div", "add", "min", "max", "mean", "Contract"))
    if found is None or isinstance(found, Kernel) or not depth:
        return isinstance(found, Kernel)
    test = all if head(found) == "add" else any
    return test(_is_zero_with_a_distance(scope, child, depth - 1) for child in children(found))
