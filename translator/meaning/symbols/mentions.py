"""A scripted symbol taken apart into the pieces that may each be an index, a label or a power.

x_{ij}^{(l)2}   ->   the stem x, and the pieces l (paren), 2 (raised), i and j (sub, one cluster)
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple, TypeAlias

from translator.diagnostics import error
from translator.limits import MAX_SCRIPT_PIECES
from translator.meaning.choices.weights import LETTERS
from translator.meaning.vocabulary.names import (
    SQUARED,
    Name,
    join_labels,
    label,
    plain_name,
    stem_of,
    unnamed_signs,
)
from translator.meaning.vocabulary.notation import RARE_RELATIONS, is_too_deep, is_transpose, names_in
from translator.meaning.vocabulary.surface import (
    CONJUGATE,
    COUNTER,
    at,
    has,
    is_letter,
    last_of,
    only,
    sign,
    spell,
    split,
    unwrap,
    whole_number,
)
from translator.syntax.tree import Fraction, Group, Item, Letter, Number, Run, Scripted, Word

_MARKS = ("prime", "*", "star", "+", "-", "circ", *RARE_RELATIONS)
_PIECE_SEPARATORS = (",", ";", "mid", "to", "leftarrow")
_MAX_CLUSTER = 5
WHOLE_AXIS = (":", "cdot", "*")
POSITION_BRACKET = "index"  # the `open` of a Group that holds the positions of x[i]


class Place(IntEnum):
    PAREN = auto()  # x^{(i)}
    RAISED = auto()  # may also be a power
    MARK = auto()  # a prime or a star: surely a label
    SUB = auto()
    BRACKET = auto()  # x[i]: surely an index


# A raised index picks a member of a family, so its axis comes first.
_ORDER = {Place.PAREN: 0, Place.RAISED: 0, Place.MARK: 0, Place.SUB: 1, Place.BRACKET: 2}
INDEX_PLACES = (Place.SUB, Place.PAREN)
Slot: TypeAlias = tuple[Name, Place, int, int]


class Piece(NamedTuple):
    """The pieces of `ij` share a `cluster`, since they are indices together or not at all."""

    run: Run
    place: Place
    variable: Name | None = None
    names: frozenset[Name] = frozenset()
    cluster: int = 0

    @property
    def is_whole_axis(self) -> bool:
        return sign(only(self.run)) in WHOLE_AXIS

    @property
    def letters(self) -> list[Name]:
        """The plain letters at its top level."""
        items = [
            inner for item in unwrap(self.run) for inner in (item.body if type(item) is Group else (item,))
        ]
        names = (
            name for item in items if not is_compound(item) and (name := plain_name(item)) and not name.font
        )
        is_sure = self.place is Place.BRACKET or bool(self.cluster)
        return [n for n in names if is_sure or len(n.base) == 1 or n.base in LETTERS.long_index]


def is_compound(item: Item) -> bool:
    if type(item) is Scripted:
        return bool(item.sub) or not all(sign(mark) == "prime" for mark in item.sup or ())
    return isinstance(item, Group | Fraction)


def is_class_label(name: Name | None) -> bool:
    """`y_i`."""
    return (
        name is not None
        and name.base in LETTERS.class_label
        and not name.font
        and name.sub in LETTERS.sure_index
    )


@dataclass(slots=True, eq=False)
class Mention:
    item: Item
    stem: Name
    pieces: list[Piece]
    exponent: Run = ()
    transposed: bool = False
    conjugated: bool = False
    _names: dict[frozenset[int], Name] = field(default_factory=dict)

    def at(self, *places: Place) -> list[Piece]:
        return [piece for piece in self.pieces if piece.place in places]

    def cluster_of(self, piece: Piece) -> list[Piece]:
        return [other for other in self.pieces if piece.cluster and other.cluster == piece.cluster]

    def spelling_around(self, piece: Piece) -> str:
        """Its whole cluster, as a label."""
        return label(tuple(item for other in self.cluster_of(piece) for item in other.run))

    def slot(self, position: int) -> Slot:
        """Mentions of one array put the same axis in the same slot."""
        place = self.pieces[position].place
        alike = [n for n, piece in enumerate(self.pieces) if piece.place is place]
        return self.stem, place, alike.index(position), len(alike)

    def name(self, without: Iterable[int] = ()) -> Name:
        """With its pieces as labels, but for those at these positions."""
        if not self.pieces:
            return self.stem
        left_out = frozenset(without)
        if left_out not in self._names:
            self._names[left_out] = self._labelled(
                [p for n, p in enumerate(self.pieces) if n not in left_out]
            )
        return self._names[left_out]

    def unraised(self) -> Name:
        return self.name(n for n, piece in enumerate(self.pieces) if piece.place is Place.RAISED)

    def _labelled(self, pieces: list[Piece]) -> Name:
        sub, sup, cluster = "", [], 0  # the cluster that the label so far would run on into
        for piece in (piece for piece in pieces if piece.place is not Place.BRACKET):
            text = label(piece.run)
            is_spelt = piece.variable is not None and piece.variable.base in LETTERS.greek_index
            if piece.place is not Place.SUB:
                sup.append(SQUARED if piece.place is Place.RAISED and text == "2" else text)
            elif piece.cluster and piece.cluster == cluster and not is_spelt:
                sub += text
            else:
                sub = join_labels((sub, text))
            cluster = 0 if is_spelt else piece.cluster
        signs = [text for piece in pieces if not piece.variable for text in unnamed_signs(piece.run)]
        return self.stem._replace(
            sub=sub, sup=join_labels(sup), detail=join_labels([self.stem.detail, *signs])
        )


def mention_of(item: Item) -> Mention | None:
    stem = stem_of(item)
    if stem is None:
        return None
    mention = Mention(item, stem, [])
    if type(item) is Scripted:
        mention.pieces += subscript_pieces(item.sub or ())
        _read_superscript(item.sup or (), mention)
        if len(mention.pieces) > MAX_SCRIPT_PIECES:
            raise error(
                "limit", f"a symbol can have at most {MAX_SCRIPT_PIECES} indices and marks", item.span
            )
        mention.pieces.sort(key=lambda piece: _ORDER[piece.place])
    return mention


def _piece(run: Run, place: Place, cluster: int = 0) -> Piece:
    variable = plain_name(run[0]) if len(run) == 1 else None
    names = () if whole_number(run) is not None else names_in(run)
    return Piece(run, place, variable, frozenset(names), cluster)


def subscript_pieces(sub: Run) -> list[Piece]:
    if sub and all(sign(item) in _PIECE_SEPARATORS for item in sub):
        return [_piece(sub, Place.SUB)]  # an arrow that separates nothing is a label
    pieces = []
    for number, run in enumerate(split(unwrap(sub), _PIECE_SEPARATORS) if sub else [], 1):
        if len(run) == 1 and type(run[0]) is Group and run[0].open == POSITION_BRACKET:
            pieces += [_piece(part, Place.BRACKET) for part in split(run[0].body, (",",))]
        elif len(run) == 1 and type(inner := run[0]) is Scripted and has(inner.sub or (), (":", "cdot")):
            # The mean of row i, as in μ_{W_{i,:}}, has the label W and the index i.
            pieces += [
                _piece((inner.base,), Place.SUB),
                *(p for p in subscript_pieces(inner.sub or ()) if p.names),
            ]
        elif _is_cluster(run):
            pieces += [_piece((item,), Place.SUB, number) for item in run]
        elif run:
            pieces.append(_piece(run, Place.SUB))
    return pieces


def _is_cluster(run: Run) -> bool:
    """`ij`, `i1`, `ij'` or `i:`, but none of `2i`, `out` and `**`."""
    if not 2 <= len(run) <= _MAX_CLUSTER or type(run[0]) is Number:
        return False
    positions = [item for item in run if whole_number((item,)) is not None or _is_one_letter(item)]
    if len(run) == 2:
        return bool(positions) and all(item in positions or sign(item) in WHOLE_AXIS for item in run)
    return len(positions) == len(run) and label(run) not in LETTERS.short_word


def _is_one_letter(item: Item) -> bool:
    stem = stem_of(item)
    return stem is not None and (
        len(stem.base) == 1 or stem.base == COUNTER or stem.base in LETTERS.greek_index
    )


def _after_comma(sup: Run) -> Run:
    return sup[2:] if sign(at(sup, 1)) == "," else sup[1:]


def _read_superscript(sup: Run, mention: Mention) -> None:
    """From the left: marks, then a bracketed label; from the right: a transpose. The rest may be a power."""
    if sign(last_of(sup)) == CONJUGATE:
        mention.conjugated, sup = True, sup[:-1]
    if type(inner := only(sup)) is Scripted and type(inner.base) is Group and not inner.sub:
        sup = (inner.base, *(inner.sup or ()))  # h^{(1)^T}
    while sign(at(sup, 0)) == "prime" or (_is_mark(sup) and not _is_pointwise_power(sup)):
        mention.pieces.append(Piece(sup[:1], Place.MARK))
        sup = _after_comma(sup)
    after_label = len(sup) > 1 and isinstance(sup[-2], Group | Word)
    if is_transpose(last_of(sup)) or (after_label and is_letter(sup[-1], LETTERS.plain_transpose)):
        if len(sup) == 2 and sign(sup[0]) == "-":
            mention.exponent = sup
            return
        mention.transposed, sup = True, sup[:-1]
    euler, first = mention.stem.is_just(LETTERS.euler) and not mention.pieces, at(sup, 0)
    labelled = type(first) is Group and first.open in ("(", "[", "<") and _ends_label(sup[1:])
    labelled = labelled and not (euler and type(at(sup, 1)) is Letter)  # e^{(n - 1) x}
    if labelled and type(first) is Group and (not euler or len(first.body) <= 1 or _counts_steps(first.body)):
        mention.pieces += [_piece(part, Place.PAREN) for part in split(first.body, (",",)) if part]
        sup = _after_comma(sup)
    if _is_kernel_size(sup) and not euler:
        mention.pieces.append(Piece(sup, Place.MARK))
    elif euler or not sup or any(map(is_too_deep, sup)):
        mention.exponent = sup
    elif has(sup, (",",)):
        mention.pieces += [_piece(part, Place.PAREN) for part in split(sup, (",",)) if part]
    elif all(map(stem_of, sup)) or _counts_steps(sup) or whole_number(sup) is not None:
        mention.pieces.append(_piece(sup, Place.RAISED))
    else:
        mention.exponent = sup


def _is_kernel_size(sup: Run) -> bool:
    r"""Nobody writes `7 \times 7` or `k \times k` for an exponent."""
    sides = [only(side) for side in split(sup, ("times",))]
    if len(sides) < 2 or not all(sides):
        return False
    return all(type(side) is Number for side in sides) or len({spell((side,)) for side in sides if side}) == 1


def _is_mark(sup: Run) -> bool:
    return sign(at(sup, 0)) in _MARKS and (
        len(sup) == 1 or sign(sup[0]) not in ("+", "-") or sign(sup[1]) == ","
    )


def _is_pointwise_power(sup: Run) -> bool:
    return sign(sup[0]) == "circ" and len(sup) > 1


def _ends_label(rest: Run) -> bool:
    rest = rest[1:] if sign(at(rest, 0)) == "-" and len(rest) == 2 and whole_number(rest[1:]) == 1 else rest
    return (
        not rest or sign(rest[0]) == "," or (len(rest) == 1 and isinstance(rest[0], Number | Word | Letter))
    )


def _counts_steps(run: Run) -> bool:
    """`l + 1`."""
    return len(run) == 3 and type(run[0]) is Letter and sign(run[1]) in ("+", "-") and type(run[2]) is Number
