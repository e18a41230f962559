r"""A sum against the roots of unity is a fast Fourier transform, however its exponent is spelt.

    \sum_n x_n e^{-2 \pi i (k + a) n / N}   becomes   fft(x e^{-2 \pi i a n / N})[k]

The exponent is multiplied out. Its term in k n makes the transform, and the others stay exponentials.
"""

from __future__ import annotations

import math
from collections import Counter
from typing import NamedTuple

from translator.ir.nodes import Apply, Axis, Const, Contract, Kernel, Node, Operand, Position, Reduce, Take
from translator.ir.rebuild import fresh
from translator.optimize.algebra import Product, apply, count, factors, product, total
from translator.optimize.integers import is_never_negative, length, polynomial, same_length
from translator.optimize.scope import Scope

_MAX_TERMS = 32
_MAX_DEPTH = 12
_OPENED = ("add", "mul", "div", "neg", "imaginary", "Const", "Position")


class _Term(NamedTuple):
    """`coefficient` times each atom to its power."""

    coefficient: complex
    powers: dict[Node, int]

    def times(self, other: _Term, power: int = 1) -> _Term:
        powers = Counter(self.powers)
        powers.update({atom: power * own for atom, own in other.powers.items()})
        return _Term(self.coefficient * other.coefficient**power, {a: n for a, n in powers.items() if n})

    def varies_along(self, axis: Axis) -> bool:
        return any(axis in atom.free for atom in self.powers)

    def node(self) -> Node:
        real, imaginary = self.coefficient.real, self.coefficient.imag
        number = total([Const(real), apply("imaginary", Const(imaginary)) if imaginary else Const(0)])
        above, below = ([a for a, n in self.powers.items() for _ in range(side * n)] for side in (1, -1))
        return Product([number, *above], below).node()


def _multiplied_out(scope: Scope, node: Node, depth: int = 0) -> list[_Term]:
    found = scope.find(node, _OPENED) if depth < _MAX_DEPTH else None
    whole = [_Term(1, {scope.numbering.representative(found or node): 1})]
    if isinstance(found, Const):
        return [_Term(found.value, {})] if math.isfinite(found.value) else whole
    if not isinstance(found, Apply):
        return whole
    first, *others = parts = [_multiplied_out(scope, part, depth + 1) for part in found.arguments]
    if found.function == "add":
        return _gathered([term for part in parts for term in part])
    if found.function == "div":
        divisor = others[0] if len(others[0]) == 1 else _undivided(scope, found.arguments[1])
        return [term.times(divisor[0], -1) for term in first]
    others += {"neg": [[_Term(-1, {})]], "imaginary": [[_Term(1j, {})]]}.get(found.function, [])
    for other in others:
        first = _gathered([term.times(factor) for term in first for factor in other])
        if len(first) > _MAX_TERMS:
            return whole
    return first


def _undivided(scope: Scope, node: Node) -> list[_Term]:
    return [_Term(1, {scope.numbering.representative(node): 1})]


def _gathered(terms: list[_Term]) -> list[_Term]:
    sums: dict[frozenset[tuple[Node, int]], complex] = {}
    for coefficient, powers in terms:
        key = frozenset(powers.items())
        sums[key] = sums.get(key, 0) + coefficient
    orders = {frozenset(powers.items()): powers for _, powers in terms}
    return [_Term(coefficient, orders[key]) for key, coefficient in sums.items() if coefficient]


def _exponent(scope: Scope, node: Node) -> Node | None:
    """u, if the node is exp(u) or a whole power of such a node, as in W^{kn}."""
    if power := scope.arguments(node, "pow"):
        base, exponent = power
        inner = _exponent(scope, base)
        is_whole = scope.dtypes.of(exponent) == "integer"
        return product([inner, exponent]) if inner and is_whole else None
    return next(iter(scope.arguments(node, "exp")), None)


def fourier(node: Node, scope: Scope) -> Node | None:
    if isinstance(node, Reduce) and node.mask:
        return None
    assert isinstance(node, Contract | Reduce)
    whole = factors(scope, *(node.factors if isinstance(node, Contract) else [node.operand]))
    terms: list[_Term] = []
    rest = Product([], [], whole.negated)
    for factor, is_above in whole.sided():
        if scope.is_complex(factor) and (exponent := _exponent(scope, factor)):
            terms += [
                term.times(_Term(1 if is_above else -1, {})) for term in _multiplied_out(scope, exponent)
            ]
        else:
            (rest.above if is_above else rest.below).append(factor)
    summand, left = _Summand(rest, _gathered(terms)), list(node.axes)
    for axis in node.axes:
        if transformed := _transformed(scope, summand, axis, node.axes):
            summand = transformed
            left.remove(axis)
    points = count(node.axes) if isinstance(node, Reduce) else Const(1)
    if len(left) == len(node.axes) or points is None:
        return None
    scale = _cancelled(scope, summand.factors.joined(Product([], factors(scope, points).above)))
    result = summand._replace(factors=scale).node()
    return Contract((result,), tuple(left)) if left else result


class _Summand(NamedTuple):
    """`factors` times the exponential of the sum of `terms`."""

    factors: Product
    terms: list[_Term]

    def node(self) -> Node:
        if not self.terms:
            return self.factors.node()
        return self.factors.times(apply("exp", total([term.node() for term in self.terms])))


def _transformed(scope: Scope, summand: _Summand, axis: Axis, summed: tuple[Axis, ...]) -> _Summand | None:
    """The sum over one axis."""
    for term in summand.terms:
        found = _frequency(scope, term, axis)
        if found is None or found[0] in summed:
            continue
        frequency, is_inverse = found
        inside, outside = summand.factors.along(axis)
        before = [other for other in summand.terms if other is not term and other.varies_along(axis)]
        after = [other for other in summand.terms if not other.varies_along(axis)]
        signal = _Summand(inside, before).node()
        if axis not in signal.free or frequency in signal.free:
            continue
        spectrum = _spectrum(scope, signal, axis, frequency, is_inverse)
        scale = [length(scope, axis).node()] if is_inverse else []
        return _Summand(outside.joined(Product([*scale, spectrum], [])), after)
    return None


def _frequency(scope: Scope, term: _Term, axis: Axis) -> tuple[Axis, bool] | None:
    """k and whether the sign is +, if the term is ±2 π i k n / N for the positions n of an axis of N."""
    if axis.size is None:
        return None
    size = _multiplied_out(scope, axis.size)
    coefficient, powers = term.times((size if len(size) == 1 else _undivided(scope, axis.size))[0])
    axes = [atom.axis for atom, power in powers.items() if isinstance(atom, Position) and power == 1]
    turns = coefficient / (2j * math.pi)
    if len(powers) != 2 or len(axes) != 2 or axis not in axes or min(abs(turns - 1), abs(turns + 1)) > 1e-14:
        return None
    return axes[axes[0] is axis], turns.real > 0


def _spectrum(scope: Scope, signal: Node, axis: Axis, frequency: Axis, is_inverse: bool) -> Node:
    """The transform has the signal's length, and repeats beyond it."""
    own = frequency if same_length(scope, axis, frequency) else fresh(axis)
    spectrum = Kernel("inverse_fourier" if is_inverse else "fourier", (Operand(signal, (axis,)),), (own,))
    if own is frequency:
        return spectrum
    position: Node = Position(frequency)
    if not is_never_negative(scope, length(scope, axis) - 1 - polynomial(scope, position)):
        position = apply("mod", position, length(scope, axis).node())
    return Take(spectrum, own, position)


def _cancelled(scope: Scope, whole: Product) -> Product:
    above, below = list(whole.above), []
    for divisor in whole.below:
        same = next((factor for factor in above if scope.numbering.same(factor, divisor)), None)
        if same is None:
            below.append(divisor)
        else:
            above.remove(same)
    return Product(above, below, whole.negated)
