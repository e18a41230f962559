"""Lists, concatenations and block matrices, and taking them apart."""

from __future__ import annotations

import math
from dataclasses import dataclass

from translator.diagnostics import Span, error
from translator.ir.nodes import Axis, Const, Kernel, Node, Operand, Position, Take
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import FREE, LETTERS, Features, features
from translator.meaning.operators.calls import part_of_call
from translator.meaning.operators.entry import (
    Operator,
    Spelling,
    TermKey,
    builtin,
    by_rule,
    look_of_matrices,
    looks_like,
    rows,
)
from translator.meaning.operators.folds import open_fold
from translator.meaning.operators.reductions import FIRST, LAST
from translator.meaning.ranks.looks import LOWERCASE, Look
from translator.meaning.ranks.network import Constraint
from translator.meaning.ranks.problem import RankProblem
from translator.meaning.ranks.rows import Lines, cost, gives, keeps, rule
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.shapes.values import Axes, Value, call, total
from translator.meaning.vocabulary.kinds import (
    ARRAYS,
    COLUMN,
    GRIDS,
    KINDS,
    MATRIX,
    ROW,
    SCALAR,
    VECTORS,
    rank_of,
)
from translator.meaning.vocabulary.polynomials import ONE, Poly
from translator.meaning.vocabulary.terms import (
    Blocks,
    Builtin,
    Component,
    Fold,
    FunctionCall,
    Index,
    Join,
    Joining,
    Op,
    Term,
    is_listing,
    listing_in,
    number_of,
    parts,
)

END_TO_END, STACKED = "joined end to end", "stacked"
JOINED_AXIS = Topic("the axis that joins {}", Effect.NUMBERS)
_TABLES = (Joining.ROW, Joining.COLUMN)


def _join_lines(style: Joining, look: Look, listed: bool, tokens: bool) -> Lines:
    """One part against the whole. A `listed` part stands for many, as in x_1, ..., x_n.

    `tokens` says that a model of sequences takes the whole.
    """
    table, along = style in _TABLES, ROW if style is Joining.ROW else COLUMN
    for whole in VECTORS:
        facing = features("join", across=table and whole != along, row=not table and whole == ROW)
        yield (SCALAR, whole), STACKED, facing + _as_entry(style, look)
        for part in () if style is Joining.ENTRIES else VECTORS:
            price = features(
                "join",
                part_across=(table or look is Look.TRANSPOSED) and part != along,
                part_turned=part != whole,
                listed_end_to_end=listed and style is Joining.COMMA,
                tokens_end_to_end=tokens,
            )
            yield (part, whole), END_TO_END, facing + price
    for part in VECTORS:
        if table and part != along:
            yield (part, MATRIX), STACKED, features("join", stacked_rows=style is Joining.COLUMN)
        else:
            usual = listed and style is not Joining.CONCAT
            yield (part, MATRIX), STACKED, features("join", stacked_rows=usual, stacked=not usual)
    if style is not Joining.ENTRIES:
        yield from keeps(GRIDS, FREE, END_TO_END)


def _as_entry(style: Joining, look: Look) -> Features:
    if style in (*_TABLES, Joining.ENTRIES):
        return features("join", scalar_vector_letter=style in _TABLES and look is Look.LOWER_VECTOR)
    stacks_arrays = style is Joining.CONCAT or (style is Joining.SEMICOLON and look is not Look.NUMBER)
    return features("join", scalar_symbol=stacks_arrays or look in (*LOWERCASE, Look.CALL))


def _join_ranks(problem: RankProblem, term: Join) -> int:
    variables, result = [problem.visit(arg) for arg in term.args], problem.fresh()
    if tokens := _is_sequence_of_tokens(term, problem.users.get(term)):
        problem.tokens.add(term)
    for number, (arg, variable) in enumerate(zip(term.args, variables, strict=True)):
        listed = is_listing(arg)
        entry = parts(arg)[-1] if listed else arg
        style = (
            Joining.CONCAT if listed and type(entry) is Join and term.style is Joining.COMMA else term.style
        )
        priced = rule(_join_lines, style, problem.looks[entry], listed, tokens)
        if number and len(priced.readings) > 1:  # one question for the whole list
            problem.constraints.append(Constraint((variable, result, problem.fresh()), priced, term, (arg,)))
        else:
            problem.relate(term, (arg,), (variable,), priced, result)
    return result


def _is_sequence_of_tokens(term: Join, user: Term | None) -> bool:
    r"""`\mathrm{BERT}([x_1, \dots, x_n])`."""
    if type(user) is not FunctionCall or term.style is Joining.CONCAT or not any(map(is_listing, term.args)):
        return False
    return any(model in user.name.base.lower() for model in LETTERS.sequence_model)


def _block_lines() -> Lines:
    yield from gives((SCALAR,), MATRIX) + gives(VECTORS, MATRIX, cost("join.vector_block"))
    yield from keeps((MATRIX,), cost("join.matrix_block"))


def _blocks_ranks(problem: RankProblem, term: Blocks) -> int:
    variables, result = [problem.visit(arg) for arg in term.args], problem.fresh()
    for arg, variable in zip(term.args, variables, strict=True):
        problem.relate(term, (arg,), (variable,), rule(_block_lines), result)
    return result


def _component_lines() -> Lines:
    yield from gives(VECTORS, SCALAR, FREE, "entries") + keeps(
        ARRAYS, cost("join.equal_parts"), "equal parts"
    )


def _same_rank() -> Lines:
    return (((a, b), "", FREE) for a in KINDS for b in KINDS if rank_of(a) == rank_of(b))


def _component_ranks(problem: RankProblem, term: Component) -> int:
    result = by_rule(problem, term, rule(_component_lines))
    if (first := problem.components.setdefault(term.span, result)) != result:
        problem.constraints.append(Constraint((first, result), rule(_same_rank), term))
    return result


@dataclass
class _Part:
    """A part of a join. With `index` it stands for one part at each of its values."""

    term: Term
    value: Value
    index: Index | None = None
    backwards: bool = False


def _part(context: Elaborator, term: Term) -> _Part:
    if type(term) is not Fold or not is_listing(term):
        return _Part(term, context.value(term))
    body, _ = open_fold(context, term)
    if len(term.indices) > 1 or term.conditions or context.ranges.of[term.indices[0]].moving:
        raise error("not-supported", "the length of this list is not a size", term.span, "write it as a sum")
    context.needed.append((context.ranges.of[term.indices[0]].count, term))
    return _Part(term.body, body, term.indices[0], term.backwards)


def _join(context: Elaborator, term: Join) -> Value:
    parts, rank = [_part(context, arg) for arg in term.args], context.rank(term)
    axis = _join_axis(context, term, parts, rank) if rank > 1 else 0
    return _joined(context, term, parts, rank, axis)


def _join_axis(context: Elaborator, term: Join, parts: list[_Part], rank: int) -> int:
    if term.style in (*_TABLES, Joining.ENTRIES):
        return rank - 1 if term.style is Joining.ROW else rank - 2
    stacked = [part for part in parts if len(part.value.shape) < rank]
    listed = bool(stacked) and term.style is Joining.COMMA and term not in context.ranked.tokens
    present = features(
        "axis",
        joined=not stacked,
        joined_by_semicolon=not stacked and term.style is Joining.SEMICOLON and not parts[0].index,
        stacked=stacked,
        stacked_by_comma=listed,
        stacked_columns=listed and context.ranked.terms[stacked[0].term] == COLUMN,
    )
    question = JOINED_AXIS.about(context.quote(term.span))
    return 0 if context.choices.whether(question, term.span, FIRST, LAST, present) else rank - 1


def _joined(context: Elaborator, term: Op, parts: list[_Part], rank: int, axis: int) -> Value:
    across: tuple[Poly, ...] | None = None
    lengths = []
    for part in parts:
        shape = part.value.shape
        thick = len(shape) == rank
        rest = shape[:axis] + shape[axis + 1 :] if thick else shape
        across = across or rest
        if not all(map(context.sizes.equate, across, rest)):
            pair = [(parts[0].term, parts[0].value), (part.term, part.value)]
            raise context.mismatch("join {} and {}", term.span, pair)
        repeats = context.ranges.of[part.index].count if part.index else ONE
        lengths.append(repeats * (shape[axis] if thick else ONE))
    across = across or ()

    def at(axes: Axes) -> Node:
        others = axes[:axis] + axes[axis + 1 :]
        if all(len(part.value.shape) < rank and not part.index for part in parts):
            return Kernel("stack", tuple(Operand(part.value.at(others)) for part in parts), (axes[axis],))
        alongs = [axes[axis]] if len(parts) == 1 else [context.axis(length) for length in lengths]
        operands = [
            Operand(_piece(context, part, rank, axis, others, along), (along,))
            for part, along in zip(parts, alongs, strict=True)
        ]
        return operands[0].value if len(parts) == 1 else Kernel("concatenate", tuple(operands), (axes[axis],))

    return Value((*across[:axis], Poly.total(lengths), *across[axis:]), at)


def _piece(context: Elaborator, part: _Part, rank: int, axis: int, others: Axes, along: Axis) -> Node:
    thick = len(part.value.shape) == rank
    own: Axes = ()
    if thick:
        own = (context.axis(part.value.shape[axis]) if part.index else along,)
    node = part.value.at((*others[:axis], *own, *others[axis:]))
    if part.index is None:
        return node
    turn = context.index_axis(part.index)
    if part.backwards:
        last = context.size_node(context.ranges.of[part.index].count - 1)
        forwards, turn = turn, context.axis(context.ranges.of[part.index].count)
        node = Take(node, forwards, call("add", last, call("neg", Position(turn))))
    return (
        Kernel("flatten", (Operand(node, (turn, *own)),), (along,))
        if thick
        else Take(node, turn, Position(along))
    )


def _blocks(context: Elaborator, term: Blocks) -> Value:
    width = term.width
    cells = [context.value(arg) for arg in term.args]
    rows = [range(start, start + width) for start in range(0, len(cells), width)]
    if any(cell.shape for cell in cells):
        heights, widths = [context.sizes.fresh() for _ in rows], [context.sizes.fresh() for _ in range(width)]
        cells = [
            _block(context, arg, cells[n], heights[n // width], widths[n % width])
            for n, arg in enumerate(term.args)
        ]
    rank = len(cells[0].shape)
    lines = [
        _joined(context, term, [_Part(term.args[n], cells[n]) for n in row], max(rank, 1), rank // 2)
        for row in rows
    ]
    return _joined(context, term, [_Part(term, line) for line in lines], 2, 0)


def _block(context: Elaborator, term: Term, cell: Value, height: Poly, width: Poly) -> Value:
    """A cell as a matrix: a 0 fills its block, and a vector is one column or one row."""
    kind = context.ranked.terms[term]
    varies = {SCALAR: (False, False), COLUMN: (True, False), ROW: (False, True)}.get(kind, (True, True))
    own = iter(cell.shape)
    shape = tuple(next(own) if long else ONE for long in varies)
    shape = (height, width) if number_of(term) == 0 else shape
    if not all(map(context.sizes.equate, shape, (height, width))):
        raise context.mismatch("fit the block {} beside the others", term.span, [(term, cell)])
    context.needed += [(height, term), (width, term)]
    return Value(
        shape, lambda axes: cell.at(tuple(axis for axis, long in zip(axes, varies, strict=True) if long))
    )


def _gives_parts(context: Elaborator, call: FunctionCall) -> bool:
    """Whether it may return a tuple, since nothing says that it gives one array."""
    signature, ranked = context.givens.signature_of(call.name), context.ranked
    is_shaped = call in ranked.pointwise_calls or call in ranked.gradient_calls
    return not is_shaped and (signature is None or signature.result is None)


def _component(context: Elaborator, term: Component) -> Value:
    """One of the names in a tuple on the left: an entry of a vector, or an equal part of the last axis."""
    number, count = term.number, term.count
    if type(called := term.args[0]) is FunctionCall and _gives_parts(context, called):
        return part_of_call(context, called, term)
    whole = context.value(term.args[0])
    entries = context.rank(term) < len(whole.shape)
    width = ONE if entries else context.sizes.fresh()
    if not context.sizes.equate(whole.shape[-1], width * count):
        raise context.mismatch(f"split {{}} in {count}", term.span, [(term.args[0], whole)])

    def at(axes: Axes) -> Node:
        along = context.axis(whole.shape[-1])
        if entries:
            return Take(whole.at((along,)), along, Const(number))
        start = context.size_node(width * number)
        return Take(whole.at((*axes[:-1], along)), along, total([Position(axes[-1]), start]))

    return Value(() if entries else (*whole.shape[:-1], width), at)


def _flatten(context: Elaborator, term: Builtin) -> Value:
    value = context.value(term.args[0])
    if len(value.shape) == 1:
        return value

    def at(axes: Axes) -> Node:
        operand = context.whole(value)
        return Kernel(
            "flatten", (Operand(operand.value, operand.core[:: -1 if term.function == "vec" else 1]),), axes
        )

    return Value((math.prod(value.shape, start=ONE),), at)


def _spell_concat(span: Span, args: tuple[Term, ...]) -> Term:
    if len(args) == 1 and (members := listing_in(args[0])):
        return Join(span, (members,))
    return args[0] if len(args) == 1 and type(args[0]) is Join else Join(span, args)


_FLAT = rows(gives(GRIDS, COLUMN), gives(VECTORS, COLUMN, cost("whole.flat_vector")))
ENTRIES: dict[TermKey, Operator] = {
    Join: Operator(
        _join_ranks,
        _join,
        look_of_matrices,
        "join {} to the rest",
        {"concat concatenate cat": Spelling(_spell_concat, 0)},
    ),
    Blocks: Operator(_blocks_ranks, _blocks, looks_like(Look.MATRICES)),
    Component: Operator(_component_ranks, _component, verb="split {}"),
    "vec": Operator(_FLAT, _flatten, spellings={"vec": builtin("vec")}),  # column after column
    "flatten": Operator(_FLAT, _flatten, spellings={"flatten": builtin("flatten")}),
}
