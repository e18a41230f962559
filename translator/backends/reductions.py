"""Lowering sums, means, extrema and norms over whole axes."""

from __future__ import annotations

from translator.backends.arranging import compact, flattened, spread
from translator.backends.scope import Scope
from translator.backends.values import Layout, Value, masked, order_under
from translator.ir.nodes import Axis, Dtype, Reduce

_KEEP_INTEGERS = frozenset({"max", "min", "argmax", "argmin"})
_OF_BOOLEANS = {"max": "any", "min": "all"}


def lower_reduce(scope: Scope, node: Reduce, hint: Layout) -> Value:
    """Masks are gone by now, except that a median's marks it as one that passes over NaN."""
    name: str = "masked_median" if node.mask else node.reduction
    value = scope.lower(node.operand, order_under(node.operand, node.axes, hint))
    if value.kind == "boolean" and name in _OF_BOOLEANS:
        name = _OF_BOOLEANS[name]
    elif value.kind == "boolean" or name not in _KEEP_INTEGERS:
        value = scope.real(value)
    return reduced(scope, name, value, node.axes, hint)


def reduced(
    scope: Scope, name: str, value: Value, axes: tuple[Axis, ...], hint: Layout, *extra: Value
) -> Value:
    if not axes:
        return value
    value = compact(scope, value)
    value = spread(scope, value, (*value.axes, *[axis for axis in axes if axis not in value.layout]), axes)
    if len(axes) > scope.library.most_axes.get(name, len(axes)):
        merged = Axis("merged", None)
        value, axes = flattened(scope, value, axes, merged), (merged,)
    rest = tuple([axis for axis in value.axes if axis not in axes])
    kept = masked(value.layout, rest)
    keep = kept == masked(hint, rest) and bool(value.batch or kept[len(kept) - len(rest) :] != rest)
    along = scope.along(*sorted(map(value.position, axes)), keep=keep)
    if not rest and not value.batch and name in ("sum", "mean", "frobenius_norm"):
        along = ""
    kind: Dtype = "integer" if name.startswith("arg") else value.kind
    return value.spelt(scope.call(name, value, *extra, axis=along), kept if keep else rest, kind)
