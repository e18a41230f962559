"""Putting the program together: names, arguments in order, statements, and the table of symbols."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

from translator.diagnostics import error
from translator.ir.nodes import Const, Entry, Input, Output, Program, Role, SizeBinding
from translator.meaning.analysis import Symbol
from translator.meaning.choices.weights import LETTERS
from translator.meaning.program.blocks import nested
from translator.meaning.program.measuring import Measures
from translator.meaning.program.reasons import reason_for
from translator.meaning.program.roles import roles_of
from translator.meaning.program.usage import Usage
from translator.meaning.ranks.faces import face_of
from translator.meaning.ranks.looks import Look
from translator.meaning.ranks.problem import RankProblem
from translator.meaning.ranks.verdict import Ranked
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.shapes.sizes import is_anonymous
from translator.meaning.symbols.keys import Key, find
from translator.meaning.symbols.lexicon import Lexicon
from translator.meaning.symbols.spelling import latex_of
from translator.meaning.terms.descriptions import RESULT
from translator.meaning.vocabulary.control import Duty
from translator.meaning.vocabulary.definitions import Assignment, Definition, all_terms
from translator.meaning.vocabulary.kinds import COLUMN, rank_of
from translator.meaning.vocabulary.names import GENERATOR, SUPPLIED, Name, Namer, identifier
from translator.meaning.vocabulary.polynomials import Poly
from translator.meaning.vocabulary.surface import Kind
from translator.meaning.vocabulary.terms import FunctionCall, Noise, Ones, Ref, free_indices, refs_in

CALLED = "called, and not defined here"
_REASONS = {"function": CALLED, "size": "a size that no shape tells", "random": "the source of the draws"}
_ORDER = {"data": 0, "parameter": 1}


@dataclass
class Assembly:
    program: Program
    symbols: dict[Name, Symbol]
    inputs: tuple[Symbol, ...]
    outputs: tuple[Symbol, ...]
    stacks: dict[Name, Name]
    written: dict[Name, Name]  # arrays, by how they are written with their indices
    sequences: dict[Name, Name] = field(default_factory=dict)  # `h_t` stands for the result h

    def symbol(self, key: Key) -> Symbol | None:
        name = find(key, {name: symbol.name for name, symbol in self.symbols.items()}, self.stacks)
        if name is None and key.name and self.written.get(key.name) in self.symbols:
            name = self.written[key.name]
        return name and self.symbols[self.sequences.get(name.original, name)]


def _uses(assignments: list[Assignment]) -> list[Ref | FunctionCall]:
    """Every use of a symbol, in the order of the text."""
    terms = all_terms(assignments)
    return sorted(
        (term for term in terms if isinstance(term, (Ref, FunctionCall))), key=lambda term: term.span.start
    )


def _title(results: list[Definition]) -> str:
    """The generated function's name, from the left side."""
    chosen = next((d for d in results if d.is_function or d.title), results[-1]) if results else None
    if chosen is None or chosen.name.base == RESULT.base:
        return "formula"
    text = chosen.title or chosen.name.python
    worded = len(text.split("_")[0]) > 1
    return identifier(re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", "_", text).lower() if worded else text)


class Assembler:
    """`written` are the ranks as solved, which may be higher than those that the code needs."""

    def __init__(
        self,
        context: Elaborator,
        assignments: list[Assignment],
        usage: Usage,
        problem: RankProblem,
        written: Ranked,
        lexicon: Lexicon,
    ) -> None:
        self.context, self.assignments, self.usage = context, assignments, usage
        self.problem, self.written, self.lexicon = problem, written, lexicon
        uses = _uses(assignments)
        self.functions = {term.name for term in uses if type(term) is FunctionCall}
        free = [name for name in dict.fromkeys(term.name for term in uses) if name not in context.defined]
        for name, role in context.givens.roles.items():
            if role == "size" and name in free:
                context.sizes.use(Poly.of(name))
        self.size_symbols = [name for name in free if self._is_size(name)]
        self.roles: dict[Name, Role] = dict.fromkeys(
            (name for name in free if name not in self.size_symbols), "function"
        )
        self.roles |= roles_of(
            [name for name in self.roles if name not in self.functions], usage, context.integers
        )
        self.place = {name: number for number, name in enumerate(free)}
        self.namer = Namer()
        self.names = context.output.names

    def _is_size(self, name: Name) -> bool:
        return (
            name in self.context.sizes.named
            and name not in self.functions
            and not self.context.ranked.symbols[name]
        )

    def _claim_names(self, leading: list[Name], results: list[Name]) -> None:
        everyone = [*sorted(self.roles, key=lambda name: name not in leading), *self.size_symbols]
        shared = Counter(name.python for name in (*everyone, *self.context.defined))
        for name in everyone:
            overloaded = name.detail and shared[name.python] > 1 and (name in self.functions or not name.kind)
            self.names[name] = self.namer.claim(
                identifier(f"{name.python}_{name.detail}") if overloaded else name.python
            )
        defined = Counter(name.python for name in self.context.defined)
        carries = {a.name for a in self.assignments if a.definition.duty is Duty.CARRY}
        for name in sorted(
            self.context.defined, key=lambda n: (n not in results, n not in carries, -n.version)
        ):
            updates = name.version or name._replace(version=SUPPLIED) in self.functions
            second = f"{name.python.rstrip('_')}_new" if updates else name.python
            overloaded = name.detail and not name.kind and defined[name.python] > 1
            self.names[name] = self.namer.claim(
                identifier(f"{name.python}_{name.detail}") if overloaded else name.python, second
            )

    def _size_name(self, name: Name) -> str:
        if name not in self.size_symbols or name not in self.names:
            return self.namer.claim(name.python)
        return self.names[name]

    def assemble(self, latex: str, title: str | None, results: list[Name]) -> Assembly:
        context = self.context
        main = [context.defined[name].definition for name in results]
        leading = list(dict.fromkeys(name for definition in main for name in definition.leading))
        self._claim_names(leading, results if any(a.definition.regions for a in self.assignments) else [])
        loose = {name for name, role in self.roles.items() if self.usage.is_loose(name, role)}
        arrays = [name for name in self.roles if name not in self.functions]
        self._require_what_alone_tells_sizes(arrays)
        optional = context.givens.defaults
        trusted = sorted(
            (n for n in arrays if n not in loose), key=lambda n: (n in optional, self.roles[n] == "data")
        )
        axes = [(self.names[n], axis, size) for n in trusted for axis, size in enumerate(context.shape_of(n))]
        measures = self.measures = Measures(context.sizes, axes, self.namer, self._size_name)
        for name in (name for name in arrays if name in loose):
            for axis, size in enumerate(context.shape_of(name)):
                measures.offer(self.names[name], axis, size)
        measures.optional.update(
            filter(None, (context.sizes.resolve(size).name for size in context.returned))
        )
        for size, like in context.likely if any(a.definition.regions for a in self.assignments) else ():
            if (unknown := context.sizes.resolve(size).name) and is_anonymous(unknown):
                measures.likely.setdefault(unknown, like)
        context.output.size, context.output.length = measures.node, measures.length

        def order(name: Name) -> tuple[int, int, int]:
            first = leading.index(name) if name in leading else len(leading)
            first += len(leading) + 1 if name in context.givens.defaults else 0
            return first, _ORDER.get(self.roles.get(name, ""), 2), self.place.get(name, len(self.place))

        for name in sorted(context.sizes.named):
            measures.name(name)
        self._name_lengths()
        inputs = {name: self._input(name, name in loose) for name in sorted(self.roles, key=order)}
        self._demand_sizes()
        measures.requirements()  # a size that they make an argument is then known to every axis
        statements = nested(
            list(zip(self.assignments, [build() for build in context.builders], strict=True)), context
        )
        requirements, bindings = measures.requirements(), measures.bindings()
        entries = self._add_size_arguments(inputs)
        bindings = (*entries, *bindings)
        inputs = {name: inputs[name] for name in sorted(inputs, key=order)}
        if any(type(assignment.bodies[0]) is Noise for assignment in self.assignments):
            inputs[GENERATOR] = Input(self.namer.claim(GENERATOR.python), "random")
        fields = Namer()
        outputs = tuple(
            Output(fields.claim(name.python if name.version else self.names[name]), self.names[name])
            for name in results
        )
        program = Program(
            title or _title(main), latex, tuple(inputs.values()), bindings, requirements, statements, outputs
        )
        symbols = self._symbols(inputs)
        returned = tuple(
            replace(symbols[name], name=out.name) for name, out in zip(results, outputs, strict=True)
        )
        return Assembly(
            program,
            symbols,
            tuple(symbols[name] for name in inputs),
            returned,
            self.lexicon.stacks,
            self.lexicon.indexed,
        )

    def _name_lengths(self) -> None:
        """Where the text does not say how far t runs, it runs to T."""
        context = self.context
        for index in dict.fromkeys(index for a in self.assignments for index in a.definition.counters):
            length = context.sizes.resolve(context.ranges.of[index].count).name
            capital = index.name.python[-1:].upper()
            if length and is_anonymous(length) and capital in LETTERS.last_step - self.namer.taken:
                self.measures.names.setdefault(length, self.namer.claim(capital))

    def _require_what_alone_tells_sizes(self, arrays: list[Name]) -> None:
        """A start can be left out only if the other inputs give its shape, and its batch."""
        context, optional = self.context, self.context.givens.defaults

        def sizes_of(name: Name) -> set[Name]:
            return {n for size in context.shape_of(name) for n in context.sizes.resolve(size).names}

        for name in (name for name in arrays if name in optional and self.roles[name] == "data"):
            others = [other for other in arrays if other not in optional]
            told = {size for other in others for size in sizes_of(other)}
            told |= {n for ends in context.givens.ends.get(name, ()) for end in ends for n in end.names}
            if not sizes_of(name) <= told or not any(self.roles[other] == "data" for other in others):
                del optional[name]

    def _add_size_arguments(self, inputs: dict[Name, Input]) -> list[SizeBinding]:
        """Sizes such as `stride[0]` and `stride[1]` come in one tuple."""
        entries = []
        for name in sorted(self.measures.arguments, key=lambda name: name.entry or (name, 0)):
            if name.entry is None:
                inputs[name] = Input(self.measures.name(name), "size", dtype="integer")
                continue
            whole, position = name.entry
            python = inputs[whole].name if whole in inputs else self.namer.claim(whole.python)
            inputs[whole] = Input(python, "size", (Const(position + 1),), "integer")
            self.place.setdefault(whole, self.place.get(name, len(self.place)))
            entries.append(SizeBinding(self.measures.name(name), Entry(python, position)))
        return entries

    def _demand_sizes(self) -> None:
        """An index or an identity that nothing measures takes its length as an argument."""
        for assignment in (assignment for assignment in self.assignments if assignment.indices):
            varying = {index for _, body in assignment.parts for index in free_indices(body)}
            for index in (index for index in assignment.indices if index not in varying):
                if self.measures.is_unnamed(self.context.ranges.of[index].count):
                    message = f"{index.name.python} is an index on the left, but not on the right"
                    raise error(
                        "unknown-size", message, index.span, "remove it, or declare the result's shape"
                    )
        for size, term in self.context.needed:
            if self.measures.is_unnamed(size) and type(term) is Ones:
                help = r"give its size, as in \mathbf{1}_n, or declare what it is added to"
                raise error(
                    "unknown-size",
                    f"nothing gives the size of {self.context.quote(term.span)}",
                    term.span,
                    help,
                )
            self.measures.demand(size)

    def _input(self, name: Name, loose: bool) -> Input:
        role = self.roles[name]
        if role == "function":
            family = self.context.families.get(name, 0)
            return Input(self.names[name], role, gradient=self._is_gradient(name), family=family)
        shape = tuple(
            map(self.measures.written if loose else self.context.size_node, self.context.shape_of(name))
        )
        dtype: Literal["real", "integer", "boolean"] = (
            "integer" if name in self.context.integers or role == "index" else "real"
        )
        dtype = "boolean" if name.kind is Kind.SET else dtype
        row = self.context.givens.is_row(name) and len(shape) == 1
        column = any(given.kinds == (COLUMN,) for given in self.context.givens.shapes_of(name))
        default = self.context.givens.defaults.get(name)
        return Input(
            self.names[name], role, shape, dtype, loose, row, column, default, self._is_gradient(name)
        )

    def _is_gradient(self, name: Name) -> bool:
        if name.kind is Kind.DERIVATIVE:
            return True
        lettered = name.base in LETTERS.gradient and name not in self.functions
        return lettered and all(other.kind is not Kind.DERIVATIVE for other in self.roles)

    def _symbols(self, inputs: dict[Name, Input]) -> dict[Name, Symbol]:
        context, measures = self.context, self.measures
        symbols = {name: self._symbol(name, found.name, found.role) for name, found in inputs.items()}
        for name, found in inputs.items():
            if found.role == "size" and type(length := next(iter(found.shape), None)) is Const:
                symbols[name] = replace(
                    symbols[name], rank=1, shape=(int(length.value),), reason="one size for each axis"
                )
        batched = {name for name, found in inputs.items() if found.batched}
        for assignment in self.assignments:
            reads = (ref.name for ref in refs_in(*assignment.bodies))
            stateful = assignment.definition.duty is Duty.CARRY or type(assignment.bodies[0]) is Noise
            if not batched.isdisjoint(reads) or (batched and stateful):
                batched.add(assignment.name)
            role: Role = "data" if assignment.name in batched else "constant"
            symbols[assignment.name] = self._symbol(assignment.name, self.names[assignment.name], role)
        for name in context.givens.unused:
            if name not in symbols and name not in context.sizes.named:
                rank = len(context.shape_of(name))
                role = context.givens.roles.get(name) or (
                    "parameter"
                    if face_of(name).look is Look.WEIGHT or name.base in LETTERS.plain_bias
                    else "data"
                )
                symbols[name] = self._symbol(
                    name, self.namer.claim(name.python), role if rank else "constant"
                )
        for name in sorted(context.sizes.named):
            if name not in symbols:
                value = measures.text(Poly.of(name))
                reason = "read from the shapes" if value == measures.name(name) else f"equals {value}"
                symbols[name] = Symbol(
                    measures.name(name), latex_of(self.lexicon.spellings, name), 0, (), "size", reason
                )
        return symbols

    def _symbol(self, name: Name, python: str, role: Role) -> Symbol:
        if reason := _REASONS.get(role):
            return Symbol(
                python,
                python if is_anonymous(name) else latex_of(self.lexicon.spellings, name),
                0,
                (),
                role,
                reason,
            )
        shape = tuple(map(self.measures.text, self.context.shape_of(name)))
        rank = rank_of(self.written.symbols.get(name, len(shape)))
        reason = reason_for(name, self.problem, self.written, self.usage, role)
        if self.usage.is_anything(name, role):
            rank, shape = 0, ()
        elif rank != len(shape):
            shape, reason = (
                ("rows", "columns")[:rank],
                f"{reason}; used element by element, so any shape that broadcasts",
            )
        latex = self.context.givens.calls.get(name) or latex_of(self.lexicon.spellings, name)
        return Symbol(python, latex, rank, shape, role, reason)
