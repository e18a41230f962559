r"""Best-first search over whole readings, whose cost is that of their answers plus that of their ranks.

    y = x^T, x \in \mathbb{R}   ->   a transpose: 0 + 60 for a transposed scalar;  a power: 35 + 0

The cheapest answers are tried first. Another is tried only if that reading fails, or if it costs less than
the strain that it could take off the ranks around it. So most texts are read once.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar

from translator.diagnostics import Diagnostic, Span, TranslationError
from translator.meaning.choices.questions import CAP, Answers, Choices, Effect
from translator.meaning.choices.weights import WEIGHTS

# Errors that other answers may get past: those of shapes and keys, and refusals. Any other is the text's own.
_MISFITS = ("shape-mismatch", "unknown-size", "unknown-key")
_REFUSALS = ("not-supported", "cycle", "redefinition")
_NO_COMPUTATION = "not-a-computation"  # which only another member of a chain can mend
_MENDABLE = (*_MISFITS, *_REFUSALS, _NO_COMPUTATION)
_REPAIR = WEIGHTS["search.repair"]
_DISTANT = WEIGHTS["search.distant"]
_OVERRULE = WEIGHTS["search.overrule"]


class Reading(Protocol):
    """One pass over the text under one set of answers."""

    choices: Choices
    failure: TranslationError | None

    @property
    def cost(self) -> int: ...

    @property
    def is_at_fault(self) -> bool:
        """Whether its failure lies in its own text, rather than in what a document lent it."""

    def strain(self, spans: list[Span]) -> int:
        """The part of the cost that falls on the symbols written there."""

    def price_rank_rivals(self) -> None:
        """Add the rank solver's runners-up to the choices."""


AnyReading = TypeVar("AnyReading", bound=Reading)


def search(read: Callable[[Answers], AnyReading], budget: int) -> tuple[AnyReading, AnyReading]:
    """The first reading tried and the best, which is the first if all fail.

    `budget` counts the further ones.
    """
    first = best = reading = read({})
    queue: list[tuple[int, list[tuple[str, str]]]] = []
    seen: set[tuple[tuple[str, str], ...]] = set()
    failures: set[Diagnostic] = set()
    for _ in range(budget):
        for bound, forced in _neighbours(reading, failures):
            if tuple(forced) not in seen:
                seen.add(tuple(forced))
                heapq.heappush(queue, (bound, forced))
        if not queue or (not best.failure and queue[0][0] + _OVERRULE >= best.cost):
            break
        reading = read(dict(heapq.heappop(queue)[1]))
        if not reading.failure and (best.failure or reading.cost + _OVERRULE < best.cost):
            best = reading
    return first, best


def _neighbours(reading: Reading, failures: set[Diagnostic]) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """Each change of one answer, with the least that its reading can cost."""
    choices, failure = reading.choices, reading.failure.diagnostic if reading.failure else None
    if failure:
        # An error that was met before has nothing to do with the last change.
        if failure in failures or failure.code not in _MENDABLE or not reading.is_at_fault:
            return
        failures.add(failure)
        if failure.code in _MISFITS:
            reading.price_rank_rivals()
    spent = choices.cost(choices.forced)
    for question, doubts in choices.doubts.items():
        changes_terms = question.topic.effect is Effect.TERMS
        if choices.settled(question) or not (failure or changes_terms):
            continue
        if failure and failure.code == _NO_COMPUTATION and question.topic.effect is not Effect.INPUTS:
            continue
        allowance = _allowance(failure, changes_terms) - spent
        rivals = [
            (answer, margin) for answer, margin in choices.rivals(question).items() if margin <= allowance
        ]
        if not rivals:
            continue
        spans = [doubt.span for doubt in doubts]
        bound = reading.cost - (reading.strain(spans) if changes_terms else 0)
        if failure and not any(span.start < failure.end and failure.start < span.end for span in spans):
            bound += _DISTANT
        for answer, margin in rivals:
            yield bound + max(margin, 1), sorted([*choices.forced.items(), (str(question), answer)])


def _allowance(failure: Diagnostic | None, changes_terms: bool) -> int:
    """Nearly any text has some reading that works, so only a key or a declaration justifies a dear one."""
    if failure is None or failure.code == "unknown-key" or failure._notes:
        return CAP
    return _REPAIR if changes_terms or failure.code in _REFUSALS else CAP


def is_strained(reading: Reading) -> bool:
    """Whether some other answer could make a reading that works cheaper."""
    return any(bound + _OVERRULE < reading.cost for bound, _ in _neighbours(reading, set()))
