"""The state of the lowering that loops and branches share, and the walk over a block."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from translator.backends.code import ATOM, Code, tuple_text
from translator.backends.scope import Line, Scope
from translator.backends.statements import lower_alone, lower_statements
from translator.backends.values import Value
from translator.ir.blocks import Block
from translator.ir.nodes import Apply, Axis, Node, Read, Statement
from translator.ir.steps import stretches

# Takes a step, and those of its results that are needed after it.
StepRule = Callable[["Flow", Any, set[str]], None]


class Flow:
    """`states` say what each carry holds at any step, as far as earlier lowerings have found."""

    def __init__(self, scope: Scope, rules: Mapping[type, StepRule], states: dict[str, Value]) -> None:
        self.scope = scope
        self.states = states
        self.is_settled = True  # no state has grown in this lowering
        self.is_traced = scope.library.traces_sizes  # a body is a function, which runs once on stand-ins
        self._rules = rules

    def block(self, block: Block, needed: set[str]) -> None:
        for steps, results in stretches(block, needed):
            if isinstance(steps[0], Statement):
                lower_statements(self.scope, [s for s in steps if isinstance(s, Statement)], results)
            else:
                self._rules[type(steps[0])](self, steps[0], results)

    @contextmanager
    def nested(self) -> Iterator[list[Line]]:
        """Gives the lines that are written meanwhile. What they assign is forgotten afterwards."""
        scope = self.scope
        outer = scope.lines, scope.known, scope.variables, scope.measures
        scope.lines, scope.known, scope.variables = [], {}, dict(scope.variables)
        scope.measures = {axis: list(nodes) for axis, nodes in scope.measures.items()}
        if scope.ranges is None:
            scope.ranges = {}  # They are made once, and not at each step.
        yield scope.lines
        scope.lines, scope.known, scope.variables, scope.measures = outer

    def define(self, name: str, like: Value) -> None:
        """Take note of a variable that the code has assigned."""
        self.scope.variables[name] = like._replace(text=name, precedence=ATOM, linear=None)
        for axis in like.axes:
            if axis.size is None:
                self.scope.measures.setdefault(axis, []).append(Read(name, like.axes))

    def write(self, code: str, body: Iterable[Line] = ()) -> None:
        self.scope.lines.append(Line("", code, body=tuple(body)))

    def function(self, stem: str, parameters: Sequence[str], body: Iterable[Line], result: str) -> Code:
        name, lines = self.scope.names.fresh(stem), self.scope.lines
        if lines and lines[-1].parameters is None:
            self.write("")
        lines.append(Line(name, result, "", tuple(parameters), tuple(body)))
        return Code(name)

    def operand(self, value: Value) -> Node:
        """A node that stands for a value which has been lowered already."""
        name = f"the value of {value.text}"
        self.scope.variables[name] = value
        return Read(name, value.axes)

    def selected(self, mask: Value, then: Node, otherwise: Node, axes: tuple[Axis, ...]) -> Value:
        return lower_alone(self.scope, Apply("where", (self.operand(mask), then, otherwise)), axes)

    def keep_to(self, mask: Value, names: set[str], suffix: str) -> None:
        """From here on in the block, a sample outside the mask is a copy of one inside it.

        So it can give no NaN, warning or error that the samples inside do not, and its loops end with theirs.
        """
        scope = self.scope
        for name in sorted(names & scope.variables.keys()):
            value, given = scope.variables[name], scope.inputs.get(name)
            if value.batch and not (given and scope.usage.is_opaque(given)):
                code = scope.spell("_kept_to({0}, {1}, rank={rank})", mask, value, rank=len(value.layout))
                own = scope.names.fresh(f"{name.rstrip('_')}_{suffix}")
                copy = value._replace(
                    text=code.text, layout=scope.dataflow.axes[name], batch=frozenset([own])
                )
                scope.variables[name] = scope.assign(own, copy)

    def is_firm(self, batch: frozenset[str]) -> bool:
        """Whether this batch is known from the inputs' shapes alone."""
        return all(name in self.scope.inputs and not self.scope.inputs[name].loose for name in batch)

    def shape(self, batch: Iterable[str], sizes: list[str]) -> str:
        """The code of a shape: the batch axes of these inputs together, and then the sizes."""
        scope = self.scope
        shapes = [_batch_shape(scope, name) for name in scope.inputs if name in batch]
        if not shapes:
            return tuple_text(sizes)
        code = f"{scope.library.module}.broadcast_shapes({', '.join(shapes)})" if shapes[1:] else shapes[0]
        if code not in scope.batches:
            scope.batches[code] = scope.names.fresh("batch")
        return f"({', '.join([f'*{scope.batches[code]}', *sizes])})" if sizes else scope.batches[code]


def _batch_shape(scope: Scope, name: str) -> str:
    given = scope.inputs[name]
    shape = f"{name}.shape" if given.shape and not given.loose else f'getattr({name}, "shape", ())'
    return f"{shape}[:-{len(given.shape)}]" if given.shape else shape


def packed(items: Sequence[str]) -> str:
    """Several values as one, for a function to take or give."""
    if not items:
        return "None"
    return items[0] if len(items) == 1 else f"({', '.join(items)})"


def unpacked(scope: Scope, names: Sequence[str], stem: str) -> tuple[str, list[Line]]:
    """The parameter that takes these values as one, and the line that takes them apart."""
    if len(names) < 2:
        return (names[0] if names else f"_{stem}"), []
    parameter = scope.names.fresh(stem)
    return parameter, [Line(", ".join(names), parameter)]
