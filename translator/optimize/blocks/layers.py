"""A parameter that a loop reads along its first axis is marked as a stack of layers."""

from __future__ import annotations

from dataclasses import replace

from translator.ir.blocks import Scan
from translator.ir.nodes import Program, Read, Take
from translator.ir.steps import all_steps
from translator.optimize.blocks.items import items_of


def with_stacks_marked(program: Program) -> Program:
    loops = [step for step in all_steps(program.statements) if isinstance(step, Scan)]
    depths: dict[str, int] = {}
    for loop in reversed(loops):
        for item in items_of(loop):
            array, axis = (
                (item.value.operand, item.value.axis)
                if isinstance(item.value, Take)
                else (item.value, loop.axis)
            )
            if isinstance(array, Read) and array.axes[0] is axis:
                depths[array.name] = 1 + depths.get(item.name, 0)
    inputs = [
        replace(given, stacked=max(given.stacked, depths.get(given.name, 0)))
        if given.role == "parameter"
        else given
        for given in program.inputs
    ]
    return replace(program, inputs=tuple(inputs))
