"""From ranked terms to the IR: shapes are unified on the way down, and nodes are built afterwards.

W x, with W a matrix and x a vector   ->   a Value of shape (m,), whose element is Contract(W[i, k] x[k], k)
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from translator.diagnostics import NOWHERE, Note, Span, TranslationError, error
from translator.ir.nodes import Axis, Const, Dummy, Node, Operand, Position, Read, Statement
from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS
from translator.meaning.ranks.verdict import Ranked
from translator.meaning.shapes.cut_offs import cut_offs
from translator.meaning.shapes.frequencies import pair_lone_indices
from translator.meaning.shapes.layout import Layout
from translator.meaning.shapes.linear import Linear, linear_form
from translator.meaning.shapes.origins import Origins
from translator.meaning.shapes.ranges import Ranges
from translator.meaning.shapes.sizes import Sizes
from translator.meaning.shapes.values import Axes, Value, call, is_number, negate, total
from translator.meaning.vocabulary.control import Duty
from translator.meaning.vocabulary.definitions import Assignment, all_terms
from translator.meaning.vocabulary.givens import ANY_SIZE, Givens, Shape
from translator.meaning.vocabulary.habits import earlier_step
from translator.meaning.vocabulary.kinds import rank_of
from translator.meaning.vocabulary.names import AXIS, Name
from translator.meaning.vocabulary.polynomials import ONE, ZERO, Poly
from translator.meaning.vocabulary.surface import Kind
from translator.meaning.vocabulary.terms import (
    Index,
    Num,
    Op,
    Ref,
    Subscript,
    Term,
    Var,
    free_indices,
    symbol_of,
)

SET = Topic("the set {}", Effect.NUMBERS)
TABLE = Topic("the positions of {}", Effect.NUMBERS)
_MAX_SIZE_DEFINITIONS = 50


class Elaboration(Protocol):
    """An operator, as far as shapes and nodes go."""

    @property
    def elaborate(self) -> Callable[[Elaborator, Any], Value]: ...


@dataclass
class Naming:
    """How nodes name things. It is filled in once the sizes are solved."""

    names: dict[Name, str] = field(default_factory=dict)
    size: Callable[[Poly], Node | None] = lambda size: None
    length: Callable[[Poly], Node | None] = lambda size: None


class Elaborator:
    def __init__(
        self, assignments: list[Assignment], ranked: Ranked, givens: Givens, choices: Choices,
        quote: Callable[[Span], str], entry: Callable[[Term], Elaboration],
    ) -> None:  # fmt: skip
        self.ranked, self.givens, self.choices, self.quote, self._entry = (
            ranked,
            givens,
            choices,
            quote,
            entry,
        )
        self.sizes = Sizes(givens.sizes)
        self.defined = {assignment.name: assignment for assignment in assignments}
        self.shapes: dict[Name, tuple[Poly, ...]] = {}
        self.integers: set[Name] = set()
        self.masks: dict[Index, Callable[[], Node | None]] = {}
        self.root_ties: list[tuple[Name, Poly]] = []
        self.needed: list[tuple[Poly, Term]] = []  # sizes that no input's shape may tell
        self.likely: list[tuple[Poly, Poly]] = []  # such a size, and that of the function's first argument
        self._as_numbers: set[Index] = set()
        self.returned: list[Poly] = []  # the sizes of supplied functions' results
        self.families: dict[Name, int] = {}  # functions with one index, each with the rank of its results
        self.row_counts: dict[int, Poly] = {}  # for each call that applies to rows
        self.row_axes: dict[int, Axis] = {}  # and the axis of its rows, while its nodes are built
        self.dummies: dict[int, Dummy] = {}  # the variable of each integral, while its nodes are built
        self.first_places: dict[Term, Poly] = {}  # where arrays start that are not defined by an index
        self.output = Naming()
        self._contracted: dict[Name, Poly | None] = {}
        self.results: dict[tuple[object, ...], Shape] = {}  # of calls, by their names and arguments
        self._axes: dict[Index, Axis] = {}
        self._size_definitions: dict[Name, Poly | None] = {}
        self.origins = Origins(assignments, self.written_form, givens.runs_in_order, choices)
        arguments = givens.scalar_arguments | {
            n for a in assignments for n in a.definition.leading if n.base in LETTERS.count_argument
        }
        arguments |= cut_offs(assignments)
        self.ranges = Ranges(self.sizes, self.origins, arguments, ranked.symbols.keys() | givens.sizes)
        for name in (name for name in givens.ends if ranked.symbols.get(name)):
            for axis, (length, (first, last)) in enumerate(
                zip(self.shape_of(name), givens.ends[name], strict=False)
            ):
                self.origins.fix((name, axis), first)
                self.sizes.equate(length, self.sizes.use(last - first + 1))
        self.builders = [self._assignment(assignment) for assignment in assignments]
        self.ranges.settle()
        self.ranges.check_fixed()
        self._tie_steps()
        self._doubt_sets()
        for access in self.ranges.relative:
            answer = "a table of every difference, from the most negative"
            choices.assume(TABLE.about(quote(access.span)), access.span, answer)
        for found in self.ranges.of.values():
            parts = (access for access in found.accesses if not self.sizes.same(access.length, found.count))
            self.needed += [(access.length, Var(access.span, found.index)) for access in parts]
        for name, contracted in self.root_ties:
            size = Poly.of(name)
            if name not in arguments and name not in givens.sizes and self.sizes.resolve(size) == size:
                self.sizes.equate(self.sizes.use(size), contracted)

    def _doubt_sets(self) -> None:
        """A set is taken for a whole axis. If that axis has a life of its own, it may be only a part."""
        ranges = [found for found in self.ranges.of.values() if not found.index.sampled]
        summed = {
            access.slot
            for found in ranges
            if not found.index.group and not found.free
            for access in found.accesses
        }
        for found in ranges:
            group, length = found.index.group, self.sizes.resolve(found.count).name
            declared = length is not None and length in self.givens.sizes and length.kind is not Kind.COUNT
            # Of a part of the axis, the positions would be other numbers.
            is_number = not found.free and found.index in self._as_numbers
            is_shared = any(access.slot in summed for access in found.accesses)
            if group and (declared or is_number or is_shared or _names_a_part(group)):
                answer = "the whole axis; give it a shape for a mask"
                self.choices.assume(SET.about(group.python), found.index.span, answer)

    def _tie_steps(self) -> None:
        """A state has the same shape at every time step."""
        for name in self.defined:
            before = [name.original] if name.version else []
            before += earlier_step(name) if LETTERS.time & {name.sub[:1], name.sup[:1]} else []
            for other in before:
                if other in self.shapes and len(self.shapes[other]) == len(self.shapes[name]):
                    for new, old in zip(self.shapes[name], self.shapes[other], strict=True):
                        if self.sizes.resolve(new).name and self.sizes.resolve(old).name:
                            self.sizes.equate(new, old)

    def _size_of(self, name: Name) -> Poly | None:
        if self.ranked.symbols.get(name) or self.givens.roles.get(name) == "data":
            return None
        if name not in self.defined:
            return Poly.of(name)
        if self.defined[name].definition.duty is not Duty.VALUE:
            return None
        if name not in self._size_definitions:
            self._size_definitions[name] = None
            positions, body = self.defined[name].parts[0]
            form = (
                None
                if positions or len(self._size_definitions) > _MAX_SIZE_DEFINITIONS
                else self.written_form(body)
            )
            self._size_definitions[name] = form.rest if form and not form.factors else None
        return self._size_definitions[name]

    def written_form(self, term: Term) -> Linear | None:
        return linear_form(term, self._size_of)

    def linear(self, term: Term) -> Linear | None:
        form = self.written_form(term)
        return form and self.ranges.shifted(form)

    @cached_property
    def picking(self) -> set[Name]:
        """The arguments that pick an element, as the k of `x_k` does."""
        terms = all_terms(self.defined.values())
        positions = (place for term in terms if type(term) is Subscript for place in term.args[1:])
        return {place.name for place in positions if type(place) is Ref} - self.defined.keys()

    def rank(self, term: Term) -> int:
        return rank_of(self.ranked.terms[term])

    def fresh_shape(self, term: Term) -> Shape:
        return tuple([self.sizes.fresh() for _ in range(self.rank(term))])

    def meaning(self, term: Term) -> Term:
        """What a name is defined as; any other term is itself."""
        return self.defined[term.name].bodies[0] if type(term) is Ref and term.name in self.defined else term

    def open_index(self, index: Index, free: bool = False) -> None:
        others = [other for bound in index.bounds for other in free_indices(bound)]
        self.ranges.open(index, self.linear, others, free)

    def position_node(self, form: Linear, origin: Poly = ZERO) -> Node:
        """A written position, less the origin."""
        terms: list[Node] = []
        rest = form.rest - origin
        for index, factor in form.factors.items():
            rest += factor * (self.ranges.of[index].start or ZERO)
            position, step = Position(self.index_axis(index)), self.size_node(factor)
            if is_number(step, 1) or is_number(step, -1):
                terms.append(position if is_number(step, 1) else negate(position))
            else:
                terms.append(call("mul", step, position))
        return total([*terms, self.size_node(rest)])

    def axis(self, size: Poly, name: str = "") -> Axis:
        named = self.sizes.resolve(size).name
        return Axis(name or (named.python if named and named.base else AXIS), self.output.length(size))

    def axes(self, shape: tuple[Poly, ...]) -> Axes:
        return tuple([self.axis(size) for size in shape])

    def index_axis(self, index: Index) -> Axis:
        if index not in self._axes:
            self._axes[index] = self.axis(self.ranges.of[index].count, index.name.python)
        return self._axes[index]

    def size_node(self, size: Poly) -> Node:
        node = self.output.size(size)
        if node is None:
            raise error(
                "unknown-size",
                "a size is needed that only a supplied function's result can tell",
                help="declare its shape",
            )
        return node

    def shape_of(self, name: Name) -> tuple[Poly, ...]:
        if name not in self.shapes:
            stated = self.givens.shapes_of(name)
            rank = rank_of(self.ranked.symbols[name]) if name in self.ranked.symbols else len(stated[0].shape)
            shape = self.shapes[name] = tuple([self.sizes.fresh() for _ in range(rank)])
            for given in stated:
                agrees = len(given.shape) + given.stacked == rank
                pairs = [
                    pair
                    for pair in zip(shape[given.stacked :], given.shape, strict=False)
                    if pair[1] is not ANY_SIZE
                ]
                if not agrees or not all(
                    self.sizes.equate(ours, self.sizes.use(theirs)) for ours, theirs in pairs
                ):
                    first, second = self.shape_text(stated[0].shape), self.shape_text(given.shape)
                    message = f"{name.python} has two shapes: {first} and {second}"
                    raise error(
                        "shape-mismatch",
                        message,
                        given.span or stated[0].span,
                        "keep one of them",
                        (Note(stated[0].span, stated[0].reason),),
                    )
        return self.shapes[name]

    def shape_text(self, shape: tuple[Poly, ...]) -> str:
        return f"({' × '.join(map(self.sizes.text, shape)) or 'scalar'})"

    def mismatch(
        self, verb: str, span: Span, operands: list[tuple[Term, Value]], help: str = ""
    ) -> TranslationError:
        """`verb` has a {} for each operand."""
        described = [
            f"{self.quote(term.span)} {self.shape_text(value.shape)}".strip() for term, value in operands
        ]
        symbols = [symbol for term, _ in operands if (symbol := symbol_of(term))]
        notes = tuple(
            Note(given.span, f"{symbol.name.python} is {self.shape_text(given.shape)}: {given.reason}")
            for symbol in symbols
            for given in self.givens.shapes_of(symbol.name)[-1:]
        )
        return error(
            "shape-mismatch",
            f"cannot {verb.format(*described)}",
            span,
            help or "check the declared shapes",
            notes,
        )

    def value(self, term: Term) -> Value:
        if isinstance(term, Ref):
            return self._reference(term.name)
        if isinstance(term, Num):
            number = Const(term.value)
            return Value(
                (), lambda _: number, size=Poly.of(term.value) if isinstance(term.value, int) else None
            )
        if isinstance(term, Var):
            form = self.ranges.shifted(Linear({term.index: ONE}, Poly.of(0)))
            self.needed.append((self.ranges.of[term.index].count, term))
            self._as_numbers.add(term.index)
            return Value((), lambda _: self.position_node(form))
        return self._entry(term).elaborate(self, term)

    def _reference(self, name: Name) -> Value:
        shape = self.shape_of(name)
        size = None if shape or name in self.defined else Poly.of(name)

        def at(axes: Axes) -> Node:
            if size and name in self.sizes.named:
                return self.size_node(size)
            return Read(self.output.names[name], axes)

        return Value(shape, at, self._contracted.get(name), size=size)

    def operands(self, term: Op) -> list[Value]:
        return [self.value(arg) for arg in term.args]

    def whole(self, value: Value) -> Operand:
        core = self.axes(value.shape)
        return Operand(value.at(core), core)

    def _open_loop(self, index: Index) -> None:
        self.open_index(index, free=True)
        if self.ranges.of[index].moving or self.ranges.of[index].shift:
            help = "write it as a while loop"
            raise error("not-supported", "the length of this loop is not a size", index.span, help)
        self.needed.append((self.ranges.of[index].count, Var(index.span, index)))

    def _state(self, assignment: Assignment) -> Callable[[], Statement]:
        """It has one shape at the start and after every step. A scalar fills it."""
        definition, body = assignment.definition, assignment.bodies[0]
        value, shape = self.value(body), self.shape_of(assignment.name)
        before = (
            self.shape_of(definition.partner) if definition.duty is Duty.UPDATE and definition.partner else ()
        )
        if not all(map(self.sizes.equate, (*before, *value.shape), shape * 2)):
            state = Value(before or shape, value.at)
            verb = f"keep {assignment.name.python} from step to step, as {{}} and as {{}}"
            raise self.mismatch(verb, body.span, [(Num(NOWHERE, 0), state), (body, value)])
        self.needed += [] if value.shape else [(size, body) for size in shape]

        def statement() -> Statement:
            axes = self.axes(shape)
            return Statement(
                self.output.names[assignment.name], axes, value.at(axes[: len(value.shape)]), definition.span
            )

        return statement

    def _assignment(self, assignment: Assignment) -> Callable[[], Statement]:
        definition, running = assignment.definition, assignment.definition.counters
        self.ranges.settle(running)
        for index in (index for index in running if index not in self.ranges.of):
            self._open_loop(index)
        if definition.duty in (Duty.CARRY, Duty.UPDATE):
            return self._state(assignment)
        for index in (index for index in assignment.indices if index not in running):
            self.open_index(index, free=True)
        values = [self.value(body) for _, body in assignment.parts]
        if not self.givens.shapes_of(assignment.name):
            pair_lone_indices(assignment, self.ranges, self.choices)
        self.ranges.settle(running[:-1] if definition.duty is Duty.COLLECT else running)
        if (first := self.first_places.get(assignment.bodies[0])) is not None:
            self.origins.fix((assignment.name, 0), first)
        self._contracted[assignment.name] = values[0].contracted
        layout = Layout(self, assignment, values)
        declared = self.shape_of(assignment.name)
        if len(declared) != len(layout.shape):
            raise error(
                "not-supported", "cannot fill an array at these positions", assignment.definition.span
            )
        for ours, theirs in zip(layout.shape, declared, strict=True):
            if not self.sizes.equate(ours, theirs):
                shapes = f"{self.shape_text(layout.shape)}, but it should be {self.shape_text(declared)}"
                notes = tuple(
                    Note(given.span, given.reason) for given in self.givens.shapes_of(assignment.name)
                )
                raise error(
                    "shape-mismatch",
                    f"{assignment.name.python} comes out as {shapes}",
                    assignment.definition.span,
                    notes=notes,
                )
        size = self._size_of(assignment.name) if assignment.name in self.givens.sizes else None
        if size and not self.sizes.equate(Poly.of(assignment.name), self.sizes.use(size)):
            raise error(
                "shape-mismatch",
                f"{assignment.name.python} does not fit the shapes",
                assignment.definition.span,
            )
        return layout.statement


def _names_a_part(group: Name) -> bool:
    """As the masked positions are, or the observed ones."""
    return not LETTERS.subset.isdisjoint((group.base, group.sub))
