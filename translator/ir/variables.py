"""What is known of each name in a program with blocks: its axes, its dtype and its sources."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from translator.ir.blocks import Block, Draw, If, Scan, While
from translator.ir.dtypes import Dtypes, widest
from translator.ir.nodes import Apply, Axis, Const, Dtype, Input, Node, Program, Read, Statement
from translator.ir.steps import all_steps, axes_by_name, names_read


def dataflow(program: Program) -> list[Statement]:
    """For each assigned name, a statement that reads what it is made from. A carry's reads ahead.

    These only show what flows where: they are not a program to run.
    """
    axes = axes_by_name(program)
    sampled = [given for given in program.inputs if given.batched or given.role == "random"]
    draw_sources = [Read(given.name, axes[given.name]) for given in sampled]

    def flow(block: Block) -> Iterator[Statement]:
        for step in block:
            if isinstance(step, Statement):
                yield step
            elif isinstance(step, Draw):
                yield Statement(step.name, step.axes, Apply("add", (Const(0.0), *draw_sources)))
            elif isinstance(step, If):
                yield from flow(step.then + step.otherwise)
                for one in step.merges:
                    yield Statement(one.name, one.axes, _either(step.condition, one.then, one.otherwise))
            else:
                goes_on = step.condition if isinstance(step, While) else Const(1)
                yield from (
                    Statement(c.name, c.axes, _either(goes_on, c.update, c.start)) for c in step.carries
                )
                yield from flow(step.body)
                yield from (Statement(c.final, c.axes, Read(c.name, c.axes)) for c in step.carries)
                for stack in step.collected if isinstance(step, Scan) else ():
                    yield Statement(stack.name, axes[stack.name], Read(stack.source, axes[stack.source]))

    return list(flow(program.statements))


def _either(condition: Node, first: Node, second: Node) -> Node:
    return Apply("where", (condition, first, second))


class Variables:
    def __init__(self, program: Program) -> None:
        self.inputs = {given.name: given for given in program.inputs}
        self.axes = axes_by_name(program)
        self._program = program
        self._flow = dataflow(program)
        self._sources = {name: frozenset([name]) for name in self.inputs}
        self._sources |= {statement.name: frozenset() for statement in self._flow}
        made_from = {statement.name: names_read(statement.value) for statement in self._flow}
        before = None
        while before != self._sources:
            before = dict(self._sources)
            for name, parts in made_from.items():
                self._sources[name] = self._sources_of(parts)

    def define(self, statement: Statement) -> None:
        """Take note of a statement that a pass has added."""
        self.axes[statement.name] = statement.axes
        self._sources[statement.name] = self._sources_of(names_read(statement.value))

    def sources(self, *nodes: Node) -> list[Input]:
        """The inputs that the nodes depend on."""
        return [self.inputs[name] for name in sorted(self._sources_of(names_read(*nodes)))]

    def batch(self, *nodes: Node) -> list[Input]:
        """The inputs whose batch axes the nodes have."""
        return [given for given in self.sources(*nodes) if given.batched]

    def read(self, name: str) -> Read:
        return Read(name, self.axes[name])

    @cached_property
    def dtypes(self) -> dict[str, Dtype]:
        """Each carry has the narrowest dtype that holds all its values."""
        loops = [step for step in all_steps(self._program.statements) if isinstance(step, Scan | While)]
        carries = {c.name: Input(c.name, "data", dtype="boolean") for loop in loops for c in loop.carries}
        while True:
            known = Dtypes(self.inputs | carries, [s for s in self._flow if s.name not in carries])
            found = {statement.name: known.of(statement.value) for statement in self._flow}
            grown = {name: replace(c, dtype=widest([c.dtype, found[name]])) for name, c in carries.items()}
            if grown == carries:
                return found
            carries = grown

    def is_complex(self, node: Node) -> bool:
        return self.dtype_of(node) == "complex"

    def dtype_of(self, node: Node) -> Dtype:
        return self._of_nodes.of(node)

    def note_dtype(self, name: str, dtype: Dtype) -> None:
        """Of a name that a back end has made up."""
        if name not in self.axes:
            self._of_nodes.note(name, dtype)

    @cached_property
    def _of_nodes(self) -> Dtypes:
        return Dtypes(
            self.inputs | {name: Input(name, "data", dtype=d) for name, d in self.dtypes.items()}, ()
        )

    def as_input(self, name: str) -> Input:
        """The variable, as a stretch of statements that only reads it would take it."""
        shape, dtype = tuple(_length(axis) for axis in self.axes[name]), self.dtypes[name]
        if self.batch(self.read(name)):
            return Input(name, "data", shape, dtype)
        # A scalar constant would be taken for a Python number, and a parameter's axes for features.
        return Input(name, "constant" if shape else "parameter", shape, dtype)

    def _sources_of(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*[self._sources[name] for name in names])


def _length(axis: Axis) -> Node:
    return Node() if axis.size is None else axis.size
