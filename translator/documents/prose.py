"""What the sentences around formulas say. In `passage`'s text, MATH stands for each inline formula."""

from __future__ import annotations

import re
from collections.abc import Sequence

from translator.documents.pieces import Math

MATH = "\ue000"

_MAX_LEAD = 400  # characters
_MAX_LEAD_FORMULAS = 12
_SILENT = re.compile(
    r"\\(?:label|cite[a-z]*|[a-zA-Z]*ref|[vh]space\*?|begin|end)\s*(?:\[[^\]]{0,80}\])?\{[^{}]*\}"
)
_MARKUP = re.compile(rf"\\(?!item\b|paragraph\b)(?:[a-zA-Z]+|.)|[{{}}~{MATH}]|\*\*", re.S)
_ABBREVIATIONS = "e.g|i.e|cf|resp|w.r.t|s.t|al|vs|Eq|eq|Eqs|Eqn|Fig|Sec"
_SENTENCE_END = re.compile(
    "(?:" + "".join(rf"(?<!\b{re.escape(word)})" for word in _ABBREVIATIONS.split("|")) + r"[.!?](?=\s|\Z)|。"
    r"|(?<=[^\s:,;])(?<!where)[ \t]*\n[ \t]*\n|\\paragraph)(?!\s{0,40}(?:\\item|[-*] ))"
)
_WHERE = r"(?:where(?:in|by)?|in which|où|wobei|donde|dove|onde|где)\b|여기서|이때|단,|其中|式中|这里|ここで"
_OPENS_GLOSS = re.compile(
    rf"[\s,.:;(]*(?:{_WHERE}|(?:here|(?-i:with|and)|in (?:this|the above) (?:equation|formula))\b)", re.I
)
_GLOSS_GOES_ON = re.compile(rf"[ \t]*\n?[ \t]*(?:Here\b|{MATH})")
_CONTINUES = re.compile(rf"[\s,;(]*[a-z{MATH}]")
_HAS_WHERE = re.compile(rf"\b(?:{_WHERE})")
_SUPPOSED = re.compile(
    r"\b(?:if|when(?:ever)?|unless|for(?: all| each| every| any)?|at|e\.g\.|say|such as|example|instance"
    r"|case(?: of| where)?|either|or|then"
    r"|so|thus|hence|gives|yields|implies|satisf\w+|(?:such|so) that)[\s,:]*\Z",
    re.I,
)
_LIMITED = re.compile(r"[\s,]*(?:if|when(?:ever)?|unless|otherwise|or|only|for (?!all|each|every|any))\b")


def passage(display: Math, inline: Sequence[Math]) -> str:
    """The plain words after a display, through the inline formulas that follow it."""
    parts = [plain(display.after)]
    parts += [MATH + ". " * math.latex.endswith(".") + plain(math.after) for math in inline]
    return "".join(parts).lstrip(" \t\n.,;")


def lead(formulas: Sequence[Math], number: int) -> str:
    """The last sentence before a display, though it may have ended, or have led to other displays first."""
    display, text = formulas[number], ""
    for math in reversed(formulas[max(number - _MAX_LEAD_FORMULAS, 0) : number]):
        if math.section is not display.section:
            break
        text = MATH + ". " * math.latex.endswith(".") + plain(math.after[-_MAX_LEAD:]) + text
    if number < _MAX_LEAD_FORMULAS or formulas[number - _MAX_LEAD_FORMULAS].section is not display.section:
        text = plain(display.section.opening[-_MAX_LEAD:]) + text
    text = text[-_MAX_LEAD:].rstrip(" \t\n.:")
    return " ".join(text[last_sentence(text) :].split())


def plain(prose: str) -> str:
    return _MARKUP.sub(" ", _SILENT.sub("", prose))


def words(prose: str) -> str:
    """Plain, and on one line with single spaces."""
    return re.sub(r"\s+", " ", plain(prose).replace("*", ""))


def gloss_length(text: str) -> int:
    """How many of a passage's formulas are in the "where" clause that explains the display before it."""
    end = _sentence_end(text, 0)
    if not (_OPENS_GLOSS.match(text) or (_CONTINUES.match(text) and _HAS_WHERE.search(text, 0, end))):
        return 0
    while _GLOSS_GOES_ON.match(text, end):
        end = _sentence_end(text, end)
    return text.count(MATH, 0, end)


def _sentence_end(text: str, start: int) -> int:
    end = _SENTENCE_END.search(text, start)
    return end.end() if end else len(text)


def last_sentence(text: str) -> int:
    """Where the sentence starts that is still open at the end of a passage."""
    return max((end.end() for end in _SENTENCE_END.finditer(text.rstrip())), default=0)


def holds_always(before: Math, math: Math) -> bool:
    """False for an equality given as a case, an example or a consequence, which defines nothing."""
    return not _SUPPOSED.search(plain(before.after[-60:])) and not _LIMITED.match(plain(math.after[:60]))
