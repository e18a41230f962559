"""From a flat run to a term: precedence, brackets and scripts."""

from __future__ import annotations

import math

from translator.diagnostics import Span, TranslationError, error
from translator.limits import MAX_DEPTH
from translator.meaning.reading.applications import read_application
from translator.meaning.reading.atoms import read_symbol
from translator.meaning.reading.binders import read_binder, read_listing
from translator.meaning.reading.conditions import read_cases
from translator.meaning.reading.cursor import Cursor
from translator.meaning.reading.groups import read_group, read_matrix, read_norm
from translator.meaning.statements.clauses import not_a_computation
from translator.meaning.symbols.lexicon import Lexicon
from translator.meaning.symbols.mentions import Piece, is_transpose, subscript_pieces
from translator.meaning.symbols.scopes import Scope
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import (
    ADDITIVE,
    MULTIPLICATIVE,
    RELATIONS,
    listing_range,
    reduction_of,
)
from translator.meaning.vocabulary.surface import (
    at,
    core,
    descend,
    extent,
    has,
    show,
    sign,
    split,
    unwrap,
    whole_number,
)
from translator.meaning.vocabulary.terms import Num, Op, Ref, Term, apply
from translator.syntax.tree import (
    Accent,
    Binomial,
    Fraction,
    Group,
    Item,
    Letter,
    Number,
    Root,
    Run,
    Scripted,
    Table,
    Word,
)

_PRODUCTS = {
    "cdot": "cdot",
    "times": "times",
    "*": "*",
    "@": "@",
    "odot": "odot",
    "circ": "odot",
    "otimes": "otimes",
}
_ANGLES = ("theta", "omega", "phi", "pi")
_REFUSED_SIGNS = {
    "pm": ("not-a-computation", r"\pm has no single value", "write the two signs as two formulas"),
    "int": (
        "not-a-computation",
        "this is an integral, not a computation",
        r"write it as a sum or as \mathbb{E}",
    ),
    "dots": (
        "not-supported",
        "cannot tell what the dots stand for",
        r"write the first and last terms alike, or use \sum",
    ),
    "nabla": (
        "not-supported",
        "cannot differentiate an expression",
        "name the gradient, and compute it with autograd",
    ),
    "partial": (
        "not-supported",
        "cannot differentiate an expression",
        "name the derivative, and compute it with autograd",
    ),
    **dict.fromkeys(
        ("cup", "cap", "setminus", "bigcup", "bigcap", "emptyset", "forall", "exists"),
        ("not-a-computation", "this is a statement about sets, not a computation", ""),
    ),
}


class Reader:
    """Reads the members of one equation. `bound` are the indices that the current position can see."""

    def __init__(self, lexicon: Lexicon, scope: Scope) -> None:
        self.lexicon, self.scope, self.readings = lexicon, scope, lexicon.readings
        self._depth = 0
        self.bound: list[Name] = [name for name in scope.free if name in scope.indices]

    def expression(self, run: Run, span: Span) -> Term:
        """`span` locates the error if the run is empty."""
        if (
            len(run) > 2
            and has(run, ("parallel", "oplus"))
            and all(parts := split(run, ("parallel", "oplus")))
        ):
            if has(run, ("oplus",)):
                self.readings.assume(r"the sign \oplus", "concatenation", extent(run))
            return Op(extent(run), "join", tuple(self.expression(part, span) for part in parts), "concat")
        cursor = Cursor(run, span)
        terms = [self._signed(cursor)]
        while sign(cursor.item) in ("+", "-"):
            terms.append(self._signed(cursor))
        if cursor.item is not None:
            raise self.unexpected(cursor.item)
        return terms[0] if len(terms) == 1 else Op(extent(run), "add", tuple(terms))

    def _signed(self, cursor: Cursor) -> Term:
        start, negative = cursor.position, False
        while sign(cursor.item) in ("+", "-"):
            negative ^= sign(cursor.take()) == "-"
        term = self._product(cursor)
        return Op(cursor.since(start), "neg", (term,)) if negative else term

    def _product(self, cursor: Cursor) -> Term:
        start = cursor.position
        term = self.juxtaposed(cursor)
        while (operator := sign(cursor.item)) in MULTIPLICATIVE:
            cursor.take()
            negative = sign(cursor.item) == "-" and bool(cursor.take())
            first = cursor.position
            right = self.juxtaposed(cursor)
            right = Op(right.span, "neg", (right,)) if negative else right
            span = cursor.since(start)
            if operator == "/" and type(cursor.run[first]) is Number and cursor.position > first + 1:
                term = self._slash(term, right, cursor, first, span)
            elif operator in ("/", "oslash"):
                term = Op(span, "div", (term, right))
            elif operator in _PRODUCTS:
                term = Op(span, "product", (term, right), _PRODUCTS[operator])
            else:
                term = (
                    apply(span, "mod", term, right)
                    if operator == "mod"
                    else Op(span, "correlate", (term, right))
                )
        return term

    def _slash(self, top: Term, bottom: Term, cursor: Cursor, first: int, span: Span) -> Term:
        """`1/2 x` is written for both x/2 and 1/(2x)."""
        rest = cursor.run[first + 1 : cursor.position]
        costs = {"in the denominator": 0, "a factor": 15 if type(top) is Num else 40}
        if type(top) is Num and (type(core(rest[0])) is Group or reduction_of(rest[0], at(rest, 1))):
            costs = {"a factor": 0, "in the denominator": 15}
        if self.readings.ask(f"{show(rest)} after the slash", costs, span) == "in the denominator":
            return Op(span, "div", (top, bottom))
        number = self.expression(cursor.run[first : first + 1], span)
        return Op(span, "product", (Op(span, "div", (top, number)), self.expression(rest, span)))

    def juxtaposed(self, cursor: Cursor) -> Term:
        start = cursor.position
        term = self.factor(cursor)
        while cursor.starts_factor():
            if type(cursor.item) is Number and type(cursor.run[cursor.position - 1]) is Number:
                raise error(
                    "malformed",
                    "two numbers stand side by side",
                    cursor.since(start),
                    r"put \cdot between them",
                )
            right = self.factor(cursor)
            term = Op(cursor.since(start), "product", (term, right))
        return term

    def factor(self, cursor: Cursor) -> Term:
        start, item = cursor.position, cursor.item
        if item is None:
            raise error("malformed", "an operand is missing", cursor.last_span, "complete the expression")
        self._depth += 1
        if self._depth > 2 * MAX_DEPTH:
            raise error(
                "limit", "too many functions and sums stand one inside another", item.span, "name the steps"
            )
        try:
            term = read_binder(self, cursor) or read_application(self, cursor) or self._primary(cursor.take())
        finally:
            self._depth -= 1
        while sign(cursor.item) == "!":
            cursor.take()
            term = apply(cursor.since(start), "factorial", term)
        return term

    def _primary(self, item: Item) -> Term:
        if listing_range(item):
            return read_listing(self, item)
        if stem_of(item):
            return read_symbol(self, item)
        if type(item) is Scripted:
            return self._scripted(item)
        if type(item) is Number:
            return Op(item.span, "ones") if item.font and item.text == "1" else Num(item.span, _number(item))
        if type(item) is Group:
            return read_group(self, item)
        if type(item) is Fraction:
            top, bottom = (self.expression(run, item.span) for run in (item.numerator, item.denominator))
            if has(item.numerator[:1], ("partial",)) or _is_differential(item):
                raise error(*_REFUSED_SIGNS["partial"][:2], item.span, _REFUSED_SIGNS["partial"][2])
            return Op(item.span, "div", (top, bottom))
        if type(item) is Root:
            body = self.expression(item.body, item.span)
            if not item.degree:
                return apply(item.span, "sqrt", body)
            exponent = Op(item.span, "div", (Num(item.span, 1), self.expression(item.degree, item.span)))
            return Op(item.span, "pow", (body, exponent), "pointwise")
        if type(item) is Binomial:
            return apply(
                item.span, "binomial", *(self.expression(run, item.span) for run in (item.top, item.bottom))
            )
        if type(item) is Table:
            return read_cases(self, item) if item.kind == "cases" else read_matrix(self, item)
        if type(item) is Accent and item.name == "bar":
            return Op(item.span, "moment", (self.expression(item.body, item.span),), "mean")
        if sign(item) == "infty":
            return Num(item.span, math.inf)
        raise self.unexpected(item)

    def unexpected(self, item: Item) -> TranslationError:
        text = sign(core(item))
        if text in _REFUSED_SIGNS:
            code, message, help = _REFUSED_SIGNS[text]
            return error(code, message, item.span, help)
        if text in RELATIONS:
            return not_a_computation("a relation inside an expression", item.span)
        misplaced = text in ADDITIVE | MULTIPLICATIVE | {",", ";", ".", "!", "mid", "parallel", ":"}
        if misplaced:
            return error(
                "malformed", f"{show((item,))} is out of place here", item.span, "an operand may be missing"
            )
        return error("not-supported", f"cannot compute with {show((item,))}", item.span)

    def flag_imaginary(self, exponent: Run) -> None:
        for item in exponent:
            name = plain_name(item)
            if name == Name("i") and name not in self.bound and name not in self.lexicon.survey.keys:
                if any((stem_of(other) or name).letter in _ANGLES for other in descend(exponent)):
                    help = "write cosines and sines, or give i a shape if it is a real input"
                    raise error("not-supported", "complex numbers are not supported", item.span, help)
                self.readings.assume("the i in an exponent", "a real input", item.span)

    def position(self, piece: Piece) -> Term:
        run, span = piece.run, extent(piece.run)
        if len(run) == 1 and sign(run[0]) in (":", "cdot", "*"):
            return Op(span, "all")
        ends = split(run, (":",))
        if len(ends) == 2 and all(ends):
            return Op(span, "slice", tuple(self.expression(end, span) for end in ends))
        if len(ends) > 1 or has(run, RELATIONS):
            raise error(
                "not-supported",
                "cannot read this range of positions",
                span,
                "give both ends, as in x_{1:k}, or pass the prefix as an input",
            )
        return self.expression(run, span)

    def raise_to(self, base: Term, sup: Run, span: Span, transposed: bool | None = None) -> Term:
        """Apply a superscript that is no label. `transposed` is given if the lexicon has read it."""
        last = at(sup, len(sup) - 1)
        if (is_transpose(last) or plain_name(last) == Name("T")) and (len(sup) == 1 or sign(sup[0]) == "-"):
            if (
                len(sup) == 1
                and type(base) is not Num
                and not self._is_exponent_t(base, last, transposed is not None)
            ):
                sup, transposed = (), True
            elif len(sup) == 2 and type(base) is not Num:
                base, sup, transposed = Op(span, "pow", (base, Num(span, -1))), (), True
        if len(sup) == 1 and sign(sup[0]) == "dagger":
            base = Op(span, "pseudo_inverse", (base,))
        elif len(sup) == 1 and sign(sup[0]) == "+":
            base = apply(span, "maximum", base, Num(span, 0))
        elif len(sup) == 1 and sign(sup[0]) in ("prime", "*", "star"):
            raise error(
                "not-supported", f"cannot read {show(sup)} on a bracket", span, r"write a transpose as ^\top"
            )
        elif sign(at(sup, 0)) in ("circ", "odot"):
            base = Op(span, "pow", (base, self.expression(sup[1:], span)), "pointwise")
        elif sup:
            base = Op(span, "pow", (base, self.expression(sup, span)))
        return Op(span, "transpose", (base,)) if transposed else base

    def _is_exponent_t(self, base: Term, letter: Item | None, on_symbol: bool) -> bool:
        """The lexicon has settled T on a read_symbol; on `(1 - p)` it is a power."""
        if type(letter) is not Letter or letter.font:
            return False
        return on_symbol or (type(base) is Op and base.op == "add" and type(base.args[0]) is Num)

    def _scripted(self, item: Scripted) -> Term:
        base = item.base
        if type(base) is Group and base.open in ("|", "||") and item.sub:
            return self.raise_to(read_norm(self, base, item.sub, item.span), item.sup or (), item.span)
        if type(base) is Number and (base.font or base.text in ("0", "1")) and item.sub:
            term = (
                Op(item.span, "ones", (self.expression(item.sub, item.span),)) if base.text == "1" else None
            )
            return self.raise_to(term or Num(item.span, 0), item.sup or (), item.span)
        return self.with_scripts(self._primary(base), item)

    def with_scripts(self, term: Term, item: Item) -> Term:
        """Apply the scripts that follow a bracket."""
        if type(item) is not Scripted:
            return term
        span, sub, sup = term.span.to(item.span), item.sub or (), item.sup or ()
        if len(sub) == 1 and sign(sub[0]) == "+":
            term = apply(span, "maximum", term, Num(span, 0))
        elif sub:
            pieces = subscript_pieces(sub)
            if has(sub, RELATIONS) or any(type(part) is Word for part in sub) or not pieces:
                raise error(
                    "not-supported", f"cannot read the subscript {show(sub)} on a bracket", extent(sub)
                )
            term = Op(span, "index", (term, *map(self.position, pieces)))
        sample = plain_name(at(unwrap(sup), 0)) if len(unwrap(sup)) == 1 and unwrap(sup) != sup else None
        if sample in self.scope.indices and sample and sample.base in ("i", "j"):
            return Op(span, "index", (term, Ref(span, sample)))
        return self.raise_to(term, sup, span)


def _is_differential(fraction: Fraction) -> bool:
    first, below = plain_name(at(fraction.numerator, 0)), fraction.denominator
    return (
        first == Name("d")
        and len(below) == 2
        and plain_name(below[0]) == first
        and stem_of(below[1]) is not None
    )


def _number(item: Number) -> int | float:
    if (whole := whole_number((item,))) is not None:
        return whole
    value = float(item.text)
    if math.isinf(value):
        raise error("limit", "this number is too large for floating point", item.span)
    return value
