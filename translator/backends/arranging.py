"""Putting a value's axes in a wanted order, and adding axes for broadcasting."""

from __future__ import annotations

from translator.backends.code import ATOM, CHAIN, Code, at_least, tuple_text
from translator.backends.scope import Scope
from translator.backends.values import ARRAY, NUMBER, Layout, Value, masked
from translator.ir.nodes import Axis


def subscript(value: Value, items: list[str], layout: Layout) -> Value:
    """`value[items]`, where the items begin at its first own axis."""
    if all(item == ":" for item in items):
        return value._replace(layout=layout)
    if value.batch:
        items = ["...", *items[next(n for n, item in enumerate(items) if item != ":") :]]
    else:
        items = items[: max(n for n, item in enumerate(items) if item != ":") + 1]
    return value.spelt(Code(f"{at_least(value, ATOM)}[{', '.join(items)}]"), layout)


def aligned(scope: Scope, value: Value, frame: Layout) -> Value:
    """The value, ready to broadcast against arrays whose own axes are `frame`."""
    if value.layout == frame or value.is_plain_scalar or value.loose:
        return value
    target = masked(frame, value.axes)
    if not value.batch:
        target = target[next((n for n, axis in enumerate(target) if axis), len(target)) :]
    return arranged(scope, value, target)


def arranged(scope: Scope, value: Value, target: Layout) -> Value:
    """The value with exactly this layout, which has the same axes apart from those of length 1."""
    if value.layout == target:
        return value
    order = tuple([axis for axis in target if axis])
    if value.axes != order:
        value = _permuted(scope, compact(scope, value), order)
    items: list[str] = []
    for have, want in zip(_gaps(value.layout), _gaps(target), strict=True):
        items += [":"] * min(have, want) + ["0"] * (have - want) + ["None"] * (want - have) + [":"]
    return subscript(scope.array(value), items[:-1], target)


def compact(scope: Scope, value: Value) -> Value:
    return arranged(scope, value, value.axes) if None in value.layout else value


def _gaps(layout: Layout) -> list[int]:
    """How many axes of length 1 stand before, between and after the others."""
    gaps = [0]
    for axis in layout:
        if axis:
            gaps.append(0)
        else:
            gaps[-1] += 1
    return gaps


def _permuted(scope: Scope, value: Value, order: tuple[Axis, ...]) -> Value:
    have = value.axes
    if have == (*order[:-2], order[-1], order[-2]):
        is_matrix = len(order) == 2 and not value.batch
        return value.spelt(
            scope.spell("{0}.T", value) if is_matrix else scope.call("transpose", value), order
        )
    places = {axis: n - len(order) for n, axis in enumerate(order)}
    for axis in order:
        if [a for a in have if a is not axis] == [a for a in order if a is not axis]:
            source, target = str(value.position(axis)), str(places[axis])
            break
    else:
        moved = [axis for axis in order if value.position(axis) != places[axis]]
        source, target = str(tuple(map(value.position, moved))), str(tuple(map(places.__getitem__, moved)))
    return value.spelt(scope.call("move_axes", value, Code(source), Code(target)), order)


def spread(scope: Scope, value: Value, frame: Layout, axes: tuple[Axis, ...], *, own: bool = False) -> Value:
    """The value aligned to `frame`, and repeated along those of `axes` that it lacks.

    The result is a read-only view unless `own` is set.
    """
    if all(axis in value.layout for axis in axes):
        return aligned(scope, value, frame)
    target = masked(frame, (*value.axes, *axes))
    if any(axis.size is None for axis in value.axes):
        value = scope.named(value)
    sizes = [_length(scope, value, axis).text if axis else "1" for axis in target]
    if value.layout and all(scope.size(axis).text == "1" for axis in axes if axis not in value.layout):
        return arranged(scope, value, masked(frame, value.axes))._replace(layout=target)
    if value.form == NUMBER and value.kind in ("integer", "real"):
        return value.spelt(scope.call("full", value, Code(tuple_text(sizes))), target, "real")
    if value.form != ARRAY or value.batch:
        value = scope.array(value)
    if value.loose:
        ones = scope.call("full", Code("1"), Code(tuple_text(sizes)))
        value = scope.real(value)
        return value.spelt(scope.spell("{0} * {1}", value, ones), target, value.kind)
    if value.batch:
        value = scope.named(compact(scope, value))
        sizes.insert(0, f"*{value.text}.shape" + (f"[:{-len(value.layout)}]" if value.layout else ""))
    value = value.spelt(
        scope.call("broadcast", aligned(scope, value, target), Code(tuple_text(sizes))), target
    )
    return value.spelt(scope.call("copy", value)) if own else value


def flattened(
    scope: Scope, value: Value, axes: tuple[Axis, ...], into: Axis, after: tuple[Axis, ...] = ()
) -> Value:
    """The value with `axes` merged into one, which only `after` follow. The last of them varies fastest."""
    before = tuple([axis for axis in value.axes if axis not in axes and axis not in after])
    value, layout = arranged(scope, value, (*before, *axes, *after)), (*before, into, *after)
    if len(axes) == 1:
        return value._replace(layout=layout)
    first = -len(axes) - len(after)
    if "flatten" in scope.library.spellings:
        return value.spelt(
            scope.call("flatten", value, Code(str(first) + f", {-len(after) - 1}" * bool(after))), layout
        )
    if not value.batch and len(layout) == 1:
        return value.spelt(scope.spell("{0}.reshape(-1)", value), layout)
    # An empty batch would leave a -1 undetermined.
    value = scope.named(value, "product" if value.precedence == CHAIN else "term")
    merged = " * ".join(at_least(_length(scope, value, axis), ATOM) for axis in axes)
    sizes = ", ".join([merged, *(_length(scope, value, axis).text for axis in after)])
    code = scope.spell("{0}.reshape(*{0}.shape[:{first}], {sizes})", value, first=first, sizes=sizes)
    return value.spelt(code, layout)


def _length(scope: Scope, array: Value, axis: Axis) -> Code:
    """Where the program has no size for an axis, a named array that has the axis tells it."""
    if axis.size is None and axis in array.layout:
        return Code(f"{array.text}.shape[{array.position(axis)}]")
    return scope.size(axis)


def relabelled(value: Value, old: tuple[Axis, ...], new: tuple[Axis, ...]) -> Value:
    names: dict[Axis | None, Axis] = dict(zip(old, new, strict=True))
    return value._replace(layout=tuple([names.get(axis, axis) for axis in value.layout]))


def diagonals(scope: Scope, value: Value) -> Value:
    """The value with each repeated axis read along its diagonal."""
    while len(set(value.axes)) < len(value.axes):
        layout = value.layout
        axis = next(axis for axis in layout if axis and layout.count(axis) > 1)
        first = layout.index(axis)
        second = layout.index(axis, first + 1)
        rest = tuple([other for n, other in enumerate(layout) if n not in (first, second)])
        ends = Code(str(first - len(layout))), Code(str(second - len(layout)))
        value = value.spelt(scope.call("diagonal", value, *ends), (*rest, axis))
    return value
