"""Elaboration of index notation: subscripts, and sums and their like over an index."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from translator.diagnostics import error
from translator.ir.nodes import (
    Axis,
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
from translator.meaning.shaping.linear import Linear
from translator.meaning.shaping.origins import slot_of
from translator.meaning.shaping.ranges import Access
from translator.meaning.shaping.values import Axes, Value, call, factors_of, is_number, negate, total
from translator.meaning.vocabulary.polynomials import ONE, ZERO, Poly
from translator.meaning.vocabulary.terms import Call as CallTerm
from translator.meaning.vocabulary.terms import (
    Fold,
    Index,
    Op,
    Ref,
    Term,
    Var,
    free_indices,
    is_op,
    symbol_of,
    walk,
)

if TYPE_CHECKING:
    from translator.meaning.shaping.elaborator import Elaborator

# Given the array's own axis and the axis asked for, if one is kept: what to read along, and where to take.
Picker = Callable[[Axis | None], tuple[Axis, Node | None, bool]]


def node_of(context: Elaborator, form: Linear, origin: Poly = ZERO) -> Node:
    """A written position, less the origin."""
    terms: list[Node] = []
    rest = form.rest - origin
    for index, factor in form.factors.items():
        rest += factor * (context.ranges.of[index].start or ZERO)
        position: Node = Position(context.index_axis(index))
        step = context.size_node(factor)
        terms.append(
            position
            if is_number(step, 1)
            else negate(position)
            if is_number(step, -1)
            else call("mul", step, position)
        )
    return total([*terms, context.size_node(rest)])


def open_index(context: Elaborator, index: Index, free: bool = False) -> None:
    others = [other for bound in (index.low, index.high) if bound for other in free_indices(bound)]
    if any(other not in context.ranges.of for other in others):
        raise error(
            "not-supported", "this bound uses an index that comes after it", index.span, "write two sums"
        )
    context.ranges.open(index, context.linear, others, free)


def _subscript(context: Elaborator, term: Op) -> Value:
    array, positions = term.args[0], term.args[1:]
    value = context.value(array)
    if type(array) is CallTerm and term.option == "family":
        question = f"the family of functions {array.name.python}"
        context.readings.assume(
            question, "one function that returns all their results, stacked first", term.span
        )
    busy = set() if type(array) is Ref else set(free_indices(array))
    pickers: list[Picker] = []
    kept: list[Poly | None] = []
    for axis, position in enumerate(positions):
        length, slot = value.shape[axis], slot_of(array, axis)
        origin = context.origins.of(slot) if term.option != "sample" else ZERO
        picker: Picker
        count: Poly | None
        if is_op(position, "all"):
            picker, count = _whole, length
        elif type(position) is Op and position.op == "slice":
            picker, count = _slice(context, position, length, origin, term.option == "from 0")
        else:
            picker, count = (
                _element(
                    context, position, Access(Linear({}, ZERO), length, origin, slot, term.span), busy, term
                ),
                None,
            )
            busy.update(free_indices(position) if type(array) is not Ref else ())
        pickers.append(picker)
        kept.append(count)

    def at(axes: Axes) -> Node:
        asked = iter(axes)
        picks = [picker(next(asked) if count else None) for picker, count in zip(pickers, kept, strict=True)]
        node = value.at((*(axis for axis, _, _ in picks), *asked))
        for axis, where, clamp in picks:
            node = node if where is None or axis not in node.free else Take(node, axis, where, clamp)
        return node

    return Value((*(count for count in kept if count), *value.shape[len(positions) :]), at)


def _whole(axis: Axis | None) -> tuple[Axis, Node | None, bool]:
    assert axis is not None
    return axis, None, False


def _slice(context: Elaborator, term: Op, length: Poly, origin: Poly, half_open: bool) -> tuple[Picker, Poly]:
    first, last = (context.linear(end) for end in term.args)
    width = first and last and last.minus(first)
    if first is None or last is None or width is None or width.factors or first.factors:
        raise error(
            "not-supported", "the ends of a slice must be sizes", term.span, "write it as a sum over an index"
        )
    first_size, count = context.sizes.use(first.rest), context.sizes.use(width.rest) + int(not half_open)
    origin = ZERO if half_open else origin
    if not context.sizes.require(first_size - origin + count, length, "a slice passes the end of its array"):
        raise error("shape-mismatch", "this slice passes the end of the array", term.span)

    def pick(axis: Axis | None) -> tuple[Axis, Node | None, bool]:
        assert axis is not None
        return context.axis(length), total([Position(axis), context.size_node(first_size - origin)]), False

    return pick, count


def _element(context: Elaborator, position: Term, access: Access, busy: set[Index], whole: Op) -> Picker:
    form, sizes = context.linear(position), context.sizes
    if form and form.factors:
        access.position = form
        context.ranges.read(access)
        index, factor = next(iter(form.factors.items()))
        plain = len(form.factors) == 1 and factor == ONE and index not in busy
        if not plain or form.rest.terms:
            context.needed += [(context.ranges.of[other].count, position) for other in form.factors]

        def along(_: Axis | None) -> tuple[Axis, Node | None, bool]:
            found = context.ranges.of[index]
            if (
                plain
                and sizes.same(found.count, access.length)
                and sizes.same(form.rest + (found.start or ZERO), access.origin)
            ):
                return context.index_axis(index), None, False
            return context.axis(access.length), node_of(context, form, access.origin), access.clamp

        return along
    value = context.value(position)
    inside = list(walk(position))
    symbols = [term.name for term in inside if type(term) is Ref]
    gathered = any(is_op(term, "index") or isinstance(term, CallTerm | Fold) for term in inside)
    origin = ZERO if gathered or whole.option == "from 0" else access.origin
    context.integers.update(symbols)
    if form and form.rest.constant is not None:
        written = form.rest - origin
        if written.offset < 0 or not sizes.require(
            written + 1, access.length, "a position passes the end of its array"
        ):
            raise error("shape-mismatch", "this position is outside the array", position.span)

    def at_position(_: Axis | None) -> tuple[Axis, Node | None, bool]:
        if form and all(name in sizes.named for name in form.rest.names):
            return context.axis(access.length), context.size_node(form.rest - origin), False
        counted = any(type(term) is Var for term in inside)  # an argument counts from 0
        return (
            context.axis(access.length),
            total([value.at(()), context.size_node(-origin if counted else ZERO)]),
            False,
        )

    return at_position


def open_fold(context: Elaborator, term: Fold) -> tuple[Value, Callable[[], Node | None]]:
    """The body, and the mask that the bounds and conditions make."""
    for index in term.indices:
        open_index(context, index)
    tests = [context.value(condition) for condition in term.conditions]
    for condition in term.conditions:
        context.ranges.compare(free_indices(condition))
    moving = [
        (relation, context.value(Var(index.span, index)), context.value(bound))
        for index in term.indices
        for relation, bound, _ in context.ranges.of[index].moving
    ]

    def mask() -> Node | None:
        nodes = [call(relation, index.at(()), bound.at(())) for relation, index, bound in moving]
        nodes += [test.at(()) for test in tests]
        for access in (access for index in term.indices for access in context.ranges.of[index].guarded):
            position = node_of(context, access.position, access.origin)
            nodes += [call("ge", position, Const(0)), call("lt", position, context.size_node(access.length))]
        while len(nodes) > 1:
            nodes[:2] = [call("and", *nodes[:2])]
        return nodes[0] if nodes else None

    context.masks.update(dict.fromkeys(term.indices, mask))
    return context.value(term.body), mask


def fold(context: Elaborator, term: Fold) -> Value:
    reduction = term.reduction
    if reduction.startswith("each"):
        raise error(
            "not-supported",
            "a list with dots needs brackets around it",
            term.span,
            r"write [a_1, \dots, a_n]",
        )
    body, mask = open_fold(context, term)
    counts = [context.ranges.of[index].count for index in term.indices]
    ordered = reduction.startswith("prod") and len(body.shape) > 1
    if (ordered or reduction.startswith("arg")) and len(term.indices) > 1:
        raise error("not-supported", "this takes one index at a time", term.span)
    if ordered and (len(body.shape) > 2 or not context.sizes.equate(*body.shape)):
        raise context.mismatch(
            "take the product of matrices {}, which are not square", term.span, [(term.body, body)]
        )
    if reduction.startswith("arg"):
        context.readings.note(f"{reduction} gives a position counted from 0")

    def at(axes: Axes) -> Node:
        over, test = tuple(map(context.index_axis, term.indices)), mask()
        if ordered:
            return _ordered_product(context, term, body, test, axes)
        node = body.at(axes)
        if reduction == "sum" and test is None:
            return Contract(factors_of(node), over)
        return Reduce(cast(Reduction, "prod" if "prod" in reduction else reduction), node, over, test)

    def mean(axes: Axes) -> Node | None:
        node = body.at(axes) if mask() is None else None
        if node is None or sum(len(factor.free) > len(term.indices) for factor in factors_of(node)) > 1:
            return None
        return Reduce("mean", node, tuple(map(context.index_axis, term.indices)))

    if reduction != "sum":
        return Value(body.shape, at)
    return Value(
        body.shape,
        at,
        contracted=counts[0],
        root=body.root,
        divides=body.divides,
        mean=(math.prod(counts, start=ONE), mean),
    )


def _ordered_product(context: Elaborator, term: Fold, body: Value, test: Node | None, axes: Axes) -> Node:
    from_left, (row, column) = context.index_axis(term.indices[0]), context.axes(body.shape)
    node = body.at((row, column))
    if test is not None:
        node = call("where", test, node, call("indicator", call("eq", Position(row), Position(column))))
    # The product in the opposite order is the transpose of the product of the transposes.
    step = -1 if term.reduction == "prod_reversed" else 1
    return Kernel("ordered_product", (Operand(node, (from_left, *(row, column)[::step])),), axes[::step])


def softmax_over(context: Elaborator, term: Op, index: Index, operand: Value) -> Value:
    """Normalised over the values that the index takes, within any bounds on it."""
    kernel = "log_softmax" if term.option.startswith("log") else "softmax"

    def at(axes: Axes) -> Node:
        node, axis = operand.at(axes), context.index_axis(index)
        node = negate(node) if term.option.startswith("softmin") else node
        test = context.masks[index]() if index in context.masks else None
        node = node if test is None else call("where", test, node, Const(-math.inf))
        return Kernel(kernel, (Operand(node, (axis,)),), (axis,))

    return Value(operand.shape, at)


def _named_softmax(context: Elaborator, term: Op) -> Value:
    operand, index = term.args
    if type(index) is not Var:
        raise error("not-supported", "this index is neither summed nor on the left side", index.span)
    return softmax_over(context, term, index.index, context.value(operand))


def label_comparison(context: Elaborator, term: Op) -> list[Value] | None:
    """An index that is compared with a class label counts from 0, as labels do."""
    if term.option not in ("eq", "ne"):
        return None
    for number, (index, other) in enumerate((term.args, term.args[::-1])):
        symbol = symbol_of(other)
        if (
            type(index) is Var
            and symbol
            and (other is not symbol or symbol.name.base in ("y", "label", "target", "class"))
        ):
            if index.index.low and context.origins.default(index.index) == ONE:
                context.readings.assume(f"the labels {symbol.name.python}", "counted from 0", term.span)
            values = [_position(context, index.index), context.value(other)]
            return values[:: -1 if number else 1]
    return None


def _position(context: Elaborator, index: Index) -> Value:
    return Value((), lambda _: Position(context.index_axis(index)))


TABLE = {"index": _subscript, "softmax_over": _named_softmax}
