r"""Parts of a sequence and of a set, whose length may depend on an index.

p(x_t \mid x_{<t})   ->   p(x_t, the list of x_s for every s < t)
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from translator.diagnostics import Span
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.symbols.mentions import Piece
from translator.meaning.terms.scripts import read_positions
from translator.meaning.vocabulary.names import COUNTER, Name, label, plain_name
from translator.meaning.vocabulary.notation import COMPARISONS, names_in
from translator.meaning.vocabulary.surface import extent, only, show, sign, split
from translator.meaning.vocabulary.terms import (
    Fold,
    Folding,
    Index,
    Join,
    Joining,
    Ref,
    Subscript,
    Term,
    apply,
    refs_in,
)
from translator.syntax.tree import Run

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

SUBSCRIPT = Topic("the subscript {}", Effect.TERMS)
_SELECTORS = {mark: COMPARISONS[mark] for mark in ("<", "<=", ">", ">=", "!=")} | dict.fromkeys(
    ("-", "setminus", "lnot"), "ne"
)


def read_part(reader: Reader, array: Ref, pieces: list[Piece]) -> Term | None:
    """`x_{<t}`, `x_{-i}` or `x_{1:t}` as a list; None if no piece is such a one."""
    place = next((number for number, piece in enumerate(pieces) if _selects(reader, piece)), None)
    if place is None or any(piece.is_whole_axis for piece in pieces[:place]):
        return None
    run, span = pieces[place].run, array.span
    index = Index(span, Name(COUNTER, detail="part"))
    member, ends = Ref(span, index.name), split(run, (":",))
    conditions: tuple[Term, ...] = ()
    before, after = read_positions(reader, pieces[:place]), read_positions(reader, pieces[place + 1 :])
    if len(ends) == 2 and plain_name(only(ends[0])) in reader.bound and _is_a_rank(reader, run):
        return Subscript(span, (array, *before, reader.expression(ends[0], span), *after))
    if len(ends) == 2:
        index = replace(index, low=reader.expression(ends[0], span), high=reader.expression(ends[1], span))
    else:
        conditions = (apply(span, _SELECTORS[sign(run[0])], member, reader.expression(run[1:], span)),)
    element = Subscript(span, (array, *before, member, *after))
    return as_list(reader, Fold(span, Folding.EACH, (index,), conditions, element), span)


def _is_a_rank(reader: Reader, run: Run) -> bool:
    """`x_{i:n}` is also the i-th of n values."""
    present = features("suffix", base=True, of_time=label(run[:1]) in LETTERS.time)
    question, ranked = SUBSCRIPT.about(show(run)), "one member of a stack that is given in order"
    return not reader.choices.whether(question, extent(run), "all from there on", ranked, present)


def _selects(reader: Reader, piece: Piece) -> bool:
    """Whether a script picks several positions, and which ones depends on an index."""
    run, ends = piece.run, split(piece.run, (":",))
    if piece.names.isdisjoint(reader.bound) or not piece.names.isdisjoint(reader.eq.equation.counters):
        return False
    if len(ends) == 2:  # with two ends that move, it is a window of one length
        return all(ends) and any(names_in(end).isdisjoint(reader.bound) for end in ends)
    if sign(run[0]) == "-" and plain_name(only(run[1:])):
        present = features("all_but", base=True, of_sample=label(run[1:]) in LETTERS.left_out)
        question = SUBSCRIPT.about(show(run))
        return reader.choices.whether(question, extent(run), "all but that one", "a position", present)
    return len(run) > 1 and sign(run[0]) in _SELECTORS.keys() - {"-"}


def moves(reader: Reader, listing: Fold) -> bool:
    return any(ref.name in reader.bound for ref in refs_in(*listing.indices[0].bounds))


def as_list(reader: Reader, listing: Fold, span: Span) -> Join:
    """Ends that move become conditions, so that a window is cut short where the sequence ends."""
    index, conditions = listing.indices[0], list(listing.conditions)
    for end, relation in (("low", "ge"), ("high", "le")):
        bound = getattr(index, end)
        if bound and any(ref.name in reader.bound for ref in refs_in(bound)):
            conditions.append(apply(span, relation, Ref(span, index.name), bound))
            index = replace(index, low=None) if end == "low" else replace(index, high=None)
    listing = replace(listing, indices=(index, *listing.indices[1:]), conditions=tuple(conditions))
    return Join(span, (listing,), Joining.ENTRIES)
