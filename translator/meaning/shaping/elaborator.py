"""From ranked terms to the IR: shapes are unified on the way down, and nodes are built afterwards."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from translator.diagnostics import Note, Span, TranslationError, error
from translator.ir.nodes import Axis, Call, Const, Node, Operand, Read, Statement
from translator.meaning.ranking.answers import Ranked
from translator.meaning.reading.expansion import Assignment
from translator.meaning.shaping import arithmetic, indexing, joins, matrices, reductions
from translator.meaning.shaping.layout import Layout
from translator.meaning.shaping.linear import Linear, linear_form
from translator.meaning.shaping.origins import Origins
from translator.meaning.shaping.ranges import Ranges
from translator.meaning.shaping.sizes import Sizes
from translator.meaning.shaping.values import Axes, Value
from translator.meaning.statements.declarations import ANY_SIZE
from translator.meaning.symbols.givens import Givens, earlier_step
from translator.meaning.vocabulary import terms
from translator.meaning.vocabulary.kinds import (
    rank_of,
)
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.polynomials import ONE, Poly
from translator.meaning.vocabulary.readings import Readings
from translator.meaning.vocabulary.terms import Fold, Index, Num, Op, Ref, Term, Var, symbol_of


@dataclass
class Output:
    """How nodes name things. It is filled in once the sizes are solved."""

    names: dict[Name, str] = field(default_factory=dict)
    size: Callable[[Poly], Node | None] = lambda size: None
    length: Callable[[Poly], Node | None] = lambda size: None


class Elaborator:
    def __init__(
        self, assignments: list[Assignment], ranked: Ranked, givens: Givens, readings: Readings,
        quote: Callable[[Span], str],
    ) -> None:  # fmt: skip
        self.ranked, self.givens, self.readings, self.quote = ranked, givens, readings, quote
        self.sizes = Sizes(givens.sizes)
        self.defined = {assignment.name: assignment for assignment in assignments}
        self.shapes: dict[Name, tuple[Poly, ...]] = {}
        self.integers: set[Name] = set()
        self.masks: dict[Index, Callable[[], Node | None]] = {}
        self.root_ties: list[tuple[Name, Poly]] = []
        self.needed: list[tuple[Poly, Term]] = []  # sizes that no input's shape may tell
        self.returned: list[Poly] = []  # the sizes of supplied functions' results
        self.output = Output()
        self._contracted: dict[Name, Poly | None] = {}
        self._results: dict[tuple[object, ...], tuple[Poly, ...]] = {}
        self._axes: dict[Index, Axis] = {}
        self._size_definitions: dict[Name, Poly | None] = {}
        self.origins = Origins(assignments, self.written_form)
        arguments = givens.scalar_arguments | {
            n for a in assignments for n in a.definition.leading if n.base == "k"
        }
        self.ranges = Ranges(self.sizes, self.origins, arguments, ranked.symbols.keys() | givens.sizes)
        self.builders = [self._assignment(assignment) for assignment in assignments]
        self._tie_steps()
        self._doubt_sets()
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
            declared = length is not None and length in self.givens.sizes and length.detail != "count"
            if group and (declared or any(access.slot in summed for access in found.accesses)):
                self.readings.assume(
                    f"the set {group.python}", "the whole axis; give it a shape for a mask", found.index.span
                )

    def _tie_steps(self) -> None:
        """A state has the same shape at every time step."""
        for name in self.defined:
            before = [name._replace(version=0)] if name.version else []
            before += earlier_step(name) if "t" in (name.sub[:1], name.sup[:1]) else []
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
        if name not in self._size_definitions:
            self._size_definitions[name] = None
            positions, body = self.defined[name].parts[0]
            form = None if positions or len(self._size_definitions) > 50 else self.written_form(body)
            self._size_definitions[name] = form.rest if form and not form.factors else None
        return self._size_definitions[name]

    def written_form(self, term: Term) -> Linear | None:
        return linear_form(term, self._size_of)

    def linear(self, term: Term) -> Linear | None:
        form = self.written_form(term)
        return form and self.ranges.shifted(form)

    def rank(self, term: Term) -> int:
        return rank_of(self.ranked.terms[term])

    def axis(self, size: Poly, name: str = "") -> Axis:
        named = self.sizes.resolve(size).name
        return Axis(name or (named.python if named and named.base else "k"), self.output.length(size))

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
            return Value((), lambda _: indexing.node_of(self, form))
        if isinstance(term, Fold):
            return indexing.fold(self, term)
        if isinstance(term, terms.Call):
            return self._call(term)
        return _OPERATORS[term.op](self, term)

    def _reference(self, name: Name) -> Value:
        shape = self.shape_of(name)
        size = None if shape or name in self.defined else Poly.of(name)

        def at(axes: Axes) -> Node:
            if size and name in self.sizes.named:
                return self.size_node(size)
            return Read(self.output.names[name], axes)

        return Value(shape, at, self._contracted.get(name), size=size)

    def _call(self, term: terms.Call) -> Value:
        values = [self.value(arg) for arg in term.args]
        shape = tuple([self.sizes.fresh() for _ in range(self.rank(term))])
        if all(type(arg) is Ref for arg in term.args):  # the same call has the same shape
            same = (term.name, len(shape), *(arg.name for arg in term.args if type(arg) is Ref))
            shape = self._results.setdefault(same, shape)
        self.returned += shape
        if term in self.ranked.pointwise_calls and values:
            return Value(
                values[0].shape,
                lambda axes: Call(self.output.names[term.name], (Operand(values[0].at(axes)),)),
            )
        if (signature := self.givens.signature_of(term.name)) and not signature.is_pointwise:
            stated = [
                *zip((value.shape for value in values), signature.arguments, strict=False),
                (shape, signature.result),
            ]
            for ours, theirs in stated:
                if not all(
                    self.sizes.equate(a, self.sizes.use(b)) for a, b in zip(ours, theirs or (), strict=False)
                ):
                    stated_text, found = self.shape_text(theirs or ()), self.shape_text(ours)
                    message = f"{term.name.python} is declared with {stated_text}, not {found}"
                    raise error(
                        "shape-mismatch", message, term.span, notes=(Note(signature.span, "declared here"),)
                    )

        def at(axes: Axes) -> Node:
            return Call(self.output.names[term.name], tuple(map(self.whole, values)), axes)

        return Value(shape, at)

    def operands(self, term: Op) -> list[Value]:
        return [self.value(arg) for arg in term.args]

    def whole(self, value: Value) -> Operand:
        core = self.axes(value.shape)
        return Operand(value.at(core), core)

    def _pair_lone_index(self, assignment: Assignment) -> None:
        """A free index that reads nothing, beside one sum, is taken to run as far as the sum does."""
        lone = [
            i
            for i in assignment.indices
            if not (self.ranges.of[i].accesses or self.ranges.of[i].partners or i.high)
        ]
        folds = [t for t in terms.walk(assignment.parts[0][1]) if type(t) is Fold] if len(lone) == 1 else []
        if (
            len(folds) == 1
            and lone[0] in terms.free_indices(folds[0])
            and not self.givens.shapes_of(assignment.name)
        ):
            summed = folds[0].indices[0]
            self.readings.assume(
                f"the range of {lone[0].name.python}", f"that of {summed.name.python}", folds[0].span
            )
            self.ranges.of[lone[0]].partners.append(summed)

    def _assignment(self, assignment: Assignment) -> Callable[[], Statement]:
        for index in assignment.indices:
            indexing.open_index(self, index, free=True)
        values = [self.value(body) for _, body in assignment.parts]
        self._pair_lone_index(assignment)
        self.ranges.settle()
        self._contracted[assignment.name] = values[0].contracted
        layout = Layout(self, assignment, values)
        declared = self.shape_of(assignment.name)
        if len(declared) != len(layout.shape):
            raise error(
                "not-supported", "cannot fill an array at these positions", assignment.definition.span
            )
        for ours, theirs in zip(layout.shape, declared, strict=True):
            if not self.sizes.equate(ours, theirs):
                whole = Ref(assignment.definition.span, assignment.name)
                shapes = f"{self.shape_text(layout.shape)}, but it should be {self.shape_text(declared)}"
                notes = tuple(
                    Note(given.span, given.reason) for given in self.givens.shapes_of(assignment.name)
                )
                raise error(
                    "shape-mismatch", f"{whole.name.python} comes out as {shapes}", whole.span, notes=notes
                )
        size = self._size_of(assignment.name) if assignment.name in self.givens.sizes else None
        if size and not self.sizes.equate(Poly.of(assignment.name), self.sizes.use(size)):
            raise error(
                "shape-mismatch",
                f"{assignment.name.python} does not fit the shapes",
                assignment.definition.span,
            )
        return layout.statement


_OPERATORS: dict[str, Callable[[Elaborator, Op], Value]] = {
    **arithmetic.TABLE,
    **matrices.TABLE,
    **reductions.TABLE,
    **joins.TABLE,
    **indexing.TABLE,
}
