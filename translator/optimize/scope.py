"""What a rewrite may ask about the program, and the pass that applies one."""

from __future__ import annotations

from collections.abc import Callable, Container
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

from translator.ir.complexes import FOURIER, PARTS, sources_of, with_real_inputs
from translator.ir.dtypes import Dtypes
from translator.ir.dummies import Dummies
from translator.ir.nodes import Apply, Dummy, Input, Kernel, Node, Program, Read, Size, Statement
from translator.ir.rebuild import rename, with_children
from translator.ir.steps import straight
from translator.ir.walk import children
from translator.ir.walk import head as head
from translator.optimize.numbering import Numbering

Rule: TypeAlias = Callable[[Node, "Scope"], Node | None]

# Looking into a statement copies it, so a limit on its size keeps the time linear.
_MAX_NODES_SEEN_THROUGH = 300


class Scope:
    """A program without its dead statements, and a census of its nodes."""

    def __init__(self, program: Program) -> None:
        self.inputs: dict[str, Input] = {given.name: given for given in program.inputs}
        self.sizes = {binding.name: binding.value for binding in program.sizes}
        self.nodes: dict[str, list[Node]] = {}  # by head; of the Reads, only those of a diagonal
        self.reads = {output.source: 1 for output in program.outputs}
        self.shared: set[Node] = set()
        self.dummies = Dummies()
        self.hides_complex = False  # from `find`
        self._taken_for_real: set[str] = set()
        self._large: set[str] = set()
        self._batches: dict[Node, frozenset[str]] = {}
        self._expansions: dict[Node, Node] = {}
        live = [s for s in reversed(straight(program)) if s.name in self.reads and self._count(s)]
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

    @cached_property
    def dtypes(self) -> Dtypes:
        return Dtypes(self.inputs, self.statements.values())

    @cached_property
    def has_complex(self) -> bool:
        declared = any(given.dtype == "complex" for given in self.inputs.values())
        return declared or not self.nodes.keys().isdisjoint({"imaginary", *FOURIER})

    def is_complex(self, node: Node) -> bool:
        return self.has_complex and self.dtypes.of(node) == "complex"

    def assume_real(self, node: Node) -> bool:
        """Whether a rewrite may count on the node's being real. If so, the code will insist on it."""
        if self.is_complex(node):
            return False
        self._taken_for_real |= sources_of([node], self.statements, PARTS, self._taken_for_real)
        return True

    @cached_property
    def lengths(self) -> frozenset[str]:
        """The sizes that count rows of data, such as tokens or points, rather than features."""
        rows, fixed = set(), set()
        for given in self.inputs.values():
            names = [size.name if isinstance(size, Size) else "" for size in given.shape]
            if given.batched:
                rows |= set(names[:-1]) - set(names[-1:])
            else:
                fixed |= set(names[-1:] if given.role == "constant" else names)
        return frozenset(rows - fixed)

    def find(self, node: Node, heads: Container[str], *, sole: bool = False) -> Node | None:
        """`node`, or the definition of the statement that it reads, if that has one of the heads.

        With `sole`, only if nothing else needs the value, so that taking it apart repeats no work.
        """
        if self.hides_complex and self.is_complex(node):
            return None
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
        return bool(self.batch_of(node))

    def batch_of(self, node: Node) -> frozenset[str]:
        """The data inputs whose batch axes the node has. The points of an integral are a batch too."""
        if isinstance(node, Dummy):
            return frozenset([f"the points of {node.name}"])
        if isinstance(node, Read) and node.name in self.inputs:
            return frozenset([node.name] if self.inputs[node.name].batched else [])
        if isinstance(node, Read):
            return self._statement_batches[node.name]
        if node not in self._batches:
            self._batches[node] = frozenset().union(*map(self.batch_of, children(node)))
        return self._batches[node]

    @cached_property
    def _statement_batches(self) -> dict[str, frozenset[str]]:
        self._statement_batches = found = {}
        for statement in self.statements.values():
            found[statement.name] = self.batch_of(statement.value)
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
        program = with_real_inputs(self.program, self._taken_for_real)
        return Scope(replace(program, statements=tuple(self.statements.values())))
