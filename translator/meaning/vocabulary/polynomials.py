"""Arithmetic on sizes: polynomials in named sizes, where a power may be negative (`d_k / h`)."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import TypeAlias

from translator.diagnostics import error
from translator.meaning.vocabulary.names import Name

Monomial: TypeAlias = tuple[tuple[Name, int], ...]
Rational: TypeAlias = int | Fraction
_MAX_MONOMIALS = 2_000
_MAX_POWER = 8


class Poly:
    __slots__ = ("terms",)

    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = terms

    @staticmethod
    def of(value: Rational | Name) -> Poly:
        if isinstance(value, Name):
            return Poly({((value, 1),): 1})
        return Poly({(): value} if value else {})

    @staticmethod
    def total(polys: Iterable[Poly]) -> Poly:
        terms: dict[Monomial, Rational] = {}
        for poly in polys:
            for monomial, coefficient in poly.terms.items():
                terms[monomial] = terms.get(monomial, 0) + coefficient
        return Poly({monomial: c for monomial, c in terms.items() if c})

    def __add__(self, other: Poly | Rational) -> Poly:
        return Poly.total((self, other if isinstance(other, Poly) else Poly.of(other)))

    def __neg__(self) -> Poly:
        return Poly({monomial: -c for monomial, c in self.terms.items()})

    def __sub__(self, other: Poly | Rational) -> Poly:
        return self + -other

    def __mul__(self, other: Poly | Rational) -> Poly:
        other = other if isinstance(other, Poly) else Poly.of(other)
        if len(self.terms) * len(other.terms) > _MAX_MONOMIALS:
            raise error("limit", "the arithmetic on sizes is too long")
        return Poly.total(
            Poly({_times(left, right): a * b})
            for left, a in self.terms.items()
            for right, b in other.terms.items()
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def reciprocal(self) -> Poly | None:
        if len(self.terms) != 1:
            return None
        ((monomial, coefficient),) = self.terms.items()
        return Poly({tuple((name, -power) for name, power in monomial): 1 / Fraction(coefficient)})

    def power(self, exponent: int) -> Poly | None:
        base = self if exponent >= 0 else self.reciprocal()
        if base is None or abs(exponent) > _MAX_POWER:
            return None
        result = ONE
        for _ in range(abs(exponent)):
            result *= base
        return result

    @property
    def constant(self) -> Rational | None:
        """The value, if no size is in it."""
        return self.terms.get((), 0) if not any(self.terms) else None

    @property
    def offset(self) -> Rational:
        return self.terms.get((), 0)

    @property
    def name(self) -> Name | None:
        """The size that this is, if it is just one."""
        if len(self.terms) == 1:
            ((monomial, coefficient),) = self.terms.items()
            if coefficient == 1 and len(monomial) == 1 and monomial[0][1] == 1:
                return monomial[0][0]
        return None

    @property
    def names(self) -> list[Name]:
        return list(dict.fromkeys(name for monomial in self.terms for name, _ in monomial))

    def substitute(self, value_of: Callable[[Name], Poly]) -> Poly | None:
        """None if a sum would come to stand in a denominator."""
        parts = []
        for monomial, coefficient in self.terms.items():
            part = Poly.of(coefficient)
            for name, power in monomial:
                factor = value_of(name).power(power)
                if factor is None:
                    return None
                part *= factor
            parts.append(part)
        return Poly.total(parts)

    def solve(self, name: Name) -> Poly | None:
        """The value of a size that makes this zero, if that is a polynomial."""
        inside = {m: c for m, c in self.terms.items() if any(n == name for n, _ in m)}
        powers = {power for monomial in inside for n, power in monomial if n == name}
        if powers not in ({1}, {-1}):
            return None
        factor = Poly({tuple(pair for pair in m if pair[0] != name): c for m, c in inside.items()})
        rest = Poly({m: -c for m, c in self.terms.items() if m not in inside})
        top, bottom = (rest, factor) if powers == {1} else (factor, rest)
        inverse = bottom.reciprocal()
        return inverse and top * inverse

    def text(self, spell: Callable[[Name], str]) -> str:
        text = ""
        for monomial, coefficient in sorted(self.terms.items(), key=lambda term: (term[1] < 0, not term[0])):
            ratio = abs(Fraction(coefficient))
            above = [spell(name) for name, power in monomial for _ in range(power)]
            below = [spell(name) for name, power in monomial for _ in range(-power)]
            if ratio.numerator != 1 or not above:
                above.insert(0, str(ratio.numerator))
            if ratio.denominator != 1:
                below.insert(0, str(ratio.denominator))
            text += (" - " if coefficient < 0 else " + ") + "/".join(["*".join(above), *below])
        return text.removeprefix(" + ").strip() or "0"


def _times(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    powers = dict(left)
    for name, power in right:
        powers[name] = powers.get(name, 0) + power
    return tuple(sorted((name, power) for name, power in powers.items() if power))


ZERO, ONE = Poly.of(0), Poly.of(1)
