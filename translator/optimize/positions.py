"""Arithmetic on positions loses what cancels, such as the ones of a formula that counts from 1.

(i + 1) - (j + 1)    becomes    i - j
"""

from __future__ import annotations

from itertools import islice

from translator.ir.nodes import Node
from translator.ir.walk import walk
from translator.optimize.integers import polynomial
from translator.optimize.scope import Scope, head

_ARITHMETIC = frozenset({"add", "neg", "Const", "Size", "Position"})
_MAX_NODES = 32


def positions(node: Node, scope: Scope) -> Node | None:
    parts = list(islice(walk(node), _MAX_NODES))
    if not node.free or len(parts) == _MAX_NODES or not all(head(part) in _ARITHMETIC for part in parts):
        return None
    if scope.dtypes.of(node) != "integer":
        return None
    shorter = polynomial(scope, node).node()
    is_shorter = len(list(walk(shorter))) < len(parts) - 1
    return shorter if is_shorter and set(shorter.free) == set(node.free) else None
