"""Positions and bounds that are linear in the indices, such as `s \\cdot i + m - 1`."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.polynomials import ONE, ZERO, Poly
from translator.meaning.vocabulary.terms import Index, Num, Op, Ref, Term, Var, number_of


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
    if type(term) is not Op or term.op not in ("add", "neg", "product", "div", "pow"):
        return None
    forms = []
    for arg in term.args:
        if (form := linear_form(arg, size_of)) is None:
            return None
        forms.append(form)
    first, last = forms[0], forms[-1]
    if term.op == "add":
        for form in forms[1:]:
            first = first.plus(form)
        return first
    if term.op == "neg":
        return first.times(-ONE)
    if term.op == "product":
        return (
            None
            if first.factors and last.factors
            else last.times(first.rest)
            if last.factors
            else first.times(last.rest)
        )
    if term.op == "pow":
        exponent = number_of(term.args[1])
        large = abs(Fraction(first.rest.offset)) > 2**32
        power = (
            first.rest.power(exponent)
            if isinstance(exponent, int) and not first.factors and not large
            else None
        )
        return Linear({}, power) if power else None
    inverse = None if last.factors or first.factors else last.rest.reciprocal()
    return first.times(inverse) if inverse else None


def is_negative(size: Poly) -> bool:
    """Whether it is below zero for large sizes, as `-k` and `1 - n` are."""
    varying = [c for monomial, c in size.terms.items() if monomial]
    return all(c < 0 for c in varying) if varying else size.offset < 0
