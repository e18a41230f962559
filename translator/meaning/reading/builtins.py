"""Calls of known functions, with their scripts and hidden choices."""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.diagnostics import Span, error
from translator.ir.functions import BY_SPELLING
from translator.meaning.reading.arguments import CALL_BRACKETS, read_bare_argument
from translator.meaning.reading.cursor import Cursor
from translator.meaning.reading.groups import is_list
from translator.meaning.vocabulary.known import (
    INVERSES,
    KNOWN,
)
from translator.meaning.vocabulary.names import label, plain_name
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    extent,
    has,
    sign,
    split,
    whole_number,
)
from translator.meaning.vocabulary.terms import Fold, Num, Op, Ref, Term, apply, is_op
from translator.syntax.tree import Group, Run, Scripted

if TYPE_CHECKING:
    from translator.meaning.reading.reader import Reader

_OWN_AXIS = ("last", "row", "rows", "rowwise", "m1")


_FIRST_AXIS = ("col", "cols", "column", "columns")


def read_known(reader: Reader, cursor: Cursor, spelling: str) -> Term:
    start, item = cursor.position, cursor.take()
    sub, sup = (item.sub or (), item.sup or ()) if type(item) is Scripted else ((), ())
    group = bracket(cursor.item, CALL_BRACKETS)
    brackets = cursor.take() if group else None
    args = _known_arguments(reader, group, spelling) if group else (read_bare_argument(reader, cursor),)
    span = cursor.since(start)
    if spelling in INVERSES and len(sup) == 2 and sign(sup[0]) == "-" and whole_number(sup[1:]) == 1:
        spelling, sup = INVERSES[spelling], ()
    if sign(at(sup, 0)) == "prime" or (
        sign(at(sup, 0)) == "-" and whole_number(sup[1:]) == 1 and spelling != "diag"
    ):
        message = (
            f"the {'derivative' if sign(sup[0]) == 'prime' else 'inverse'} of {spelling} is not supported"
        )
        raise error("not-supported", message, item.span, "write it out")
    if spelling == "exp" and group:
        reader.flag_imaginary(group.body)
    if spelling == "cos" and len(args) == 2:
        spelling = "cosine"
    term = _structural(reader, spelling, args, sub, span) if spelling in KNOWN else None
    term = term or _pointwise(reader, spelling, args, sub, span)
    term = reader.raise_to(term, sup, span)
    return reader.with_scripts(term, brackets) if brackets else term


def _known_arguments(reader: Reader, group: Group, spelling: str) -> tuple[Term, ...]:
    listing = spelling in KNOWN and KNOWN[spelling].arities == (1,) and is_list(group.body)
    if listing or (group.open == "{" and has(group.body, ("mid", ":"))):
        return (reader.expression((group,), group.span),)
    separators = (
        (",", ";") if spelling not in KNOWN or KNOWN[spelling].op != "join" else (",", ";", "parallel")
    )
    return tuple(reader.expression(part, group.span) for part in split(group.body, separators))


def _structural(reader: Reader, spelling: str, args: tuple[Term, ...], sub: Run, span: Span) -> Term:
    op, option, arities = KNOWN[spelling]
    if arities and len(args) not in arities:
        raise _wrong_count(spelling, len(args), span)
    if op == "extreme" and len(args) == 1 and type(args[0]) is not Fold:
        op = "reduce"
    elif op == "extreme":
        parts = tuple(_extreme_of(arg, option) for arg in args)
        return parts[0] if len(parts) == 1 else _folded(span, f"{option}imum", parts)
    elif op == "diag" and (len(args) > 1 or (type(args[0]) is Fold and args[0].reduction == "each")):
        args = (Op(span, "join", args, "entries"),)
    elif op == "join" and len(args) == 1 and is_op(args[0], "join"):
        return args[0]
    elif op == "reduce" and option in ("mean", "var", "std") and not is_op(args[0], "join"):
        op = "moment"
    if option == "std":
        kind = reader.readings.ask("the standard deviation", {"biased": 0, "unbiased": 10}, span)
        option += "_unbiased" * (kind == "unbiased")
    if not sub:
        return Op(span, op, args, option)
    index = plain_name(sub[0]) if len(sub) == 1 else None
    if op == "softmax" and index and index in reader.scope.indices:
        return Op(span, "softmax_over", (args[0], Ref(extent(sub), index)), option)
    if op == "softmax" and label(sub).lower() in _OWN_AXIS + _FIRST_AXIS:
        return Op(span, op, args, option + (" first" if label(sub).lower() in _FIRST_AXIS else " last"))
    raise error(
        "not-supported",
        f"cannot read the subscript of {spelling}",
        extent(sub),
        "name an index, or remove it",
    )


def _extreme_of(term: Term, reduction: str) -> Term:
    listed = type(term) is Fold and term.reduction.startswith("each")
    return (
        Fold(term.span, reduction, term.indices, term.conditions, term.body)
        if listed and type(term) is Fold
        else term
    )


def _folded(span: Span, function: str, args: tuple[Term, ...]) -> Term:
    if len(args) == 1:
        return args[0]
    half = (len(args) + 1) // 2
    return apply(span, function, _folded(span, function, args[:half]), _folded(span, function, args[half:]))


def _pointwise(reader: Reader, spelling: str, args: tuple[Term, ...], sub: Run, span: Span) -> Term:
    rows = BY_SPELLING.get(spelling)
    if rows is None:  # reached by a letter or an inverse, under the row's own name
        return apply(span, spelling, *args)
    row = rows[0]
    if len(rows) > 1:
        costs = {other.variant: 10 * (other is not row) for other in rows}
        variant = reader.readings.ask(f"the variant of {spelling}", costs, span)
        row = next(other for other in rows if other.variant == variant)
    if sub and row.name == "log" and len(args) == 1:
        if whole_number(sub) in (2, 10):
            return apply(span, f"log{whole_number(sub)}", *args)
        base = reader.expression(sub, span) if label(sub) != "e" else None
        return (
            Op(span, "div", (apply(span, "log", *args), apply(span, "log", base)))
            if base
            else apply(span, "log", *args)
        )
    if sub and row.name == "silu" and len(args) == 1:
        scaled = Op(span, "product", (reader.expression(sub, span), args[0]), "pointwise")
        return Op(span, "product", (args[0], apply(span, "sigmoid", scaled)), "pointwise")
    if sub and row.default and len(args) == row.arity - 1:
        args = (*args, reader.expression(sub, span))
    elif sub:
        raise error("not-supported", f"cannot read the subscript of {spelling}", extent(sub), "remove it")
    if row.name == "clip" and len(args) == 2:
        reader.readings.assume(f"{spelling} with one bound", "between its negative and itself", span)
        args = (args[0], Op(span, "neg", (args[1],)), args[1])
    if row.default and len(args) == row.arity - 1:
        parameter, values = row.default
        # Scores between two indices are those of graph attention, which uses the steeper slope.
        usual = values[-1] if row.name == "leaky_relu" and len(reader.scope.indices) > 1 else values[0]
        costs = {f"{value:g}": 10 * (value != usual) + 45 * (len(values) == 1) for value in values}
        given = reader.readings.given.get(f"the {parameter} of {spelling}", "")
        costs |= {given: 10} if given.replace(".", "", 1).isdecimal() else {}
        args = (*args, Num(span, float(reader.readings.ask(f"the {parameter} of {spelling}", costs, span))))
    if len(args) != row.arity:
        raise _wrong_count(spelling, len(args), span)
    return apply(span, row.name, *args)


def _wrong_count(spelling: str, count: int, span: Span) -> Exception:
    help = f"to supply your own, give roles={{{spelling!r}: 'function'}}"
    return error("not-supported", f"{spelling} does not take {count} arguments", span, help)
