"""Brackets of every kind: norms, inner products, lists and matrices."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from translator.diagnostics import Span, error
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.clauses import not_a_computation
from translator.meaning.symbols.candidates.constants import is_length
from translator.meaning.terms.binders import read_moment
from translator.meaning.terms.conditions import read_condition, read_set_size
from translator.meaning.vocabulary.names import label, stem_of
from translator.meaning.vocabulary.notation import RELATIONS, SUCH_THAT, are_homogeneous, reduction_of
from translator.meaning.vocabulary.surface import (
    bracket,
    core,
    extent,
    has,
    only,
    runs_in,
    scripts_of,
    show,
    sign,
    split,
)
from translator.meaning.vocabulary.terms import (
    Bars,
    Blocks,
    Builtin,
    Folding,
    Join,
    Joining,
    Norm,
    NormKind,
    Num,
    Product,
    Ref,
    Term,
    Times,
    Total,
    apply,
    refs_in,
)
from translator.syntax.tree import Group, Item, Run, Scripted, Table

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

_NAMED_NORMS = {"star": NormKind.NUCLEAR, "max": NormKind.MAX} | dict.fromkeys(
    LETTERS.frobenius, NormKind.FROBENIUS
)

SPACE = Topic("the norm of the space {}", Effect.NUMBERS)


def read_norm(reader: Reader, bars: Group, sub: Run, span: Span) -> Term:
    operand, first = reader.expression(bars.body, span), sub[0]
    if bars.open == "|" and bracket(only(sub), ("(", "[")):
        help = "name the absolute values first, as in a = |x|, and then write a_{(i)}"
        raise error("not-supported", "cannot take a position of the values between bars", span, help)
    if scripts_of(first) != ((), ()) and (domain := bracket(only(sub[1:]))) and _names_a_space(first):
        reader.choices.assume(SPACE.about(show(sub)), domain.span, "that of the entries, without weights")
        sub = sub[:1]
    if len(sub) <= 2 and _names_a_space(first):  # L_2, L^2 or L2
        sub = sub[1:] or next(filter(None, scripts_of(first)), sub)
    if label(sub) in _NAMED_NORMS:
        return Norm(span, (operand,), _NAMED_NORMS[label(sub)])
    if label(sub) == "op":
        return Norm(span, (operand, Num(span, 2)))
    orders = split(sub, (",",))
    if len(orders) == 2 and all(len(order) == 1 and not stem_of(order[0]) for order in orders):
        return Norm(span, (operand, *reader.each(orders, span)), NormKind.MIXED)
    stem = stem_of(sub[0])
    if stem and stem.font == "bb" and len(sub) == 1:
        return Norm(span, (operand,))
    is_capital = (
        stem and stem.base[0].isupper() and stem.font != "cal" and label(sub) not in LETTERS.other_norm
    )
    if is_capital and not (sub[1:] and all(map(stem_of, sub))):
        weighted = Product(span, (reader.expression(sub, span), operand), Times.AT)
        return apply(span, "sqrt", Builtin(span, (operand, weighted), "inner"))
    if stem and len(sub) == 1 and stem.font == "cal" and stem.base in LETTERS.hilbert_space:
        reader.choices.assume(SPACE.about(stem.python), span, "Euclidean")
        return Norm(span, (operand,))
    if has(sub, (",",)) or (
        stem and (stem.font or type(sub[0]) is Scripted or stem.base not in LETTERS.norm_order)
    ):
        raise error(
            "not-supported",
            f"the norm {show(sub)} is not supported",
            extent(sub),
            "use 1, 2, p, F or \\infty",
        )
    return Norm(span, (operand, reader.expression(sub, span)))


def _names_a_space(item: Item) -> bool:
    return label((core(item),)) in LETTERS.norm_space


def read_group(reader: Reader, group: Group) -> Term:
    span, body = group.span, group.body
    if group.open == "|" and (size := read_set_size(reader, group)):
        return size
    if group.open == "<":
        sides = split(body, (",", "mid", ";"))
        if len(sides) == 1:
            return read_moment(reader, Folding.MEAN, [], body, span)
        if len(sides) == 3 and not has(body, ("mid",)):  # a score in a knowledge graph
            first, second, third = reader.each(sides, span)
            pair = Product(span, (first, second), Times.HADAMARD)
            return Total(span, (Product(span, (pair, third), Times.HADAMARD),))
        if len(sides) != 2:
            raise error(
                "not-supported", "an inner product needs two operands", span, r"write \langle a, b \rangle"
            )
        return Builtin(span, reader.each(sides, span), "inner")
    if group.open in ("(", "[", "[[") and has(body, RELATIONS - {"sim", "to"}):
        return apply(span, "indicator", read_condition(reader, body, span))
    if group.open == "{" and has(body, SUCH_THAT) and has(body, RELATIONS):
        raise not_a_computation("a set", span)
    if group.open in ("(", "[", "{", "") and is_list(body):
        return read_list(reader, body, span)
    inner = reader.expression(body, span)
    if group.open == "|" and is_length(reader.lexicon, group):
        return Builtin(span, (inner,), "length")
    if group.open in ("|", "||"):
        return (Bars if group.open == "|" else Norm)(span, (inner,))
    if group.open in ("floor", "ceil", "round"):
        return apply(span, group.open, inner)
    return inner if type(inner) is Ref else replace(inner, span=span)


def is_list(body: Run) -> bool:
    return has(body, (",", ";")) or (bool(body) and reduction_of(body[0], None) is Folding.EACH)


def read_list(reader: Reader, body: Run, span: Span) -> Term:
    rows = split(body, (";",))
    if len(rows) > 1 and any(has(row, (",",)) for row in rows):
        cells = tuple(tuple(split(row, (",",))) for row in rows)
        return read_matrix(reader, Table(span, "matrix", cells))
    entries = reader.each(split(body[:-1] if sign(body[-1]) == ";" else body, (",", ";")), span)
    return Join(span, entries, Joining.SEMICOLON if len(rows) > 1 else Joining.COMMA)


def read_matrix(reader: Reader, table: Table) -> Term:
    span = table.span
    if len({len(row) for row in table.rows}) > 1:
        if any(has(cell, ("dots",)) for cell in runs_in(table)):
            raise error("not-supported", "cannot tell what the dots stand for", span, "define one entry")
        raise error(
            "malformed", "the rows of this matrix differ in length", span, "give every row as many entries"
        )
    if not table.rows:
        raise error("malformed", "this matrix is empty", span)
    *first, last = runs_in(table)
    ends_sentence = len(last) > 1 and sign(last[-1]) in (".", ",")
    closed = last[:-1] if ends_sentence else last
    cells = tuple(reader.expression(cell, span) if cell else Num(span, 0) for cell in (*first, closed))
    width = len(table.rows[0])
    if len(table.rows) == 1:
        return Join(span, cells, Joining.ROW)
    is_point = width == 1 and are_homogeneous([*first, closed])
    if is_point and reader.lexicon.stated.arrays.isdisjoint(ref.name for ref in refs_in(*cells)):
        return Join(span, cells, Joining.ENTRIES)
    return Join(span, cells, Joining.COLUMN) if width == 1 else Blocks(span, cells, width)
