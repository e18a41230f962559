"""Ratios of exponentials that are a sigmoid or a tanh, which cannot overflow."""

from __future__ import annotations

from translator.ir.nodes import Const, Node
from translator.optimize.algebra import ONE, ZERO, Product, apply, factors, negative, number, total, without
from translator.optimize.exponentials import exponent, exponents, log_of_terms
from translator.optimize.scope import Scope


def sigmoid(node: Node, scope: Scope) -> Node | None:
    """exp(a) / (exp(a) + exp(b)) is sigmoid(a - b). Either exponential may be a 1, and b a sum."""
    above, below, negated = factors(scope, node)
    for denominator in below:
        logarithms = exponents(scope, denominator)
        if logarithms is not None:
            replaced = _tanh(scope, above, logarithms) or _sigmoid(scope, above, logarithms)
            if replaced is not None:
                return Product(replaced, without(below, denominator), negated).node()
    return None


def _sigmoid(scope: Scope, above: list[Node], logarithms: list[Node]) -> list[Node] | None:
    for factor in above:
        power = exponent(scope, factor)
        for own in logarithms if power else ():
            if scope.numbering.same(own, power):
                return [*without(above, factor), _share(own, logarithms)]
    # Another exponential above the line would still overflow. The softmax rewrite can take it in.
    if ZERO not in logarithms or any(exponent(scope, factor) for factor in above):
        return None
    return [*above, _share(ZERO, logarithms)]


def _share(own: Node, logarithms: list[Node]) -> Node:
    return apply("sigmoid", total([own, negative(log_of_terms(without(logarithms, own)))]))


def _tanh(scope: Scope, above: list[Node], logarithms: list[Node]) -> list[Node] | None:
    """(exp(a) - exp(b)) / (exp(a) + exp(b)) is tanh((a - b) / 2)."""
    same = scope.numbering.same
    for a, b in (logarithms, logarithms[::-1]) if len(logarithms) == 2 else ():
        first, second = (ONE if power is ZERO else apply("exp", power) for power in (a, b))
        for factor in above:
            if any(
                same(factor, apply("add", first, less)) for less in (negative(second), apply("neg", second))
            ):
                half = a if same(negative(a), b) else _half(scope, total([a, negative(b)]))
                return [*without(above, factor), apply("tanh", half)]
    return None


def _half(scope: Scope, node: Node) -> Node:
    above, below, negated = factors(scope, node)
    two = next((factor for factor in above if number(factor) == 2), None)
    return (
        apply("div", node, Const(2)) if two is None else Product(without(above, two), below, negated).node()
    )
