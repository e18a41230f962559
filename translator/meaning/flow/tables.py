r"""An array that a box fills piece by piece is there from the start, as large as the box writes it.

D[0, 0] = 0;  for i = 1..n: for j = 1..m: D[i, j] = D[i-1, j-1] + c   ->   D runs over 0..n and 0..m
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from translator.meaning.flow.places import axis_of, element_read, moved, place_of, stride_of, value_of
from translator.meaning.flow.starts import filled_first
from translator.meaning.flow.steps import Action, Alternative, Repetition, definitions_in, terms_in, within
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.givens import Ends
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import Term, applies, parts

_Ranges: TypeAlias = Mapping[Name, Ends | None]


def tables_in(actions: list[Action], given: set[Name]) -> list[Name]:
    return [name for name in sorted(filled_first(actions) - given) if _needs_table(name, actions)]


def _with_ranges(actions: list[Action], outer: _Ranges) -> Iterator[tuple[Definition, _Ranges]]:
    for action in actions:
        if type(action) is Definition:
            yield action, {**outer, **{own.name: _ends(own.low, own.high, outer) for own in action.ranges}}
        elif type(action) is Repetition:
            own = {action.letter: _ends(action.low, action.high, outer)} if action.letter else {}
            yield from _with_ranges(action.body, {**outer, **own})
        elif type(action) is Alternative:
            yield from _with_ranges([*action.then, *action.otherwise], outer)


def _ends(low: Term | None, high: Term | None, outer: _Ranges) -> Ends | None:
    first, last = (end and _reach(end, outer) for end in (low, high))
    return (first[0], last[1]) if first and last else None


def _reach(position: Term, ranges: _Ranges) -> Ends | None:
    """The least and the greatest value that it takes."""
    if applies(position, "maximum", "minimum"):  # of a place and an end of its loop
        inner, end = (_reach(part, ranges) for part in parts(position)[:2])
        return inner and end and ((end[0], inner[1]) if applies(position, "maximum") else (inner[0], end[1]))
    low = high = value_of(position)
    for letter in ranges.keys() & set(low.names if low else ()):
        if not (low and high and (ends := ranges[letter]) and stride_of(low, letter) == 1):
            return None
        low, high = moved(low, letter, ends[0]), moved(high, letter, ends[1])
    return (low, high) if low and high else None


def _needs_table(name: Name, actions: list[Action]) -> bool:
    """Not if one loop fills it, from its starts if it has any; nor if each of its rows is begun anew."""
    writes = [definition for definition in definitions_in(actions) if definition.name == name]
    loops = [action for action in within(actions) if type(action) is Repetition and action.letter]
    reads = [read[1] for term in terms_in(actions) if (read := element_read(term)) and read[0] == name]
    places = [[place_of(position) for position in own] for own in (*reads, *(d.positions for d in writes))]
    if len(writes) < 2 or {len(d.positions) for d in writes} not in ({1}, {2}):
        return False
    if len(writes[0].positions) == 2:
        return len({own[0] for own in places}) > 1
    if any(element_read(d.positions[0]) for d in writes):
        return False
    moving = {
        d: loop
        for loop in loops
        for d in definitions_in(loop.body)
        if d in writes and axis_of(d.positions, loop.letter) == 0
    }
    if len({id(loop) for loop in moving.values()}) != 1:
        return bool(moving)
    loop = next(iter(moving.values()))
    steps = {own[0] for own in places if own[0] and loop.letter in own[0].names}
    is_started_within = any(d not in moving for d in definitions_in(loop.body) if d in writes)
    written = {place for d in writes if (place := place_of(d.positions[0]))}
    are_interleaved = any(loop.letter and stride_of(place, loop.letter) not in (0, 1) for place in written)
    overlaps = writes[0] in moving and len(written) > 1 and not are_interleaved
    return is_started_within or overlaps or (len(steps) == 1 and len(moving) < len(writes))


def extent_of(name: Name, actions: list[Action]) -> list[Ends]:
    """Axis by axis, as far as it can be told. Of two sizes, the later is taken for the larger."""
    writes = [
        (definition, ranges) for definition, ranges in _with_ranges(actions, {}) if definition.name == name
    ]
    found = []
    for axis in range(len(writes[0][0].positions)):
        reaches = [ends for d, ranges in writes if (ends := _reach(d.positions[axis], ranges))]
        lows, highs = (
            [low for low, _ in reaches if not low.names],
            [high for _, high in reaches if high.names],
        )
        if not lows or not highs:
            break
        last = (high for high in highs if (high - highs[-1]).constant is not None)
        found.append((min(lows, key=lambda place: place.offset), max(last, key=lambda place: place.offset)))
    return found
