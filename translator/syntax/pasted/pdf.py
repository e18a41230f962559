"""Recognise text that was copied from a PDF, where `m_{t-1}` arrives as "mt−1" and `x^2` as "x2"."""

from __future__ import annotations

import re
import unicodedata

from translator.diagnostics import Span, error
from translator.syntax.tokens import LOWERED, RAISED

_LETTER = "[A-Za-zΑ-Ωα-ω]"
_NO_LETTER_BEFORE = f"(?<!{_LETTER})"
# What nobody types, and what lost scripts look like.
_TRACES = (
    r"[Α-Ωα-ω]\d",  # β1
    r"[)‖∥]\d",  # (x − μ)2
    r"[∑∏Σ]\s*(?:\w\s*)?[i-nt][=∈]",  # ∑ N i=1
    rf"[∑∏]([i-nt])\b.{{0,80}}?{_LETTER}\1\b",  # ∑i xi
    rf"{_NO_LETTER_BEFORE}{_LETTER}[i-lnt][−+]1\b",  # mt−1
    rf"{_NO_LETTER_BEFORE}{_LETTER}−1{_LETTER}",  # A−1b
    rf"{_NO_LETTER_BEFORE}e−\w|[×·]\s*10−\d",  # e−x, ×10−3
    rf"√\s*(?:d[a-z]\b|\(?{_LETTER}2\b)",  # √dk, √(x2 + y2)
    rf"\b({_LETTER})([ijt])\b.{{0,80}}?\b(?!\1){_LETTER}\2\b",  # mt ← … gt
    rf"{_NO_LETTER_BEFORE}{_LETTER}\d{_LETTER}\b",  # W1x
)
# A keyboard has none of these, so that their letters and digits were not typed as names.
_TYPESET = "[−\U0001d400-\U0001d7ffℎ]"
_TRACES_IF_TYPESET = (rf"{_NO_LETTER_BEFORE}[a-z]2\b(?!\.\d)", r"\b[A-Z]{1,2}T\w?\b")  # x2, QKT


def refuse_lost_scripts(text: str) -> None:
    if text.isascii() or not set(text).isdisjoint("\\_^" + RAISED + LOWERED):
        return
    letters = "".join(map(_plain, text))
    for trace in (*_TRACES, *(_TRACES_IF_TYPESET if _lacks_numbered_names(letters, text) else ())):
        if found := re.search(trace, letters):
            message = "the text seems to come from a PDF, and has lost its subscripts and superscripts"
            advice = "give the LaTeX (arXiv has it under “TeX Source”), or write the scripts with _ and ^"
            raise error("malformed", message, Span(*found.span()), advice)


def _plain(character: str) -> str:
    """An italic or bold letter as the plain one."""
    plain = unicodedata.normalize("NFKC", character)
    return plain if len(plain) == 1 else character


def _lacks_numbered_names(letters: str, text: str) -> bool:
    """Beside an "x1", "x2" is a name and no square."""
    return bool(re.search(_TYPESET, text)) and not re.search(f"{_LETTER}1", letters)
