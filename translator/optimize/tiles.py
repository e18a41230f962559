r"""A temporary that has more axes than anything it is made from, and is only reduced, is done in tiles.

    e_{ij} = \sum_k v_k \tanh(a_{ik} + b_{jk})

needs n × m × k numbers at once. For a few values of i at a time it needs little, and stays in the cache.
"""

from __future__ import annotations

from translator.ir.functions import FUNCTIONS
from translator.ir.nodes import Apply, Contract, Kernel, Node, Operand, Position
from translator.ir.rebuild import with_children
from translator.ir.walk import children
from translator.optimize.costs import elements, is_worth_avoiding, span
from translator.optimize.scope import Scope

REDUCTIONS = ("Contract", "sum", "mean", "prod", "max", "min", "argmax", "argmin", "logsumexp", "vector_norm")
_FEWEST_AXES = 3
_MAX_DEPTH = 12


def tiles(node: Node, scope: Scope) -> Node | None:
    temporary = max(children(node), key=lambda child: len(child.free))
    rank = len(temporary.free)
    rows = [axis for axis in temporary.free if axis in node.free]
    if isinstance(node, Contract) and not rows and rank >= _FEWEST_AXES and temporary.free[0] in node.axes:
        first = temporary.free[0]
        inner = tiles(Contract(node.factors, tuple([axis for axis in node.axes if axis is not first])), scope)
        return inner and Contract((inner,), (first,))
    if rank < _FEWEST_AXES or len(node.free) >= rank or not rows or scope.dummies.of(node):
        return None
    if isinstance(node, Kernel) and any(axis in operand.core for operand in node.operands for axis in rows):
        return None
    parts = [_written_out(scope, child, rank, _MAX_DEPTH) for child in children(node)]
    if None in parts or not is_worth_avoiding(scope, span(scope, temporary)):
        return None
    row = max(rows, key=lambda axis: elements(scope, frozenset([axis])))
    whole = with_children(node, [part for part in parts if part])
    return Kernel("tiled", (Operand(whole), Operand(Position(row))))


def _written_out(scope: Scope, node: Node, rank: int, depth: int) -> Node | None:
    """The node as arithmetic on smaller arrays. None if an array of this rank exists anyway."""
    if len(node.free) < rank:
        return node
    found = scope.find(node, FUNCTIONS, sole=not isinstance(node, Apply)) if depth else None
    if not isinstance(found, Apply):
        return None
    parts = [_written_out(scope, argument, rank, depth - 1) for argument in found.arguments]
    if None in parts:
        return None
    return scope.numbering.representative(Apply(found.function, tuple([part for part in parts if part])))
