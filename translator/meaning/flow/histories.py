r"""What a step reads of all the earlier ones is kept in a variable, so that the loop has no past.

for t: s = Σ_{i=1}^t g[i]²         ->   sum_1 = 0;  for t: sum_1 = sum_1 + g[t]²;  s = sum_1
for t: v = g[t] - g[t-1]           ->   for t: g[t] = g_new[t];  v = g[t] - g[t-1]
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from translator.meaning.choices.weights import LETTERS
from translator.meaning.flow.places import as_term, element_read, place_of, value_of
from translator.meaning.flow.steps import (
    Action,
    Repetition,
    assign,
    changed,
    definitions_in,
    rewritten,
    substituting,
    terms_in,
)
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.polynomials import Poly
from translator.meaning.vocabulary.surface import Kind
from translator.meaning.vocabulary.terms import (
    Add,
    Fold,
    Folding,
    FunctionCall,
    Num,
    Product,
    Ref,
    Subscript,
    Term,
    Times,
    applies,
    apply,
    parts,
    refs_in,
)

_NEUTRAL = {Folding.SUM: 0, Folding.PRODUCT: 1, Folding.MAX: -math.inf, Folding.MIN: math.inf}


def with_running_totals(actions: list[Action]) -> list[Action]:
    done: list[Action] = []
    numbers = count(1)
    for action in actions:
        if type(action) is Repetition and action.letter and action.first and not action.backwards:
            totals = _Totals(action, action.letter, action.first, numbers)
            action = replace(action, body=[new for step in action.body for new in totals.step(step)])
            done += totals.starts
        done.append(action)
    return done


class _Totals:
    def __init__(self, loop: Repetition, letter: Name, first: Poly, numbers: Iterator[int]) -> None:
        self._letter, self._first, self._numbers = letter, first, numbers
        definitions = definitions_in(loop.body)
        times = Counter(definition.name for definition in definitions)
        # An element that is assigned once keeps its value, but any other variable does not.
        self._changing = {d.name for d in definitions if times[d.name] > 1 or not d.positions} | {letter}
        self.starts: list[Action] = []

    def step(self, action: Action) -> list[Action]:
        if type(action) is not Definition or action.is_function:
            return [action]
        updates: list[Action] = []

        def change(term: Term, bound: frozenset[Name]) -> Term | None:
            return None if bound or type(term) is not Fold else self._total(term, action, updates)

        body = rewritten(action.body, change)
        return [*updates, replace(action, body=body)] if updates else [action]

    def _total(self, fold: Fold, owner: Definition, updates: list[Action]) -> Term | None:
        span, index = fold.span, fold.indices[0]
        last, read = self._last(fold), {ref.name for ref in refs_in(fold.body)}
        if len(fold.indices) > 1 or fold.reduction not in _NEUTRAL or not last or read & self._changing:
            return None
        begin = self._first + last.offset  # the first position that a step adds
        low = value_of(index.low) if index.low else begin
        earlier = low and (begin - low).constant
        if (
            earlier is None
            or earlier not in (0, 1)
            or (fold.reduction is Folding.PRODUCT and _is_array(read))
        ):
            return None

        def term_at(place: Poly) -> Term:
            return rewritten(fold.body, substituting({index.name: as_term(place, span)}))

        ranges = tuple(own for own in owner.ranges if own.name in read)
        if ranges and earlier:
            return None
        name = Name(f"running_{fold.reduction.value}", detail=str(next(self._numbers)))
        positions = tuple(Ref(span, own.name) for own in ranges)
        total = Subscript(span, (Ref(span, name), *positions)) if ranges else Ref(span, name)
        self.starts.append(
            assign(name, term_at(begin - 1) if earlier else Num(span, _NEUTRAL[fold.reduction]))
        )
        updates.append(
            Definition(span, name, _combined(fold, total, term_at(last)), positions, ranges=ranges)
        )
        return total

    def _last(self, fold: Fold) -> Poly | None:
        """Its upper end, if that is this step or a fixed way from it."""
        index, end = fold.indices[0], fold.indices[0].high
        place = value_of(end) if end and not fold.conditions else None
        if not end and len(fold.conditions) == 1 and applies(test := fold.conditions[0], "le", "lt"):
            left, right = map(value_of, parts(test))
            place = right - applies(test, "lt") if right and left == Poly.of(index.name) else None
        return place if place and (place - Poly.of(self._letter)).constant is not None else None


def _is_array(names: set[Name]) -> bool:
    """The order of its factors may matter."""
    return any(name.font or name.base.isupper() for name in names)


def _combined(fold: Fold, total: Term, new: Term) -> Term:
    if fold.reduction is Folding.SUM:
        return Add(fold.span, (total, new))
    if fold.reduction is Folding.PRODUCT:
        return Product(fold.span, (total, new), Times.POINTWISE)
    return apply(fold.span, "maximum" if fold.reduction is Folding.MAX else "minimum", total, new)


def with_gradient_states(actions: list[Action]) -> list[Action]:
    """For an optimizer, which is given one gradient at a time."""
    done: list[Action] = []
    for action in actions:
        if type(action) is Repetition:
            done = [*_with_first_gradient(done, action), _with_gradient_state(action)]
        else:
            done.append(action)
    return done


def _with_first_gradient(before: list[Action], loop: Repetition) -> list[Action]:
    """A start may read `g_0`, though only the first step says what that is."""
    if not loop.letter or not loop.first:
        return before
    at_first = substituting({loop.letter: as_term(loop.first, loop.span)})
    firsts = {
        (step.name, place_of(rewritten(step.positions[0], at_first))): rewritten(step.body, at_first)
        for step in loop.body
        if type(step) is Definition and len(step.positions) == 1
        if type(step.body) is FunctionCall and step.body.name.kind is Kind.DERIVATIVE
    }

    def change(term: Term, _: frozenset[Name]) -> Term | None:
        read = element_read(term)
        return firsts.get((read[0], place_of(read[1][0]))) if read and len(read[1]) == 1 else None

    return changed(before, change)


def _with_gradient_state(loop: Repetition) -> Repetition:
    assigned = {definition.name for definition in definitions_in(loop.body)}
    reads = (read for term in terms_in(loop.body) if (read := element_read(term)))
    places = {
        (name, place)
        for name, positions in reads
        if name.base in LETTERS.gradient and name not in assigned
        if (place := place_of(positions[0])) and loop.letter in place.names
    }
    if len(places) < 2 or len({name for name, _ in places}) > 1:
        return loop
    name, latest = max(places, key=lambda read: read[1].offset)
    position = as_term(latest, loop.span)
    given = Subscript(loop.span, (Ref(loop.span, name._replace(sup="new")), position))
    return replace(loop, body=[Definition(loop.span, name, given, (position,)), *loop.body])
