"""Small changes to element-wise nodes that a person would make while typing them."""

from __future__ import annotations

from translator.ir.nodes import Apply, Const, Contract, Kernel, Node, Position
from translator.ir.usage import COMPARISONS


def is_euclidean(norm: Kernel) -> bool:
    return norm.name == "frobenius_norm" or (norm.name == "vector_norm" and _is(norm.operands[1].value, 2))


def tidied(node: Apply) -> Node | None:
    if len(node.arguments) != 2:
        return None
    left, right = node.arguments
    if node.function == "div" and isinstance(left, Const) and abs(left.value) < 10 and _is(right, 2):
        return Const(left.value / 2)
    if node.function == "maximum" and (_is(left, 0) or _is(right, 0)) and node.free:
        return Apply("relu", (right if _is(left, 0) else left,))
    if node.function == "mul" and _is(left, 1) and isinstance(right, Apply | Contract):
        return right
    # Squaring a root would lose the gradient at zero.
    if node.function == "pow" and isinstance(left, Kernel) and is_euclidean(left) and _is(right, 2):
        return Contract((Apply("pow", (left.operands[0].value, right)),), left.operands[0].core)
    if node.function in COMPARISONS:
        return _without_common_offset(node.function, left, right)
    return None


def _without_common_offset(comparison: str, left: Node, right: Node) -> Node | None:
    """Formulas count from 1, so both sides of a comparison of positions often carry a `+ 1`."""
    (first, before), (second, after) = _offset(left), _offset(right)
    if not before or not isinstance(first, Position) or not isinstance(second, Position):
        return None
    moved = Apply("add", (second, Const(after - before))) if after != before else second
    return Apply(comparison, (first, moved))


def _offset(node: Node) -> tuple[Node, int]:
    total = 0
    while isinstance(node, Apply) and node.function == "add" and len(node.arguments) == 2:
        inner, constant = node.arguments
        if not isinstance(constant, Const) or not isinstance(constant.value, int):
            break
        node, total = inner, total + constant.value
    return node, total


def _is(node: Node, value: int) -> bool:
    return isinstance(node, Const) and node.value == value
