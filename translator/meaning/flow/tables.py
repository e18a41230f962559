r"""A table that a box fills from its own entries is made first, as large as the box writes it.

D[0, 0] = 0;  for i = 1..n: for j = 1..m: D[i, j] = D[i-1, j-1] + c   ->   D is (n + 1) × (m + 1), of zeros
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from translator.meaning.flow.places import as_term, element_read, moved, place_of, stride_of
from translator.meaning.flow.starts import filled_first
from translator.meaning.flow.steps import Action, Alternative, Repetition, terms_in
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.names import COUNTER, Name
from translator.meaning.vocabulary.polynomials import Poly
from translator.meaning.vocabulary.terms import Index, Num, Ref, Term

_Ends: TypeAlias = tuple[Poly, Poly]
_Ranges: TypeAlias = Mapping[Name, _Ends | None]


def with_tables(actions: list[Action], given: set[Name]) -> list[Action]:
    written: dict[Name, list[tuple[Definition, _Ranges]]] = defaultdict(list)
    for definition, ranges in _with_ranges(actions, {}):
        written[definition.name].append((definition, ranges))
    tables = (_table(written[name], actions) for name in sorted(filled_first(actions) - given))
    return [*filter(None, tables), *actions]


def _with_ranges(actions: list[Action], outer: _Ranges) -> Iterator[tuple[Definition, _Ranges]]:
    for action in actions:
        if type(action) is Definition:
            yield action, {**outer, **{own.name: _ends(own.low, own.high, outer) for own in action.ranges}}
        elif type(action) is Repetition:
            own = {action.letter: _ends(action.low, action.high, outer)} if action.letter else {}
            yield from _with_ranges(action.body, {**outer, **own})
        elif type(action) is Alternative:
            yield from _with_ranges([*action.then, *action.otherwise], outer)


def _ends(low: Term | None, high: Term | None, outer: _Ranges) -> _Ends | None:
    first, last = (end and _reach(end, outer) for end in (low, high))
    return (first[0], last[1]) if first and last else None


def _reach(position: Term, ranges: _Ranges) -> _Ends | None:
    """The least and the greatest value that it takes."""
    low = high = place_of(position)
    for letter in ranges.keys() & set(low.names if low else ()):
        if not (low and high and (ends := ranges[letter]) and stride_of(low, letter) == 1):
            return None
        low, high = moved(low, letter, ends[0]), moved(high, letter, ends[1])
    return (low, high) if low and high else None


def _table(writes: list[tuple[Definition, _Ranges]], actions: list[Action]) -> Definition | None:
    """None for a row that is begun anew at each step, and for what is written in one place."""
    (first, _), name = writes[0], writes[0][0].name
    reads = (read[1] for term in terms_in(actions) if (read := element_read(term)) and read[0] == name)
    rows = {place_of(positions[0]) for positions in (*reads, *(d.positions for d, _ in writes)) if positions}
    if {len(d.positions) for d, _ in writes} != {2} or len(writes) < 2 or len(rows) < 2:
        return None
    indices = []
    for axis in range(2):
        reaches = [_reach(d.positions[axis], ranges) for d, ranges in writes]
        lows, highs = ([ends[side] for ends in reaches if ends] for side in range(2))
        sized = [high for high in highs if high.names]
        if not sized or any(low.names for low in lows) or len({high - high.offset for high in sized}) > 1:
            return None
        low, high = min(lows, key=lambda place: place.offset), max(sized, key=lambda place: place.offset)
        ends = (as_term(end, first.span) for end in (low, high))
        indices.append(Index(first.span, Name(COUNTER, detail=str(axis)), *ends))
    positions = tuple(Ref(first.span, index.name) for index in indices)
    return Definition(first.span, name, Num(first.span, 0), positions, ranges=tuple(indices))
