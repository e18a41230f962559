"""What does not depend on a carry is computed before the loop, for all steps at once.

    for t: h = tanh(W x[t] + U h + b)      ->      h_input = W x + b
                                                   for t: h = tanh(h_input[t] + U h)

A loop without carries leaves nothing behind. Nothing leaves a branch, which may be valid only at some steps.
"""

from __future__ import annotations

from dataclasses import replace
from enum import Enum, auto

from translator.ir.blocks import Block, Collected, Draw, Scan, Step, While
from translator.ir.calls import is_selection
from translator.ir.nodes import (
    Apply,
    Call,
    Contract,
    Kernel,
    Node,
    Read,
    Reduce,
    Statement,
    Take,
)
from translator.ir.order import natural_order
from translator.ir.rebuild import with_children
from translator.ir.steps import all_nodes, names_read
from translator.ir.walk import children, walk
from translator.optimize.blocks.editing import Editor
from translator.optimize.blocks.harm import is_harmless_value
from translator.optimize.blocks.items import items_of
from translator.optimize.blocks.outside import Outside


class Reach(Enum):
    STATEMENTS = auto()  # whole ones, where that saves work and there is room
    PARTS = auto()  # parts of statements too
    EVERYTHING = auto()  # whatever its size, with draws and calls: for a loop without carries


def hoisted(editor: Editor, loop: Scan | While, reach: Reach) -> tuple[Block, Scan | While]:
    """What comes before the loop, and what is left of it."""
    hoisting = _Hoisting(editor, loop, reach)
    left = hoisting.loop()
    return tuple(hoisting.before), left


class _Hoisting:
    def __init__(self, editor: Editor, loop: Scan | While, reach: Reach) -> None:
        unlimited = reach is Reach.EVERYTHING
        self.before: list[Step] = []
        self._editor = editor
        self._loop = loop
        self._reach = reach
        self._unlimited = unlimited
        self._outside = Outside(loop, editor.variables, unlimited=unlimited)
        self._axis = self._outside.axis
        self._items = items_of(loop) if isinstance(loop, Scan) else []
        self._collected = list(loop.collected) if isinstance(loop, Scan) else []
        self._guarded = set() if unlimited else _read_under_conditions(loop.body)
        self._parts: dict[tuple[Node, bool], Node] = {}

    def loop(self) -> Scan | While:
        body = [kept for step in self._loop.body[len(self._items) :] if (kept := self._step(step))]
        carries = [replace(c, update=self._without_parts(c.update, c.name)) for c in self._loop.carries]
        left = replace(self._loop, body=(*self._items, *body), carries=tuple(carries))
        if isinstance(left, Scan):
            return replace(left, collected=tuple(one for one in self._collected if not self._stacks(one)))
        return replace(left, condition=self._without_parts(left.condition, "bound"))

    def _step(self, step: Step) -> Step | None:
        """What is left of the step in the body, apart from its items."""
        if isinstance(step, Draw) and self._unlimited:
            return self._draw(step)
        if not isinstance(step, Statement):
            return step
        value = self._outside.of(step.value)
        if step.name in self._guarded and not is_harmless_value(step.value):
            return step  # A back end keeps it from doing harm only while it is beside the condition.
        if value is None:
            return replace(step, value=self._without_parts(step.value, step.name))
        if self._axis not in value.free:
            self.before.append(replace(step, value=value))
            self._outside.release(step.name)
            return None
        is_full = len(value.free) > len(step.axes)
        if self._unlimited or (is_full and self._is_worth_moving(value)):
            self._store(self._sequence_name(step.name), step, value)
            return None
        self._outside.define(replace(step, value=value))
        return step

    def _draw(self, draw: Draw) -> Draw | None:
        parameters = [value for value in map(self._outside.of, draw.parameters) if value is not None]
        data = [given for given in self._editor.variables.inputs.values() if given.batched]
        if len(parameters) < len(draw.parameters) or any(given.loose for given in data):
            return draw
        name, axes = self._sequence_name(draw.name), (self._axis, *draw.axes)
        self.before.append(replace(draw, name=name, axes=axes, parameters=tuple(parameters)))
        self._editor.variables.define(Statement(name, axes, self._editor.variables.read(draw.name)))
        self._add_item(Statement(draw.name, draw.axes, Read(name, axes)))
        return None

    def _sequence_name(self, element: str) -> str:
        """h for h_t. What the loop would have collected is computed under that name."""
        for one in self._collected:
            if one.source == element:
                self._collected.remove(one)
                return one.name
        return self._editor.names.first_free(self._stem(element), f"all_{element}")

    def _stem(self, name: str) -> str:
        return name.removesuffix(f"_{self._axis.name}").removesuffix("_new").rstrip("_") or name

    def _store(self, name: str, element: Statement, value: Node) -> None:
        axes = (self._axis, *element.axes)
        self.before.append(self._editor.for_every_step(name, axes, value, element.span))
        self._add_item(replace(element, value=Read(name, axes)))

    def _add_item(self, item: Statement) -> None:
        self._items.append(item)
        self._editor.variables.define(item)
        self._outside.define(item)

    def _stacks(self, collected: Collected) -> bool:
        """Whether the collection can be made before the loop, as it then is."""
        read = self._editor.variables.read(collected.source)
        value = self._outside.of(read)
        if value is None or self._outside.is_loose(value):
            return False
        self.before.append(self._editor.for_every_step(collected.name, (self._axis, *read.axes), value))
        return True

    def _is_worth_moving(self, value: Node) -> bool:
        return not _is_a_view(value) and self._outside.saves_work(value)

    def _is_a_coefficient(self, value: Node) -> bool:
        """Beside a state that is an array, arithmetic on numbers costs nothing, and reads best in place."""
        is_a_number = value.free in ((), (self._axis,))
        is_arithmetic = not any(isinstance(node, Contract | Reduce | Kernel) for node in walk(value))
        return is_a_number and is_arithmetic and any(carry.axes for carry in self._loop.carries)

    def _without_parts(self, node: Node, owner: str, guarded: bool = False) -> Node:
        """The node, reading from before the loop whichever of its parts can be computed there."""
        if not children(node) or self._reach is Reach.STATEMENTS:
            return node
        if (node, guarded) not in self._parts:
            self._parts[node, guarded] = self._moved(node, owner, guarded) or self._split(
                node, owner, guarded
            )
        return self._parts[node, guarded]

    def _moved(self, node: Node, owner: str, guarded: bool) -> Node | None:
        value = self._outside.of(node)
        if value is None or is_selection(node) or not self._is_worth_moving(value):
            return None
        if self._is_a_coefficient(value) or (guarded and not is_harmless_value(value)):
            return None
        names, axes = (
            self._editor.names,
            tuple(axis for axis in natural_order(value) if axis is not self._axis),
        )
        if self._axis not in value.free:
            statement = Statement(names.first_free(f"{self._stem(owner)}_term"), axes, value)
            self._editor.variables.define(statement)
            self.before.append(statement)
            return Read(statement.name, axes)
        name = names.first_free(f"{self._stem(owner)}_input")
        element = Statement(names.first_free(f"{name}_{self._axis.name}"), axes, node)
        self._store(name, element, value)
        return Read(element.name, axes)

    def _split(self, node: Node, owner: str, guarded: bool) -> Node:
        if isinstance(node, Apply) and node.function in ("add", "mul"):
            node = self._regrouped(node)
        if isinstance(node, Take):  # A position stays in sight, for the back ends to make a slice of.
            return replace(node, operand=self._without_parts(node.operand, owner, guarded))
        if not isinstance(node, Apply | Contract | Reduce | Kernel | Call):
            return node
        behind = _behind_a_condition(node)
        parts = [self._without_parts(part, owner, guarded or part in behind) for part in children(node)]
        return with_children(node, parts)

    def _regrouped(self, node: Apply) -> Apply:
        """A sum or a product, with the terms that can move gathered into its first."""
        terms = _terms(node, node.function)
        movable = [term for term in terms if self._outside.of(term) is not None]
        if not 1 < len(movable) < len(terms):
            return node
        group = Apply(node.function, tuple(movable))
        value = self._outside.of(group)
        if value is None or not self._is_worth_moving(value):
            return node
        return Apply(node.function, (group, *[term for term in terms if self._outside.of(term) is None]))


def _terms(node: Node, function: str) -> list[Node]:
    if isinstance(node, Apply) and node.function == function:
        return [term for argument in node.arguments for term in _terms(argument, function)]
    return [node]


def _is_a_view(node: Node) -> bool:
    if isinstance(node, Take):
        return _is_a_view(node.operand) and not names_read(node.position)
    return isinstance(node, Read) or (
        isinstance(node, Apply) and node.function == "neg" and _is_a_view(node.arguments[0])
    )


def _behind_a_condition(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Apply) and node.function in ("where", "only"):
        return node.arguments[1:]
    if isinstance(node, Kernel) and node.name == "choose":
        return children(node)
    return (node.operand,) if isinstance(node, Reduce) and node.mask is not None else ()


def _read_under_conditions(body: Block) -> set[str]:
    """The statements that a `where` or a mask reads, and those that they read in turn."""
    names = names_read(*(part for node in all_nodes(body) for part in _behind_a_condition(node)))
    for step in reversed(body):
        if isinstance(step, Statement) and step.name in names:
            names |= names_read(step.value)
    return names
