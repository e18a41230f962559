"""Nested reductions of one kind become one, and a sum over its own count becomes a mean."""

from __future__ import annotations

from translator.ir.nodes import Contract, Node, Reduce
from translator.optimize.algebra import Product, count, factors, without
from translator.optimize.scope import Scope


def nested_reductions(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Reduce)
    inner = scope.find(node.operand, (node.reduction,), sole=True)
    if not isinstance(inner, Reduce) or node.mask or inner.mask or set(node.axes) & set(inner.axes):
        return None
    return Reduce(node.reduction, inner.operand, node.axes + inner.axes)


def means(node: Node, scope: Scope) -> Node | None:
    above, below, negated = factors(scope, node, sole=True)
    for factor in above if below else ():
        found = scope.find(factor, ("Contract",), sole=True)
        if not isinstance(found, Contract) or len(found.factors) != 1 or not found.axes:
            continue
        points, left = count(found.axes), below
        for size in factors(scope, points).above if points else ():
            same = [divisor for divisor in left if scope.numbering.same(divisor, size)]
            if not same:
                break
            left = without(left, same[0])
        else:
            if len(left) < len(below) and points and not factors(scope, points).below:
                mean = Reduce("mean", found.factors[0], found.axes)
                return Product([*without(above, factor), mean], left, negated).node()
    return None
