"""What the nodes of a loop's body become if they are computed before it, for all its steps at once.

    for t: x_t = x[t]; z = W x_t; h = tanh(z + U h)          z is (W x)[t], and h can only be had in the loop

A value for every step takes memory, so it must be no larger than an array that exists for every step anyway.
"""

from __future__ import annotations

from typing import NamedTuple

from translator.ir.blocks import Scan, While
from translator.ir.nodes import Axis, Call, Derivative, Input, Kernel, Node, Read, Statement, Take
from translator.ir.rebuild import with_children
from translator.ir.steps import assigned, written_out
from translator.ir.variables import Variables
from translator.ir.walk import children
from translator.optimize.blocks.items import items_of, offset_of


class _Extent(NamedTuple):
    """How large an array is, for one step."""

    batched: bool
    rank: int

    def holds(self, other: _Extent) -> bool:
        return self.batched >= other.batched and self.rank >= other.rank


class _Facts(NamedTuple):
    """The inputs that a node comes from, and the extents of the sequences and other arrays that it reads."""

    sources: frozenset[Input] = frozenset()
    sequences: frozenset[_Extent] = frozenset()
    arrays: frozenset[_Extent] = frozenset()


class Outside:
    """With `unlimited`, values of any size move, and so do calls of supplied functions."""

    def __init__(self, loop: Scan | While, variables: Variables, *, unlimited: bool = False) -> None:
        self.axis = loop.axis if isinstance(loop, Scan) else Axis("", None)
        self._variables = variables
        self._unlimited = unlimited
        self._inside = set(assigned((loop,)))
        self._definitions: dict[str, Statement] = {}
        self._moved: dict[Node, Node | None] = {}
        self._facts: dict[Node, _Facts] = {}
        self._stored: list[_Extent] = []
        if isinstance(loop, Scan):
            self._stored = [self._extent_of(variables.read(one.source)) for one in loop.collected]
            for item in items_of(loop):
                self.define(item)

    def define(self, statement: Statement) -> None:
        """A name of the body has this value outside."""
        self._definitions[statement.name] = statement

    def make_room(self, name: str) -> None:
        """Values as large as this variable may be kept for every step."""
        self._stored.append(self._extent_of(self._variables.read(name)))

    def release(self, name: str) -> None:
        """The name is now assigned before the loop."""
        self._inside.discard(name)

    def of(self, node: Node) -> Node | None:
        """The node outside the loop, if it can be there. What changed by step varies along the axis."""
        if node not in self._moved:
            self._moved[node] = self._outside(node)
        return self._moved[node]

    def fits(self, node: Node) -> bool:
        """Whether there is room for this node, which is outside, at every step."""
        if self._unlimited or self.axis not in node.free:
            return True
        sequences = self._facts_of(node).sequences
        vectors = [_Extent(True, 1)] if any(extent.batched for extent in sequences) else []
        extent = self._extent_of(node)
        return any(room.holds(extent) for room in (_Extent(False, 0), *sequences, *vectors, *self._stored))

    def saves_work(self, node: Node) -> bool:
        """Whether this node, which is outside, works on arrays. Positions and numbers are best left."""
        facts = self._facts_of(node)
        if self.axis in node.free:
            return bool(facts.sequences)
        # An outer product or a diagonal matrix may never need to be built.
        return any(extent.rank >= len(node.free) and any(extent) for extent in facts.arrays)

    def sources(self, node: Node) -> frozenset[Input]:
        return self._facts_of(node).sources

    def is_loose(self, node: Node) -> bool:
        """Whether the node broadcasts as it comes, so that an axis of steps would have no place in it."""
        data = [given for given in self.sources(node) if given.batched]
        return bool(data) and not node.free and all(given.loose for given in data)

    def _outside(self, node: Node) -> Node | None:
        if isinstance(node, Read) and node.name in self._inside:
            definition = self._definitions.get(node.name)
            return written_out(node, definition) if definition else None
        if isinstance(node, Derivative) or (isinstance(node, Call) and not self._unlimited):
            return None
        parts = [part for part in map(self.of, children(node)) if part is not None]
        if len(parts) < len(children(node)):
            return None
        moved = node if tuple(parts) == children(node) else with_children(node, parts)
        return moved if self._is_sound(moved) and self.fits(moved) else None

    def _is_sound(self, node: Node) -> bool:
        if self.axis not in node.free:  # With no steps, the element that it reads need not exist.
            return self._unlimited or not isinstance(node, Take) or node.clamp or bool(node.position.free)
        if isinstance(node, Kernel) and node.name != "stack":
            settings = [one.value for one in node.operands if not one.core and self.axis in one.value.free]
            if node.name == "matrix_power":
                return all(offset_of(setting, self.axis) is not None for setting in settings)
            if settings and node.name != "choose":
                return False
        return isinstance(node, Call) or not any(map(self.is_loose, children(node)))

    def _extent_of(self, node: Node) -> _Extent:
        batched = any(given.batched for given in self.sources(node))
        return _Extent(batched, sum(axis is not self.axis for axis in node.free))

    def _facts_of(self, node: Node) -> _Facts:
        if node not in self._facts:
            self._facts[node] = self._worked_out(node)
        return self._facts[node]

    def _worked_out(self, node: Node) -> _Facts:
        if isinstance(node, Read):
            sources = frozenset(self._variables.sources(node))
            extent = _Extent(any(given.batched for given in sources), len(set(node.free) - {self.axis}))
            if self.axis in node.free:
                return _Facts(sources, sequences=frozenset([extent]))
            return _Facts(sources, arrays=frozenset([extent]))
        parts = [self._facts_of(child) for child in children(node)]
        facts = _Facts(*(frozenset().union(*group) for group in zip(*parts, strict=True)))
        if isinstance(node, Take) and isinstance(node.operand, Read) and self.axis in node.position.free:
            position = self._facts_of(node.position)
            if not position.sequences:  # x[t + 1] is a sequence, where E[y[t]] is not.
                (array,) = parts[0].arrays | parts[0].sequences
                return facts._replace(sequences=frozenset([array._replace(rank=len(node.free) - 1)]))
        return facts
