"""Rank rows: which kinds an operator takes and gives, under which reading, and what that costs."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from typing import TypeAlias

from translator.frozen import by_identity
from translator.meaning.choices.weights import FREE, Features, features, weigh
from translator.meaning.ranks.solver import Costs, Row
from translator.meaning.vocabulary.kinds import ARRAYS, KINDS, ROW, SCALAR, VECTORS, kinds_of, rank_of

POINTWISE, INNER, OUTER, MATMUL = (
    "element by element",
    "an inner product",
    "an outer product",
    "a matrix product",
)
MATRIX_POWER = "a matrix power"

Line: TypeAlias = tuple[tuple[int, ...], str, Features]  # the operands' kinds and the result's; the reading
Lines: TypeAlias = Iterator[Line]


@by_identity
class Rule:
    """A row ends in its reading only if the rule has several."""

    costs: Costs
    features: dict[Row, Features]
    readings: tuple[str, ...]


def cost(*names: str) -> Features:
    return names


def rule_of(lines: Iterable[Line]) -> Rule:
    priced = [(weigh(present), kinds, reading, present) for kinds, reading, present in lines]
    rule = Rule({}, {}, tuple(dict.fromkeys(reading for _, _, reading, _ in priced)))
    for price, kinds, reading, present in sorted(priced, key=lambda line: line[0]):
        row: Row = (*kinds, reading) if len(rule.readings) > 1 else kinds
        if row not in rule.costs:
            rule.costs[row], rule.features[row] = price, present
    return rule


@cache
def rule(lines: Callable[..., Iterable[Line]], *settings: Hashable) -> Rule:
    return rule_of(lines(*settings))


def keeps(kinds: tuple[int, ...], present: Features = FREE, reading: str = "") -> list[Line]:
    return [((kind, kind), reading, present) for kind in kinds]


def gives(kinds: tuple[int, ...], result: int, present: Features = FREE, reading: str = "") -> list[Line]:
    return [((kind, result), reading, present) for kind in kinds]


def one_of(kinds: tuple[int, ...]) -> list[Line]:
    return [((kind,), "", FREE) for kind in kinds]


def by_rank(*prices: Features) -> list[Line]:
    """A price for a scalar, for a vector and on; the last holds for all higher ranks."""
    return [((kind,), "", prices[min(rank_of(kind), len(prices) - 1)]) for kind in KINDS]


def filling(number: bool) -> Lines:
    """A value against the array that it is assigned to. A scalar may fill it."""
    yield from keeps(KINDS)
    yield from (((kind, -kind), "", cost("spread.turned")) for kind in VECTORS)
    yield from (((SCALAR, kind), "", features("spread", other=not number)) for kind in ARRAYS)


def stacking(count: int) -> Lines:
    """An element against the array that has `count` more axes."""
    for kind in KINDS:
        for whole in kinds_of(rank_of(kind) + count) if count else (kind,):
            yield (kind, whole), "", features("rank", stacked_row=count and whole == ROW)
