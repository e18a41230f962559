"""Traversal of blocks, and copies of them with other nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import TypeAlias

from translator.diagnostics import error
from translator.ir.blocks import Block, Draw, If, Scan, Step, While
from translator.ir.nodes import Axis, Node, Program, Read, Statement
from translator.ir.rebuild import rename, with_children
from translator.ir.walk import children, walk

# Takes one of a step's own nodes, with the axes that it is stored along.
Change: TypeAlias = Callable[[Node, tuple[Axis, ...]], Node]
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


def names_read(*nodes: Node) -> set[str]:
    return {node.name for node in walk(*nodes) if isinstance(node, Read)}


def reads(block: Block) -> set[str]:
    """Every name that is read or collected, at any depth."""
    collected = {one.source for step in all_steps(block) if isinstance(step, Scan) for one in step.collected}
    return collected | {node.name for node in all_nodes(block) if isinstance(node, Read)}


def own_reads(step: Step) -> set[str]:
    """The names that the step reads or collects itself, and not through a block."""
    collected = step.collected if isinstance(step, Scan) else ()
    return names_read(*roots(step)) | {one.source for one in collected}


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


def stretches(block: Block, needed: set[str]) -> list[tuple[Block, set[str]]]:
    """Each run of statements and each other step, with its results that are `needed` or read later."""
    groups: list[Block] = []
    for are_statements, steps in groupby(block, lambda step: isinstance(step, Statement)):
        run = tuple(steps)
        groups += [run] if are_statements else [(step,) for step in run]
    found, later = [], set(needed)
    for group in reversed(groups):
        found.append((group, {name for step in group for name in results(step) if name in later}))
        if group is not groups[0]:
            later |= reads(group)
    return found[::-1]


def with_roots(step: Step, change: Change) -> Step:
    if isinstance(step, Statement):
        return replace(step, value=change(step.value, step.axes))
    if isinstance(step, Draw):
        return replace(step, parameters=tuple(change(node, step.axes) for node in step.parameters))
    if isinstance(step, If):
        merges = [
            replace(one, then=change(one.then, one.axes), otherwise=change(one.otherwise, one.axes))
            for one in step.merges
        ]
        return replace(step, condition=change(step.condition, ()), merges=tuple(merges))
    carries = tuple(
        replace(one, start=change(one.start, one.axes), update=change(one.update, one.axes))
        for one in step.carries
    )
    if isinstance(step, While):
        return replace(step, condition=change(step.condition, ()), carries=carries)
    return replace(step, carries=carries)


def with_blocks(step: Step, change: Callable[[Block], Block]) -> Step:
    if isinstance(step, Scan | While):
        return replace(step, body=change(step.body))
    if isinstance(step, If):
        return replace(step, then=change(step.then), otherwise=change(step.otherwise))
    return step


def changed(block: Block, change: Change) -> Block:
    """The block with the nodes of every step, at any depth, changed."""
    return tuple(
        with_roots(with_blocks(step, lambda inner: changed(inner, change)), change) for step in block
    )


def substituted(root: Node, replacement: Callable[[Node], Node | None]) -> Node:
    """`root`, with each outermost node that has a replacement replaced."""
    done: dict[Node, Node] = {}

    def visit(node: Node) -> Node:
        if node not in done:
            found = replacement(node)
            if found is None:
                new = tuple([visit(child) for child in children(node)])
                found = node if new == children(node) else with_children(node, new)
            done[node] = found
        return done[node]

    return visit(root)


def written_out(read: Read, definition: Statement) -> Node:
    """The value of the statement, along the axes of something that reads it."""
    return rename(definition.value, dict(zip(definition.axes, read.axes, strict=True)))
