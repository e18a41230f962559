"""A logarithm of what can overflow or round to 0 becomes the one function that does neither."""

from __future__ import annotations

from translator.ir.nodes import Apply, Kernel, Node, Reduce, Take
from translator.optimize.algebra import Product, apply, factors, negative, number, terms, total, without
from translator.optimize.exponentials import exponent, exponents, log_of_sum, log_of_terms
from translator.optimize.scope import Scope
from translator.optimize.softmax import normalised


def logarithms(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Apply)
    (argument,) = node.arguments
    return _logarithm(scope, argument) or _log_of_product(scope, argument)


def _log_of_product(scope: Scope, node: Node) -> Node | None:
    """Factors that are surely positive leave the logarithm. The others stay together, as signs may cancel."""
    above, below, negated = factors(scope, node)
    parts: list[Node] = []
    kept = Product([], [], negated)
    for side, rest in ((above, kept.above), (below, kept.below)):
        for factor in side:
            logarithm = _log_of_positive(scope, factor)
            if logarithm is None:
                rest.append(factor)
            else:
                parts.append(logarithm if side is above else negative(logarithm))
    if not parts:
        return None
    return total([*parts, apply("log", kept.node())] if any(kept) else parts)


def _logarithm(scope: Scope, node: Node) -> Node | None:
    absolute = scope.arguments(node, "abs")
    if determinant := scope.kernel(absolute[0] if absolute else node, "determinant"):
        return Kernel("log_abs_determinant" if absolute else "log_determinant", determinant.operands)
    return _log_of_positive(scope, node)


def _log_of_positive(scope: Scope, node: Node) -> Node | None:
    found = scope.find(node, ("softmax", "sigmoid", "Take", "add"))
    if isinstance(found, Kernel):
        return Kernel("log_softmax", found.operands, found.result)
    if isinstance(found, Take):
        if not scope.kernel(found.operand, "softmax"):
            return None
        whole = _log_of_positive(scope, found.operand)
        return whole and Take(whole, found.axis, found.position, found.clamp)
    if isinstance(found, Apply) and found.function == "sigmoid":
        return apply("log_sigmoid", *found.arguments)
    if isinstance(found, Apply):
        logarithms = exponents(scope, found)
        return log_of_terms(logarithms) if logarithms else _log_of_complement(scope, found)
    return exponent(scope, node) or log_of_sum(scope, node)


def _log_of_complement(scope: Scope, node: Apply) -> Node | None:
    """1 - sigmoid(x) is sigmoid(-x)."""
    if len(node.arguments) == 2:
        for one, other in (node.arguments, node.arguments[::-1]):
            for subtracted in scope.arguments(other, "neg") if number(one) == 1 else ():
                for x in scope.arguments(subtracted, "sigmoid"):
                    return apply("log_sigmoid", negative(x))
    return None


def log_softmax(node: Node, scope: Scope) -> Node | None:
    """x - logsumexp(x)."""
    parts = terms(scope, node)
    for part in parts:
        for subtracted in scope.arguments(part, "neg"):
            logarithm = scope.find(subtracted, ("logsumexp",), sole=True)
            if isinstance(logarithm, Reduce):
                whole = normalised(scope, "log_softmax", total(without(parts, part)), logarithm)
                # For one element, the logsumexp as written is less work than the whole row.
                if isinstance(whole, Kernel):
                    return whole
    return None
