"""A symbol's LaTeX, as the text has it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.meaning.symbols.mentions import Piece
from translator.meaning.vocabulary.conventions import (
    SMALL_GREEK,
)
from translator.meaning.vocabulary.names import Name, label
from translator.meaning.vocabulary.surface import show, sign
from translator.syntax.tree import Scripted

if TYPE_CHECKING:
    from translator.meaning.symbols.lexicon import Lexicon


def latex_of(lexicon: Lexicon, name: Name) -> str:
    """The symbol as the text has it, without its indices."""
    found = lexicon.spellings.get(name._replace(version=0)) or lexicon.spellings.get(
        name._replace(detail="", version=0)
    )
    if found is None:
        return _default_latex(name)
    mention, left_out = found
    item = mention.item
    if type(item) is not Scripted or mention.stem.detail:
        return show((item.base if type(item) is Scripted else item,))
    if not left_out and not mention.exponent and not mention.transposed and mention.stem.font == name.font:
        return show((item,))
    kept = [piece for position, piece in enumerate(mention.pieces) if position not in left_out]
    sub = ",".join(show(piece.run) for piece in kept if piece.place == "sub")
    sup = "".join(_raised_latex(piece) for piece in kept if piece.place != "sub")
    base = show((item.base,)) if mention.stem == name.stem else _default_latex(name.stem)
    return base + f"_{{{sub}}}" * bool(sub) + f"^{{{sup}}}" * bool(sup)


def _raised_latex(piece: Piece) -> str:
    text = rf"\{label(piece.run)} " if sign(piece.run[0]) == "prime" else show(piece.run)
    return f"({text})" if piece.place == "paren" else text


def _default_latex(name: Name) -> str:
    base = (
        name.base
        if len(name.base) == 1
        else rf"\{name.base}"
        if _is_greek(name)
        else rf"\text{{{name.base}}}"
    )
    base = rf"\mathbf{{{base}}}" if name.font == "bold" else base
    for accent in name.accents:
        base = rf"\{accent}{{{base}}}"
    return base + f"_{{{name.sub}}}" * bool(name.sub) + f"^{{{name.sup}}}" * bool(name.sup)


def _is_greek(name: Name) -> bool:
    return name.base.lower() in SMALL_GREEK
