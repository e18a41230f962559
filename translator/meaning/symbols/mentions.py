"""A scripted symbol taken apart into the pieces that may each be an index, a label or a power."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from translator.diagnostics import error
from translator.limits import MAX_SCRIPT_PIECES
from translator.meaning.vocabulary.conventions import SHORT_WORDS
from translator.meaning.vocabulary.names import COUNTER, Name, join_labels, label, plain_name, stem_of
from translator.meaning.vocabulary.notation import names_in
from translator.meaning.vocabulary.surface import at, has, sign, split, unwrap, whole_number
from translator.syntax.tree import Group, Item, Letter, Number, Run, Scripted, Word

_MARKS = ("prime", "*", "star", "+", "-", "circ", "relation")
_PIECE_SEPARATORS = (",", ";", "mid", "to", "leftarrow")


class Piece(NamedTuple):
    """A "bracket" is surely an index; a "raised" piece may also be a power; a "mark" is surely a label.

    The pieces of `ij` share a `cluster`, since they are indices together or not at all.
    """

    run: Run
    place: Literal["sub", "paren", "raised", "mark", "bracket"]
    variable: Name | None = None
    names: frozenset[Name] = frozenset()
    cluster: int = 0


@dataclass(slots=True)
class Mention:
    item: Item
    stem: Name
    pieces: list[Piece]
    exponent: Run = ()
    transposed: bool = False

    def slot(self, position: int) -> tuple[Name, str, int, int]:
        """Mentions of one array put the same axis in the same slot."""
        place = self.pieces[position].place
        alike = [n for n, piece in enumerate(self.pieces) if piece.place == place]
        return self.stem, place, alike.index(position), len(alike)

    def name(self, without: frozenset[int] | set[int] = frozenset()) -> Name:
        if not self.pieces:
            return self.stem
        sub, sup, cluster = "", [], 0
        for position, piece in enumerate(self.pieces):
            if position in without or piece.place == "bracket":
                continue
            if piece.place != "sub":
                sup.append("sq" if piece.place == "raised" and label(piece.run) == "2" else label(piece.run))
            elif piece.cluster and piece.cluster == cluster:
                sub += label(piece.run)
            else:
                sub = join_labels((sub, label(piece.run)))
            cluster = piece.cluster
        return self.stem._replace(sub=sub, sup=join_labels(sup))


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


# A raised index picks a member of a family, so its axis comes first.
_ORDER = {"paren": 0, "raised": 0, "mark": 0, "sub": 1, "bracket": 2}


def _piece(run: Run, place: Literal["sub", "paren", "raised", "bracket"], cluster: int = 0) -> Piece:
    variable = plain_name(run[0]) if len(run) == 1 else None
    return Piece(run, place, variable, frozenset(names_in(run)), cluster)


def subscript_pieces(sub: Run) -> list[Piece]:
    pieces = []
    for number, run in enumerate(split(unwrap(sub), _PIECE_SEPARATORS) if sub else [], 1):
        if len(run) == 1 and type(run[0]) is Group and run[0].open == "index":
            pieces += [_piece(part, "bracket") for part in split(run[0].body, (",",))]
        elif len(run) == 1 and type(inner := run[0]) is Scripted and has(inner.sub or (), (":", "cdot")):
            # The mean of row i, as in μ_{W_{i,:}}, has the label W and the index i.
            pieces += [
                _piece((inner.base,), "sub"),
                *(p for p in subscript_pieces(inner.sub or ()) if p.names),
            ]
        elif _is_cluster(run):
            pieces += [_piece((item,), "sub", number) for item in run]
        elif run:
            pieces.append(_piece(run, "sub"))
    return pieces


def _is_cluster(run: Run) -> bool:
    """`ij`, `i1`, `ij'` or `i:`, but neither `2i` nor `out`."""
    if not 2 <= len(run) <= 5 or type(run[0]) is Number:
        return False
    for position, item in enumerate(run):
        stem = stem_of(item)
        whole_axis = sign(item) in (":", "cdot", "*") and position in (0, len(run) - 1) and len(run) == 2
        if not (
            whole_axis
            or whole_number((item,)) is not None
            or (stem and (len(stem.base) == 1 or stem.base == COUNTER))
        ):
            return False
    return label(run) not in SHORT_WORDS or len(run) == 2


def is_transpose(item: Item | None) -> bool:
    return sign(item) == "top" or (type(item) is Letter and item.text in ("T", "H") and bool(item.font))


def _is_letter_t(item: Item | None) -> bool:
    return type(item) is Letter and item.text == "T"


def _read_superscript(sup: Run, mention: Mention) -> None:
    if len(sup) == 1 and type(inner := sup[0]) is Scripted and type(inner.base) is Group and not inner.sub:
        sup = (inner.base, *(inner.sup or ()))  # h^{(1)^T}
    while sign(at(sup, 0)) == "prime" or (_is_mark(sup) and not _is_pointwise_power(sup)):
        mention.pieces.append(Piece(sup[:1], "mark"))
        sup = sup[1 + (sign(at(sup, 1)) == ",") :]
    labelled = len(sup) > 1 and isinstance(sup[-2], Group | Word)
    if sup and (is_transpose(sup[-1]) or (labelled and _is_letter_t(sup[-1]))):
        if len(sup) == 2 and sign(sup[0]) == "-":
            mention.exponent = sup
            return
        mention.transposed, sup = True, sup[:-1]
    first = at(sup, 0)
    euler = mention.stem == Name("e") and not mention.pieces
    if type(first) is Group and first.open in ("(", "[", "<") and _ends_label(sup[1:]):
        if euler and len(first.body) > 1 and not _counts_steps(first.body):
            mention.exponent = sup
            return
        mention.pieces += [_piece(part, "paren") for part in split(first.body, (",",)) if part]
        sup = sup[1 + (sign(at(sup, 1)) == ",") :]
    if euler or not sup:
        mention.exponent = sup
    elif has(sup, (",",)):
        mention.pieces += [_piece(part, "paren") for part in split(sup, (",",)) if part]
    elif all(stem_of(item) for item in sup) or _counts_steps(sup) or whole_number(sup) is not None:
        mention.pieces.append(_piece(sup, "raised"))
    else:
        mention.exponent = sup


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
