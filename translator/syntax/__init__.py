"""Text -> tokens -> macros expanded -> layout dropped -> delimiters paired -> surface tree."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from translator.diagnostics import Span, TranslationError, error, located
from translator.limits import MAX_CHARACTERS, stack_room
from translator.syntax.captions import without_captions
from translator.syntax.colours import with_telling_colours
from translator.syntax.expansion import Expander
from translator.syntax.layout import lay_out
from translator.syntax.macros import Macros, read_macros
from translator.syntax.misprints import Edit, Misprint, bracket_edits, refuse_stray_stop
from translator.syntax.parser import parse_terminals
from translator.syntax.pasted import as_typed
from translator.syntax.printer import to_latex
from translator.syntax.spacing import with_statement_breaks
from translator.syntax.tokens import Token, tokenize
from translator.syntax.tree import Run

__all__ = ["Macros", "Parsed", "Repair", "parse", "read_macros", "repair", "to_latex"]

_MAX_MISPRINTS = 3
_MAX_REPAIRED_CHARACTERS = 5_000
_SHOWN = 40  # characters on each side of a repair


class Parsed(NamedTuple):
    items: Run
    macros: Macros  # those given, and those that the text defines


class Repair(NamedTuple):
    """A text without its misprints. Each edit applies to the text that the one before it left."""

    text: str
    edits: tuple[Edit, ...]


def parse(text: str, macros: Macros | None = None) -> Parsed:
    """Read all of the text, or raise TranslationError. A text with no formula in it is an error too."""
    try:
        return _parse(text, macros)
    except Misprint as misprint:
        mended = _mend(text, misprint, macros, _MAX_MISPRINTS)
        advice = f"did you mean {_excerpt(mended)}" if mended else misprint.diagnostic.help
        raise TranslationError(replace(misprint.diagnostic, help=advice), text) from None
    except TranslationError as failure:
        raise located(failure, text) from None


def repair(text: str, macros: Macros | None = None) -> Repair | None:
    """The one plain repair of a text that `parse` refuses, if it has one."""
    try:
        _parse(text, macros)
    except Misprint as misprint:
        return _mend(text, misprint, macros, _MAX_MISPRINTS)
    except TranslationError:
        pass
    return None


def refuse_long(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        message = f"the formula has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}"
        raise error("limit", message, Span(MAX_CHARACTERS, MAX_CHARACTERS + 1), "translate it in parts")


def parse_tokens(tokens: list[Token], length: int, macros: Macros | None) -> Run:
    """A formula that stands inside a longer text, which has this length."""
    return with_statement_breaks(parse_terminals(lay_out(Expander(tokens, length, macros))))


def _parse(text: str, macros: Macros | None) -> Parsed:
    refuse_long(text)
    stream = Expander(tokenize(as_typed(text)), len(text), macros)
    with stack_room():
        terminals = lay_out(stream)
        try:
            items = with_statement_breaks(parse_terminals(terminals))
        except TranslationError as failure:
            if failure.diagnostic.code != "malformed":
                raise
            raise Misprint(failure.diagnostic, bracket_edits(terminals, text)) from None
        refuse_stray_stop(terminals, text)
        if coloured := with_telling_colours(terminals, items):
            items = with_statement_breaks(parse_terminals(coloured))
    if not items:
        raise error("empty", "there is no formula in the text", help=r"give one, such as y = W^\top x + b")
    return Parsed(without_captions(items), stream.definitions.frozen())


def _mend(text: str, misprint: Misprint, macros: Macros | None, most: int) -> Repair | None:
    """One edit that mends it all is better than several."""
    if not most or len(text) > _MAX_REPAIRED_CHARACTERS:
        return None
    unfinished = []
    for edit in misprint.edits:
        edited = edit.applied(text)
        try:
            _parse(edited, macros)
        except Misprint as another:
            unfinished.append((edit, edited, another))
        except TranslationError:
            continue
        else:
            return Repair(edited, (edit,))
    for edit, edited, remaining in unfinished:
        if rest := _mend(edited, remaining, macros, most - 1):
            return Repair(rest.text, (edit, *rest.edits))
    return None


def _excerpt(mended: Repair) -> str:
    start = max(min(edit.span.start for edit in mended.edits) - _SHOWN, 0)
    end = max(edit.span.end for edit in mended.edits) + _SHOWN
    words = mended.text[start:end].split()
    before, after = ["…"] if start else [], ["…"] if end < len(mended.text) else []
    return " ".join([*before, *words, *after])
