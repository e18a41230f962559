"""Text to TeX tokens: commands, single characters and spaces, each with its place in the text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from translator.diagnostics import Span

SPACE, NEWLINE, PARAGRAPH = " ", "\n", "\n\n"
BLANKS = frozenset((SPACE, NEWLINE, PARAGRAPH))
LATIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
DIGITS = frozenset("0123456789")
ALPHANUMERIC = LATIN | DIGITS
NAME_PARTS = ALPHANUMERIC | {r"\_"}

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵝᵞᵟᶿᵠ"
LOWERED = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦᵧᵨᵩᵪ"
# Soft hyphen, zero-width spaces, marks of direction, invisible operators, variation selectors, BOM.
_INVISIBLE = "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2062\ufe00-\ufe0f\ufeff"
_TOKEN = re.compile(
    rf"(\s+)|(%[^\r\n]*|[{_INVISIBLE}]+)|\\(?:@?[a-zA-Z]+|.)?|[{RAISED}]+|[{LOWERED}]+|.[\u0300-\u036f\u20d7]*",
    re.DOTALL,
)
_BLANK, _DROPPED = 1, 2


class Token(NamedTuple):
    text: str
    start: int
    end: int
    tight: bool = False  # typed directly after a letter, a digit or \_
    primitive: bool = False  # keeps its built-in meaning, whatever macro has its name

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


def tokenize(text: str) -> list[Token]:
    """Comments and invisible characters are dropped, and each run of white space is one token."""
    tokens = []
    previous = ""
    for match in _TOKEN.finditer(text):
        piece = match.group()
        if match.lastindex == _DROPPED:
            continue
        if match.lastindex == _BLANK:
            lines = piece.count("\n") or piece.count("\r")
            piece = (SPACE, NEWLINE, PARAGRAPH)[min(lines, 2)]
        elif piece[0] == "\\" and piece[1:].isspace():
            piece = "\\ "
        start, end = match.span()
        tokens.append(Token(piece, start, end, previous in NAME_PARTS and piece in NAME_PARTS))
        previous = piece
    return tokens


@lru_cache(maxsize=1024)
def primitives(latex: str) -> tuple[Token, ...]:
    """The tokens of a built-in spelling, which no macro of the user's may change."""
    return tuple(token._replace(primitive=True) for token in tokenize(latex))


def placed(tokens: Sequence[Token], at: Token) -> list[Token]:
    """Tokens that stand for `at`, and so take its place in the text."""
    return [Token(token.text, at.start, at.end, token.tight, token.primitive) for token in tokens]


def spelling(tokens: list[Token]) -> str:
    return "".join(token.text for token in tokens).strip()
