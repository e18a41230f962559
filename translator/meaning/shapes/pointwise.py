"""Elaboration of what works element by element: which axes of the operands line up."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations

from translator.ir.nodes import Const, Node, Take
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.shapes.values import Axes, Value
from translator.meaning.vocabulary.habits import is_parameter
from translator.meaning.vocabulary.polynomials import ONE, Poly
from translator.meaning.vocabulary.terms import Op, Product, Term, symbol_of

_SPREAD_AXIS = Topic("the axis of {}", Effect.NUMBERS)


def combine(
    context: Elaborator, term: Op, values: list[Value], build: Callable[[list[Node]], Node], verb: str
) -> Value:
    """`verb` has two places, for the operands that do not fit."""
    ranks = [len(value.shape) for value in values]
    if not any(ranks):
        return Value((), lambda _: build([value.at(()) for value in values]))
    widest = ranks.index(max(ranks))
    shape = list(values[widest].shape)
    readers = []
    for number, value in enumerate(values):
        places = _places(context, term, number, value, widest, shape)
        for place, size in zip(places, value.shape, strict=True):
            # With three axes or more, a length of 1 is only ever written in order to be spread.
            if context.sizes.same(shape[place], ONE) and (shape[2:] or context.sizes.resolve(size).constant):
                shape[place] = size
            elif not _is_spread(context, size, shape[place]) and not context.sizes.equate(shape[place], size):
                pair = [(term.args[n], values[n]) for n in sorted((widest, number))]
                crossed = len(shape) == len(value.shape) == 2 and all(
                    map(context.sizes.may_equal, shape, value.shape[::-1])
                )
                help = rf"{context.quote(term.args[number].span)}^\top fits" if crossed else ""
                raise context.mismatch(verb, term.args[number].span.to(term.args[widest].span), pair, help)
        readers.append(_reader(context, value, places, shape))
    result = Value(tuple(shape), lambda axes: build([read(axes) for read in readers]))
    result.places = values[widest].places
    return result


def _is_spread(context: Elaborator, size: Poly, over: Poly) -> bool:
    return context.sizes.same(size, ONE) and not context.sizes.same(over, ONE)


def _reader(
    context: Elaborator, value: Value, places: tuple[int, ...], shape: list[Poly]
) -> Callable[[Axes], Node]:
    def read(axes: Axes) -> Node:
        spread = [
            _is_spread(context, size, shape[place]) for size, place in zip(value.shape, places, strict=True)
        ]
        own = tuple(
            [context.axis(ONE) if wide else axes[place] for wide, place in zip(spread, places, strict=True)]
        )
        node = value.at(own)
        for axis, wide in zip(own, spread, strict=True):
            node = Take(node, axis, Const(0)) if wide else node
        return node

    return read


def _places(
    context: Elaborator, term: Op, number: int, value: Value, widest: int, shape: list[Poly]
) -> tuple[int, ...]:
    """A smaller operand goes along the last axes, unless its sizes or its origin say otherwise."""
    rank, sizes = len(value.shape), context.sizes
    trailing = tuple(range(len(shape) - rank, len(shape)))
    if rank in (0, len(shape)):
        return trailing
    if value.places and max(value.places) < len(shape):
        return value.places
    options = [
        places
        for places in combinations(range(len(shape)), rank)
        if all(sizes.may_equal(shape[place], size) for place, size in zip(places, value.shape, strict=True))
    ]
    if len(options) == 1 and trailing not in options:
        context.choices.note(f"{context.quote(term.args[number].span)} goes along the axis that has its size")
        return options[0]
    if len(options) == 2 == len(shape):
        symbol = symbol_of(operand := term.args[number])
        bias = symbol is not None and symbol.name.base in LETTERS.plain_bias
        present = features(
            "axis", spread=True, samples_in_columns=bias and _has_samples_in_columns(term.args[widest])
        )
        question = _SPREAD_AXIS.about(context.quote(operand.span))
        if context.choices.whether(
            question, term.span, "one entry for each row", "one entry for each column", present
        ):
            return (0,)
    return trailing


def _has_samples_in_columns(term: Term) -> bool:
    """`W X`, where the weights stand on the left."""
    if type(term) is not Product:
        return False
    left, right = (symbol_of(arg) for arg in term.args)
    return left is not None and is_parameter(left.name) and (right is None or not is_parameter(right.name))
