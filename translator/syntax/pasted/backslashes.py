r"""Recognise a formula from a Python string that was not raw: "\beta" starts with a backspace."""

from __future__ import annotations

import re

from translator.diagnostics import Span, error
from translator.syntax.macros import DEFINERS, default_macro
from translator.syntax.vocabulary import BUILT_IN

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\v": "v", "\t": "t", "\n": "n", "\r": "r"}
_SUSPECT = re.compile(r"[\a\b\f\v][a-zA-Z]*|[\t\n\r][a-zA-Z]+")
# Neither could have come through a string that was not raw, short of doubled backslashes.
_SURVIVOR = re.compile(r"\\[abfnrtv\\]")


def refuse_lost_backslash(text: str) -> None:
    for found in _SUSPECT.finditer(text):
        control, rest = found.group()[0], found.group()[1:]
        command = "\\" + _ESCAPES[control] + rest
        if control in "\a\b" or (control in "\f\v" and rest) or _is_lost(text, found.start(), command):
            message = (
                f"{command} has lost its backslash: Python read \\{_ESCAPES[control]} as a control character"
            )
            raise error("lost-backslash", message, Span(*found.span()), f'use a raw string: r"{command} ..."')


def _is_lost(text: str, at: int, command: str) -> bool:
    """A tab or a line break may also be just that, so the letters after it must complete a command."""
    if command not in BUILT_IN and command not in DEFINERS and not default_macro(command):
        return False
    if len(command) > len(r"\nu"):
        return len(command) > len(r"\tau") or not _SURVIVOR.search(text)
    # One letter decides nothing at the start of a line of its own: "u = ..." and an indented "o_t = ...".
    before = text[max(at - 2, 0) : at]
    if text[at] == "\t":
        midline = bool(before) and before[-1] not in "\t\r\n&" and not before.isspace()
    else:
        midline = before[-1:] in ("", " ", "{", "(", "^", "_") and not text.startswith(
            ("u =", "e =", "i ="), at + 1
        )
        midline = midline and text.count("\n") == text.count(text[at : at + 2])
    return midline and not _SURVIVOR.search(text)
