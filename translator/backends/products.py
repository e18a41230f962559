"""Lowering contractions: as `@` wherever that can say it, and as einsum otherwise."""

from __future__ import annotations

from itertools import combinations

from translator.backends.arranging import aligned, arranged, compact, subscript
from translator.backends.code import ATOM, CHAIN, Code, at_least
from translator.backends.complexes import alike
from translator.backends.elementwise import meet, product
from translator.backends.packing import lower_pack
from translator.backends.reductions import reduced
from translator.backends.scope import Scope
from translator.backends.values import NUMBER, Layout, Value, joined, order_under, ordered
from translator.diagnostics import error
from translator.ir.nodes import Axis, Contract

Axes = tuple[Axis, ...]
# Past this many factors, looking at every pair for the best one would no longer take linear time.
_MOST_COMPARED = 8
_LETTERS = "ijklmnopqrstuvwxyzabcdefghABCDEFGHIJKLMNOPQRSTUVWXYZ"


def lower_contract(scope: Scope, node: Contract, hint: Layout) -> Value:
    if node in scope.packs:
        return lower_pack(scope, node)
    values = [scope.lower_real(factor, order_under(factor, node.axes, hint)) for factor in node.factors]
    values = [compact(scope, value) for value in values]
    present = {axis for value in values for axis in value.layout}
    summed = tuple([axis for axis in node.axes if axis in present])
    counts = [scope.size(axis) for axis in node.axes if axis not in present]
    outside = [Value(count.text, count.precedence, kind="integer", form=NUMBER) for count in counts]
    outside += [value for value in values if not any(axis in summed for axis in value.layout)]
    inside = [value for value in values if any(axis in summed for axis in value.layout)]
    inside = alike(scope, inside)
    while len(inside) > 2:
        first, second = _next_pair(inside[:_MOST_COMPARED], summed)
        others = [value for n, value in enumerate(inside) if n not in (first, second)]
        done = tuple([axis for axis in summed if not any(axis in other.layout for other in others)])
        merged = _pair(scope, inside[first], inside[second], done, ())
        others.insert(first, scope.named(merged, "product") if len(merged.text) > 120 else merged)
        inside, summed = others, tuple([axis for axis in summed if axis not in done])
    if len(inside) == 2:
        outside.append(_pair(scope, inside[0], inside[1], summed, hint))
    elif inside:
        outside.append(reduced(scope, "sum", inside[0], summed, hint))
    if len(outside) == 1:
        return outside[0]
    outside, layout = meet(scope, outside, node.free, hint)
    return product(scope, outside, layout)


def _next_pair(values: list[Value], summed: Axes) -> tuple[int, int]:
    """The two factors whose product leaves the fewest axes, among those that share one."""

    def cost(pair: tuple[int, int]) -> tuple[bool, int]:
        first, second = (set(values[n].layout) for n in pair)
        others = {axis for n, value in enumerate(values) if n not in pair for axis in value.layout}
        return first.isdisjoint(second), sum(axis in others or axis not in summed for axis in first | second)

    return min(combinations(range(len(values)), 2), key=cost)


def _pair(scope: Scope, left: Value, right: Value, summed: Axes, hint: Layout) -> Value:
    left = reduced(scope, "sum", left, _only(left, summed, right), ())
    right = reduced(scope, "sum", right, _only(right, summed, left), ())
    inner = tuple([axis for axis in left.axes if axis in summed])
    shared = tuple([axis for axis in left.axes if axis in right.layout and axis not in inner])
    rows, columns = _only(left, left.axes, right), _only(right, right.axes, left)
    if len(inner) == 1 and not shared:
        simple = _one_matrix(scope, left, right, inner[0], hint)
        if simple:
            return simple
    by_hand = scope.optimize and scope.library.is_literal
    if (
        by_hand
        and len(inner) == 1
        and not (rows or columns)
        and left.layout == right.layout == (*shared, *inner)
    ):
        return joined(scope.spell("_dot({0}, {1})", left, right), (left, right), shared)
    if not inner or not (rows or columns or by_hand):
        axes = tuple(dict.fromkeys((*left.axes, *right.axes)))
        values, layout = meet(scope, [left, right], axes, hint if not inner else axes)
        return reduced(scope, "sum", product(scope, values, layout), inner, hint)
    if len(inner) == 1 and (rows or columns):
        if ordered((*rows[-1:], *columns[-1:]), hint) != (*rows[-1:], *columns[-1:]):
            left, right, rows, columns = right, left, columns, rows
        stack = ordered((*shared, *rows[:-1], *columns[:-1]), hint)
        plain = all(side.axes[: len(stack)] == stack for side in (left, right))
        # NumPy's einsum is several times slower than a stack of matrix products.
        if plain or by_hand or _is_stack_of(stack, left, right):
            return _stacked(scope, left, right, stack, rows[-1:], inner[0], columns[-1:])
    return _einsum(scope, left, right, ordered((*shared, *rows, *columns), hint))


def _only(value: Value, among: Axes, other: Value) -> Axes:
    return tuple([axis for axis in value.axes if axis in among and axis not in other.layout])


def _is_stack_of(stack: Axes, left: Value, right: Value) -> bool:
    """Whether one side is a stack of matrices as it stands, and the other a single unbatched matrix."""
    return any(
        a.axes[:-2] == stack and len(b.layout) == 2 and not b.batch for a, b in ((left, right), (right, left))
    )


def _one_matrix(scope: Scope, left: Value, right: Value, inner: Axis, hint: Layout) -> Value | None:
    """The product where one side is a single unbatched vector or matrix, if one is."""
    choices = [(x, w) for x, w in ((left, right), (right, left)) if not w.batch and len(w.layout) <= 2]
    if not choices:
        return None
    x, weight = choices[0]
    rows, column = _only(x, x.axes, weight), _only(weight, weight.axes, x)
    layout = (*rows, *column)
    if rows and column and ordered(layout, hint) == (*rows[:-1], *column, rows[-1]) != layout:
        return _stacked(scope, weight, x, rows[:-1], column, inner, rows[-1:])
    if not x.batch and not rows and column and weight is left:
        return _matmul(scope, arranged(scope, weight, (*column, inner)), x, column)
    if not x.batch and not column and len(rows) == 1 and weight is left:
        return _matmul(scope, weight, arranged(scope, x, (inner, *rows)), rows)
    if not x.batch and not rows and column and x is left and weight.layout[0] is not inner:
        return _matmul(scope, weight, x, column)
    x = arranged(scope, x, (*rows, inner))
    turned = arranged(scope, weight, (inner, *column))
    if not column:
        return _matmul(scope, x, turned, layout)
    return _matmul(scope, x, turned, layout)._replace(linear=(x, arranged(scope, weight, (*column, inner))))


def _matmul(scope: Scope, left: Value, right: Value, layout: Layout) -> Value:
    first = at_least(left, CHAIN if left.precedence == CHAIN else ATOM)
    return joined(Code(f"{first} @ {at_least(right, ATOM)}", CHAIN), (left, right), layout)


def _stacked(
    scope: Scope, left: Value, right: Value, stack: Axes, row: Axes, inner: Axis, column: Axes
) -> Value:
    """Matrix products repeated over `stack` and the batch. A side without a row or column is a vector."""
    if (not row and right.layout[-1] is inner) or (not column and left.layout[-1] is not inner):
        left, right, row, column = right, left, column, row
    if scope.optimize and not (row and column):
        parts = aligned(scope, left, (*stack, *row, inner)), aligned(scope, right, (*stack, inner, *column))
        code = scope.spell("_matvec({0}, {1})" if row else "_vecmat({0}, {1})", *parts)
        return joined(code, parts, (*stack, *row, *column))
    ends: Layout = (row[0] if row else None, column[0] if column else None)
    left = _as_matrices(scope, left, stack, (ends[0], inner))
    right = _as_matrices(scope, right, stack, (inner, ends[1]))
    result = _matmul(scope, left, right, (*stack, *ends))
    items = [":"] * len(stack) + [":" if axis else "0" for axis in ends]
    return subscript(result, items, (*stack, *row, *column))


def _as_matrices(scope: Scope, value: Value, stack: Axes, matrix: Layout) -> Value:
    if not value.batch and len(value.layout) == 1:
        return arranged(scope, value, matrix)
    return aligned(scope, value, (*stack, *matrix))


def _einsum(scope: Scope, left: Value, right: Value, result: Axes) -> Value:
    letters: dict[Axis, str] = {}
    for axis in (*left.axes, *right.axes):
        if axis not in letters:
            liked = [
                letter
                for letter in scope.size_text(axis.size)[:1] + axis.name[:1] + _LETTERS
                if letter in _LETTERS
            ]
            unused = [letter for letter in liked if letter not in letters.values()]
            if not unused:
                raise error("limit", "a product has more than 52 axes")
            letters[axis] = unused[0]

    def term(axes: Axes, batched: object) -> str:
        return "..." * bool(batched) + "".join(letters[axis] for axis in axes)

    inputs = ",".join(term(value.axes, value.batch) for value in (left, right))
    pattern = Code(f'"{inputs}->{term(result, left.batch or right.batch)}"')
    name = "einsum" if set(left.layout) != set(right.layout) else "plain_einsum"
    return joined(scope.call(name, pattern, left, right), (left, right), result)
