r"""Derivatives, integrals and series. The IR works them out.

\frac{\partial y}{\partial x_j}   ->   Take(Derivative(Read y, x, (a,)), a, Position j)
"""

from __future__ import annotations

from typing import cast

from translator.diagnostics import error
from translator.ir import nodes
from translator.ir.nodes import Const, Node, Position, Take
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import FREE, features
from translator.meaning.operators.arithmetic import agreeing
from translator.meaning.operators.entry import Operator, TermKey, by_rule, looks_like, rows
from translator.meaning.operators.indexing import open_subscript
from translator.meaning.operators.taylor import Taylor
from translator.meaning.ranks.looks import Look
from translator.meaning.ranks.network import NUMBER
from translator.meaning.ranks.problem import RankProblem
from translator.meaning.ranks.rows import POINTWISE, Lines, by_rank, cost, one_of, rule
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.shapes.pointwise import combine
from translator.meaning.shapes.values import Axes, Value, total
from translator.meaning.vocabulary.habits import is_capital
from translator.meaning.vocabulary.kinds import ARRAYS, KINDS, SCALAR, kinds_of, rank_of
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import (
    Add,
    Builtin,
    Derivative,
    Divide,
    Elementwise,
    Integral,
    Neg,
    Num,
    Power,
    Product,
    Ref,
    Running,
    Subscript,
    Term,
    free_indices,
    parts,
    refs_in,
)

LAYOUT = Topic("the layout of {}", Effect.NUMBERS)
_EVERY_PAIR = "of each entry by each entry"


def _derivative_lines(nabla: bool, plain: bool) -> Lines:
    """The operand, the variable, and a result with the axes of both."""
    yield from (
        ((kind, kind, kind), POINTWISE, cost("whole.pointwise_derivative")) for kind in ARRAYS if plain
    )
    for variable in KINDS:
        by_scalar = features("whole", nabla_of_scalar=nabla and variable == SCALAR)
        yield (SCALAR, variable, variable), POINTWISE if plain and not variable else _EVERY_PAIR, by_scalar
        for operand in ARRAYS:
            ranks = rank_of(operand) + rank_of(variable)
            price = by_scalar + features(
                "whole", jacobian=variable, nabla_of_array=nabla, many_derivatives=variable and ranks > 2
            )
            yield from (
                ((operand, variable, kind), _EVERY_PAIR, price)
                for kind in (kinds_of(ranks) if variable else (operand,))
            )


def _derivative_ranks(problem: RankProblem, term: Derivative) -> int:
    """A function of one plain letter that is given an array is differentiated at each element."""
    plain = not term.nabla and _is_plain(problem, term, set())
    return by_rule(problem, term, rule(_derivative_lines, term.nabla, plain))


def _is_plain(problem: RankProblem, term: Term, seen: set[Name]) -> bool:
    """Whether it is arithmetic on plain small letters, with its definitions written out."""
    if type(term) is not Ref:
        simple = isinstance(term, Num | Add | Neg | Product | Divide | Power | Elementwise | Derivative)
        return simple and all(_is_plain(problem, part, seen) for part in parts(term))
    if term.name.font or term.name not in problem.definitions:
        return not term.name.font and not is_capital(term.name)
    bodies = [] if term.name in seen else problem.definitions[term.name].bodies
    seen.add(term.name)
    return all(_is_plain(problem, body, seen) for body in bodies)


def _derivative(context: Elaborator, term: Derivative) -> Value:
    operand, written = context.value(term.args[0]), term.args[1]
    array = refs_in(written)[0]
    if type(written) is Subscript:
        variable, pickers, kept = open_subscript(context, written, set(free_indices(term.args[0])))
    else:
        variable, pickers, kept = context.value(written), [], []
    own, rank = (*kept, *variable.shape[len(pickers) :]), len(operand.shape)
    pointwise = context.ranked.readings.get(term) == POINTWISE
    turned = rank == len(own) == 1 and not pointwise and _has_variable_in_rows(context, term)

    def at(axes: Axes) -> Node:
        axes = axes[::-1] if turned else axes
        if array.name in context.sizes.named:
            raise error(
                "not-supported", f"cannot differentiate by {array.name.python}, which is a size", term.span
            )
        asked = iter(context.axes(own) if pointwise else axes[rank:])
        picks = [picker(asked) for picker in pickers]
        over = (*(pick.axis for pick in picks), *asked)
        node: Node = nodes.Derivative(operand.at(axes[:rank]), context.output.names[array.name], over)
        for axis, where, clamp in picks:
            node = node if where is None else Take(node, axis, where, clamp)
        for own_axis, axis in zip(over, axes, strict=True) if pointwise else ():
            node = Take(node, own_axis, Position(axis))
        return node

    if pointwise:
        return Value(combine(context, term, [operand, variable], total, "differentiate {} by {}").shape, at)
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
    def build(parts: list[Node]) -> Node:
        (operand, low, *high), variable = parts, context.dummies[term.site]
        return (
            nodes.Integral(operand, variable, low, high[0]) if high else nodes.Series(operand, variable, low)
        )

    spread = combine(context, term, context.operands(term), build, "integrate {} up to {}")
    return _with_variable(context, spread, term.site, term.variable.python)


def _with_variable(context: Elaborator, value: Value, site: int, name: str) -> Value:
    """Each use of the value has a variable of its own."""

    def at(axes: Axes) -> Node:
        context.dummies[site] = nodes.Dummy(name)
        return value.at(axes)

    return Value(value.shape, at)


def _integral_ranks(problem: RankProblem, term: Integral) -> int:
    """Arrays as bounds give an integral for each element."""
    variables = [problem.visit(arg) for arg in term.args]
    for bound in (variable for variable in variables[1:] if variable != NUMBER):
        problem.prefer(bound, rule(by_rank, FREE, cost("whole.array_as_bound")))
    # The variable is a number, so a number is what the integrand often is, beside any bounds.
    looks = [Look.CONSTANT, *(problem.looks[arg] for arg in term.args[1:])]
    return agreeing(problem, term, variables, looks)


def _of_any_order_ranks(problem: RankProblem, term: Builtin) -> int:
    """The operand, in terms of the running variable; then the point, the order and that variable."""
    for part in term.args[2:]:
        problem.require_scalar(part, term)
    variables = [problem.visit(arg) for arg in term.args[:2]]
    return agreeing(problem, term, variables, [problem.looks[arg] for arg in term.args[:2]])


def _of_any_order(context: Elaborator, term: Builtin) -> Value:
    form, site = context.written_form(term.args[2]), cast(Running, term.args[3]).site
    if form is None or form.factors:
        raise error("not-supported", "the order of a derivative must be one whole number", term.args[2].span)
    order = context.sizes.use(form.rest)
    context.needed.append((order, term))

    def build(parts: list[Node]) -> Node:
        taylor = Taylor(context.dummies[site], parts[1], context.axis(order + 1, "order"), term.span)
        return taylor.derivative(parts[0], context.size_node(order))

    values = [context.value(arg) for arg in term.args[:2]]
    return _with_variable(
        context, combine(context, term, values, build, "differentiate {} by {}"), site, "point"
    )


def _zero_ranks(problem: RankProblem, term: Builtin) -> int:
    result = problem.fresh()
    problem.prefer(result, rule(one_of, KINDS))
    return result


def _moved(context: Elaborator, term: Builtin) -> Value:
    return combine(context, term, context.operands(term), total, "differentiate at {} by {}")


ENTRIES: dict[TermKey, Operator] = {
    Derivative: Operator(
        _derivative_ranks,
        _derivative,
        looks_like(Look.MATRIX_SUM),  # Its square is of each element, but its inverse is a matrix's.
        verb="differentiate {} by {}",
    ),
    Integral: Operator(_integral_ranks, _integral),
    Running: Operator(
        lambda *_: NUMBER,
        lambda context, term: Value((), lambda _: context.dummies[term.site]),
        lambda *_: Look.CONSTANT,
    ),
    "derivative_of_any_order": Operator(_of_any_order_ranks, _of_any_order),
    "zero": Operator(_zero_ranks, lambda context, term: Value(context.fresh_shape(term), lambda _: Const(0))),
    "moved": Operator(
        rows(((kind, kind, kind), "", FREE) for kind in KINDS), _moved, lambda _, inner: inner[0]
    ),
}
