"""An exponential over a sum of exponentials: a softmax, or else exp(a - logsumexp). Neither can overflow."""

from __future__ import annotations

from translator.ir.nodes import Apply, Axis, Contract, Kernel, Node, Position, Reduce, Take
from translator.ir.rebuild import fresh, rename
from translator.optimize.algebra import (
    MINUS_INFINITY,
    Product,
    Sum,
    along,
    apply,
    as_sum,
    factors,
    negative,
    number,
    summed,
    total,
    without,
)
from translator.optimize.exponentials import exponent, exponents, log_of_sum, log_of_terms, logsumexp
from translator.optimize.integers import lag, same_length
from translator.optimize.scope import Scope


def softmax(node: Node, scope: Scope) -> Node | None:
    parts = factors(scope, *node.factors) if isinstance(node, Contract) else factors(scope, node)
    for denominator in parts.below:
        logarithms = exponents(scope, denominator)
        logarithm = log_of_terms(logarithms) if logarithms else log_of_sum(scope, denominator)
        if logarithm is None:
            continue
        shares = [(factor, _share(scope, factor, logarithm)) for factor in parts.above]
        # Of several exponentials, the one that makes a softmax is the one that the sum was meant for.
        factor, share = max(shares, key=lambda pair: _rank(pair[1]), default=(node, None))
        if share is not None:
            above = [*without(parts.above, factor)]
            above.insert(parts.above.index(factor), share)
            value = Product(above, without(parts.below, denominator), parts.negated).node()
            return Contract((value,), node.axes) if isinstance(node, Contract) else value
    return None


def _rank(share: Node | None) -> int:
    return 0 if share is None else 1 if isinstance(share, Apply) else 2


def _share(scope: Scope, numerator: Node, logarithm: Node) -> Node | None:
    """numerator / exp(logarithm)."""
    power = exponent(scope, numerator)
    if power is not None:
        whole = normalised(scope, "softmax", power, logarithm)
        return whole or apply("exp", total([power, negative(logarithm)]))
    weighted = as_sum(scope, numerator)
    return weighted and _weighted_mean(scope, weighted, logarithm)


def _weighted_mean(scope: Scope, weighted: Sum, logarithm: Node) -> Node | None:
    """The sum of exp(s) v, over the sum of exp(s), is the sum of softmax(s) v."""
    above, below, negated = factors(scope, *weighted.factors)
    for factor in above:
        own = logsumexp(scope, Sum((factor,), weighted.axes, weighted.mask))
        if own is not None and exponent(scope, factor) and scope.numbering.same(own, logarithm):
            # Where the mask leaves nothing, the formula gives 0/0 and a sum of no terms would give 0.
            if weighted.mask is not None and not _leaves_a_point(scope, weighted.mask, weighted.axes):
                return None
            weight = _share(scope, factor, own)
            assert weight is not None
            body = Product([weight, *without(above, factor)], below, negated).node()
            return summed(body, weighted.axes, weighted.mask)
    return None


def normalised(scope: Scope, kernel: str, score: Node, logarithm: Node) -> Node | None:
    """`kernel` of the scores, if `logarithm` is their logsumexp and `score` is one of them."""
    if not isinstance(logarithm, Reduce) or logarithm.reduction != "logsumexp":
        return None
    if logarithm.mask is not None or len(logarithm.axes) != 1:
        return None
    scores, axis = logarithm.operand, logarithm.axes[0]
    own = _own_axis(scope, score, scores, axis)
    if own is not None and own not in logarithm.free:
        return along(kernel, score, own)
    position = Position(own) if own is not None else _picked(scope, score, scores, axis)
    return position and Take(along(kernel, scores, axis), axis, position)


def _own_axis(scope: Scope, score: Node, scores: Node, axis: Axis) -> Axis | None:
    """The axis of `score` that plays the part that `axis` has in `scores`."""
    for candidate in score.free if axis in scores.free else ():
        if same_length(scope, candidate, axis) and scope.numbering.same(
            score, rename(scores, {axis: candidate})
        ):
            return candidate
    return None


def _picked(scope: Scope, score: Node, scores: Node, axis: Axis) -> Node | None:
    """The position, if `score` is one element of `scores`, as in the logit of the true class."""
    takes: list[Take] = []
    stand_in = fresh(axis)

    def widened(node: Node, depth: int) -> Node:
        if isinstance(node, Take) and not node.clamp and same_length(scope, node.axis, axis):
            takes.append(node)
            return rename(node.operand, {node.axis: stand_in})
        if isinstance(node, Apply) and depth:
            return Apply(node.function, tuple(widened(part, depth - 1) for part in node.arguments))
        return node

    whole = widened(score, 3)
    if not takes or not all(scope.numbering.same(take.position, takes[0].position) for take in takes):
        return None
    return takes[0].position if scope.numbering.same(whole, rename(scores, {axis: stand_in})) else None


def masked_softmax(node: Node, scope: Scope) -> Node | None:
    """Weights that are normalised over a causal mask and are 0 outside it: a softmax with -inf there."""
    assert isinstance(node, Apply)
    mask, weights, otherwise = node.arguments
    order = lag(scope, mask)
    if order is None or number(otherwise) != 0:
        return None
    for axis in order[:2]:
        if _leaves_a_point(scope, mask, (axis,)) and (scores := _scores(scope, weights, mask, axis)):
            return along("softmax", apply("where", mask, scores, MINUS_INFINITY), axis)
    return None


def _scores(scope: Scope, weights: Node, mask: Node, axis: Axis) -> Node | None:
    same = scope.numbering.same
    kernel = scope.find(weights, ("softmax",))
    if isinstance(kernel, Kernel) and kernel.result == (axis,):
        (operand,) = kernel.operands
        masked = scope.arguments(rename(operand.value, {operand.core[0]: axis}), "where")
        return (
            masked[1]
            if masked and same(masked[0], mask) and number(masked[2]) == MINUS_INFINITY.value
            else None
        )
    parts = scope.arguments(exponent(scope, weights) or weights, "add")
    if len(parts) == 2 and exponent(scope, weights):
        return parts[0] if same(parts[1], negative(Reduce("logsumexp", parts[0], (axis,), mask))) else None
    return None


def _leaves_a_point(scope: Scope, mask: Node, axes: tuple[Axis, ...]) -> bool:
    order = lag(scope, mask)
    if order is None or len(axes) != 1 or order[2] > 0:
        return False
    return axes[0] is order[0] or (axes[0] is order[1] and same_length(scope, *order[:2]))
