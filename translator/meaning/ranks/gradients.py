r"""A gradient that the caller supplies is usually shaped like its variable.

\sum_j k(x_j, x) \nabla_{x_j} \log p(x_j)   ->   where each x_j is a vector, so is each gradient
"""

from __future__ import annotations

from translator.meaning.choices.weights import features
from translator.meaning.ranks.network import Constraint
from translator.meaning.ranks.problem import RankProblem
from translator.meaning.ranks.rows import Lines, rule
from translator.meaning.vocabulary.kinds import KINDS, rank_of
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import Term, symbol_of


def liken_gradients(problem: RankProblem) -> None:
    if not problem.givens.variables:
        return
    members: dict[Name, Term] = {}  # the first use of each symbol, with its indices
    for term in problem.variables:
        if (symbol := symbol_of(term)) and symbol_of(members.setdefault(symbol.name, term)) is symbol:
            members[symbol.name] = term
    for name, variable in problem.givens.variables.items():
        gradient, point = members.get(name), members.get(variable) or members.get(variable._replace(sub=""))
        if gradient and point:
            scope = (problem.variables[gradient], problem.variables[point])
            problem.constraints.append(Constraint(scope, rule(_no_smaller), span=gradient.span))


def _no_smaller() -> Lines:
    """That of an array has more axes still."""
    for gradient in KINDS:
        for point in KINDS:
            yield (gradient, point), "", features("rank", small_gradient=rank_of(gradient) < rank_of(point))
