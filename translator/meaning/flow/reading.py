"""From the lines of a box, once their symbols are known, to a program of assignments, loops and branches."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from translator.diagnostics import error
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.flow.counters import counted
from translator.meaning.flow.places import as_term, axis_of, element_read, value_of, with_positions
from translator.meaning.flow.procedures import Procedure, procedure_name
from translator.meaning.flow.steps import (
    Action,
    Alternative,
    Exit,
    Leaves,
    Repetition,
    assign,
    changed,
    definitions_in,
    fixing,
    substituting,
    terms_in,
    within,
)
from translator.meaning.shapes.linear import is_negative
from translator.meaning.symbols.lexicon import Lexicon
from translator.meaning.symbols.mentions import Place
from translator.meaning.symbols.occurrences import EquationFacts
from translator.meaning.terms.conditions import read_condition
from translator.meaning.terms.definitions import read_definitions
from translator.meaning.terms.descriptions import RESULT
from translator.meaning.terms.reader import Reader
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.names import STEPS, Name, join_labels, label
from translator.meaning.vocabulary.notation import bound_by
from translator.meaning.vocabulary.outline import Cue, Line, Outline
from translator.meaning.vocabulary.polynomials import Poly
from translator.meaning.vocabulary.surface import scripts_of, spell
from translator.meaning.vocabulary.terms import (
    Add,
    Fold,
    Index,
    Indexing,
    Noise,
    Num,
    Ref,
    Subscript,
    Term,
    refs_in,
    symbol_of,
)

FRESH = Topic("the new {} of each step", Effect.NUMBERS)
_EXITS = {Cue.BREAK: Leaves.LOOP, Cue.CONTINUE: Leaves.STEP, Cue.RETURN: Leaves.PROCEDURE}


class BoxReader:
    """`main` is what stands outside the `procedures`. `passed` are drawn starts, which the caller gives."""

    def __init__(self, outline: Outline, lexicon: Lexicon) -> None:
        self.lexicon, self.choices = lexicon, lexicon.choices
        self.equations: dict[int, list[tuple[int, EquationFacts]]] = defaultdict(list)
        for number, eq in enumerate(lexicon.text.equations):
            self.equations[eq.equation.line].append((number, eq))
        self._lines = deque(enumerate(outline.lines))
        self._received: list[Term] = []  # in the loop that is being read
        heads = (line.runs[0][0] for line in outline.lines if line.cue in (Cue.FOR, Cue.FOR_DOWN))
        counted = {
            letter
            for head in heads
            for name in bound_by(scripts_of(head)[0])
            for letter in (name, Name(name.sub))
        }
        self._uncounted = {name for eq in lexicon.text.equations for name in eq.equation.counters} - counted
        # These are changed in place, so the letters in their brackets number no steps.
        self.tables = {m.stem for m in lexicon.text.mentions if m.at(Place.BRACKET)} & (
            lexicon.text.bare | outline.given
        )
        self.procedures: dict[Name, Procedure] = {}
        self.main, _ = self._block()

    def _block(self) -> tuple[list[Action], Cue]:
        """And the cue that ends it."""
        actions: list[Action] = []
        while self._lines:
            number, line = self._lines.popleft()
            if line.cue in (Cue.END, Cue.ELSE):
                return actions, line.cue
            actions += self._actions(number, line, actions)
        return actions, Cue.END

    def _terms(self, number: int) -> list[Term]:
        found = []
        for _, eq in self.equations[number]:
            found.append(Reader(self.lexicon, eq).expression(eq.equation.members[0], eq.equation.span))
        return found

    def _condition(self, number: int) -> Term:
        ((_, eq),) = self.equations[number]
        return read_condition(Reader(self.lexicon, eq), eq.equation.members[0], eq.equation.span)

    def _actions(self, number: int, line: Line, before: list[Action]) -> list[Action]:
        span = line.span
        match line.cue:
            case Cue.STEP:
                return self._step(number)
            case Cue.RECEIVE:
                self._received += self._terms(number)
            case Cue.IF:
                condition, (then, ending) = self._condition(number), self._block()
                return [Alternative(span, condition, then, self._block()[0] if ending is Cue.ELSE else [])]
            case Cue.UNTIL:
                return [Alternative(span, self._condition(number), [Exit(span, Leaves.LOOP)])]
            case Cue.PROCEDURE:
                name = procedure_name(spell(line.runs[0]))
                parameters = [ref.name for term in self._terms(number) if (ref := symbol_of(term))]
                self.procedures[name] = Procedure(Name(label(line.runs[0])), parameters, self._block()[0])
            case Cue.RETURN if any(eq.equation.relations for _, eq in self.equations[number]):
                defined = self._step(number)
                return [
                    *defined,
                    Exit(span, Leaves.PROCEDURE, (Ref(span, definitions_in(defined)[-1].name),)),
                ]
            case Cue.BREAK | Cue.CONTINUE | Cue.RETURN:
                return [Exit(span, _EXITS[line.cue], tuple(self._terms(number)))]
            case _:
                return self._loop(number, line, before)
        return []

    def _step(self, line: int) -> list[Action]:
        found: list[Action] = []
        for number, eq in self.equations[line]:
            if not eq.heads:
                help = r"assign it to a name, as in y \gets f(x)"
                raise error("not-supported", "this line assigns nothing", eq.equation.span, help)
            defined = _at_once(read_definitions(self.lexicon, eq, number), eq.equation.counters)
            found = [*defined, *found] if eq.equation.explains else [*found, *defined]
        return found

    def _loop(self, number: int, line: Line, before: list[Action]) -> list[Action]:
        head = self._terms(number)[0] if line.cue in (Cue.FOR, Cue.FOR_DOWN) else None
        condition = self._condition(number) if line.cue is Cue.WHILE else None
        outer, self._received = self._received, []
        body, _ = self._block()
        received, self._received = self._received, outer
        stops = any(type(a) is Exit and a.leaves is not Leaves.STEP for a in within(body))
        index = head.indices[0] if type(head) is Fold and len(head.indices) == 1 else None
        if stops and index and index.low and not index.high:  # it runs until it is stopped
            start = assign(index.name, index.low)
            endless = Repetition(line.span, body, condition=Num(line.span, 1))
            loops: list[Action] = [start, *counted(endless, [index.name], [start])]
        elif type(head) is Fold:
            loops = [self._counted(head, body, line.cue is Cue.FOR_DOWN)]
        else:
            condition = condition or (Num(line.span, 1) if stops else None)
            stepped = (d for d in definitions_in(body) if d.name not in self.tables)
            letters = {ref.name for d in stepped for ref in refs_in(*d.positions)} & self._uncounted
            loops = counted(Repetition(line.span, body, condition=condition), letters, before)
        return [
            new
            for own in loops
            for new in (self._receiving(own, received) if type(own) is Repetition else [own])
        ]

    def _counted(self, head: Fold, body: list[Action], downwards: bool) -> Repetition:
        """Several indices are loops within each other, and a condition on them is a branch."""
        for condition in head.conditions:
            body = [Alternative(head.span, condition, body)]
        for index in reversed(head.indices):
            body = [_over(index, fixing(index.name, body), downwards)]
        return cast(Repetition, body[0])

    def _receiving(self, loop: Repetition, received: list[Term]) -> list[Action]:
        """What a step receives is a member of a stack, which the loops around this one pick from in turn."""
        read = {term.name for term in terms_in(loop.body) if type(term) is Ref}
        read -= {definition.name for definition in definitions_in(loop.body) if not _updates(definition)}
        arrays = (ref for term in received if (ref := symbol_of(term)) and ref.name in read)
        self._received += (stacks := list({ref.name: ref for ref in arrays}.values()))
        stepped = {
            name
            for term in terms_in(loop.body)
            for name, positions in filter(None, [element_read(term)])
            if axis_of(positions, loop.letter) is not None
        }
        names = [ref.name for ref in stacks if ref.name not in stepped]
        for ref in (ref for ref in stacks if ref.name in names):
            self.choices.assume(
                FRESH.about(ref.name.python), ref.span, "one member of a stack that the caller gives"
            )
        if not names or not loop.condition:
            position = Poly.of(loop.letter or RESULT) - ((loop.low and value_of(loop.low)) or 0)
            return [replace(loop, body=_of_each(loop.body, names, as_term(position, loop.span)))]
        count = Name("received", detail=str(loop.span.start))
        counting = assign(count, Add(loop.span, (Ref(loop.span, count), Num(loop.span, 1))))
        body = [*_of_each(loop.body, names, Ref(loop.span, count)), counting]
        return [assign(count, Num(loop.span, 0)), replace(loop, body=body)]


def _updates(definition: Definition) -> bool:
    return any(ref.name == definition.name for ref in refs_in(definition.body))


def _at_once(definitions: list[Definition], counters: frozenset[Name]) -> list[Definition]:
    """In `a, b = b, a + b`, the right side reads the old values."""
    names = {definition.name for definition in definitions[:-1] if type(definition.body) is not Noise}
    if not any(ref.name in names for d in definitions[1:] if not d.alias for ref in refs_in(d.body)):
        return definitions
    computed, copied = [], []
    for number, definition in enumerate(definitions):
        span, name = definition.span, definition.name
        name = name._replace(sub=join_labels((name.sub, "next")), detail=str(number))
        ranges = tuple(index for index in definition.ranges if index.name not in counters)
        positions = tuple(Ref(span, index.name) for index in ranges)
        computed.append(Definition(span, name, definition.body, positions, ranges=ranges, alias=not ranges))
        copied.append(replace(definition, body=with_positions(Ref(span, name), positions, span)))
    return [*computed, *copied]


def _of_each(body: list[Action], stacks: Sequence[Name], position: Term) -> list[Action]:
    span = position.span
    members = {name: Subscript(span, (Ref(span, name), position), Indexing.SAMPLE) for name in stacks}
    return changed(body, substituting(members))


def _over(index: Index, body: list[Action], downwards: bool) -> Repetition:
    span, letter, low, high = index.span, index.name, index.low, index.high
    if index.sampled:
        return Repetition(span, _of_each(body, index.sampled, Ref(span, letter)), letter, group=index.group)
    first, last = (value_of(end) if end else None for end in (low, high))
    if low and first and not high:
        high = as_term(first + Poly.of(STEPS) - 1, span)
    backwards = downwards or bool(
        first and last and is_negative(last - first) and first.names and not last.names
    )
    backwards |= bool(first and last and (last - first).constant is not None and is_negative(last - first))
    low, high = (high, low) if backwards else (low, high)
    return Repetition(span, body, letter, low, high, index.group, backwards, first=first, last=last)
