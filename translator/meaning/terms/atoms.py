"""Symbols as terms, and the letters that are constants: e, π, the identity, the Kronecker delta."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from translator.diagnostics import Span, error
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.statements.rows import is_prose
from translator.meaning.symbols.candidates.constants import (
    averaged,
    is_bare_euler,
    is_identity,
    is_kronecker,
    is_mathematical_constant,
)
from translator.meaning.symbols.candidates.order import ASCENDING, PLAIN, order_of
from translator.meaning.symbols.lexicon import Resolved
from translator.meaning.symbols.mentions import Place
from translator.meaning.terms.parts import read_part
from translator.meaning.terms.scripts import raise_symbol, read_positions
from translator.meaning.vocabulary.habits import is_capital
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.surface import (
    COUNTER,
    core,
    has,
    only,
    scripts_of,
    show,
    sign,
    spell,
    split,
    word,
)
from translator.meaning.vocabulary.terms import (
    Builtin,
    Conjugate,
    Fold,
    Folding,
    Identity,
    Index,
    Indexing,
    Moment,
    Num,
    Ref,
    Subscript,
    Term,
    WholeAxis,
    apply,
)
from translator.syntax.tree import Item

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

DOT = Topic("the dot under {}", Effect.TERMS)
COLON = Topic("the colon in {}", Effect.NUMBERS)
RAISED = Topic("what is raised in {}", Effect.TERMS)


def read_symbol(reader: Reader, item: Item) -> Term:
    span = item.span
    if is_prose(core(item)):
        help = "a name has letters, digits and underscores only"
        raise error("not-supported", "cannot compute with this text", span, help)
    found = reader.lexicon.resolve(item, reader.eq)
    if (
        word(item) in LETTERS.never_a_symbol
        and found.name not in reader.lexicon.values
        and not scripts_of(item)[0]
    ):
        raise error("malformed", f"{word(item)} has no argument", span, "complete the expression")
    if (
        found.exponent
        and not found.positions
        and is_mathematical_constant(reader.lexicon, found.name, LETTERS.euler, span)
    ):
        power = apply(span, "exp", reader.expression(found.exponent, span))
        return Conjugate(span, (power,)) if found.conjugated else power
    if word(item) == "exp" and found.exponent and not found.positions:  # typed for an e
        return apply(span, "exp", reader.expression(found.exponent, span))
    if part := read_part(reader, Ref(span, found.name, found.look), found.positions):
        return raise_symbol(reader, part, found, span)
    positions = read_positions(reader, found.positions)
    if (
        len(positions) == len(sub := scripts_of(item)[0]) == 2
        and has(sub, (":",))
        and not is_capital(found.name)
    ):
        reader.choices.assume(COLON.about(show((item,))), span, "a whole axis, not a range of positions")
    term = None if reader.lexicon.is_given(found.name) else _constant(reader, found, positions, item)
    if not term and len(positions) == 1:
        term = _ranked(reader, found, positions[0], item)
    term = term or _margin(reader, found, positions, item)
    if not term and _is_entry_of_raised(reader, found, item):
        return Subscript(span, (raise_symbol(reader, _input(found, (), span), found, span), *positions))
    return raise_symbol(reader, term or _input(found, positions, span), found, span)


def _margin(reader: Reader, found: Resolved, positions: tuple[Term, ...], item: Item) -> Term | None:
    r"""Statisticians write `n_{i\cdot}` for the total of row i."""
    dots = [axis for axis, piece in enumerate(found.positions) if sign(only(piece.run)) == "cdot"]
    present = features(
        "dot", base=True, of_counts=found.look.stem.is_just(LETTERS.table) and not found.look.sup
    )
    if not dots or not reader.choices.whether(
        DOT.about(found.name.python), item.span, "a total", "a whole axis", present
    ):
        return None
    summed = {axis: Index(item.span, Name(COUNTER, sub=str(axis))) for axis in dots}
    places = (
        Ref(item.span, summed[axis].name) if axis in summed else place for axis, place in enumerate(positions)
    )
    return Fold(item.span, Folding.SUM, tuple(summed.values()), (), _input(found, tuple(places), item.span))


def _is_entry_of_raised(reader: Reader, found: Resolved, item: Item) -> bool:
    """`A^{-1}_{ij}` is usually no reciprocal."""
    (sub, sup), name = scripts_of(item), found.look
    inverted = len(found.exponent) == 2 and spell(found.exponent) == "- 1"
    pair = [piece.place for piece in found.positions] == [Place.SUB] * 2
    sliced = any(piece.is_whole_axis for piece in found.positions)
    transposed = found.transposed and not found.exponent and not sliced
    if not (pair and is_capital(name) and (inverted or transposed)):
        return False
    first, second = found.positions
    present = features(
        "entry",
        base=True,
        raised_first=sup[0].span.start < sub[0].span.start,
        of_part=sliced,
        covariance=inverted and name.base in LETTERS.covariance,
        diagonal=name.base in LETTERS.diagonal and first.variable == second.variable,
    )
    return reader.choices.whether(RAISED.about(show((item,))), item.span, "the matrix", "its entry", present)


def _ranked(reader: Reader, found: Resolved, position: Term, item: Item) -> Term | None:
    order, whole = order_of(reader.lexicon.text, reader.choices, item), Ref(item.span, found.name, found.look)
    if order == PLAIN:
        return None
    ordered = Builtin(item.span, (whole,), "sort" if order == ASCENDING else "sort_descending")
    return Subscript(item.span, (ordered, position), Indexing.RANKED)


def _input(found: Resolved, positions: tuple[Term, ...], span: Span) -> Term:
    whole = Ref(span, found.name, found.look)
    bracketed = any(piece.place is Place.BRACKET for piece in found.positions)
    style = Indexing.FROM_ZERO if bracketed else Indexing.WRITTEN
    return Subscript(span, (whole, *positions), style) if positions else whole


def _constant(reader: Reader, found: Resolved, positions: tuple[Term, ...], item: Item) -> Term | None:
    lexicon, name, span = reader.lexicon, found.name, item.span
    if not positions and is_mathematical_constant(lexicon, name, LETTERS.circle, span):
        return Num(span, math.pi)
    if (
        not positions
        and is_bare_euler(lexicon, name)
        and is_mathematical_constant(lexicon, name, LETTERS.euler, span)
    ):
        return Num(span, math.e)
    if not positions and is_identity(lexicon, reader.eq, name, span):
        size = split(scripts_of(item)[0], ("times",))[0]
        return Identity(span, (reader.expression(size, span),) if size else ())
    if is_kronecker(lexicon, found, item):
        return apply(span, "indicator", apply(span, "eq", *positions))
    array = averaged(lexicon, reader.eq, name, span)
    return array and _average(reader, array, found, positions, span)


def _average(
    reader: Reader, array: Resolved, bar: Resolved, positions: tuple[Term, ...], span: Span
) -> Term | None:
    """The mean over the indices that the barred symbol lacks, or over the array's own axis."""
    whole = Ref(span, array.name, array.look)
    kept = [position for position in positions if type(position) is not WholeAxis]
    is_grand = all(piece.variable in reader.eq.indices for piece in array.positions)
    if not kept and len(array.positions) > 1 and is_grand:
        every = tuple(Index(span, Name(COUNTER, sub=str(axis))) for axis in range(len(array.positions)))
        entry = Subscript(span, (whole, *(Ref(span, index.name) for index in every)))
        return Fold(span, Folding.MEAN, every, (), entry)
    if len(array.positions) != len(kept) + 1:
        return None if kept else Moment(span, (whole,))
    # The axis that is averaged: under a dot, or else the one whose index is missing, or else a summed one.
    letters = {piece.variable for piece in bar.positions}
    signs = [
        [piece.is_whole_axis for piece in bar.positions],
        [piece.variable not in letters and piece.variable in reader.eq.bound for piece in array.positions],
        [piece.variable not in letters for piece in array.positions],
    ]
    index = Index(span, Name(COUNTER))
    kept.insert(next((marks.index(True) for marks in signs if any(marks)), 0), Ref(span, index.name))
    return Fold(span, Folding.MEAN, (index,), (), Subscript(span, (whole, *kept)))
