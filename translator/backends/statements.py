"""Lowering a run of statements, with no loop or branch between them, to assignments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from translator.backends.arranging import arranged, spread
from translator.backends.masking import Masking, branches
from translator.backends.packing import packs
from translator.backends.scope import Line, Scope
from translator.backends.survey import live_statements, survey, tall_nodes, wanted_layouts
from translator.backends.values import Layout, Value
from translator.ir.calls import measures_in
from translator.ir.nodes import Apply, Axis, Delta, Node, Position, Read, Statement, Take
from translator.ir.walk import children

_TALLEST = 60
# A statement whose code is longer than a line is lowered again, with one of its parts set aside.
_LINE, _SHORTEST_PART, _MOST_SPLITS, _MOST_SPLIT_NODES = 92, 32, 5, 100


def lower_statements(scope: Scope, run: Sequence[Statement], needed: set[str]) -> None:
    """`needed` are the names that are read after the run, or returned."""
    statements, orders = _prepared(scope, run, needed)
    wanted = wanted_layouts(statements, needed) if len(statements) > 1 else {}
    for statement, order in zip(statements, orders, strict=True):
        value = _value(scope, statement, order, wanted.get(statement.name, statement.axes))
        if value.text != statement.name:  # A packed product has its name already.
            value = scope.assign(statement.name, value)
        scope.variables[statement.name] = value
        if statement.value in scope.shared and len(statement.axes) == len(statement.value.free):
            scope.known[statement.value] = value


def lower_alone(scope: Scope, node: Node, axes: tuple[Axis, ...] = ()) -> Value:
    """The value of a node that no statement holds, along exactly these axes and in the inputs' precision."""
    (statement,), (order,) = _prepared(scope, [Statement("", axes, node)], {""})
    return scope.narrowed(_value(scope, statement, order, axes))


def _prepared(
    scope: Scope, run: Sequence[Statement], needed: set[str]
) -> tuple[list[Statement], list[list[Node]]]:
    """The statements that are needed, free of masks, and for each the nodes that it is first to use."""
    statements = live_statements(run, needed)
    orders, shared = survey(statements)
    everything = [node for order in orders for node in order]
    if any(map(branches, everything)):
        kept = needed | {s.value.name for s in statements if isinstance(s.value, Read)}
        masking = Masking(everything, shared, [s for s in statements if s.name not in kept])
        statements = live_statements(
            [replace(s, value=masking.rewritten(s.value)) for s in statements], needed
        )
        orders, shared = survey(statements)
        live = {statement.name for statement in statements}
        scope.given_names = {node: name for node, name in masking.moved.items() if name not in live}
        shared.update(scope.given_names)
        everything = [node for order in orders for node in order]
    scope.shared = {node for node in shared if children(node) or isinstance(node, Delta)}
    if scope.ranges is None and sum(isinstance(node, Position) for node in everything) > 1:
        scope.ranges = {}
    for axis, nodes in measures_in(everything).items():
        scope.measures[axis] = [*scope.measures.get(axis, ()), *nodes]
    # A call that is measured as well as used must be made only once.
    counted = {axis for node in everything if isinstance(node, Position | Delta) for axis in node.free}
    scope.shared.update(node for axis in counted for node in scope.measures.get(axis, ()) if children(node))
    if scope.optimize and "products" in scope.library.spellings and not scope.has_complex:
        scope.packs = packs(scope, statements, everything)
    return statements, orders


def _value(scope: Scope, statement: Statement, order: list[Node], wanted: Layout) -> Value:
    for tall in tall_nodes(order[:-1], _TALLEST):
        scope.known[tall] = scope.named(scope.lower_wide(tall))
    node, axes, returned = statement.value, statement.axes, statement.name in scope.returned
    start = len(scope.lines), len(scope.known)
    for splits in range(_MOST_SPLITS, -1, -1):
        scope.texts = {}
        value = scope.known.get(node) or scope.lower_in_place(node, wanted)
        if returned:
            value = scope.narrowed(value)
        if value.layout != wanted:
            value = arranged(scope, spread(scope, value, axes, axes, own=returned), axes)
        lines = [*scope.lines[start[0] :], Line("return" if returned else statement.name, value.text, "")]
        part = next(filter(None, (_part_to_name(scope, line) for line in lines if splits)), None)
        if part is None:
            break
        scope.shared.add(part)
        scope.forget(*start)
    return value


def _part_to_name(scope: Scope, line: Line) -> Node | None:
    """The node that best splits a line that is too long into two."""
    length = len(line.code)
    if length + len(line.name) < _LINE or len(scope.texts) > _MOST_SPLIT_NODES:
        return None

    def longer_half(node: Node) -> int:
        # A kernel or a product makes a better step, with a better name, than a piece of arithmetic.
        size = len(scope.texts[node])
        return max(size, length - size) + 12 * isinstance(node, Apply | Take)

    parts = [
        node
        for node, text in scope.texts.items()
        if _SHORTEST_PART <= len(text) < length - 12 and text in line.code and node not in scope.shared
    ]
    return min(parts, key=longer_half, default=None)
