"""Why a symbol has its rank, in a few words."""

from __future__ import annotations

from translator.meaning.finishing.roles import Usage
from translator.meaning.ranking import rules
from translator.meaning.ranking.answers import Ranked
from translator.meaning.ranking.problem import RANK_ANSWERS, RankProblem, rank_question
from translator.meaning.symbols.faces import face_of
from translator.meaning.vocabulary.kinds import (
    rank_of,
)
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import Op, Ref, Term, parts, symbol_of


def reason_for(name: Name, problem: RankProblem, ranked: Ranked, usage: Usage, role: str) -> str:
    stated = problem.givens.shapes_of(name)
    if name in problem.defined:
        return "defined by the formula" + (f", and {stated[0].reason}" if stated else "")
    if stated:
        return stated[-1].reason
    if role == "index":
        return "an index that nothing binds, counted from 0"
    if name.detail == "set":
        return "a set, passed as a boolean mask"
    if rank_question(name) in problem.readings.given:
        return "given in readings"
    kind, face = ranked.symbols[name], face_of(name).reason
    user = usage.user_of(name)
    for table, indices, use in problem.priors[name]:
        if indices and user is not None and min(table.values()) + 3 >= table.get((kind,), 99):
            taken = ("elements", "vectors", "matrices")[min(rank_of(kind) - indices, 2)]
            if name in usage.sampled:
                return f"{face}, and its samples are stacked on the first axis"
            return f"{face}, and {problem.quote(use.span)} takes {taken} from it"
        if not indices and table.get((kind,)) == min(table.values()):
            loose = not kind and role == "data" and not usage.has_arrays
            return f"{face}, only used element by element" if loose else face
    return f"{face}; {_place(name, user, problem, ranked)}" if user is not None else face


def _place(name: Name, user: Term, problem: RankProblem, ranked: Ranked) -> str:
    others = [part for part in parts(user) if (symbol_of(part) or Ref(part.span, Name(""))).name != name]
    other = problem.quote(others[0].span) if others else ""
    if type(user) is Op and user.option == "odot" and other:
        return f"partner of ⊙, so shaped like {other}"
    if type(user) is Op and user.op == "add" and other:
        return f"added to {other}"
    rank = RANK_ANSWERS[rank_of(ranked.symbols[name])]
    reading = ranked.readings.get(user, rules.POINTWISE)
    text = problem.quote(user.span)
    return f"{text} needs {rank}" if reading == rules.POINTWISE else f"{text} is {reading}"
