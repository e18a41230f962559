"""A loop's axis is left only in its items: statements that open its body, with what a step is handed.

    for t: h = tanh(x[t] + h / (t + 1))      ->      for t: x_t = x[t]; n = t + 1; h = tanh(x_t + h / n)

An item is the step's element of an array from outside the loop, or the counter. The rest of the body is then
ordinary code, to which a position is one more integer.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from translator.ir.blocks import Block, If, Scan, Step, While
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Delta,
    Derivative,
    Kernel,
    Node,
    Position,
    Program,
    Read,
    Statement,
    Take,
)
from translator.ir.rebuild import fresh, rename, with_children
from translator.ir.steps import assigned, changed, names_read, with_blocks, with_roots
from translator.ir.walk import children
from translator.optimize.blocks.naming import NewNames
from translator.optimize.numbering import Numbering


def with_items(program: Program) -> Program:
    names = NewNames(program)

    def visit(block: Block) -> Block:
        steps = [itemised(step, names) if isinstance(step, Scan) else step for step in block]
        return tuple(with_blocks(step, visit) for step in steps)

    return replace(program, statements=visit(_with_own_axes(program.statements)))


def items_of(scan: Scan) -> list[Statement]:
    return [step for step in scan.body if isinstance(step, Statement) and scan.axis in step.value.free]


def offset_of(node: Node, axis: Axis) -> int | None:
    """c, if the node is the position along the axis plus a whole number c."""
    if isinstance(node, Position):
        return 0 if node.axis is axis else None
    if not isinstance(node, Apply) or node.function != "add" or node.free != (axis,):
        return None
    offsets = [offset_of(term, axis) if term.free else _whole_number(term) for term in node.arguments]
    if None in offsets or sum(bool(term.free) for term in node.arguments) > 1:
        return None
    return sum(offset or 0 for offset in offsets)


def _whole_number(node: Node) -> int | None:
    if isinstance(node, Apply) and node.function == "neg":
        number = _whole_number(node.arguments[0])
        return None if number is None else -number
    return node.value if isinstance(node, Const) and isinstance(node.value, int) else None


def _plus(node: Node, number: int) -> Node:
    return Apply("add", (node, Const(number))) if number else node


def _with_own_axes(block: Block) -> Block:
    """Each loop gets an axis that nothing in it sums over or is stored along."""
    steps = [with_blocks(step, _with_own_axes) for step in block]
    return tuple(_with_own_axis(step) if isinstance(step, Scan) else step for step in steps)


def _with_own_axis(scan: Scan) -> Scan:
    axis = fresh(scan.axis)

    def moved(root: Node, stored_along: tuple[Axis, ...]) -> Node:
        return root if scan.axis in stored_along else rename(root, {scan.axis: axis})

    carries = tuple(replace(carry, update=moved(carry.update, carry.axes)) for carry in scan.carries)
    return replace(scan, axis=axis, body=changed(scan.body, moved), carries=carries)


def itemised(scan: Scan, names: NewNames) -> Scan:
    """The loop with its items first. Its axis must be its own."""
    pinning = _Pinning(scan, names)
    pinned = pinning.scan()
    if len(pinning.offsets) == 1 and pinning.first not in pinning.offsets:
        # The text counts from 1, say, and so will the code.
        pinned = pinning.counting_from(min(pinning.offsets))
    return pinned


class _Pinning:
    def __init__(self, scan: Scan, names: NewNames) -> None:
        self.first = 0
        self.offsets: set[int] = set()
        self._scan = scan
        self._axis = scan.axis
        self._names = names
        self._inside = set(assigned((scan,)))
        self._numbering = Numbering({})
        self._counter = ""
        self._items: dict[Hashable, Statement] = {}
        self._done: dict[tuple[Node, bool], Node] = {}
        self._rest = tuple(step for step in scan.body if not self._adopts(step))

    def counting_from(self, first: int) -> Scan:
        self.first = first
        self._done.clear()
        return self.scan()

    def scan(self) -> Scan:
        body = self._block(self._rest, guarded=False)
        carries = tuple(replace(c, update=self._pinned(c.update, False)) for c in self._scan.carries)
        counter = (
            [Statement(self._counter, (), _plus(Position(self._axis), self.first))] if self._counter else []
        )
        return replace(self._scan, body=(*counter, *self._items.values(), *body), carries=carries)

    def _adopts(self, step: Step) -> bool:
        """Whether the statement is an item as it stands, which then keeps its name."""
        if not isinstance(step, Statement) or self._axis not in step.value.free:
            return False
        offset = offset_of(step.value, self._axis)
        if offset is not None and not step.axes and not self._counter:
            self._counter, self.first = step.name, offset
            self.offsets.add(offset)
            return True
        element = self._element(step.value, guarded=False)
        if element is None or element[0] in self._items or element[1] != step.axes:
            return False
        self._items[element[0]] = step
        return True

    def _block(self, block: Block, guarded: bool) -> Block:
        return tuple(self._step(step, guarded or isinstance(step, If | While)) for step in block)

    def _step(self, step: Step, guarded: bool) -> Step:
        step = with_blocks(step, lambda inner: self._block(inner, guarded))
        return with_roots(step, lambda root, _: self._pinned(root, guarded))

    def _element(self, node: Node, guarded: bool) -> tuple[Hashable, tuple[Axis, ...]] | None:
        """If the node could be an item: what identifies it, and its other axes.

        Under a condition, a shifted position may be out of bounds at the steps that do not read it.
        """
        read, axis, position = node, self._axis, None
        if isinstance(node, Take) and node.position.free == (self._axis,) and not names_read(node.position):
            if self._axis in node.operand.free or (guarded and not node.clamp):
                return None
            read, axis = node.operand, node.axis
            position = self._numbering.value(node.position).number, node.clamp
        if not isinstance(read, Read) or read.name in self._inside or axis not in read.axes:
            return None
        places = tuple(other is axis for other in read.axes)
        return (read.name, places, position), tuple(other for other in read.axes if other is not axis)

    def _item(self, node: Node, key: Hashable, axes: tuple[Axis, ...]) -> Read:
        if key not in self._items:
            read = node.operand if isinstance(node, Take) else node
            assert isinstance(read, Read)
            along = node.axis if isinstance(node, Take) else self._axis
            whole = Read(read.name, tuple(axis if axis is along else fresh(axis) for axis in read.axes))
            own = tuple(axis for axis in whole.axes if axis is not along)
            value = replace(node, operand=whole) if isinstance(node, Take) else whole
            offset = offset_of(node.position, self._axis) if isinstance(node, Take) else 0
            self._items[key] = Statement(self._item_name(read.name, offset), own, value)
        return Read(self._items[key].name, axes)

    def _item_name(self, array: str, offset: int | None) -> str:
        shift = f"{'p' if offset > 0 else 'm'}{abs(offset)}" if offset else ""
        return self._names.first_free(f"{array.rstrip('_')}_{self._axis.name}{shift}")

    def _position(self, offset: int) -> Node:
        self._counter = self._counter or self._names.first_free(self._axis.name, "step")
        self.offsets.add(offset)
        return _plus(Read(self._counter), offset - self.first)

    def _pinned(self, node: Node, guarded: bool) -> Node:
        if self._axis not in node.free:
            return node
        if (node, guarded) not in self._done:
            self._done[node, guarded] = self._without_the_axis(node, guarded)
        return self._done[node, guarded]

    def _without_the_axis(self, node: Node, guarded: bool) -> Node:
        if (offset := offset_of(node, self._axis)) is not None:
            return self._position(offset)
        if element := self._element(node, guarded):
            return self._item(node, *element)
        if isinstance(node, Delta):
            other = node.row if node.column is self._axis else node.column
            return Apply("indicator", (Apply("eq", (Position(other), self._position(0))),))
        if self._axis in _own_axes(node):
            whole = fresh(self._axis)
            return Take(rename(node, {self._axis: whole}), whole, self._position(0))
        return with_children(node, [self._pinned(child, guarded) for child in children(node)])


def _own_axes(node: Node) -> tuple[Axis, ...]:
    """The axes that a node has of itself, and not from its children."""
    if isinstance(node, Read | Derivative):
        return node.axes
    return node.result if isinstance(node, Kernel | Call) else ()
