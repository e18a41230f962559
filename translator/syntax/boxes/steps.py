r"""Lines that are typed out though the packages have a command for them.

\State \textbf{Input:} $x$            \Require $x$
\State \textbf{return} $y$            \Return $y$
"""

from __future__ import annotations

import re
from dataclasses import replace

from translator.diagnostics import Span
from translator.syntax.boxes.commands import ROLES
from translator.syntax.boxes.lines import extent, shortened
from translator.syntax.boxes.tree import (
    Body,
    Break,
    Continue,
    Header,
    Pieces,
    Return,
    Role,
    Step,
    Style,
    Words,
)

_TITLE = re.compile("(?:{})\\b".format("|".join(ROLES.values())), re.I)
_NUMBER = re.compile(r"\d{1,2}[.:)](?: |$)")
_KEYWORDS = re.compile(r"(?:parallel )?for(?: ?(?:each|all))?\b|else if\b|\w+", re.I)
_ENDINGS = re.compile(r"\s*(?:\b(?:do|then)\b( in parallel)?|:)$")


def step(start: Span, pieces: Pieces, numbered: bool = True, typed: bool = True) -> Body:
    """The node for a line, or none for an empty one. `start` is part of it if a command was `typed` there."""
    if (
        pieces
        and isinstance(pieces[0], Words)
        and len(pieces) > 1
        and (number := _NUMBER.match(pieces[0].text))
    ):
        pieces = (*shortened(pieces[0], number.end()), *pieces[1:])
    if not pieces or (len(pieces) == 1 and text_of(pieces) in (".", ";", ":")):
        return ()
    span = extent(start if typed else pieces[0].span, pieces)
    first = pieces[0]
    if not isinstance(first, Words):
        return (Step(span, pieces, numbered),)
    if word := re.match(r"returns?\b", first.text, re.I):
        return (Return(span, _after(pieces, word.end())),)
    alone = text_of(pieces).lower().rstrip(".; ") if all(isinstance(piece, Words) for piece in pieces) else ""
    if alone in ("break", "continue"):
        return (Break(span) if alone == "break" else Continue(span),)
    if title := _TITLE.match(first.text):
        whole_and_bold = first.style is Style.BOLD and title.end() == len(first.text)
        if whole_and_bold or first.text[title.end() :].lstrip().startswith(":"):
            return (header(span, title[0], _after(pieces, title.end())),)
    return (Step(span, pieces, numbered),)


def header(start: Span, title: str, pieces: Pieces) -> Header:
    title = title.strip(": ")
    role = next((role for role, words in ROLES.items() if re.match(words + r"\b", title, re.I)), Role.OTHER)
    return Header(extent(start, pieces), role, title, _without_colon(pieces))


def text_of(pieces: Pieces) -> str:
    return " ".join(piece.text for piece in pieces if isinstance(piece, Words))


def without_keywords(pieces: Pieces) -> tuple[str, Pieces]:
    """The line "for each $x$ do" as its opening keyword and what stands before "do"."""
    first = pieces[0] if pieces else None
    keyword = _KEYWORDS.match(first.text) if isinstance(first, Words) else None
    if not keyword:
        return "", pieces
    rest = _after(pieces, keyword.end())
    if rest and isinstance(last := rest[-1], Words) and (ending := _ENDINGS.search(last.text)):
        kept = last.text[: ending.start()]
        rest = (*rest[:-1], replace(last, text=kept)) if kept else rest[:-1]
    return keyword[0].lower(), rest


def _after(pieces: Pieces, count: int) -> Pieces:
    assert isinstance(pieces[0], Words)
    return _without_colon((*shortened(pieces[0], count), *pieces[1:]))


def _without_colon(pieces: Pieces) -> Pieces:
    if pieces and isinstance(pieces[0], Words) and pieces[0].text.startswith(":"):
        return (*shortened(pieces[0], 1), *pieces[1:])
    return pieces
