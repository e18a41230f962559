"""Symbols as terms, and the letters that are constants: e, π, the identity, the Kronecker delta."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from translator.diagnostics import Span, error
from translator.meaning.statements.rows import is_prose
from translator.meaning.symbols.faces import face_of
from translator.meaning.symbols.lexicon import Resolved
from translator.meaning.vocabulary.names import COUNTER, Name
from translator.meaning.vocabulary.surface import (
    core,
    show,
    split,
)
from translator.meaning.vocabulary.terms import Fold, Index, Num, Op, Ref, Term, apply
from translator.syntax.tree import (
    Item,
    Scripted,
)

if TYPE_CHECKING:
    from translator.meaning.reading.reader import Reader


def read_symbol(reader: Reader, item: Item) -> Term:
    if is_prose(core(item)):
        message = "cannot compute with this text"
        raise error("not-supported", message, item.span, "a name has letters, digits and underscores only")
    found = reader.lexicon.resolve(item, reader.scope)
    span = item.span
    if found.exponent and _is_constant(reader, found.name, "e") and not found.positions:
        reader.flag_imaginary(found.exponent)
        return apply(span, "exp", reader.expression(found.exponent, span))
    return reader.raise_to(_value(reader, found, item), found.exponent, span, found.transposed)


def _is_constant(reader: Reader, name: Name, letter: str) -> bool:
    survey = reader.lexicon.survey
    variable = name in reader.lexicon.values or name in survey.keys or name in reader.lexicon.evidence.arrays
    return name == Name(letter) and not variable and (letter != "e" or name not in survey.bare)


def _value(reader: Reader, found: Resolved, item: Item) -> Term:
    name, span = found.name, item.span
    positions = tuple(reader.position(piece) for piece in found.positions)
    given = (
        name in reader.lexicon.values or name in reader.lexicon.survey.keys or name in reader.lexicon.heads
    )
    if not given:
        if not positions and _is_constant(reader, name, "pi"):
            return Num(span, math.pi)
        if name == Name("delta") and len(positions) == 2 and _is_kronecker(reader, item):
            return apply(span, "indicator", apply(span, "eq", *positions))
        if not positions and _is_identity(reader, name, item):
            sub = item.sub if type(item) is Scripted else None
            size = split(sub, ("times",))[0] if sub else ()
            return Op(span, "identity", (reader.expression(size, span),) if size else ())
        if (averaged := reader.lexicon.averaged(name, reader.scope)) and (
            mean := _average(reader, averaged, found, span)
        ):
            return mean
    term: Term = Ref(span, name, found.look)
    if positions:
        zero_based = any(piece.place == "bracket" for piece in found.positions)
        term = Op(span, "index", (term, *positions), "from 0" * zero_based)
    return term


def _is_kronecker(reader: Reader, item: Item) -> bool:
    costs = {"the Kronecker delta": 0, "an input": 20}
    return reader.readings.ask(show((item,)), costs, item.span) == "the Kronecker delta"


def _is_identity(reader: Reader, name: Name, item: Item) -> bool:
    if name.base not in ("I", "Id") or name.accents or name.sup or name.font == "cal":
        return False
    if name in reader.lexicon.evidence.sizes or name in reader.scope.in_bounds:
        return False
    if name.sub and (len(name.sub.split("_")[0]) > 2 or name.sub in ("t", "tm1", "x", "y", "0", "1")):
        return False
    if name._replace(sub="1") in reader.lexicon.survey.written:
        return False
    others = reader.lexicon.survey.written - {name}
    matrices = (
        name.font
        or name.sub
        or reader.lexicon.evidence.arrays - {name}
        or any(
            face_of(other).look in ("capital", "weight") or other.font or other.base in ("diag", "det", "tr")
            for other in others
        )
    )
    transposes = any(
        mention.transposed or mention.name().sup == "T" for mention in reader.lexicon.survey.mentions.values()
    )
    costs = (
        {"the identity": 0, "an input": 30}
        if matrices or transposes or not others
        else {"an input": 0, "the identity": 20}
    )
    return reader.readings.ask(name.python, costs, item.span, retry=True) == "the identity"


def _average(reader: Reader, array: Resolved, bar: Resolved, span: Span) -> Term | None:
    """The mean over the index that the barred read_symbol lacks, or over the array's own axis."""
    whole, kept = Ref(span, array.name, array.look), [reader.position(piece) for piece in bar.positions]
    if len(array.positions) != len(kept) + 1:
        return None if kept else Op(span, "moment", (whole,), "mean")
    summed = [piece.variable in reader.scope.bound for piece in array.positions]
    index = Index(span, Name(COUNTER))
    kept.insert(summed.index(True) if any(summed) else 0, Ref(span, index.name))
    return Fold(span, "mean", (index,), (), Op(span, "index", (whole, *kept)))
