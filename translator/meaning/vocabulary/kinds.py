"""A kind is a rank, except that a vector is a column or a row."""

from __future__ import annotations

MAX_RANK = 8
SCALAR, COLUMN, ROW, MATRIX = 0, 1, -1, 2
VECTORS = (COLUMN, ROW)
TENSORS = tuple(range(3, MAX_RANK + 1))
GRIDS = (MATRIX, *TENSORS)
ARRAYS = (*VECTORS, *GRIDS)
KINDS = (SCALAR, *ARRAYS)
RANK_NAMES = ("a scalar", "a vector", "a matrix", *(f"{rank} axes" for rank in TENSORS))


def rank_of(kind: int) -> int:
    return abs(kind)


def kinds_of(rank: int) -> tuple[int, ...]:
    if rank == 1:
        return VECTORS
    return (rank,) if 0 <= rank <= MAX_RANK else ()
