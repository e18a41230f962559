"""Positions and bounds that are linear in the indices, such as `s \\cdot i + m - 1`."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.polynomials import ONE, ZERO, Poly
from translator.meaning.vocabulary.terms import (
    Add,
    Divide,
    Index,
    Neg,
    Num,
    Op,
    Power,
    Product,
    Ref,
    Term,
    Var,
    number_of,
)

_MAX_BASE = 2**32


class Linear(NamedTuple):
    factors: dict[Index, Poly]
    rest: Poly

    def plus(self, other: Linear) -> Linear:
        factors = {
            i: self.factors.get(i, ZERO) + other.factors.get(i, ZERO) for i in self.factors | other.factors
        }
        return Linear(
            {index: factor for index, factor in factors.items() if factor.terms}, self.rest + other.rest
        )

    def times(self, factor: Poly) -> Linear:
        return Linear(
            {index: f * factor for index, f in self.factors.items() if factor.terms}, self.rest * factor
        )

    def minus(self, other: Linear) -> Linear:
        return self.plus(other.times(-ONE))

    def polys(self) -> list[Poly]:
        return [*self.factors.values(), self.rest]


def linear_form(term: Term, size_of: Callable[[Name], Poly | None]) -> Linear | None:
    """`size_of` gives the size that a symbol can stand for, if any."""
    if type(term) is Var:
        return Linear({term.index: ONE}, ZERO)
    if type(term) is Num:
        return Linear({}, Poly.of(term.value)) if isinstance(term.value, int) else None
    if type(term) is Ref:
        size = size_of(term.name)
        return Linear({}, size) if size else None
    if not isinstance(term, Add | Neg | Product | Divide | Power):
        return None
    forms = []
    for arg in term.args:
        if (form := linear_form(arg, size_of)) is None:
            return None
        forms.append(form)
    return _combined(term, forms)


def _combined(term: Op, forms: list[Linear]) -> Linear | None:
    first, last = forms[0], forms[-1]
    match term:
        case Add():
            return reduce(Linear.plus, forms)
        case Neg():
            return first.times(-ONE)
        case Product() if not first.factors:
            return last.times(first.rest)
        case Product() if not last.factors:
            return first.times(last.rest)
        case Divide() if not first.factors and not last.factors:
            inverse = last.rest.reciprocal()
            return first.times(inverse) if inverse else None
        case Power() if not first.factors and -_MAX_BASE <= first.rest.offset <= _MAX_BASE:
            exponent = number_of(term.args[1])
            power = first.rest.power(exponent) if isinstance(exponent, int) else None
            return power and Linear({}, power)
    return None


def is_negative(size: Poly) -> bool:
    """Whether it is below zero for large sizes, as `-k` and `1 - n` are."""
    varying = [c for monomial, c in size.terms.items() if monomial]
    return all(c < 0 for c in varying) if varying else size.offset < 0


def undelayed(form: Linear) -> Linear:
    """`t` of `t - k - 1`."""
    return Linear({index: ONE for index, factor in form.factors.items() if factor == ONE}, ZERO)
