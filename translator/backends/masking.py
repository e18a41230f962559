"""Masked reductions as plain ones, and branches that are harmless where they are not taken.

`where(x > 0, sqrt(x), 0)` computes both branches everywhere, so NumPy warns and gradients turn NaN.
Here each argument that can do such harm is replaced, where its branch is not taken, by a safe value.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from translator.backends.indexing import is_computed_position
from translator.backends.sizes import is_static
from translator.backends.survey import tall_nodes
from translator.ir.functions import FUNCTIONS
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Delta,
    Integral,
    Kernel,
    Node,
    Operand,
    Position,
    Read,
    Reduce,
    Series,
    Statement,
    Take,
)
from translator.ir.rebuild import rename, with_children
from translator.ir.walk import children, walk

_NEUTRAL = {
    "sum": 0,
    "prod": 1,
    "max": -math.inf,
    "argmax": -math.inf,
    "logsumexp": -math.inf,
    "min": math.inf,
    "argmin": math.inf,
    "median": math.nan,
}
# Far beyond any nesting that a formula may have; only a long flat run of operators comes near it.
_TALLEST = 400
_MOST_MOVED = 4  # definitions within definitions
_NORMS = frozenset({"vector_norm", "frobenius_norm"})
_INVERTING = frozenset({"inverse", "solve", "log_determinant", "log_abs_determinant"})
# Other kernels want their later operands unbatched, which a batched condition would undo.
_ALL_OPERANDS_GUARDED = frozenset({"stack", "concatenate", "choose"})


class _Guard(NamedTuple):
    """The branch is taken where `condition` equals `holds`. `deep` is set below a reduction or the like."""

    condition: Node
    holds: bool = True
    deep: bool = False

    def taken(self) -> Node:
        return self.condition if self.holds else Apply("not", (self.condition,))

    def without(self, axes: list[Axis]) -> _Guard:
        """The guard that is taken where this one is taken anywhere along `axes`."""
        return _Guard(Reduce("max", self.taken(), tuple(axes)), True, self.deep) if axes else self

    def within(self, axes: tuple[Axis, ...]) -> _Guard:
        """A guard that adds no axes to a deep operand, which may be far larger than the branch's value."""
        return self.without([axis for axis in self.condition.free if axis not in axes]) if self.deep else self

    def protect(self, node: Node, safe: Node, axes: tuple[Axis, ...]) -> Node:
        guard = self.within(axes)
        return Apply("where", (guard.condition, node, safe) if guard.holds else (guard.condition, safe, node))


def branches(node: Node) -> bool:
    if isinstance(node, Reduce):
        return node.mask is not None
    return isinstance(node, Apply) and node.function in ("where", "only")


class Masking:
    """`shared` are the nodes with several parents; `order` has every node, each after its children.

    One of the `intermediates` that only a branch reads moves into that branch if it needs guarding there.
    `moved` then has its new node and its name.
    """

    def __init__(self, order: list[Node], shared: set[Node], intermediates: list[Statement]) -> None:
        self.moved: dict[Node, str] = {}
        reads = Counter(child.name for node in order for child in children(node) if isinstance(child, Read))
        self._movable = {s.name: s for s in intermediates if reads[s.name] == 1 and s.value not in shared}
        self._depth = 0
        self._done: dict[tuple[Node, _Guard | None], Node] = {}
        self._branching: set[Node] = set()
        for node in order:
            if branches(node) or not self._branching.isdisjoint(children(node)):
                self._branching.add(node)
        # Guards stop at these: a copy for each guard would grow exponentially with nested cases.
        self._stops = shared & self._branching
        for node in tall_nodes(order, _TALLEST):
            self._stops.add(node)
            self.rewritten(node)

    def rewritten(self, node: Node, guard: _Guard | None = None) -> Node:
        if node in self._stops:
            guard = None
        if guard and isinstance(node, Read) and node.name in self._movable and self._depth < _MOST_MOVED:
            return self._definition(node, guard)
        if (guard is None and node not in self._branching) or not children(node):
            return node
        if (node, guard) not in self._done:
            self._done[node, guard] = self._rewritten(node, guard)
        return self._done[node, guard]

    def _definition(self, read: Read, guard: _Guard) -> Node:
        statement = self._movable[read.name]
        value = rename(statement.value, dict(zip(statement.axes, read.axes, strict=True)))
        if statement.value in self._branching or set(value.free) != set(read.free):
            return read
        self._depth += 1
        guarded = self.rewritten(value, guard)
        self._depth -= 1
        if guarded is value:
            return read
        if read.name not in self.moved.values():
            self.moved[guarded] = read.name
        return guarded

    def _rewritten(self, node: Node, guard: _Guard | None) -> Node:
        if isinstance(node, Apply):
            arguments = self._arguments(node, guard)
            return node if arguments == node.arguments else Apply(node.function, arguments)
        if isinstance(node, Contract):
            guard = _below(guard, node.axes)
            factors = tuple([self.rewritten(factor, guard) for factor in node.factors])
            return node if factors == node.factors else Contract(factors, node.axes)
        if isinstance(node, Reduce):
            return self._reduction(node, _below(guard, node.axes))
        if isinstance(node, Take):
            position = self.rewritten(node.position)
            if guard and not node.clamp and is_computed_position(position):
                position = guard.protect(position, Const(0), node.free)
            parts = self.rewritten(node.operand, _below(guard, (node.axis,))), position
            return node if parts == children(node) else Take(parts[0], node.axis, parts[1], node.clamp)
        if isinstance(node, Integral | Series):
            new = tuple([self.rewritten(part, _below(guard, ())) for part in children(node)])
            return node if new == children(node) else with_children(node, new)
        assert isinstance(node, Kernel | Call)
        operands = tuple([self._operand(node, n, guard) for n in range(len(node.operands))])
        unchanged = tuple([operand.value for operand in operands]) == children(node)
        return node if unchanged else replace(node, operands=operands)

    def _arguments(self, node: Apply, guard: _Guard | None) -> tuple[Node, ...]:
        if node.function == "where":
            condition = self.rewritten(node.arguments[0], guard)
            first, second = (_both(guard, _Guard(condition, holds), node.free) for holds in (True, False))
            return (
                condition,
                self.rewritten(node.arguments[1], first),
                self.rewritten(node.arguments[2], second),
            )
        if node.function == "only":
            mask = self.rewritten(node.arguments[0])
            return mask, self.rewritten(node.arguments[1], _both(guard, _Guard(mask), node.free))
        arguments = [self.rewritten(argument, guard) for argument in node.arguments]
        if guard and not _is_polynomial(node):
            for n, safe in enumerate(FUNCTIONS[node.function].safe):
                # A constant base needs no stand-in, but its exponent can still overflow.
                if node.function == "pow" and n == 0 and is_static(arguments[0]):
                    n += 1
                if safe is not None and not is_static(arguments[n]) and not _is_setting(arguments[n], guard):
                    arguments[n] = guard.protect(arguments[n], Const(safe), node.free)
        return tuple(arguments)

    def _operand(self, node: Kernel | Call, n: int, guard: _Guard | None) -> Operand:
        operand = node.operands[n]
        name = node.name if isinstance(node, Kernel) else ""
        guard = (
            _below(guard, (*operand.core, *node.result)) if not n or name in _ALL_OPERANDS_GUARDED else None
        )
        value = self.rewritten(operand.value, guard)
        if guard and name in _NORMS:
            value = guard.protect(value, Const(1), value.free)
        elif guard and name in _INVERTING:
            value = guard.protect(value, Delta(*operand.core), value.free)
        return Operand(value, operand.core)

    def _reduction(self, node: Reduce, guard: _Guard | None) -> Node:
        if node.mask is None:
            operand = self.rewritten(node.operand, guard)
            return node if operand is node.operand else Reduce(node.reduction, operand, node.axes)
        mask = self.rewritten(node.mask, guard)
        operand = self.rewritten(node.operand, _both(guard, _Guard(mask), (*mask.free, *node.operand.free)))

        def total(term: Node) -> Node:
            return Contract((Apply("where", (mask, term, Const(0))),), node.axes)

        if node.reduction == "sum":
            return total(operand)
        if node.reduction in _NEUTRAL:
            filled = Apply("where", (mask, operand, Const(_NEUTRAL[node.reduction])))
            return Reduce(node.reduction, filled, node.axes, Const(1) if node.reduction == "median" else None)
        count = Contract((Apply("indicator", (mask,)),), node.axes)
        mean = Apply("div", (total(operand), count))
        if node.reduction == "mean":
            return mean
        deviation = Apply("where", (mask, Apply("add", (operand, Apply("neg", (mean,)))), Const(0)))
        return Apply("div", (Contract((Apply("pow", (deviation, Const(2))),), node.axes), count))


def _below(guard: _Guard | None, bound: tuple[Axis, ...]) -> _Guard | None:
    """The guard under a node that binds these axes, which therefore mean something else there."""
    if guard is None:
        return None
    return guard.without([axis for axis in guard.condition.free if axis in bound])._replace(deep=True)


def _both(outer: _Guard | None, inner: _Guard, axes: tuple[Axis, ...]) -> _Guard:
    return inner if outer is None else _Guard(Apply("and", (outer.within(axes).taken(), inner.taken())))


def _is_setting(node: Node, guard: _Guard) -> bool:
    """Whether a node, like a temperature, is the same at every position that the guard picks among."""
    if node.free:
        return False
    tested = list(walk(guard.condition))
    names = {part.name for part in tested if isinstance(part, Read)}
    is_tested = any(isinstance(part, Read) and part.name in names for part in walk(node))
    return not is_tested and any(isinstance(part, Position) for part in tested)


def _is_polynomial(node: Apply) -> bool:
    exponent = node.arguments[-1]
    is_count = isinstance(exponent, Const) and isinstance(exponent.value, int) and exponent.value >= 0
    return node.function == "pow" and is_count
