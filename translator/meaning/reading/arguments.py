"""The arguments of a function, in brackets or without."""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.diagnostics import error
from translator.meaning.reading.cursor import Cursor
from translator.meaning.symbols.calls import is_function
from translator.meaning.symbols.heads import (
    ARGUMENT_SEPARATORS,
)
from translator.meaning.vocabulary.known import (
    is_known,
)
from translator.meaning.vocabulary.names import plain_name
from translator.meaning.vocabulary.notation import RELATIONS, reduction_of
from translator.meaning.vocabulary.surface import (
    bracket,
    core,
    extent,
    has,
    sign,
    split,
    whole_number,
    word,
)
from translator.meaning.vocabulary.terms import Call, Fold, Op, Term
from translator.syntax.tree import Fraction, Group, Run

if TYPE_CHECKING:
    from translator.meaning.reading.reader import Reader

CALL_BRACKETS = ("(", "[", "{", "")


def read_arguments(reader: Reader, group: Group) -> tuple[Term, ...]:
    parts = split(group.body, ARGUMENT_SEPARATORS) if group.body else []
    if any(has(part, RELATIONS) for part in parts):
        parts = [_outcome(part) for part in parts]
    return tuple(reader.expression(part, group.span) for part in parts)


def _outcome(part: Run) -> Run:
    """`P(Y = y)` is called with y."""
    sides = split(part, ("=",))
    if has(part, RELATIONS - {"="}) or len(sides) > 2:
        raise error(
            "not-supported", "cannot pass an event to a function", extent(part), "give its probability a name"
        )
    return sides[-1]


def read_bare_argument(reader: Reader, cursor: Cursor) -> Term:
    """One leading fraction, or else the run up to the next operator or function."""
    start = cursor.position
    negative = sign(cursor.item) == "-" and bool(cursor.take())
    first = cursor.item
    term = reader.factor(cursor)
    alone = type(first and core(first)) is Fraction or isinstance(term, Call | Fold) or is_known(word(first))
    if (
        type(first) is Fraction
        and whole_number(first.numerator)
        and cursor.item
        and reduction_of(cursor.item, cursor.following)
    ):
        right = reader.factor(cursor)  # the logarithm of a mean
        term = Op(cursor.since(start), "product", (term, right))
    while not alone and cursor.starts_factor() and not _starts_function(reader, cursor):
        right = reader.factor(cursor)
        term = Op(cursor.since(start), "product", (term, right))
    return Op(term.span, "neg", (term,)) if negative else term


def _starts_function(reader: Reader, cursor: Cursor) -> bool:
    item, group = cursor.item, bracket(cursor.following)
    assert item is not None
    if is_known(word(item)) or reduction_of(item, cursor.following):
        return True
    name = plain_name(item)
    return bool(name and group and is_function(reader.lexicon, name, group, raised=False))
