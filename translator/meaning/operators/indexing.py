r"""Subscripts: an element, a row, a slice, a window or a gather.

x_{i+m}   ->   Take(Read x, axis, Position i + Position m)
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from translator.diagnostics import Span, error
from translator.ir.nodes import Axis, Const, Node, Position, Take
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.operators.entry import Operator, TermKey
from translator.meaning.ranks.faces import face_of, prior
from translator.meaning.ranks.looks import PLAIN, Look
from translator.meaning.ranks.problem import RankProblem
from translator.meaning.ranks.rows import Lines, cost, rule, stacking
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.shapes.linear import Linear, undelayed
from translator.meaning.shapes.origins import slot_of
from translator.meaning.shapes.ranges import Access
from translator.meaning.shapes.values import Axes, Value, call, total
from translator.meaning.vocabulary.habits import is_capital
from translator.meaning.vocabulary.kinds import ARRAYS, COLUMN, ROW, kinds_of, rank_of
from translator.meaning.vocabulary.polynomials import ONE, ZERO, Poly
from translator.meaning.vocabulary.terms import (
    POSITIONS,
    Fold,
    FunctionCall,
    Index,
    Indexing,
    Op,
    Ref,
    Slice,
    Subscript,
    Term,
    Var,
    WholeAxis,
    free_indices,
    is_sample,
    parts,
    refs_in,
    walk,
)

FAMILY = Topic("the family of functions {}", Effect.NUMBERS)


class Pick(NamedTuple):
    """The axis to read along and, unless that is all, the position to take on it."""

    axis: Axis
    position: Node | None = None
    clamp: bool = False


Picker: TypeAlias = Callable[[Iterator[Axis]], Pick]  # takes the axes that it keeps


def kept_positions(term: Subscript) -> list[Op]:
    return [position for position in term.args[1:] if isinstance(position, WholeAxis | Slice)]


def _lines(count: int, kept: int, leaves: int, capital: bool, bracket: bool) -> Lines:
    """`leaves` is the kind of vector that is expected to be left."""
    for kind in ARRAYS:
        for result in kinds_of(rank_of(kind) - count + kept) if rank_of(kind) >= count else ():
            turned = result == -leaves
            price = features("subscript", capital_column=turned and capital, turned=turned and not capital)
            left_over = rank_of(result) - kept if bracket else 0
            yield (kind, result), "", price + cost("subscript.partial") * left_over


def _ranks(problem: RankProblem, term: Subscript) -> int:
    base, positions, kept = term.args[0], term.args[1:], kept_positions(term)
    for position in positions:
        for number in parts(position) if position in kept else (position,):
            problem.require_scalar(number, term)
    if type(base) is FunctionCall and not kept:
        return _member_ranks(problem, base, len(positions))
    if type(base) is not Ref:
        problem.visit(base)
    elif kept:
        problem.prefer(problem.symbol(base.name), prior("face.sliced", len(positions)), base.span)
    else:
        sample = term.style is Indexing.SAMPLE
        step = not sample and _picks_a_step(problem, positions)
        in_trajectory = not sample and _picks_a_trajectory(problem, term, base, positions)
        if sample and (entries := _positions_in_sample(problem, term, base)):
            problem.expect(base, 1 + entries, step=True)
        else:
            problem.expect(base, len(positions), sample=sample, step=step or in_trajectory)
        problem.steps.update([term] if step and len(positions) == 1 else [])
    if type(base) is Ref:
        problem.variables[base], problem.looks[base] = (
            problem.symbols[base.name],
            face_of(base.look or base.name).look,
        )
    capital = type(base) is Ref and not kept and problem.looks[base] is Look.CAPITAL
    leaves = ROW if capital or (type(base) is Ref and kept[:1] == [positions[-1]]) else COLUMN
    bracket = type(base) is not Ref and not is_sample(base)
    priced = rule(_lines, len(positions), len(kept), leaves, capital, bracket)
    return problem.relate(term, (base,), (problem.variables[base],), priced)


def _positions_in_sample(problem: RankProblem, sample: Subscript, array: Ref) -> int:
    """A drawn `A_t` looks as it would if it were not drawn: its capital makes it no row of a matrix."""
    user = problem.users.get(sample)
    if type(user) is not Subscript or user.args[0] is not sample or kept_positions(user):
        return 0
    return len(user.args) - 1 if len(sample.args) == 2 and is_capital(array.name) else 0


def _picks_a_trajectory(problem: RankProblem, term: Term, array: Ref, positions: tuple[Term, ...]) -> bool:
    """Which one an `s_{i,t}` is from says no more about its face than which step of a loop."""
    if len(positions) != 2:
        return False
    is_drawn = type(positions[0]) is Var and bool(positions[0].index.sampled)
    is_timed = any(
        index.name.base in LETTERS.time for position in positions for index in free_indices(position)
    )
    is_passed = array.name.base in LETTERS.state_or_action and type(problem.users.get(term)) is FunctionCall
    return is_drawn or (is_timed and (is_passed or array.name in problem.opaque))


def _picks_a_step(problem: RankProblem, positions: tuple[Term, ...]) -> bool:
    """As in `x_t` and `W^{(l)}`, which are what they would be in one step; but not in `W_{ij}`."""
    letters = {
        index.name.base
        for position in positions
        for index in free_indices(position)
        if index in problem.counters
    }
    return bool(letters & LETTERS.depth) or (len(positions) == 1 and bool(letters - LETTERS.sure_index))


def _member_ranks(problem: RankProblem, call: FunctionCall, count: int) -> int:
    """The call's own rows price the member, and the call gives a stack of them."""
    member = problem.visit(call)
    problem.pointwise_calls.discard(call)
    problem.results.setdefault(call, member)
    problem.variables[call] = problem.relate(call, (), (member,), rule(stacking, count))
    return member


def _look(term: Subscript, inner: list[Look]) -> Look:
    if term.style is Indexing.SAMPLE:
        return Look.LOWER if inner[0] is Look.CONSTANT else inner[0]
    entry = inner[0] is Look.CAPITAL and len(term.args) == 3 and not kept_positions(term)
    return Look.ELEMENT if entry or inner[0] in PLAIN else inner[0]


def open_subscript(
    context: Elaborator, term: Subscript, beside: set[Index] | None = None
) -> tuple[Value, list[Picker], list[Poly]]:
    """The array, how each position picks from it, and the lengths of the axes that are kept.

    `beside` is given for the variable of a derivative, and has the indices of its operand.
    """
    array, positions = term.args[0], term.args[1:]
    value = context.value(array)
    if type(array) is FunctionCall and term.style is Indexing.FAMILY:
        answer = "one function that returns all their results, stacked first"
        if len(positions) == 1:
            context.families[array.name] = len(value.shape)
        context.choices.assume(FAMILY.about(array.name.python), term.span, answer)
    # An expression may already vary along an index, which then cannot name one of its axes too.
    busy = {*(beside or ()), *free_indices(array)}
    pickers: list[Picker] = []
    kept: list[Poly] = []
    for axis, position in enumerate(positions):
        length, slot = value.shape[axis], slot_of(array, axis)
        origin = ZERO if term.style is Indexing.SAMPLE else context.origins.of(slot)
        if type(position) is WholeAxis:
            pickers.append(lambda asked: Pick(next(asked)))
            kept.append(length)
        elif type(position) is Slice:
            picker, count = _slice(context, position, length, origin, term.style is Indexing.FROM_ZERO)
            pickers.append(picker)
            kept.append(count)
        else:
            pickers.append(
                _element(
                    context, term, position, Access(Linear({}, ZERO), length, origin, slot, term.span), busy
                )
            )
            busy.update(() if type(array) is Ref and beside is None else free_indices(position))
    return value, pickers, kept


def _elaborate(context: Elaborator, term: Subscript) -> Value:
    value, pickers, kept = open_subscript(context, term)

    def at(axes: Axes) -> Node:
        asked = iter(axes)
        picks = [picker(asked) for picker in pickers]
        node = value.at((*(pick.axis for pick in picks), *asked))
        for axis, where, clamp in picks:
            if where is not None and axis in node.free:
                node = Take(node, axis, where, clamp)
        for pick in picks if term.style is Indexing.PADDED else ():
            if pick.clamp and pick.position:
                node = call("where", call("ge", pick.position, Const(0)), node, Const(0))
        return node

    return Value((*kept, *value.shape[len(pickers) :]), at)


def _slice(
    context: Elaborator, term: Slice, length: Poly, origin: Poly, half_open: bool
) -> tuple[Picker, Poly]:
    first, last = (context.linear(end) for end in term.args)
    width = first and last and last.minus(first)
    if first is None or width is None or width.factors or first.factors:
        help = "write it as a sum over an index"
        raise error("not-supported", "the ends of a slice must be sizes", term.span, help)
    start, count = context.sizes.use(first.rest), context.sizes.use(width.rest)
    if not half_open:
        start, count = start - origin, count + 1
    if not context.sizes.require(start + count, length, "a slice passes the end of its array"):
        raise error("shape-mismatch", "this slice passes the end of the array", term.span)

    def pick(asked: Iterator[Axis]) -> Pick:
        return Pick(context.axis(length), total([Position(next(asked)), context.size_node(start)]))

    return pick, count


def _element(
    context: Elaborator, whole: Subscript, position: Term, access: Access, busy: set[Index]
) -> Picker:
    form = context.linear(position)
    if (
        form
        and form.factors
        and whole.style is Indexing.PADDED
        and (form.rest.terms or len(form.factors) > 1)
    ):
        return _delayed(context, form, access)
    if form and form.factors:
        access.position = form
        return _moving(context, position, access, busy)
    value, inside = context.value(position), list(walk(position))
    context.integers.update(ref.name for ref in _counting_in(position))
    gathered = any(isinstance(term, Subscript | FunctionCall | Fold) for term in inside)
    ranked = whole.style is Indexing.RANKED
    origin = ZERO if (gathered and not ranked) or whole.style is Indexing.FROM_ZERO else access.origin
    if form and form.rest.constant is not None:
        _check_bounds(
            context, form.rest - origin, access.length, whole.style is Indexing.FROM_ZERO, position.span
        )
        origin = -access.length if form.rest.constant < 0 and whole.style is Indexing.FROM_ZERO else origin
    elif form:
        context.ranges.read_fixed(replace(access, position=form, origin=origin))

    def pick(_: Iterator[Axis]) -> Pick:
        if form and all(name in context.sizes.named for name in form.rest.names):
            return Pick(context.axis(access.length), context.size_node(form.rest - origin))
        sized = not form and any(ref.name in context.sizes.named for ref in refs_in(position))
        counted = ranked or sized or any(type(term) is Var for term in inside)  # an argument counts from 0
        return Pick(
            context.axis(access.length),
            total([value.at(()), context.size_node(-origin if counted else ZERO)]),
        )

    return pick


def _check_bounds(context: Elaborator, place: Poly, length: Poly, wraps: bool, span: Span) -> None:
    """`x[-1]` is the last element, as in code."""
    needed = -place if place.offset < 0 else place + 1
    if (place.offset < 0 and not wraps) or not context.sizes.require(
        needed, length, "a position passes the end of its array"
    ):
        raise error("shape-mismatch", "this position is outside the array", span)


def _counting_in(position: Term) -> Iterator[Ref]:
    """Its symbols, but for the scores of an arg max, which are no whole numbers."""
    if type(position) is Ref:
        yield position
    elif not (type(position) is Fold and position.reduction in POSITIONS):
        for part in parts(position):
            yield from _counting_in(part)


def _moving(context: Elaborator, position: Term, access: Access, busy: set[Index]) -> Picker:
    """A position that is linear in the indices. Where it simply runs along the axis, nothing is taken."""
    form, sizes = access.position, context.sizes
    context.ranges.read(access)
    index, factor = next(iter(form.factors.items()))
    plain = len(form.factors) == 1 and factor == ONE and index not in busy
    if not plain or form.rest.terms:
        context.needed += [(context.ranges.of[other].count, position) for other in form.factors]

    def pick(_: Iterator[Axis]) -> Pick:
        found = context.ranges.of[index]
        aligned = plain and sizes.same(form.rest + (found.start or ZERO), access.origin)
        if aligned and sizes.same(found.count, access.length):
            return Pick(context.index_axis(index))
        return Pick(context.axis(access.length), context.position_node(form, access.origin), access.clamp)

    return pick


def _delayed(context: Elaborator, form: Linear, access: Access) -> Picker:
    """The array is as long as if it were read without the delay."""
    access.position = undelayed(form)
    context.ranges.read(access)
    return lambda _: Pick(context.axis(access.length), context.position_node(form, access.origin), clamp=True)


def _misplaced(_: object, term: Op) -> Any:
    raise error("not-supported", "a colon belongs in the subscript of an array", term.span)


ENTRIES: dict[TermKey, Operator] = {
    Subscript: Operator(_ranks, _elaborate, _look, "take so many indices of {}"),
    WholeAxis: Operator(_misplaced, _misplaced),
    Slice: Operator(_misplaced, _misplaced),
}
