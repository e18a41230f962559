"""The rank constraints as a network for the solver, pruned by cost and by propagation."""

from __future__ import annotations

from collections.abc import Hashable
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

Domains: TypeAlias = dict[int, set[Hashable]]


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
    quick = solve_within(constraints, _QUICK)
    if not isinstance(quick, Solution):
        return solve_within(constraints, _DEAREST)
    return quick if quick.cost <= _QUICK else solve_within(constraints, min(quick.cost, _DEAREST))


def solve_within(constraints: list[Constraint], ceiling: int) -> Solution | Stuck | None:
    """Without the rows that cost more than the ceiling, or that their operands rule out."""
    domains: Domains = {}
    factors: list[Factor] = []
    for constraint in constraints:
        scope, costs = _restricted(constraint, domains, min(ceiling, _DEAREST))
        if not costs:
            return Stuck(constraint, domains)
        domains.update(zip(scope, map(set, zip(*costs, strict=True)), strict=True))
        if scope != (NUMBER,):
            factors.append(_without_numbers(scope, costs))
    return solve(factors)


def _restricted(constraint: Constraint, domains: Domains, ceiling: int) -> Factor:
    scope, costs = constraint.scope, constraint.rule.costs
    rows = [row for row, price in costs.items() if price <= ceiling]
    for place, variable in enumerate(scope):
        if (domain := domains.get(variable)) is not None:
            rows = [row for row in rows if row[place] in domain]
    if len(set(scope)) == len(scope):
        return scope, {row: costs[row] for row in rows}
    # A variable that stands twice, as in x x, has one kind.
    firsts = tuple(map(scope.index, scope))
    distinct = list(dict.fromkeys(firsts))
    consistent = (row for row in rows if row == tuple(row[n] for n in firsts))
    return tuple(scope[n] for n in distinct), {
        tuple(row[n] for n in distinct): costs[row] for row in consistent
    }


def _without_numbers(scope: tuple[int, ...], costs: Costs) -> Factor:
    """The variable of the sure scalars would otherwise tie the whole formula together."""
    if NUMBER not in scope:
        return scope, costs
    place = scope.index(NUMBER)
    return scope[:place] + scope[place + 1 :], {row[:place] + row[place + 1 :]: c for row, c in costs.items()}
