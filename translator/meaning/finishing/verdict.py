"""The solver's values as ranks and readings."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from translator.meaning.finishing.roles import is_pointwise
from translator.meaning.ranking.answers import Ranked
from translator.meaning.ranking.problem import RankProblem
from translator.meaning.ranking.solver import Solution
from translator.meaning.reading.expansion import Assignment
from translator.meaning.vocabulary.kinds import (
    MATRIX,
)
from translator.meaning.vocabulary.terms import Call, walk


def ranked_by(problem: RankProblem, solution: Solution) -> Ranked:
    values = cast(dict[int, int], solution.values)
    readings = {choice.term: cast(str, solution.values[choice.variable]) for choice in problem.choices}
    return Ranked(
        {term: values.get(variable, 0) for term, variable in problem.variables.items()},
        {name: values.get(variable, 0) for name, variable in problem.symbols.items()},
        problem.only_reading | readings,
        problem.pointwise_calls,
    )


def without_needless_ranks(ranked: Ranked, problem: RankProblem, assignments: list[Assignment]) -> Ranked:
    """Where all is element by element, a plain capital is no reason to insist on a matrix."""
    arrays = [name for name, kind in ranked.symbols.items() if kind and name not in problem.defined]
    plain = all(not name.font and ranked.symbols[name] == MATRIX for name in arrays)
    if (
        not arrays
        or not plain
        or any(map(problem.givens.shapes_of, ranked.symbols))
        or problem.readings.given
    ):
        return ranked
    terms = walk(*(body for assignment in assignments for _, body in assignment.parts))
    if any(a.indices for a in assignments) or not all(
        type(t) is Call or is_pointwise(t, ranked) for t in terms
    ):
        return ranked
    return replace(ranked, terms=dict.fromkeys(ranked.terms, 0), symbols=dict.fromkeys(ranked.symbols, 0))
