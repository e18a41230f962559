"""Lowering a `While`. With batch axes it runs until every sample has stopped, and those that have keep still.

while (going := np.abs(r * r - a) > tolerance).any():
    r = np.where(going, (r + a / r) / 2, r)
"""

from __future__ import annotations

from translator.backends.blocks import carries
from translator.backends.blocks.draws import keys_for
from translator.backends.blocks.flow import Flow, packed, unpacked
from translator.backends.code import ATOM, Code, at_least
from translator.backends.scope import Line
from translator.backends.statements import lower_alone
from translator.backends.values import Value
from translator.ir.blocks import While
from translator.ir.nodes import Read
from translator.ir.steps import names_read, reads
from translator.optimize.blocks.harm import is_harmless, is_harmless_value


def lower_while(flow: Flow, loop: While, needed: set[str]) -> None:
    scope = flow.scope
    starts = carries.started(flow, loop.carries)
    with flow.nested() as testing:
        carries.enter(flow, loop.carries)
        test = lower_alone(scope, loop.condition)
        test = scope.array(test) if test.batch else test
    going = scope.names.fresh("going") if test.batch else ""
    with flow.nested() as stepping:
        carries.enter(flow, loop.carries)
        mask = Value(going, kind="boolean", batch=test.batch)
        updates = _masked_updates(flow, loop, mask) if going else _updates(flow, loop)
        updates = [carries.updated(flow, *pair) for pair in zip(loop.carries, updates, strict=True)]
        if not flow.is_traced:
            carries.assign_updates(flow, loop.carries, updates)
    if not flow.is_traced:
        carries.assign_starts(flow, loop.carries, starts)
        _as_while_loop(flow, testing, test, going, stepping)
        carries.leave(flow, loop.carries, needed)
        return
    keys = keys_for(flow, loop.body)
    state, opening = unpacked(scope, [carry.name for carry in loop.carries] + keys, "state")
    start, update = (packed([value.text for value in values] + keys) for values in (starts, updates))
    goes_on = flow.function("goes_on", [state], opening + testing, test.text)
    step = flow.function("step", [state, going or "_going"], opening + stepping, update)
    call = scope.spell("_while_loop({0}, {1}, {2})", goes_on, step, Code(start))
    scope.lines.append(Line(", ".join(carries.leave(flow, loop.carries, needed) + keys), call.text))


def _updates(flow: Flow, loop: While) -> list[Value]:
    flow.block(loop.body, names_read(*(carry.update for carry in loop.carries)))
    return [lower_alone(flow.scope, carry.update, carry.axes) for carry in loop.carries]


def _masked_updates(flow: Flow, loop: While, going: Value) -> list[Value]:
    roots = [carry.update for carry in loop.carries]
    with flow.nested() as lines:
        if not (is_harmless(loop.body) and all(map(is_harmless_value, roots))):
            flow.keep_to(going, reads(loop.body) | names_read(*roots), "going")
        updates = _updates(flow, loop)
    flow.scope.lines += lines
    return [
        flow.selected(going, flow.operand(update), Read(carry.name, carry.axes), carry.axes)
        for carry, update in zip(loop.carries, updates, strict=True)
    ]


def _as_while_loop(flow: Flow, testing: list[Line], test: Value, going: str, stepping: list[Line]) -> None:
    if not testing:
        flow.write(f"while ({going} := {test.text}).any():" if going else f"while {test.text}:", stepping)
        return
    if going:
        testing = [*testing, Line(going, test.text)]
    stopped = f"if not {going}.any():" if going else f"if not {at_least(test, ATOM)}:"
    flow.write("while True:", [*testing, Line("", stopped, body=(Line("", "break"),)), *stepping])
