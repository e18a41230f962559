r"""Products and sums that simplify as they are built, as a person's do while they differentiate.

3 n^2 \cdot x / n                   ->   3 n x
\sum_j p_j (\delta_{ij} - p_i)      ->   p_i - p_i \sum_j p_j
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import filterfalse
from typing import NamedTuple, TypeAlias

from translator.calculus.positions import at_position, selection_of
from translator.ir.nodes import Apply, Axis, Const, Contract, Node
from translator.optimize.algebra import ONE, ZERO, apply, negative, number, product, total
from translator.optimize.numbering import Value
from translator.optimize.scope import Scope, head

Number: TypeAlias = Fraction | float | complex

_MAX_DEPTH = 8
_MAX_DENOMINATOR = 12
_NAMED = (math.pi, math.e, math.inf)


class Power(NamedTuple):
    base: Node
    exponent: Fraction | float = Fraction(1)

    def node(self) -> Node:
        """Without the exponent's sign."""
        size = max(self.exponent, -self.exponent)
        if size == 1:
            return self.base
        return apply("sqrt", self.base) if size == 0.5 else apply("pow", self.base, _constant(size))


class Monomial(NamedTuple):
    coefficient: Number
    powers: tuple[Power, ...] = ()

    def node(self) -> Node:
        """Small factors come first, so that the largest arrays are multiplied as seldom as can be."""
        if self.coefficient == 0:
            return ZERO
        ordered = sorted(self.powers, key=lambda power: len(power.base.free))
        above = [power.node() for power in ordered if power.exponent > 0]
        below = [power.node() for power in ordered if power.exponent < 0]
        is_negative = self.coefficient.real < 0 or (self.coefficient.real == 0 and self.coefficient.imag < 0)
        size = -self.coefficient if is_negative else self.coefficient
        numerator, denominator = (
            (size.numerator, size.denominator) if isinstance(size, Fraction) else (size, 1)
        )
        above = [Const(numerator)] * (numerator != 1) + above
        below = [Const(denominator)] * (denominator != 1) + below
        rank = max([len(part.free) for part in (*above, *below)], default=0)
        small = [[part for part in side if len(part.free) < rank] for side in (above, below)]
        if all(small):
            above = [_quotient(*small), *above[len(small[0]) :]]
            below = below[len(small[1]) :]
        return negative(_quotient(above, below)) if is_negative else _quotient(above, below)

    def split(self, axes: Iterable[Axis]) -> tuple[Monomial, Monomial]:
        """The factors that vary along any of the axes, and the others with the coefficient."""
        along = set(axes)
        inside = tuple([power for power in self.powers if along.intersection(power.base.free)])
        outside = tuple([power for power in self.powers if power not in inside])
        return Monomial(Fraction(1), inside), Monomial(self.coefficient, outside)

    def without(self, power: Power) -> Monomial:
        return self._replace(powers=tuple([other for other in self.powers if other is not power]))


def _quotient(above: list[Node], below: list[Node]) -> Node:
    return apply("div", product(above), product(below)) if below else product(above)


def _constant(value: Fraction | float) -> Const:
    return Const(int(value) if value == int(value) else float(value))


def _exact(value: float) -> Fraction | float:
    simple = Fraction(value).limit_denominator(_MAX_DENOMINATOR)
    return simple if float(simple) == value and abs(value) < 2**53 else value


def is_zero(node: Node) -> bool:
    return isinstance(node, Const) and node.value == 0


def over(node: Node) -> Node:
    return apply("div", ONE, node)


class Arithmetic:
    """Two factors cancel if `scope` knows them for the same value."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def monomial(self, *factors: Node) -> Monomial:
        coefficient: Number = Fraction(1)
        powers: dict[Value, Power] = {}
        pending = [(Power(factor), 0) for factor in reversed(factors)]
        while pending:
            (node, exponent), depth = pending.pop()
            if depth < _MAX_DEPTH and (parts := _opened(node, exponent)):
                pending += [(part, depth + 1) for part in reversed(parts)]
            elif isinstance(node, Const) and _is_coefficient(node, exponent):
                value = node.value if isinstance(node.value, complex) else _exact(node.value)
                coefficient *= value ** int(exponent)
            else:
                key = self.scope.numbering.value(node)
                earlier = powers.get(key, Power(node, Fraction(0)))
                powers[key] = Power(earlier.base, earlier.exponent + exponent)
        if isinstance(coefficient, complex) and not coefficient.imag:
            coefficient = _exact(coefficient.real)
        return Monomial(coefficient, tuple([power for power in powers.values() if power.exponent]))

    def times(self, *factors: Node) -> Node:
        return self.monomial(*factors).node()

    def plus(self, *terms: Node) -> Node:
        """Like terms are gathered, and a sum does not open with a minus sign if it need not."""
        if len(terms) == 1:
            return terms[0]
        gathered: dict[frozenset[tuple[Value, Fraction | float]], Monomial] = {}
        for part in [part for term in terms for part in terms_of(term)]:
            found = self.monomial(part)
            key = frozenset((self.scope.numbering.value(base), exponent) for base, exponent in found.powers)
            earlier = gathered.get(key, found._replace(coefficient=Fraction(0)))
            gathered[key] = earlier._replace(coefficient=earlier.coefficient + found.coefficient)
        kept = [monomial for monomial in gathered.values() if monomial.coefficient != 0]
        kept.sort(key=lambda monomial: monomial.coefficient.real < 0)
        shared = [key for key, monomial in gathered.items() if monomial.coefficient != 0]
        return self._factored(kept, frozenset.intersection(*shared)) if kept else ZERO

    def _factored(self, terms: list[Monomial], shared: frozenset[tuple[Value, Fraction | float]]) -> Node:
        """What all the terms have stands outside their bracket."""

        def is_shared(power: Power) -> bool:
            return (self.scope.numbering.value(power.base), power.exponent) in shared

        first = terms[0].coefficient
        scale = first if all(term.coefficient in (first, -first) for term in terms) else Fraction(1)
        rests = [Monomial(t.coefficient / scale, tuple(filterfalse(is_shared, t.powers))) for t in terms]
        common = Monomial(scale, tuple(filter(is_shared, terms[0].powers)))
        bracket = total([rest.node() for rest in rests])
        return bracket if common == Monomial(1) else self.times(common.node(), bracket)

    def less(self, first: Node, second: Node) -> Node:
        return self.plus(first, negative(second))

    def summed(self, value: Node, axes: Sequence[Axis]) -> Node:
        if not axes or is_zero(value):
            return value
        inside, outside = self.monomial(value).split(axes)
        simpler = self._selected(inside, axes) or self._distributed(inside, axes)
        if simpler is not None:
            return self.times(outside.node(), simpler)
        present = tuple([axis for axis in axes if axis in inside.node().free])
        counts = [axis.size or Contract((ONE,), (axis,)) for axis in axes if axis not in present]
        if not present:
            return self.times(outside.node(), *counts)
        return self.times(outside.node(), *counts, Contract(_operands(inside), present))

    def _selected(self, terms: Monomial, axes: Sequence[Axis]) -> Node | None:
        """A sum with a factor that is 1 at one position and 0 at all others is its term there."""
        for power in terms.powers:
            found = selection_of(self.scope, power.base, axes) if power.exponent > 0 else None
            if found is not None:
                term = at_position(self.scope, terms.without(power).node(), *found)
                return self.summed(self.times(term), [axis for axis in axes if axis is not found[0]])
        return None

    def _distributed(self, terms: Monomial, axes: Sequence[Axis]) -> Node | None:
        """A bracket is opened if that brings such a factor out, or makes matrix products of the sum."""
        for power in terms.powers:
            parts, rest = terms_of(power.base), terms.without(power).node()
            if power.exponent != 1 or len(parts) < 2:
                continue
            bases = [base for part in parts for base, _ in self.monomial(part).powers]
            rank = len(terms.node().free)
            is_pairwise = rank > 2 and all(len(part.free) < rank for part in (*parts, rest))
            if any(selection_of(self.scope, base, axes) for base in bases) or (
                is_pairwise and len(power.base.free) == rank
            ):
                return self.plus(*[self.summed(self.times(rest, part), axes) for part in parts])
        return None


def terms_of(node: Node, depth: int = 0) -> list[Node]:
    if not isinstance(node, Apply) or node.function not in ("add", "neg") or depth > _MAX_DEPTH:
        return [node]
    parts = [term for argument in node.arguments for term in terms_of(argument, depth + 1)]
    return parts if node.function == "add" else [negative(part) for part in parts]


def _is_coefficient(constant: Const, exponent: Fraction | float) -> bool:
    """Whether the power can be worked out, and is neither very large nor better known by its name."""
    size = abs(constant.value)
    if not size:
        return exponent > 0
    return exponent == int(exponent) and size not in _NAMED and abs(exponent * math.log2(size)) < 64


def _opened(node: Node, exponent: Fraction | float) -> list[Power]:
    """The factors of a power of a product. A root stays whole, since its factors may be negative."""
    if not isinstance(node, Apply) or exponent != int(exponent):
        return []
    first, last = node.arguments[0], node.arguments[-1]
    if node.function == "mul":
        return [Power(argument, exponent) for argument in node.arguments]
    if node.function == "div" and len(node.arguments) == 2:
        return [Power(first, exponent), Power(last, -exponent)]
    if node.function == "neg":
        return [Power(Const(-1), exponent), Power(first, exponent)]
    inner = number(last) if node.function == "pow" and len(node.arguments) == 2 else None
    if inner is None or not math.isfinite(inner) or (inner != int(inner) and head(first) == "pow"):
        return []
    return [Power(first, _exact(inner) * exponent)]


def _operands(terms: Monomial) -> tuple[Node, ...]:
    """One for each set of axes, so that no product is larger than its factors. Two make an inner product."""
    groups: dict[frozenset[Axis], list[Power]] = {}
    for power in sorted(terms.powers, key=lambda power: power.exponent < 0):
        axes = frozenset(power.base.free)
        hosts = [other for other in groups if axes <= other] if power.exponent < 0 else []
        groups.setdefault(min(hosts, key=len, default=axes), []).append(power)
    parts = list(groups.values())
    if len(parts) == 1 and sum(power.exponent > 0 for power in parts[0]) > 1:
        parts = [parts[0][:1], parts[0][1:]]
    return tuple([Monomial(Fraction(1), tuple(part)).node() for part in parts])
