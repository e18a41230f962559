"""The rank constraints as a network for the solver, pruned by cost and by propagation."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from translator.meaning.ranking.solver import Factor, Solution, Table, solve
from translator.meaning.vocabulary.readings import CAP
from translator.meaning.vocabulary.terms import (
    Term,
)

if TYPE_CHECKING:
    from translator.meaning.ranking.problem import RankProblem

_QUICK = 30  # most formulas are settled by the rows that cost no more than this


NUMBER = 0  # the variable of everything that is surely a scalar


def _factors(problem: RankProblem, ceiling: int) -> list[Factor] | None:
    """The constraints without their dear rows, and without those that their operands rule out."""
    domains: dict[int, set[Hashable]] = {}
    factors: list[Factor] = []
    for constraint in problem.constraints:
        known = [domains.get(variable) for variable in constraint.scope]
        scope, table, found = _restricted(constraint.scope, constraint.table, known, ceiling)
        if not table:
            problem.stuck = (constraint, domains)
            return None
        domains.update(zip(scope, found, strict=True))
        factors.append(_without_numbers(scope, table))
    return [factor for factor in factors if factor[0]]


def best_solution(problem: RankProblem) -> Solution | None:
    quick = _factors(problem, _QUICK)
    solution = None if quick is None else solve(quick)
    if solution and solution.cost <= _QUICK:
        return solution
    problem.stuck = None
    return solve_within(problem, min(solution.cost, 2 * CAP) if solution else 2 * CAP)


def solve_within(problem: RankProblem, ceiling: int) -> Solution | None:
    factors = _factors(problem, ceiling)
    return None if factors is None else solve(factors)


class Constraint(NamedTuple):
    """`table` ranges over the operands' kinds, the result's, and the reading if there is a choice."""

    scope: tuple[int, ...]
    table: Table
    term: Term | None = None
    operands: tuple[Term, ...] = ()


def _restricted(
    scope: tuple[int, ...], table: Table, known: list[set[Hashable] | None], ceiling: int
) -> tuple[tuple[int, ...], Table, list[set[Hashable]]]:
    firsts = tuple(map(scope.index, scope))
    distinct = [number for number, first in enumerate(firsts) if first == number]
    checks = [(number, domain) for number, domain in enumerate(known) if domain is not None]
    rows = [row for row, cost in table.items() if cost <= ceiling]
    for number, domain in checks:
        rows = [row for row in rows if row[number] in domain]
    if len(distinct) < len(scope):
        kept = {
            tuple(row[n] for n in distinct): table[row]
            for row in rows
            if row == tuple(row[n] for n in firsts)
        }
    else:
        kept = {row: table[row] for row in rows}
    return tuple(scope[n] for n in distinct), kept, [set(column) for column in zip(*kept, strict=True)]


def _without_numbers(scope: tuple[int, ...], table: Table) -> Factor:
    """The variable of the sure scalars would otherwise tie the whole formula together."""
    if NUMBER not in scope:
        return scope, table
    place = scope.index(NUMBER)
    return scope[:place] + scope[place + 1 :], {
        row[:place] + row[place + 1 :]: cost for row, cost in table.items()
    }
