"""A logarithm of what can overflow or round to 0 becomes the one function that does neither."""

from __future__ import annotations

from translator.ir.nodes import Apply, Const, Kernel, Node, Reduce, Take
from translator.ir.walk import children
from translator.optimize.algebra import (
    Product,
    apply,
    factors,
    negative,
    number,
    product,
    terms,
    total,
    without,
)
from translator.optimize.exponentials import exponent, exponents, log_of_sum, log_of_terms
from translator.optimize.scope import Scope
from translator.optimize.softmax import normalised

_BASES = {"log2": 2, "log10": 10}


def logarithms(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Apply)
    (argument,) = node.arguments
    natural = _logarithm(scope, argument) or _log_of_product(scope, argument)
    if natural is None or node.function == "log":
        return natural
    return apply("div", natural, apply("log", Const(_BASES[node.function])))


def _log_of_product(scope: Scope, node: Node) -> Node | None:
    """Factors that are surely positive leave the logarithm. The others stay together, as signs may cancel."""
    above, below, negated = factors(scope, node)
    parts: list[Node] = []
    kept, unsigned = Product([], [], negated), False
    for side, rest in ((above, kept.above), (below, kept.below)):
        for factor in side:
            determinant = _log_of_determinant(scope, factor)
            logarithm = determinant or _log_of_positive(scope, factor)
            unsigned |= determinant is not None
            if logarithm is None:
                rest.append(factor)
            else:
                parts.append(logarithm if side is above else negative(logarithm))
    if not parts:
        return None
    # Wherever the logarithm is defined the signs cancel, so without the determinants' the rest go too.
    if unsigned and not all(_is_positive(factor) for factor in [*kept.above, *kept.below]):
        kept = Product([apply("abs", kept.node())], [])
    kept = kept._replace(negated=kept.negated and not unsigned)
    return total([*parts, apply("log", kept.node())] if any(kept) else parts)


def _is_positive(node: Node) -> bool:
    is_power = isinstance(node, Apply) and node.function in ("pow", "sqrt")
    return _is_positive(children(node)[0]) if is_power else (number(node) or 0) > 0


def _log_of_determinant(scope: Scope, node: Node) -> Node | None:
    """The logarithm of the magnitude of a determinant, or of a power of one. Either overflows early."""
    found = scope.find(node, ("determinant", "abs", "sqrt", "pow"))
    if isinstance(found, Kernel):
        return Kernel("log_abs_determinant", found.operands)
    if not isinstance(found, Apply) or (inner := _log_of_determinant(scope, found.arguments[0])) is None:
        return None
    powers = {"abs": (), "sqrt": (Const(0.5),), "pow": found.arguments[1:]}[found.function]
    return product([*powers, inner])


def _logarithm(scope: Scope, node: Node) -> Node | None:
    if determinant := scope.kernel(node, "determinant"):
        return Kernel("log_determinant", determinant.operands)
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
