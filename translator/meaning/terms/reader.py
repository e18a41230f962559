r"""From a flat run to a term, by precedence.

a + b c / d   ->   Add(a, Divide(Product(b, c), d))
"""

from __future__ import annotations

from collections.abc import Iterable

from translator.diagnostics import Span, error
from translator.limits import MAX_DEPTH
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS
from translator.meaning.ranks.rows import cost
from translator.meaning.symbols.candidates.reach import (
    divides_by_both,
    ends_denominator,
    is_mixed_number,
    takes_whole_sum,
)
from translator.meaning.symbols.lexicon import Lexicon
from translator.meaning.symbols.occurrences import EquationFacts
from translator.meaning.terms.applications import read_application
from translator.meaning.terms.binders import read_binder
from translator.meaning.terms.calculus import read_calculus
from translator.meaning.terms.cursor import Cursor
from translator.meaning.terms.items import read_item, unexpected
from translator.meaning.vocabulary.names import CONVOLUTION, Name, stem_of
from translator.meaning.vocabulary.notation import ADDITIVE, MULTIPLICATIVE, with_modulus_opened
from translator.meaning.vocabulary.surface import at, extent, has, show, sign, split
from translator.meaning.vocabulary.terms import (
    Add,
    Builtin,
    Divide,
    FunctionCall,
    Join,
    Neg,
    Num,
    Product,
    Term,
    Times,
    apply,
    number_of,
)
from translator.syntax.tree import Number, Run, Word

SIGN = Topic("the sign {}", Effect.TERMS)
_PRODUCTS = {
    "cdot": Times.DOT, "times": Times.CROSS, "*": Times.STAR, "@": Times.AT,
    "odot": Times.HADAMARD, "circ": Times.HADAMARD, "otimes": Times.TENSOR,
}  # fmt: skip
_JOINS = ("parallel", "oplus")
_PER_CENT = 100
_TO_SUPPLY = "a function to supply, since nothing gives its padding, stride or channels"


class Reader:
    """Reads the members of one equation. `bound` are the indices that the current position can see."""

    def __init__(self, lexicon: Lexicon, eq: EquationFacts) -> None:
        self.lexicon, self.eq, self.choices = lexicon, eq, lexicon.choices
        self._depth = 0
        self.bound: list[Name] = [name for name in eq.free if name in eq.indices]

    @property
    def drawn(self) -> set[Name]:
        """Those of the visible indices that an expectation samples."""
        return self.eq.samples.intersection(self.bound)

    def expression(self, run: Run, span: Span) -> Term:
        """`span` locates the error if the run is empty."""
        if (opened := with_modulus_opened(run)) is not run:
            return apply(extent(run), "mod", *self.each((run[:-1], opened[len(run) :]), span))
        if len(run) > 2 and (whole := self._loosest(run, span)):
            return whole
        cursor = Cursor(run, span)
        terms = [self.signed(cursor)]
        while sign(cursor.item) in ("+", "-"):
            terms.append(self.signed(cursor))
        if cursor.item is not None:
            raise unexpected(cursor.item)
        return terms[0] if len(terms) == 1 else Add(extent(run), tuple(terms))

    def each(self, runs: Iterable[Run], span: Span) -> tuple[Term, ...]:
        return tuple([self.expression(run, span) for run in runs])

    def _loosest(self, run: Run, span: Span) -> Term | None:
        """The signs that bind less tightly than a sum."""
        if has(run, _JOINS) and all(joined := split(run, _JOINS)):
            if has(run, ("oplus",)):
                self.choices.assume(SIGN.about(r"\oplus"), extent(run), "concatenation")
            return Join(extent(run), self.each(joined, span))
        sides = split(run, ("mod",))
        summed = len(sides) == 2 and has(sides[0][1:], ADDITIVE) and not has(sides[1], ADDITIVE)
        is_negated = (
            len(sides) == 2 and sign(at(sides[0], 0)) == "-" and not has(sides[0][1:] + sides[1], ADDITIVE)
        )
        if is_negated or (summed and takes_whole_sum(run[len(sides[0])], self.choices)):
            return apply(extent(run), "mod", *self.each(sides, span))
        return None

    def signed(self, cursor: Cursor) -> Term:
        start, negative = cursor.position, False
        while sign(cursor.item) in ("+", "-"):
            negative ^= sign(cursor.take()) == "-"
        term = self._product(cursor)
        return Neg(cursor.since(start), (term,)) if negative else term

    def _product(self, cursor: Cursor) -> Term:
        start = cursor.position
        term = self._juxtaposed(cursor, start, self.factor(cursor))
        while (written := sign(cursor.item)) in MULTIPLICATIVE:
            top = cursor.run[start : cursor.position] if written == "/" else ()
            cursor.take()
            negative = sign(cursor.item) == "-" and bool(cursor.take())
            first = cursor.position
            right = self._juxtaposed(cursor, first, self.factor(cursor), top)
            if has(top, ("cdot",)) and divides_by_both(
                cursor.run[first : cursor.position], cursor.run[cursor.position :], self.choices
            ):
                cursor.take()
                second = self.factor(cursor)
                right = Product(cursor.since(first), (right, second))
            operands = (term, Neg(right.span, (right,)) if negative else right)
            if written == "convolve":
                self.choices.assume(SIGN.about("for a convolution"), cursor.since(start), _TO_SUPPLY)
            # Factors are left over only where a denominator has ended before them.
            term = self._juxtaposed(cursor, start, _operation(written, cursor.since(start), operands))
        return term

    def _juxtaposed(self, cursor: Cursor, start: int, term: Term, top: Run = ()) -> Term:
        """`term` times the factors that follow it. `top` is set if they stand after a slash."""
        while cursor.starts_factor():
            if type(cursor.item) is Number and type(cursor.run[cursor.position - 1]) is Number:
                raise error(
                    "malformed",
                    "two numbers stand side by side",
                    cursor.since(start),
                    r"put \cdot between them",
                )
            self._refuse_little_words(cursor.run[cursor.position - 1 : cursor.position + 1])
            if top and ends_denominator(
                top, cursor.run[start : cursor.position], cursor.factors(), self.choices
            ):
                break
            right = self.factor(cursor)
            term = Product(cursor.since(start), (term, right))
        return term

    def _refuse_little_words(self, factors: Run) -> None:
        for item in factors:
            is_little = type(item) is Word and item.text in LETTERS.little_word
            if is_little and stem_of(item) not in self.lexicon.values:
                message = f"cannot compute with the word {show((item,))}"
                raise error("not-supported", message, item.span, "write it in symbols")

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
            term = (
                read_binder(self, cursor)
                or read_calculus(self, cursor)
                or read_application(self, cursor)
                or self._primary(cursor)
            )
        finally:
            self._depth -= 1
        while sign(cursor.item) == "!":
            cursor.take()
            twice = sign(cursor.item) == "!" and bool(cursor.take())
            term = apply(cursor.since(start), "double_factorial" if twice else "factorial", term)
        return self._per_cent(cursor, start, term) if sign(cursor.item) == "%" else term

    def _per_cent(self, cursor: Cursor, start: int, term: Term) -> Term:
        r"""`5\%` is 0.05. Before another factor the sign is a remainder, as in code."""
        cursor.take()
        if cursor.starts_factor() and type(term) is not Num:
            divisor = self.factor(cursor)
            return apply(cursor.since(start), "mod", term, divisor)
        span = cursor.since(start)
        is_hundred = number_of(term) == _PER_CENT
        if (is_hundred or type(term) is not Num) and self.choices.whether(
            SIGN.about(r"100\%" if is_hundred else r"\%"),
            span,
            "a result in per cent",
            "a factor of 1" if is_hundred else "a hundredth",
            cost("known_letter.per_cent"),
        ):
            return term
        return Divide(span, (term, Num(span, _PER_CENT)))

    def _primary(self, cursor: Cursor) -> Term:
        start, item = cursor.position, cursor.take()
        term = read_item(self, item)
        if type(item) is Number and is_mixed_number(item, cursor.item, self.choices):
            fraction = read_item(self, cursor.take())
            return Add(cursor.since(start), (term, fraction))
        return term


def _operation(written: str, span: Span, operands: tuple[Term, Term]) -> Term:
    if written in _PRODUCTS:
        return Product(span, operands, _PRODUCTS[written])
    if written == "convolve":
        return FunctionCall(span, operands, CONVOLUTION)
    if written in ("/", "oslash"):
        return Divide(span, operands)
    return apply(span, "mod", *operands) if written == "mod" else Builtin(span, operands, "correlate")
