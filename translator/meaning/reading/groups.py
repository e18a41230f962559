"""Brackets of every kind: norms, inner products, lists and matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.diagnostics import Span, error
from translator.meaning.reading.binders import read_average
from translator.meaning.reading.conditions import read_condition, read_set_size
from translator.meaning.vocabulary.names import label, stem_of
from translator.meaning.vocabulary.notation import (
    RELATIONS,
    reduction_of,
)
from translator.meaning.vocabulary.surface import (
    extent,
    has,
    show,
    sign,
    split,
)
from translator.meaning.vocabulary.terms import Num, Op, Ref, Term, apply
from translator.syntax.tree import (
    Group,
    Run,
    Scripted,
    Table,
)

if TYPE_CHECKING:
    from translator.meaning.reading.reader import Reader

_ORDERS = ("p", "q", "r", "d", "k", "n", "alpha", "ord")


_NORMS = {
    "F": "frobenius",
    "Fro": "frobenius",
    "fro": "frobenius",
    "star": "nuclear",
    "op": "2",
    "max": "max",
}


def read_norm(reader: Reader, bars: Group, sub: Run, span: Span) -> Term:
    operand = reader.expression(bars.body, span)
    first = sub[0]
    if len(sub) == 1 and type(first) is Scripted and label((first.base,)) in ("L", "ell", "l"):
        sub = first.sub or first.sup or sub
    elif len(sub) == 2 and label(sub[:1]) in ("L", "ell", "l"):
        sub = sub[1:]
    if label(sub) in _NORMS:
        order = _NORMS[label(sub)]
        return (
            Op(span, "norm", (operand, Num(span, 2))) if order == "2" else Op(span, "norm", (operand,), order)
        )
    stem = stem_of(first)
    if stem and stem.base[0].isupper() and stem.font != "cal":
        weighted = Op(
            span, "product", (reader.expression(sub, span), reader.expression(bars.body, span)), "@"
        )
        return apply(span, "sqrt", Op(span, "inner", (operand, weighted)))
    if has(sub, (",",)) or (stem and (stem.font or stem.base not in _ORDERS)):
        raise error(
            "not-supported",
            f"the norm {show(sub)} is not supported",
            extent(sub),
            "use 1, 2, p, F or \\infty",
        )
    return Op(span, "norm", (operand, reader.expression(sub, span)))


def read_group(reader: Reader, group: Group) -> Term:
    span, body = group.span, group.body
    if group.open == "|" and (size := read_set_size(reader, group)):
        return size
    if group.open == "<":
        sides = split(body, (",", "mid", ";"))
        if len(sides) == 1:
            return read_average(reader, body, span)
        if len(sides) != 2:
            raise error(
                "not-supported",
                "an inner product needs two operands",
                span,
                r"write \langle a, b \rangle",
            )
        return Op(span, "inner", tuple(reader.expression(side, span) for side in sides))
    if group.open in ("(", "[", "[[") and has(body, RELATIONS - {"sim", "to"}):
        return apply(span, "indicator", read_condition(reader, body, span))
    if group.open in ("(", "[", "{", "") and is_list(body):
        return read_list(reader, body, span)
    inner = reader.expression(body, span)
    if group.open in ("|", "||"):
        return Op(span, "bars" if group.open == "|" else "norm", (inner,))
    if group.open in ("floor", "ceil", "round"):
        return apply(span, group.open, inner)
    if type(inner) is not Ref:
        inner.span = span
    return inner


def is_list(body: Run) -> bool:
    return has(body, (",", ";")) or (bool(body) and reduction_of(body[0], None).startswith("each"))


def read_list(reader: Reader, body: Run, span: Span) -> Term:
    rows = split(body, (";",))
    if len(rows) > 1 and any(has(row, (",",)) for row in rows):
        cells = tuple(tuple(split(row, (",",))) for row in rows)
        return read_matrix(reader, Table(span, "matrix", cells))
    parts = tuple(
        reader.expression(part, span)
        for part in split(body[: -1 if sign(body[-1]) == ";" else None], (",", ";"))
    )
    return Op(span, "join", parts, ";" if len(rows) > 1 else ",")


def read_matrix(reader: Reader, table: Table) -> Term:
    span = table.span
    if len({len(row) for row in table.rows}) > 1:
        raise error(
            "malformed",
            "the rows of this matrix differ in length",
            span,
            "give every row as many entries",
        )
    if not table.rows:
        raise error("malformed", "this matrix is empty", span)
    cells = [[reader.expression(cell, span) for cell in row] for row in table.rows]
    if len(cells) == 1 or len(cells[0]) == 1:
        return Op(
            span,
            "join",
            tuple(cell for row in cells for cell in row),
            "row" if len(cells) == 1 else "column",
        )
    return Op(span, "blocks", tuple(cell for row in cells for cell in row), str(len(cells[0])))
