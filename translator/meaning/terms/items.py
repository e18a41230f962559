"""One item as a term: a number, a fraction, a root, a table, or anything with scripts."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from translator.diagnostics import TranslationError, error
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.clauses import not_a_computation
from translator.meaning.terms.atoms import read_symbol
from translator.meaning.terms.binders import read_listing
from translator.meaning.terms.calculus import read_evaluation
from translator.meaning.terms.cases import read_cases
from translator.meaning.terms.groups import read_group, read_matrix, read_norm
from translator.meaning.terms.scripts import raise_to, with_scripts
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.notation import (
    ADDITIVE,
    MULTIPLICATIVE,
    PUNCTUATION,
    RELATIONS,
    is_transpose,
    listing_range,
)
from translator.meaning.vocabulary.surface import (
    core,
    extent,
    has,
    is_imaginary,
    is_letter,
    only,
    scripts_of,
    show,
    sign,
    whole_number,
)
from translator.meaning.vocabulary.terms import (
    Add,
    Divide,
    Identity,
    Moment,
    Num,
    Ones,
    Power,
    Product,
    Term,
    Times,
    Transpose,
    apply,
    number_of,
    unsigned,
)
from translator.syntax.tree import (
    Accent,
    Binomial,
    Fraction,
    Group,
    Item,
    Letter,
    Number,
    Root,
    Scripted,
    Sign,
    Table,
)

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

_DIFFERENTIATE = (
    "not-supported",
    "cannot read this derivative",
    r"write it as \nabla_x f or \frac{\partial f}{\partial x}",
)
_REFUSED_SIGNS = {
    "pm": ("not-a-computation", r"\pm has no single value", "write the two signs as two formulas"),
    "int": (
        "not-a-computation",
        "this is an indefinite integral, or one over several variables, not a computation",
        r"give it bounds, as in \int_a^b f(x) dx, or write it as a sum or as \mathbb{E}",
    ),
    "dots": (
        "not-supported",
        "cannot tell what the dots stand for",
        r"write the first and last terms alike, or use \sum",
    ),
    "nabla": _DIFFERENTIATE,
    "partial": _DIFFERENTIATE,
    **dict.fromkeys(
        ("cup", "cap", "setminus", "bigcup", "bigcap", "emptyset", "forall", "exists"),
        ("not-a-computation", "this is a statement about sets, not a computation", ""),
    ),
}

DIVISOR = Topic("the divisor {}", Effect.NUMBERS)


def read_item(reader: Reader, item: Item) -> Term:
    span = item.span
    if listing_range(item):
        return read_listing(reader, item)
    if stem_of(item):
        return read_symbol(reader, item)
    match item:
        case Scripted():
            return _scripted(reader, item)
        case Number() if is_imaginary(item):
            return apply(span, "imaginary", Num(span, _number(replace(item, text=item.text[:-1]))))
        case Number():
            return Ones(span) if item.font and item.text == "1" else Num(span, _number(item))
        case Group():
            return read_group(reader, item)
        case Fraction():
            return _fraction(reader, item)
        case Root():
            return _root(reader, item)
        case Binomial():
            return apply(span, "binomial", *reader.each((item.top, item.bottom), span))
        case Table():
            return read_cases(reader, item) if item.kind == "cases" else read_matrix(reader, item)
        case Accent(name="bar"):
            return Moment(span, (reader.expression(item.body, span),))
        case Sign(text="infty"):
            return Num(span, math.inf)
    raise unexpected(item)


def unexpected(item: Item) -> TranslationError:
    text = sign(core(item))
    if text in _REFUSED_SIGNS:
        code, message, help = _REFUSED_SIGNS[text]
        return error(code, message, item.span, help)
    if text in RELATIONS:
        return not_a_computation("a relation inside an expression", item.span)
    if text in MULTIPLICATIVE and type(item) is Scripted:
        help = "write it as a function of its two operands"
        return error("not-supported", f"cannot tell what the operator {show((item,))} does", item.span, help)
    if text in ADDITIVE | MULTIPLICATIVE | PUNCTUATION | {"!", "mid", "parallel", ":"}:
        return error(
            "malformed", f"{show((item,))} is out of place here", item.span, "an operand may be missing"
        )
    return error("not-supported", f"cannot compute with {show((item,))}", item.span)


def _number(item: Number) -> int | float:
    if (whole := whole_number((item,))) is not None:
        return whole
    value = float(item.text)
    if math.isinf(value):
        raise error("limit", "this number is too large for floating point", item.span)
    return value


def _fraction(reader: Reader, item: Fraction) -> Term:
    operands, below = reader.each((item.numerator, item.denominator), item.span), item.denominator
    marked = all(
        is_letter(core(run[0]), LETTERS.differential) and not scripts_of(run[0])[0]
        for run in (item.numerator, below)
    )
    if marked and len(below) == 2 and stem_of(below[1]) and type(below[0]) is Letter:
        raise unexpected(Sign(item.span, "partial"))
    if type(operands[1]) is Add and any(type(unsigned(part)) is Identity for part in operands[1].args):
        reader.choices.assume(
            DIVISOR.about(show(below)), item.span, "inverted as a whole, and multiplied from the right"
        )
        inverse = Power(extent(below), (operands[1], Num(item.span, -1)))
        return (
            inverse if number_of(operands[0]) == 1 else Product(item.span, (operands[0], inverse), Times.AT)
        )
    return Divide(item.span, operands)


def _root(reader: Reader, item: Root) -> Term:
    span, body = item.span, reader.expression(item.body, item.span)
    if not item.degree:
        return apply(span, "sqrt", body)
    exponent = Divide(span, (Num(span, 1), reader.expression(item.degree, span)))
    degree = whole_number(item.degree) or 0
    if degree % 2 == 0:
        return Power(span, (body, exponent), pointwise=True)
    if degree == 3:
        return apply(span, "cbrt", body)
    return apply(span, "odd_root", body, exponent)


def _scripted(reader: Reader, item: Scripted) -> Term:
    base, span, (sub, sup) = item.base, item.span, scripts_of(item)
    if type(base) is Group and not base.open and has(sub, ("=",)):
        return read_evaluation(reader, read_item(reader, base), sub, sup, span)
    if type(base) is Group and base.open in ("|", "||") and sub:
        return raise_to(reader, read_norm(reader, base, sub, span), sup, span)
    if type(base) is Number and (base.font or base.text in ("0", "1")) and sub:
        filled = Ones(span, (reader.expression(sub, span),)) if base.text == "1" else Num(span, 0)
        return raise_to(reader, filled, sup, span)
    if type(base) is Number and base.text == "1" and is_transpose(only(sup)):
        return Transpose(span, (Ones(span),))
    return with_scripts(reader, read_item(reader, base), item)
