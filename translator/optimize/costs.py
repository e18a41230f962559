"""What a product takes in arithmetic, and an array in memory, with stand-ins for the sizes not known."""

from __future__ import annotations

import math
from collections.abc import Container
from typing import NamedTuple, TypeAlias

from translator.ir.nodes import Apply, Axis, Const, Contract, Node, Size
from translator.optimize.integers import length
from translator.optimize.scope import Scope

_UNKNOWN_SIZE = 1000
_LARGE_BATCH = 1000
# For memory: a typical count of rows of data, of features, and of samples.
_LENGTH, _WIDTH, _BATCH = 4096, 256, 64
_FEW_ELEMENTS = 2**18  # An array of this many stays in the cache.
_SHORT = 128

# Axes, with None for the batch.
Span: TypeAlias = frozenset[Axis | None]


class Cost(NamedTuple):
    """Multiplications for one sample and for a large batch. `guessed` if a size was unknown."""

    single: float = 0
    batch: float = 0
    guessed: bool = False

    def plus(self, other: Cost) -> Cost:
        return Cost(self.single + other.single, self.batch + other.batch, self.guessed or other.guessed)

    def ratios(self, other: Cost) -> tuple[float, float]:
        """How many times more this is than `other`, for one sample and for a batch."""
        return (self.single + 1) / (other.single + 1), (self.batch + 1) / (other.batch + 1)


def span(scope: Scope, *nodes: Node) -> Span:
    axes = frozenset([axis for node in nodes for axis in node.free])
    return axes | {None} if any(scope.batched(node) for node in nodes) else axes


def points(scope: Scope, axes: Span) -> Cost:
    single, guessed = 1.0, False
    for axis in axes:
        if axis is not None:
            size = _known(scope, axis)
            single *= _UNKNOWN_SIZE if size is None else min(size, 2**40)
            guessed |= size is None
    return Cost(single, single * _LARGE_BATCH if None in axes else single, guessed)


def elements(scope: Scope, axes: Span) -> float:
    """How many numbers an array along these axes typically holds, which a pass over it must move."""
    return math.prod(_BATCH if axis is None else _typical(scope, axis) for axis in axes)


def is_worth_avoiding(scope: Scope, axes: Span) -> bool:
    return elements(scope, axes) > _FEW_ELEMENTS


def is_long(scope: Scope, axis: Axis) -> bool:
    """Whether time that is quadratic in this length could matter."""
    return _typical(scope, axis) > _SHORT


def _typical(scope: Scope, axis: Axis) -> float:
    known = _known(scope, axis)
    if known is not None:
        return min(known, 2**40)
    return _LENGTH if isinstance(axis.size, Size) and axis.size.name in scope.lengths else _WIDTH


def _known(scope: Scope, axis: Axis) -> float | None:
    size = scope.sizes.get(axis.size.name) if isinstance(axis.size, Size) else axis.size
    if isinstance(size, Const):
        return size.value
    return length(scope, axis).constant if isinstance(size, Apply | Size) else None


def work(scope: Scope, node: Node, given: Container[Node]) -> Cost:
    """The cost of the contractions and the arithmetic in `node`, when the `given` nodes are at hand."""
    if node in given or not isinstance(node, Contract | Apply):
        return Cost()
    parts = node.factors if isinstance(node, Contract) else node.arguments
    cost = points(scope, span(scope, *parts)) if any(part.free for part in parts) else Cost()
    for part in parts:
        cost = cost.plus(work(scope, part, given))
    return cost
