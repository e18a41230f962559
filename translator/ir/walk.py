"""Traversal of nodes."""

from __future__ import annotations

from collections.abc import Iterator

from translator.ir.nodes import (
    Apply,
    Call,
    Const,
    Contract,
    Derivative,
    Integral,
    Kernel,
    Node,
    Read,
    Reduce,
    Series,
    Take,
)

_LEAVES = (Read, Const)  # the commonest


def head(node: Node) -> str:
    """What a node does: its function, kernel or reduction, or else its class."""
    if isinstance(node, Apply):
        return node.function
    if isinstance(node, Kernel):
        return node.name
    return node.reduction if isinstance(node, Reduce) else type(node).__name__


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Apply):
        return node.arguments
    if isinstance(node, _LEAVES):
        return ()
    if isinstance(node, Contract):
        return node.factors
    if isinstance(node, Take):
        return (node.operand, node.position)
    if isinstance(node, Reduce):
        return (node.operand,) if node.mask is None else (node.operand, node.mask)
    if isinstance(node, (Kernel, Call)):
        return tuple(operand.value for operand in node.operands)
    if isinstance(node, Derivative):
        return (node.operand, Read(node.variable, node.axes))
    if isinstance(node, Integral):
        return (node.operand, node.low, node.high)
    if isinstance(node, Series):
        return (node.operand, node.low)
    return ()


def walk(*roots: Node) -> Iterator[Node]:
    """Each distinct node once, parents first, left to right. Axes' sizes are not entered."""
    seen: set[Node] = set()
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            yield node
            pending.extend(reversed(children(node)))
