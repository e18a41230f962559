"""A kind is a rank, except that a vector is a column or a row."""

from __future__ import annotations

SCALAR, COLUMN, ROW, MATRIX = 0, 1, -1, 2
VECTORS = (COLUMN, ROW)
TENSORS = (3, 4, 5, 6, 7, 8)
ARRAYS = (*VECTORS, MATRIX, *TENSORS)
KINDS = (SCALAR, *ARRAYS)


def rank_of(kind: int) -> int:
    return abs(kind)


def kinds_of(rank: int) -> tuple[int, ...]:
    return VECTORS if rank == 1 else (rank,) if rank in KINDS and rank >= 0 else ()
