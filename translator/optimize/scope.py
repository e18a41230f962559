"""What a rewrite may ask about the program, and the pass that applies one."""

from __future__ import annotations

from collections.abc import Callable, Container
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

from translator.ir.nodes import Apply, Input, Kernel, Node, Program, Read, Reduce, Statement
from translator.ir.rebuild import rename, with_children
from translator.ir.walk import children
from translator.optimize.numbering import Numbering

Rule: TypeAlias = Callable[[Node, "Scope"], Node | None]

# Looking into a statement copies it, so a limit on its size keeps the time linear.
_MAX_NODES_SEEN_THROUGH = 300


def head(node: Node) -> str:
    """What a node does: its function, kernel or reduction, or else its class."""
    if isinstance(node, Apply):
        return node.function
    if isinstance(node, Kernel):
        return node.name
    return node.reduction if isinstance(node, Reduce) else type(node).__name__


class Scope:
    """A program without its dead statements, and a census of its nodes."""

    def __init__(self, program: Program) -> None:
        self.inputs: dict[str, Input] = {given.name: given for given in program.inputs}
        self.sizes = {binding.name: binding.value for binding in program.sizes}
        self.nodes: dict[str, list[Node]] = {}  # by head; of the Reads, only those of a diagonal
        self.reads = {output.source: 1 for output in program.outputs}
        self.shared: set[Node] = set()
        self._large: set[str] = set()
        self._batched: dict[Node, bool] = {}
        self._expansions: dict[Node, Node] = {}
        live = [s for s in reversed(program.statements) if s.name in self.reads and self._count(s)]
        live.reverse()
        self.statements = {statement.name: statement for statement in live}
        self.program = program
        if len(live) < len(program.statements):
            self.program = replace(program, statements=tuple(live))

    def _count(self, statement: Statement) -> bool:
        seen: set[Node] = set()
        pending = [statement.value]
        while pending:
            node = pending.pop()
            if isinstance(node, Read):
                self.reads[node.name] = self.reads.get(node.name, 0) + 1
                if len(node.free) < len(node.axes):
                    self.nodes.setdefault("Read", []).append(node)
            elif node in seen:
                self.shared.add(node)
            else:
                seen.add(node)
                self.nodes.setdefault(head(node), []).append(node)
                pending += children(node)
        if len(seen) > _MAX_NODES_SEEN_THROUGH:
            self._large.add(statement.name)
        return True

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.statements)

    def find(self, node: Node, heads: Container[str], *, sole: bool = False) -> Node | None:
        """`node`, or the definition of the statement that it reads, if that has one of the heads.

        With `sole`, only if nothing else needs the value, so that taking it apart repeats no work.
        """
        definition, trail = node, 0
        while isinstance(definition, Read):
            statement = self.statements.get(definition.name)
            if (
                statement is None
                or (sole and self.reads[statement.name] > 1)
                or statement.name in self._large
                or len(statement.value.free) < len(statement.axes)
                or trail > _MAX_NODES_SEEN_THROUGH
            ):
                return None
            definition, trail = statement.value, trail + 1
        if head(definition) not in heads or (sole and definition in self.shared):
            return None
        while isinstance(node, Read):
            node = self._expand(node)
        return node if head(node) in heads else None

    def arguments(self, node: Node, function: str, *, sole: bool = False) -> tuple[Node, ...]:
        """The arguments if `node` applies this function, and otherwise none."""
        found = self.find(node, (function,), sole=sole)
        return found.arguments if isinstance(found, Apply) else ()

    def kernel(self, node: Node, *names: str, sole: bool = False) -> Kernel | None:
        found = self.find(node, names, sole=sole)
        return found if isinstance(found, Kernel) else None

    def _expand(self, read: Read) -> Node:
        if read not in self._expansions:
            statement = self.statements[read.name]
            self._expansions[read] = rename(
                statement.value, dict(zip(statement.axes, read.axes, strict=True))
            )
        return self._expansions[read]

    def batched(self, node: Node) -> bool:
        if isinstance(node, Read):
            given = self.inputs.get(node.name)
            return given.batched if given else self._batched_statements[node.name]
        if node not in self._batched:
            self._batched[node] = any(self.batched(child) for child in children(node))
        return self._batched[node]

    @cached_property
    def _batched_statements(self) -> dict[str, bool]:
        self._batched_statements = found = {}
        for statement in self.statements.values():
            found[statement.name] = self.batched(statement.value)
        return found

    def rewritten(self, heads: tuple[str, ...], rule: Rule) -> Scope:
        """The scope after `rule` has had one try at each node with one of the heads, children first."""
        # Most rules match nowhere, and asking them directly is cheaper than rebuilding the program.
        tried: dict[Node, Node | None] = {}
        for node in [node for name in heads for node in self.nodes.get(name, ())]:
            tried[node] = rule(node, self)
            if tried[node] is not None:
                break
        else:
            return self
        done: dict[Node, Node] = {}

        def visit(node: Node) -> Node:
            old = children(node)
            if not old and "Read" not in heads:
                return node
            if node not in done:
                new = tuple([visit(child) for child in old])
                current = node if new == old else with_children(node, new)
                if head(node) in heads:
                    current = (tried[current] if current in tried else rule(current, self)) or current
                if node in self.shared:
                    self.shared.add(current)
                done[node] = current
            return done[node]

        for name, statement in self.statements.items():
            value = visit(statement.value)
            if value is not statement.value:
                self.statements[name] = Statement(name, statement.axes, value, statement.span)
                self._expansions.clear()
        return Scope(replace(self.program, statements=tuple(self.statements.values())))
