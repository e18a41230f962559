r"""Derivatives, integrals and series. The IR works them out.

\frac{\partial y}{\partial x_j}   ->   Take(Derivative(Read y, x, (a,)), a, Position j)
"""

from __future__ import annotations

from translator.diagnostics import error
from translator.ir import nodes
from translator.ir.nodes import Const, Node, Take
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import FREE, features
from translator.meaning.operators.entry import Operator, TermKey, by_rule, rows
from translator.meaning.operators.indexing import open_subscript
from translator.meaning.ranks.looks import Look
from translator.meaning.ranks.network import NUMBER
from translator.meaning.ranks.problem import RankProblem
from translator.meaning.ranks.rows import Lines, keeps, one_of, rule
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.shapes.pointwise import combine
from translator.meaning.shapes.values import Axes, Value, total
from translator.meaning.vocabulary.kinds import ARRAYS, KINDS, SCALAR, kinds_of, rank_of
from translator.meaning.vocabulary.terms import (
    Builtin,
    Derivative,
    Integral,
    Running,
    Subscript,
    free_indices,
    refs_in,
)

LAYOUT = Topic("the layout of {}", Effect.NUMBERS)


def _derivative_lines(nabla: bool) -> Lines:
    """The operand, the variable, and a result with the axes of both."""
    for variable in KINDS:
        by_scalar = features("whole", nabla_of_scalar=nabla and variable == SCALAR)
        yield (SCALAR, variable, variable), "", by_scalar
        for operand in ARRAYS:
            ranks = rank_of(operand) + rank_of(variable)
            price = by_scalar + features("whole", jacobian=variable, many_derivatives=variable and ranks > 2)
            yield from (
                ((operand, variable, kind), "", price)
                for kind in (kinds_of(ranks) if variable else (operand,))
            )


def _derivative(context: Elaborator, term: Derivative) -> Value:
    operand, written = context.value(term.args[0]), term.args[1]
    array = refs_in(written)[0]
    if type(written) is Subscript:
        variable, pickers, kept = open_subscript(context, written, set(free_indices(term.args[0])))
    else:
        variable, pickers, kept = context.value(written), [], []
    own, rank = (*kept, *variable.shape[len(pickers) :]), len(operand.shape)
    turned = rank == len(own) == 1 and _has_variable_in_rows(context, term)

    def at(axes: Axes) -> Node:
        axes = axes[::-1] if turned else axes
        if array.name in context.sizes.named:
            raise error(
                "not-supported", f"cannot differentiate by {array.name.python}, which is a size", term.span
            )
        asked = iter(axes[rank:])
        picks = [picker(asked) for picker in pickers]
        over = (*(pick.axis for pick in picks), *asked)
        node: Node = nodes.Derivative(operand.at(axes[:rank]), context.output.names[array.name], over)
        for axis, where, clamp in picks:
            node = node if where is None else Take(node, axis, where, clamp)
        return node

    return Value((*own, *operand.shape) if turned else (*operand.shape, *own), at)


def _has_variable_in_rows(context: Elaborator, term: Derivative) -> bool:
    inner = term.args[0]
    if (
        type(inner) is Derivative
        and len({ref.name.stem for ref in refs_in(inner.args[1], term.args[1])}) == 1
    ):
        return False  # a Hessian is symmetric
    present, question = (
        features("jacobian", base=True, quotient=not term.nabla),
        LAYOUT.about(context.quote(term.span)),
    )
    return not context.choices.whether(
        question,
        term.span,
        "a row for each entry of the function",
        "a row for each entry of the variable",
        present,
    )


def _integral(context: Elaborator, term: Integral) -> Value:
    body, *bounds = context.operands(term)

    def at(axes: Axes) -> Node:
        variable = context.dummies[term.site] = nodes.Dummy(term.variable.python)
        low, *high = (bound.at(()) for bound in bounds)
        operand = body.at(axes)
        return (
            nodes.Integral(operand, variable, low, high[0]) if high else nodes.Series(operand, variable, low)
        )

    return Value(body.shape, at)


def _zero_ranks(problem: RankProblem, term: Builtin) -> int:
    result = problem.fresh()
    problem.prefer(result, rule(one_of, KINDS))
    return result


def _moved(context: Elaborator, term: Builtin) -> Value:
    return combine(context, term, context.operands(term), total, "differentiate at {} by {}")


ENTRIES: dict[TermKey, Operator] = {
    Derivative: Operator(
        lambda problem, term: by_rule(problem, term, rule(_derivative_lines, term.nabla)),
        _derivative,
        verb="differentiate {} by {}",
    ),
    Integral: Operator(rows(keeps(KINDS), arrays=1), _integral),
    Running: Operator(
        lambda *_: NUMBER,
        lambda context, term: Value((), lambda _: context.dummies[term.site]),
        lambda *_: Look.CONSTANT,
    ),
    "zero": Operator(_zero_ranks, lambda context, term: Value(context.fresh_shape(term), lambda _: Const(0))),
    "moved": Operator(
        rows(((kind, kind, kind), "", FREE) for kind in KINDS), _moved, lambda _, inner: inner[0]
    ),
}
