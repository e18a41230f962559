"""The cheapest joint answer to many small questions, by eliminating one variable at a time.

A formula is nearly a tree, so the tables stay small and the time is linear. A second pass, from the
root down, gives the cost of the best solution under each other value: the runners-up.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from operator import itemgetter
from typing import TypeAlias

from translator.limits import MAX_TABLE_ROWS

Row: TypeAlias = tuple[Hashable, ...]
Costs: TypeAlias = dict[Row, int]
Factor: TypeAlias = tuple[tuple[int, ...], Costs]


@dataclass(slots=True)
class _Bucket:
    """`joined` ranges over `scope`, which starts with the variable; `message` is its minimum over that."""

    scope: tuple[int, ...]
    joined: Costs
    message: Costs
    best: dict[Row, Hashable]


@dataclass
class Solution:
    cost: int
    values: dict[int, Hashable]
    buckets: list[_Bucket]

    def margins(self) -> dict[int, dict[Hashable, int]]:
        """For each variable and value, how much more the best solution with that value costs."""
        place = {bucket.scope[0]: number for number, bucket in enumerate(self.buckets)}
        beliefs: dict[int, Costs] = {}
        margins: dict[int, dict[Hashable, int]] = {}
        for number in reversed(range(len(self.buckets))):
            bucket = self.buckets[number]
            outside: Costs = {(): 0}
            if rest := bucket.scope[1:]:
                parent = min(place[variable] for variable in rest)
                outside = _project(beliefs[parent], _picker(self.buckets[parent].scope, rest))
            beliefs[number] = {
                row: cost - bucket.message[row[1:]] + outside[row[1:]]
                for row, cost in bucket.joined.items()
                if row[1:] in outside
            }
            margins[bucket.scope[0]] = {
                row[0]: cost for row, cost in _project(beliefs[number], _first).items()
            }
        return margins


def solve(factors: list[Factor]) -> Solution | None:
    """None if no answer satisfies every factor."""
    pending: dict[int, Factor] = dict(enumerate(factors))
    touching: dict[int, set[int]] = {}
    neighbours: dict[int, set[int]] = {}
    for number, (scope, _) in pending.items():
        for variable in scope:
            touching.setdefault(variable, set()).add(number)
            neighbours.setdefault(variable, set()).update(scope)
    queue = [(len(near), variable) for variable, near in neighbours.items()]
    heapq.heapify(queue)
    buckets: list[_Bucket] = []
    total = 0
    while queue:
        degree, variable = heapq.heappop(queue)
        if variable not in neighbours or degree != len(neighbours[variable]):
            continue
        numbers = touching.pop(variable)
        bucket = _eliminate(variable, [pending.pop(number) for number in sorted(numbers)])
        if not bucket.message:
            return None
        del neighbours[variable]
        rest, number = bucket.scope[1:], len(factors) + len(buckets)
        buckets.append(bucket)
        total += bucket.message[()] if not rest else 0
        pending[number] = (rest, bucket.message)
        for other in rest:
            touching[other] -= numbers
            touching[other].add(number)
            neighbours[other].update(rest)
            neighbours[other].discard(variable)
            heapq.heappush(queue, (len(neighbours[other]), other))
    values: dict[int, Hashable] = {}
    for bucket in reversed(buckets):
        values[bucket.scope[0]] = bucket.best[tuple([values[other] for other in bucket.scope[1:]])]
    return Solution(total, values, buckets)


def _eliminate(variable: int, factors: list[Factor]) -> _Bucket:
    factors.sort(key=lambda factor: len(factor[0]))
    scope, joined = factors[0]
    if scope[0] != variable:
        order = (variable, *(other for other in scope if other != variable))
        pick = _picker(scope, order)
        scope, joined = order, {pick(row): cost for row, cost in joined.items()}
    for factor in factors[1:]:
        scope, joined = _join(scope, joined, *factor)
    message: Costs = {}
    best: dict[Row, Hashable] = {}
    for row, cost in joined.items():
        rest = row[1:]
        if rest not in message or cost < message[rest]:
            message[rest], best[rest] = cost, row[0]
    return _Bucket(scope, joined, message, best)


def _join(scope: tuple[int, ...], table: Costs, other_scope: tuple[int, ...], other: Costs) -> Factor:
    if scope == other_scope:
        return scope, {row: cost + other[row] for row, cost in table.items() if row in other}
    if len(scope) == 1:  # the variable's own costs, which most joins start from
        place = other_scope.index(scope[0])
        widened = {
            own + row[:place] + row[place + 1 :]: cost + added
            for own, cost in table.items()
            for row, added in other.items()
            if row[place] == own[0]
        }
        return scope + other_scope[:place] + other_scope[place + 1 :], widened
    shared = tuple(variable for variable in other_scope if variable in scope)
    extra = tuple(variable for variable in other_scope if variable not in scope)
    key, other_key, other_extra = (
        _picker(scope, shared),
        _picker(other_scope, shared),
        _picker(other_scope, extra),
    )
    matches: dict[Row, list[tuple[Row, int]]] = {}
    for row, cost in other.items():
        matches.setdefault(other_key(row), []).append((other_extra(row), cost))
    joined = {
        row + more: cost + added for row, cost in table.items() for more, added in matches.get(key(row), ())
    }
    if len(joined) > MAX_TABLE_ROWS:
        joined = dict(heapq.nsmallest(MAX_TABLE_ROWS, joined.items(), key=itemgetter(1)))
    return scope + extra, joined


def _picker(scope: tuple[int, ...], wanted: tuple[int, ...]) -> Callable[[Row], Row]:
    if len(wanted) > 1:
        return itemgetter(*map(scope.index, wanted))
    start = scope.index(wanted[0]) if wanted else 0
    return itemgetter(slice(start, start + len(wanted)))


def _first(row: Row) -> Row:
    return row[:1]


def _project(table: Costs, pick: Callable[[Row], Row]) -> Costs:
    projected: Costs = {}
    for row, cost in table.items():
        key = pick(row)
        if key not in projected or cost < projected[key]:
            projected[key] = cost
    return projected
