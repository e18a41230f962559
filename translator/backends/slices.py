"""Masks that compare positions, as slices.

j + 1 < t + 1   ->   :t
j != i          ->   :i and i + 1 :
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from translator.backends.code import subtracted
from translator.backends.scope import Scope
from translator.ir.nodes import Apply, Axis, Const, Node, Position, Read, Size
from translator.ir.rebuild import with_children
from translator.ir.walk import children, walk

_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}
# What `position < bound` and the like add to the bound, to give a slice's start or its stop.
_STARTS = {"ge": 0, "gt": 1, "eq": 0}
_STOPS = {"lt": 0, "le": 1, "eq": 1}
_WHOLE_ARITHMETIC = frozenset({"add", "neg", "mul", "floordiv", "mod", "maximum", "minimum"})


class _Bound(NamedTuple):
    """`position <comparison> sum(added) - sum(taken) + offset`."""

    comparison: str
    added: list[Node]
    taken: list[Node]
    offset: int


def slices_of(scope: Scope, mask: Node, axis: Axis, counters: Mapping[Axis, str]) -> list[str] | None:
    """The slices that together hold the positions along `axis` where the mask holds, if there are such.

    `counters` are the Python variables that hold the positions along its other axes.
    """
    found = [_bound(scope, condition, axis, counters) for condition in _conditions(mask)]
    bounds = [bound for bound in found if bound]
    gaps = [bound for bound in bounds if bound.comparison == "ne"]
    if len(bounds) < len(found) or len(gaps) > 1:
        return None
    starts = [_edge(scope, b, _STARTS[b.comparison]) for b in bounds if b.comparison in _STARTS]
    stops = [_edge(scope, b, _STOPS[b.comparison]) for b in bounds if b.comparison in _STOPS]
    if not gaps:
        return [_slice(starts, stops)]
    before, after = (_edge(scope, gaps[0], step) for step in (0, 1))
    return [_slice(starts, [*stops, before]), _slice([*starts, after], stops)]


def _conditions(mask: Node) -> Iterator[Node]:
    """The conditions that must all hold. `|d| <= w` is two of them."""
    if not isinstance(mask, Apply):
        yield mask
    elif mask.function == "and":
        for part in mask.arguments:
            yield from _conditions(part)
    elif mask.function in ("lt", "le") and getattr(mask.arguments[0], "function", "") == "abs":
        (distance,), limit = children(mask.arguments[0]), mask.arguments[1]
        yield Apply(mask.function, (distance, limit))
        yield Apply(mask.function, (Apply("neg", (distance,)), limit))
    else:
        yield mask


def _bound(scope: Scope, condition: Node, axis: Axis, counters: Mapping[Axis, str]) -> _Bound | None:
    if not isinstance(condition, Apply) or condition.function not in _MIRRORED:
        return None
    left, right = condition.arguments
    terms = [*_terms(left, -1), *_terms(right, 1)]  # of right - left
    moving = [(sign, term) for sign, term in terms if axis in term.free]
    fixed = [(sign, term) for sign, term in terms if axis not in term.free]
    if len(moving) != 1 or not isinstance(moving[0][1], Position):
        return None
    if not all(_is_python_integer(scope, part, counters) for part in walk(*(term for _, term in fixed))):
        return None
    comparison = condition.function
    if moving[0][0] > 0:
        comparison, fixed = _MIRRORED[comparison], [(-sign, term) for sign, term in fixed]
    offset = sum(sign * int(term.value) for sign, term in fixed if isinstance(term, Const))
    others = [(sign, _counted(term, counters)) for sign, term in fixed if not isinstance(term, Const)]
    added, taken = ([term for sign, term in others if sign == wanted] for wanted in (1, -1))
    return _Bound(comparison, added, taken, offset)


def _terms(node: Node, sign: int) -> Iterator[tuple[int, Node]]:
    if inner := subtracted(node):
        yield from _terms(inner, -sign)
    elif isinstance(node, Apply) and node.function == "add":
        for argument in node.arguments:
            yield from _terms(argument, sign)
    else:
        yield sign, node


def _is_python_integer(scope: Scope, node: Node, counters: Mapping[Axis, str]) -> bool:
    """Whether the node is one, given that its children are."""
    if isinstance(node, Apply):
        return node.function in _WHOLE_ARITHMETIC
    if isinstance(node, Read):
        return node.name in scope.inputs and scope.inputs[node.name].role == "index" and not node.axes
    if isinstance(node, Position):
        return node.axis in counters
    return isinstance(node, Size) or (isinstance(node, Const) and isinstance(node.value, int))


def _counted(node: Node, counters: Mapping[Axis, str]) -> Node:
    if isinstance(node, Position):
        return Size(counters[node.axis])
    return with_children(node, [_counted(child, counters) for child in children(node)])


def _edge(scope: Scope, bound: _Bound, step: int) -> str:
    """One end of a slice. A negative one would count from the end of the axis."""
    offset = bound.offset + step
    terms = [*bound.added, *(Apply("neg", (term,)) for term in bound.taken)]
    if not terms:
        return str(max(offset, 0))
    text = scope.sizes.code(Apply("add", (*terms, Const(offset)) if offset else tuple(terms))).text
    is_natural = offset >= 0 and all(isinstance(term, Size) for term in terms)
    return text if is_natural else f"max({text}, 0)"


def _slice(starts: list[str], stops: list[str]) -> str:
    ends = [_tightest("max", [start for start in starts if start != "0"]), _tightest("min", stops)]
    return (" : " if any(" " in end for end in ends) else ":").join(ends).strip()


def _tightest(function: str, edges: list[str]) -> str:
    return f"{function}({', '.join(edges)})" if len(edges) > 1 else "".join(edges)
