"""What no output needs is dropped: statements, draws, carries, collections, merges, and whole blocks.

for t: h = tanh(h + x[t]); c = c + 1      ->      for t: h = tanh(h + x[t])
return h                                          return h
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from translator.ir.blocks import Block, Draw, If, Scan, Step, While
from translator.ir.nodes import Program, Statement
from translator.ir.steps import all_steps, names_read, results, roots, with_blocks


def pruned(program: Program) -> Program:
    needs = _needs(program.statements)
    live: set[str] = set()
    pending = [output.source for output in program.outputs]
    while pending:
        name = pending.pop()
        if name not in live:
            live.add(name)
            pending += needs[name]
    return replace(program, statements=_kept(program.statements, live))


def _needs(block: Block) -> defaultdict[str, set[str]]:
    """For each name, those that it is made from."""
    needs: defaultdict[str, set[str]] = defaultdict(set)
    for step in all_steps(block):
        if isinstance(step, Statement | Draw):
            needs[step.name] = names_read(*roots(step))
        elif isinstance(step, If):
            needs.update({m.name: names_read(step.condition, m.then, m.otherwise) for m in step.merges})
        else:
            tested = names_read(step.condition) if isinstance(step, While) else set()
            for carry in step.carries:
                needs[carry.name] = tested | names_read(carry.start, carry.update)
                needs[carry.final] = {carry.name}
        if isinstance(step, Scan):
            needs.update({one.name: {one.source} for one in step.collected})
    return needs


def _kept(block: Block, live: set[str]) -> Block:
    steps = [step for step in block if not live.isdisjoint(results(step))]
    return tuple(_trimmed(with_blocks(step, lambda inner: _kept(inner, live)), live) for step in steps)


def _trimmed(step: Step, live: set[str]) -> Step:
    if isinstance(step, If):
        return replace(step, merges=tuple(one for one in step.merges if one.name in live))
    if isinstance(step, Scan | While):
        step = replace(step, carries=tuple(one for one in step.carries if one.name in live))
    if isinstance(step, Scan):
        return replace(step, collected=tuple(one for one in step.collected if one.name in live))
    return step
