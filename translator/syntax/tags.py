r"""Equation numbers that were typed or copied along: `y = W x + b    (3)`, `\eqno(3)`."""

from __future__ import annotations

import re

from translator.diagnostics import error
from translator.syntax.reader import Handler, Reader
from translator.syntax.terminals import Terminal, ends_operand, is_sign
from translator.syntax.tokens import BLANKS, NEWLINE, PARAGRAPH, Token

_NUMBER = (
    r" ?(?:(?:Eq\.? ?)?(?:[A-Z][.-]?)?[1-9]\d{0,2}(?:[.-]\d{1,3}){0,2}[a-z]?'?"  # 3, 2.14, A.1, 5b
    r"|\*{1,3}|\\(?:star|ast|dagger)) ?\)"
)
_ENDS_ROW = r"[ .,]*(?:\Z|\n|\$|\\\]|\\\\|\\end|\\vspace|\\nonumber|\\label)"
_ROW_ENDS = frozenset(("", "$", r"\]", "\\\\", r"\end", "}", NEWLINE, PARAGRAPH))
_WIDE = 3  # characters between a formula and its number
_USUAL_FUNCTIONS = frozenset(("f", "g", "Gamma", "Phi", "sigma", "zeta", "psi"))


def skip_equation_number(reader: Reader, opener: Token) -> bool:
    """Drop the number that this bracket opens, if it does."""
    if reader.brackets or reader.in_argument or reader.in_table:
        return False
    stream, before = reader.stream, reader.out[-1] if reader.out else None
    if before and before.kind != "SPACE" and before.leaf.span.end >= opener.start:
        return False
    ahead = stream.ahead(20)
    number = re.match(_NUMBER, ahead)
    if not number:
        return False
    if before is None or (before.kind == "SPACE" and before.leaf.text in ("display", "paragraph")):
        is_number = _leads_a_formula(reader, number.end())
    else:
        is_number = bool(re.match(_ENDS_ROW, ahead[number.end() :])) and _is_set_off(
            reader, opener, number[0]
        )
    if is_number:
        stream.skip_text(number.end(), opener.span)
    return is_number


def _leads_a_formula(reader: Reader, length: int) -> bool:
    return bool(re.match(r"(?:\s|\\q?quad)+[a-zA-Z\\](?!cdot|times)[^=]*=", reader.stream.ahead(60)[length:]))


def _is_set_off(reader: Reader, opener: Token, number: str) -> bool:
    written = (terminal for terminal in reversed(reader.out) if terminal.kind != "SPACE")
    last, earlier = next(written, None), next(written, None)
    if last and earlier and is_sign(last, (",",)) and is_sign(earlier, ("dots",)):
        return False  # the end of a list, as in 0, ..., (N-1)
    if last is None or is_sign(last, (",", ".", ";")):
        return last is not None and not _has_bracketed_number(reader.out)
    if not (ends_operand(last) or last.kind == "BAR") or last.kind == "WORD":
        return False
    if last is not reader.out[-1] or reader.stream.blank_before(opener) >= _WIDE:
        return True
    # One space, as before the argument of a call or a last factor.
    plain = re.fullmatch(r"\d+\)", number) and reader.stream.blank_before(opener)
    if not plain or last.leaf.text in _USUAL_FUNCTIONS or _has_bracketed_number(reader.out):
        return False
    if last.kind == "CLOSE":
        return True
    if not any(is_sign(terminal, ("=", ":=", "leftarrow")) for terminal in reader.out):
        return False
    message = f"({number} could be the equation's number, an argument or a factor"
    advice = "remove it if it is the number; if not, remove the space before it"
    raise error("malformed", message, opener.span._replace(end=opener.end + len(number)), advice)


def _has_bracketed_number(terminals: list[Terminal]) -> bool:
    """Whether the formula itself writes such things as `x(1)` or `(2)(3)` shortly before."""
    kinds = " ".join(terminal.kind for terminal in terminals[-200:])
    return bool(re.search(r"(?<!SUP BEGIN )OPEN NUMBER CLOSE", kinds))


def _numbered(reader: Reader, command: Token) -> None:
    pending = reader.stream.pending
    while pending[-1].text in BLANKS:
        pending.pop()
    while pending[-1].text not in _ROW_ENDS:
        if pending[-1].text == "{":
            reader.stream.argument(command)
        else:
            pending.pop()


HANDLERS: dict[str, Handler] = {r"\eqno": _numbered, r"\leqno": _numbered}
