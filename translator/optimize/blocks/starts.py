"""All the axes of a scalar state's start are batch axes, so it need not count as broadcasting loosely.

That lets a pass give it an axis of steps, as `h_0[..., None]`.
"""

from __future__ import annotations

from dataclasses import replace

from translator.ir.blocks import Scan, Step
from translator.ir.nodes import Const, Program, Read
from translator.ir.steps import all_steps, own_reads


def with_firm_starts(program: Program) -> Program:
    steps = list(all_steps(program.statements))
    read = {name for step in steps for name in own_reads(step)}
    read_otherwise = {name for step in steps for name in own_reads(_without_scalar_starts(step))}
    starts = read - read_otherwise
    inputs = [replace(a, loose=False) if a.batched and a.name in starts else a for a in program.inputs]
    return replace(program, inputs=tuple(inputs))


def _without_scalar_starts(step: Step) -> Step:
    if not isinstance(step, Scan):
        return step
    carries = [
        replace(carry, start=Const(0)) if isinstance(carry.start, Read) and not carry.axes else carry
        for carry in step.carries
    ]
    return replace(step, carries=tuple(carries))
