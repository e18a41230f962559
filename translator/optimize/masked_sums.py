"""A masked sum of products becomes a contraction with masked weights, with no axis more than it needs."""

from __future__ import annotations

from translator.ir.functions import FUNCTIONS
from translator.ir.nodes import Apply, Const, Contract, Node, Read, Reduce
from translator.ir.walk import children
from translator.optimize.algebra import ZERO, Product, apply, factors, is_plain_number
from translator.optimize.costs import span
from translator.optimize.scope import Scope, head

_MAX_NODES = 100
_FINITE = frozenset(
    {"Contract", "Take", "Call", "Size", "Position", "Delta", "softmax", "concatenate", "mean"}
)


def masked_sums(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Reduce)
    mask = node.mask
    # A mask that only picks terms, as in "over i with p_i > 0", is there to keep bad values out.
    if mask is None or all(axis in node.axes for axis in mask.free):
        return None
    above, below, negated = factors(scope, node.operand, sole=True)
    # A weight of 0 does not silence an infinity, so whatever may hold one stays behind the mask.
    bare = [part for part in above if not set(mask.free) <= set(part.free) and _is_finite(scope, part)]
    guarded = Product([part for part in above if part not in bare], below, negated)
    weights = apply("where", mask, guarded.node(), ZERO) if any(guarded) else apply("indicator", mask)
    if span(scope, weights) == span(scope, weights, *bare):
        return None
    value = Contract((weights, *bare), node.axes)
    return (
        value
        if node.reduction == "sum"
        else apply("div", value, Contract((apply("indicator", mask),), node.axes))
    )


def _is_finite(scope: Scope, node: Node) -> bool:
    """Whether finite inputs surely give a finite value."""
    pending = [node]
    for _ in range(_MAX_NODES):
        if not pending:
            return True
        part = pending.pop()
        if isinstance(part, Read):
            pending += [scope.statements[part.name].value] if part.name in scope.statements else []
        elif _keeps_finite(scope, part):
            pending += children(part)
        else:
            return False
    return False


def _keeps_finite(scope: Scope, node: Node) -> bool:
    if isinstance(node, Const):
        return abs(node.value) < float("inf")
    if not isinstance(node, Apply):
        return head(node) in _FINITE
    last = node.arguments[-1]
    if node.function == "pow":
        return isinstance(last, Const) and last.value in range(5)
    return (
        is_plain_number(scope, last if node.function == "div" else node) or not FUNCTIONS[node.function].safe
    )
