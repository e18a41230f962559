"""What can be computed for a sample that has no use for it, without a NaN, a warning or an error."""

from __future__ import annotations

from translator.ir.blocks import Block, Draw
from translator.ir.functions import FUNCTIONS
from translator.ir.nodes import (
    Apply,
    Const,
    Contract,
    Delta,
    Kernel,
    Node,
    Position,
    Read,
    Reduce,
    Size,
    Statement,
    Take,
)
from translator.ir.steps import all_nodes, names_read
from translator.ir.walk import walk

_ALWAYS = Const | Size | Position | Delta | Read | Contract | Reduce
_TOTAL_KERNELS = frozenset(
    {"softmax", "log_softmax", "cumsum", "trace", "diag", "concatenate", "stack", "flatten"}
)


def is_harmless(block: Block) -> bool:
    return all(isinstance(step, Statement | Draw) for step in block) and all(map(_is_total, all_nodes(block)))


def is_harmless_value(node: Node) -> bool:
    return all(map(_is_total, walk(node)))


def can_be_masked(node: Node) -> bool:
    """Whether a `where` around the node is enough: back ends give its functions safe arguments."""
    return all(isinstance(part, Apply) or _is_total(part) for part in walk(node))


def _is_total(node: Node) -> bool:
    """Whether the node itself has a finite value and gradient wherever its children have."""
    if isinstance(node, Take):
        return node.clamp or (
            isinstance(node.position, Position) and node.position.axis.size is node.axis.size
        )
    if isinstance(node, Kernel):
        return node.name in _TOTAL_KERNELS
    if not isinstance(node, Apply):
        return isinstance(node, _ALWAYS)
    last = node.arguments[-1]
    if node.function == "pow":
        return isinstance(last, Const) and last.value in range(1, 9)
    if node.function == "div":
        return not last.free and not names_read(last)
    return not FUNCTIONS[node.function].safe
