"""Traversal of blocks."""

from __future__ import annotations

from collections.abc import Iterator

from translator.diagnostics import error
from translator.ir.blocks import Block, Draw, If, Scan, Step, While
from translator.ir.nodes import Axis, Node, Program, Statement
from translator.ir.walk import walk

_CALLED = {Draw: "a random draw", Scan: "a loop", While: "a loop", If: "a branch"}


def blocks_in(step: Step) -> tuple[Block, ...]:
    if isinstance(step, Scan | While):
        return (step.body,)
    return (step.then, step.otherwise) if isinstance(step, If) else ()


def all_steps(block: Block) -> Iterator[Step]:
    """Every step at any depth, each before those that it holds."""
    for step in block:
        yield step
        for inner in blocks_in(step):
            yield from all_steps(inner)


def roots(step: Step) -> tuple[Node, ...]:
    """The nodes that the step holds itself, and not through a block."""
    if isinstance(step, Statement):
        return (step.value,)
    if isinstance(step, Draw):
        return step.parameters
    if isinstance(step, If):
        return (step.condition, *(value for merge in step.merges for value in (merge.then, merge.otherwise)))
    carried = tuple(value for carry in step.carries for value in (carry.start, carry.update))
    return (step.condition, *carried) if isinstance(step, While) else carried


def all_nodes(block: Block) -> Iterator[Node]:
    return walk(*(root for step in all_steps(block) for root in roots(step)))


def results(step: Step) -> list[str]:
    """The names that the step assigns for what follows it."""
    if isinstance(step, Statement | Draw):
        return [step.name]
    if isinstance(step, If):
        return [merge.name for merge in step.merges]
    finals = [carry.final for carry in step.carries]
    return finals + [collected.name for collected in step.collected] if isinstance(step, Scan) else finals


def assigned(block: Block) -> list[str]:
    """Every name that is assigned, at any depth."""
    names = []
    for step in all_steps(block):
        names += results(step)
        if isinstance(step, Scan | While):
            names += [carry.name for carry in step.carries]
    return names


def axes_by_name(program: Program) -> dict[str, tuple[Axis, ...]]:
    """The axes of each input and of everything that is assigned."""
    found = {given.name: tuple(Axis("i", size) for size in given.shape) for given in program.inputs}

    def note(block: Block) -> None:
        for step in block:
            if isinstance(step, Statement | Draw):
                found[step.name] = step.axes
            elif isinstance(step, If):
                found.update({merge.name: merge.axes for merge in step.merges})
            else:
                found.update({name: c.axes for c in step.carries for name in (c.name, c.final)})
            for inner in blocks_in(step):
                note(inner)
            if isinstance(step, Scan):
                found.update({one.name: (step.axis, *found[one.source]) for one in step.collected})

    note(program.statements)
    return found


def is_straight(block: Block) -> bool:
    return all(isinstance(step, Statement) for step in block)


def straight(program: Program, user: str = "this") -> tuple[Statement, ...]:
    """The statements, for a `user` that can take nothing else."""
    for step in program.statements:
        if not isinstance(step, Statement):
            raise error("not-supported", f"{user} cannot take {_CALLED[type(step)]}", step.span)
    return tuple(step for step in program.statements if isinstance(step, Statement))
