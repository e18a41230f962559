"""Within a loop, its axis is one position. A derivative must neither sum along it nor rename it.

x[t, d]   ->   Take(x[u, d], u, step)   and back
"""

from __future__ import annotations

from collections.abc import Sequence

from translator.ir.nodes import Axis, Call, Delta, Input, Kernel, Node, Position, Read, Take
from translator.ir.rebuild import bottom_up, fresh, rename


class Steps:
    def __init__(self, loops: Sequence[Axis]) -> None:
        self._reads = {axis: Read(f"step {n}") for n, axis in enumerate(loops)}
        self.inputs = [Input(read.name, "data", dtype="integer") for read in self._reads.values()]

    def pinned(self, node: Node, loops: Sequence[Axis]) -> Node:
        for axis in [axis for axis in loops if axis in node.free]:
            node = _pinned(node, axis, self._reads[axis])
        return node

    def released(self, node: Node) -> Node:
        for axis, step in self._reads.items():
            node = _released(node, axis, step)
        return node


def _pinned(root: Node, axis: Axis, step: Read) -> Node:
    own = fresh(axis)

    def change(node: Node) -> Node:
        if isinstance(node, Position):
            return step if node.axis is own else node
        lies_along = node.result if isinstance(node, Kernel | Call) else node.free
        is_stored = isinstance(node, Read | Delta | Kernel | Call) and own in lies_along
        return Take(node, own, step) if is_stored else node

    return bottom_up(rename(root, {axis: own}), change)


def _released(root: Node, axis: Axis, step: Read) -> Node:
    own = fresh(axis)
    position = Position(own)

    def change(node: Node) -> Node:
        if isinstance(node, Take) and node.position is position and node.axis.size is axis.size:
            return rename(node.operand, {node.axis: own})
        return position if isinstance(node, Read) and node.name == step.name else node

    return rename(bottom_up(root, change), {own: axis})
