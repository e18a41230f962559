"""Sums of exponentials, whose logarithm can be had without ever forming them."""

from __future__ import annotations

from translator.ir.nodes import Apply, Const, Contract, Kernel, Node, Reduce
from translator.optimize.algebra import (
    ZERO,
    Product,
    Sum,
    apply,
    as_sum,
    count,
    factors,
    is_nonnegative,
    negative,
    number,
    product,
    terms,
    total,
)
from translator.optimize.scope import Scope


def exponent(scope: Scope, node: Node) -> Node | None:
    """u, if the node is exp(u)."""
    return next(iter(scope.arguments(node, "exp")), None)


def as_exponential(scope: Scope, whole: Product, depth: int = 2) -> tuple[Node, Product] | None:
    """u and w, if the product is w exp(u). A factor that would overflow early joins u as its logarithm."""
    powers, logarithms, weights = [], [], Product([], [], whole.negated)
    for factor, is_above in whole.sided():
        power, left = exponent(scope, factor), None
        if power is None and depth and (inner := _product_of_exponentials(scope, factor, depth)):
            power, left = inner
        if power is not None:
            powers.append(power if is_above else negative(power))
        elif is_nonnegative(scope, factor) and (logarithm := log_of_magnitude(scope, factor)):
            logarithms.append(logarithm if is_above else negative(logarithm))
        else:
            left = factor
        if left is not None:
            (weights.above if is_above else weights.below).append(left)
    power = total([*powers, *logarithms])
    # Exponentials along different axes are a contraction, and adding their exponents would build it in full.
    return (power, weights) if any(len(part.free) == len(power.free) for part in powers) else None


def _product_of_exponentials(scope: Scope, node: Node, depth: int) -> tuple[Node, Node | None] | None:
    """The logarithm of the magnitude of a product over axes, and its sign unless that is surely 1."""
    found = scope.find(node, ("prod",))
    if not isinstance(found, Reduce) or found.mask is not None:
        return None
    parts = as_exponential(scope, factors(scope, found.operand), depth - 1)
    if parts is None:
        return None
    power, weights = Contract((parts[0],), found.axes), parts[1].node()
    if not any(parts[1]):
        return power, None
    if is_nonnegative(scope, weights):
        return total([power, Contract((apply("log", weights),), found.axes)]), None
    magnitude = Contract((apply("log", apply("abs", weights)),), found.axes)
    return total([power, magnitude]), Reduce("prod", apply("sign", weights), found.axes)


def log_of_magnitude(scope: Scope, node: Node, depth: int = 4) -> Node | None:
    """log |node|, if it holds a determinant or a constant to the power of a size. Both overflow early."""
    found = scope.find(node, ("determinant", "abs", "sqrt", "pow", "mul")) if depth else None
    if isinstance(found, Kernel):
        return Kernel("log_abs_determinant", found.operands)
    if not isinstance(found, Apply):
        return None
    first, *others = found.arguments
    if found.function == "pow" and (number(first) or 0) > 0 and number(others[0]) is None and not found.free:
        return product([others[0], apply("log", first)])
    if found.function == "mul":
        parts = [(part, log_of_magnitude(scope, part, depth - 1)) for part in found.arguments]
        if not any(logarithm for _, logarithm in parts):
            return None
        return total([logarithm or apply("log", apply("abs", part)) for part, logarithm in parts])
    inner = log_of_magnitude(scope, first, depth - 1)
    powers = [Const(0.5)] if found.function == "sqrt" else others
    return inner and product([*powers, inner])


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
