"""Lowering operations on whole axes."""

from __future__ import annotations

import math
from collections.abc import Callable

from translator.backends import complexes
from translator.backends.arranging import (
    aligned,
    arranged,
    compact,
    diagonals,
    flattened,
    relabelled,
    spread,
    subscript,
)
from translator.backends.code import Code, Spelt, tuple_text
from translator.backends.elementwise import meet
from translator.backends.reductions import reduced
from translator.backends.scope import Scope
from translator.backends.sizes import is_static
from translator.backends.tidying import is_euclidean
from translator.backends.values import (
    NUMBER,
    Layout,
    Value,
    joined,
    order_under,
    ordered,
)
from translator.diagnostics import error
from translator.ir.nodes import Apply, Axis, Call, Const, Contract, Kernel, Node, Operand, Position, Reduce
from translator.ir.order import natural_order
from translator.ir.rebuild import fresh, rename

Axes = tuple[Axis, ...]
KernelRule = Callable[[Scope, Kernel, Layout], Value]


def outer_axes(node: Kernel | Call, hint: Layout) -> Axes:
    """The axes that the operation is repeated over."""
    return ordered(tuple([axis for axis in node.free if axis not in node.result]), hint)


def whole(scope: Scope, operand: Operand, outer: Axes, *, real: bool = True) -> Value:
    """An operand with its core axes last and at full length, and the others aligned to `outer`."""
    frame = (*[None if axis in operand.core else axis for axis in outer], *operand.core)
    value = scope.lower(operand.value, frame)
    return spread(scope, scope.real(value) if real else value, frame, operand.core)


def on_last_axes(scope: Scope, node: Kernel, hint: Layout) -> Value:
    """Any kernel without a rule of its own: the library's spelling, of one array and some numbers."""
    outer = outer_axes(node, hint)
    values = [whole(scope, operand, outer, real=bool(operand.core)) for operand in node.operands]
    if not all(value.is_plain_scalar for value in values[1:]):
        raise error("not-supported", f"the order of a {node.name.replace('_', ' ')} must be a single number")
    return joined(scope.call(node.name, *values), values, (*outer, *node.result))


def _along_any_axis(scope: Scope, node: Kernel, hint: Layout) -> Value:
    (operand,), (result,) = node.operands, node.result
    (axis,) = operand.core
    wanted = tuple([axis if other is result else other for other in ordered(node.free, hint)])
    lower = scope.lower_wide if node.name.startswith("cum") else scope.lower
    value = compact(scope, scope.real(lower(operand.value, wanted)))
    if axis not in value.layout:
        value = spread(scope, value, wanted, operand.core)
    code = scope.call(node.name, value, axis=scope.along(value.position(axis)))
    value = value.spelt(code, kind="integer" if node.name == "argsort" else None)
    return relabelled(value, operand.core, node.result)


def _quantile(scope: Scope, node: Kernel, hint: Layout) -> Value:
    outer = outer_axes(node, hint)
    x = whole(scope, node.operands[0], outer)
    level = aligned(scope, scope.lower_real(node.operands[1].value, outer), outer)
    name = "quantile" if level.form == NUMBER else "quantiles"
    return joined(scope.call(name, x, level), (x, level), outer)


def _shifted(scope: Scope, node: Kernel, hint: Layout) -> Value:
    x, steps, fill = node.operands
    (axis,), (result,) = x.core, node.result
    wanted = tuple([axis if other is result else other for other in ordered(node.free, hint)])
    value = compact(scope, scope.real(scope.lower_wide(x.value, wanted)))
    if axis not in value.layout:
        value = spread(scope, value, wanted, x.core)
    numbers = scope.lower(steps.value), scope.size(result), scope.lower(fill.value)
    value = value.spelt(scope.call("shifted", value, *numbers, axis=scope.along(value.position(axis))))
    return relabelled(value, x.core, node.result)


def _norm(scope: Scope, node: Kernel, hint: Layout) -> Value:
    x, *rest = node.operands
    order = rest[0].value if rest else Const(2)
    wanted = order_under(x.value, x.core, hint)
    if is_euclidean(node):
        value = scope.lower_real(x.value, wanted)
        return reduced(scope, "frobenius_norm", value, x.core, hint)
    scope.shared.add(order)
    known = scope.lower(order)
    if known.form == NUMBER or (known.is_plain_scalar and not scope.library.traces_sizes):
        value = scope.lower_real(x.value, wanted)
        return reduced(scope, "vector_norm", value, x.core, hint, known)
    return scope.lower(_norm_of_any_order(scope, _apart_from(x, order), order), hint)


def _apart_from(operand: Operand, other: Node) -> Operand:
    """The operand, with new core axes in place of any that the kernel also repeats over for `other`."""
    new = {axis: fresh(axis) for axis in operand.core if axis in other.free}
    return Operand(rename(operand.value, new), tuple([new.get(axis, axis) for axis in operand.core]))


def _norm_of_any_order(scope: Scope, x: Operand, order: Node) -> Node:
    size = Apply("abs", (x.value,))
    infinite, zero = (Apply("eq", (order, Const(special))) for special in (math.inf, 0))
    power = Apply("where", (Apply("or", (infinite, zero)), Const(1.0), order))
    scope.shared.update((size, infinite, zero, power))
    usual = Apply("pow", (Contract((Apply("pow", (size, power)),), x.core), Apply("div", (Const(1), power))))
    count = Contract((Apply("indicator", (size,)),), x.core)
    return Apply("where", (infinite, Reduce("max", size, x.core), Apply("where", (zero, count, usual))))


def written_out_layer_norm(scope: Scope, node: Kernel, hint: Layout) -> Value:
    x, epsilon = node.operands
    x = _apart_from(x, epsilon.value)
    scope.shared.add(x.value)
    centred = Apply("add", (x.value, Apply("neg", (Reduce("mean", x.value, x.core),))))
    deviation = Apply("sqrt", (Apply("add", (Reduce("var", x.value, x.core), epsilon.value)),))
    frame = (*outer_axes(node, hint), *x.core)
    value = spread(scope, scope.lower(Apply("div", (centred, deviation)), frame), frame, x.core)
    return relabelled(value, x.core, node.result)


def _diag(scope: Scope, node: Kernel, hint: Layout) -> Value:
    outer = outer_axes(node, hint)
    value = whole(scope, node.operands[0], outer)
    name = "diag" if value.batch or outer else "diag_of_one"
    return value.spelt(scope.call(name, value), (*outer, *node.result))


def _matrix_power(scope: Scope, node: Kernel, hint: Layout) -> Value:
    matrix, exponent = node.operands
    if not exponent.value.free:
        return on_last_axes(scope, node, hint)
    (axis,) = exponent.value.free
    terms = exponent.value.arguments if isinstance(exponent.value, Apply) else (exponent.value,)
    offsets = tuple([term for term in terms if not isinstance(term, Position)])
    first = scope.sizes.integer(Apply("add", offsets) if offsets else Const(0))
    outer = tuple([other for other in matrix.value.free if other not in matrix.core])
    value = whole(scope, matrix, outer)
    code = scope.call("matrix_powers", value, first, scope.size(axis))
    return diagonals(scope, value.spelt(code, (*outer, axis, *node.result)))


def _real_power(scope: Scope, node: Kernel, hint: Layout) -> Value:
    outer = outer_axes(node, hint)
    values = [whole(scope, operand, outer) for operand in node.operands[:-1]]
    values.append(aligned(scope, scope.lower_real(node.operands[-1].value), (*outer, None)))
    return joined(scope.call(node.name, *values), values, (*outer, *node.result))


def _scatter(scope: Scope, node: Kernel, hint: Layout) -> Value:
    outer, merged = outer_axes(node, hint), Axis("merged", None)
    parts = []
    for operand in node.operands:
        own = tuple([axis for axis in outer if axis in operand.value.free and axis not in operand.core])
        value = whole(scope, operand, own, real=operand is node.operands[0])
        value = flattened(scope, compact(scope, value), operand.core, merged)
        parts.append(aligned(scope, value, (*outer, merged)))
    if parts[1].kind != "integer":
        parts[1] = parts[1].spelt(scope.call("to_integer", parts[1]), kind="integer")
    return joined(scope.call("scatter", *parts, scope.size(node.result[0])), parts, (*outer, *node.result))


def _solve(scope: Scope, node: Kernel, hint: Layout) -> Value:
    outer = outer_axes(node, hint)
    matrix, right = complexes.alike(scope, [whole(scope, operand, outer) for operand in node.operands])
    if len(node.result) == 1 and (right.batch or matrix.batch or outer):
        right = arranged(scope, right, (*right.layout, None))
    layout = (*outer, *node.result, *right.layout[-1:] * (right.layout[-1] is None))
    alike = matrix.batch == right.batch and (
        len(matrix.layout) == len(right.layout) or not (outer or right.batch)
    )
    code = scope.call("solve" if alike else "solve_broadcast", matrix, right)
    return compact(scope, joined(code, (matrix, right), layout))


def _flatten(scope: Scope, node: Kernel, hint: Layout) -> Value:
    (operand,) = node.operands
    order = ordered(node.free, hint)
    place = order.index(node.result[0])
    value = scope.lower(operand.value, (*order[:place], *operand.core, *order[place + 1 :]))
    value = spread(scope, value, (*order[:place], *operand.core, *order[place + 1 :]), operand.core)
    return flattened(scope, value, operand.core, node.result[0], order[place + 1 :])


def _join(scope: Scope, node: Kernel, hint: Layout) -> Value:
    """Concatenate or stack, along the place that the new axis is wanted in."""
    (result,) = node.result
    order = ordered(node.free, hint)
    values, frames = [], []
    for operand in node.operands:
        # A part's own axis may be one that other parts are repeated over, so it takes the result's name.
        wanted = [new for axis in order for new in (operand.core if axis is result else (axis,))]
        value = scope.lower_real(operand.value, tuple(dict.fromkeys(wanted)))
        own = tuple([fresh(axis) if axis in order else axis for axis in operand.core])
        values.append(relabelled(value, operand.core, own))
        frames.append(tuple([new for axis in order for new in (own if axis is result else (axis,))]))
    if node.name == "stack" and all(value.form == NUMBER and value.kind == "real" for value in values):
        return Value(scope.call("real_vector", _listed(values)).text, layout=node.result)
    broadcasts = len({value.batch for value in values}) > 1
    parts = [
        aligned(scope, scope.array(value), frame)
        if broadcasts and node.name == "stack"
        else scope.array(spread(scope, value._replace(loose=False), frame, frame))
        for value, frame in zip(values, frames, strict=True)
    ]
    listed = _listed(parts)
    if broadcasts and node.name == "stack":
        listed = Code(listed.text[1:-1])
    along = scope.along(order.index(result) - len(order))
    return joined(scope.call(node.name + "_broadcast" * broadcasts, listed, axis=along), parts, order)


def _listed(values: list[Value]) -> Code:
    return Code(f"[{', '.join(value.text for value in values)}]")


def _choose(scope: Scope, node: Kernel, hint: Layout) -> Value:
    condition, *ways = (operand.value for operand in node.operands)
    order = ordered(node.free, hint)
    texts = dict(scope.texts)
    values = [spread(scope, scope.lower_real(way, order), order, order) for way in ways]
    scope.texts = texts  # A part set aside under a name would run whichever way is taken.
    values, layout = meet(scope, values, node.free, order)
    test = scope.sizes.code(condition) if is_static(condition) else scope.lower(condition)
    return joined(scope.spell("{1} if {0} else {2}", test, *values), values, layout)


def _windows(scope: Scope, node: Kernel, hint: Layout) -> Value:
    """Each window's place takes over the axis that it slides along, and its contents become the last axis."""
    chain = [node]
    while isinstance(inner := chain[0].operands[0].value, Kernel) and inner.name == "windows":
        if inner in scope.shared or any(axis in inner.result for k in chain for axis in k.operands[0].core):
            break
        chain.insert(0, inner)
    source = chain[0].operands[0].value
    slid = tuple([kernel.operands[0].core[0] for kernel in chain])
    value = compact(scope, scope.lower_real(source, natural_order(source)))
    value = spread(scope, value, tuple(dict.fromkeys((*value.axes, *slid))), slid)
    steps: dict[Axis | None, str] = {}
    spans = []
    for kernel in chain:
        stride, dilation = (scope.lower(operand.value) for operand in kernel.operands[1:])
        steps.update(zip(kernel.result, (stride.text, dilation.text), strict=True))
        width = scope.size(kernel.result[1])
        spans.append(width if dilation.text == "1" else scope.spell("{0} * ({1} - 1) + 1", dilation, width))
    places, contents = (tuple([kernel.result[n] for kernel in chain]) for n in (0, 1))
    positions = [value.position(axis) for axis in slid]
    code: Spelt = value
    if "windows" in scope.library.spellings:
        shape = Code(tuple_text([span.text for span in spans])) if len(spans) > 1 else spans[0]
        code = scope.call("windows", value, shape, axis=scope.along(*positions))
    else:
        for n, span in enumerate(spans):
            code = scope.call("unfold", code, Code(str(positions[n] - n)), span, Code(steps.pop(places[n])))
    value = value.spelt(code, (*relabelled(value, slid, places).layout, *contents))
    items = [":" if steps.get(axis, "1") == "1" else f"::{steps[axis]}" for axis in value.layout]
    return subscript(value, items, value.layout)


def _of_whole_arrays(scope: Scope, node: Kernel, hint: Layout) -> Value:
    outer = outer_axes(node, hint)
    values = [whole(scope, operand, outer) for operand in node.operands]
    along = scope.along(*range(-len(node.operands[0].core), 0))
    return joined(scope.call(node.name, *values, axis=along), values, (*outer, *node.result))


def _convolved(scope: Scope, node: Kernel, hint: Layout) -> Value:
    outer = outer_axes(node, hint)
    values = [whole(scope, operand, outer) for operand in node.operands]
    return joined(scope.call(node.name, *values, scope.size(*node.result)), values, (*outer, *node.result))


def _decay(scope: Scope, node: Node, frame: Layout) -> Value:
    """A factor that is applied over and over, and so must not be rounded to half precision."""
    return aligned(scope, scope.wide_real(scope.lower_wide(node, frame), node), frame)


def _recurrence(scope: Scope, node: Kernel, hint: Layout) -> Value:
    x, decay = node.operands
    (steps,) = node.result
    stored = tuple([steps if axis in x.core else axis for axis in natural_order(x.value)])
    frame = ordered(node.free, tuple(dict.fromkeys(stored)) if len(stored) == len(node.free) else hint)
    own = _in_place_of(frame, steps, x.core[0])
    terms = relabelled(spread(scope, scope.lower_real(x.value, own), own, x.core), x.core, node.result)
    factor = _decay(scope, decay.value, _in_place_of(frame, steps, decay.core[0]))
    if factor.is_plain_scalar and frame[-1] is steps and not scope.has_complex:
        return terms.spelt(scope.call("discounted_sums", terms, factor))
    code = scope.call("recurrence", terms, factor, axis=scope.along(terms.position(steps)))
    width = max(len(terms.layout), len(factor.layout))
    return joined(code, (terms, factor), frame[-width:])._replace(wide=factor.wide)


def _in_place_of(frame: Axes, result: Axis, core: Axis) -> Layout:
    """The frame as an operand sees it. Its core axis hides a repeated one that is the same object."""
    hidden: dict[Axis, Axis | None] = {core: None, result: core}
    return tuple([hidden.get(axis, axis) for axis in frame])


def _causal_product(scope: Scope, node: Kernel, hint: Layout) -> Value:
    outer = outer_axes(node, hint)
    values = [whole(scope, operand, outer) for operand in node.operands[:3]]
    values += [_decay(scope, decay.value, (*outer, *decay.core)) for decay in node.operands[3:]]
    name = "decayed_product" if len(values) > 3 else "causal_product"
    return joined(scope.call(name, *values), values, (*outer, *node.result))


RULES: dict[str, KernelRule] = {
    **dict.fromkeys(("softmax", "log_softmax", "cumsum", "cumprod"), _along_any_axis),
    **dict.fromkeys(("cummax", "cummin", "logcumsumexp"), _along_any_axis),
    **dict.fromkeys(("sort", "argsort", "fourier", "inverse_fourier"), _along_any_axis),
    **dict.fromkeys(("vector_norm", "frobenius_norm"), _norm),
    **dict.fromkeys(("concatenate", "stack"), _join),
    **dict.fromkeys(("squared_distances", "weighted_distances", "difference_products"), _of_whole_arrays),
    **dict.fromkeys(("distances", "peak", "weighted_logsumexp", "weighted_softmax"), _of_whole_arrays),
    "quantile": _quantile,
    "shifted": _shifted,
    "convolved": _convolved,
    "recurrence": _recurrence,
    "causal_product": _causal_product,
    "diag": _diag,
    "matrix_power": _matrix_power,
    **dict.fromkeys(("symmetric_power", "symmetric_power_slope", "symmetric_power_by_exponent"), _real_power),
    **dict.fromkeys(("principal_power", "principal_power_slope", "principal_power_by_exponent"), _real_power),
    "scatter": _scatter,
    "solve": _solve,
    "flatten": _flatten,
    "choose": _choose,
    "windows": _windows,
}
