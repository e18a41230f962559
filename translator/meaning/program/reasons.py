"""Why a symbol has its rank, in a few words."""

from __future__ import annotations

import math

from translator.meaning.choices.weights import WEIGHTS
from translator.meaning.program.usage import Usage
from translator.meaning.ranks.faces import face_of
from translator.meaning.ranks.problem import RANK, RankProblem
from translator.meaning.ranks.rows import POINTWISE
from translator.meaning.ranks.verdict import Ranked
from translator.meaning.vocabulary.kinds import RANK_NAMES, rank_of
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.surface import Kind
from translator.meaning.vocabulary.terms import Add, Product, Ref, Term, Times, parts, symbol_of


def reason_for(name: Name, problem: RankProblem, ranked: Ranked, usage: Usage, role: str) -> str:
    stated = problem.givens.shapes_of(name)
    if name in problem.defined:
        return "defined by the formula" + (f", and {stated[0].reason}" if stated else "")
    if stated:
        return stated[-1].reason
    if usage.is_anything(name, role):
        return "only a supplied function sees it, so it may be anything"
    if role == "index":
        return "an index that nothing binds, counted from 0"
    if name.kind is Kind.SET:
        return "a set, passed as a boolean mask"
    if str(RANK.about(name.python)) in problem.choices.given:
        return "given in readings"
    kind, face = ranked.symbols[name], face_of(name).reason
    user = usage.user_of(name)
    for priced, indices, use in problem.priors[name]:
        above_best = priced.costs.get((kind,), math.inf) - min(priced.costs.values())
        if indices and user is not None and above_best <= WEIGHTS["search.face_leeway"]:
            taken = ("elements", "vectors", "matrices")[min(rank_of(kind) - indices, 2)]
            if name in usage.sampled:
                return f"{face}, and its samples are stacked on the first axis"
            return f"{face}, and {problem.quote(use.span)} takes {taken} from it"
        if not indices and not above_best:
            loose = not kind and role == "data" and not usage.has_arrays
            return f"{face}, only used element by element" if loose else face
    return f"{face}; {_place(name, user, problem, ranked)}" if user is not None else face


def _place(name: Name, user: Term, problem: RankProblem, ranked: Ranked) -> str:
    others = [part for part in parts(user) if (symbol_of(part) or Ref(part.span, Name(""))).name != name]
    other = problem.quote(others[0].span) if others else ""
    if type(user) is Product and user.sign is Times.HADAMARD and other:
        return f"partner of ⊙, so shaped like {other}"
    if type(user) is Add and other:
        return f"added to {other}"
    rank = RANK_NAMES[rank_of(ranked.symbols[name])]
    reading = ranked.readings.get(user, POINTWISE)
    text = problem.quote(user.span)
    return f"{text} needs {rank}" if reading == POINTWISE else f"{text} is {reading}"
