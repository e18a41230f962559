"""The normal density and the Kullback-Leibler divergence."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING

from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.ranks.faces import BOLD_LOWERCASE, face_of
from translator.meaning.statements.clauses import not_a_computation
from translator.meaning.terms.arguments import is_placeholder, read_arguments
from translator.meaning.terms.cursor import Cursor
from translator.meaning.terms.scripts import with_scripts
from translator.meaning.vocabulary.habits import is_model
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import ADDITIVE, ARGUMENT_SEPARATORS, RELATIONS
from translator.meaning.vocabulary.surface import bracket, has, is_letter, only, show, spell, split, word
from translator.meaning.vocabulary.terms import (
    Builtin,
    Identity,
    Num,
    Power,
    Product,
    Term,
    factors_in,
    refs_in,
    symbol_of,
)
from translator.syntax.tree import Group, Run

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

SPREAD = Topic("the spread {}", Effect.NUMBERS)
DIVERGENCE = Topic("the arguments of KL", Effect.NUMBERS)


def read_divergence(reader: Reader, cursor: Cursor, group: Group) -> Term | None:
    """The Kullback-Leibler divergence, if it is of two arrays rather than two densities."""
    sides = split(group.body, ("parallel", ","))
    if len(sides) != 2 or not (all(_is_vector(reader, side) for side in sides) or _are_predictions(*sides)):
        return None
    cursor.position += 2
    span = cursor.since(cursor.position - 2)
    reader.choices.assume(DIVERGENCE.about(), span, "vectors of probabilities")
    p, q = reader.each(sides, span)
    return with_scripts(reader, Builtin(span, (p, q), "divergence"), cursor.run[cursor.position - 1])


def _are_predictions(first: Run, second: Run) -> bool:
    """`f(x)` and `f(x')`. Two densities would be of the same variable."""
    groups = [
        bracket(side[1]) if len(side) == 2 and plain_name(side[0]) else None for side in (first, second)
    ]
    inputs = {spell(group.body) for group in groups if group and not has(group.body, ("mid",))}
    letters = {stem.base for side in (first, second) if side and (stem := stem_of(side[0]))}
    return len(inputs) == 2 and letters <= LETTERS.function


def _is_vector(reader: Reader, side: Run) -> bool:
    """An array of probabilities, a softmax, or a distribution called with a dot."""
    if len(side) == 2 and (arguments := bracket(side[1])):
        is_softmax = word(side[0]) == "softmax" or is_letter(side[0], LETTERS.logistic)
        return is_softmax or any(map(is_placeholder, split(arguments.body, ARGUMENT_SEPARATORS)))
    name, lexicon = plain_name(only(side)), reader.lexicon
    return (
        name is not None and name not in lexicon.text.called | lexicon.stated.functions and not is_model(name)
    )


def is_gaussian(stem: Name, group: Group) -> bool:
    lettered = stem.base in LETTERS.normal and (stem.font == "cal" or has(group.body, ("mid", ";")))
    named = lettered or stem.base in ("Normal", "Gaussian")
    return named and has(group.body, (",",))


def read_gaussian(reader: Reader, cursor: Cursor, group: Group) -> Term:
    """The density. Where the point is left out, it is the first argument of the density being defined."""
    start = cursor.position
    cursor.position += 2
    span, args = cursor.since(start), read_arguments(reader, group)
    head = next((head for head in reader.eq.heads if head.arguments), None)
    if len(args) == 2 and head and head.arguments and len(cursor.run) == 2:
        point = split(head.arguments.body, ARGUMENT_SEPARATORS)[0]
        if not has(point, RELATIONS | ADDITIVE):
            reader.choices.note(f"the normal distribution stands for its density at {show(point)}")
            args = (reader.expression(point, span), *args)
    if len(args) != 3:
        raise not_a_computation("a distribution", span)
    if is_letter(only(split(group.body, (";",))[-1]), LETTERS.coordinate):  # as in N(m, v; x)
        args = (args[2], *args[:2])
    *others, spread = args
    if type(spread) is Product and type(spread.args[1]) is Identity and _is_bold_vector(spread.args[0]):
        args = (*others, Builtin(spread.span, spread.args[:1], "diag"))
    elif symbol_of(spread):
        args = (*others, as_variance(reader, spread, density=True))
    return with_scripts(reader, Builtin(span, args, "gaussian"), cursor.run[start + 1])


def _is_bold_vector(variance: Term) -> bool:
    r"""`\boldsymbol{\sigma}^2 I` has the variances on its diagonal."""
    return any(face_of(ref.name) is BOLD_LOWERCASE for ref in refs_in(variance))


def as_variance(reader: Reader, spread: Term, density: bool = False) -> Term:
    """A sigma without a square may be the standard deviation."""

    def squared(factor: Term) -> Term:
        symbol = symbol_of(factor)
        if symbol is None or symbol.name.letter not in LETTERS.deviation or symbol.name.sup:
            return factor
        question, present = (
            SPREAD.about(symbol.name.python),
            features("drawn_sigma", base=True, density=density),
        )
        if reader.choices.whether(question, factor.span, "the standard deviation", "the variance", present):
            return Power(factor.span, (factor, Num(factor.span, 2)))
        return factor

    return reduce(lambda left, right: Product(spread.span, (left, right)), map(squared, factors_in(spread)))
