"""The runners-up of the rank solver, as doubts like any other."""

from __future__ import annotations

from collections.abc import Hashable
from typing import cast

from translator.diagnostics import Span
from translator.meaning.choices.questions import Doubt, Question
from translator.meaning.choices.weights import WEIGHTS
from translator.meaning.ranks.network import NUMBER, solve_within
from translator.meaning.ranks.problem import RANK, RESULT_RANK, RankProblem
from translator.meaning.ranks.rows import POINTWISE
from translator.meaning.ranks.solver import Solution
from translator.meaning.vocabulary.kinds import RANK_NAMES, rank_of
from translator.meaning.vocabulary.terms import FunctionCall, Product, Term, Times


def record_rivals(problem: RankProblem, solution: Solution, within: int) -> None:
    """Price every other reading of an operator, and every other rank, that costs at most so much more."""
    wider = solve_within(problem.constraints, solution.cost + within)
    if not isinstance(wider, Solution):
        return
    margins, choices = wider.margins(), problem.choices
    for question, term, constraint in problem.open_readings:
        row = constraint.row(solution)
        costs = {cast(str, answer): price for answer, price in margins[constraint.scope[-1]].items()}
        answer = cast(str, row[-1])
        oddness = constraint.rule.costs.get(row, 0) if _can_be_odd(term, answer) else 0
        choices.record(Doubt(question, term.span, answer, costs, {}, oddness))

    def record(question: Question, span: Span, variable: int, oddness: int = 0, so: str = "") -> None:
        costs: dict[str, int] = {}
        for kind, price in sorted(margins[variable].items(), key=lambda pair: pair[1]):
            costs.setdefault(_rank_name(kind), price)
        choices.record(Doubt(question, span, _rank_name(solution.values[variable]), costs, {}, oddness, so))

    for name, variable in problem.symbols.items():
        priors = problem.priors[name]
        if priors and name not in problem.defined and not problem.givens.shapes_of(name):
            price = min(priced.costs.get((solution.values[variable],), 0) for priced, _, _ in priors)
            _, indices, use = priors[0]
            left = rank_of(cast(int, solution.values[variable])) - indices
            so = f"{problem.quote(use.span)} is {RANK_NAMES[left]}" if indices and problem.carries else ""
            record(RANK.about(name.python), use.span, variable, price - WEIGHTS["search.face_leeway"], so)
    for call, variable in problem.results.items():
        if type(call) is FunctionCall and variable != NUMBER:
            record(RESULT_RANK.about(call.name.python), call.span, variable)


def _can_be_odd(term: Term, answer: str) -> bool:
    """A dear row that only scales, or whose sign leaves no choice, is still the plain reading."""
    written = term.sign if type(term) is Product else Times.NONE
    return written is Times.CROSS or (written is not Times.AT and answer != POINTWISE)


def _rank_name(kind: Hashable) -> str:
    return RANK_NAMES[rank_of(cast(int, kind))]
