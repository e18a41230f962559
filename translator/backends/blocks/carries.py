"""What a variable holds when it has several sources: a carry's start and update, or a merge's two branches.

The code that reads it must suit them all. A `Value.batch` promises the batch axes of exactly those inputs, so
where the sources differ in that, the variable is a batch of its own, which is broadcast against any other.
"""

from __future__ import annotations

from collections.abc import Sequence

from translator.backends.blocks.flow import Flow
from translator.backends.code import ATOM, Code
from translator.backends.defaults import filled
from translator.backends.scope import Line, Scope
from translator.backends.statements import lower_alone
from translator.backends.values import ARRAY, Value
from translator.ir.blocks import Carry
from translator.ir.dtypes import FLOATS, widest
from translator.ir.nodes import Const, Read


def either(flow: Flow, name: str, first: Value, second: Value) -> Value:
    """The variable that can hold both values."""
    kind = first.kind if first.kind == second.kind else widest(["real", first.kind, second.kind])
    batch = first.batch if first.batch == second.batch else frozenset([name])
    loose = bool(batch) and all(value.loose for value in (first, second) if value.batch)
    form = ARRAY if batch else max(first.form, second.form)
    return Value(name, ATOM, first.layout, kind, form, batch, loose)


def fitted(scope: Scope, value: Value, variable: Value) -> Value:
    """The value, in the kind and the form that the variable's readers count on."""
    if value.kind != variable.kind:
        value = scope.real(value)
    return scope.array(value) if variable.form == ARRAY else value


def started(flow: Flow, carries: Sequence[Carry], *, alike: bool = False) -> list[Value]:
    """The carries are not defined until `enter`. With `alike`, a start has the batch axes of later steps."""
    return [_start(flow, carry, alike) for carry in carries]


def _start(flow: Flow, carry: Carry, alike: bool) -> Value:
    scope = flow.scope
    start = lower_alone(scope, carry.start, carry.axes)
    batch = frozenset(given.name for given in scope.dataflow.batch(Read(carry.name)))
    is_real = start.kind == "real" or scope.dataflow.dtypes[carry.name] in FLOATS
    if isinstance(carry.start, Const) and is_real and flow.is_firm(batch) and (batch or carry.axes):
        # Made with all the batch axes that it will have, it needs no broadcasting later.
        shape = flow.shape(batch, [scope.size(axis).text for axis in carry.axes])
        start = Value(filled(scope, carry.start.value, shape).text, layout=carry.axes, batch=batch)
    elif alike and carry.axes and batch != start.batch and flow.is_firm(batch):
        shape = flow.shape(batch, [scope.size(axis).text for axis in carry.axes])
        start = start.spelt(scope.call("broadcast", start, Code(shape)))._replace(batch=batch)
    state = either(flow, carry.name, flow.states.get(carry.name, start), start)
    flow.states[carry.name] = state = state._replace(form=ARRAY) if flow.is_traced else state
    return fitted(scope, start, state)


def enter(flow: Flow, carries: Sequence[Carry]) -> None:
    for carry in carries:
        flow.define(carry.name, flow.states[carry.name])


def updated(flow: Flow, carry: Carry, update: Value) -> Value:
    """The update, fit for the carry. If the carry must grow to hold it, the lowering will be done again."""
    state = flow.states[carry.name]
    grown = either(flow, carry.name, state, update)
    if grown != state:
        flow.states[carry.name], flow.is_settled = grown, False
    return fitted(flow.scope, update, grown)


def assign_starts(flow: Flow, carries: Sequence[Carry], starts: Sequence[Value]) -> None:
    for carry, start in zip(carries, starts, strict=True):
        flow.scope.assign(carry.name, flow.states[carry.name]._replace(text=start.text))


def assign_updates(flow: Flow, carries: Sequence[Carry], updates: Sequence[Value]) -> None:
    if carries:
        names = ", ".join(carry.name for carry in carries)
        flow.scope.lines.append(Line(names, ", ".join(update.text for update in updates)))


def leave(flow: Flow, carries: Sequence[Carry], needed: set[str]) -> list[str]:
    """Defines the final values that are needed. Gives the targets for a traced loop's state."""
    for carry in carries:
        if carry.final in needed:
            flow.define(carry.final, flow.states[carry.name])
            if not flow.is_traced:
                flow.scope.lines.append(Line(carry.final, carry.name))
    return [carry.final if carry.final in needed else "_" for carry in carries]
