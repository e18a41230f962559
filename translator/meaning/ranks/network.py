"""The rank constraints as a network for the solver, pruned by cost and by propagation."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from translator.diagnostics import NOWHERE, Span
from translator.meaning.choices.questions import CAP
from translator.meaning.choices.weights import WEIGHTS
from translator.meaning.ranks.rows import Rule
from translator.meaning.ranks.solver import Costs, Factor, Row, Solution, solve
from translator.meaning.vocabulary.kinds import SCALAR
from translator.meaning.vocabulary.terms import Term

NUMBER = 0  # the variable of everything that is surely a scalar
_QUICK = WEIGHTS["search.quick"]
_DEAREST = 2 * CAP
_MAX_KEPT = 4096

Domain: TypeAlias = frozenset[Hashable]
Domains: TypeAlias = dict[int, Domain]


class Constraint(NamedTuple):
    """`rule` ranges over the operands' kinds, the result's, and the reading if there is a choice.

    `term` and `operands` are blamed if it cannot hold. Its cost falls on the operands, or else on `span`.
    """

    scope: tuple[int, ...]
    rule: Rule
    term: Term | None = None
    operands: tuple[Term, ...] = ()
    span: Span = NOWHERE

    def row(self, solution: Solution) -> Row:
        return tuple([solution.values.get(variable, SCALAR) for variable in self.scope])


class Stuck(NamedTuple):
    """Where propagation failed, and the kinds that were still open."""

    constraint: Constraint
    domains: Domains


def best_solution(constraints: list[Constraint]) -> Solution | Stuck | None:
    if costless := _costless(constraints):
        return costless
    quick = solve_within(constraints, _QUICK)
    if not isinstance(quick, Solution):
        return solve_within(constraints, _DEAREST)
    return quick if quick.cost <= _QUICK else solve_within(constraints, min(quick.cost, _DEAREST))


def _costless(constraints: list[Constraint]) -> Solution | None:
    """Where each rule in turn leaves just one row that is free, there is nothing to search."""
    values: dict[int, Hashable] = {NUMBER: SCALAR}
    for scope, rule, *_ in constraints:
        row = _only_free_row(rule, tuple(map(values.get, scope)))
        values.update(zip(scope, row, strict=False))
        if row != tuple(map(values.get, scope)):  # none, or a variable that stands twice has two values
            return None
    return Solution(0, values, [])


@lru_cache(maxsize=_MAX_KEPT)
def _only_free_row(rule: Rule, known: Row) -> Row:
    free = [row for row, price in rule.costs.items() if price <= 0]
    rows = [row for row in free if all(ours in (None, its) for ours, its in zip(known, row, strict=True))]
    return rows[0] if len(rows) == 1 and not any(map(rule.costs.get, free)) else ()


def solve_within(constraints: list[Constraint], ceiling: int) -> Solution | Stuck | None:
    """Without the rows that cost more than the ceiling, or that their operands rule out."""
    ceiling = min(ceiling, _DEAREST)
    domains: Domains = {}
    factors: list[Factor] = []
    for constraint in constraints:
        scope = constraint.scope
        places, costs, left = _restricted(
            constraint.rule,
            ceiling,
            tuple(map(domains.get, scope)),
            tuple(map(scope.index, scope)),
            scope.index(NUMBER) if NUMBER in scope else None,
        )
        if not costs:
            return Stuck(constraint, domains)
        domains.update(zip(scope, left, strict=True))
        if scope != (NUMBER,):
            factors.append((tuple([scope[place] for place in places]), costs))
    return solve(factors)


@lru_cache(maxsize=_MAX_KEPT)
def _restricted(
    rule: Rule, ceiling: int, domains: tuple[Domain | None, ...], firsts: tuple[int, ...], number: int | None
) -> tuple[list[int], Costs, list[Domain]]:
    """The places that the solver needs, the costs over them, and what is left of each domain.

    `firsts` has the first place of each variable: one that stands twice, as in x x, has one kind.
    The place `number` goes, since the variable of the sure scalars would tie the whole formula together.
    """
    rows = [row for row, price in rule.costs.items() if price <= ceiling]
    for place, (domain, first) in enumerate(zip(domains, firsts, strict=True)):
        if first != place:
            rows = [row for row in rows if row[place] == row[first]]
        elif domain is not None:
            rows = [row for row in rows if row[place] in domain]
    places = [place for place in dict.fromkeys(firsts) if place != number]
    costs = {tuple([row[place] for place in places]): rule.costs[row] for row in rows}
    return places, costs, list(map(frozenset, zip(*rows, strict=True)))
