r"""Products: scaling, element by element, inner, outer, of matrices, and Kronecker's.

a^\top b   ->   (row, column) gives a scalar, as an inner product;  a b^\top, a matrix
"""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from translator.ir.nodes import Contract, Kernel, Node, Operand
from translator.meaning.choices.weights import FREE, LETTERS, Features, features
from translator.meaning.operators.calls import gives_a_score
from translator.meaning.operators.cross import cross_product, is_cross_product
from translator.meaning.operators.entry import Operator, TermKey, look_of_matrices, plain_look
from translator.meaning.operators.shifts import is_shifted_operator, shifted_matrix
from translator.meaning.ranks.looks import LOWERCASE, MATRIX_LOOKS, SETTINGS, Look
from translator.meaning.ranks.network import NUMBER
from translator.meaning.ranks.problem import RankProblem
from translator.meaning.ranks.rows import INNER, MATMUL, OUTER, POINTWISE, Lines, by_rank, cost, rule
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.shapes.pointwise import combine
from translator.meaning.shapes.scaling import carry_scale, scale_to_mean
from translator.meaning.shapes.values import Axes, Value, call, multiply
from translator.meaning.vocabulary.habits import is_capital
from translator.meaning.vocabulary.kinds import (
    ARRAYS,
    COLUMN,
    GRIDS,
    KINDS,
    MATRIX,
    ROW,
    SCALAR,
    TENSORS,
    VECTORS,
    rank_of,
)
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import (
    Add,
    Divide,
    FunctionCall,
    Neg,
    Norm,
    Num,
    Product,
    Ref,
    Softmax,
    Subscript,
    Term,
    Times,
    Transpose,
    applies,
    factors_in,
    free_indices,
    parts,
    symbol_of,
)

KRONECKER = "a Kronecker product"
_WORKED_ON = frozenset({Look.MAPPED, Look.GATE})


class _Written(NamedTuple):
    """`ends_in_row` is a lowercase letter before a transpose that nothing follows, as in a b^T."""

    sign: Times
    left: Look
    right: Look
    ends_in_row: bool = False
    gated: bool = False
    blends: bool = False
    of_rows: bool = False  # Q_i K_j^T
    attends: bool = False  # Q ⊗ K^T, or a softmax ⊗ V

    def either(self, looks: Container[Look]) -> bool:
        return self.left in looks or self.right in looks


def _lines(written: _Written) -> Lines:
    if written.sign in (Times.HADAMARD, Times.POINTWISE):
        yield from _hadamard(FREE, strict=written.sign is Times.HADAMARD)
    elif written.sign is Times.TENSOR:
        yield from _tensor(written)
    elif written.blends:
        yield from _hadamard(FREE, strict=False)
        for kinds, reading, price in _lines(written._replace(blends=False)):
            if reading != POINTWISE:
                yield kinds, reading, price + cost("hadamard.blend_as_product")
    else:
        if written.sign is not Times.AT:
            yield from _scaling(written)
        yield from _of_vectors(written)
        yield from _of_matrices(written)


def _hadamard(price: Features, strict: bool) -> Lines:
    for a in KINDS:
        for b in KINDS:
            scalar, unequal = SCALAR in (a, b), rank_of(a) != rank_of(b)
            odd = features(
                "hadamard", with_scalar=scalar, unequal=unequal and not scalar, turned=a == -b != SCALAR
            )
            yield (a, b, max(a, b, key=rank_of)), POINTWISE, price + odd if strict else price


def _tensor(written: _Written) -> Lines:
    """Some papers write ⊗ for the product with a gate."""
    outer = features("hadamard", gated_outer=written.gated)
    yield from (((a, b, MATRIX), OUTER, outer) for a in VECTORS for b in VECTORS)
    kronecker = features("hadamard", gated_kronecker=written.gated or written.attends)
    yield (MATRIX, MATRIX, MATRIX), KRONECKER, kronecker
    if written.attends:
        yield (MATRIX, MATRIX, MATRIX), MATMUL, FREE
    mapped = written.either((Look.MAPPED, Look.CALL))
    price = features("hadamard", mapped_as_tensor=mapped, as_tensor=not mapped)
    yield from _hadamard(FREE if written.gated else price, strict=True)


def _scaling(written: _Written) -> Lines:
    dotted = written.sign is Times.DOT and written.left in LOWERCASE and written.right in LOWERCASE
    yield (SCALAR, SCALAR, SCALAR), POINTWISE, features("scale", dotted_letters=dotted)
    for kind in ARRAYS:
        as_matrix = kind in GRIDS and written.sign is not Times.STAR
        before, after = _around_matrix(written) if as_matrix else _around_vector(written)
        yield (SCALAR, kind, kind), POINTWISE, before
        yield (kind, SCALAR, kind), POINTWISE, after


def _around_matrix(written: _Written) -> tuple[Features, Features]:
    """The prices of a scalar before the array, and after it."""
    left, right = written.left, written.right
    exempt = left in (*SETTINGS, Look.TRANSPOSED, Look.ELEMENT) or written.ends_in_row
    applied = not exempt and (right is Look.WEIGHT or left is Look.LOWER_VECTOR)
    lowercase = left is Look.LOWER and not applied and not exempt
    return (
        features("scale", before_weights=applied, lowercase_before_matrix=lowercase),
        features(
            "scale",
            constant_after_matrix=right in SETTINGS,
            constant_after_transpose=left is Look.TRANSPOSED and right is Look.CONSTANT,
            after_matrix=right not in SETTINGS,
        ),
    )


def _around_vector(written: _Written) -> tuple[Features, Features]:
    left, right = written.left, written.right
    if written.sign is Times.DOT and {left, right} <= {Look.VECTOR, *LOWERCASE}:
        return (
            features("scale", dotted_lowercase=left in LOWERCASE),
            features("scale", dotted_lowercase=right in LOWERCASE),
        )
    if left is Look.TRANSPOSED:
        return FREE, features("scale", after_row=right is not Look.NUMBER)
    after = features("scale", constant_after_vector=right in SETTINGS, after_vector=right not in SETTINGS)
    return features("scale", before_row=written.ends_in_row), after


def _of_vectors(written: _Written) -> Lines:
    on_left, on_right = written.left is Look.TRANSPOSED, written.right is Look.TRANSPOSED
    inner = features("vectors", inner_by_right=on_right and not written.of_rows, unmarked_inner=not on_right)
    inner = cost("vectors.at_inner") if written.sign is Times.AT else inner
    yield (ROW, COLUMN, SCALAR), INNER, FREE if on_left else inner
    outer = features("vectors", outer_by_left=on_left, unmarked_outer=not on_left)
    yield (COLUMN, ROW, MATRIX), OUTER, FREE if on_right else outer
    inner, pointwise = _of_like_vectors(written)
    for kind in VECTORS:
        yield (kind, kind, SCALAR), INNER, inner
        if written.sign is Times.STAR or not (on_left or on_right):
            yield (kind, kind, kind), POINTWISE, pointwise


def _of_like_vectors(written: _Written) -> tuple[Features, Features]:
    """The prices of an inner product, and of one element by element."""
    bold, gate = written.left is written.right is Look.VECTOR, written.either((Look.GATE,))
    match written.sign:
        case Times.DOT if written.either((*_WORKED_ON, Look.CONSTANT, Look.WORD)):
            return cost("vectors.dot_mapped_inner"), cost("vectors.dot_mapped_pointwise")
        case Times.DOT:
            return FREE, features("vectors", dot_bold_pointwise=bold, dot_pointwise=not bold)
        case Times.AT:
            return cost("vectors.at_inner"), cost("vectors.at_pointwise")
        case Times.STAR:
            return cost("vectors.star_inner"), FREE
        case Times.CROSS:
            return cost("vectors.cross_inner"), features(
                "vectors", cross_bold_pointwise=bold, cross_pointwise=not bold
            )
        case _ if bold:
            return cost("vectors.bold_inner"), cost("vectors.bold_pointwise")
        case _:
            return cost("vectors.inner"), features("vectors", gate_pointwise=gate, pointwise=not gate)


def _of_matrices(written: _Written) -> Lines:
    starred = written.sign is Times.STAR
    plainly = written.either(MATRIX_LOOKS) or written.sign is Times.AT
    crossed = written.sign is Times.CROSS and written.left is written.right is Look.VECTOR
    marked = features("matrices", marked=starred or written.sign is Times.AT, crossed=crossed)
    yield (MATRIX, COLUMN, COLUMN), MATMUL, marked
    yield (ROW, MATRIX, ROW), MATMUL, marked
    yield (COLUMN, MATRIX, ROW), MATMUL, cost("matrices.column_first")
    yield (MATRIX, ROW, COLUMN), MATMUL, cost("matrices.row_last")
    odd = features("matrices", starred_lowercase=starred, lowercase=not starred)
    price = features("matrices", starred=starred) if plainly else odd
    for kind in GRIDS:
        yield (kind, kind, kind), MATMUL, price + features("matrices", stacks=kind in TENSORS)
        if starred or not plainly:
            yield (kind, kind, kind), POINTWISE, FREE
        elif written.sign in (Times.DOT, Times.CROSS) or written.either(_WORKED_ON):
            yield (kind, kind, kind), POINTWISE, cost("matrices.pointwise")
        yield from _scaling_rows(written, kind)
    for kind in TENSORS:
        yield (kind, MATRIX, kind), MATMUL, FREE
        yield (MATRIX, kind, kind), MATMUL, cost("matrices.stacks")
        yield (kind, COLUMN, kind - 1), MATMUL, cost("matrices.stacks")
        if written.left is Look.TRANSPOSED:
            yield (ROW, kind, kind - 1), MATMUL, cost("matrices.stacks")


def _scaling_rows(written: _Written, kind: int) -> Lines:
    for vector in VECTORS:
        for look, kinds in ((written.left, (vector, kind)), (written.right, (kind, vector))):
            constant = look is Look.CONSTANT
            if (
                look is Look.GATE
                and written.sign in (Times.DOT, Times.CROSS)
                and not written.either((Look.WEIGHT,))
            ):
                yield (*kinds, kind), POINTWISE, cost("matrices.gate")
            if constant or written.sign is Times.STAR or kinds[1] in TENSORS:
                yield (
                    (*kinds, kind),
                    POINTWISE,
                    features("matrices", constant_vector=constant, vector=not constant),
                )


def _ranks(problem: RankProblem, term: Product) -> int:
    left, right = term.args
    if type(right) is Ref and right.name.letter in LETTERS.smoothing and type(left) is not Num:
        problem.noise.add(right.name)  # a scaled ε is noise; the small constant stands alone or first
    variables = [problem.visit(left), problem.visit(right)]
    for variable in filter(None, variables) if _is_cosine(term, problem.users.get(term)) else ():
        problem.prefer(variable, rule(by_rank, FREE, FREE, cost("vectors.cosine_of_matrices")))
    if not any(variables):
        return NUMBER
    if term.sign is Times.DOT and _compares(left, right):
        for variable in variables:
            problem.prefer(variable, rule(by_rank, cost("vectors.compared_scalars"), FREE))
    if _weighs_pair(left) and type(right) is FunctionCall:
        problem.prefer(variables[0], rule(by_rank, FREE, cost("supplied.vector_weight")))
    written = _as_written(problem, term)
    if term.sign is Times.HADAMARD and any(map(_is_clipped_dot, term.args)):
        written = written._replace(sign=Times.POINTWISE)
    result = problem.relate(term, term.args, variables, rule(_lines, written))
    if written.of_rows:
        problem.prefer(result, rule(by_rank, FREE, cost("vectors.rows_as_blocks")))
    return result


def _is_clipped_dot(factor: Term) -> bool:
    r"""`\max(0, n \cdot l)`, which is a number even beside a sign for elements."""
    inside = parts(factor) if applies(factor, "maximum", "relu") else ()
    products = (part.args[0] if type(part) is Divide else part for part in inside)
    return any(type(product) is Product and product.sign is Times.DOT for product in products)


def _weighs_pair(factor: Term) -> bool:
    """The f of `f(x_i, x_j) g(x_j)`."""
    members = [arg for arg in parts(factor) if type(arg) is Subscript]
    return type(factor) is FunctionCall and len(members) == 2 and _share_no_index(*members)


def _as_written(problem: RankProblem, term: Product) -> _Written:
    left, right = term.args
    first, second = problem.looks[left], problem.looks[right]
    if first is Look.ELEMENT and len(parts(left)) <= 2 and type(right) is Ref and second is Look.WEIGHT:
        first = Look.LOWER_VECTOR  # x_i W
    elif first is second is Look.ELEMENT and term.sign is Times.DOT and _share_no_index(left, right):
        first = second = Look.LOWER_VECTOR  # q_i · k_j
    elif term.sign is Times.DOT and _are_query_and_key(left, right):
        first = second = Look.LOWER_VECTOR
    elif second is Look.WEIGHT and type(left) is Divide and type(left.args[0]) is Num:
        first = Look.ELEMENT  # a coefficient, as in (1 / c_i) W
    elif term.sign is Times.DOT and _is_direction(left) and _is_direction(right):
        first = second = Look.VECTOR  # a cosine
    elif term.sign is Times.NONE and type(left) is Product and left.sign is Times.TENSOR:
        first = Look.MATRICES
    user = problem.users.get(term)
    chained = any(type(near) is Product and near.sign is Times.DOT for near in (user, left))
    if chained and term.sign is Times.DOT and {first, second} <= LOWERCASE:
        first = second = Look.WORD  # h · w · d counts something
    followed = type(user) is Product and user.args[0] is term
    if second is Look.TRANSPOSED and first in LOWERCASE and not followed:
        return _Written(term.sign, Look.OTHER, second, ends_in_row=True)
    gated = term.sign is Times.TENSOR and (_gates(left, right) or _gates(right, left))
    attends = term.sign is Times.TENSOR and _attends(left, right)
    gated = gated and not attends
    of_rows = type(right) is Transpose and _are_rows(left, right.args[0])
    return _Written(term.sign, first, second, False, gated, _is_part_of_blend(term, user), of_rows, attends)


def _attends(left: Term, right: Term) -> bool:
    symbols = [symbol_of(parts(term)[0] if type(term) is Transpose else term) for term in (left, right)]
    lettered = [bool(symbol and symbol.name.base in LETTERS.attention) for symbol in symbols]
    is_turned = Transpose in (type(left), type(right))
    return (all(lettered) and is_turned) or (type(left) is Softmax and lettered[1])


def _are_rows(left: Term, right: Term) -> bool:
    members = [term.args for term in (left, right) if type(term) is Subscript and len(term.args) == 2]
    names = [array.name for array, _ in members if type(array) is Ref and not array.name.font]
    capitals = [name for name in names if name.base in LETTERS.attention]
    return len(capitals) == 2 and _share_no_index(left, right)


def _is_cosine(term: Product, user: Term | None) -> bool:
    r"""The numerator of `\frac{A \cdot B}{\|A\| \|B\|}`."""
    if term.sign is not Times.DOT or type(user) is not Divide or user.args[0] is not term:
        return False
    normed = [symbol_of(factor.args[0]) for factor in factors_in(user.args[1]) if type(factor) is Norm]
    operands = [symbol_of(arg) for arg in term.args]
    return all(operands) and [s and s.name for s in normed] == [s and s.name for s in operands]


def _gates(gate: Term, other: Term) -> bool:
    """A sigmoid or its like, or the M(F) of a supplied attention map over F."""
    last = factors_in(gate)[-1]
    passed = {arg.name for arg in last.args if type(arg) is Ref} if type(last) is FunctionCall else set()
    return applies(last, *LETTERS.gating) or (
        type(other) is Ref and passed == {other.name} and is_capital(other.name)
    )


def _is_part_of_blend(term: Product, user: Term | None) -> bool:
    """`M X + (1 - M) Z`, where M looks like an array."""
    own = (arg.name if isinstance(arg, Ref | FunctionCall) else _complemented(arg) for arg in term.args)
    arrays = {name for name in own if name and (name.font == "bold" or is_capital(name))}
    if not arrays or type(user) is not Add or term.sign is Times.AT:
        return False
    factors = [factor for part in user.args if type(part) is Product for factor in part.args]
    plain = {factor.name for factor in factors if isinstance(factor, Ref | FunctionCall)}
    return not (arrays & plain).isdisjoint(map(_complemented, factors))


def _complemented(term: Term) -> Name | None:
    match term:
        case Add(args=(Num(value=1), Neg(args=(Ref(name=name) | FunctionCall(name=name),)))):
            return name
    return None


def _are_query_and_key(left: Term, right: Term) -> bool:
    symbols = [symbol.name for symbol in map(symbol_of, (left, right)) if symbol and not symbol.name.font]
    return {name.base for name in symbols} == LETTERS.query_and_key


def _compares(left: Term, right: Term) -> bool:
    """`q_i · k_j` or `f(u) · f(v)`."""
    if type(left) is FunctionCall and type(right) is FunctionCall:
        return left.name == right.name and len(left.args) == 1 and not gives_a_score(left)
    return _are_query_and_key(left, right) and bool(free_indices(left) and free_indices(right))


def _is_direction(term: Term) -> bool:
    return type(term) is Divide and type(term.args[1]) is Norm


def _share_no_index(left: Term, right: Term) -> bool:
    return set(free_indices(left)).isdisjoint(free_indices(right))


def _look(term: Product, inner: list[Look]) -> Look:
    varying = [look for look in inner if look not in SETTINGS]
    if not varying:
        return plain_look(term, inner)
    if term.sign is not Times.TENSOR and (len(varying) == 1 or varying[0] is Look.TRANSPOSED):
        return Look.MATRICES if varying[0] in (Look.CAPITAL, Look.WEIGHT) else varying[0]
    if inner[1] is Look.TRANSPOSED and inner[0] in (Look.LOWER, Look.ELEMENT):
        return Look.TRANSPOSED
    look = look_of_matrices(term, inner)
    return Look.MAPPED if look is Look.OTHER and Look.MAPPED in inner else look


def _elaborate(context: Elaborator, term: Product) -> Value:
    reading = context.ranked.readings.get(term, POINTWISE)
    left, right = (
        shifted_matrix(context, factor)
        if reading == MATMUL and is_shifted_operator(factor)
        else context.value(factor)
        for factor in term.args
    )
    product = _READINGS[reading](context, term, left, right)
    return carry_scale(context, product, left, right, divides=False)


def _pointwise(context: Elaborator, term: Product, left: Value, right: Value) -> Value:
    if term.sign is Times.CROSS and is_cross_product(context, term, left, right):
        return cross_product(context, left, right)
    result = combine(
        context, term, [left, right], lambda nodes: multiply(*nodes), "multiply {} by {}, element by element"
    )
    if left.size and right.size and len(left.size.names) <= 3:
        result.size = left.size * right.size
    scale_to_mean(context, result, right, left.size)
    return result


def _outer(context: Elaborator, term: Product, left: Value, right: Value) -> Value:
    return Value(left.shape + right.shape, lambda axes: call("mul", left.at(axes[:1]), right.at(axes[1:])))


def _kronecker(context: Elaborator, term: Product, left: Value, right: Value) -> Value:
    def at(axes: Axes) -> Node:
        outer, inner = context.axes(left.shape), context.axes(right.shape)
        node = call("mul", left.at(outer), right.at(inner))
        for pair in zip(outer, inner, axes, strict=True):
            node = Kernel("flatten", (Operand(node, pair[:2]),), pair[2:])
        return node

    return Value(tuple(a * b for a, b in zip(left.shape, right.shape, strict=True)), at)


def _matmul(context: Elaborator, term: Product, left: Value, right: Value) -> Value:
    """As NumPy's: over the last axis of one and the last but one of the other, with leading axes alike."""
    inner, other = left.shape[-1], right.shape[max(len(right.shape) - 2, 0)]
    rows, columns = left.shape[-2:-1], right.shape[-1:] if len(right.shape) > 1 else ()
    stacks = (left.shape[:-2], right.shape[:-2])
    if not context.sizes.equate(inner, other) or not all(map(context.sizes.equate, *stacks)):
        operands = list(zip(term.args, (left, right), strict=True))
        raise context.mismatch("multiply {} by {}", term.span, operands, _advice(context, term, left, right))
    stack = max(stacks, key=len)

    def at(axes: Axes) -> Node:
        over, lead, own = context.axis(inner), axes[: len(stack)], axes[len(stack) :]
        first = left.at((*lead[: len(stacks[0])], *own[: len(rows)], over))
        return Contract((first, right.at((*lead[: len(stacks[1])], over, *own[len(rows) :]))), (over,))

    return Value(stack + rows + columns, at, contracted=left.contracted if _is_past_the_turn(term) else inner)


def _is_past_the_turn(term: Product) -> bool:
    r"""In `X W_Q W_K^\top X^\top`, queries meet keys where the transposes begin, not at the last factor."""
    turned = [type(factor) is Transpose for factor in factors_in(term)]
    return len(turned) > 3 and turned[-1] == turned[-2] != turned[0]


def _advice(context: Elaborator, term: Product, left: Value, right: Value) -> str:
    """The transpose that would make the product fit, if there is one."""
    first, second = term.args
    if len(left.shape) == 2 and context.sizes.may_equal(
        left.shape[0], right.shape[max(len(right.shape) - 2, 0)]
    ):
        return f"{_transposed(context, first)} {context.quote(second.span)} fits"
    if len(right.shape) == 2 and context.sizes.may_equal(right.shape[-1], left.shape[-1]):
        return f"{context.quote(first.span)} {_transposed(context, second)} fits"
    return ""


def _transposed(context: Elaborator, term: Term) -> str:
    text = context.quote(term.span)
    if type(term) is Transpose:
        return text.rpartition("^")[0] or context.quote(term.args[0].span)
    return rf"{text}^\top" if type(term) is Ref or text.endswith(")") else rf"({text})^\top"


_READINGS = {POINTWISE: _pointwise, OUTER: _outer, KRONECKER: _kronecker, INNER: _matmul, MATMUL: _matmul}
ENTRIES: dict[TermKey, Operator] = {Product: Operator(_ranks, _elaborate, _look, "multiply {} by {}")}
