"""Elaboration of lists, concatenations and block matrices, and of taking them apart."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from translator.diagnostics import error
from translator.ir.nodes import Axis, Const, Kernel, Node, Operand, Position, Take
from translator.meaning.shaping.indexing import open_fold
from translator.meaning.shaping.values import Axes, Value, call, total
from translator.meaning.vocabulary.kinds import (
    COLUMN,
    ROW,
    SCALAR,
)
from translator.meaning.vocabulary.polynomials import ONE, Poly
from translator.meaning.vocabulary.terms import Fold, Index, Op, Term, number_of

if TYPE_CHECKING:
    from translator.meaning.shaping.elaborator import Elaborator


@dataclass
class _Part:
    """A part of a join. With `index` it stands for one part at each of its values."""

    term: Term
    value: Value
    index: Index | None = None
    backwards: bool = False


def _part(context: Elaborator, term: Term) -> _Part:
    if type(term) is not Fold or not term.reduction.startswith("each"):
        return _Part(term, context.value(term))
    body, _ = open_fold(context, term)
    if len(term.indices) > 1 or term.conditions or context.ranges.of[term.indices[0]].moving:
        raise error("not-supported", "the length of this list is not a size", term.span, "write it as a sum")
    context.needed.append((context.ranges.of[term.indices[0]].count, term))
    return _Part(term.body, body, term.indices[0], term.reduction == "each_reversed")


def _join(context: Elaborator, term: Op) -> Value:
    parts, rank = [_part(context, arg) for arg in term.args], context.rank(term)
    axis = _join_axis(context, term, parts, rank) if rank > 1 else 0
    return _joined(context, term, parts, rank, axis)


def _join_axis(context: Elaborator, term: Op, parts: list[_Part], rank: int) -> int:
    if term.option in ("row", "column", "entries"):
        return rank - 1 if term.option == "row" else rank - 2
    stacked = [part for part in parts if len(part.value.shape) < rank]
    if stacked:
        columns = term.option == "," and context.ranked.terms[stacked[0].term] == COLUMN
        costs = (
            {"last": 0, "first": 10} if columns else {"first": 0, "last": 10 if term.option == "," else 30}
        )
    else:
        costs = {"last": 0, "first": 15 if term.option == ";" and not parts[0].index else 25}
    answer = context.readings.ask(
        f"the axis that joins {context.quote(term.span)}", costs, term.span, retry=True
    )
    return 0 if answer == "first" else rank - 1


def _joined(context: Elaborator, term: Op, parts: list[_Part], rank: int, axis: int) -> Value:
    across: tuple[Poly, ...] | None = None
    lengths = []
    for part in parts:
        shape = part.value.shape
        thick = len(shape) == rank
        rest = shape[:axis] + shape[axis + thick :]
        across = across or rest
        if not all(map(context.sizes.equate, across, rest)):
            pair = [(parts[0].term, parts[0].value), (part.term, part.value)]
            raise context.mismatch("join {} and {}", term.span, pair)
        repeats = context.ranges.of[part.index].count if part.index else ONE
        lengths.append(repeats * (shape[axis] if thick else ONE))
    across = across or ()

    def at(axes: Axes) -> Node:
        others = axes[:axis] + axes[axis + 1 :]
        if all(len(part.value.shape) < rank and not part.index for part in parts):
            return Kernel("stack", tuple(Operand(part.value.at(others)) for part in parts), (axes[axis],))
        alongs = [axes[axis]] if len(parts) == 1 else [context.axis(length) for length in lengths]
        operands = [
            Operand(_piece(context, part, rank, axis, others, along), (along,))
            for part, along in zip(parts, alongs, strict=True)
        ]
        return operands[0].value if len(parts) == 1 else Kernel("concatenate", tuple(operands), (axes[axis],))

    return Value((*across[:axis], Poly.total(lengths), *across[axis:]), at)


def _piece(context: Elaborator, part: _Part, rank: int, axis: int, others: Axes, along: Axis) -> Node:
    thick = len(part.value.shape) == rank
    own = (context.axis(part.value.shape[axis]) if part.index else along,) if thick else ()
    node = part.value.at((*others[:axis], *own, *others[axis:]))
    if part.index is None:
        return node
    turn = context.index_axis(part.index)
    if part.backwards:
        last = context.size_node(context.ranges.of[part.index].count - 1)
        forwards, turn = turn, context.axis(context.ranges.of[part.index].count)
        node = Take(node, forwards, call("add", last, call("neg", Position(turn))))
    return (
        Kernel("flatten", (Operand(node, (turn, *own)),), (along,))
        if thick
        else Take(node, turn, Position(along))
    )


def _blocks(context: Elaborator, term: Op) -> Value:
    width = int(term.option)
    cells = [context.value(arg) for arg in term.args]
    rows = [range(start, start + width) for start in range(0, len(cells), width)]
    if any(cell.shape for cell in cells):
        heights, widths = [context.sizes.fresh() for _ in rows], [context.sizes.fresh() for _ in range(width)]
        cells = [
            _block(context, arg, cells[n], heights[n // width], widths[n % width])
            for n, arg in enumerate(term.args)
        ]
    rank = len(cells[0].shape)
    lines = [
        _joined(context, term, [_Part(term.args[n], cells[n]) for n in row], max(rank, 1), rank // 2)
        for row in rows
    ]
    return _joined(context, term, [_Part(term, line) for line in lines], 2, 0)


def _block(context: Elaborator, term: Term, cell: Value, height: Poly, width: Poly) -> Value:
    """A cell as a matrix: a 0 fills its block, and a vector is one column or one row."""
    kind = context.ranked.terms[term]
    varies = {SCALAR: (False, False), COLUMN: (True, False), ROW: (False, True)}.get(kind, (True, True))
    own = iter(cell.shape)
    shape = (height, width) if number_of(term) == 0 else tuple(next(own) if long else ONE for long in varies)
    if not all(map(context.sizes.equate, shape, (height, width))):
        raise context.mismatch("fit the block {} beside the others", term.span, [(term, cell)])
    context.needed += [(height, term), (width, term)]
    return Value(
        shape, lambda axes: cell.at(tuple(axis for axis, long in zip(axes, varies, strict=True) if long))
    )


def _component(context: Elaborator, term: Op) -> Value:
    """One of the names in a tuple on the left: an entry of a vector, or an equal part of the last axis."""
    number, count = map(int, term.option.split())
    whole = context.value(term.args[0])
    entries = context.rank(term) < len(whole.shape)
    width = ONE if entries else context.sizes.fresh()
    if not context.sizes.equate(whole.shape[-1], width * count):
        raise context.mismatch(f"split {{}} in {count}", term.span, [(term.args[0], whole)])

    def at(axes: Axes) -> Node:
        along = context.axis(whole.shape[-1])
        if entries:
            return Take(whole.at((along,)), along, Const(number - 1))
        start = context.size_node(width * (number - 1))
        return Take(whole.at((*axes[:-1], along)), along, total([Position(axes[-1]), start]))

    return Value(() if entries else (*whole.shape[:-1], width), at)


def _flatten(context: Elaborator, term: Op) -> Value:
    value = context.value(term.args[0])
    if len(value.shape) == 1:
        return value

    def at(axes: Axes) -> Node:
        operand = context.whole(value)
        return Kernel(
            "flatten", (Operand(operand.value, operand.core[:: -1 if term.option == "columns" else 1]),), axes
        )

    return Value((math.prod(value.shape, start=ONE),), at)


TABLE: dict[str, Callable[[Elaborator, Op], Value]] = {
    "join": _join,
    "blocks": _blocks,
    "component": _component,
    "flatten": _flatten,
}
