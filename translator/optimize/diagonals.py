"""A diagonal matrix is never built to be multiplied, inverted, raised to a power or reduced."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from translator.ir.nodes import Apply, Axis, Contract, Delta, Kernel, Node, Operand, Reduce
from translator.ir.rebuild import rename
from translator.optimize.algebra import ONE, apply, factors, is_nonnegative, number, product, total, without
from translator.optimize.integers import polynomial, same_length
from translator.optimize.scope import Scope

_HEADS = ("diag", "Delta", "where", "indicator", "mul", "div", "neg", "add")


class Diagonal(NamedTuple):
    """`value`, which varies along `row` but not `column`, where the two agree, and 0 elsewhere."""

    row: Axis
    column: Axis
    value: Node


def _log_abs(value: Node, axis: Axis) -> Node:
    return Contract((apply("log", apply("abs", value)),), (axis,))


_REDUCED: dict[str, Callable[[Node, Axis], Node]] = {
    "trace": lambda value, axis: Contract((value,), (axis,)),
    "determinant": lambda value, axis: Reduce("prod", value, (axis,)),
    "log_abs_determinant": _log_abs,
    "log_determinant": lambda value, axis: total(
        [_log_abs(value, axis), apply("log", Reduce("prod", apply("sign", value), (axis,)))]
    ),
}


def diagonals(node: Node, scope: Scope) -> Node | None:
    if isinstance(node, Contract):
        return without_diagonal(scope, node)
    assert isinstance(node, Kernel)
    matrix, *powers = node.operands
    found = as_diagonal(scope, matrix.value)
    if found is None or {found.row, found.column} != set(matrix.core):
        return None
    if node.name.startswith("log_") and is_nonnegative(scope, found.value):
        return Contract((apply("log", found.value),), (found.row,))
    if node.name in _REDUCED:
        return _REDUCED[node.name](found.value, found.row)
    if any(found.row in power.value.free for power in powers):
        return None
    value = apply("pow", found.value, powers[0].value) if powers else apply("div", ONE, found.value)
    return Kernel("diag", (Operand(value, (found.row,)),), node.result)


def without_diagonal(scope: Scope, node: Contract) -> Node | None:
    """Summing over one axis of a diagonal factor renames that axis to the other."""
    for factor in node.factors:
        found = as_diagonal(scope, factor)
        if found is None or not (found.row in node.axes or found.column in node.axes):
            continue
        gone, kept = (found.column, found.row) if found.column in node.axes else (found.row, found.column)
        parts = [rename(found.value if part is factor else part, {gone: kept}) for part in node.factors]
        axes = tuple(axis for axis in node.axes if axis is not gone)
        parts = [part for part in parts if part is not ONE] or [ONE]
        return Contract(tuple(parts), axes) if axes else product(parts)
    return None


def as_diagonal(scope: Scope, node: Node, depth: int = 3) -> Diagonal | None:
    found = scope.find(node, _HEADS) if len(node.free) >= 2 and depth else None
    if isinstance(found, Kernel):
        (operand,), (row, column) = found.operands, found.result
        return Diagonal(row, column, rename(operand.value, {operand.core[0]: row}))
    if isinstance(found, Delta):
        return _square(scope, found.row, found.column, ONE)
    if not isinstance(found, Apply):
        return None
    if found.function in ("where", "indicator"):
        condition, *branches = found.arguments
        sides = scope.arguments(condition, "eq")
        if not sides or (branches and number(branches[1]) != 0):
            return None
        slopes, rest = (polynomial(scope, sides[0]) - polynomial(scope, sides[1])).slopes() or ({}, None)
        if rest is None or rest.terms or sorted(slope.constant or 0 for slope in slopes.values()) != [-1, 1]:
            return None
        row, column = slopes
        return _square(scope, row, column, branches[0] if branches else ONE)
    if found.function == "add":
        return _sum_of_diagonals([as_diagonal(scope, term, depth - 1) for term in found.arguments])
    whole = factors(scope, found)
    for factor in whole.above:
        inner = as_diagonal(scope, factor, depth - 1)
        if inner is not None:
            above = without(whole.above, factor) + ([] if inner.value is ONE else [inner.value])
            return _square(scope, inner.row, inner.column, whole._replace(above=above).node())
    return None


def _square(scope: Scope, row: Axis, column: Axis, value: Node) -> Diagonal | None:
    return Diagonal(row, column, rename(value, {column: row})) if same_length(scope, row, column) else None


def _sum_of_diagonals(parts: list[Diagonal | None]) -> Diagonal | None:
    first, values = parts[0], []
    for part in parts:
        if first is None or part is None or {part.row, part.column} != {first.row, first.column}:
            return None
        values.append(rename(part.value, {first.column: first.row}))
    return first and first._replace(value=total(values))
