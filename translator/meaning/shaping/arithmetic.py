"""Elaboration of sums, products, quotients and powers."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING

from translator.diagnostics import error
from translator.ir.nodes import (
    Const,
    Kernel,
    Node,
    Operand,
)
from translator.meaning.ranking import rules
from translator.meaning.shaping.constants import check_magnitude
from translator.meaning.shaping.indexing import label_comparison
from translator.meaning.shaping.matrices import (
    is_matrix_exponential,
    is_matrix_root,
    kronecker,
    matmul,
    require_square,
    root_kernel,
)
from translator.meaning.shaping.pointwise import combine
from translator.meaning.shaping.values import Axes, Value, call, multiply, negate, total
from translator.meaning.vocabulary.conventions import HEAD_SIZE_LABELS
from translator.meaning.vocabulary.polynomials import ONE, Poly
from translator.meaning.vocabulary.terms import Op, Ref, Term, free_indices, is_op, number_of, walk

if TYPE_CHECKING:
    from translator.meaning.shaping.elaborator import Elaborator


def _add(context: Elaborator, term: Op) -> Value:
    values = context.operands(term)
    result = combine(context, term, values, total, "add {} and {}")
    result.contracted = next((value.contracted for value in values if value.contracted), None)
    return result


def _neg(context: Elaborator, term: Op) -> Value:
    (value,) = context.operands(term)
    size = value.size and -value.size
    return Value(
        value.shape, lambda axes: negate(value.at(axes)), value.contracted, value.root, value.divides, size
    )


def _apply(context: Elaborator, term: Op) -> Value:
    values = label_comparison(context, term) or context.operands(term)
    if term.option == "exp" and len(values[0].shape) == 2 and is_matrix_exponential(context, term, values[0]):
        require_square(context, term, values[0], "matrix exponential")
        return Value(values[0].shape, lambda axes: Kernel("matrix_exp", (context.whole(values[0]),), axes))
    if term.option == "sqrt" and len(values[0].shape) == 2 and is_matrix_root(context, term, values[0]):
        require_square(context, term, values[0], "square root")
        half = Operand(Const(0.5))
        return Value(
            values[0].shape, lambda axes: Kernel(root_kernel(term), (context.whole(values[0]), half), axes)
        )
    result = combine(context, term, values, lambda nodes: call(term.option, *nodes), "combine {} and {}")
    if term.option == "sqrt":
        _mark_root(result, term.args[0], divides=False)
    return result


def _mark_root(value: Value, radicand: Term, divides: bool) -> None:
    if (
        type(radicand) is Ref
        and radicand.name.base in "dD"
        and radicand.name.sub in HEAD_SIZE_LABELS
        and not value.shape
    ):
        value.root, value.divides = radicand.name, divides


def _scaled(context: Elaborator, result: Value, left: Value, right: Value, flips: bool) -> Value:
    """A root of d that divides a contraction is the root of its length."""
    result.contracted = result.contracted or left.contracted or (None if flips else right.contracted)
    rooted = left if left.root else right
    result.root, result.divides = rooted.root, rooted.divides ^ (flips and rooted is right)
    if result.root and result.divides and result.contracted:
        context.root_ties.append((result.root, result.contracted))
        result.root = None
    return result


def _as_mean(context: Elaborator, result: Value, summed: Value, factor: Poly | None) -> None:
    """A sum that is scaled by one over its count is a mean."""
    if not summed.mean or factor is None or summed.shape != result.shape:
        return
    (count, mean), literal = summed.mean, result.at

    def at(axes: Axes) -> Node:
        ratio = context.sizes.resolve(factor * count).constant if factor.names else None
        node = mean(axes) if ratio and abs(Fraction(ratio).numerator) == 1 else None
        if node is None or not ratio:
            return literal(axes)
        node = node if abs(ratio) == 1 else call("div", node, Const(Fraction(ratio).denominator))
        return node if ratio > 0 else negate(node)

    result.at = at


def _div(context: Elaborator, term: Op) -> Value:
    top, bottom = context.operands(term)
    if number_of(term.args[1]) == 0:
        raise error("not-a-computation", "this divides by zero", term.span)
    result = combine(context, term, [top, bottom], lambda nodes: call("div", *nodes), "divide {} by {}")
    inverse = bottom.size and bottom.size.reciprocal()
    result.size = top.size and inverse and top.size * inverse
    _as_mean(context, result, top, inverse)
    return _scaled(context, result, top, bottom, flips=True)


def _product(context: Elaborator, term: Op) -> Value:
    left, right = context.operands(term)
    reading = context.ranked.readings.get(term, rules.POINTWISE)
    if reading == rules.POINTWISE:
        result = combine(
            context,
            term,
            [left, right],
            lambda nodes: multiply(*nodes),
            "multiply {} by {}, element by element",
        )
        short = left.size and right.size and len(left.size.names) < 4
        result.size = left.size * right.size if left.size and right.size and short else None
        _as_mean(context, result, right, left.size)
    elif reading == rules.OUTER:
        result = Value(
            left.shape + right.shape, lambda axes: call("mul", left.at(axes[:1]), right.at(axes[1:]))
        )
    elif reading == rules.KRONECKER:
        result = kronecker(context, left, right)
    else:
        result = matmul(context, term, left, right)
    return _scaled(context, result, left, right, flips=False)


def _pow(context: Elaborator, term: Op) -> Value:
    base, exponent = context.operands(term)
    check_magnitude(term)
    number = number_of(term.args[1])
    if context.ranked.readings.get(term) != rules.MATRIX_POWER:
        result = combine(context, term, [base, exponent], lambda nodes: call("pow", *nodes), "raise {} to {}")
        if number in (0.5, -0.5):
            _mark_root(result, term.args[0], divides=number == -0.5)
        return result
    if number is not None and not math.isfinite(number):
        raise error("not-a-computation", "this is a limit, not a computation", term.span)
    form = context.written_form(term.args[1])
    if free_indices(term.args[1]) and (
        form is None or list(form.factors.values()) != [ONE] or form.rest.names
    ):
        help = "sum over the exponent itself"
        raise error(
            "not-supported", "a matrix's exponent can only be an index plus a number", term.span, help
        )
    require_square(context, term, base, "inverse" if number == -1 else "power")
    fractional = (
        number != int(number) if number is not None else any(is_op(t, "div") for t in walk(term.args[1]))
    )

    def at(axes: Axes) -> Node:
        if number == -1:
            return Kernel("inverse", (context.whole(base),), axes)
        power = exponent.at(()) if number is None else Const(number if fractional else int(number))
        return Kernel(
            root_kernel(term) if fractional else "matrix_power", (context.whole(base), Operand(power)), axes
        )

    return Value(base.shape, at)


TABLE: dict[str, Callable[[Elaborator, Op], Value]] = {
    "add": _add,
    "neg": _neg,
    "apply": _apply,
    "div": _div,
    "product": _product,
    "pow": _pow,
}
