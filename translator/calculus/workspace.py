"""Going through a program step by step, with room for new statements before the step at hand."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property

from translator.diagnostics import NOWHERE, Span, TranslationError, error
from translator.ir.blocks import Block, If, Scan, Step, While
from translator.ir.nodes import Axis, Node, Program, Read, Statement
from translator.ir.reserved import RESERVED
from translator.ir.steps import assigned, names_read, results, with_roots
from translator.ir.variables import Variables


class Workspace:
    """`statements` are those passed so far, in their new form. `loops` are the axes of the loops around."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.statements: dict[str, Statement] = {}
        self.loops: tuple[Axis, ...] = ()
        self.loops_around: dict[str, tuple[Axis, ...]] = {}  # each statement
        self.turns = {given.name: 0 for given in program.inputs}  # when each name is assigned
        self.may_define = True
        self._added: list[Step] = []
        self._span = NOWHERE
        self._taken = {*RESERVED, program.name, *assigned(program.statements)}
        self._taken |= {
            part.name for parts in (program.inputs, program.sizes, program.outputs) for part in parts
        }

    @cached_property
    def variables(self) -> Variables:
        return Variables(self.program)

    def rewritten(self, change: Callable[[Node, Statement | None], Node]) -> Program:
        """The program with each step's nodes changed. `change` is told the statement, if there is one."""
        self._change = change
        try:
            return replace(self.program, statements=self._block(self.program.statements, ())[0])
        except TranslationError as failure:
            found = failure.diagnostic
            raise error(found.code, found.message, self._span, found.help) from None

    def define(self, stem: str, axes: tuple[Axis, ...], value: Node) -> Read:
        name, count = stem, 1
        while name in self._taken:
            count += 1
            name = f"{stem}_{count}"
        self._taken.add(name)
        self._add(Statement(name, axes, value, self._span))
        return Read(name, axes)

    def needed_by(self, *roots: Node) -> list[Statement]:
        """The statements that the nodes read, directly or not, in order."""
        names: set[str] = set()
        pending = names_read(*roots)
        while pending:
            names |= pending
            values = [self.statements[name].value for name in pending if name in self.statements]
            pending = names_read(*values) - names
        return [
            self.statements[name]
            for name in sorted(names & self.statements.keys(), key=self.turns.__getitem__)
        ]

    def _add(self, step: Step) -> None:
        self._added.append(step)
        self._note(results(step))
        if isinstance(step, Statement):
            self.statements[step.name], self.loops_around[step.name] = step, self.loops

    def _note(self, names: Collection[str]) -> None:
        self.turns |= dict.fromkeys(names, len(self.turns) + 1)

    def _block(self, block: Block, last: Sequence[Node], span: Span = NOWHERE) -> tuple[Block, list[Node]]:
        """`last` are the nodes that are worked out at the block's end."""
        outer, self._added = self._added, []
        for step in block:
            self._span = step.span
            self._add(self._step(step))
        self._span = span
        values = [self._change(node, None) for node in last]
        steps, self._added = tuple(self._added), outer
        return steps, values

    def _step(self, step: Step) -> Step:
        if isinstance(step, Scan | While):
            return self._loop(step)
        if isinstance(step, If):
            return self._branch(step)
        return with_roots(
            step, lambda node, _: self._change(node, step if isinstance(step, Statement) else None)
        )

    def _branch(self, step: If) -> If:
        condition = self._change(step.condition, None)
        then, firsts = self._block(step.then, [merge.then for merge in step.merges], step.span)
        otherwise, seconds = self._block(
            step.otherwise, [merge.otherwise for merge in step.merges], step.span
        )
        merges = [
            replace(m, then=a, otherwise=b) for m, a, b in zip(step.merges, firsts, seconds, strict=True)
        ]
        return replace(step, condition=condition, then=then, otherwise=otherwise, merges=tuple(merges))

    def _loop(self, step: Scan | While) -> Step:
        starts, outer = [self._change(carry.start, None) for carry in step.carries], self.loops
        self._note([carry.name for carry in step.carries])
        if isinstance(step, While):
            self.may_define = (
                False  # The condition is worked out before each step, where no statement stands.
            )
            step = replace(step, condition=self._change(step.condition, None))
            self.may_define = True
        else:
            self.loops = (*outer, step.axis)
        body, updates = self._block(step.body, [carry.update for carry in step.carries], step.span)
        self.loops = outer
        carries = [
            replace(c, start=a, update=b) for c, a, b in zip(step.carries, starts, updates, strict=True)
        ]
        return replace(step, body=body, carries=tuple(carries))
