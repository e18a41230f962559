"""Tokens to terminals: macros are expanded, layout is dropped, and every argument gets its braces."""

from __future__ import annotations

import unicodedata

from translator.diagnostics import TranslationError, error
from translator.syntax import constructs, defaults, environments, numbers, symbols, tags, text
from translator.syntax.characters import latex_for
from translator.syntax.commands import REFUSED
from translator.syntax.expansion import Expander
from translator.syntax.reader import Reader
from translator.syntax.terminals import Terminal
from translator.syntax.tokens import Token, placed, primitives
from translator.syntax.vocabulary import BUILT_IN

_HANDLERS = {
    token: handler
    for part in (constructs, symbols, numbers, tags, text, environments)
    for token, handler in part.HANDLERS.items()
}
_STRAY = {
    "}": ("} closes nothing", "remove it, or add the missing {"),
    r"\]": (r"\] closes nothing", r"remove it, or add the missing \["),
    r"\)": (r"\) closes nothing", r"remove it, or add the missing \("),
    "\\": ("the text ends in a backslash", "remove it"),
    "#": ("# stands outside a macro's definition", r"write \# for the number of elements"),
}


def lay_out(stream: Expander) -> list[Terminal]:
    reader = Reader(stream, _HANDLERS, _other)
    text.read_prose(reader, leading=True)
    while stream.peek().text:
        reader.step()
    return reader.out


def _other(reader: Reader, token: Token) -> None:
    latex = None if token.text.isascii() or token.text[0] == "\\" else latex_for(token.text)
    if latex is None:
        raise _refusal(token, reader.stream)
    reader.stream.push(placed(primitives(latex), token))


def _refusal(token: Token, stream: Expander) -> TranslationError:
    name = token.text
    if name in REFUSED:
        return error("not-supported", f"{name} is not supported: it {REFUSED[name]}", token.span)
    if name in _STRAY:
        return error("malformed", _STRAY[name][0], token.span, _STRAY[name][1])
    if name[0] != "\\":
        described = unicodedata.name(name[0], "unnamed").lower()
        message = f"the character U+{ord(name[0]):04X} ({described}) has no meaning in a formula"
        return error("malformed", message, token.span, r"put words in \text{...}")
    from difflib import get_close_matches

    known = sorted({*BUILT_IN, *defaults.NAMES, *stream.definitions.table} - REFUSED.keys())
    # The backslash that all share is left out of the comparison.
    nearest = get_close_matches(name[1:40], [other[1:] for other in known if other[0] == "\\"], 1, 0.7)
    define = "pass its definition with the macros option (--macros)"
    advice = f"did you mean \\{nearest[0]}? If not, {define}" if nearest else define
    return error("unknown-command", f"unknown command {name}", token.span, advice)
