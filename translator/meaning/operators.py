"""Elaboration of the operators on whole arrays: sums, products, powers, norms and linear algebra."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, cast

from translator.diagnostics import error
from translator.ir.nodes import (
    Const,
    Contract,
    Delta,
    Kernel,
    Node,
    Operand,
    Position,
    Reduce,
    Reduction,
    Take,
)
from translator.meaning import rules
from translator.meaning.constants import check_magnitude
from translator.meaning.conventions import HEAD_SIZE_LABELS
from translator.meaning.indexing import label_comparison, softmax_over
from translator.meaning.pointwise import combine
from translator.meaning.polynomials import ONE, Poly
from translator.meaning.terms import Op, Ref, Term, free_indices, is_op, number_of, walk
from translator.meaning.values import Axes, Value, call, is_number, multiply, negate, total

if TYPE_CHECKING:
    from translator.meaning.elaboration import Elaborator


def _values(context: Elaborator, term: Op) -> list[Value]:
    return [context.value(arg) for arg in term.args]


def _add(context: Elaborator, term: Op) -> Value:
    values = _values(context, term)
    result = combine(context, term, values, total, "add {} and {}")
    result.contracted = next((value.contracted for value in values if value.contracted), None)
    return result


def _neg(context: Elaborator, term: Op) -> Value:
    (value,) = _values(context, term)
    size = value.size and -value.size
    return Value(
        value.shape, lambda axes: negate(value.at(axes)), value.contracted, value.root, value.divides, size
    )


def _apply(context: Elaborator, term: Op) -> Value:
    values = label_comparison(context, term) or _values(context, term)
    if term.option == "exp" and len(values[0].shape) == 2 and _is_matrix_exponential(context, term, values[0]):
        _square(context, term, values[0], "matrix exponential")
        return Value(values[0].shape, lambda axes: Kernel("matrix_exp", (context.whole(values[0]),), axes))
    if term.option == "sqrt" and len(values[0].shape) == 2 and _is_matrix_root(context, term, values[0]):
        _square(context, term, values[0], "square root")
        half = Operand(Const(0.5))
        return Value(values[0].shape, lambda axes: Kernel(_root_kernel(term), (context.whole(values[0]), half), axes))
    result = combine(context, term, values, lambda nodes: call(term.option, *nodes), "combine {} and {}")
    if term.option == "sqrt":
        _mark_root(result, term.args[0], divides=False)
    return result


def _is_matrix_exponential(context: Elaborator, term: Op, operand: Value) -> bool:
    """It may be, of one scaled square matrix; and is, beside an inverse or an identity, or of an A."""
    matrices = [t.name for t in walk(term) if type(t) is Ref and context.rank(t) == 2]
    if len(matrices) != 1 or not matrices[0].base[0].isupper() or not context.sizes.may_equal(*operand.shape):
        return False
    algebra = rules.MATRIX_POWER in context.ranked.readings.values() or any(is_op(t, "identity") for t in context.ranked.terms)
    lean = algebra or matrices[0].base == "A"
    costs = {"the matrix exponential": 15 * (not lean), rules.POINTWISE: 15 * lean}
    return context.readings.ask(f"the exponential in {context.quote(term.span)}", costs, term.span, retry=True) != rules.POINTWISE


def _is_matrix_root(context: Elaborator, term: Op, operand: Value) -> bool:
    matrices = [t.name for t in walk(term) if type(t) is Ref and context.rank(t) == 2]
    if not all(name.base[0].isupper() for name in matrices) or not context.sizes.may_equal(*operand.shape):
        return False
    lean = any(name.base == "Sigma" for name in matrices) or operand.contracted is not None
    costs = {"the matrix square root": 15 * (not lean), rules.POINTWISE: 15 * lean}
    return context.readings.ask(f"the root in {context.quote(term.span)}", costs, term.span, retry=True) != rules.POINTWISE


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
    top, bottom = _values(context, term)
    if number_of(term.args[1]) == 0:
        raise error("not-a-computation", "this divides by zero", term.span)
    result = combine(context, term, [top, bottom], lambda nodes: call("div", *nodes), "divide {} by {}")
    inverse = bottom.size and bottom.size.reciprocal()
    result.size = top.size and inverse and top.size * inverse
    _as_mean(context, result, top, inverse)
    return _scaled(context, result, top, bottom, flips=True)


def _product(context: Elaborator, term: Op) -> Value:
    left, right = _values(context, term)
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
        result = _kronecker(context, left, right)
    else:
        result = _matmul(context, term, left, right)
    return _scaled(context, result, left, right, flips=False)


def _matmul(context: Elaborator, term: Op, left: Value, right: Value) -> Value:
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


def _kronecker(context: Elaborator, left: Value, right: Value) -> Value:
    def at(axes: Axes) -> Node:
        outer, inner = context.axes(left.shape), context.axes(right.shape)
        node = call("mul", left.at(outer), right.at(inner))
        for pair in zip(outer, inner, axes, strict=True):
            node = Kernel("flatten", (Operand(node, pair[:2]),), pair[2:])
        return node

    return Value(tuple(a * b for a, b in zip(left.shape, right.shape, strict=True)), at)


def _inner(context: Elaborator, term: Op) -> Value:
    left, right = _values(context, term)
    if not all(map(context.sizes.equate, left.shape, right.shape)):
        raise context.mismatch(
            "take the inner product of {} and {}", term.span, list(zip(term.args, (left, right), strict=True))
        )

    def at(_: Axes) -> Node:
        over = context.axes(left.shape)
        node: Node = (
            Contract((left.at(over), right.at(over)), over)
            if over
            else call("mul", left.at(()), right.at(()))
        )
        lengths = (_length(context.whole(value)) for value in (left, right))
        return call("div", node, call("mul", *lengths)) if term.op == "cosine" else node

    return Value((), at, contracted=left.shape[-1] if left.shape else None)


def _length(operand: Operand, order: Node | None = None) -> Node:
    return Kernel("vector_norm", (operand, Operand(order or Const(2))))


def _square(context: Elaborator, term: Term, value: Value, verb: str) -> None:
    if not context.sizes.equate(*value.shape):
        operand = term.args[0] if type(term) is Op else term
        help = r"only a square matrix has one; A^\dagger is the pseudo-inverse, and A^{\circ 2} works element by element"
        raise context.mismatch(f"take the {verb} of {{}}", term.span, [(operand, value)], help)


def _pow(context: Elaborator, term: Op) -> Value:
    base, exponent = _values(context, term)
    check_magnitude(term)
    number = number_of(term.args[1])
    if context.ranked.readings.get(term) != rules.MATRIX_POWER:
        result = combine(context, term, [base, exponent], lambda nodes: call("pow", *nodes), "raise {} to {}")
        if number in (0.5, -0.5):
            _mark_root(result, term.args[0], divides=number == -0.5)
        return result
    _square(context, term, base, "inverse" if number == -1 else "power")
    fractional = (
        number != int(number)
        if number is not None and math.isfinite(number)
        else any(is_op(t, "div") for t in walk(term.args[1]))
    )

    def at(axes: Axes) -> Node:
        if number == -1:
            return Kernel("inverse", (context.whole(base),), axes)
        power = exponent.at(()) if number is None else Const(number if fractional else int(number))
        return Kernel(_root_kernel(term) if fractional else "matrix_power", (context.whole(base), Operand(power)), axes
        )

    return Value(base.shape, at)


def _root_kernel(term: Op) -> str:
    """A product of two symmetric matrices is not symmetric."""
    matrices = {inner.name for inner in walk(term.args[0]) if type(inner) is Ref}
    return "principal_power" if is_op(term.args[0], "product") and len(matrices) > 1 else "symmetric_power"


def _transpose(context: Elaborator, term: Op) -> Value:
    (value,) = _values(context, term)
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
    (value,) = _values(context, term)
    reading = context.ranked.readings.get(term)
    if reading == rules.DETERMINANT:
        _square(context, term, value, "determinant")
        return Value((), lambda _: Kernel("determinant", (context.whole(value),)))
    if reading == rules.NORM:
        return Value((), lambda _: _length(context.whole(value)))
    return Value(value.shape, lambda axes: call("abs", value.at(axes)))


def _norm(context: Elaborator, term: Op) -> Value:
    value, *order = _values(context, term)
    rank, kind = len(value.shape), term.option
    if order and rank > 1:
        number = number_of(term.args[1])
        costs = {
            "the induced norm": 0,
            "the norm of all entries": 25 if number == 2 or number is None else 10,
        }
        costs = costs if rank == 2 and number in (None, 1, 2, math.inf) else {"the norm of all entries": 0}
        kind = (
            "induced"
            if context.readings.ask(context.quote(term.span), costs, term.span) == "the induced norm"
            else ""
        )

    def at(_: Axes) -> Node:
        operand, power = context.whole(value), order[0].at(()) if order else None
        if not rank:
            return call("abs", operand.value)
        if kind == "max":
            return Reduce("max", call("abs", operand.value), operand.core)
        if rank == 1:
            return _length(operand, power)
        if power is None:
            return Kernel("nuclear_norm" if kind == "nuclear" and rank == 2 else "frobenius_norm", (operand,))
        if kind == "induced":
            return Kernel("matrix_norm", (operand, Operand(power)))
        flat = context.axis(math.prod(value.shape, start=ONE))
        return _length(Operand(Kernel("flatten", (operand,), (flat,)), (flat,)), power)

    return Value((), at)


def _of_square(context: Elaborator, term: Op) -> Value:
    (value,) = _values(context, term)
    _square(context, term, value, term.option.replace("_", " "))
    shape = value.shape if term.op == "inverse" else ()
    return Value(shape, lambda axes: Kernel(term.option, (context.whole(value),), axes))


def _pseudo_inverse(context: Elaborator, term: Op) -> Value:
    (value,) = _values(context, term)
    return Value(value.shape[::-1], lambda axes: Kernel("pseudo_inverse", (context.whole(value),), axes))


def _diag(context: Elaborator, term: Op) -> Value:
    (value,) = _values(context, term)
    if len(value.shape) == 1:
        return Value(value.shape * 2, lambda axes: Kernel("diag", (context.whole(value),), axes))
    _square(context, term, value, "diagonal")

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


def _softmax(context: Elaborator, term: Op) -> Value:
    (value,) = _values(context, term)
    if not value.shape:
        indices = free_indices(term.args[0])
        bound = [index for index in indices if not context.ranges.of[index].free]
        opened = sorted(bound or indices, key=list(context.ranges.of).index)
        costs = {f"over {index.name.python}": 10 * (index is not opened[-1]) for index in indices}
        answer = context.readings.ask(f"the axis of {context.quote(term.span)}", costs, term.span)
        return softmax_over(
            context, term, next(i for i in indices if answer == f"over {i.name.python}"), value
        )
    name, _, stated = term.option.partition(" ")
    if len(value.shape) == 2 and not stated:
        costs = (
            {"first": 0, "last": 10} if _has_tokens_in_columns(context, term) else {"last": 0, "first": 30}
        )
        stated = context.readings.ask(f"the axis of {context.quote(term.span)}", costs, term.span)

    def at(axes: Axes) -> Node:
        node, along = value.at(axes), axes[0 if stated == "first" else -1]
        operand = Operand(negate(node) if name == "softmin" else node, (along,))
        return Kernel("softmax" if name == "softmin" else name, (operand,), (along,))

    return Value(value.shape, at)


def _has_tokens_in_columns(context: Elaborator, softmax: Op) -> bool:
    r"""`V \mathrm{softmax}(K^\top Q)`."""
    products = [
        t for t in walk(softmax.args[0]) if type(t) is Op and context.ranked.readings.get(t) == rules.MATMUL
    ]
    crossed = any(is_op(t.args[0], "transpose") and context.rank(t.args[0]) == 2 for t in products)
    return crossed and any(
        type(user) is Op and reading == rules.MATMUL and user.args[1] is softmax
        for user, reading in context.ranked.readings.items()
    )


def _along(context: Elaborator, term: Op) -> Value:
    (value,) = _values(context, term)

    def at(axes: Axes) -> Node:
        operand = Operand(value.at(axes), axes[-1:])
        if term.option == "normalize":
            return call("div", operand.value, _length(operand))
        return Kernel(term.option, (operand,), axes[-1:])

    return Value(value.shape, at)


def _reduced(context: Elaborator, reduction: str, node: Node, over: Axes, count: Poly) -> Node:
    if reduction == "sum":
        return Contract((node,), over)
    if not reduction.startswith("std"):
        return Reduce(cast(Reduction, reduction), node, over)
    variance: Node = Reduce("var", node, over)
    if reduction == "std_unbiased":
        variance = call("div", call("mul", variance, context.size_node(count)), context.size_node(count - 1))
    return call("sqrt", variance)


def _reduce(context: Elaborator, term: Op) -> Value:
    (value,) = _values(context, term)
    if len(value.shape) > 1 and term.option.startswith("arg"):
        raise context.mismatch(
            f"take the {term.option} of {{}}", term.span, [(term.args[0], value)], "name its index"
        )
    if len(value.shape) > 1:
        context.readings.assume(context.quote(term.span), "over all axes", term.span)

    def at(_: Axes) -> Node:
        operand = context.whole(value)
        return _reduced(context, term.option, operand.value, operand.core, math.prod(value.shape, start=ONE))

    return Value((), at)


def _moment(context: Elaborator, term: Op) -> Value:
    value = context.value(term.args[0])
    rank = len(value.shape)
    reduced = [_named_axis(context, term, value, name) for name in term.args[1:]]
    if not reduced:
        costs = {"last": 0, "first": 10} if rank > 1 else {"last": 0}
        last = context.readings.ask(f"the axis of {context.quote(term.span)}", costs, term.span) == "last"
        reduced = [rank - 1 if last else 0]
    kept = tuple(place for place in range(rank) if place not in reduced)
    count = math.prod((value.shape[place] for place in reduced), start=ONE)

    def at(axes: Axes) -> Node:
        asked = iter(axes)
        every = tuple(
            next(asked) if place in kept else context.axis(size) for place, size in enumerate(value.shape)
        )
        return _reduced(
            context, term.option, value.at(every), tuple(every[place] for place in reduced), count
        )

    return Value(tuple(value.shape[place] for place in kept), at, places=kept or None)


def _named_axis(context: Elaborator, term: Op, value: Value, name: Term) -> int:
    assert isinstance(name, Ref)
    size, operand = Poly.of(name.name), term.args[0]
    stated = context.givens.shapes_of(operand.name) if type(operand) is Ref else []
    places = [place for given in stated for place, written in enumerate(given.shape) if written == size]
    places = places or [place for place, length in enumerate(value.shape) if context.sizes.same(length, size)]
    if len(places) != 1:
        raise context.mismatch(f"find one axis {name.name.python} in {{}}", term.span, [(operand, value)])
    return places[0]


def _count(context: Elaborator, term: Op) -> Value:
    (value,) = _values(context, term)
    size = value.shape[0] if term.option == "first" else math.prod(value.shape, start=ONE)
    return Value((), lambda _: context.size_node(size), size=size)


def _kth_largest(context: Elaborator, term: Op) -> Value:
    values, form = context.value(term.args[0]), context.written_form(term.args[1])
    if form is None or form.factors:
        raise error("not-supported", "the number of entries to keep must be a size", term.args[1].span)
    count = context.sizes.use(form.rest)
    context.sizes.require(count, values.shape[0], "there are fewer entries than are to be kept")
    return Value(
        (), lambda _: Kernel("kth_largest", (context.whole(values), Operand(context.size_node(count))))
    )


def _correlate(context: Elaborator, term: Op) -> Value:
    """The first operand slides over the second, unflipped, wherever it fits."""
    weights, signal = _values(context, term)
    context.readings.assume(context.quote(term.span), "a cross-correlation without padding", term.span)
    for width, length in zip(weights.shape, signal.shape, strict=True):
        if not context.sizes.require(width, length, "a kernel is wider than its input"):
            raise context.mismatch(
                "slide {} over {}", term.span, list(zip(term.args, (weights, signal), strict=True))
            )

    def at(axes: Axes) -> Node:
        window, operand = context.axes(weights.shape), context.whole(signal)
        node = operand.value
        for along, place, offset in zip(operand.core, axes, window, strict=True):
            node = Take(node, along, call("add", Position(place), Position(offset)))
        return Contract((weights.at(window), node), window)

    return Value(
        tuple(length - width + 1 for width, length in zip(weights.shape, signal.shape, strict=True)), at
    )


def _gaussian(context: Elaborator, term: Op) -> Value:
    """The normal density, whose last argument is a variance or a covariance."""
    point, mean, spread = _values(context, term)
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
    "add": _add, "neg": _neg, "apply": _apply, "div": _div, "product": _product, "pow": _pow,
    "inner": _inner, "cosine": _inner, "transpose": _transpose, "bars": _bars, "norm": _norm,
    "square": _of_square, "inverse": _of_square, "pseudo_inverse": _pseudo_inverse, "diag": _diag,
    "identity": _constant_array, "ones": _constant_array, "softmax": _softmax, "along": _along,
    "reduce": _reduce, "moment": _moment, "kth_largest": _kth_largest, "correlate": _correlate,
    "gaussian": _gaussian, "length": _count,
}  # fmt: skip
