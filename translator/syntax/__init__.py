"""Text -> tokens -> macros expanded -> layout dropped -> delimiters paired -> surface tree."""

from __future__ import annotations

from typing import NamedTuple

from translator.diagnostics import Span, TranslationError, error, located
from translator.limits import MAX_CHARACTERS, stack_room
from translator.syntax.backslashes import refuse_lost_backslash
from translator.syntax.expansion import Expander
from translator.syntax.layout import lay_out
from translator.syntax.macros import Macros, read_macros
from translator.syntax.parser import parse_terminals
from translator.syntax.printer import to_latex
from translator.syntax.spacing import with_statement_breaks
from translator.syntax.tokens import tokenize
from translator.syntax.tree import Run

__all__ = ["Macros", "Parsed", "parse", "read_macros", "to_latex"]


class Parsed(NamedTuple):
    items: Run
    macros: Macros  # those given, and those that the text defines


def parse(text: str, macros: Macros | None = None) -> Parsed:
    """Read all of the text, or raise TranslationError. A text with no formula in it is an error too."""
    try:
        if len(text) > MAX_CHARACTERS:
            message = f"the formula has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}"
            raise error("limit", message, Span(MAX_CHARACTERS, MAX_CHARACTERS + 1), "translate it in parts")
        refuse_lost_backslash(text)
        stream = Expander(tokenize(text), len(text), macros)
        with stack_room():
            terminals = lay_out(stream)
        items = with_statement_breaks(parse_terminals(terminals))
        if not items:
            raise error(
                "empty", "there is no formula in the text", help=r"give one, such as y = W^\top x + b"
            )
    except TranslationError as failure:
        raise located(failure, text) from None
    return Parsed(items, stream.definitions.frozen())
