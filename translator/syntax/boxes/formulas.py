r"""The pieces of a line as the tokens of one formula.

$I \gets$ Draw($x$, 2)            I \gets \text{Draw}(x, 2)
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from translator.diagnostics import Span, error
from translator.syntax.boxes.tree import Call, Math, NewLine, Piece, Reference, Unknown, Words
from translator.syntax.tokens import Token, primitives

# A name of two letters or more, or a phrase. The rest of a text is read as in a formula.
_PHRASE = re.compile(r"[^\W\d_]\w+(?:[- ][^\W\d_]\w+)*")


def formula_tokens(pieces: Sequence[Piece]) -> list[Token]:
    tokens: list[Token] = []
    for piece in pieces:
        match piece:
            case Math():
                tokens += piece.tokens
            case Words():
                tokens += _words(piece)
            case Call():
                name = "".join(part.text for part in piece.name if isinstance(part, Words))
                tokens += _placed(_text(name), piece.span) if name else formula_tokens(piece.name)
                tokens += [
                    *_placed("(", piece.span),
                    *formula_tokens(piece.arguments),
                    *_placed(")", piece.span),
                ]
            case NewLine():
                tokens += _placed(r"\\", piece.span)
            case Reference():
                raise error("not-supported", "a reference is no part of a formula", piece.span)
            case Unknown():
                raise error("unknown-command", f"unknown command {piece.command}", piece.span)
        tokens += _placed(" ", Span(piece.span.end, piece.span.end))
    return tokens


def _words(words: Words) -> list[Token]:
    start, end = words.span
    as_typed = end - start == len(words.text)
    tokens, done = [], 0

    def add(latex: str, first: int, last: int) -> None:
        tokens.extend(_placed(latex, Span(start + first, start + last) if as_typed else words.span))

    for phrase in _PHRASE.finditer(words.text):
        add(_escaped(words.text[done : phrase.start()]), done, phrase.start())
        add(_text(phrase[0]), *phrase.span())
        done = phrase.end()
    add(_escaped(words.text[done:]), done, len(words.text))
    return tokens


def _text(phrase: str) -> str:
    return rf"\text{{{_escaped(phrase)}}}"


def _escaped(text: str) -> str:
    return re.sub(r"[_%&#${}]", r"\\\g<0>", text)


def _placed(latex: str, span: Span) -> list[Token]:
    return [token._replace(start=span.start, end=span.end) for token in primitives(latex)]
