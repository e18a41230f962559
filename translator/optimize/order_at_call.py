"""Where the cheaper bracketing of three matrices depends on their sizes, the call decides."""

from __future__ import annotations

from translator.ir.nodes import Axis, Contract, Kernel, Node, Operand
from translator.optimize.algebra import apply
from translator.optimize.integers import Polynomial, length
from translator.optimize.order import rotations
from translator.optimize.scope import Scope, head

# A matrix that comes from one of these has been placed on purpose, or already has a choice inside.
_SETTLED = frozenset({"Contract", "choose", "softmax", "solve", "attention", "causal_attention"})


def order_at_call(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Contract)
    if len(node.factors) != 2 or len(node.axes) != 1:
        return None
    inner, other = node.factors
    if not isinstance(inner, Contract) or inner in scope.shared or len(inner.axes) != 1:
        return None
    if any(len(part.free) != 2 or head(part) in _SETTLED for part in (*inner.factors, other)):
        return None
    for apart, pair, _ in rotations(node, inner, other):
        if isinstance(pair, Contract) and len(pair.free) == 2 and scope.batched(pair) == scope.batched(inner):
            rotated = Contract((apart, pair), tuple(axis for axis in pair.free if axis not in node.free))
            return _cheaper(scope, rotated, node) if len(rotated.axes) == 1 else None
    return None


def _cheaper(scope: Scope, rotated: Contract, written: Contract) -> Node | None:
    costs = _cost(scope, rotated), _cost(scope, written)
    if costs[0] is None or costs[1] is None:
        return None
    saving = (costs[1] - costs[0]).without_common_factor()
    gained = Polynomial({atoms: value for atoms, value in saving.terms.items() if value > 0})
    lost = gained - saving
    if not gained.terms or saving.constant is not None:
        return None
    if not lost.terms:
        return rotated
    condition = apply("lt", lost.factored(), gained.factored())
    return Kernel("choose", (Operand(condition), Operand(rotated), Operand(written)))


def _cost(scope: Scope, chain: Contract) -> Polynomial | None:
    cost = Polynomial({})
    for step in (chain, *(factor for factor in chain.factors if isinstance(factor, Contract))):
        axes: tuple[Axis, ...] = step.free + step.axes
        if any(axis.size is None for axis in axes):
            return None
        points = Polynomial({(): 1})
        for axis in axes:
            points *= length(scope, axis)
        cost += points
    return cost
