r"""Sums of exponentials with weights, as in a mixture, stay in the log domain.

    \log \sum_k w_k e^{a_k}    becomes    m + \log \sum_k w_k e^{a_k - m},  with m the largest a_k

The weights may be 0 or negative, so they cannot join the exponent as logarithms.
"""

from __future__ import annotations

from typing import NamedTuple

from translator.ir.nodes import Axis, Contract, Kernel, Node, Operand, Reduce
from translator.ir.rebuild import rename
from translator.optimize.algebra import (
    MINUS_INFINITY,
    Product,
    Sum,
    apply,
    as_sum,
    count,
    factors,
    negative,
    total,
    without,
)
from translator.optimize.exponentials import as_exponential
from translator.optimize.finiteness import is_finite
from translator.optimize.integers import same_length
from translator.optimize.scope import Scope


class _Mixture(NamedTuple):
    """The sum over `axes` of `weights` times the exponential of `power`."""

    power: Node
    weights: Product
    axes: tuple[Axis, ...]

    def kernel(self, name: str, result: tuple[Axis, ...] = ()) -> Kernel:
        return Kernel(name, (Operand(self.power, self.axes), Operand(self.weights.node(), self.axes)), result)

    def is_a_matrix_product(self) -> bool:
        """Whether the weights have axes of their own, so that the terms are never all stored."""
        return not set(self.weights.node().free) <= set(self.power.free)


def _mixture(scope: Scope, node: Node) -> _Mixture | None:
    found = as_sum(scope, node) or _mean_as_sum(scope, node)
    parts = found and as_exponential(scope, factors(scope, *found.factors))
    if found is None or parts is None or not found.axes or not set(found.axes) <= set(parts[0].free):
        return None
    power, weights = parts
    if found.mask is None:
        return _Mixture(power, weights, found.axes)
    # A running sum is better off as a scan, and a weight of 0 does not silence an infinity.
    if not set(found.mask.free) <= set(power.free) or not is_finite(scope, weights.node()):
        return None
    return _Mixture(apply("where", found.mask, power, MINUS_INFINITY), weights, found.axes)


def _mean_as_sum(scope: Scope, node: Node) -> Sum | None:
    mean = scope.find(node, ("mean",))
    points = count(mean.axes) if isinstance(mean, Reduce) and mean.mask is None else None
    return (
        Sum((apply("div", mean.operand, points),), mean.axes) if isinstance(mean, Reduce) and points else None
    )


def log_of_mixture(scope: Scope, node: Node) -> Node | None:
    """The logarithm of a weighted sum of exponentials, or of one of them over that sum."""
    if share := scope.kernel(node, "weighted_softmax"):
        own = rename(share.operands[0].value, dict(zip(share.operands[0].core, share.result, strict=True)))
        return total([own, negative(Kernel("weighted_logsumexp", share.operands))])
    mixture = _mixture(scope, node)
    if mixture is None:
        return None
    if set(mixture.axes).isdisjoint(mixture.weights.node().free):
        logarithm = [apply("log", mixture.weights.node())] if any(mixture.weights) else []
        return total([Reduce("logsumexp", mixture.power, mixture.axes), *logarithm])
    if not mixture.is_a_matrix_product():
        return mixture.kernel("weighted_logsumexp")
    peak = Kernel("peak", (Operand(mixture.power, mixture.axes),))
    shifted = apply("exp", total([mixture.power, negative(peak)]))
    return total([apply("log", Contract((mixture.weights.node(), shifted), mixture.axes)), peak])


def weighted_softmax(node: Node, scope: Scope) -> Node | None:
    """One of the terms, or another sum of them, over a weighted sum of exponentials."""
    whole = factors(scope, node)
    for denominator in whole.below:
        mixture = _mixture(scope, denominator)
        if mixture is None or mixture.is_a_matrix_product() or len(mixture.axes) != 1:
            continue
        rest = whole._replace(below=without(whole.below, denominator))
        if value := _share(scope, rest, mixture):
            return value
        for numerator in rest.above:
            found = as_sum(scope, numerator)
            if found is None or found.mask is not None or set(found.axes) & set(denominator.free):
                continue
            if terms := _share(scope, factors(scope, *found.factors), mixture):
                mean = Contract((terms,), found.axes)
                return rest._replace(above=without(rest.above, numerator)).times(mean)
    return None


def _share(scope: Scope, whole: Product, mixture: _Mixture) -> Node | None:
    """The product over the mixture, if its exponential is that of the mixture's terms."""
    parts = as_exponential(scope, whole)
    if parts is None:
        return None
    (axis,), (power, rest) = mixture.axes, parts
    others = mixture.kernel("weighted_logsumexp").free
    for own in [own for own in power.free if own not in others and same_length(scope, own, axis)]:
        if scope.numbering.same(power, rename(mixture.power, {axis: own})):
            return rest.times(mixture.kernel("weighted_softmax", (own,)))
    return None
