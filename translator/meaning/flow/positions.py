r"""Where the positions of a box start: at 1, unless it shows that they start at 0.

m = A[1];  for i = 2..n: m = max(m, A[i])   ->   A[1] is the first element
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import cast

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import features
from translator.meaning.flow.places import as_term, element_read, value_of
from translator.meaning.flow.steps import (
    Action,
    Repetition,
    changed,
    definitions_in,
    rewritten,
    substituting,
    terms_in,
    within,
)
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.outline import Outline
from translator.meaning.vocabulary.terms import (
    POSITIONS,
    Add,
    Indexing,
    Num,
    Slice,
    Subscript,
    Term,
    is_sample,
    number_of,
    parts,
    refs_in,
)

POSITION = Topic("the position {}", Effect.NUMBERS)


def with_written_positions(actions: list[Action]) -> list[Action]:
    """In a box that counts, square brackets are subscripts, and not Python's."""
    ends = [number_of(action.low) for action in within(actions) if type(action) is Repetition and action.low]
    reads = [position for term in terms_in(actions) if (read := element_read(term)) for position in read[1]]
    starts = [*ends, *(number_of(p.args[0] if type(p) is Slice else p) for p in reads)]

    def change(term: Term, bound: frozenset[Name]) -> Term | None:
        if type(term) is not Subscript or term.style is not Indexing.FROM_ZERO:
            return None
        is_python = any((number_of(p) or 0) < 0 or (type(p) is Slice and 0 in starts) for p in term.args[1:])
        args = tuple(rewritten(argument, change, bound) for argument in term.args)
        return replace(term, args=args, style=term.style if is_python else Indexing.WRITTEN)

    return changed(actions, change) if ends else actions


def with_positions_from_zero(actions: list[Action], outline: Outline, choices: Choices) -> list[Action]:
    """A variable that is a position counts as the box does, unless it is the place of a maximum."""
    definitions = definitions_in(actions)
    letters = {
        action.letter for action in within(actions) if type(action) is Repetition and not action.condition
    }
    found = {d.name for d in definitions if getattr(d.body, "reduction", None) in POSITIONS}
    variables = {d.name for d in definitions if not d.positions} - letters - found
    states = {
        d.name
        for d in definitions
        if d.positions and any(ref.name in variables for ref in refs_in(*d.positions))
    }
    counters = {action.letter for action in within(actions) if type(action) is Repetition}

    assigned = Counter(definition.name for definition in definitions)
    places = ((d, value_of(d.body)) for d in definitions if d.name in variables and assigned[d.name] == 1)
    fixed = {
        d.name: d.body for d, place in places if place and not (assigned.keys() | counters) & set(place.names)
    }

    def from_zero(array: Name, position: Term) -> Term:
        position = rewritten(position, substituting(fixed))  # as if it were written there
        name = next((ref.name for ref in refs_in(position) if ref.name in variables), None)
        if name is None or (name in counters and array in states):
            return position
        for first in (first for listed, first, _ in outline.lengths if listed == array):
            return Add(position.span, (position, as_term(-first, position.span))) if first.terms else position
        earlier = [d.body for d in definitions if d.name == name and d.span.start < position.span.start]
        present = features("variable_position", base=True, from_zero=[*map(number_of, earlier)] == [0])
        from_one = choices.whether(
            POSITION.about(name.python), position.span, "counted from 1", "counted from 0", present
        )
        return Add(position.span, (position, Num(position.span, -1))) if from_one else position

    def change(term: Term, bound: frozenset[Name]) -> Term | None:
        read = element_read(term)
        if not read or is_sample(term) or not any(ref.name in variables - bound for ref in refs_in(*read[1])):
            return None
        return replace(
            cast(Subscript, term), args=(parts(term)[0], *(from_zero(read[0], p) for p in read[1]))
        )

    def target(definition: Definition) -> list[Definition]:
        positions = tuple(from_zero(definition.name, position) for position in definition.positions)
        ranges = tuple(index for index in definition.ranges if index.name not in variables | found)
        return [replace(definition, positions=positions, ranges=ranges)]

    return changed(changed(actions, lambda term, _: term, target), change)
