"""The solver's values as ranks and readings, and where their cost falls."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple, cast

from translator.diagnostics import Span
from translator.meaning.choices.weights import FREE, Features
from translator.meaning.ranks.problem import RANK, RESULT_RANK, RankProblem
from translator.meaning.ranks.rows import POINTWISE
from translator.meaning.ranks.solver import Solution
from translator.meaning.vocabulary.definitions import Assignment, all_body_terms
from translator.meaning.vocabulary.habits import is_constant
from translator.meaning.vocabulary.kinds import MATRIX, SCALAR
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import (
    Add,
    Bars,
    Divide,
    Elementwise,
    FunctionCall,
    Neg,
    Num,
    Power,
    Product,
    Ref,
    Term,
    Var,
    parts,
    refs_in,
)


@dataclass(frozen=True)
class Ranked:
    """Kinds, and the reading of each operator."""

    terms: dict[Term, int]
    symbols: dict[Name, int]
    readings: dict[Term, str]
    pointwise_calls: set[Term]
    gradient_calls: set[Term]
    tokens: set[Term]

    def is_pointwise(self, term: Term) -> bool:
        if type(term) is FunctionCall:
            return not any(self.terms[part] for part in (term, *term.args))
        if isinstance(term, (Product, Power, Bars)):
            return self.readings.get(term, POINTWISE) == POINTWISE
        return isinstance(term, (Num, Ref, Var, Add, Neg, Divide, Elementwise))


def ranked_by(problem: RankProblem, solution: Solution) -> Ranked:
    values = cast(dict[int, int], solution.values)
    readings = {c.term: cast(str, solution.values[c.constraint.scope[-1]]) for c in problem.open_readings}
    return Ranked(
        {term: values.get(variable, SCALAR) for term, variable in problem.variables.items()},
        {name: values.get(variable, SCALAR) for name, variable in problem.symbols.items()},
        problem.only_reading | readings,
        problem.pointwise_calls,
        problem.gradient_calls,
        problem.tokens,
    )


def with_open_results(ranked: Ranked, problem: RankProblem, assignments: list[Assignment]) -> Ranked:
    """Where supplied functions' results only meet each other and constants, they may have any shape."""
    outside: list[Term] = []
    pending = [body for assignment in assignments for body in assignment.bodies]
    while pending:
        outside.append(term := pending.pop())
        pending += () if type(term) is FunctionCall else parts(term)
    calls = [term for term in outside if type(term) is FunctionCall]
    stated = any(
        problem.givens.signature_of(c.name) or problem.choices.settled(RESULT_RANK.about(c.name.python))
        for c in calls
    )
    inner = {ref.name for ref in refs_in(*calls)} & problem.defined
    if (
        not calls
        or stated
        or inner
        or any(a.indices or problem.givens.shapes_of(a.name) for a in assignments)
    ):
        return ranked
    others = [term for term in outside if type(term) is not FunctionCall]
    inputs = {term.name for term in others if type(term) is Ref} - problem.defined
    if not all(map(ranked.is_pointwise, others)) or any(
        ranked.symbols[n] or not is_constant(n) for n in inputs
    ):
        return ranked
    return replace(
        ranked,
        terms=ranked.terms | dict.fromkeys(outside, SCALAR),
        symbols=ranked.symbols | dict.fromkeys(problem.defined, SCALAR),
        pointwise_calls=ranked.pointwise_calls.difference(calls),
    )


def without_needless_ranks(ranked: Ranked, problem: RankProblem, assignments: list[Assignment]) -> Ranked:
    """Where all is element by element, a plain capital is no reason to insist on a matrix."""
    arrays = [name for name, kind in ranked.symbols.items() if kind and name not in problem.defined]
    if not arrays or any(name.font or ranked.symbols[name] != MATRIX for name in arrays):
        return ranked
    asked = any(problem.choices.settled(RANK.about(name.python)) for name in arrays)
    stated = (given for name in ranked.symbols for given in problem.givens.shapes_of(name))
    if (
        asked
        or any(given.shape or not given.origin for given in stated)
        or any(a.indices for a in assignments)
    ):
        return ranked
    terms = all_body_terms(assignments)
    if not all(type(term) is FunctionCall or ranked.is_pointwise(term) for term in terms):
        return ranked
    return replace(
        ranked, terms=dict.fromkeys(ranked.terms, SCALAR), symbols=dict.fromkeys(ranked.symbols, SCALAR)
    )


class Charge(NamedTuple):
    """A cost in a solution, and the places that it falls on."""

    cost: int
    features: Features
    spans: list[Span]


def charges_in(problem: RankProblem, solution: Solution) -> Iterator[Charge]:
    for constraint in problem.constraints:
        row = constraint.row(solution)
        price, present = constraint.rule.costs.get(row, 0), constraint.rule.features.get(row, FREE)
        if (price or present) and any(constraint.scope):
            yield Charge(
                price, present, [operand.span for operand in constraint.operands] or [constraint.span]
            )


class Strain:
    """Costs by their place in the text, so that any stretch of it can be totalled quickly."""

    def __init__(self, charges: Iterable[Charge]) -> None:
        placed = sorted((span.start, charge.cost) for charge in charges for span in charge.spans if span.end)
        self._starts = [start for start, _ in placed]
        self._totals = list(accumulate((price for _, price in placed), initial=0))

    def within(self, spans: Iterable[Span]) -> int:
        return sum(self._before(span.end) - self._before(span.start) for span in set(spans))

    def _before(self, position: int) -> int:
        return self._totals[bisect_left(self._starts, position)]
