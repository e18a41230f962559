"""The variables of integrals and series."""

from __future__ import annotations

from translator.ir.nodes import Dummy, Integral, Node, Series
from translator.ir.rebuild import bottom_up, fresh, rename
from translator.ir.walk import children


class Dummies:
    """The dummies that each node depends on. One that depends on any cannot leave its integral."""

    def __init__(self) -> None:
        self._known: dict[Node, frozenset[Dummy]] = {}

    def of(self, node: Node) -> frozenset[Dummy]:
        if node not in self._known:
            found = frozenset([node] if isinstance(node, Dummy) else []).union(*map(self.of, children(node)))
            self._known[node] = found - {node.variable} if isinstance(node, Integral | Series) else found
        return self._known[node]


def with_dummy_at(operand: Node, dummy: Dummy, value: Node) -> Node:
    """The value's axes go in under other names, so that no sum inside the operand captures them."""
    apart = {axis: fresh(axis) for axis in value.free}
    stand_in = rename(value, apart)
    filled = bottom_up(operand, lambda node: stand_in if node is dummy else node)
    return rename(filled, {new: old for old, new in apart.items()})
