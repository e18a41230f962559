"""Lowering a `Scan`: a `for` loop, or where code is traced, a function of one step.

    h_steps = []                                    def step(h_tm1, x_t):
    for x_t in x.unbind(-2):                            h_t = jnp.tanh(x_t + h_tm1)
        h_t = torch.tanh(x_t + h_t)                     return h_t, h_t
        h_steps.append(h_t)
    h = torch.stack(h_steps, dim=-2)                _, h_steps = _scan(step, h_0, jnp.moveaxis(x, -2, 0))

Arrays are taken apart once: indexing at each step would make the backward pass quadratic.
"""

from __future__ import annotations

from typing import NamedTuple

from translator.backends.blocks import carries
from translator.backends.blocks.draws import keys_for
from translator.backends.blocks.flow import Flow, packed, unpacked
from translator.backends.code import ATOM, Code, at_least
from translator.backends.defaults import filled
from translator.backends.scope import Line
from translator.backends.sizes import sizes_in
from translator.backends.statements import lower_alone
from translator.backends.values import ARRAY, NUMBER, Value
from translator.ir.blocks import Collected, Scan
from translator.ir.nodes import Apply, Const, Read, Statement
from translator.ir.steps import names_read
from translator.optimize.blocks.items import items_of, offset_of


class _Item(NamedTuple):
    """`sequence` is code that gives one value for each step. `first` is where a counter starts."""

    value: Value
    sequence: str
    first: int | None = None


class _Step(NamedTuple):
    lines: list[Line]
    updates: list[Value]
    collected: list[Value]


def lower_scan(flow: Flow, scan: Scan, needed: set[str]) -> None:
    starts = carries.started(flow, scan.carries, alike=bool(scan.collected) and not flow.is_traced)
    items = [_item(flow, scan, item) for item in items_of(scan)]
    if not items or _has_unchecked_lengths(flow, scan):
        items.insert(0, _counter(flow, scan, "_", 0))
    lower = _as_function if flow.is_traced else _as_for_loop
    lower(flow, scan, starts, items, needed)


def _has_unchecked_lengths(flow: Flow, scan: Scan) -> bool:
    read = names_read(*(item.value for item in items_of(scan)))
    return any(given.loose and given.name in read for given in flow.scope.inputs.values())


def _bounds(flow: Flow, scan: Scan, first: int) -> tuple[str, str]:
    scope, size = flow.scope, scan.axis.size
    if size is None or not first:
        return str(first), scope.size(scan.axis).text + f" + {first}" * bool(first)
    terms = size.arguments if isinstance(size, Apply) and size.function == "add" else (size,)
    number = first + sum(term.value for term in terms if isinstance(term, Const))
    rest = [term for term in terms if not isinstance(term, Const)]
    return str(first), scope.sizes.integer(
        Apply("add", (*rest, *[Const(number)] * bool(number or not rest)))
    ).text


def _counter(flow: Flow, scan: Scan, name: str, first: int) -> _Item:
    low, high = _bounds(flow, scan, first)
    sequence = f"{'jnp.arange' if flow.is_traced else 'range'}({f'{low}, ' * bool(first)}{high})"
    return _Item(Value(name, kind="integer", form=ARRAY if flow.is_traced else NUMBER), sequence, first)


def _item(flow: Flow, scan: Scan, item: Statement) -> _Item:
    scope, first = flow.scope, offset_of(item.value, scan.axis)
    if first is not None:
        return _counter(flow, scan, item.name, first)
    array = lower_alone(scope, item.value, (scan.axis, *item.axes))
    place = array.position(scan.axis) if array.batch else 0
    if scope.library.has_devices:
        sequence = f"{at_least(array, ATOM)}.unbind({place})"
    else:
        sequence = scope.call("move_axes", array, Code(str(place)), Code("0")).text if place else array.text
    return _Item(array.spelt(Code(item.name), item.axes), sequence)


def _step(flow: Flow, scan: Scan, items: list[_Item]) -> _Step:
    """Lowers the body, in a nested block that is open."""
    scope = flow.scope
    carries.enter(flow, scan.carries)
    for item in items:
        flow.define(item.value.text, item.value)
    needed = names_read(*(carry.update for carry in scan.carries)) | {one.source for one in scan.collected}
    flow.block(scan.body[len(items_of(scan)) :], needed)
    updates = [carries.updated(flow, c, lower_alone(scope, c.update, c.axes)) for c in scan.carries]
    collected = [scope.array(scope.narrowed(scope.variables[one.source])) for one in scan.collected]
    return _Step(scope.lines, updates, collected)


def _as_for_loop(flow: Flow, scan: Scan, starts: list[Value], items: list[_Item], needed: set[str]) -> None:
    scope = flow.scope
    carries.assign_starts(flow, scan.carries, starts)
    lists = _list_names(flow, scan)
    scope.lines += [Line(name, "[]") for name in lists]
    with flow.nested():
        step = _step(flow, scan, items)
        for name, value in zip(lists, step.collected, strict=True):
            flow.write(f"{name}.append({value.text})")
        carries.assign_updates(flow, scan.carries, step.updates)
    sequences = [item.sequence for item in items]
    if scan.backwards:
        sequences = [f"{scope.module.respell('reversed')}({sequence})" for sequence in sequences]
    if len(items) > 1:
        sequences = [f"{scope.module.respell('zip')}({', '.join(sequences)}, strict=True)"]
    flow.write(f"for {', '.join(item.value.text for item in items)} in {sequences[0]}:", step.lines)
    carries.leave(flow, scan.carries, needed)
    for one, name, value in zip(scan.collected, lists, step.collected, strict=True):
        _assign_stack(flow, scan, one, value, _stacked(flow, scan, one, name, value))


def _stacked(flow: Flow, scan: Scan, collected: Collected, steps: str, value: Value) -> str:
    scope = flow.scope
    ordered, along = f"{steps}[::-1]" if scan.backwards else steps, scope.along(-1 - len(value.layout))
    if flow.is_firm(value.batch):
        stack = scope.call("stack", Code(ordered), axis=along)
    else:
        stack = scope.call("stack_broadcast", Code(f"*{ordered}"), axis=along)
    if isinstance(scan.axis.size, Const) and scan.axis.size.value > 0:
        return stack.text
    data = [given.name for given in scope.dataflow.batch(Read(collected.source)) if not given.loose]
    sizes = ["0" if axis is None or axis.size is None else scope.size(axis).text for axis in value.layout]
    return f"{stack.text} if {steps} else {_zeros(flow, scan, flow.shape(data, ['0', *sizes]))}"


def _zeros(flow: Flow, scan: Scan, shape: str) -> str:
    states = [flow.states[carry.name] for carry in scan.carries if carry.axes]
    like = next((state for state in states if state.kind == "real"), None)
    if like and flow.scope.library.has_devices:
        return f"{like.text}.new_zeros({shape})"
    return filled(flow.scope, 0, shape).text


def _assign_stack(flow: Flow, scan: Scan, collected: Collected, value: Value, code: str) -> None:
    batch = value.batch if flow.is_firm(value.batch) else frozenset([collected.name])
    stack = Value(code, layout=(scan.axis, *value.layout), kind=value.kind, batch=batch)
    flow.define(collected.name, flow.scope.assign(collected.name, stack))


def _as_function(flow: Flow, scan: Scan, starts: list[Value], items: list[_Item], needed: set[str]) -> None:
    scope, keys = flow.scope, keys_for(flow, scan.body)
    with flow.nested():
        step = _step(flow, scan, items)
    state, opening = unpacked(scope, [carry.name for carry in scan.carries] + keys, "state")
    item, more = unpacked(scope, [item.value.text for item in items], "items")
    start, update = (packed([value.text for value in values] + keys) for values in (starts, step.updates))
    lines, finals = [*opening, *more, *step.lines], carries.leave(flow, scan.carries, needed) + keys
    first = items[0].first
    if (
        first is not None
        and len(items) == 1
        and not scan.collected
        and not scan.backwards
        and _is_counted(flow, scan)
    ):
        # This takes a number of steps that is traced too.
        name, (low, high) = flow.function("step", [item, state], lines, update), _bounds(flow, scan, first)
        call = scope.spell("_fori_loop({0}, {1}, {2}, {3})", Code(low), Code(high), name, Code(start))
        scope.lines.append(Line(", ".join(finals), call.text))
        return
    name = flow.function(
        "step", [state, item], lines, f"{update}, {packed([v.text for v in step.collected])}"
    )
    arguments = [
        name.text,
        start,
        packed([item.sequence for item in items]),
        *["reverse=True"] * scan.backwards,
    ]
    stacks = _list_names(flow, scan)
    targets = ", ".join(packed(names) if set(names) - {"_"} else "_" for names in (finals, stacks))
    scope.lines.append(Line(targets, scope.spell("_scan({0})", Code(", ".join(arguments))).text))
    for one, stack, value in zip(scan.collected, stacks, step.collected, strict=True):
        moved = scope.call("move_axes", Code(stack), Code("0"), Code(str(-1 - len(value.layout))))
        _assign_stack(flow, scan, one, value, moved.text if value.batch else stack)


def _is_counted(flow: Flow, scan: Scan) -> bool:
    """Whether the number of steps comes from an argument, and not from an array's shape."""
    return scan.axis.size is not None and any(name in flow.scope.inputs for name in sizes_in(scan.axis.size))


def _list_names(flow: Flow, scan: Scan) -> list[str]:
    return [flow.scope.names.fresh(f"{one.name.rstrip('_')}_steps") for one in scan.collected]
