"""Algorithm boxes (algorithmic, algpseudocode, algorithm2e): text -> the tree in `boxes.tree`."""

from __future__ import annotations

from collections.abc import Sequence

from translator.diagnostics import TranslationError, located
from translator.limits import stack_room
from translator.syntax import Macros, parse_tokens, refuse_long
from translator.syntax.box_marks import is_box
from translator.syntax.boxes.blocks import read_box
from translator.syntax.boxes.formulas import formula_tokens
from translator.syntax.boxes.tree import Box, Piece
from translator.syntax.pasted.markup import without_markup
from translator.syntax.tree import Run

__all__ = ["Box", "formula_of", "is_box", "parse_box"]


def parse_box(text: str, macros: Macros | None = None) -> Box:
    """Read all of the text, or raise TranslationError. Its formulas are read later, by `formula_of`."""
    try:
        refuse_long(text)
        with stack_room():
            return read_box(without_markup(text), macros)
    except TranslationError as failure:
        raise located(failure, text) from None


def formula_of(pieces: Sequence[Piece], box: Box) -> Run:
    r"""Some pieces as one formula, with their words as `Word`s: `$I \gets$ Draw($x$)` is one assignment.

    Raises TranslationError, without its source text, if they are none.
    """
    with stack_room():
        return parse_tokens(formula_tokens(pieces), box.span.end, box.macros)
