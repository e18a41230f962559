"""Whether a node of the caller is the callee's body, with some arguments in place of its inputs.

Both sides are read through their statements, so it does not matter which steps have names.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Delta,
    Kernel,
    Node,
    Operand,
    Position,
    Read,
    Reduce,
    Size,
    Take,
)
from translator.ir.rebuild import rename
from translator.linking.callees import Callee
from translator.optimize.scope import Scope, head

Axes: TypeAlias = Mapping[Axis, Axis]  # the caller's axis for each of the callee's that is in scope
UNKNOWN = Size("?")  # for the size of an axis that has none

_MAX_STEPS = 3000  # Reading through statements repeats them, so the work must be bounded.


@dataclass(frozen=True)
class Bindings:
    """The caller's argument for each input, and pairs of sizes that must prove equal, the callee's first."""

    arguments: Mapping[str, Operand] = field(default_factory=dict)
    sizes: tuple[tuple[Node, Node], ...] = ()


class Matcher:
    """Each method gives the bindings with what it has added, or None if the two sides differ."""

    def __init__(self, callee: Callee, caller: Scope) -> None:
        self._callee, self._usage, self._caller = callee.scope, callee.usage, caller
        self._steps = 0

    def match(
        self, pattern: Node, own: Sequence[Axis], node: Node, axes: Sequence[Axis], found: Bindings
    ) -> Bindings | None:
        """`pattern` along its `own` axes against `node` along `axes`."""
        self._steps = 0
        return self._within(own, axes, [pattern], [node], {}, found)

    def _node(self, pattern: Node, node: Node, axes: Axes, found: Bindings) -> Bindings | None:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            return None
        pattern = written_out(self._callee, pattern)
        if isinstance(pattern, Read):
            return self._input(pattern, node, axes, found)
        node = written_out(self._caller, node)
        if isinstance(pattern, Size):
            return replace(found, sizes=(*found.sizes, (pattern, node)))
        if type(pattern) is not type(node) or head(pattern) != head(node):
            return None
        match pattern, node:
            case Const(), Const():
                return found if pattern.value == node.value else None
            case Position() | Delta(), _:
                return found if tuple(map(axes.get, pattern.free)) == node.free else None
            case Apply(function="mul"), Apply():
                return self._factors(pattern.arguments, node.arguments, axes, found)
            case Apply(), Apply():
                return self._each(pattern.arguments, node.arguments, axes, found)
            case Contract(), Contract():
                return self._within(pattern.axes, node.axes, pattern.factors, node.factors, axes, found)
            case Reduce(), Reduce():
                parts = [[side.operand, side.mask or Const(1)] for side in (pattern, node)]
                return self._within(pattern.axes, node.axes, parts[0], parts[1], axes, found)
            case Take(), Take() if pattern.clamp == node.clamp:
                inner = self._within(
                    [pattern.axis], [node.axis], [pattern.operand], [node.operand], axes, found
                )
                return inner and self._node(pattern.position, node.position, axes, inner)
            case Kernel(), Kernel() if tuple(map(axes.get, pattern.result)) == node.result:
                return self._operands(pattern, node, axes, found)
            case Call(), Call() if tuple(map(axes.get, pattern.result)) == node.result:
                return self._call(pattern, node, axes, found)
        return None

    def _each(
        self, patterns: Sequence[Node], nodes: Sequence[Node], axes: Axes, found: Bindings
    ) -> Bindings | None:
        result = found if len(patterns) == len(nodes) else None
        for pattern, node in zip(patterns, nodes, strict=False):
            result = result and self._node(pattern, node, axes, result)
        return result

    def _factors(
        self, patterns: Sequence[Node], nodes: Sequence[Node], axes: Axes, found: Bindings
    ) -> Bindings | None:
        """An argument that is itself a product may have been merged with the factors around it."""
        spare = len(nodes) - len(patterns)
        if spare <= 0:
            return self._each(patterns, nodes, axes, found)
        for place in range(len(patterns)):
            merged = Apply("mul", tuple(nodes[place : place + spare + 1]))
            regrouped = [*nodes[:place], merged, *nodes[place + spare + 1 :]]
            if result := self._each(patterns, regrouped, axes, found):
                return result
        return None

    def _within(
        self,
        own: Sequence[Axis],
        theirs: Sequence[Axis],
        patterns: Sequence[Node],
        nodes: Sequence[Node],
        axes: Axes,
        found: Bindings,
    ) -> Bindings | None:
        """Factors or a single node, under axes that both sides bind. These hide outer ones."""
        if len(own) != len(theirs):
            return None
        pairs = dict(zip(own, theirs, strict=True))
        inner = {ours: other for ours, other in axes.items() if other not in theirs} | pairs
        sizes = [(ours.size, other.size or UNKNOWN) for ours, other in pairs.items() if ours.size]
        return self._factors(patterns, nodes, inner, replace(found, sizes=(*found.sizes, *sizes)))

    def _operands(
        self, pattern: Kernel | Call, node: Kernel | Call, axes: Axes, found: Bindings
    ) -> Bindings | None:
        # With no axes to repeat over, a call gives its function each argument just as it has it.
        hands_on = isinstance(pattern, Call) and len(pattern.free) == len(pattern.result)
        result = found if len(pattern.operands) == len(node.operands) else None
        for ours, theirs in zip(pattern.operands, node.operands, strict=False):
            if result and hands_on and not ours.core and theirs.core:
                result = self._handed_on(ours.value, theirs, axes, result)
            elif result:
                result = self._within(ours.core, theirs.core, [ours.value], [theirs.value], axes, result)
        return result

    def _call(self, pattern: Call, node: Call, axes: Axes, found: Bindings) -> Bindings | None:
        # The callee must check the result's shape wherever the caller would have.
        checked = [sum(axis.size is not None for axis in side.result) for side in (pattern, node)]
        if node.link or (pattern.groups, pattern.part) != (node.groups, node.part) or checked[0] < checked[1]:
            return None
        result = self._input(Read(pattern.function), Read(node.function), axes, found)
        return result and self._operands(pattern, node, axes, result)

    def _handed_on(self, pattern: Node, operand: Operand, axes: Axes, found: Bindings) -> Bindings | None:
        """In `Q(s, a)` the callee never looks at s, so it need not know of the axes that s has here."""
        outer = {ours: other for ours, other in axes.items() if other not in operand.core}
        node = written_out(self._caller, operand.value)
        if isinstance(pattern, Call):
            if not isinstance(node, Call) or node.result != operand.core:
                return None
            return self._call(pattern, node, outer, found)
        given = self._callee.inputs.get(pattern.name) if isinstance(pattern, Read) else None
        if not given or not self._usage.is_opaque(given) or not set(outer.values()).isdisjoint(node.free):
            return None
        return self._bound(given.name, operand, found)

    def _input(self, read: Read, node: Node, axes: Axes, found: Bindings) -> Bindings | None:
        core = tuple([axes[axis] for axis in read.free if axis in axes])
        varies_with_the_body = any(axis in axes.values() and axis not in core for axis in node.free)
        if len(core) < len(read.axes) or varies_with_the_body:
            return None
        return self._bound(read.name, Operand(node, core), found)

    def _bound(self, name: str, argument: Operand, found: Bindings) -> Bindings | None:
        if name not in found.arguments:
            return replace(found, arguments={**found.arguments, name: argument})
        return found if self._identity(argument) == self._identity(found.arguments[name]) else None

    def _identity(self, operand: Operand) -> tuple[int, int, list[int | Axis]]:
        number, axes = self._caller.numbering.value(operand.value)
        return (
            number,
            len(operand.core),
            [operand.core.index(axis) if axis in operand.core else axis for axis in axes],
        )


def written_out(scope: Scope, node: Node) -> Node:
    """The node, or the definition of the statement that it reads."""
    while isinstance(node, Read) and (statement := scope.statements.get(node.name)):
        node = rename(statement.value, dict(zip(statement.axes, node.axes, strict=True)))
    return node
