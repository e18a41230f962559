"""What an operand seems to be on the page, which the rank rows take into account."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum, auto


class Look(IntEnum):
    NUMBER = auto()
    CONSTANT = auto()
    WORD = auto()
    LOWER = auto()
    LOWER_VECTOR = auto()  # a plain letter that is often a vector
    ELEMENT = auto()  # a plain letter with an index
    VECTOR = auto()  # bold
    BIAS = auto()
    CAPITAL = auto()
    WEIGHT = auto()
    TRANSPOSED = auto()
    MATRICES = auto()  # a product of them
    MATRIX_SUM = auto()
    MAPPED = auto()  # the result of work on each element
    GATE = auto()  # between 0 and 1
    CALL = auto()
    OTHER = auto()


SETTINGS = frozenset({Look.NUMBER, Look.CONSTANT})
LOWERCASE = frozenset({Look.LOWER, Look.LOWER_VECTOR})
PLAIN = LOWERCASE | {Look.WORD}
MATRIX_LOOKS = frozenset({Look.CAPITAL, Look.WEIGHT, Look.MATRICES, Look.MATRIX_SUM, Look.TRANSPOSED})


def has_matrix(looks: Iterable[Look]) -> bool:
    return not MATRIX_LOOKS.isdisjoint(looks)
