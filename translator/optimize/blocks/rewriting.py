"""A pass over straight programs, applied to each run of statements in a program with blocks.

To a run, whatever it reads from elsewhere is an input, and whatever is read of it elsewhere is an output.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from translator.ir.blocks import Block, Scan, Step
from translator.ir.nodes import Axis, Input, Node, Output, Program, Statement
from translator.ir.steps import assigned, own_reads, straight, stretches, with_blocks, with_roots
from translator.ir.variables import Variables
from translator.ir.walk import children
from translator.optimize.blocks.items import items_of

Pass = Callable[[Program], Program]


def in_each_run(program: Program, rewrite: Pass, share: Pass = lambda program: program) -> Program:
    """`rewrite` keeps a program's statements, and also serves for single nodes. `share` may add some."""
    variables = Variables(program)
    names = {name: variables.as_input(name) for name in assigned(program.statements)}

    def applied(change: Pass, run: Block, needed: set[str]) -> tuple[Statement, ...]:
        own = set(assigned(run))
        inputs = (*program.inputs, *(given for name, given in names.items() if name not in own))
        outputs = tuple(Output(name, name) for name in sorted(needed))
        result = straight(change(replace(program, inputs=inputs, statements=run, outputs=outputs)))
        # A later run must not choose the names that this one has.
        names.update({s.name: Input(s.name, "function") for s in result if s.name not in own and s.name})
        return result

    def alone(node: Node, axes: tuple[Axis, ...]) -> Node:
        return applied(rewrite, (Statement("", axes, node),), {""})[0].value if children(node) else node

    def within(step: Step) -> Step:
        items = tuple(items_of(step)) if isinstance(step, Scan) else ()
        step = with_roots(step, alone)
        return with_blocks(step, lambda block: items + visit(block[len(items) :], own_reads(step)))

    def visit(block: Block, needed: set[str]) -> Block:
        steps: list[Step] = []
        for run, results in stretches(block, needed):
            if isinstance(run[0], Statement):
                steps += applied(lambda part: share(rewrite(part)), run, results)
            else:
                steps.append(within(run[0]))
        return tuple(steps)

    return replace(
        program, statements=visit(program.statements, {output.source for output in program.outputs})
    )
