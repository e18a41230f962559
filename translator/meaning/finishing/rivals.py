"""The runners-up of the rank solver, which become assumptions or further attempts."""

from __future__ import annotations

from collections.abc import Hashable
from typing import cast

from translator.meaning.finishing.roles import Usage
from translator.meaning.ranking import rules
from translator.meaning.ranking.network import solve_within
from translator.meaning.ranking.problem import RANK_ANSWERS, RankProblem, rank_question, result_question
from translator.meaning.ranking.solver import Solution
from translator.meaning.vocabulary.conventions import SCALAR_FUNCTIONS
from translator.meaning.vocabulary.kinds import (
    rank_of,
)
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.readings import CAP, CLOSE, UNUSUAL
from translator.meaning.vocabulary.terms import Call


def record_rivals(problem: RankProblem, solution: Solution, usage: Usage | None) -> None:
    """Tell the readings of every runner-up. Without `usage` they are only wanted for another attempt."""
    wider = solve_within(problem, min(solution.cost + (CLOSE if usage else CAP), 2 * CAP))
    if wider is None:
        return
    margins, readings = wider.margins(), problem.readings
    tables = {constraint.term: constraint for constraint in problem.constraints if len(constraint.scope) > 1}
    for choice in problem.choices:
        costs = {cast(str, answer): cost - wider.cost for answer, cost in margins[choice.variable].items()}
        constraint = tables[choice.term]
        cost = constraint.table.get(
            tuple(solution.values.get(variable, 0) for variable in constraint.scope), 0
        )
        answer = cast(str, solution.values[choice.variable])
        operator = getattr(choice.term, "option", "")
        unusual = cost >= UNUSUAL and operator != "@" and (answer != rules.POINTWISE or operator == "times")
        readings.record(
            choice.question,
            costs,
            answer,
            choice.term.span,
            retry=True,
            unusual=unusual,
            advice=", or give shapes",
        )
    if usage is None:
        return
    for name, variable in problem.symbols.items():
        if name not in problem.defined and not problem.givens.shapes_of(name) and problem.priors[name]:
            kind = solution.values[variable]
            unusual = min(table.get((kind,), 0) for table, _, _ in problem.priors[name]) >= UNUSUAL + 5
            span = problem.priors[name][0][2].span
            costs, answer = _rank_costs(margins[variable], wider.cost), RANK_ANSWERS[rank_of(cast(int, kind))]
            advice = f", or give shapes={{{name.python!r}: ...}}"
            quiet = not _rank_matters(name, usage)
            readings.record(
                rank_question(name),
                costs,
                answer,
                span,
                retry=False,
                unusual=unusual,
                quiet=quiet,
                advice=advice,
            )
    for term in usage.terms:
        if type(term) is Call and term not in problem.pointwise_calls:
            variable = problem.results[term]
            costs, answer = (
                _rank_costs(margins[variable], wider.cost),
                RANK_ANSWERS[rank_of(cast(int, solution.values[variable]))],
            )
            # A result that is taken for a scalar and spread over an array would pass any check as a batch.
            spread = not usage.ranked.terms[term] and usage.spreads(term)
            unusual = (
                spread
                and term.name.letter not in SCALAR_FUNCTIONS
                and not problem.givens.signature_of(term.name)
            )
            costs = {"a vector": CAP} | costs if unusual else costs
            quiet = term not in usage.tight and not spread
            readings.record(
                result_question(term.name),
                costs,
                answer,
                term.span,
                retry=False,
                unusual=unusual,
                quiet=quiet,
            )


def _rank_costs(margins: dict[Hashable, int], best: int) -> dict[str, int]:
    costs: dict[str, int] = {}
    for kind, cost in sorted(margins.items(), key=lambda pair: pair[1]):
        costs.setdefault(RANK_ANSWERS[rank_of(cast(int, kind))], cost - best)
    return costs


def _rank_matters(name: Name, usage: Usage) -> bool:
    """Whether an array of the rival rank would pass the checks, as a batch, and give other numbers."""
    role = usage.role(name, integer=False)
    if role != "data" or usage.is_loose(name, role):
        return False
    return name in usage.folded or (not usage.ranked.symbols[name] and usage.has_arrays)
