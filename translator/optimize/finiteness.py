"""Which values are safe to compute where a mask or a condition would have hidden them."""

from __future__ import annotations

from translator.ir.functions import FUNCTIONS
from translator.ir.nodes import Apply, Const, Node, Read
from translator.ir.walk import children
from translator.optimize.algebra import is_plain_number
from translator.optimize.scope import Scope, head

_MAX_NODES = 100
_FINITE = frozenset(
    {
        "Contract",
        "Take",
        "Call",
        "Size",
        "Position",
        "Delta",
        "softmax",
        "concatenate",
        "mean",
        "squared_distances",
    }
)


def is_finite(scope: Scope, node: Node) -> bool:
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
