r"""Positions as arithmetic on the letter of a loop, and the names of the elements that stand there.

h_{t-1}   ->   the place t - 1 of the family h, and the name h_tm1
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce

from translator.diagnostics import Span
from translator.meaning.shapes.linear import linear_form
from translator.meaning.vocabulary.names import Name, join_labels, label_of_sum
from translator.meaning.vocabulary.polynomials import ONE, ZERO, Poly, Rational
from translator.meaning.vocabulary.terms import (
    Add,
    Fold,
    Index,
    Num,
    Product,
    Ref,
    Subscript,
    Term,
    WholeAxis,
    walk,
)


def place_of(position: Term) -> Poly | None:
    """`x_{t_i}` stands at i."""
    if type(position) is Subscript and len(position.args) == 2:
        return place_of(position.args[1])
    return value_of(position)


def value_of(term: Term) -> Poly | None:
    """None unless it is arithmetic on plain names."""
    form = linear_form(term, Poly.of)
    return form.rest if form else None


def moved(place: Poly, letter: Name, value: Poly) -> Poly:
    return place.substitute(lambda name: value if name == letter else Poly.of(name)) or place


def stride_of(place: Poly, letter: Name) -> Rational | None:
    return (moved(place, letter, ONE) - moved(place, letter, ZERO)).constant


def as_term(place: Poly, span: Span) -> Term:
    terms: list[Term] = []
    for monomial, coefficient in place.terms.items():
        factors: list[Term] = [Ref(span, name) for name, power in monomial for _ in range(power)]
        if coefficient != 1 or not factors:
            factors.insert(0, Num(span, int(coefficient)))
        terms.append(reduce(lambda left, right: Product(span, (left, right)), factors))
    return Add(span, tuple(terms)) if len(terms) > 1 else next(iter(terms), Num(span, 0))


def element_name(family: Name, place: Poly, raised: bool, carrier: str = "") -> Name:
    """As the lexicon would name it, were the script a label. `carrier` is the t of `x_{t_i}`."""
    text = join_labels((carrier, label_of_sum(place.text(lambda name: name.python))))
    if raised:
        return family._replace(sup=join_labels((family.sup, text)))
    return family._replace(sub=join_labels((family.sub, text)))


def element_read(term: Term) -> tuple[Name, tuple[Term, ...]] | None:
    """The array and the positions of `x_{t,i}`."""
    if type(term) is Subscript and type(array := term.args[0]) is Ref:
        return array.name, term.args[1:]
    return None


def summed_reads(terms: Iterable[Term]) -> Iterator[tuple[Name, tuple[Term, ...], Index]]:
    """Each element that is read under a sum or its like, with each index of that sum."""
    for fold in (term for term in terms if type(term) is Fold):
        for name, positions in filter(None, map(element_read, walk(fold.body))):
            yield from ((name, positions, index) for index in fold.indices)


def at_bound(place: Poly | None, letter: Name, bound: Term | None) -> Poly | None:
    """The place where the letter is at one of its bounds, if it moves with the letter."""
    value = bound and place_of(bound)
    return moved(place, letter, value) if place and value and letter in place.names else None


def axis_of(positions: tuple[Term, ...], letter: Name | None) -> int | None:
    """The first position that moves with the letter."""
    places = enumerate(map(place_of, positions))
    return next((axis for axis, place in places if place and letter in place.names), None)


def with_positions(array: Term, positions: tuple[Term, ...], span: Span) -> Term:
    needed = any(type(position) is not WholeAxis for position in positions)
    return Subscript(span, (array, *positions)) if needed else array
