"""Which ranks each operator takes and gives, and at what cost.

A rule is a list of lines: the operands' kinds and the result's, the reading, and the cost.
A "look" is what an operand seems to be on the page.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from translator.meaning.vocabulary.kinds import (
    ARRAYS,
    COLUMN,
    KINDS,
    MATRIX,
    ROW,
    SCALAR,
    TENSORS,
    VECTORS,
    kinds_of,
    rank_of,
)

POINTWISE, INNER, OUTER, MATMUL = (
    "element by element",
    "an inner product",
    "an outer product",
    "a matrix product",
)
KRONECKER, MATRIX_POWER, DETERMINANT, NORM = (
    "a Kronecker product",
    "a matrix power",
    "a determinant",
    "a norm",
)
END_TO_END, STACKED, ENTRIES, PARTS = "joined end to end", "stacked", "entries", "equal parts"
OWN_AXIS, OVER_INDEX = "over its own axis", "over an index"

Line: TypeAlias = tuple[tuple[int, ...], str, int]
Rule: TypeAlias = Iterator[Line]

MATRIX_LOOKS = ("capital", "weight", "matrices", "matrix sum", "transposed")
_LOWER = ("lower", "lower vector")
# The cost of a scalar spreading over an array in a sum.
_SPREAD = {
    "number": 0,
    "constant": 4,
    "element": 12,
    "other": 16,
    "mapped": 20,
    "gate": 20,
    "matrices": 20,
    "transposed": 20,
}
# Papers seldom write these on a vector, and hardly ever on a matrix.
_SCALAR_HABIT = {0: 0, 1: 13, 2: 30}
_ARRAY_FUNCTIONS = frozenset(
    [
        "maximum",
        "minimum",
        "clip",
        "where",
        "stop_gradient",
        "sigmoid",
        "tanh",
        "sign",
        "round",
        "indicator",
        "nonzero",
        "and",
        "or",
        "not",
    ]
)


def habit(function: str, activation: bool) -> Rule:
    for kind in KINDS:
        yield (
            (kind,),
            "",
            0 if activation or function in _ARRAY_FUNCTIONS else _SCALAR_HABIT[min(rank_of(kind), 2)],
        )


def broadcast(left: str, right: str, additive: bool) -> Rule:
    """Operands agree, except that a scalar spreads over anything and a vector over rows."""
    for kind in KINDS:
        yield (kind, kind, kind), "", 0
    for kind in VECTORS:
        yield (kind, -kind, kind), "", 15
    for look, other, order in ((left, right, 1), (right, left, -1)):
        for kind in ARRAYS:
            onto_whole = 14 * (look == "element" and other in (*_LOWER, "vector"))
            onto_matrix = 22 * (additive and rank_of(kind) > 1 and other in ("capital", "matrix sum"))
            yield (
                (*(SCALAR, kind)[::order], kind),
                "",
                _SPREAD.get(look, 30) + onto_whole + onto_matrix * (look in ("number", "other")),
            )
            for smaller in ARRAYS:
                if rank_of(smaller) < rank_of(kind):
                    bias = (
                        smaller == MATRIX
                        or look in ("vector", "bias")
                        or (other == "matrices" and look in _LOWER)
                    )
                    yield (*(smaller, kind)[::order], kind), "", 10 if bias else 45


def divide() -> Rule:
    for kind in KINDS:
        yield (kind, SCALAR, kind), "", 0
    for below in ARRAYS:
        cost = 14 if below in VECTORS else 65
        yield (SCALAR, below, below), "", cost + 2
        for above in ARRAYS:
            larger = above if rank_of(above) >= rank_of(below) else below
            yield (above, below, larger), "", cost + 25 * (rank_of(above) != rank_of(below))


def product(operator: str, left: str, right: str) -> Rule:
    if operator in ("odot", "pointwise"):
        yield from _hadamard(operator == "odot", 0)
    elif operator in ("otimes", "gate"):
        gated = operator == "gate"
        yield from (((a, b, MATRIX), OUTER, 15 * gated) for a in VECTORS for b in VECTORS)
        yield (MATRIX, MATRIX, MATRIX), KRONECKER, 0
        yield from _hadamard(
            True, 0 if gated else 25 - 10 * (not {"mapped", "call"}.isdisjoint((left, right)))
        )
    else:
        if operator != "@":
            yield from _scaling(operator, left, right)
        yield from _vector_products(operator, left, right)
        yield from _matrix_products(operator, left, right)


def _hadamard(written: bool, cost: int) -> Rule:
    for a in KINDS:
        for b in KINDS:
            unequal = 65 if SCALAR in (a, b) else 45 if rank_of(a) != rank_of(b) else 10 * (a != b)
            yield (a, b, a if rank_of(a) >= rank_of(b) else b), POINTWISE, cost + unequal * written


def _scaling(operator: str, left: str, right: str) -> Rule:
    yield (
        (SCALAR, SCALAR, SCALAR),
        POINTWISE,
        20 * (operator == "cdot" and left in _LOWER and right in _LOWER),
    )
    settings = ("number", "constant")
    for kind in ARRAYS:
        before, after = 0, 2 if right in settings else 6
        if rank_of(kind) > 1 and operator != "*":
            applied = (right == "weight" and left != "transposed") or left == "lower vector"
            before = (
                0 if left in settings else 35 if applied and left != "element" else 12 * (left == "lower")
            )
            after = 6 if right in settings else 35
        elif operator == "cdot" and {left, right} <= {"vector", *_LOWER}:
            before, after = (16 * (look in _LOWER) for look in (left, right))
        elif left == "column":
            before = 40
        elif left == "transposed":
            after = 30 * (right != "number")
        yield (SCALAR, kind, kind), POINTWISE, before
        yield (kind, SCALAR, kind), POINTWISE, after


def _vector_products(operator: str, left: str, right: str) -> Rule:
    yield (
        (ROW, COLUMN, SCALAR),
        INNER,
        0 if left == "transposed" else 60 if operator == "@" else 10 if right == "transposed" else 30,
    )
    yield (COLUMN, ROW, MATRIX), OUTER, 0 if right == "transposed" else 25 if left == "transposed" else 40
    bold, mapped = (
        left == right == "vector",
        not {"mapped", "gate", "constant", "word"}.isdisjoint((left, right)),
    )
    if operator == "cdot":
        inner, pointwise = (25, 2) if mapped else (0, 25 if bold else 15)
    elif operator == "@":
        inner, pointwise = 60, 90
    else:
        inner, pointwise = {"*": (40, 0), "times": (45, 45 if bold else 10)}.get(
            operator, (22, 30) if bold else (48, 2 if "gate" in (left, right) else 22)
        )
    for kind in VECTORS:
        yield (kind, kind, SCALAR), INNER, inner
        if operator == "*" or "transposed" not in (left, right):
            yield (kind, kind, kind), POINTWISE, pointwise


def _matrix_products(operator: str, left: str, right: str) -> Rule:
    written_as_matrices = left in MATRIX_LOOKS or right in MATRIX_LOOKS or operator == "@"
    starred = operator == "*"
    matmul = (15 if starred else 0) if written_as_matrices else 45 if starred else 25
    yield (MATRIX, COLUMN, COLUMN), MATMUL, 10 * (operator in ("*", "@"))
    yield (ROW, MATRIX, ROW), MATMUL, 10 * (operator in ("*", "@"))
    yield (COLUMN, MATRIX, ROW), MATMUL, 24
    yield (MATRIX, ROW, COLUMN), MATMUL, 40
    for kind in (MATRIX, *TENSORS):
        yield (kind, kind, kind), MATMUL, matmul + 10 * (kind > MATRIX)
        if operator != "@" and (starred or not written_as_matrices):
            yield (kind, kind, kind), POINTWISE, 0
        elif operator in ("cdot", "times") or not {"mapped", "gate"}.isdisjoint((left, right)):
            yield (kind, kind, kind), POINTWISE, 30
        for vector in VECTORS:
            if starred or left == "constant" or kind > MATRIX:
                yield (vector, kind, kind), POINTWISE, 20 if left == "constant" else 35
            if starred or right == "constant":
                yield (kind, vector, kind), POINTWISE, 20 if right == "constant" else 35
    for kind in TENSORS:
        yield (kind, MATRIX, kind), MATMUL, 0
        yield (MATRIX, kind, kind), MATMUL, 10
        yield (kind, COLUMN, kind - 1), MATMUL, 10


def power(look: str, exponent: str) -> Rule:
    """`exponent` is "inverse", "square", "pointwise" or "other"."""
    yield (SCALAR, SCALAR, SCALAR), POINTWISE, 0
    for kind in ARRAYS:
        yield (kind, kind, kind), POINTWISE, 25 + 20 * (rank_of(kind) > 1)
        yield (SCALAR, kind, kind), POINTWISE, 25 + 20 * (rank_of(kind) > 1)
        if kind != MATRIX:
            yield (kind, SCALAR, kind), POINTWISE, 14 * (exponent != "pointwise")
    if exponent == "pointwise" or look not in MATRIX_LOOKS:
        yield (MATRIX, SCALAR, MATRIX), POINTWISE, 14
    elif exponent == "square":
        yield (MATRIX, SCALAR, MATRIX), POINTWISE, 14 if look == "matrix sum" else 25
    elif exponent == "other":
        yield (MATRIX, SCALAR, MATRIX), POINTWISE, 35
    if exponent != "pointwise":
        plain = look in MATRIX_LOOKS and not (look == "matrix sum" and exponent == "square")
        yield (
            (MATRIX, SCALAR, MATRIX),
            MATRIX_POWER,
            (5 * (exponent == "square")) if plain else 20 if exponent == "inverse" else 40,
        )


def bars(look: str) -> Rule:
    yield (SCALAR, SCALAR), POINTWISE, 0
    for kind in VECTORS:
        yield (kind, kind), POINTWISE, 14
        yield (kind, SCALAR), NORM, 20 if look == "vector" else 40
    square = look in MATRIX_LOOKS
    yield (MATRIX, SCALAR), DETERMINANT, (10 * (look == "matrix sum")) if square else 45
    for kind in (MATRIX, *TENSORS):
        yield (kind, kind), POINTWISE, 25 if square and look != "matrix sum" else 14


def index(count: int, kept: int, look: str) -> Rule:
    for kind in ARRAYS:
        for result in kinds_of(rank_of(kind) - count + kept) if rank_of(kind) >= count else ():
            against = result == (COLUMN if look in ("capital", "rows") else ROW)
            yield (
                (kind, result),
                "",
                (8 if look == "capital" else 3) * against
                + 10 * (rank_of(result) - kept) * (look == "expression"),
            )


def assignment(count: int) -> Rule:
    for kind in KINDS:
        for result in kinds_of(rank_of(kind) + count) if count else (kind,):
            yield (kind, result), "", int(result == ROW and count > 0)


def join(style: str, look: str, listed: bool) -> Rule:
    """One part against the whole. `style` is the separator, "concat", "row", "column" or "entries"."""
    table = style in ("row", "column")
    for whole in VECTORS:
        facing = 10 * (whole != (ROW if style == "row" else COLUMN)) if table else int(whole == ROW)
        symbols = look in (*_LOWER, "call") or style == "concat" or (style == ";" and look != "number")
        yield (
            (SCALAR, whole),
            STACKED,
            facing + (6 * (look == "lower vector") if table else 22 * (symbols and style != "entries")),
        )
        for part in VECTORS if style != "entries" else ():
            across = (table or look == "transposed") and part != (ROW if style == "row" else COLUMN)
            yield (
                (part, whole),
                END_TO_END,
                facing + 15 * across + 2 * (part != whole) + 8 * (listed and style == ","),
            )
    for part in VECTORS:
        across = table and part != (ROW if style == "row" else COLUMN)
        yield (
            (part, MATRIX),
            STACKED,
            8 * (style == "column") if across else 8 if listed and style != "concat" else 25,
        )
    for kind in (MATRIX, *TENSORS) if style != "entries" else ():
        yield (kind, kind), END_TO_END, 0


def call(gives: str) -> Rule:
    """A supplied function's first argument against its result, which is "scalar", "summand" or "any"."""
    for argument in KINDS:
        for result in dict.fromkeys((SCALAR, *VECTORS, MATRIX, argument)):
            if gives in ("scalar", "summand"):
                cost = (0, 14 if gives == "scalar" else 6, 30)[min(rank_of(result), 2)]
            else:
                change = abs(rank_of(result) - rank_of(argument))
                cost = (
                    2 * (result != argument)
                    if not change
                    else 8
                    if max(map(rank_of, (result, argument))) == 1
                    else 22
                )
            yield (argument, result), "", cost


def moment(axes: int) -> Rule:
    for kind in ARRAYS:
        for result in kinds_of(rank_of(kind) - max(axes, 1))[:1]:
            yield (kind, result), "", 25 * (rank_of(kind) > 1 and not axes)


def softmax(indexed: bool) -> Rule:
    for kind in ARRAYS:
        yield (kind, kind), OWN_AXIS, 0
    if indexed:
        yield (SCALAR, SCALAR), OVER_INDEX, 10


def _each(kinds: tuple[int, ...], result: int | None, cost: int = 0, reading: str = "") -> list[Line]:
    return [((kind, kind if result is None else result), reading, cost) for kind in kinds]


_TWO_VECTORS: list[Line] = [((a, b, SCALAR), "", 0) for a in VECTORS for b in VECTORS]
_HIGHER = (MATRIX, *TENSORS)

# Operators whose rule depends on nothing else.
FIXED: dict[str, list[Line]] = {
    "transpose": [
        ((COLUMN, ROW), "", 0),
        ((ROW, COLUMN), "", 3),
        *_each(_HIGHER, None),
        *_each((SCALAR,), None, 60),
    ],
    "norm": [*_each((*VECTORS, MATRIX), SCALAR), *_each(TENSORS, SCALAR, 10), *_each((SCALAR,), SCALAR, 50)],
    "matrix norm": [*_each(_HIGHER, SCALAR), *_each(VECTORS, SCALAR, 40)],
    "inner": [
        *_TWO_VECTORS,
        *(((k, k, SCALAR), "", 10) for k in _HIGHER),
        ((SCALAR, SCALAR, SCALAR), "", 60),
    ],
    "length": [*_each(VECTORS, SCALAR), *_each(_HIGHER, SCALAR, 10)],
    "cosine": _TWO_VECTORS,
    "along": [*_each(VECTORS, None), *_each(_HIGHER, None, 10)],
    "reduce": [*_each(VECTORS, SCALAR), *_each(_HIGHER, SCALAR, 10)],
    "square": [((MATRIX, SCALAR), "", 0)],
    "inverse": [((MATRIX, MATRIX), "", 0)],
    "pseudo_inverse": [((MATRIX, MATRIX), "", 0)],
    "diag": [
        *_each(VECTORS, MATRIX, 0, "a diagonal matrix"),
        ((MATRIX, COLUMN), "the diagonal, as a vector", 25),
        ((MATRIX, MATRIX), "the diagonal, as a matrix", 30),
    ],
    "flatten": [*_each(_HIGHER, COLUMN), *_each(VECTORS, COLUMN, 30)],
    "identity": [((MATRIX,), "", 0)],
    "ones": [((COLUMN,), "", 0), ((ROW,), "", 6), ((MATRIX,), "", 30), ((SCALAR,), "", 70)],
    "kth_largest": [((kind, SCALAR, SCALAR), "", 0) for kind in VECTORS],
    "correlate": [((kind, kind, kind), "", 45 * (kind != MATRIX)) for kind in (COLUMN, MATRIX, 3)],
    "component": [*_each(VECTORS, SCALAR, 0, ENTRIES), *_each(ARRAYS, None, 10, PARTS)],
    "block": [*_each((SCALAR,), MATRIX, 0), *_each(VECTORS, MATRIX, 10), *_each((MATRIX,), MATRIX, 5)],
    "gaussian": [
        ((SCALAR, SCALAR, SCALAR, SCALAR), "", 0),
        *(
            ((COLUMN, mean, spread, SCALAR), "", 10 * (mean == SCALAR) + 20 * (spread != MATRIX))
            for mean in (SCALAR, COLUMN)
            for spread in (SCALAR, COLUMN, MATRIX)
        ),
    ],
}
