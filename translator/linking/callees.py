"""What is known of a function before any call of it is looked for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from translator.ir.nodes import (
    Apply,
    Call,
    Const,
    Contract,
    Delta,
    Kernel,
    Link,
    Node,
    Output,
    Position,
    Program,
    Read,
    Reduce,
    Size,
    Take,
)
from translator.ir.steps import all_nodes, is_straight
from translator.ir.usage import Usage
from translator.ir.walk import children
from translator.optimize.scope import Scope, head

# A derivative, for one, must see the body of what it follows.
_PLAIN = (Const, Size, Position, Delta, Read, Take, Apply, Contract, Reduce, Kernel, Call)


def can_link(program: Program) -> bool:
    steps = program.statements
    return is_straight(steps) and all(isinstance(node, _PLAIN) for node in all_nodes(steps))


def operations(program: Program) -> int:
    """How many a reader would count in the formula."""
    nodes = all_nodes(program.statements)
    return sum(1 for node in nodes if children(node) and head(node) not in ("neg", "Take"))


def guarded_children(node: Node) -> Iterator[Node]:
    """Those that count only under a condition. The back ends keep them harmless where it fails."""
    if head(node) in ("where", "only"):
        yield from children(node)[1:]
    elif isinstance(node, Reduce) and node.mask is not None:
        yield node.operand


class Callee:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.scope = Scope(program)
        self.usage = Usage(program)
        self.branches = any(any(guarded_children(node)) for node in all_nodes(program.statements))

    def link(self, output: Output) -> Link:
        needed = Usage(replace(self.program, outputs=(output,))).names
        uses = [self.usage.names[a.name] if a.name in needed else None for a in self.program.inputs]
        return Link(output.name if len(self.program.outputs) > 1 else "", tuple(uses))
