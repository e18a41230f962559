"""The error for ranks that cannot all hold."""

from __future__ import annotations

from typing import cast

from translator.diagnostics import Note, Span, TranslationError, error
from translator.meaning.ranks.network import NUMBER, Domains, Stuck
from translator.meaning.ranks.problem import RankProblem
from translator.meaning.vocabulary.givens import Given
from translator.meaning.vocabulary.kinds import RANK_NAMES, SCALAR, rank_of
from translator.meaning.vocabulary.terms import Op, Ref, Term, symbol_of

_HELP = "check the declared shapes, or give them with shapes="


def rank_error(problem: RankProblem, stuck: Stuck | None, last: Span) -> TranslationError:
    """`last` is blamed where nothing else can be."""
    if stuck is None:
        return error("shape-mismatch", "no ranks fit every use of these symbols", last, _HELP)
    constraint, term = stuck.constraint, stuck.constraint.term
    if term is None:
        return _symbol_error(problem, constraint.scope[0], last)
    described = [_describe(problem, operand, stuck.domains) for operand in constraint.operands]
    verb = problem.entry(term).verb if isinstance(term, Op) else ""
    if type(term) is Ref:
        stated = problem.givens.shapes_of(term.name)
        wanted = f", but it should be {_stated_rank(stated[0])}" if stated and stated[0].kinds else ""
        message = f"{term.name.python} is defined as {described[0]}{wanted}"
    elif verb.count("{}") == len(described) > 0 and len(constraint.scope) > 1:
        message = f"cannot {verb.format(*described)}"
    else:
        message = f"cannot use {' and '.join(described) or 'these ranks'} here"
    names = [symbol.name for operand in (term, *constraint.operands) if (symbol := symbol_of(operand))]
    notes = (
        Note(g.span, f"{name.python}: {g.reason}") for name in names for g in problem.givens.shapes_of(name)
    )
    return error("shape-mismatch", message, term.span, _HELP, tuple({n.span: n for n in notes}.values()))


def _symbol_error(problem: RankProblem, variable: int, last: Span) -> TranslationError:
    name = next((name for name, own in problem.symbols.items() if own == variable), None)
    if name is None:
        return error("shape-mismatch", "no one rank fits this everywhere", last, _HELP)
    stated = problem.givens.shapes_of(name)
    notes = tuple(
        Note(given.span, f"{_stated_rank(given)}: {given.reason}") for given in stated if given.kinds
    )
    places = [last, *(given.span for given in stated), *(known.use.span for known in problem.priors[name])]
    return error("shape-mismatch", f"no one rank fits {name.python} everywhere", places[-1], _HELP, notes)


def _stated_rank(given: Given) -> str:
    return RANK_NAMES[rank_of(given.kinds[0])]


def _describe(problem: RankProblem, term: Term, domains: Domains) -> str:
    kinds = cast(set[int], domains.get(problem.variables.get(term, NUMBER), {SCALAR}))
    ranks = sorted({rank_of(kind) for kind in kinds})
    return f"{problem.quote(term.span)} ({' or '.join(RANK_NAMES[rank] for rank in ranks[:3])})"
