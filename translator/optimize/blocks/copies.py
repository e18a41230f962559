"""Names that only pass a value on are dropped.

h_0 = 0; a = b                                      for t: h = tanh(h + b), from 0
for t: h = tanh(h + a), from h_0           ->       if c: y = sqrt(h)
if c: y_2 = sqrt(h); y = y_2
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from translator.ir.blocks import Block, If, Scan, Step, While
from translator.ir.nodes import Const, Derivative, Node, Program, Read, Statement
from translator.ir.steps import (
    all_nodes,
    all_steps,
    changed,
    roots,
    substituted,
    with_blocks,
    written_out,
)
from translator.ir.walk import walk
from translator.optimize.blocks.pruning import pruned


def without_copies(program: Program) -> Program:
    originals = _originals(program.statements)

    def original(node: Node) -> Node | None:
        return (
            Read(originals[node.name], node.axes)
            if isinstance(node, Read) and node.name in originals
            else None
        )

    block = changed(program.statements, lambda root, _: substituted(root, original))
    outputs = tuple(replace(one, source=originals.get(one.source, one.source)) for one in program.outputs)
    program = pruned(replace(program, statements=_collecting(block, originals), outputs=outputs))
    return pruned(replace(program, statements=_Inlining(program).block(program.statements)))


def _originals(block: Block) -> dict[str, str]:
    """For each copy, the name that first held its value. A variable of a derivative is not a mere copy."""
    varied = {node.variable for node in all_nodes(block) if isinstance(node, Derivative)}
    originals: dict[str, str] = {}
    for step in all_steps(block):
        if not isinstance(step, Statement) or step.name in varied:
            continue
        if isinstance(step.value, Read) and step.value.axes == step.axes:
            originals[step.name] = originals.get(step.value.name, step.value.name)
    return originals


def _collecting(block: Block, originals: dict[str, str]) -> Block:
    steps = []
    for step in block:
        if isinstance(step, Scan):
            stacks = (replace(one, source=originals.get(one.source, one.source)) for one in step.collected)
            step = replace(step, collected=tuple(stacks))
        steps.append(with_blocks(step, lambda inner: _collecting(inner, originals)))
    return tuple(steps)


class _Inlining:
    """Writes out a start that is a number, and a branch's statement that only its merge reads."""

    def __init__(self, program: Program) -> None:
        steps = list(all_steps(program.statements))
        self._statements = {step.name: step for step in steps if isinstance(step, Statement)}
        self._readers = Counter(
            node.name
            for step in steps
            for root in roots(step)
            for node in walk(root)
            if isinstance(node, Read)
        )

    def block(self, block: Block) -> Block:
        return tuple(self._step(with_blocks(step, self.block)) for step in block)

    def _step(self, step: Step) -> Step:
        if isinstance(step, Scan | While):
            return replace(step, carries=tuple(replace(c, start=self._number(c.start)) for c in step.carries))
        if isinstance(step, If):
            merges = [
                replace(
                    m, then=self._own(m.then, step.then), otherwise=self._own(m.otherwise, step.otherwise)
                )
                for m in step.merges
            ]
            return replace(step, merges=tuple(merges))
        return step

    def _number(self, node: Node) -> Node:
        definition = self._statements.get(node.name) if isinstance(node, Read) else None
        return definition.value if definition and isinstance(definition.value, Const) else node

    def _own(self, node: Node, branch: Block) -> Node:
        if isinstance(node, Read) and self._readers[node.name] == 1:
            for step in branch:
                if isinstance(step, Statement) and step.name == node.name:
                    return written_out(node, step)
        return self._number(node)
