"""Sizes and positions as polynomials, so that two spellings of one integer compare equal."""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

from translator.ir.nodes import Apply, Axis, Const, Dimension, Entry, Node, Position, Size, Take
from translator.ir.walk import walk
from translator.optimize.algebra import apply, negative, product, total
from translator.optimize.scope import Scope

_MAX_TERMS = 16
_MAX_DEPTH = 16

# left - right, times this sign, plus this offset, is at least 0 exactly where the comparison holds.
_COMPARISONS = {"ge": (1, 0), "gt": (1, -1), "le": (-1, 0), "lt": (-1, -1)}


@dataclass(frozen=True)
class Polynomial:
    """Coefficients by monomial: a tuple of atoms, each the one node that stands for its value."""

    terms: dict[tuple[Node, ...], int]

    @staticmethod
    def sum(terms: Iterable[tuple[tuple[Node, ...], int]]) -> Polynomial:
        collected: dict[tuple[Node, ...], int] = {}
        spellings: dict[tuple[int, ...], tuple[Node, ...]] = {}
        for atoms, coefficient in terms:
            atoms = spellings.setdefault(_identity(atoms), atoms)
            collected[atoms] = collected.get(atoms, 0) + coefficient
        return Polynomial({atoms: value for atoms, value in collected.items() if value})

    def __add__(self, other: Polynomial | int) -> Polynomial:
        return Polynomial.sum([*self.terms.items(), *_lifted(other).terms.items()])

    def __sub__(self, other: Polynomial | int) -> Polynomial:
        return self + _lifted(other) * -1

    def __mul__(self, other: Polynomial | int) -> Polynomial:
        theirs = _lifted(other).terms.items()
        return Polynomial.sum((a + b, x * y) for a, x in self.terms.items() for b, y in theirs)

    def equals(self, other: Polynomial | int) -> bool:
        return not (self - other).terms

    @property
    def constant(self) -> int | None:
        return None if any(self.terms) else self.terms.get((), 0)

    def slopes(self) -> tuple[dict[Axis, Polynomial], Polynomial] | None:
        """The coefficient of each position and the rest, if this is linear in the positions."""
        slopes: dict[Axis, Polynomial] = {}
        rest = _lifted(0)
        for atoms, coefficient in self.terms.items():
            varying = [atom for atom in atoms if atom.free]
            fixed = Polynomial({tuple(atom for atom in atoms if not atom.free): coefficient})
            if not varying:
                rest += fixed
            elif len(varying) == 1 and isinstance(varying[0], Position):
                slopes[varying[0].axis] = fixed + slopes.get(varying[0].axis, 0)
            else:
                return None
        return slopes, rest

    def _common(self) -> list[Node]:
        counts = [Counter(atoms) for atoms in self.terms]
        return list(reduce(operator.and_, counts).elements()) if counts else []

    def without_common_factor(self) -> Polynomial:
        common, divisor = Counter(self._common()), math.gcd(*self.terms.values())
        return Polynomial.sum(
            (tuple((Counter(atoms) - common).elements()), value // divisor)
            for atoms, value in self.terms.items()
        )

    def factored(self) -> Node:
        """The node, with the common factor outside a bracket."""
        if len(self.terms) < 2:
            return self.node()
        divisor = math.gcd(*self.terms.values())
        common = [Const(divisor), *self._common()] if divisor > 1 else self._common()
        return product([*common, self.without_common_factor().node()])

    def node(self) -> Node:
        parts: list[Node] = []
        for atoms, coefficient in sorted(self.terms.items(), key=lambda term: (term[1] < 0, not term[0])):
            term = product([Const(abs(coefficient)), *atoms] if abs(coefficient) != 1 else atoms)
            parts.append(term if coefficient > 0 else apply("neg", term) if parts else negative(term))
        return total(parts)


def _identity(atoms: tuple[Node, ...]) -> tuple[int, ...]:
    return tuple(sorted(map(id, atoms)))


def _lifted(value: Polynomial | int) -> Polynomial:
    return Polynomial({(): value} if value else {}) if isinstance(value, int) else value


def polynomial(scope: Scope, node: Node, depth: int = 0) -> Polynomial:
    if isinstance(node, Const) and isinstance(node.value, int):
        return _lifted(node.value)
    if depth < _MAX_DEPTH:
        definition = scope.sizes.get(node.name) if isinstance(node, Size) else None
        if definition is not None and not any(
            isinstance(part, Dimension | Entry) for part in walk(definition)
        ):
            return polynomial(scope, definition, depth + 1)
        if isinstance(node, Apply) and node.function in ("add", "mul", "neg", "floordiv"):
            result = _arithmetic(scope, node, depth + 1)
            if result is not None:
                return result
    return _atom(scope, node)


def _arithmetic(scope: Scope, node: Apply, depth: int) -> Polynomial | None:
    result = polynomial(scope, node.arguments[0], depth)
    if node.function == "neg":
        return result * -1
    for argument in node.arguments[1:]:
        other = polynomial(scope, argument, depth)
        if node.function == "floordiv":
            result = quotient(scope, result, other)
        else:
            result = result + other if node.function == "add" else result * other
        if len(result.terms) > _MAX_TERMS or any(len(atoms) > _MAX_TERMS for atoms in result.terms):
            return None
    return result


def _atom(scope: Scope, node: Node) -> Polynomial:
    return Polynomial({(scope.numbering.representative(node),): 1})


def quotient(scope: Scope, dividend: Polynomial, divisor: Polynomial) -> Polynomial:
    """Floor division, with whole multiples of the divisor moved outside."""
    whole, step = _lifted(0), divisor.constant
    if step is not None and step > 0:
        whole = Polynomial.sum((atoms, value // step) for atoms, value in dividend.terms.items())
        if (dividend - whole * step).constant is not None:
            return whole
    elif list(divisor.terms.values()) == [1]:
        whole = _lifted(dividend.terms.get(next(iter(divisor.terms)), 0))
    return whole + _atom(scope, apply("floordiv", (dividend - whole * divisor).node(), divisor.node()))


def length(scope: Scope, axis: Axis) -> Polynomial:
    return _atom(scope, Position(axis)) if axis.size is None else polynomial(scope, axis.size)


def same_length(scope: Scope, first: Axis, second: Axis) -> bool:
    if first.size is None or second.size is None:
        return first is second
    return first.size is second.size or length(scope, first).equals(length(scope, second))


def lag(scope: Scope, mask: Node) -> tuple[Axis, Axis, int] | None:
    """(j, i, c) if the mask is j <= i - c, on the positions along two axes."""
    found = scope.find(mask, {"not", *_COMPARISONS})
    if not isinstance(found, Apply):
        return None
    if found.function == "not":
        opposite = lag(scope, found.arguments[0])
        return opposite and (opposite[1], opposite[0], 1 - opposite[2])
    sign, offset = _COMPARISONS[found.function]
    left, right = (polynomial(scope, side) for side in found.arguments)
    slopes, rest = ((left - right) * sign + offset).slopes() or ({}, left)
    by_slope = {slope.constant: axis for axis, slope in slopes.items()}
    if len(slopes) != 2 or set(by_slope) != {1, -1} or rest.constant is None:
        return None
    return by_slope[-1], by_slope[1], -rest.constant


def conjuncts(scope: Scope, mask: Node) -> list[Node]:
    parts = scope.arguments(mask, "and")
    return [inner for part in parts for inner in conjuncts(scope, part)] if parts else [mask]


def inequalities(scope: Scope, mask: Node) -> list[Polynomial] | None:
    """What is at least 0 exactly where the mask holds, if it only compares positions and sizes."""
    bounds = []
    for part in conjuncts(scope, mask):
        if not isinstance(part, Apply) or part.function not in _COMPARISONS:
            return None
        sign, offset = _COMPARISONS[part.function]
        left, right = (polynomial(scope, side) for side in part.arguments)
        bounds.append((left - right) * sign + offset)
    atoms = [atom for bound in bounds for atoms in bound.terms for atom in atoms]
    return bounds if all(isinstance(atom, Position | Size) for atom in atoms) else None


def is_never_negative(scope: Scope, value: Polynomial) -> bool:
    """Whether a linear function of positions is at least 0 for all of them, whatever the sizes."""
    slopes, least = value.slopes() or ({}, None)
    if least is None or any(slope.constant is None or axis.size is None for axis, slope in slopes.items()):
        return False
    for axis, slope in slopes.items():
        least += (length(scope, axis) - 1) * min(slope.constant or 0, 0)
    atoms = [atom for atoms in least.terms for atom in atoms]
    return all(isinstance(atom, Size) for atom in atoms) and all(count > 0 for count in least.terms.values())


def flipped(scope: Scope, node: Node, axis: Axis) -> Node:
    return Take(node, axis, (length(scope, axis) - 1 - polynomial(scope, Position(axis))).node())
