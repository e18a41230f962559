"""How much arithmetic a product takes, from the sizes that are known and a stand-in for the rest."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple, TypeAlias

from translator.ir.nodes import Apply, Axis, Const, Contract, Node, Size
from translator.optimize.integers import length
from translator.optimize.scope import Scope

_UNKNOWN_SIZE = 1000
_LARGE_BATCH = 1000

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
