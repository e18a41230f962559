"""Reading numbers: points, decimal commas, groups of digits and exponents."""

from __future__ import annotations

import re

from translator.diagnostics import Span, TranslationError, error
from translator.syntax.commands import LETTERS, OPERATORS
from translator.syntax.reader import Handler, Reader
from translator.syntax.terminals import Terminal, is_sign
from translator.syntax.tokens import DIGITS, LATIN, SPACE, Token
from translator.syntax.tree import Number

_JOINTS = frozenset(("{", ",", ".", r"\,", r"\;", "\\ ", "~", r"\!"))
_GROUP_OF_THREE = r"(?:\{,\}|\\[,; ]|~|,\\!)(?=\d\d\d(?!\d))"
# A plain comma parts thousands only before a zero, which no number in a list would begin with.
_PLAIN_THOUSANDS = r",(?=0\d\d(?!\d))"
_POINT = r"(?:\.|\{\.\})(?=\d)"
_BARE_POINT = r"\.(?=[eE][-+−]?\d|[a-zA-Z]\b(?!\.)| ?(?:[-+*/)]|\\(?:times|cdot)))"  # 1.e-3, 1./x
_EXPONENT = (
    r"(?:[eE]|\\(?:mathrm|text|textrm)\{[eE]\})"
    r"(?:([-+−]?\d{1,3})(?!\d)|\{([-+]?\d{1,3})\}|(?:\\text)?\{([-+])\}(\d{1,3})|\\!([-+])\\!(\d{1,3}))"
    r"|\\(?:mathrm|text|textrm)\{[eE]([-+]?)\}(\d{1,3})"
)
_FACTORS = frozenset((*LATIN, *LETTERS, "(", r"\left", r"\cdot", r"\times", r"\frac", r"\sqrt", "/"))


def _number(reader: Reader, first: Token) -> None:
    stream, pending = reader.stream, reader.stream.pending
    parts, span = ["0." if first.text == "." else first.text], first.span
    pointed, grouped = first.text == ".", False
    while True:
        if pending[-1].text in DIGITS:
            span = span.to(pending[-1].span)
            parts.append(pending.pop().text)
        elif pending[-1].text not in _JOINTS:
            break
        elif not pointed and (length := _point_length(reader, "".join(parts[:5]), grouped, span)):
            parts.append(".")
            pointed, span = True, stream.skip_text(length, span)
        elif length := _separator_length(reader, pointed, span):
            grouped, span = True, stream.skip_text(length, span)
        else:
            break
    text = "".join(parts).removesuffix(".")
    if pending[-1].text in ("e", "E", r"\mathrm", r"\text", r"\textrm") and (
        found := re.match(_EXPONENT, stream.ahead(12))
    ):
        text += "e" + "".join(filter(None, found.groups())).replace("−", "-")
        span = stream.skip_text(found.end(), span)
    _refuse_second_number(reader, span)
    reader.out.append(Terminal("NUMBER", Number(span, text, reader.font, first.tight)))


def _point_length(reader: Reader, whole: str, grouped: bool, span: Span) -> int:
    """The characters of the decimal point or comma that comes next, if one does."""
    ahead = reader.stream.ahead(8)
    if found := re.match(_POINT, ahead) or (not reader.in_script and re.match(_BARE_POINT, ahead)):
        return found.end()
    # In a subscript, braces only tighten the comma between two indices.
    if ahead.startswith("{,}") and ahead[3:4] in DIGITS and not reader.in_subscript:
        could_be_thousands = re.match(_GROUP_OF_THREE, ahead) and len(whole) <= 3 and whole[0] != "0"
        if grouped or could_be_thousands:
            return 0
        reader.decimal_comma = True
        return len("{,}")
    if ahead[0] == "," and ahead[1:2] in DIGITS and not grouped:
        thousands = re.match(_PLAIN_THOUSANDS, ahead)
        if whole == "0" and (thousands or _is_one_factor(reader)):
            return 1
        if not thousands and _is_one_factor(reader):
            raise _doubtful_comma(span)
    return 0


def _is_one_factor(reader: Reader) -> bool:
    """Whether the digits around a plain comma stand in arithmetic, as in "y = 0,5 x", and not in a list."""
    if reader.brackets or reader.in_script:
        return False
    pending, at = reader.stream.pending, -2
    while pending[at].text in DIGITS:
        at -= 1
    following = pending[at - 1] if pending[at].text in (SPACE, r"\,") else pending[at]
    after_operator = bool(reader.out) and is_sign(reader.out[-1], OPERATORS - {"-"})
    ends = following.text in ("", "}", "$", r"\]", "\\\\", "+", "-")
    # "t = 1,2 for …" and "a = 1,2b = 3" go on with another statement.
    another = re.match(r"[^=]*=|,\d+\s*[a-z]{2}", reader.stream.ahead(12))
    return (following.text in _FACTORS and not another) or (after_operator and ends)


def _separator_length(reader: Reader, pointed: bool, span: Span) -> int:
    """The characters of the separator between two groups of digits that comes next, if one does."""
    ahead = reader.stream.ahead(8)
    braced_comma = re.match(r"\{,\}\d", ahead) and not reader.in_subscript
    found = re.match(r"\\,(?=\d)" if pointed else f"{_GROUP_OF_THREE}|{_PLAIN_THOUSANDS}", ahead)
    if braced_comma and (not found or reader.decimal_comma):
        raise _doubtful_comma(span)
    return found.end() if found else 0


def _doubtful_comma(span: Span) -> TranslationError:
    message = "the comma in this number could be a decimal point, or part thousands or a list"
    advice = "write a decimal with a point (1.5), thousands without a comma, and a list with a space (1, 5)"
    return error("malformed", message, Span(span.start, span.end + 1), advice)


def _refuse_second_number(reader: Reader, span: Span) -> None:
    """TeX sets "2 3" as 23 and a reader of the source sees a product, so neither is safe."""
    pending = reader.stream.pending
    if pending[-1].text in (SPACE, ".") and pending[-2].text in DIGITS and not reader.in_subscript:
        advice = r"close the gap, or put \cdot or a comma between them"
        raise error("malformed", "two numbers stand side by side", span.to(pending[-2].span), advice)


def _point(reader: Reader, token: Token) -> None:
    pending = reader.stream.pending
    if pending[-1].text in DIGITS:
        _number(reader, token)
    elif pending[-1].text == "." or reader.stream.ahead(4) == " . .":
        span = token.span
        while pending[-1].text == "." or reader.stream.ahead(2) == " .":
            span = span.to(pending.pop().span)
        reader.emit("SIGN", span, "dots")
    else:
        reader.emit("SIGN", token.span, ".")


HANDLERS: dict[str, Handler] = {**dict.fromkeys(DIGITS, _number), ".": _point}
