"""What the passes that move values out of loops share: new names, and what is known of each."""

from __future__ import annotations

from dataclasses import replace

from translator.diagnostics import NOWHERE, Span
from translator.ir.nodes import Axis, Input, Node, Program, Statement
from translator.ir.steps import all_steps, own_reads
from translator.ir.usage import Usage
from translator.ir.variables import Variables
from translator.optimize.blocks.naming import NewNames


class Editor:
    def __init__(self, program: Program) -> None:
        self.names = NewNames(program)
        self.variables = Variables(program)
        self.read = {output.source for output in program.outputs}
        self.read.update(name for step in all_steps(program.statements) for name in own_reads(step))
        self._usage = Usage(program)
        self._numbers: set[str] = set()

    def for_every_step(
        self, name: str, axes: tuple[Axis, ...], value: Node, span: Span = NOWHERE
    ) -> Statement:
        """A statement that computes at once what each step did.

        A constant that is an array would now be broadcast along the steps, so it has to be checked.
        """
        sources = self.variables.sources(value)
        self._numbers.update(a.name for a in sources if not a.batched and not self._usage.is_opaque(a))
        statement = Statement(name, axes, value, span)
        self.variables.define(statement)
        return statement

    def inputs(self) -> tuple[Input, ...]:
        inputs = self.variables.inputs.values()
        return tuple(replace(a, loose=False) if a.name in self._numbers else a for a in inputs)
