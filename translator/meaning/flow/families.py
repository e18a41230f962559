r"""The elements that a loop defines become variables, which are handed from one step to the next.

    h_0 = 0                            h_0 = 0;  h_tm1 = h_0
    for t = 1..T:               ->     for t = 1..T:
        h[t] = f(h[t-1], x[t])             h_t = f(h_tm1, x[t]);  h_tm1 = h_t;  collect h_t as h
    y = h[T]                           h_T = h_tm1;  y = h_T

An array that is changed in place is left whole, and each assignment to it makes a new array.
"""

from __future__ import annotations

from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass, field, replace

from translator.diagnostics import Span, error
from translator.meaning.choices.questions import Choices
from translator.meaning.flow.places import (
    as_term,
    at_bound,
    axis_of,
    element_name,
    element_read,
    moved,
    place_of,
    stride_of,
    summed_reads,
    value_of,
    with_positions,
)
from translator.meaning.flow.steps import (
    Action,
    Alternative,
    Exit,
    Leaves,
    Repetition,
    assign,
    changed,
    definitions_in,
    rewritten,
    terms_in,
    within,
)
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.habits import is_capital
from translator.meaning.vocabulary.names import COUNTER, Name, join_labels
from translator.meaning.vocabulary.polynomials import ONE, Poly, Rational
from translator.meaning.vocabulary.surface import Kind
from translator.meaning.vocabulary.terms import (
    Builtin,
    Fold,
    FunctionCall,
    Index,
    Num,
    Ref,
    Subscript,
    Term,
    WholeAxis,
    number_of,
    refs_in,
    walk,
)

_MAX_LAG = 64


@dataclass
class Family:
    """An array whose `axis` a loop fills, at the places `assigned`. `held` are kept from earlier steps."""

    name: Name
    axis: int
    raised: bool
    carrier: str
    assigned: list[Poly]
    held: list[Poly] = field(default_factory=list)
    has_window: bool = False  # read at a lag that a sum runs over
    has_history: bool = False  # read at any earlier step
    has_fixed: bool = False  # read at a place that does not move
    is_there: bool = False  # as an array, before the loop

    def at(self, place: Poly) -> Name:
        return element_name(self.name, place, self.raised, self.carrier)

    @property
    def window(self) -> Name:
        return self.name._replace(sub=join_labels((self.name.sub, "past")))


@dataclass
class Families:
    """`raised` are the stems whose steps are superscripts.

    Afterwards `unstarted` are the starts that the text never mentions, and `finals` name the last states.
    """

    raised: Container[Name]
    choices: Choices
    sizes: Collection[Name]  # those of declared shapes
    given: Container[Name]  # arrays that are surely there before any loop
    tables: Container[Name]  # arrays that are filled piece by piece, and so always in place
    unstarted: set[Name] = field(default_factory=set)
    finals: dict[Name, Name] = field(default_factory=dict)
    owners: dict[Name, Name] = field(default_factory=dict)  # each element's array
    letters: set[Name] = field(default_factory=set)  # of the loops so far

    def name_elements(self, actions: list[Action], earlier: Sequence[Action] = ()) -> list[Action]:
        """Outer loops first. `earlier` is what stands before the block."""
        done: list[Action] = []
        rest = actions
        while rest:
            action, *rest = rest
            if type(action) is Repetition and action.letter:
                done, action, rest = _Loop(self, action, action.letter).convert(done, rest, earlier)
                self.letters.update(filter(None, [action.letter]))
            before = [*earlier, *done]
            if type(action) is Repetition:
                action = replace(action, body=self.name_elements(action.body, before))
            elif type(action) is Alternative:
                arms = (self.name_elements(arm, before) for arm in (action.then, action.otherwise))
                action = Alternative(action.span, action.condition, *arms)
            done.append(action)
        return done


def _is_own_element(definition: Definition) -> bool:
    """It comes from `_until_assigned`."""
    return definition.alias and element_read(definition.body) is not None


class _Loop:
    def __init__(self, whole: Families, loop: Repetition, letter: Name) -> None:
        self.whole, self.loop, self.letter, self.span = whole, loop, letter, loop.span
        self.direction = -1 if loop.backwards else 1
        self.families: dict[Name, Family] = {}
        for definition in definitions_in(loop.body):
            axis = axis_of(definition.positions, letter)
            if axis is not None and definition.name not in whole.tables:
                self._add(definition, axis)

    def _add(self, definition: Definition, axis: int) -> None:
        name, position = definition.name, definition.positions[axis]
        nested, place = element_read(position), place_of(position)
        raised, carrier = name.stem in self.whole.raised, nested[0].python if nested else ""
        family = self.families.setdefault(name, Family(name, axis, raised, carrier, []))
        if place is None or family.axis != axis or not stride_of(place, self.letter):
            raise error("not-supported", f"cannot follow the steps of {name.python}", definition.span)
        family.assigned.append(place)

    def _place(self, name: Name, positions: tuple[Term, ...]) -> Poly | None:
        family = self.families.get(name)
        return place_of(positions[family.axis]) if family and len(positions) > family.axis else None

    def _stride(self, family: Family) -> Rational:
        return (stride_of(family.assigned[0], self.letter) or 1) * self.direction

    def _lead(self, family: Family) -> Poly:
        return max(family.assigned, key=lambda place: place.offset * self.direction)

    def _lag(self, family: Family, place: Poly) -> int | None:
        """How many steps ago the element at this place was last assigned; 0 if it is only in this one."""
        gaps = [(assigned - place).constant for assigned in family.assigned]
        lags = [gap / self._stride(family) for gap in gaps if gap is not None]
        return max((int(lag) for lag in lags if 0 <= lag <= _MAX_LAG and lag == int(lag)), default=None)

    def convert(
        self, before: list[Action], after: list[Action], earlier: Sequence[Action]
    ) -> tuple[list[Action], Repetition, list[Action]]:
        for family in list(self.families.values()):
            self._survey(family)
            if self._is_changed_in_place(family, [*earlier, *before]):
                del self.families[family.name]
        before = changed(before, self._fixed_element, self._fixed_target)
        body = changed(self.loop.body, self._inside, self._target)
        condition = self.loop.condition and rewritten(self.loop.condition, self._inside)
        loop = replace(self.loop, body=body, condition=condition, closing=[], collected=[])
        known = self._mentioned([*earlier, *before, loop, *after])
        ending: list[Action] = []
        for family in self.families.values():
            starts = self._starts(family, known)
            loop.body.insert(0, self._until_assigned(family)) if not family.held else None
            before += starts
            self._hand_on(family, loop)
            ending += self._end(family, loop, before, self._summed_ends(family, after))
        for action in after:
            written = {d.name for d in definitions_in([action]) if self._restarting(d) == [d]}
            if type(action) is not Definition:  # it may read what it has written
                self._forget(written)
            ending += changed([action], self._afterwards, self._restarting)
            self._forget(written)
        return before, loop, ending

    def _forget(self, names: set[Name]) -> None:
        """Once an array is assigned again, the last element of this loop is no longer its own."""
        self.families = {name: family for name, family in self.families.items() if name not in names}

    def _survey(self, family: Family) -> None:
        reads = (
            read[1]
            for term in terms_in([self.loop])
            if (read := element_read(term)) and read[0] == family.name
        )
        lead, stride = self._lead(family), self._stride(family)
        for place in (*family.assigned, *(self._place(family.name, positions) for positions in reads)):
            lag = place and self._lag(family, place)
            if place and lag:
                family.held += [place + stride * back for back in range(lag)]
            elif lag is None and place and self._is_summed_lag(family, lead - place):
                family.has_window = True
            elif lag is None and not (place and self._is_fixed(place)):
                family.has_history = True
            elif lag is None:
                family.has_fixed = True
        family.held = sorted(set(family.held), key=lambda place: place.offset * self.direction)

    def _is_summed_lag(self, family: Family, gap: Poly) -> bool:
        """The k of `y_{n-k}`, if it runs from 1 to a size."""
        folds = (term for term in terms_in(self.loop.body) if type(term) is Fold)
        own = (fold for fold in folds if any(ref.name == family.name for ref in refs_in(fold.body)))
        lags = [index for fold in own for index in fold.indices if index.name == gap.name]
        fixed = (
            i.low and number_of(i.low) == 1 and self.letter not in [r.name for r in refs_in(*i.bounds)]
            for i in lags
        )
        return bool(lags) and all(fixed) and not self.loop.backwards

    def _is_fixed(self, place: Poly) -> bool:
        """It is no letter that a loop or a sum moves, and no variable."""
        ends = (name for end in (self.loop.first, self.loop.last) if end for name in end.names)
        return all(map(is_capital, set(place.names) - (set(ends) - self.whole.letters)))

    def _is_changed_in_place(self, family: Family, before: list[Action]) -> bool:
        """It is there before the loop, and the steps depend on each other or leave some of it as it is."""
        own = [definition for definition in definitions_in(before) if definition.name == family.name]
        if family.held and any(map(self._is_start, own)):  # then a row of an outer loop is begun anew
            own = [definition for definition in own if not _is_own_element(definition)]
        exists = family.name in self.whole.given or not all(map(self._is_start, own))
        writes = (d for d in definitions_in(self.loop.body) if d.name == family.name and d.positions)
        if any(axis_of(definition.positions, self.letter) is None for definition in writes):
            return True
        family.is_there = exists or self._reads_before_assigning(family)
        if not family.is_there:
            return False
        terms = terms_in(self.loop.body)
        indexed = sum(1 for term in terms if (read := element_read(term)) and read[0] == family.name)
        used_whole = indexed < sum(1 for term in terms if type(term) is Ref and term.name == family.name)
        is_partial = not self._covers_all()
        return bool(family.held) or family.has_history or family.has_fixed or used_whole or is_partial

    def _covers_all(self) -> bool:
        """It runs from 1 to n or from 0 to n - 1, and nothing says that the array is longer."""
        loop, sizes = self.loop, self.whole.sizes
        is_left = any(
            type(action) is Exit and action.leaves is not Leaves.STEP for action in within(loop.body)
        )
        if is_left or loop.condition is not None:
            return False
        first, last = (end and value_of(end) for end in (loop.low, loop.high))
        if not first or not last:
            return loop.low is None
        length = (last - first + 1).name
        return first.constant in (0, 1) and length is not None and (not sizes or length in sizes)

    def _reads_before_assigning(self, family: Family) -> bool:
        for definition in definitions_in(self.loop.body):
            reads = filter(None, map(element_read, walk(definition.body)))
            if any(name == family.name and self._place(name, at) == self._lead(family) for name, at in reads):
                return True
            if definition.name == family.name and self._place(
                family.name, definition.positions
            ) == self._lead(family):
                return False
        return False

    def _is_start(self, definition: Definition) -> bool:
        place = self._place(definition.name, definition.positions)
        return place is not None and self._is_fixed(place)

    def _element(self, family: Family, name: Name, positions: tuple[Term, ...], span: Span) -> Term:
        self.whole.owners[name] = family.name
        rest = positions[: family.axis] + positions[family.axis + 1 :]
        inner = tuple(rewritten(position, self._inside) for position in rest)
        return with_positions(Ref(span, name), inner, span)

    def _fixed_element(self, term: Term, _: frozenset[Name]) -> Term | None:
        read = element_read(term)
        place = read and self._place(*read)
        if not read or not place or not self._is_fixed(place) or self.families[read[0]].is_there:
            return None
        family = self.families[read[0]]
        # Beside x_{t_i}, an x_T that is no start is another symbol.
        is_other = family.carrier and not family.held and not element_read(read[1][family.axis])
        name = element_name(family.name, place, family.raised) if is_other else family.at(place)
        return self._element(family, name, read[1], term.span)

    def _inside(self, term: Term, bound: frozenset[Name]) -> Term | None:
        if type(term) is FunctionCall and term.name.kind is Kind.DERIVATIVE:  # ∇_θ L is at the latest θ
            latest = {name: Ref(term.span, self._latest(family)) for name, family in self.families.items()}
            points = (latest.get(arg.name, arg) if type(arg) is Ref else arg for arg in term.args)
            return replace(term, args=tuple(rewritten(point, self._inside, bound) for point in points))
        read = element_read(term)
        place = read and self._place(*read)
        if not read or not place or self.letter in bound:
            return None
        family, positions = self.families[read[0]], read[1]
        if self._lag(family, place) is not None:
            return self._element(family, family.at(place), positions, term.span)
        if family.has_window and (lag := (self._lead(family) - place).name) in bound and lag:
            rest = positions[: family.axis] + positions[family.axis + 1 :]
            return Subscript(term.span, (Ref(term.span, family.window), Ref(term.span, lag), *rest))
        return self._fixed_element(term, bound)

    def _named(self, definition: Definition, place: Poly) -> Definition:
        family = self.families[definition.name]
        name = family.at(place)
        self.whole.owners[name] = family.name
        rest = definition.positions[: family.axis] + definition.positions[family.axis + 1 :]
        rest = rest if any(type(position) is not WholeAxis for position in rest) else ()
        return replace(definition, name=name, positions=rest, look=name)

    def _fixed_target(self, definition: Definition) -> list[Definition]:
        place = self._place(definition.name, definition.positions)
        is_named = place and self._is_fixed(place) and not self.families[definition.name].is_there
        return [self._named(definition, place) if place and is_named else definition]

    def _target(self, definition: Definition) -> list[Definition]:
        place = self._place(definition.name, definition.positions)
        if not place:
            return [definition]
        named, family = self._named(definition, place), self.families[definition.name]
        if not family.has_history:
            return [named]
        whole = (*[WholeAxis(self.span)] * family.axis, definition.positions[family.axis])
        return [named, Definition(definition.span, family.name, Ref(definition.span, named.name), whole)]

    def _mentioned(self, actions: list[Action]) -> set[Name]:
        read = {term.name for term in terms_in(actions) if type(term) is Ref}
        return read | {definition.name for definition in definitions_in(actions)}

    def _first_place(self, place: Poly) -> Poly:
        return moved(place, self.letter, self.loop.first or ONE)

    def _starts(self, family: Family, known: set[Name]) -> list[Action]:
        starts: list[Action] = []
        for place in family.held:
            first = self._first_place(place)
            start: Term = Ref(self.span, family.at(first))
            if family.at(first) not in known and self.loop.backwards and first.offset > 0:
                start = Num(self.span, 0)  # beyond the end
            elif family.at(first) not in known:
                self.whole.unstarted.add(family.at(first))
            starts.append(assign(family.at(place), start))
        if family.has_history and family.held:
            message = f"cannot read all the earlier steps of {family.name.python} beside its start"
            raise error("not-supported", message, self.span, "carry a running sum instead")
        if family.has_window:
            self.whole.choices.note(f"{family.name.python} is zero before its first step")
            starts.append(assign(family.window, Num(self.span, 0)))
        if family.has_history and self._reads_only_earlier(family):
            starts.append(assign(family.name, Num(self.span, 0)))
        elif family.has_history:
            self.whole.unstarted.add(family.name)
        return starts

    def _reads_only_earlier(self, family: Family) -> bool:
        """Its other steps are read under sums that end at this one, so its old values do not matter."""
        terms = terms_in(self.loop.body)
        ends = {i.name: i.high and value_of(i.high) for t in terms if type(t) is Fold for i in t.indices}
        places = (self._place(*read) for read in map(element_read, terms) if read and read[0] == family.name)
        others = [place for place in places if not place or self._lag(family, place) is None]
        gaps = (ends.get(place.name) if place and place.name else None for place in others)
        return not self.loop.backwards and all(
            isinstance(end, Poly) and self._is_behind(family, end) for end in gaps
        )

    def _is_behind(self, family: Family, place: Poly) -> bool:
        gap = (self._lead(family) - place).constant
        return gap is not None and gap >= 0

    def _until_assigned(self, family: Family) -> Definition:
        """An element that a step reads first, or assigns only on a condition, is the array's own."""
        lead = self._lead(family)
        positions = (*[WholeAxis(self.span)] * family.axis, as_term(lead, self.span))
        return assign(family.at(lead), Subscript(self.span, (Ref(self.span, family.name), *positions)))

    def _hand_on(self, family: Family, loop: Repetition) -> None:
        lead, stride = self._lead(family), self._stride(family)
        if lead - stride in family.held:
            loop.body.insert(0, assign(family.at(lead), Ref(self.span, family.at(lead - stride))))
        for place in family.held:
            name = family.at(place)
            loop.closing.append(assign(name, Ref(self.span, family.at(place + stride))))
        if family.has_window:
            latest = (Ref(self.span, family.at(lead)), Ref(self.span, family.window))
            loop.closing.append(assign(family.window, Builtin(self.span, latest, "shift")))

    def _latest(self, family: Family) -> Name:
        """The variable that holds the last element when the loop has ended."""
        previous = self._lead(family) - self._stride(family)
        return family.at(previous if previous in family.held else self._lead(family))

    def _last_place(self, family: Family) -> Poly | None:
        return self.loop.last and moved(self._lead(family), self.letter, self.loop.last)

    def _final(self, family: Family) -> Name:
        return family.at(self._last_place(family) or self._lead(family))

    def _summed_ends(self, family: Family, after: list[Action]) -> list[Poly]:
        """Where the sums over its steps begin, or end if it runs backwards."""
        reads = (read for read in summed_reads(terms_in(after)) if read[0] == family.name)
        ends = (
            at_bound(
                self._place(name, positions), index.name, index.high if self.loop.backwards else index.low
            )
            for name, positions, index in reads
        )
        return [end for end in ends if end]

    def _end(
        self, family: Family, loop: Repetition, before: list[Action], summed: list[Poly]
    ) -> list[Action]:
        """The last element, and the whole array."""
        ending: list[Action] = [assign(self._final(family), Ref(self.span, self._latest(family)))]
        if family.held:
            self.whole.finals[family.name] = self._final(family)
        if loop.condition or family.has_history or abs(self._stride(family)) != 1:
            return ending
        lead = self._lead(family)
        source = Ref(self.span, family.at(lead))
        loop.collected.append(Definition(self.span, family.name, source, (as_term(lead, self.span),)))
        defined = {definition.name: definition for definition in definitions_in(before)}
        for first in map(self._first_place, reversed(family.held)):
            start = defined.get(family.at(first))
            gaps = ((first - end).constant for end in summed)
            is_summed = any(gap is not None and gap * self.direction >= 0 for gap in gaps)
            if not is_summed and (start is None or not self._belongs_to_sequence(start, first)):
                break
            joined = (Ref(self.span, family.at(first)), Ref(self.span, family.name))
            ending.append(
                assign(family.name, Builtin(self.span, joined, "append" if loop.backwards else "prepend"))
            )
        return [*ending, *self._in_written_order(family)]

    def _belongs_to_sequence(self, start: Definition, place: Poly) -> bool:
        """A sequence holds t = 1 to T, and a start that is worked out from the first element of another."""
        places = (place_of(p) for read in map(element_read, walk(start.body)) if read for p in read[1])
        if place in places:
            return True
        if self.loop.backwards:
            return place.offset <= 0 and number_of(start.body) != 0
        return place.offset >= 1

    def _in_written_order(self, family: Family) -> list[Definition]:
        """The steps are collected on the first axis."""
        if not family.axis:
            return []
        letters = [Ref(self.span, Name(COUNTER, detail=str(axis))) for axis in range(family.axis + 1)]
        stack = Subscript(self.span, (Ref(self.span, family.name), letters[-1], *letters[:-1]))
        ranges = tuple(Index(self.span, letter.name) for letter in letters)
        return [Definition(self.span, family.name, stack, tuple(letters), ranges=ranges)]

    def _restarting(self, definition: Definition) -> list[Definition]:
        """An outer loop may give the start a new value, for the next time that this one runs."""
        place = self._place(definition.name, definition.positions)
        starts = map(self._first_place, self.families[definition.name].held) if place else ()
        return self._fixed_target(definition) if place in starts else [definition]

    def _afterwards(self, term: Term, bound: frozenset[Name]) -> Term | None:
        """`h_T` is the last element, and so is an `h_t` whose t nothing binds any more."""
        read = element_read(term)
        place = read and self._place(*read)
        if not read or not place:
            return None
        family = self.families[read[0]]
        stale = self.letter in place.names and self.letter not in bound
        unbounded = self.loop.last is None and bool(place.names) and self._is_fixed(place)
        if place in map(self._first_place, family.held):
            return self._fixed_element(term, bound)
        if stale or unbounded or place == self._last_place(family):
            return self._element(family, self._final(family), read[1], term.span)
        return None
