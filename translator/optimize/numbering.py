"""Value numbering: which nodes compute the same array, whatever their axes are called."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Delta,
    Dummy,
    Integral,
    Kernel,
    Node,
    Position,
    Pullback,
    Read,
    Reduce,
    Series,
    Size,
    Statement,
    Take,
)
from translator.ir.walk import children

_COMMUTATIVE = frozenset({"add", "mul"})


class Value(NamedTuple):
    """The array with this number, read along these axes. Nodes with equal Values are equal."""

    number: int
    axes: tuple[Axis, ...]


class Numbering:
    """Sees through statements, the order of operands and the names of axes."""

    def __init__(self, statements: Mapping[str, Statement]) -> None:
        self._statements = statements
        self._numbers: dict[Hashable, int] = {}
        self._values: dict[Node, Value] = {}
        self._representatives: dict[Value, Node] = {}
        # In program order, so that a long chain of statements does not become a deep recursion.
        self._unnumbered = list(statements)[::-1]
        self._defined: dict[str, Value] = {}

    def value(self, node: Node) -> Value:
        known = self._values.get(node)
        if known is None:
            known = self._values[node] = self._compute(node)
        return known

    def representative(self, node: Node) -> Node:
        """The first node asked about that has this one's value."""
        return self._representatives.setdefault(self.value(node), node)

    def same(self, first: Node | None, second: Node | None) -> bool:
        if first is None or second is None or first is second:
            return first is second
        return self.value(first) == self.value(second)

    def _compute(self, node: Node) -> Value:
        if isinstance(node, Read):
            return self._read(node)
        if isinstance(node, Apply):
            parts = [self.value(argument) for argument in node.arguments]
            if node.function in _COMMUTATIVE:
                parts.sort(key=_number)
            return self._combine(node.function, [(part, ()) for part in parts])
        if isinstance(node, Const):
            return self._intern(("const", node.value), ())
        if isinstance(node, Size):
            return self._intern(("size", node.name), ())
        if isinstance(node, Contract):
            return self._summed("contract", sorted(map(self.value, node.factors), key=_number), node.axes)
        if isinstance(node, Reduce):
            masks = [] if node.mask is None else [self.value(node.mask)]
            return self._summed(node.reduction, [self.value(node.operand), *masks], node.axes)
        if isinstance(node, Take):
            operands = [(self.value(node.operand), (node.axis,)), (self.value(node.position), ())]
            return self._combine(("take", node.clamp), operands)
        if isinstance(node, Kernel | Call):
            name = node.name if isinstance(node, Kernel) else _identity(node)
            cores = [axis for operand in node.operands for axis in operand.core]
            sizes = [axis.size and self.value(axis.size).number for axis in (*cores, *node.result)]
            places = node.places if isinstance(node, Pullback) else ()
            label = (type(node).__name__, name, places, tuple(sizes))
            whole = self._combine(label, [(self.value(part.value), part.core) for part in node.operands])
            return Value(whole.number, whole.axes + node.result)
        if isinstance(node, Dummy):
            return self._intern(node, ())
        if isinstance(node, Integral | Series):
            return self._combine(node.variable, [(self.value(part), ()) for part in children(node)])
        assert isinstance(node, Position | Delta)
        return self._intern((type(node).__name__, self._sizes(node.free)), node.free)

    def _read(self, node: Read) -> Value:
        statement = self._statements.get(node.name)
        if statement is not None and len(node.free) == len(node.axes) == len(statement.value.free):
            while node.name not in self._defined:
                name = self._unnumbered.pop()
                self._defined[name] = self.value(self._statements[name].value)
            number, axes = self._defined[node.name]
            return Value(number, tuple([node.axes[statement.axes.index(axis)] for axis in axes]))
        return self._intern(("read", node.name, tuple(map(node.free.index, node.axes))), node.free)

    def _summed(self, label: str, parts: list[Value], axes: tuple[Axis, ...]) -> Value:
        used = {axis: None for part in parts for axis in part.axes if axis in axes}
        idle = self._sizes(axis for axis in axes if axis not in used)
        return self._combine((label, idle), [(part, tuple(used)) for part in parts])

    def _combine(self, label: Hashable, operands: list[tuple[Value, tuple[Axis, ...]]]) -> Value:
        """Free axes are numbered from 0 as they appear, and each operand's bound axes from -1 down."""
        free: dict[Axis, int] = {}
        key = [label]
        for (number, axes), bound in operands:
            key.append(number)
            key.append(
                tuple([~bound.index(a) if a in bound else free.setdefault(a, len(free)) for a in axes])
            )
        return self._intern(tuple(key), tuple(free))

    def _sizes(self, axes: Iterable[Axis]) -> tuple[int | Axis, ...]:
        """An axis without a size is only known to be as long as itself."""
        return tuple([axis if axis.size is None else self.value(axis.size).number for axis in axes])

    def _intern(self, key: Hashable, axes: tuple[Axis, ...]) -> Value:
        return Value(self._numbers.setdefault(key, len(self._numbers)), axes)


def _identity(call: Call) -> Hashable:
    return call.function, call.groups, call.link, call.part


def _number(value: Value) -> int:
    return value.number
