"""What the rank solver found: its answers, its close calls, and why it failed."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import cast

from translator.diagnostics import Note, TranslationError, error
from translator.meaning import rules
from translator.meaning.conventions import SCALAR_FUNCTIONS
from translator.meaning.elaboration import Ranked
from translator.meaning.expansion import Assignment
from translator.meaning.names import Name
from translator.meaning.ranks import RANK_ANSWERS, RankProblem, rank_question, result_question
from translator.meaning.readings import CAP, CLOSE, UNUSUAL
from translator.meaning.roles import Usage, is_pointwise
from translator.meaning.rules import rank_of
from translator.meaning.solver import Solution
from translator.meaning.terms import Call, Op, Ref, Term, symbol_of, walk

_VERBS = {
    "product": "multiply {} by {}", "add": "add {} and {}", "div": "divide {} by {}", "pow": "raise {} to {}",
    "inner": "take the inner product of {} and {}", "index": "take so many indices of {}", "join": "join {} to the rest",
    "square": "use {} where a square matrix is needed", "inverse": "use {} where a square matrix is needed",
    "softmax": "take the softmax of {}", "moment": "average {}", "reduce": "reduce {}", "diag": "take diag of {}",
    "component": "split {}",
}  # fmt: skip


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
    plain = all(not name.font and ranked.symbols[name] == rules.MATRIX for name in arrays)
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


def record_rivals(problem: RankProblem, solution: Solution, usage: Usage | None) -> None:
    """Tell the readings of every runner-up. Without `usage` they are only wanted for another attempt."""
    wider = problem.solve_within(min(solution.cost + (CLOSE if usage else CAP), 2 * CAP))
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
            unusual = spread and term.name.letter not in SCALAR_FUNCTIONS and not problem.givens.signature_of(term.name)
            costs = {"a vector": CAP} | costs if unusual else costs
            quiet = term not in usage.tight and not spread
            readings.record(result_question(term.name), costs, answer, term.span, retry=False, unusual=unusual, quiet=quiet)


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
