"""A masked sum of products becomes a contraction with masked weights, with no axis more than it needs."""

from __future__ import annotations

from translator.ir.nodes import Contract, Node, Reduce
from translator.optimize.algebra import ZERO, Product, apply, factors
from translator.optimize.costs import span
from translator.optimize.finiteness import is_finite
from translator.optimize.pairing import paired
from translator.optimize.scope import Scope


def masked_sums(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Reduce)
    mask = node.mask
    # A mask that only picks terms, as in "over i with p_i > 0", is there to keep bad values out.
    if mask is None or all(axis in node.axes for axis in mask.free):
        return None
    above, below, negated = factors(scope, node.operand, sole=True)
    # A weight of 0 does not silence an infinity, so whatever may hold one stays behind the mask.
    bare = [part for part in above if not set(mask.free) <= set(part.free) and is_finite(scope, part)]
    guarded = Product([part for part in above if part not in bare], below, negated)
    weights = apply("where", mask, guarded.node(), ZERO) if any(guarded) else apply("indicator", mask)
    if span(scope, weights) == span(scope, weights, *bare):
        return None
    value = paired(scope, (weights, *bare), node.axes) or Contract((weights, *bare), node.axes)
    return (
        value
        if node.reduction == "sum"
        else apply("div", value, Contract((apply("indicator", mask),), node.axes))
    )
