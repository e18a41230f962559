"""A sum over a product becomes contractions of two factors each, so the full product is never built."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from translator.ir.nodes import Axis, Contract, Node, Reduce
from translator.optimize.algebra import Product, apply, count, factors, product
from translator.optimize.costs import points, span
from translator.optimize.scope import Scope

_PRODUCTS = ("mul", "div", "neg")
_MAX_FACTORS = 12


def pairing(node: Node, scope: Scope) -> Node | None:
    if isinstance(node, Reduce):
        size = count(node.axes)
        if node.mask is not None or size is None or not _broadcasts(scope, node.operand):
            return None
        return apply(
            "div", paired(scope, (node.operand,), node.axes) or Contract((node.operand,), node.axes), size
        )
    assert isinstance(node, Contract)
    return paired(scope, node.factors, node.axes)


def paired(scope: Scope, written: tuple[Node, ...], axes: tuple[Axis, ...]) -> Node | None:
    """The contraction in a better form, or None if there is none."""
    if len(written) == 1:
        inner = scope.find(written[0], ("Contract",), sole=True)
        if isinstance(inner, Contract) and axes and not set(axes) & set(inner.axes):
            return paired(scope, inner.factors, axes + inner.axes) or Contract(
                inner.factors, axes + inner.axes
            )
        opened = [factor for factor in written if scope.find(factor, _PRODUCTS, sole=True)]
    else:
        opened = [factor for factor in written if _broadcasts(scope, factor)]
    if not opened and len(written) <= 2 and all(axis in factor.free for factor in written for axis in axes):
        return None
    outside = Product([], [])
    inside: list[tuple[Node, bool]] = []  # with whether it divides
    for factor in written:
        above, below, negated = (
            factors(scope, factor, sole=True) if factor in opened else ([factor], [], False)
        )
        outside = outside._replace(negated=outside.negated != negated)
        for part, divides in [(part, False) for part in above] + [(part, True) for part in below]:
            if any(axis in part.free for axis in axes):
                inside.append((part, divides))
            else:
                (outside.below if divides else outside.above).append(part)
    if not inside or len(inside) > _MAX_FACTORS:
        return None
    return outside.times(_contracted(scope, _grouped(scope, inside), axes))


def _broadcasts(scope: Scope, node: Node) -> bool:
    """Whether this is a product that is larger than each of its factors."""
    if not scope.find(node, _PRODUCTS, sole=True):
        return False
    above, below, _ = factors(scope, node, sole=True)
    whole = span(scope, node)
    return bool(node.free) and all(span(scope, part) != whole for part in [*above, *below])


def _grouped(scope: Scope, inside: list[tuple[Node, bool]]) -> list[Node]:
    """Divisors, and factors beyond two, join the smallest factor that has all their axes."""
    groups = [Product([], [part]) if divides else Product([part], []) for part, divides in inside]
    spans = [span(scope, part) for part, _ in inside]
    while True:
        joins = [
            (bool(groups[guest].above), len(spans[host]), host, guest)
            for guest in range(len(groups))
            for host in range(len(groups))
            if host != guest and spans[guest] <= spans[host] and (len(groups) > 2 or not groups[guest].above)
        ]
        if not joins:
            return [group.node() for group in groups]
        *_, host, guest = min(joins)
        first, second = groups[min(host, guest)], groups[max(host, guest)]
        groups[host] = Product(first.above + second.above, first.below + second.below)
        del groups[guest], spans[guest]


def _contracted(scope: Scope, parts: list[Node], axes: tuple[Axis, ...]) -> Node:
    """Sums each axis as soon as its factors have met, and lets the cheapest two meet first."""
    if len(parts) == 1:
        return Contract(tuple(parts), axes)
    idle = tuple(axis for axis in axes if not any(axis in part.free for part in parts))
    parts = [join([part], parts[:place] + parts[place + 1 :], axes) for place, part in enumerate(parts)]
    while len(parts) > 2:
        pairs = combinations(range(len(parts)), 2)
        left, right = min(pairs, key=lambda pair: _price(scope, parts[pair[0]], parts[pair[1]], axes))
        pair = [parts[left], parts.pop(right)]
        parts[left] = join(pair, parts[:left] + parts[left + 1 :], axes)
    result = join(parts, [], axes)
    return Contract((result,), idle) if idle else result


def _price(scope: Scope, left: Node, right: Node, axes: tuple[Axis, ...]) -> tuple[bool, float]:
    """An outer product comes last however cheap it is, since it makes every later step dearer."""
    cost = points(scope, span(scope, left, right))
    return not any(axis in left.free and axis in right.free for axis in axes), cost.single * cost.batch


def join(parts: Sequence[Node], others: Sequence[Node], axes: tuple[Axis, ...]) -> Node:
    """The product of `parts`, summed over those of `axes` that they have and the `others` do not."""
    done = tuple(
        axis
        for axis in axes
        if any(axis in part.free for part in parts) and not any(axis in other.free for other in others)
    )
    return Contract(tuple(parts), done) if done else product(parts)
