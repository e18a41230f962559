"""What loops do to whole arrays: put an element in, add one at an end, shift a window, and draw noise."""

from __future__ import annotations

from functools import partial, reduce
from typing import cast

from translator.ir.nodes import Const, Contract, Kernel, Node, Operand, Position, Take
from translator.meaning.choices.weights import FREE
from translator.meaning.operators.entry import Operator, TermKey, by_rule, rows
from translator.meaning.operators.indexing import open_subscript
from translator.meaning.ranks.looks import Look
from translator.meaning.ranks.problem import RankProblem
from translator.meaning.ranks.rows import Lines, cost, filling, keeps, one_of, rule, stacking
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.shapes.origins import slot_of
from translator.meaning.shapes.values import Axes, Value, call, is_number, negate
from translator.meaning.vocabulary.kinds import KINDS, MATRIX, SCALAR, VECTORS
from translator.meaning.vocabulary.polynomials import ONE
from translator.meaning.vocabulary.terms import Builtin, Noise, Slice, Subscript, WholeAxis, number_of, parts


def _put_ranks(problem: RankProblem, term: Builtin) -> int:
    target, value = term.args
    variables = [problem.visit(target), problem.visit(value)]
    problem.relate(
        term, (value,), variables[1:], rule(filling, problem.looks[value] is Look.NUMBER), variables[0]
    )
    return problem.variables[parts(target)[0]]


def _put(context: Elaborator, term: Builtin) -> Value:
    target, value = cast(Subscript, term.args[0]), context.value(term.args[1])
    old, pickers, kept = open_subscript(context, target)
    own = (*kept, *old.shape[len(pickers) :])
    if not all(map(context.sizes.equate, own, value.shape)):
        raise context.mismatch(
            "assign to {} the value {}", term.span, [(target, Value(own, old.at)), (term.args[1], value)]
        )

    def at(axes: Axes) -> Node:
        tests, inner, shifts = [], [], []
        for position, picker, axis in zip(target.args[1:], pickers, axes, strict=False):
            if type(position) is WholeAxis:
                inner.append(axis)
                continue
            part = context.axis(kept[len(inner)]) if type(position) is Slice else None
            pick = picker(iter([part] if part else []))
            where = pick.position or Position(pick.axis)
            if part is None:
                tests.append(call("eq", Position(axis), where))
                continue
            offset = call("add", Position(axis), negate(Take(where, part, Const(0))))
            tests += [call("ge", offset, Const(0)), call("lt", offset, context.size_node(kept[len(inner)]))]
            inner.append(part)
            shifts.append((part, offset))
        new = value.at((*inner, *axes[len(pickers) :])[: len(value.shape)])
        for part, offset in shifts if value.shape else ():
            new = Take(new, part, offset, clamp=True)
        return call("where", reduce(partial(call, "and"), tests), new, old.at(axes))

    return Value(old.shape, at)


def _end_lines() -> Lines:
    """An element, and a stack before and after it is added. A number fills an element of any shape."""
    for (kind, stack), _, present in stacking(1):
        yield (kind, stack, stack), "", present
        if kind != SCALAR:
            yield (SCALAR, stack, stack), "", present + cost("spread.constant")


def _with_element(context: Elaborator, term: Builtin) -> Value:
    element, stack = context.operands(term)
    if not all(map(context.sizes.equate, element.shape, stack.shape[1:])):
        raise context.mismatch(
            "put {} beside {}", term.span, list(zip(term.args, (element, stack), strict=True))
        )
    length = stack.shape[0]
    if term.function == "prepend":
        context.first_places[term] = context.origins.of(slot_of(term.args[1], 0)) - 1
    elif term.function == "append":
        context.first_places[term] = context.origins.of(slot_of(term.args[1], 0))

    def at(axes: Axes) -> Node:
        one, old = context.axis(ONE), context.axis(length)
        operands = [
            Operand(element.at(axes[1:][: len(element.shape)]), (one,)),
            Operand(stack.at((old, *axes[1:])), (old,)),
        ]
        whole = context.axis(length + 1) if term.function == "shift" else axes[0]
        node = Kernel("concatenate", tuple(operands[:: -1 if term.function == "append" else 1]), (whole,))
        return node if whole is axes[0] else Take(node, whole, Position(axes[0]))

    return Value((length if term.function == "shift" else length + 1, *stack.shape[1:]), at)


def _noise_ranks(problem: RankProblem, term: Noise) -> int:
    result = problem.fresh()
    problem.prefer(result, rule(one_of, KINDS))
    for parameter in term.args:
        problem.relate(term, (parameter,), (problem.visit(parameter),), rule(filling, True), result)
    return result


def _noise(context: Elaborator, term: Noise) -> Value:
    """Its node only carries the parameters, until the statement becomes a draw."""
    parameters, shape = context.operands(term), context.fresh_shape(term)
    for argument, value in zip(term.args, parameters, strict=True):
        if not all(map(context.sizes.equate, value.shape, shape)):
            raise context.mismatch("draw with the parameter {}", term.span, [(argument, value)])
    context.needed += [(size, term) for size in shape]
    return Value(
        shape, lambda axes: call(term.distribution, *(p.at(axes[: len(p.shape)]) for p in parameters))
    )


def _first(context: Elaborator, term: Builtin) -> Value:
    """These only guide the ranks: noise has an element for each of the result's, and parameters may not."""
    return context.operands(term)[0]


def _correlated(context: Elaborator, term: Builtin) -> Value:
    """Standard normal noise, given a mean, and a variance or a covariance."""
    mean, spread, noise = context.operands(term)
    if not all(map(context.sizes.equate, mean.shape, noise.shape)):
        raise context.mismatch("draw with the mean {}", term.span, [(term.args[0], mean)])
    if not all(context.sizes.equate(size, noise.shape[-1]) for size in spread.shape):
        raise context.mismatch("draw with the covariance {}", term.span, [(term.args[1], spread)])

    def centred(axes: Axes) -> Node:
        if len(spread.shape) < 2:
            return call("mul", call("sqrt", spread.at(axes[len(axes) - len(spread.shape) :])), noise.at(axes))
        over = context.axes(noise.shape)
        return Contract((Kernel("cholesky", (context.whole(spread),), axes + over), noise.at(over)), over)

    def at(axes: Axes) -> Node:
        place = mean.at(axes[: len(mean.shape)])
        return centred(axes) if is_number(place, 0) else call("add", place, centred(axes))

    return Value(noise.shape, at)


def _correlated_ranks(problem: RankProblem, term: Builtin) -> int:
    return by_rule(problem, term, rule(_correlated_lines, number_of(term.args[0]) is not None))


def _correlated_lines(mean_is_number: bool) -> Lines:
    """The mean, the spread, the noise and the result."""
    for kind in KINDS:
        for spread in (SCALAR, *VECTORS, MATRIX) if kind in VECTORS else (SCALAR,):
            yield (kind, spread, kind, kind), "", FREE
            if kind != SCALAR:
                one_mean = cost("whole.one_drawn_mean" if spread == MATRIX else "spread.constant")
                yield (SCALAR, spread, kind, kind), "", FREE if mean_is_number else one_mean


_ALIKE = rows(((kind, kind, kind), "", FREE) for kind in KINDS)

ENTRIES: dict[TermKey, Operator] = {
    "put": Operator(_put_ranks, _put, verb="assign {}"),
    **dict.fromkeys(
        ("prepend", "append", "shift"), Operator(rows(_end_lines()), _with_element, verb="put {} beside {}")
    ),
    Noise: Operator(_noise_ranks, _noise, lambda *_: Look.LOWER),
    "drawn": Operator(_ALIKE, _first, lambda *_: Look.LOWER),
    "shared": Operator(rows(keeps(KINDS)), _first, lambda *_: Look.CONSTANT),
    "correlated": Operator(_correlated_ranks, _correlated, lambda *_: Look.LOWER),
}
