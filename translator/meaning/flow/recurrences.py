r"""A formula's recurrences as loops. Definitions that need each other across steps share one.

h_t = f(h_{t-1}, u_t),  u_t = W x_t,  y_t = C h_t,  h_0 = 0

->   h_0 = 0;  u[t] = W x[t], for every t at once;  for t: h[t] = f(h[t-1], u[t]);  y[t] = C h[t]
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import cast

from translator.diagnostics import Span, error
from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS
from translator.meaning.flow.ordering import Element, element_defined, elements_read, in_order
from translator.meaning.flow.places import as_term, at_bound, axis_of, element_read, place_of, summed_reads
from translator.meaning.flow.steps import Action, Repetition, fixing, rewritten, substituting, terms_in
from translator.meaning.shapes.linear import is_negative
from translator.meaning.terms.ordering import check_single, cycle_error
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.habits import is_capital
from translator.meaning.vocabulary.names import COUNTER, LAST_STEP, STEPS, Name
from translator.meaning.vocabulary.notation import COMPARISONS
from translator.meaning.vocabulary.polynomials import ONE, ZERO, Poly
from translator.meaning.vocabulary.terms import (
    Add,
    Fold,
    Folding,
    Index,
    Indexing,
    Num,
    Ref,
    Subscript,
    Term,
    applies,
    apply,
    number_of,
    parts,
    walk,
)


class Recurrences:
    """`actions` is the program, and `results` are the names that it returns by default."""

    def __init__(self, definitions: list[Definition], letter: Name, span: Index, choices: Choices) -> None:
        """`span` has the bounds that the text gives the letter."""
        self.letter, self.range, self.choices = letter, span, choices
        self.places = {d: element_defined(d, letter)[1] for d in definitions}
        self.reads = {d: elements_read(d, letter) for d in definitions}
        self.by_name: dict[Name, list[Definition]] = defaultdict(list)
        for definition in definitions:
            self.by_name[definition.name].append(definition)
        self.stepped = {d.name: d for d in definitions if self.places[d]}
        self._check_single()
        self.starts = [d for d in definitions if d.name in self.stepped and not self.places[d]]
        self.states: list[Name] = []
        self.actions = [action for group in self._groups(definitions) for action in self._actions(group)]
        used = {name for d in definitions for name, _ in self.reads[d] if d.name != name or d in self.starts}
        used |= set(self.states)
        unused = [d.name for d in definitions if d.name not in used and not (d.alias or d.borrowed)]
        self.results = list(dict.fromkeys(unused)) or self.states

    def _check_single(self) -> None:
        for alike in self.by_name.values():
            stepped = [d for d in alike if self.places[d]]
            check_single([replace(d, positions=()) for d in stepped or alike if not d.assigns])

    def _lag(self, read: Element) -> Poly | None:
        """How far behind its definition an element of a sequence is read."""
        name, place = read
        defined = self.places[self.stepped[name]] if name in self.stepped else None
        return defined - place if defined and place else None

    def _needs(self, user: Definition) -> list[Definition]:
        if user in self.starts:  # `X^{(0)} = X` reads the input
            return [
                d
                for name, _ in self.reads[user]
                for d in self.by_name[name]
                if d.name != user.name and not self.places[d]
            ]
        return [
            d
            for name, _ in sorted(self.reads[user], key=lambda read: read[0])
            for d in self.by_name.get(name, ())
        ]

    def _groups(self, definitions: list[Definition]) -> list[list[Definition]]:
        """In an order in which they can be computed."""
        needs = {definition: self._needs(definition) for definition in definitions}
        reach = {definition: _reached(definition, needs) for definition in definitions}
        for user in definitions:  # one that reads the step before needs the start, and so joins the loop
            for read in self.reads[user]:
                lag = self._lag(read)
                if (
                    self.places[user]
                    and lag
                    and lag.terms
                    and (state := self.stepped[read[0]]) in reach[state]
                ):
                    needs[state] = [*needs[state], user]
        reach = {definition: _reached(definition, needs) for definition in definitions}
        for source in self._lengthless(definitions):  # its length is that of the loop, so it joins it too
            states = [d for d in definitions if d in reach[d] and source in reach[d]]
            needs[source] = [*needs[source], *states[:1]]
        reach = {definition: _reached(definition, needs) for definition in definitions}
        groups = {
            d: tuple(e for e in definitions if e is d or (e in reach[d] and d in reach[e]))
            for d in definitions
        }
        ordered = sorted(definitions, key=lambda definition: len(reach[definition] | {definition}))
        return [list(group) for group in dict.fromkeys(groups[definition] for definition in ordered)]

    def _lengthless(self, definitions: list[Definition]) -> list[Definition]:
        """Sequences that come from no array, such as draws, and are only read at their own step."""
        lagging = {read[0] for reads in self.reads.values() for read in reads if self._lag(read) != ZERO}
        found: dict[Name, Definition] = {}
        for d in definitions:
            sequences = {name for name, place in self.reads[d] if place}
            if self.places[d] and d.name not in lagging and sequences <= found.keys():
                found[d.name] = d
        return list(found.values())

    def _actions(self, group: list[Definition]) -> list[Action]:
        names = {definition.name for definition in group}
        lagging = [
            read
            for d in group
            for read in self.reads[d]
            if read[0] in names and (lag := self._lag(read)) and lag.terms
        ]
        wholes = [d for d in group if not self.places[d]]
        if lagging and wholes and not any(d.assigns or (d.name, None) in self.reads[d] for d in group):
            raise cycle_error(group)
        if not lagging or wholes:
            return [self._centred(self._padded(d, set(), False)) for d in in_order(group, None)]
        signs = {self._is_ahead(read) for read in lagging}
        if len(signs) > 1:
            message = "these steps need both earlier and later ones, so they are equations to solve"
            raise error("not-a-computation", message, group[0].span)
        backwards = signs.pop()
        self.states += [d.name for d in group if any(name == d.name for name, _ in lagging)]
        body: list[Action] = [self._padded(d, names, backwards) for d in in_order(group, self.letter)]
        span = reduce(Span.to, (definition.span for definition in group))
        return [
            self._bounded(
                Repetition(span, fixing(self.letter, body), self.letter, backwards=backwards), group
            )
        ]

    def _centred(self, definition: Definition) -> Definition:
        """`y_{t+1} = f(h_t)` becomes `y_t = f(h_{t-1})`, which defines a whole array."""
        letter, span = self.letter, definition.span
        _, place = element_defined(definition, letter)
        shift = (place - Poly.of(letter)).constant if place else None
        if not shift:
            return definition
        earlier = substituting({letter: as_term(Poly.of(letter) - shift, span)})
        axis, positions = axis_of(definition.positions, letter), enumerate(definition.positions)

        def later(end: Term | None) -> Term | None:
            return end and Add(span, (end, Num(span, int(shift))))

        return replace(
            definition,
            body=rewritten(definition.body, earlier),
            positions=tuple(Ref(span, letter) if n == axis else position for n, position in positions),
            ranges=tuple(
                replace(index, low=later(index.low), high=later(index.high))
                if index.name == letter
                else index
                for index in definition.ranges
            ),
        )

    def _is_ahead(self, read: Element) -> bool:
        lag = self._lag(read)
        return lag is not None and is_negative(lag)

    def _inputs_read(self, group: list[Definition]) -> list[Poly]:
        names = {definition.name for definition in group}
        return [place for d in group for name, place in self.reads[d] if place and name not in names]

    def _bounded(self, loop: Repetition, group: list[Definition]) -> Repetition:
        """By the range in the text; else by the starts, the last step that is read, and the sequences."""
        low, high = (end and place_of(end) for end in (self.range.low, self.range.high))
        if low and (is_negative(high - low) if high else loop.backwards and low.names):
            low, high = high, low
        starts = [d for d in self.starts if d.name in {member.name for member in group}]
        high = high or (None if starts and loop.backwards else self._last_named(group))
        begun = [self._letter_at(d.name, d.positions) for d in starts]
        given = filter(None, map(element_read, walk(*(d.body for d in starts))))  # the x_0 of x_{-1} = x_0
        begun += [self._letter_at(*read) for read in given if read[0] in {d.name for d in starts}]
        lead = next(self.places[d] or ZERO for d in group if d.name in self.states).offset
        read = self._inputs_read(group)
        if loop.backwards:
            latest = min(filter(None, begun), key=lambda place: place.offset, default=None)
            loop.first = high or (latest - 1 if latest else Poly.of(LAST_STEP))
            own_start = any(number_of(start.body) != 0 for start in starts)
            ahead = bool(read) and all(place.offset > 0 for place in read)
            low = low or Poly.of(0 if ahead and not own_start else 1)
            high, loop.last = high or (loop.first if own_start or not read else None), low
        else:
            latest = max(filter(None, begun), key=lambda place: place.offset, default=None)
            bracketed = any(
                getattr(term, "style", None) is Indexing.FROM_ZERO for term in terms_in(loop.body)
            )
            loop.first = low = low or (latest + 1 if latest else (ZERO if bracketed else ONE - lead))
            loop.last = high = high or self._last_read(group)
            high = high or (None if read else low + Poly.of(STEPS) - 1)
        loop.low, loop.high = as_term(low, loop.span), as_term(high, loop.span) if high else None
        return loop

    def _letter_at(self, name: Name, positions: tuple[Term, ...]) -> Poly | None:
        """The value of the letter at which the step would define this element."""
        step = self.stepped[name]
        axis = axis_of(step.positions, self.letter) or 0
        place = place_of(positions[axis]) if len(positions) > axis else None
        return place and place - (self.places[step] or ZERO).offset

    def _last_read(self, group: list[Definition]) -> Poly | None:
        """`y = h^{(L)}` says that the last step is L."""
        names = {definition.name for definition in group}
        reads = (read for d in self.places for term in walk(d.body) if (read := element_read(term)))
        ends = [self._letter_at(*read) for read in reads if read[0] in names]
        for name, positions, index in summed_reads(walk(*(d.body for d in self.places if d not in group))):
            if name in names and not self._inputs_read(group):
                ends.append(at_bound(self._letter_at(name, positions), index.name, index.high))
        return next((end for end in ends if end and end.names and all(map(is_capital, end.names))), None)

    def _last_named(self, group: list[Definition]) -> Poly | None:
        """A step that reads `r_T` or asks whether t < T says that the last step is T."""
        last = Name(self.letter.base.upper())
        uses = (term for d in group for term in walk(d.body) if type(term) is Subscript or _compares(term))
        named = any(type(part) is Ref and part.name == last for term in uses for part in parts(term)[1:])
        return Poly.of(last) if named and last.base in LETTERS.last_step else None

    def _padded(self, definition: Definition, states: set[Name], backwards: bool) -> Definition:
        """A sequence that is read both at this step and before it is zero before its start."""
        letter, place = self.letter, self.places[definition]
        started = {name for start in self.starts for name, _ in self.reads[start]}
        if not place or backwards:
            return definition

        def change(term: Term, bound: frozenset[Name]) -> Term | None:
            read = element_read(term)
            axis = read and axis_of(read[1], letter)
            if not read or axis is None or letter in bound:
                return None
            lag = Poly.of(letter) - (place_of(read[1][axis]) or ZERO)
            if read[0] in states and lag.name and lag.name not in bound:
                return _through_a_window(cast(Subscript, term), axis, letter, lag.name)
            if read[0] in states | started:
                return None
            now = any((read[0], Poly.of(letter)) in reads for reads in self.reads.values())
            if not lag.terms or is_negative(lag) or not (lag.names or now or read[0] in self.stepped):
                return None
            self.choices.assume(BEFORE_START.about(read[0].python), term.span, "zero")
            return replace(cast(Subscript, term), style=Indexing.PADDED)

        return replace(definition, body=rewritten(definition.body, change))


BEFORE_START = Topic("{} before its start", Effect.NUMBERS)


def _through_a_window(read: Subscript, axis: int, letter: Name, lag: Name) -> Term:
    """`s_{t-m}` as a sum over the last m steps that picks the oldest, so that a loop keeps just those."""
    span, back = read.span, Name(COUNTER, detail=lag.python)
    positions = list(read.args[1:])
    positions[axis] = as_term(Poly.of(letter) - Poly.of(back), span)
    index, oldest = (
        Index(span, back, Num(span, 1), Ref(span, lag)),
        apply(span, "eq", Ref(span, back), Ref(span, lag)),
    )
    return Fold(span, Folding.SUM, (index,), (oldest,), replace(read, args=(read.args[0], *positions)))


def _compares(term: Term) -> bool:
    return applies(term, *COMPARISONS.values())


def _reached(start: Definition, needs: Mapping[Definition, list[Definition]]) -> set[Definition]:
    found: set[Definition] = set()
    pending = list(needs[start])
    while pending:
        if (definition := pending.pop()) not in found:
            found.add(definition)
            pending += needs[definition]
    return found
