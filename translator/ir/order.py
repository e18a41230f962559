"""The order in which a node's axes would best be stored."""

from __future__ import annotations

from translator.ir.nodes import Apply, Axis, Node


def widest_operand(node: Node) -> Node:
    while len(node.free) > 1 and isinstance(node, Apply):
        node = max(node.arguments, key=lambda argument: len(argument.free))
    return node


def natural_order(node: Node) -> tuple[Axis, ...]:
    """The node's axes, in the order in which its widest operand has them."""
    widest = widest_operand(node)
    if len(widest.free) < 2:
        return node.free
    return (*[axis for axis in node.free if axis not in widest.free], *widest.free)
