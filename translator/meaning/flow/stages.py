r"""Definitions that a recurrence writes without its letter.

k = f(y_n),  y_{n+1} = y_n + h k   ->   k_n = f(y_n),  y_{n+1} = y_n + h k_n
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import features
from translator.meaning.flow.ordering import element_defined, elements_read
from translator.meaning.flow.places import element_read
from translator.meaning.flow.steps import rewritten
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import Index, Noise, Ref, Subscript, Term, parts

REDRAWN = Topic("when {} is drawn", Effect.NUMBERS)


def with_stages_stepped(definitions: list[Definition], letter: Name, choices: Choices) -> list[Definition]:
    """What is computed from one step, for another, has a value at every step."""
    reads = {d: elements_read(d, letter) for d in definitions}
    stepped = [d for d in definitions if element_defined(d, letter)[1]]
    sequences = {d.name for d in stepped}
    plain = [d for d in definitions if d.name not in sequences and not (d.is_function or d.assigns)]

    def needs(user: Definition, other: Definition) -> bool:
        return (other.name, None) in reads[user]

    needed = _closure(stepped, plain, lambda other, user: needs(user, other))
    if not stepped and not any(d.assigns or needs(d, d) for d in definitions):
        needed = plain  # `scan` asks for every step of a text that has no state
    redrawn = [d for d in plain if d in needed and type(d.body) is Noise and _is_redrawn(d, choices)]
    varying = _closure([*redrawn, *(d for d in plain if any(place for _, place in reads[d]))], plain, needs)
    stages = {d.name for d in varying if d in needed}

    def change(term: Term, bound: frozenset[Name]) -> Term | None:
        array, *positions = parts(term) if element_read(term) else (term,)
        if type(array) is not Ref or array.name not in stages or letter in bound:
            return None
        return Subscript(term.span, (array, Ref(term.span, letter), *positions))

    def at_each_step(d: Definition) -> Definition:
        d = replace(d, body=rewritten(d.body, change))
        if d.name not in stages:
            return d
        ranges = (Index(d.span, letter), *(index for index in d.ranges if index.name != letter))
        return replace(d, positions=(Ref(d.span, letter), *d.positions), ranges=ranges)

    return [at_each_step(d) for d in definitions] if stages else definitions


def _is_redrawn(noise: Definition, choices: Choices) -> bool:
    present = features("redrawn", base=True, matrix=noise.name.sub[:1].isupper())
    return choices.whether(REDRAWN.about(noise.name.sub), noise.span, "at each step", "once", present)


def _closure(
    found: list[Definition], others: list[Definition], follows: Callable[[Definition, Definition], bool]
) -> list[Definition]:
    found = list(found)
    for known in found:
        found += [other for other in others if other not in found and follows(other, known)]
    return found
