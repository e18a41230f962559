"""From a flat run to a term: precedence, brackets and scripts."""

from __future__ import annotations

import math

from translator.diagnostics import Span, TranslationError, error
from translator.limits import MAX_DEPTH
from translator.meaning.applications import read_application
from translator.meaning.binders import read_average, read_binder, read_listing
from translator.meaning.clauses import is_prose, not_a_computation
from translator.meaning.conditions import read_cases, read_condition, read_set_size
from translator.meaning.cursor import Cursor
from translator.meaning.faces import face_of
from translator.meaning.lexicon import Lexicon, Resolved
from translator.meaning.mentions import Piece, is_transpose, subscript_pieces
from translator.meaning.names import COUNTER, Name, label, plain_name, stem_of
from translator.meaning.notation import ADDITIVE, MULTIPLICATIVE, RELATIONS, listing_range, reduction_of
from translator.meaning.rules import MATRIX_LOOKS
from translator.meaning.surface import at, core, extent, has, show, sign, split, unwrap, whole_number
from translator.meaning.survey import Scope
from translator.meaning.terms import Fold, Index, Num, Op, Ref, Term, apply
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
_REFUSED_SIGNS = {
    "pm": ("not-a-computation", r"\pm has no single value", "write the two signs as two formulas"),
    "int": ("not-a-computation", "this is an integral, not a computation", r"write it as a sum or as \mathbb{E}"),
    "dots": ("not-supported", "cannot tell what the dots stand for", r"write the first and last terms alike, or use \sum"),
    "nabla": ("not-supported", "cannot differentiate an expression", "name the gradient, and compute it with autograd"),
    "partial": ("not-supported", "cannot differentiate an expression", "name the derivative, and compute it with autograd"),
    **dict.fromkeys(
        ("cup", "cap", "setminus", "bigcup", "bigcap", "emptyset", "forall", "exists"),
        ("not-a-computation", "this is a statement about sets, not a computation", ""),
    ),
}  # fmt: skip
_ORDERS = ("p", "q", "r", "d", "k", "n", "alpha", "ord")
_NORMS = {
    "F": "frobenius",
    "Fro": "frobenius",
    "fro": "frobenius",
    "star": "nuclear",
    "op": "2",
    "max": "max",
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
            raise error("limit", "too many functions and sums stand one inside another", item.span, "name the steps")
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
            return self.symbol(item)
        if type(item) is Scripted:
            return self._scripted(item)
        if type(item) is Number:
            return Op(item.span, "ones") if item.font and item.text == "1" else Num(item.span, _number(item))
        if type(item) is Group:
            return self._group(item)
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
            return read_cases(self, item) if item.kind == "cases" else self._matrix(item)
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

    def symbol(self, item: Item) -> Term:
        if is_prose(core(item)):
            message = "cannot compute with this text"
            raise error(
                "not-supported", message, item.span, "a name has letters, digits and underscores only"
            )
        found = self.lexicon.resolve(item, self.scope)
        span = item.span
        if found.exponent and self._is_constant(found.name, "e") and not found.positions:
            self.flag_imaginary(found.exponent)
            return apply(span, "exp", self.expression(found.exponent, span))
        return self.raise_to(self._value(found, item), found.exponent, span, found.transposed)

    def flag_imaginary(self, exponent: Run) -> None:
        for item in exponent:
            name = plain_name(item)
            if name == Name("i") and name not in self.bound and name not in self.lexicon.survey.keys:
                self.readings.assume("the i in an exponent", "a real input, since complex numbers are not supported", item.span)

    def _is_constant(self, name: Name, letter: str) -> bool:
        survey = self.lexicon.survey
        variable = name in self.lexicon.values or name in survey.keys or name in self.lexicon.evidence.arrays
        return name == Name(letter) and not variable and (letter != "e" or name not in survey.bare)

    def _value(self, found: Resolved, item: Item) -> Term:
        name, span = found.name, item.span
        positions = tuple(self.position(piece) for piece in found.positions)
        given = name in self.lexicon.values or name in self.lexicon.survey.keys or name in self.lexicon.heads
        if not given:
            if not positions and self._is_constant(name, "pi"):
                return Num(span, math.pi)
            if name == Name("delta") and len(positions) == 2 and self._is_kronecker(item):
                return apply(span, "indicator", apply(span, "eq", *positions))
            if not positions and self._is_identity(name, item):
                sub = item.sub if type(item) is Scripted else None
                size = split(sub, ("times",))[0] if sub else ()
                return Op(span, "identity", (self.expression(size, span),) if size else ())
            if (averaged := self.lexicon.averaged(name, self.scope)) and (mean := self._average(averaged, found, span)):
                return mean
        term: Term = Ref(span, name, found.look)
        if positions:
            zero_based = any(piece.place == "bracket" for piece in found.positions)
            term = Op(span, "index", (term, *positions), "from 0" * zero_based)
        return term

    def _is_kronecker(self, item: Item) -> bool:
        costs = {"the Kronecker delta": 0, "an input": 20}
        return self.readings.ask(show((item,)), costs, item.span) == "the Kronecker delta"

    def _is_identity(self, name: Name, item: Item) -> bool:
        if name.base not in ("I", "Id") or name.accents or name.sup or name.font == "cal":
            return False
        if name in self.lexicon.evidence.sizes or name in self.scope.in_bounds:
            return False
        if name.sub and (len(name.sub.split("_")[0]) > 2 or name.sub in ("t", "tm1", "x", "y", "0", "1")):
            return False
        if name._replace(sub="1") in self.lexicon.survey.written:
            return False
        others = self.lexicon.survey.written - {name}
        matrices = name.font or name.sub or self.lexicon.evidence.arrays - {name} or any(face_of(other).look in MATRIX_LOOKS or other.font or other.base in ("diag", "det", "tr") for other in others)
        transposes = any(mention.transposed or mention.name().sup == "T" for mention in self.lexicon.survey.mentions.values())
        costs = {"the identity": 0, "an input": 30} if matrices or transposes or not others else {"an input": 0, "the identity": 20}
        return self.readings.ask(name.python, costs, item.span, retry=True) == "the identity"

    def _average(self, array: Resolved, bar: Resolved, span: Span) -> Term | None:
        """The mean over the index that the barred symbol lacks, or over the array's own axis."""
        whole, kept = Ref(span, array.name, array.look), [self.position(piece) for piece in bar.positions]
        if len(array.positions) != len(kept) + 1:
            return None if kept else Op(span, "moment", (whole,), "mean")
        summed = [piece.variable in self.scope.bound for piece in array.positions]
        index = Index(span, Name(COUNTER))
        kept.insert(summed.index(True) if any(summed) else 0, Ref(span, index.name))
        return Fold(span, "mean", (index,), (), Op(span, "index", (whole, *kept)))

    def position(self, piece: Piece) -> Term:
        run, span = piece.run, extent(piece.run)
        if len(run) == 1 and sign(run[0]) in (":", "cdot", "*"):
            return Op(span, "all")
        ends = split(run, (":",))
        if len(ends) == 2 and all(ends):
            return Op(span, "slice", tuple(self.expression(end, span) for end in ends))
        if len(ends) > 1 or has(run, RELATIONS):
            raise error(
                "not-supported", "cannot read this range of positions", span, "give both ends, as in x_{1:k}, or pass the prefix as an input"
            )
        return self.expression(run, span)

    def raise_to(self, base: Term, sup: Run, span: Span, transposed: bool | None = None) -> Term:
        """Apply a superscript that is no label. `transposed` is given if the lexicon has read it."""
        last = at(sup, len(sup) - 1)
        if (is_transpose(last) or plain_name(last) == Name("T")) and (len(sup) == 1 or sign(sup[0]) == "-"):
            if len(sup) == 1 and type(base) is not Num and not self._is_exponent_t(base, last, transposed is not None):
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
        """The lexicon has settled T on a symbol; on `(1 - p)` it is a power."""
        if type(letter) is not Letter or letter.font:
            return False
        return on_symbol or (type(base) is Op and base.op == "add" and type(base.args[0]) is Num)

    def _scripted(self, item: Scripted) -> Term:
        base = item.base
        if type(base) is Group and base.open in ("|", "||") and item.sub:
            return self.raise_to(self._norm(base, item.sub, item.span), item.sup or (), item.span)
        if type(base) is Number and base.font and item.sub:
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

    def _norm(self, bars: Group, sub: Run, span: Span) -> Term:
        operand = self.expression(bars.body, span)
        first = sub[0]
        if len(sub) == 1 and type(first) is Scripted and label((first.base,)) in ("L", "ell", "l"):
            sub = first.sub or first.sup or sub
        elif len(sub) == 2 and label(sub[:1]) in ("L", "ell", "l"):
            sub = sub[1:]
        if label(sub) in _NORMS:
            order = _NORMS[label(sub)]
            return (
                Op(span, "norm", (operand, Num(span, 2)))
                if order == "2"
                else Op(span, "norm", (operand,), order)
            )
        stem = stem_of(first)
        if stem and stem.base[0].isupper() and stem.font != "cal":
            weighted = Op(
                span, "product", (self.expression(sub, span), self.expression(bars.body, span)), "@"
            )
            return apply(span, "sqrt", Op(span, "inner", (operand, weighted)))
        if has(sub, (",",)) or (stem and (stem.font or stem.base not in _ORDERS)):
            raise error(
                "not-supported",
                f"the norm {show(sub)} is not supported",
                extent(sub),
                "use 1, 2, p, F or \\infty",
            )
        return Op(span, "norm", (operand, self.expression(sub, span)))

    def _group(self, group: Group) -> Term:
        span, body = group.span, group.body
        if group.open == "|" and (size := read_set_size(self, group)):
            return size
        if group.open == "<":
            sides = split(body, (",", "mid", ";"))
            if len(sides) == 1:
                return read_average(self, body, span)
            if len(sides) != 2:
                raise error(
                    "not-supported",
                    "an inner product needs two operands",
                    span,
                    r"write \langle a, b \rangle",
                )
            return Op(span, "inner", tuple(self.expression(side, span) for side in sides))
        if group.open in ("(", "[", "[[") and has(body, RELATIONS - {"sim", "to"}):
            return apply(span, "indicator", read_condition(self, body, span))
        if group.open in ("(", "[", "{", "") and self.is_list(body):
            return self.listed(body, span)
        inner = self.expression(body, span)
        if group.open in ("|", "||"):
            return Op(span, "bars" if group.open == "|" else "norm", (inner,))
        if group.open in ("floor", "ceil", "round"):
            return apply(span, group.open, inner)
        if type(inner) is not Ref:
            inner.span = span
        return inner

    def is_list(self, body: Run) -> bool:
        return has(body, (",", ";")) or (bool(body) and reduction_of(body[0], None).startswith("each"))

    def listed(self, body: Run, span: Span) -> Term:
        rows = split(body, (";",))
        if len(rows) > 1 and any(has(row, (",",)) for row in rows):
            cells = tuple(tuple(split(row, (",",))) for row in rows)
            return self._matrix(Table(span, "matrix", cells))
        parts = tuple(self.expression(part, span) for part in split(body, (",", ";")))
        return Op(span, "join", parts, ";" if len(rows) > 1 else ",")

    def _matrix(self, table: Table) -> Term:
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
        cells = [[self.expression(cell, span) for cell in row] for row in table.rows]
        if len(cells) == 1 or len(cells[0]) == 1:
            return Op(
                span,
                "join",
                tuple(cell for row in cells for cell in row),
                "row" if len(cells) == 1 else "column",
            )
        return Op(span, "blocks", tuple(cell for row in cells for cell in row), str(len(cells[0])))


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
