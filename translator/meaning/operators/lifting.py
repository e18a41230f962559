"""A local function that is called on more axes than it has alone: it applies to each row.

f(x) = x / |x|,  Y = f(X)   ->   Inlined(Argument(X) / |Argument(X)|), where each Argument is one row of X
"""

from __future__ import annotations

from translator.diagnostics import error
from translator.ir.nodes import Node
from translator.meaning.choices.weights import FREE, features
from translator.meaning.operators.entry import Operator, TermKey
from translator.meaning.ranks.faces import face_of
from translator.meaning.ranks.network import Constraint
from translator.meaning.ranks.problem import RankProblem
from translator.meaning.ranks.rows import Lines, cost, keeps, rule
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.shapes.values import Axes, Value
from translator.meaning.vocabulary.kinds import KINDS, kinds_of, rank_of
from translator.meaning.vocabulary.terms import Argument, Inlined

WHOLE, EACH_ROW = "the whole argument", "each row"


def _argument_lines(alone: int) -> Lines:
    """The argument, whether the call is lifted, and what the function sees."""
    for kind in KINDS:
        yield (kind, 0, kind), "", features("lift", other_rank=rank_of(kind) != alone)
        if rank_of(kind) == alone:
            yield (kind, 1, kind), "", FREE  # the same for every row
        elif rank_of(kind) == alone + 1:
            yield from (((kind, 1, row), "", FREE) for row in kinds_of(alone))


def _argument_ranks(problem: RankProblem, term: Argument) -> int:
    variable = problem.visit(term.args[0])
    if (term.site, term.name) in problem.lifts:  # every use of one argument is alike
        outer, inner = problem.lifts[term.site, term.name]
        problem.constraints += (
            [Constraint((outer, variable), rule(keeps, KINDS))] if outer != variable else []
        )
        return inner
    lifted = problem.lifted.setdefault(term.site, problem.fresh())
    inner = problem.relate(term, term.args, (variable, lifted), rule(_argument_lines, term.rank))
    problem.lifts[term.site, term.name] = variable, inner
    return inner


def _inlined_lines() -> Lines:
    for kind in KINDS:
        yield (kind, 0, kind), WHOLE, FREE
        yield from (
            ((kind, 1, stack), EACH_ROW, cost("lift.each_row")) for stack in kinds_of(rank_of(kind) + 1)
        )


def _inlined_ranks(problem: RankProblem, term: Inlined) -> int:
    body = problem.visit(term.args[0])
    if term.site not in problem.lifted:
        return body
    return problem.relate(term, term.args, (body, problem.lifted[term.site]), rule(_inlined_lines))


def _argument(context: Elaborator, term: Argument) -> Value:
    (value,) = context.operands(term)
    if context.rank(term) == len(value.shape):
        return value
    count = context.row_counts.setdefault(term.site, value.shape[0])
    if not context.sizes.equate(count, value.shape[0]):
        raise context.mismatch(
            "apply the function to the rows of {} and of the rest", term.span, [(term, value)]
        )
    return Value(value.shape[1:], lambda axes: value.at((context.row_axes[term.site], *axes)))


def _inlined(context: Elaborator, term: Inlined) -> Value:
    (body,) = context.operands(term)
    if context.rank(term) == len(body.shape):
        return body
    if term.site not in context.row_counts:
        raise error("shape-mismatch", "no argument of this call has rows to apply it to", term.span)

    def at(axes: Axes) -> Node:
        context.row_axes[term.site] = axes[0]
        return body.at(axes[1:])

    return Value((context.row_counts[term.site], *body.shape), at)


ENTRIES: dict[TermKey, Operator] = {
    Argument: Operator(_argument_ranks, _argument, lambda term, _: face_of(term.name).look),
    Inlined: Operator(_inlined_ranks, _inlined, lambda _, inner: inner[0]),
}
