r"""The first values that a box gives loosely, or not at all.

m = 0;  for t: m[t] = f(m[t-1])          ->   m[0] = 0
for i: for j: A[i, j] = f(A[i - 1, j])   ->   A is zero until it is assigned
"""

from __future__ import annotations

from dataclasses import replace

from translator.meaning.flow.places import axis_of, element_read, place_of
from translator.meaning.flow.steps import (
    Action,
    Alternative,
    Repetition,
    changed,
    definitions_in,
    terms_in,
    within,
)
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.habits import is_word
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import Num, Ref, applies, number_of, parts, refs_in, walk


def with_whole_fills(actions: list[Action]) -> list[Action]:
    """A number for every element, where nothing says how many there are, fills an array of any shape."""

    def whole(definition: Definition) -> list[Definition]:
        free = {index.name for index in definition.ranges if not index.high}
        fills = all(type(position) is Ref and position.name in free for position in definition.positions)
        if definition.positions and fills and number_of(definition.body) is not None:
            return [replace(definition, positions=(), ranges=())]
        return [definition]

    return changed(actions, lambda term, _: term, whole)


def with_numbered_starts(actions: list[Action]) -> list[Action]:
    """A number for a state that is only ever written with its step is its start."""
    terms = terms_in(actions)
    reads = [read for term in terms if (read := element_read(term))]
    done = list(actions)
    for place, action in enumerate(actions):
        if type(action) is not Definition or action.positions or number_of(action.body) is None:
            continue
        uses = sum(type(term) is Ref and term.name == action.name for term in terms)
        own = [positions for name, positions in reads if name == action.name]
        loops = [
            later for later in actions[place:] if type(later) is Repetition and _assigns(later, action.name)
        ]
        if uses != len(own) or len(loops) != 1 or not own or any(len(positions) != 1 for positions in own):
            continue
        (loop,) = loops
        places = [place_of(positions[0]) for positions in own]
        offsets = [p.offset for p in places if p and loop.letter in p.names and len(p.names) == 1]
        first = loop.first.constant if loop.first else None
        targets = [d.positions for d in definitions_in(loop.body) if d.name == action.name]
        leads = [p.offset for at in targets if axis_of(at, loop.letter) == 0 and (p := place_of(at[0]))]
        if first is not None and offsets and len(leads) == len(targets) and min(offsets) == max(leads) - 1:
            done[place] = replace(action, positions=(Num(action.span, int(first + min(offsets))),))
    return done


def _assigns(loop: Repetition, name: Name) -> bool:
    return not loop.backwards and any(definition.name == name for definition in definitions_in(loop.body))


def flags_in(actions: list[Action]) -> set[Name]:
    """Words that switch a branch on, as in `if nesterov`. They are off unless the caller says otherwise."""
    conditions = (action.condition for action in within(actions) if type(action) is Alternative)
    tested = (parts(term)[0] for term in walk(*conditions) if applies(term, "nonzero"))
    return {term.name for term in tested if type(term) is Ref and is_word(term.name)}


def filled_first(actions: list[Action]) -> set[Name]:
    """The arrays that are assigned an element before anything reads them."""
    found: set[Name] = set()
    seen: set[Name] = set()
    for definition in definitions_in(actions):
        seen |= {ref.name for ref in refs_in(definition.body)}
        found |= {definition.name} - seen if definition.positions else set()
        seen.add(definition.name)
    return found
