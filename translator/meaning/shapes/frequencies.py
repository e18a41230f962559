r"""A free index that reads nothing and has no end, such as a frequency, runs as far as a sum does.

Y_{kl} = \sum_{m,n} x_{mn} e^{-2 \pi i (km/M + ln/N)}   ->   k runs as m does, and l as n
"""

from __future__ import annotations

from translator.meaning.choices.questions import Choices
from translator.meaning.shapes.layout import RANGE_OF
from translator.meaning.shapes.ranges import Ranges
from translator.meaning.vocabulary.definitions import Assignment
from translator.meaning.vocabulary.terms import (
    Divide,
    Fold,
    Index,
    Ref,
    Term,
    applies,
    free_indices,
    refs_in,
    walk,
)


def pair_lone_indices(assignment: Assignment, ranges: Ranges, choices: Choices) -> None:
    lone = [i for i in assignment.indices if not (ranges.of[i].accesses or ranges.of[i].partners or i.high)]
    folds = [term for term in walk(assignment.bodies[0]) if type(term) is Fold] if lone else []
    for index in lone:
        around = [fold for fold in folds if index in free_indices(fold)]
        summed = _partner(index, around)
        if not summed and len(lone) == len(folds) == len(around) == 1:
            summed = folds[0].indices[0]
        if not summed:
            continue
        question, answer = RANGE_OF.about(index.name.python), f"that of {summed.name.python}"
        if any(_is_periodic(term, index, summed) for term in walk(around[0])):
            choices.offer(question, (answer,))
        else:
            choices.assume(question, around[0].span, answer)
        ranges.run_alongside(index, summed)


def _partner(index: Index, folds: list[Fold]) -> Index | None:
    """The summed index that it meets first, inside a sine, a cosine or an exponential."""
    summed = {own for fold in folds for own in fold.indices}
    waves = [term for fold in folds for term in walk(fold.body) if applies(term, "sin", "cos", "exp")]
    used = (set(free_indices(term)) for term in walk(*waves))
    meetings = [indices & summed for indices in used if index in indices and indices & summed]
    fewest = min(meetings, key=len, default=set())
    is_plain = len(fewest) == 1 and all(fewest <= others for others in meetings)
    return fewest.pop() if is_plain else None


def _is_periodic(term: Term, index: Index, summed: Index) -> bool:
    """In a phase that is divided by the length of the sum, further values would only repeat."""
    inside = list(walk(term)) if applies(term, "exp") and summed.high else []
    lengths = {ref.name for ref in refs_in(*summed.bounds)}
    divisors = (part.args[1] for part in inside if type(part) is Divide)
    return (
        any(applies(part, "imaginary") for part in inside)
        and any(type(divisor) is Ref and divisor.name in lengths for divisor in divisors)
        and index in free_indices(term)
    )
