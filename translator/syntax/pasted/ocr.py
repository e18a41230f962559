r"""OCR puts a space after every token. Close up the names and numbers, as TeX does when it sets them.

\mathrm { l o g } ( 1 0 x ) + 0 . 5        \mathrm { log } ( 10 x ) + 0.5
"""

from __future__ import annotations

import re

from translator.syntax.commands import MATH_FONTS, OPERATOR_NAMES, TEXT_FONTS
from translator.syntax.defaults import FUNCTION_NAMES
from translator.syntax.pasted.edits import NOTHING

_WORD_FONTS = (*TEXT_FONTS, *OPERATOR_NAMES, *(name for name, (_, words) in MATH_FONTS.items() if words))
_UPRIGHT = rf"(?:(?:{'|'.join(map(re.escape, _WORD_FONTS))}) ?\*? ?\{{|\\rm )[ ~]*"

_ALONE = r"(?<![\w\\^])"  # not the end of a command, a word or a script
_LETTERS = r"[a-zA-Z](?: [a-zA-Z0-9]\b)"
_TWO_OR_MORE, _THREE_OR_MORE = rf"{_LETTERS}{{1,30}}", rf"{_LETTERS}{{2,30}}"
_SPACED = re.compile(r"(?<![\w\\])\w [\w.](?!\w)")
_SPACED_STRUCTURE = r"[_^] \{ |\\[a-zA-Z]+\*? \{ |\d \. \d"
_NOT_TYPED = r"\\(?:begin|end) ?\{[^{}]*\}|\\[a-zA-Z]+|\\."
_TIGHT = r"[a-zA-Z0-9]{2}|[_^{][^\s]|[^\s][_^}]"

# The group "gaps" is closed up.
_ALWAYS = (
    rf"{_UPRIGHT}(?P<gaps>{_THREE_OR_MORE})(?=[ ~]*\}})",
    rf"{_ALONE}(?P<gaps>\d+ \. \d+(?: \d\b)*)",
)
_IN_OCR = (
    rf"{_ALONE}(?P<gaps>\d(?: \d)*(?: \. \d(?: \d)*)?(?: [eE] [-+](?: \d){{1,2}}(?! [a-zA-Z\d^]))?)",
    rf"{_UPRIGHT}(?P<gaps>[a-zA-Z](?: (?:[a-zA-Z0-9.-]|\\_)(?!\w))+)",
    rf"[_^] \{{ (?P<gaps>{_TWO_OR_MORE})",
    rf"{_ALONE}(?P<gaps>[a-zA-Z](?: [a-zA-Z]\b){{2,}})",
)


def closed_up(text: str) -> str:
    if not _SPACED.search(text):
        return text
    from_ocr = re.search(_SPACED_STRUCTURE, text) and not re.search(_TIGHT, re.sub(_NOT_TYPED, " ", text))
    text = re.sub(rf"{_ALONE}(?P<gaps>{_TWO_OR_MORE})(?= ?(?:[(}}]|\\left))", _close_function, text)
    for pattern in (*_IN_OCR, *_ALWAYS) if from_ocr else _ALWAYS:
        text = re.sub(pattern, _close, text)
    return text


def _close(found: re.Match[str]) -> str:
    start, end = (offset - found.start() for offset in found.span("gaps"))
    return found[0][:start] + found["gaps"].replace(" ", NOTHING) + found[0][end:]


def _close_function(found: re.Match[str]) -> str:
    """In `l o g ( x )`, but not in `t r (x)`, which may be a product."""
    name = found["gaps"].replace(" ", "").lower()
    upright = re.search(_UPRIGHT + r"\Z", found.string[max(found.start() - 30, 0) : found.start()])
    called = not found.string[found.end() : found.end() + 2].lstrip().startswith("}")
    is_name = name in FUNCTION_NAMES and (upright or (called and len(name) > 2))
    return _close(found) if is_name else found[0]
