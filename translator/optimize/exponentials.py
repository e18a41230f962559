"""Sums of exponentials, whose logarithm can be had without ever forming them."""

from __future__ import annotations

from translator.ir.nodes import Const, Node, Reduce
from translator.optimize.algebra import ZERO, Sum, apply, as_sum, count, factors, negative, terms, total
from translator.optimize.scope import Scope


def exponent(scope: Scope, node: Node) -> Node | None:
    """u, if the node is exp(u)."""
    return next(iter(scope.arguments(node, "exp")), None)


def exponents(scope: Scope, node: Node) -> list[Node] | None:
    """The logarithm of each term, if the node is a sum of several exponentials and ones."""
    if not scope.find(node, ("add",)):
        return None
    logarithms = []
    for term in terms(scope, node):
        is_one = isinstance(term, Const) and term.value == 1
        logarithm = ZERO if is_one else exponent(scope, term) or log_of_sum(scope, term)
        if logarithm is None:
            return None
        logarithms.append(logarithm)
    return logarithms if logarithms.count(ZERO) < len(logarithms) > 1 else None


def log_of_terms(logarithms: list[Node]) -> Node:
    """log(exp(a) + exp(b) + ...)."""
    if len(logarithms) == 1:
        return logarithms[0]
    others = [logarithm for logarithm in logarithms if logarithm is not ZERO]
    if len(others) == len(logarithms) - 1:
        return apply("softplus", log_of_terms(others))
    return apply("logaddexp", *logarithms)


def log_of_sum(scope: Scope, node: Node) -> Node | None:
    """The logarithm of a sum or a mean, over axes, of an exponential."""
    mean = scope.find(node, ("mean",))
    if isinstance(mean, Reduce):
        points, inner = count(mean.axes), exponent(scope, mean.operand)
        if mean.mask is not None or points is None or inner is None:
            return None
        return total([Reduce("logsumexp", inner, mean.axes), negative(apply("log", points))])
    found = as_sum(scope, node)
    return found and logsumexp(scope, found)


def logsumexp(scope: Scope, found: Sum) -> Reduce | None:
    """An indicator among the factors is a mask."""
    parts = factors(scope, *found.factors)
    if parts.below or parts.negated or not found.axes:
        return None
    powers, masks = [], [found.mask] if found.mask else []
    for part in parts.above:
        if power := exponent(scope, part):
            powers.append(power)
        elif condition := scope.arguments(part, "indicator"):
            masks += condition
        else:
            return None
    # Several exponentials are a contraction, and adding their exponents would build its full product.
    if len(powers) != 1:
        return None
    mask = apply("and", *masks) if len(masks) > 1 else next(iter(masks), None)
    return Reduce("logsumexp", powers[0], found.axes, mask)
