"""The normal density and the Kullback-Leibler divergence."""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.meaning.reading.arguments import read_arguments
from translator.meaning.reading.cursor import Cursor
from translator.meaning.statements.clauses import not_a_computation
from translator.meaning.symbols.heads import (
    ARGUMENT_SEPARATORS,
)
from translator.meaning.vocabulary.conventions import MODEL_LABELS
from translator.meaning.vocabulary.names import Name, plain_name
from translator.meaning.vocabulary.notation import ADDITIVE, RELATIONS
from translator.meaning.vocabulary.surface import (
    has,
    show,
    split,
)
from translator.meaning.vocabulary.terms import Num, Op, Term, apply
from translator.syntax.tree import Group

if TYPE_CHECKING:
    from translator.meaning.reading.reader import Reader


def read_divergence(reader: Reader, cursor: Cursor, group: Group) -> Term | None:
    """The Kullback-Leibler divergence, if it is of two arrays rather than two densities."""
    sides = split(group.body, ("parallel", ","))
    names = [plain_name(side[0]) if len(side) == 1 else None for side in sides]
    functions = reader.lexicon.survey.called | reader.lexicon.evidence.functions
    if len(names) != 2 or any(
        name is None or name in functions or name.sub in MODEL_LABELS for name in names
    ):
        return None
    cursor.position += 2
    span = cursor.since(cursor.position - 2)
    reader.readings.assume("the arguments of KL", "vectors of probabilities", span)
    p, q = (reader.expression(side, span) for side in sides)
    summand = Op(span, "product", (p, apply(span, "log", Op(span, "div", (p, q)))), "pointwise")
    safe = apply(span, "where", apply(span, "gt", p, Num(span, 0)), summand, Num(span, 0))
    return reader.with_scripts(Op(span, "reduce", (safe,), "sum"), cursor.run[cursor.position - 1])


def is_gaussian(stem: Name, group: Group) -> bool:
    named = (
        stem == Name("N", "cal")
        or stem.base in ("Normal", "Gaussian")
        or (stem.base == "N" and has(group.body, ("mid", ";")))
    )
    return named and has(group.body, (",",))


def read_gaussian(reader: Reader, cursor: Cursor, group: Group) -> Term:
    """The density. Where the point is left out, it is the first argument of the density being defined."""
    start = cursor.position
    cursor.position += 2
    span, args = cursor.since(start), read_arguments(reader, group)
    head = next((head for head in reader.scope.heads if head.arguments), None)
    if len(args) == 2 and head and head.arguments and len(cursor.run) == 2:
        point = split(head.arguments.body, ARGUMENT_SEPARATORS)[0]
        if not has(point, RELATIONS | ADDITIVE):
            reader.readings.note(f"the normal distribution stands for its density at {show(point)}")
            args = (reader.expression(point, span), *args)
    if len(args) != 3:
        raise not_a_computation("a distribution", span)
    return reader.with_scripts(Op(span, "gaussian", args), cursor.run[start + 1])
