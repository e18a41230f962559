"""Looking into a program and changing it. Only this file knows how a program holds its nodes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from translator.ir.blocks import Block, If, Scan, Step, While
from translator.ir.functions import evaluate
from translator.ir.nodes import Apply, Axis, Const, Node, Program, Read, Statement
from translator.ir.rebuild import with_children
from translator.ir.steps import all_nodes, all_steps
from translator.ir.walk import children, walk

_OF_NUMBERS = ("neg", "mul", "div", "pow")


def statements_of(program: Program) -> list[Statement]:
    """The assignments, within loops and branches too."""
    return [step for step in all_steps(program.statements) if isinstance(step, Statement)]


def nodes_of(program: Program) -> list[Node]:
    return list(all_nodes(program.statements))


def axes_of(program: Program) -> list[Axis]:
    stored = [axis for statement in statements_of(program) for axis in statement.axes]
    return list(dict.fromkeys([*stored, *(axis for node in nodes_of(program) for axis in node.free)]))


def definitions_of(program: Program) -> dict[str, Node]:
    return {statement.name: statement.value for statement in statements_of(program)}


def arguments_of(node: Node | None, *functions: str) -> tuple[Node, ...]:
    """The arguments if the node applies one of these functions, and otherwise none."""
    return node.arguments if isinstance(node, Apply) and node.function in functions else ()


def number_in(node: Node) -> float | None:
    """The value of what is made of numbers alone, as -1 or 10^{-6} is."""
    if isinstance(node, Const):
        return node.value
    if not isinstance(node, Apply) or node.function not in _OF_NUMBERS:
        return None
    numbers = []
    for argument in node.arguments:
        if (number := number_in(argument)) is None:
            return None
        numbers.append(number)
    return (
        -numbers[0] if node.function == "neg" else float(evaluate(node.function, *map(np.float64, numbers)))
    )


def names_read(node: Node, definitions: Mapping[str, Node]) -> set[str]:
    """Every name that the value depends on, through any definitions."""
    found: set[str] = set()
    pending = [node]
    while pending:
        fresh = {part.name for part in walk(pending.pop()) if isinstance(part, Read)} - found
        found |= fresh
        pending += [definitions[name] for name in fresh if name in definitions]
    return found


def with_statement(program: Program, old: Statement, new: Statement) -> Program:
    def within(block: Block) -> Block:
        return tuple(new if step is old else inside(step) for step in block)

    def inside(step: Step) -> Step:
        if isinstance(step, If):
            return replace(step, then=within(step.then), otherwise=within(step.otherwise))
        return replace(step, body=within(step.body)) if isinstance(step, Scan | While) else step

    return replace(program, statements=within(program.statements))


def substituted(program: Program, changes: Mapping[Node, Node]) -> Program:
    """The program with each of these nodes replaced, in every statement that uses it."""
    done: dict[Node, Node] = {}

    def visit(node: Node) -> Node:
        if node not in done:
            old = children(node)
            new = tuple([visit(child) for child in old])
            done[node] = node if new == old else with_children(node, new)
            if node in changes:
                # What replaces a node is made of its children, which may have been replaced too.
                done[node] = _with_parts(changes[node], dict(zip(old, new, strict=True)))
        return done[node]

    for statement in statements_of(program):
        if (value := visit(statement.value)) is not statement.value:
            program = with_statement(program, statement, replace(statement, value=value))
    return program


def _with_parts(node: Node, parts: Mapping[Node, Node]) -> Node:
    if node in parts or all(old is new for old, new in parts.items()):
        return parts.get(node, node)
    return with_children(node, [_with_parts(child, parts) for child in children(node)])
