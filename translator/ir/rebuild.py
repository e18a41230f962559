"""Copies of nodes, with other children or other axes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Delta,
    Derivative,
    Integral,
    Kernel,
    Node,
    Operand,
    Position,
    Read,
    Reduce,
    Series,
    Take,
)
from translator.ir.walk import children

Renaming: TypeAlias = Mapping[Axis, Axis]


def with_children(node: Node, new: Sequence[Node]) -> Node:
    """`node` with the children, as `walk.children` lists them, replaced."""
    if isinstance(node, Apply):
        return Apply(node.function, tuple(new))
    if isinstance(node, Contract):
        return Contract(tuple(new), node.axes)
    if isinstance(node, Take):
        return Take(new[0], node.axis, new[1], node.clamp)
    if isinstance(node, Reduce):
        return Reduce(node.reduction, new[0], node.axes, None if node.mask is None else new[1])
    if isinstance(node, Kernel | Call):
        operands = [Operand(value, old.core) for value, old in zip(new, node.operands, strict=True)]
        return _with_operands(node, operands, node.result)
    if isinstance(node, Derivative):
        return Derivative(new[0], node.variable, node.axes)
    if isinstance(node, Integral | Series):
        return type(node)(new[0], node.variable, *new[1:])
    return node


def bottom_up(root: Node, change: Callable[[Node], Node]) -> Node:
    """`root` with each node changed once, after its children."""
    done: dict[Node, Node] = {}

    def visit(node: Node) -> Node:
        if node not in done:
            new = tuple([visit(child) for child in children(node)])
            done[node] = change(node if new == children(node) else with_children(node, new))
        return done[node]

    return visit(root)


def fresh(axis: Axis) -> Axis:
    return Axis(axis.name, axis.size)


def rename(node: Node, renaming: Renaming) -> Node:
    """`node` with its free axes replaced all at once. Two axes that become one give a diagonal."""
    return _Renamer().rename(node, renaming)


def _with_operands(node: Kernel | Call, operands: Sequence[Operand], result: tuple[Axis, ...]) -> Node:
    if isinstance(node, Kernel):
        return Kernel(node.name, tuple(operands), result)
    return replace(node, operands=tuple(operands), result=result)


def _mapped(axes: tuple[Axis, ...], renaming: Renaming) -> tuple[Axis, ...]:
    return tuple([renaming.get(axis, axis) for axis in axes])


def _entering(bound: tuple[Axis, ...], renaming: Renaming) -> Renaming:
    """The renaming inside a node that binds axes. They hide outer ones, and must not capture new ones."""
    inner = {old: new for old, new in renaming.items() if old not in bound}
    return inner | {axis: fresh(axis) for axis in bound if axis in inner.values()}


class _Renamer:
    def __init__(self) -> None:
        self._done: dict[tuple[Node, tuple[Axis, ...]], Node] = {}

    def rename(self, node: Node, renaming: Renaming) -> Node:
        free = _mapped(node.free, renaming)
        if free == node.free:
            return node
        if (node, free) not in self._done:
            changed = {old: new for old, new in zip(node.free, free, strict=True) if old is not new}
            self._done[node, free] = self._copy(node, changed)
        return self._done[node, free]

    def _copy(self, node: Node, renaming: Renaming) -> Node:
        if isinstance(node, Read):
            return Read(node.name, _mapped(node.axes, renaming))
        if isinstance(node, Apply):
            return Apply(node.function, tuple([self.rename(part, renaming) for part in node.arguments]))
        if isinstance(node, Position):
            return Position(renaming[node.axis])
        if isinstance(node, Delta):
            row, column = _mapped(node.free, renaming)
            return Const(1.0) if row is column else Delta(row, column)
        if isinstance(node, Contract):
            inner = _entering(node.axes, renaming)
            return Contract(
                tuple([self.rename(part, inner) for part in node.factors]), _mapped(node.axes, inner)
            )
        if isinstance(node, Reduce):
            inner = _entering(node.axes, renaming)
            mask = None if node.mask is None else self.rename(node.mask, inner)
            return Reduce(node.reduction, self.rename(node.operand, inner), _mapped(node.axes, inner), mask)
        if isinstance(node, Take):
            inner = _entering((node.axis,), renaming)
            position = self.rename(node.position, renaming)
            return Take(
                self.rename(node.operand, inner), inner.get(node.axis, node.axis), position, node.clamp
            )
        if isinstance(node, Integral | Series):
            return with_children(node, [self.rename(part, renaming) for part in children(node)])
        if isinstance(node, Derivative):
            operand = self.rename(node.operand, renaming)
            return _with_result(node, renaming, node.axes, partial(Derivative, operand, node.variable))
        assert isinstance(node, Kernel | Call)
        return self._copy_whole_axes(node, renaming)

    def _copy_whole_axes(self, node: Kernel | Call, renaming: Renaming) -> Node:
        operands = []
        for operand in node.operands:
            inner = _entering(operand.core, renaming)
            operands.append(Operand(self.rename(operand.value, inner), _mapped(operand.core, inner)))
        return _with_result(node, renaming, node.result, partial(_with_operands, node, operands))


def _with_result(
    node: Node, renaming: Renaming, own: tuple[Axis, ...], build: Callable[[tuple[Axis, ...]], Node]
) -> Node:
    """A node's `own` axes must stay distinct, so one that meets another is read along the diagonal."""
    taken = [renaming.get(axis, axis) for axis in node.free if axis not in own]
    wanted, result = _mapped(own, renaming), []
    for axis in wanted:
        result.append(fresh(axis) if axis in taken else axis)
        taken.append(axis)
    copy = build(tuple(result))
    for stand_in, axis in zip(result, wanted, strict=True):
        if stand_in is not axis:
            copy = Take(copy, stand_in, Position(axis))
    return copy
