"""A logarithm of what can overflow or round to 0 becomes the one function that does neither."""

from __future__ import annotations

from translator.ir.nodes import Apply, Const, Contract, Kernel, Node, Reduce, Take
from translator.optimize.algebra import (
    Product,
    apply,
    factors,
    is_nonnegative,
    negative,
    number,
    terms,
    total,
    without,
)
from translator.optimize.exponentials import (
    as_exponential,
    exponent,
    exponents,
    log_of_magnitude,
    log_of_sum,
    log_of_terms,
)
from translator.optimize.scope import Scope
from translator.optimize.softmax import normalised
from translator.optimize.weighted import log_of_mixture

_BASES = {"log2": 2, "log10": 10}


def logarithms(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Apply)
    (argument,) = node.arguments
    natural = _logarithm(scope, argument) or _log_of_product(scope, argument)
    if natural is None or node.function == "log":
        return natural
    return apply("div", natural, apply("log", Const(_BASES[node.function])))


def log_determinant(node: Node, scope: Scope) -> Node | None:
    """The one case that holds for complex numbers too."""
    assert isinstance(node, Apply)
    return logarithms(node, scope) if scope.kernel(node.arguments[0], "determinant") else None


def _log_of_product(scope: Scope, node: Node) -> Node | None:
    """Factors that are surely positive leave the logarithm. The others stay together, as signs may cancel."""
    above, below, negated = factors(scope, node)
    parts: list[Node] = []
    kept, unsigned = Product([], [], negated), False
    for side, rest in ((above, kept.above), (below, kept.below)):
        for factor in side:
            determinant = log_of_magnitude(scope, factor)
            logarithm = determinant or _log_of_positive(scope, factor)
            unsigned |= determinant is not None and not is_nonnegative(scope, factor)
            if logarithm is None:
                rest.append(factor)
            else:
                parts.append(logarithm if side is above else negative(logarithm))
    # A mixture that is all that is left must be positive too.
    alone = [*kept.above, *kept.below]
    if len(alone) == 1 and not (negated or unsigned) and (mixture := log_of_mixture(scope, alone[0])):
        return total([*parts, mixture if kept.above else negative(mixture)])
    if not parts:
        return None
    # Wherever the logarithm is defined the signs cancel, so without the determinants' the rest go too.
    if unsigned and not all(is_nonnegative(scope, factor) for factor in [*kept.above, *kept.below]):
        kept = Product([apply("abs", kept.node())], [])
    kept = kept._replace(negated=kept.negated and not unsigned)
    return total([*parts, apply("log", kept.node())] if any(kept) else parts)


def _logarithm(scope: Scope, node: Node) -> Node | None:
    if determinant := scope.kernel(node, "determinant"):
        return Kernel("log_determinant", determinant.operands)
    if isinstance(found := scope.find(node, ("prod",)), Reduce) and found.mask is None:
        return _log_of_many_factors(scope, found)
    return _log_of_positive(scope, node) or log_of_mixture(scope, node)


def _log_of_many_factors(scope: Scope, node: Reduce) -> Node:
    """A product over an axis, such as a likelihood, underflows where the sum of logarithms does not."""
    if parts := as_exponential(scope, Product([node], [])):
        return total([parts[0], apply("log", parts[1].node())]) if any(parts[1]) else parts[0]
    x = node.operand
    logarithm = _log_of_positive(scope, x) or log_of_mixture(scope, x)
    if logarithm or is_nonnegative(scope, x):
        return Contract((logarithm or apply("log", x),), node.axes)
    sign = apply("log", Reduce("prod", apply("sign", x), node.axes))
    return total([Contract((apply("log", apply("abs", x)),), node.axes), sign])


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
