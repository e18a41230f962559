"""What is special about a `Call`: grouped operands, parts of an axis, and sizes that only it can tell."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

from translator.diagnostics import TranslationError, error
from translator.ir.nodes import Apply, Axis, Call, Kernel, Node, Operand, Read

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


def measures_in(nodes: Iterable[Node]) -> dict[Axis, list[Node]]:
    """For each axis without a size, the nodes whose values can tell it. Kernels cost most, and come last."""
    found: dict[Axis, list[Node]] = {}
    for node in sorted(nodes, key=lambda node: isinstance(node, Kernel)):
        if isinstance(node, Read | Call | Kernel):
            for axis in node.axes if isinstance(node, Read) else node.result:
                if axis.size is None:
                    found.setdefault(axis, []).append(node)
    return found


def unmeasured() -> TranslationError:
    message = "a length is needed that only a supplied function's result could tell"
    return error(
        "unknown-size", message, help=r"declare the function, as in f: \mathbb{R}^n \to \mathbb{R}^m"
    )
