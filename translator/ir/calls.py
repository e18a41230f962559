"""The special forms in a `Call`: operands that are grouped, and operands that are only part of an axis."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

from translator.ir.nodes import Apply, Axis, Call, Node, Operand

T = TypeVar("T")


class Selection(NamedTuple):
    """`source` at the positions along `axis` where `mask` holds."""

    mask: Node
    source: Node
    axis: Axis


def is_selection(node: Node) -> bool:
    """Such a node has no value of its own, so it can be neither named nor moved out of its Call."""
    return isinstance(node, Apply) and node.function == "only"


def selection_in(operand: Operand) -> Selection | None:
    if not isinstance(operand.value, Apply) or not is_selection(operand.value):
        return None
    mask, source = operand.value.arguments
    (axis,) = [axis for axis in operand.core if axis in mask.free]
    return Selection(mask, source, axis)


def grouped(call: Call, operands: Sequence[T], as_tuple: Callable[[list[T]], T]) -> list[T]:
    """The call's arguments, given something for each of its operands."""
    counts = call.groups or (1,) * len(operands)
    groups = [
        list(operands[end - count : end]) for count, end in zip(counts, accumulate(counts), strict=True)
    ]
    return [group[0] if len(group) == 1 else as_tuple(group) for group in groups]
