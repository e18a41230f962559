"""A loop that counts its own steps, or leaves them uncounted, is given a letter and a range.

t = 0;  while not converged: t = t + 1; m[t] = ...   ->   for t = 1..steps: m[t] = ...
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from translator.diagnostics import Span
from translator.meaning.flow.ordering import element_defined
from translator.meaning.flow.places import as_term, axis_of, element_read, value_of
from translator.meaning.flow.steps import (
    Action,
    Change,
    Repetition,
    assign,
    changed,
    definitions_in,
    fixing,
    rewritten,
    substituting,
)
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.names import COUNTER, STEPS, Name
from translator.meaning.vocabulary.polynomials import ONE, ZERO, Poly
from translator.meaning.vocabulary.terms import Add, Term


def counted(loop: Repetition, letters: Collection[Name], before: list[Action]) -> list[Action]:
    """`letters` number the steps in the loop's scripts. `before` is what stands before it in its block."""
    letters = [name for name in letters if _counts(name, loop, before)]
    letter = next(
        (name for name in map(_incremented, loop.body) if name in letters), min(letters, default=None)
    )
    loop = replace(loop, body=fixing(letter, loop.body))
    increment = next((step for step in loop.body if letter and _incremented(step) == letter), None)
    start = next((d.body for d in reversed(definitions_in(before)) if d.name == letter), None)
    first = (start and value_of(start)) or (ZERO if increment else _first_unstarted(loop, letter))
    if loop.condition is not None:
        starting = (
            [assign(letter, as_term(first, loop.span))] if letter and start is None and not increment else []
        )
        return [*starting, _with_real_counter(loop, letter, increment, first)]
    letter = letter or Name(COUNTER)
    place = loop.body.index(increment) if increment else len(loop.body)
    if place:
        body = [*loop.body[:place], *changed(loop.body[place + 1 :], _advancing(letter, loop.span))]
    else:
        body, first = loop.body[1:], first + 1
    low, high = as_term(first, loop.span), as_term(first + Poly.of(STEPS) - 1, loop.span)
    steps = replace(loop, body=body, letter=letter, low=low, high=high, first=first)
    ended = assign(letter, as_term(first + Poly.of(STEPS) - (0 if place else 1), loop.span))
    return [steps, ended] if increment else [steps]


def _counts(letter: Name, loop: Repetition, before: list[Action]) -> bool:
    """It starts at a known place, and each step adds one to it, at most."""
    starts = [d.body for d in definitions_in(before) if d.name == letter]
    changes = [d for d in definitions_in(loop.body) if d.name == letter]
    is_steady = changes == [step for step in loop.body if _incremented(step) == letter][:1]
    start = value_of(starts[-1]) if starts else ZERO
    return is_steady and start is not None and start.constant is not None


def _incremented(action: Action) -> Name | None:
    if type(action) is not Definition or action.positions or type(action.body) is not Add:
        return None
    return action.name if value_of(action.body) == Poly.of(action.name) + 1 else None


def _first_unstarted(loop: Repetition, letter: Name | None) -> Poly:
    """The first step defines element 1."""
    places = (element_defined(definition, letter)[1] for definition in definitions_in(loop.body))
    return ONE - max((place.offset for place in places if place), default=0)


def _advancing(letter: Name, span: Span) -> Change:
    return substituting({letter: as_term(Poly.of(letter) + 1, span)})


def _with_real_counter(
    loop: Repetition, letter: Name | None, increment: Action | None, first: Poly
) -> Repetition:
    """The counter stays a variable. States are placed by its value at the top of the step."""
    if letter is None:
        return loop
    states = {definition.name for definition in definitions_in(loop.body)}
    place = loop.body.index(increment) + 1 if increment else len(loop.body)

    def placing(advanced: bool) -> Change:
        def change(term: Term, bound: frozenset[Name]) -> Term | None:
            read = element_read(term)
            if not read or letter in bound or axis_of(read[1], letter) is None or read[0] not in states:
                return None
            return rewritten(term, _advancing(letter, term.span)) if advanced else term

        return change

    def advanced(definition: Definition) -> list[Definition]:
        moved_on = (
            rewritten(position, _advancing(letter, position.span)) for position in definition.positions
        )
        return [replace(definition, positions=tuple(moved_on))]

    body = [*changed(loop.body[:place], placing(False)), *changed(loop.body[place:], placing(True), advanced)]
    if not increment:  # the box leaves that to the reader
        body.append(assign(letter, as_term(Poly.of(letter) + 1, loop.span)))
    return replace(loop, body=body, letter=letter, first=first)
