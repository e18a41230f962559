"""A symbol's LaTeX, as the text has it."""

from __future__ import annotations

from collections.abc import Mapping

from translator.meaning.symbols.mentions import Mention, Piece, Place
from translator.meaning.vocabulary.habits import is_word
from translator.meaning.vocabulary.names import Name, label
from translator.meaning.vocabulary.surface import Kind, core, show, sign
from translator.syntax.tree import Scripted


def latex_of(spellings: Mapping[Name, tuple[Mention, set[int]]], name: Name) -> str:
    """The symbol as the text has it, without its indices."""
    found = spellings.get(name.original) or spellings.get(
        name._replace(kind=Kind.PLAIN, detail="", version=0)
    )
    if found is None:
        return _default_latex(name)
    mention, left_out = found
    item = mention.item
    if type(item) is not Scripted or mention.stem.detail or mention.stem.kind:
        return show((core(item),))
    worked_on = mention.exponent or mention.transposed or mention.conjugated
    if not left_out and not worked_on and mention.stem.font == name.font:
        return show((item,))
    kept = [piece for position, piece in enumerate(mention.pieces) if position not in left_out]
    sub = ",".join(show(piece.run) for piece in kept if piece.place is Place.SUB)
    sup = "".join(_raised_latex(piece) for piece in kept if piece.place is not Place.SUB)
    return _scripted(show((item.base,)) if mention.stem == name.stem else _default_latex(name.stem), sub, sup)


def _scripted(base: str, sub: str, sup: str) -> str:
    return base + "".join(f"{mark}{{{script}}}" for mark, script in (("_", sub), ("^", sup)) if script)


def _raised_latex(piece: Piece) -> str:
    text = rf"\{label(piece.run)} " if sign(piece.run[0]) == "prime" else show(piece.run)
    return f"({text})" if piece.place is Place.PAREN else text


def _default_latex(name: Name) -> str:
    base = name.base
    if len(base) > 1:
        base = rf"\text{{{base}}}" if is_word(name) else rf"\{base}"
    base = rf"\mathbf{{{base}}}" if name.font == "bold" else base
    for accent in name.accents:
        base = rf"\{accent}{{{base}}}"
    return _scripted(base, name.sub, name.sup)
