"""Elaboration of what runs along whole axes: norms, softmax, moments and windows."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from translator.diagnostics import error
from translator.ir.nodes import (
    Const,
    Contract,
    Kernel,
    Node,
    Operand,
    Position,
    Reduce,
    Reduction,
    Take,
)
from translator.meaning.ranking import rules
from translator.meaning.shaping.indexing import softmax_over
from translator.meaning.shaping.values import Axes, Value, call, negate
from translator.meaning.vocabulary.polynomials import ONE, Poly
from translator.meaning.vocabulary.terms import Op, Ref, Term, free_indices, is_op, number_of, walk

if TYPE_CHECKING:
    from translator.meaning.shaping.elaborator import Elaborator


def _inner(context: Elaborator, term: Op) -> Value:
    left, right = context.operands(term)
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
        lengths = (length_of(context.whole(value)) for value in (left, right))
        return call("div", node, call("mul", *lengths)) if term.op == "cosine" else node

    return Value((), at, contracted=left.shape[-1] if left.shape else None)


def length_of(operand: Operand, order: Node | None = None) -> Node:
    return Kernel("vector_norm", (operand, Operand(order or Const(2))))


def _norm(context: Elaborator, term: Op) -> Value:
    value, *order = context.operands(term)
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
            return length_of(operand, power)
        if power is None:
            return Kernel("nuclear_norm" if kind == "nuclear" and rank == 2 else "frobenius_norm", (operand,))
        if kind == "induced":
            return Kernel("matrix_norm", (operand, Operand(power)))
        flat = context.axis(math.prod(value.shape, start=ONE))
        return length_of(Operand(Kernel("flatten", (operand,), (flat,)), (flat,)), power)

    return Value((), at)


def _softmax(context: Elaborator, term: Op) -> Value:
    (value,) = context.operands(term)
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
    (value,) = context.operands(term)

    def at(axes: Axes) -> Node:
        operand = Operand(value.at(axes), axes[-1:])
        if term.option == "normalize":
            return call("div", operand.value, length_of(operand))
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
    (value,) = context.operands(term)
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
    (value,) = context.operands(term)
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
    weights, signal = context.operands(term)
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


TABLE: dict[str, Callable[[Elaborator, Op], Value]] = {
    "inner": _inner,
    "cosine": _inner,
    "norm": _norm,
    "softmax": _softmax,
    "along": _along,
    "reduce": _reduce,
    "moment": _moment,
    "length": _count,
    "kth_largest": _kth_largest,
    "correlate": _correlate,
}
