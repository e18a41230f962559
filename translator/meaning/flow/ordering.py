"""Definitions that hold all at once, put in an order in which they can be assigned."""

from __future__ import annotations

from typing import TypeAlias

from translator.meaning.flow.places import axis_of, element_read, place_of
from translator.meaning.flow.steps import rewritten
from translator.meaning.terms.ordering import cycle_error
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.polynomials import Poly
from translator.meaning.vocabulary.terms import FunctionCall, Ref, Term

Element: TypeAlias = tuple[Name, Poly | None]  # an array, and a place along the loop's letter


def _element(name: Name, positions: tuple[Term, ...], letter: Name | None) -> Element:
    axis = axis_of(positions, letter) if letter else None
    return name, None if axis is None else place_of(positions[axis])


def elements_read(definition: Definition, letter: Name | None) -> set[Element]:
    """One that is read whole, or under a sum that binds the letter anew, has no place."""
    found: set[Element] = set()

    def note(term: Term, bound: frozenset[Name]) -> Term | None:
        if read := element_read(term):
            found.add(_element(*read, None if letter in bound else letter))
            for position in read[1]:
                rewritten(position, note, bound)
            return term
        if isinstance(term, Ref | FunctionCall):
            found.add((term.name, None))
        return None

    rewritten(definition.body, note)
    return {read for read in found if read[0] not in (definition.parameters or ())}


def element_defined(definition: Definition, letter: Name | None) -> Element:
    return _element(definition.name, definition.positions, letter)


def in_order(definitions: list[Definition], letter: Name | None) -> list[Definition]:
    """As written, but one that follows its use comes before it, unless it is an update."""
    reads = {definition: elements_read(definition, letter) for definition in definitions}
    movable = {
        element: definition
        for definition in definitions
        if (element := element_defined(definition, letter)) not in reads[definition]
        and not definition.assigns
    }
    order: dict[Definition, None] = {}

    def add(definition: Definition, path: tuple[Definition, ...]) -> None:
        if definition in path:
            raise cycle_error(list(path[path.index(definition) :]))
        if definition not in order:
            for needed in sorted(filter(None, map(movable.get, reads[definition])), key=definitions.index):
                add(needed, (*path, definition))
            order[definition] = None

    for definition in definitions:
        add(definition, ())
    return list(order)
