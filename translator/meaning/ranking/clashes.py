"""The error for ranks that cannot all hold."""

from __future__ import annotations

from collections.abc import Hashable
from typing import cast

from translator.diagnostics import Note, TranslationError, error
from translator.meaning.ranking.problem import RANK_ANSWERS, RankProblem
from translator.meaning.reading.expansion import Assignment
from translator.meaning.vocabulary.kinds import (
    rank_of,
)
from translator.meaning.vocabulary.terms import Op, Ref, Term, symbol_of

_VERBS = {
    "product": "multiply {} by {}",
    "add": "add {} and {}",
    "div": "divide {} by {}",
    "pow": "raise {} to {}",
    "inner": "take the inner product of {} and {}",
    "index": "take so many indices of {}",
    "join": "join {} to the rest",
    "square": "use {} where a square matrix is needed",
    "inverse": "use {} where a square matrix is needed",
    "softmax": "take the softmax of {}",
    "moment": "average {}",
    "reduce": "reduce {}",
    "diag": "take diag of {}",
    "component": "split {}",
}


def rank_error(problem: RankProblem, assignments: list[Assignment]) -> TranslationError:
    help = "check the declared shapes, or give them with shapes="
    if problem.stuck is None:
        return error(
            "shape-mismatch", "no ranks fit every use of these symbols", assignments[-1].definition.span, help
        )
    constraint, domains = problem.stuck
    term = constraint.term
    if term is None:
        name = next((n for n, variable in problem.symbols.items() if variable == constraint.scope[0]), None)
        stated = problem.givens.shapes_of(name) if name else []
        notes = tuple(
            Note(given.span, f"{RANK_ANSWERS[rank_of(given.kinds[0])]}: {given.reason}")
            for given in stated
            if given.kinds
        )
        uses = [use.span for _, _, use in problem.priors.get(name, [])] if name else []
        span = (uses or [given.span for given in stated] or [assignments[-1].definition.span])[-1]
        return error(
            "shape-mismatch",
            f"no one rank fits {name.python if name else 'this'} everywhere",
            span,
            help,
            notes,
        )
    described = [_describe(problem, operand, domains) for operand in constraint.operands]
    verb = _VERBS.get(term.op, "") if type(term) is Op else ""
    if type(term) is Ref:
        stated = problem.givens.shapes_of(term.name)
        wanted = (
            f", but it should be {RANK_ANSWERS[rank_of(stated[0].kinds[0])]}"
            if stated and stated[0].kinds
            else ""
        )
        message = f"{term.name.python} is defined as {described[0]}{wanted}"
    elif verb.count("{}") == len(described) > 0 and len(constraint.scope) > 1:
        message = f"cannot {verb.format(*described)}"
    else:
        message = f"cannot use {' and '.join(described) or 'these ranks'} here"
    symbols = [symbol for operand in (term, *constraint.operands) if (symbol := symbol_of(operand))]
    stated_shapes = {
        given.span: (symbol.name, given)
        for symbol in symbols
        for given in problem.givens.shapes_of(symbol.name)
    }
    notes = tuple(
        Note(span, f"{name.python}: {given.reason}") for span, (name, given) in stated_shapes.items()
    )
    return error("shape-mismatch", message, term.span, help, notes)


def _describe(problem: RankProblem, term: Term, domains: dict[int, set[Hashable]]) -> str:
    kinds = cast(set[int], domains.get(problem.variables.get(term, 0), {0}))
    ranks = sorted({rank_of(kind) for kind in kinds})
    return f"{problem.quote(term.span)} ({' or '.join(RANK_ANSWERS[rank] for rank in ranks[:3])})"
