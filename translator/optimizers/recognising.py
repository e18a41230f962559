"""Telling the parameter, its gradient, the states and the constants apart in a loop.

for t: m = beta * m + grad_f(x); x = x - eta * m, from m = 0 and x = x_0
->   the parameter x, the gradient g, the state m from 0, the constants beta and eta
"""

from __future__ import annotations

from dataclasses import replace

from translator.diagnostics import ASSUMPTION, Diagnostic
from translator.ir.blocks import Block, Carry, Draw, Scan
from translator.ir.nodes import Call, Const, Node, Program, Read, Statement
from translator.ir.steps import all_nodes, all_steps, axes_by_name, changed, substituted
from translator.optimize.blocks.copies import without_copies
from translator.optimize.blocks.naming import NewNames
from translator.optimizers.loop import Present, training_loop
from translator.optimizers.naming import renamed, symbol_of, with_plain_names
from translator.optimizers.parameter import calls_of, gradient_of, parameter_of, place_of, results_of
from translator.optimizers.rule import (
    STEP_KEY,
    Rule,
    Start,
    State,
    as_program,
    mentioned,
    name_of,
    needed_for,
    unsupported,
)
from translator.optimizers.settings import with_settings

_UNNAMED = "formula_optimizer"


def recognise(program: Program) -> Rule:
    return _Recogniser(without_copies(program)).rule()


class _Recogniser:
    def __init__(self, program: Program) -> None:
        self.program, self.names = program, NewNames(program)
        self.inputs = {given.name: given for given in program.inputs}
        self.counter = self.names.first_free(STEP_KEY)
        present = Present(program, training_loop(program), self.counter)
        self.loop, self.sequences, self.span = present.loop, present.sequences, present.loop.span
        self.source = gradient_of(program, self.loop)
        self.parameter = parameter_of(program, self.loop, self.source)
        self.origin = name_of(self.parameter.start)  # of the parameter's first value, if that has a name
        self.gradient = self._gradient_name()
        before = present.at_first(program.statements[: place_of(self.loop, program)])
        self.steady = sorted(present.steady)
        self.opening = [step for step in before if getattr(step, "name", None) != self.origin]
        self.body = [step for step in self.loop.body if getattr(step, "name", None) != self.gradient]

    def _gradient_name(self) -> str:
        calls = calls_of(self.source, (self.loop,))
        named = (
            step.name for step in self.loop.body if isinstance(step, Statement) and self._is_gradient(step)
        )
        return next(named, "") or (self.names.first_free("g", "gradient") if calls else self.source.name)

    def _is_gradient(self, statement: Statement) -> bool:
        call = statement.value
        return isinstance(call, Call) and call.function == self.source.name and call.result == statement.axes

    def rule(self) -> Rule:
        carry = self.parameter
        parameter = State(carry.name, symbol_of(carry), carry.axes, carry.name, self._update(carry))
        states = [self._state(other) for other in self.loop.carries if other is not carry]
        body = self._with_gradient(tuple(self.body))
        opening = self._opening(mentioned(body) | {state.start for state in states})
        kept, redone = self._from_before(opening, mentioned(body) - {self.gradient})
        opening = (*opening, *(Statement(s.start, s.axes, Read(s.name, s.axes)) for s in kept))
        is_named = self.program.name not in {"formula", *(output.name for output in self.program.outputs)}
        rule = Rule(
            name=self.program.name if is_named else _UNNAMED,
            latex=self.program.latex,
            parameter=parameter,
            states=(*states, *kept),
            gradient=self.gradient,
            counter=self.counter,
            opening=renamed(opening, {self.origin: carry.name}),
            body=(*redone, *body),
            span=self.span,
        )
        rule = with_plain_names(with_settings(rule, self.program, self.sequences))
        guesses = (
            *self.program.remarks,
            *(f"{name} at any step: taken as its present value" for name in self.steady),
        )
        assumptions = tuple(Diagnostic(ASSUMPTION, guess, "", *self.span) for guess in guesses)
        remarks = (*self._remarks(rule.parameter.key), *(f"{g[0].upper()}{g[1:]}." for g in guesses))
        return replace(rule, assumptions=assumptions).remarking(*remarks)

    def _update(self, carry: Carry) -> str:
        if isinstance(carry.update, Read) and carry.update.axes == carry.axes:
            return carry.update.name
        name = self.names.first_free(f"{symbol_of(carry)}_new")
        self.body.append(Statement(name, carry.axes, carry.update, self.span))
        return name

    def _state(self, carry: Carry) -> State:
        start, told = carry.start, Start.GIVEN
        given = self.inputs.get(name_of(start)) if name_of(start) != self.origin else None
        if given and given.default is not None:
            start, told = Const(given.default), Start.UNSAID
        elif given:
            start, told = Read(given.name), Start.ASKED_FOR
        elif isinstance(start, Const) and start.value == getattr(self.parameter.start, "value", None):
            told = Start.SHARED
        name = self.names.first_free(f"{symbol_of(carry)}_start")
        self.opening.append(Statement(name, carry.axes, start, self.span))
        return State(carry.name, symbol_of(carry), carry.axes, name, self._update(carry), told)

    def _opening(self, wanted: set[str]) -> Block:
        """A gradient at the first value is the first step's."""
        opening = needed_for(tuple(self.opening), wanted)
        points = [{name_of(one.value) for one in call.operands} for call in calls_of(self.source, opening)]
        reads = (
            node for node in all_nodes(opening) if isinstance(node, Read) and node.name == self.source.name
        )
        is_array = any(len(read.axes) > len(self.parameter.axes) for read in reads)
        if is_array or not all(self.origin and self.origin in point for point in points):
            raise unsupported("that takes a gradient before its first step", self.span, "take it in the loop")
        return self._with_gradient(opening)

    def _with_gradient(self, block: Block) -> Block:
        def gradient(node: Node) -> Node | None:
            is_call = isinstance(node, Call) and node.function == self.source.name
            return Read(self.gradient, node.result) if isinstance(node, Call) and is_call else None

        return changed(block, lambda root, _: substituted(root, gradient))

    def _from_before(self, opening: Block, read: set[str]) -> tuple[list[State], Block]:
        """Of what the body reads from before the loop, the first values are kept, and the rest is redone."""
        first = {self.origin, self.gradient, *(s.name for s in all_steps(opening) if isinstance(s, Draw))}
        axes = axes_by_name(as_program(opening)) | {self.origin: self.parameter.axes}
        wanted = [name for name in axes if name in read]
        kept = [name for name in wanted if first & {name, *mentioned(needed_for(opening, [name]))}]
        states = [
            State(name, name, axes[name], self.names.first_free(f"{name}_start"), name) for name in kept
        ]
        return states, needed_for(opening, set(wanted) - set(kept))

    def _remarks(self, parameter: str) -> list[str]:
        remarks = [f"{parameter} is each parameter, and {self.source.name} is its .grad."]
        if self.origin not in self.inputs:
            remarks.append("It starts from the value that it has, not from the one in the text.")
        if results_of(self.parameter, self.loop).isdisjoint(out.source for out in self.program.outputs):
            remarks.append("It holds the latest iterate: what the text returns at its end is not computed.")
        if not isinstance(self.loop, Scan):
            remarks.append("When to stop is left to the caller.")
        return remarks
