"""Elaboration of linear algebra."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from translator.ir.nodes import (
    Const,
    Contract,
    Delta,
    Kernel,
    Node,
    Operand,
    Position,
    Reduce,
    Take,
)
from translator.meaning.ranking import rules
from translator.meaning.shaping.reductions import length_of
from translator.meaning.shaping.values import Axes, Value, call, is_number, negate, total
from translator.meaning.vocabulary.terms import Op, Ref, Term, is_op, walk

if TYPE_CHECKING:
    from translator.meaning.shaping.elaborator import Elaborator


def is_matrix_exponential(context: Elaborator, term: Op, operand: Value) -> bool:
    """It may be, of one scaled square matrix; and is, beside an inverse or an identity, or of an A."""
    matrices = [t.name for t in walk(term) if type(t) is Ref and context.rank(t) == 2]
    if any(is_op(t, "apply") and context.rank(t) for t in walk(term.args[0])):
        return False
    if len(matrices) != 1 or not matrices[0].base[0].isupper() or not context.sizes.may_equal(*operand.shape):
        return False
    algebra = rules.MATRIX_POWER in context.ranked.readings.values() or any(
        is_op(t, "identity") for t in context.ranked.terms
    )
    lean = algebra or matrices[0].base == "A"
    costs = {"the matrix exponential": 15 * (not lean), rules.POINTWISE: 15 * lean}
    return (
        context.readings.ask(f"the exponential in {context.quote(term.span)}", costs, term.span, retry=True)
        != rules.POINTWISE
    )


def is_matrix_root(context: Elaborator, term: Op, operand: Value) -> bool:
    matrices = [t.name for t in walk(term) if type(t) is Ref and context.rank(t) == 2]
    if not all(name.base[0].isupper() for name in matrices) or not context.sizes.may_equal(*operand.shape):
        return False
    lean = any(name.base == "Sigma" for name in matrices) or operand.contracted is not None
    costs = {"the matrix square root": 15 * (not lean), rules.POINTWISE: 15 * lean}
    return (
        context.readings.ask(f"the root in {context.quote(term.span)}", costs, term.span, retry=True)
        != rules.POINTWISE
    )


def matmul(context: Elaborator, term: Op, left: Value, right: Value) -> Value:
    """As NumPy's: over the last axis of one and the last but one of the other, with leading axes alike."""
    inner, other = left.shape[-1], right.shape[max(len(right.shape) - 2, 0)]
    rows, columns = left.shape[-2:-1], right.shape[-1:] if len(right.shape) > 1 else ()
    stacks = (left.shape[:-2], right.shape[:-2])
    if not context.sizes.equate(inner, other) or not all(map(context.sizes.equate, *stacks)):
        help = ""
        for arg, value, facing in ((term.args[0], left, other), (term.args[1], right, inner)):
            flipped = value.shape[0] if value is left else value.shape[-1]
            if len(value.shape) == 2 and context.sizes.may_equal(flipped, facing) and not help:
                texts = [
                    _transposed(context, part) if part is arg else context.quote(part.span)
                    for part in term.args
                ]
                help = f"{' '.join(texts)} fits"
        raise context.mismatch(
            "multiply {} by {}", term.span, list(zip(term.args, (left, right), strict=True)), help
        )
    stack = max(stacks, key=len)

    def at(axes: Axes) -> Node:
        over, lead, own = context.axis(inner), axes[: len(stack)], axes[len(stack) :]
        first = left.at((*lead[: len(stacks[0])], *own[: len(rows)], over))
        return Contract((first, right.at((*lead[: len(stacks[1])], over, *own[len(rows) :]))), (over,))

    return Value(stack + rows + columns, at, contracted=inner)


def _transposed(context: Elaborator, term: Term) -> str:
    if type(term) is Op and term.op == "transpose":
        return context.quote(term.span).rpartition("^")[0] or context.quote(term.args[0].span)
    text = context.quote(term.span)
    return rf"{text}^\top" if type(term) is Ref or text.endswith(")") else rf"({text})^\top"


def kronecker(context: Elaborator, left: Value, right: Value) -> Value:
    def at(axes: Axes) -> Node:
        outer, inner = context.axes(left.shape), context.axes(right.shape)
        node = call("mul", left.at(outer), right.at(inner))
        for pair in zip(outer, inner, axes, strict=True):
            node = Kernel("flatten", (Operand(node, pair[:2]),), pair[2:])
        return node

    return Value(tuple(a * b for a, b in zip(left.shape, right.shape, strict=True)), at)


def require_square(context: Elaborator, term: Term, value: Value, verb: str) -> None:
    if not context.sizes.equate(*value.shape):
        operand = term.args[0] if type(term) is Op else term
        help = r"it must be square; A^\dagger is the pseudo-inverse, and A^{\circ 2} squares each element"
        raise context.mismatch(f"take the {verb} of {{}}", term.span, [(operand, value)], help)


def root_kernel(term: Op) -> str:
    """A product of two symmetric matrices is not symmetric."""
    matrices = {inner.name for inner in walk(term.args[0]) if type(inner) is Ref}
    return "principal_power" if is_op(term.args[0], "product") and len(matrices) > 1 else "symmetric_power"


def _transpose(context: Elaborator, term: Op) -> Value:
    (value,) = context.operands(term)
    if len(value.shape) < 2:
        return value
    shape = (*value.shape[:-2], value.shape[-1], value.shape[-2])
    return Value(
        shape,
        lambda axes: value.at((*axes[:-2], axes[-1], axes[-2])),
        value.contracted,
        value.root,
        value.divides,
    )


def _bars(context: Elaborator, term: Op) -> Value:
    (value,) = context.operands(term)
    reading = context.ranked.readings.get(term)
    if reading == rules.DETERMINANT:
        require_square(context, term, value, "determinant")
        return Value((), lambda _: Kernel("determinant", (context.whole(value),)))
    if reading == rules.NORM:
        return Value((), lambda _: length_of(context.whole(value)))
    return Value(value.shape, lambda axes: call("abs", value.at(axes)))


def _of_square(context: Elaborator, term: Op) -> Value:
    (value,) = context.operands(term)
    require_square(context, term, value, term.option.replace("_", " "))
    shape = value.shape if term.op == "inverse" else ()
    return Value(shape, lambda axes: Kernel(term.option, (context.whole(value),), axes))


def _pseudo_inverse(context: Elaborator, term: Op) -> Value:
    (value,) = context.operands(term)
    return Value(value.shape[::-1], lambda axes: Kernel("pseudo_inverse", (context.whole(value),), axes))


def _diag(context: Elaborator, term: Op) -> Value:
    (value,) = context.operands(term)
    if len(value.shape) == 1:
        return Value(value.shape * 2, lambda axes: Kernel("diag", (context.whole(value),), axes))
    require_square(context, term, value, "diagonal")

    def at(axes: Axes) -> Node:
        column = context.axis(value.shape[1])
        return Take(value.at((axes[0], column)), column, Position(axes[0]))

    diagonal = Value(value.shape[:1], at)
    if context.rank(term) == 1:
        return diagonal
    return Value(value.shape, lambda axes: Kernel("diag", (context.whole(diagonal),), axes))


def _constant_array(context: Elaborator, term: Op) -> Value:
    """The identity, or an array of ones."""
    rank = context.rank(term)
    shape = (
        (context.sizes.fresh(),) * 2
        if term.op == "identity"
        else tuple(context.sizes.fresh() for _ in range(rank))
    )
    form = context.written_form(term.args[0]) if term.args else None
    if form and shape and not form.factors:
        context.sizes.equate(shape[0], context.sizes.use(form.rest))
    context.needed += [(size, term) for size in shape]
    return Value(shape, lambda axes: Delta(*axes) if term.op == "identity" else Const(1))


def _gaussian(context: Elaborator, term: Op) -> Value:
    """The normal density, whose last argument is a variance or a covariance."""
    point, mean, spread = context.operands(term)
    if not all(context.sizes.equate(point.shape[0], size) for size in mean.shape + spread.shape):
        raise context.mismatch(
            "fit the point {} to the covariance {}",
            term.span,
            [(term.args[0], point), (term.args[2], spread)],
        )

    def deviation(axes: Axes) -> Node:
        centre = mean.at(axes[: len(mean.shape)])
        return point.at(axes) if is_number(centre, 0) else call("add", point.at(axes), negate(centre))

    def at(_: Axes) -> Node:
        over, two_pi = context.axes(point.shape), call("mul", Const(2), Const(math.pi))
        if len(spread.shape) == 2:
            other = context.axes(point.shape)
            solved = Contract(
                (Kernel("inverse", (context.whole(spread),), over + other), deviation(other)), other
            )
            volume = call("mul", context.size_node(point.shape[0]), call("log", two_pi))
            terms = [
                Contract((deviation(over), solved), over),
                call("log", Kernel("determinant", (context.whole(spread),))),
                volume,
            ]
            return call("exp", call("div", negate(total(terms)), Const(2)))
        variance = spread.at(over[: len(spread.shape)])
        exponent = call("div", call("pow", deviation(over), Const(2)), call("mul", Const(2), variance))
        density = call("div", call("exp", negate(exponent)), call("sqrt", call("mul", two_pi, variance)))
        return Reduce("prod", density, over) if over else density

    return Value((), at)


TABLE: dict[str, Callable[[Elaborator, Op], Value]] = {
    "transpose": _transpose,
    "bars": _bars,
    "square": _of_square,
    "inverse": _of_square,
    "pseudo_inverse": _pseudo_inverse,
    "diag": _diag,
    "identity": _constant_array,
    "ones": _constant_array,
    "gaussian": _gaussian,
}
