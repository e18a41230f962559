"""The surface tree back to LaTeX, in one tidy spelling that reads back as the same tree."""

from __future__ import annotations

import re
from collections.abc import Sequence

from translator.syntax import commands as c
from translator.syntax.delimiters import CLOSING_TEXT, OPENING_TEXT
from translator.syntax.tree import (
    Accent,
    Binomial,
    Brace,
    Fraction,
    Group,
    Item,
    Letter,
    Number,
    Root,
    Scripted,
    Sign,
    Table,
    Word,
    sign_of,
)

_FONTS = {
    "bold": r"\mathbf",
    "cal": r"\mathcal",
    "bb": r"\mathbb",
    "frak": r"\mathfrak",
    "sans": r"\mathsf",
    "roman": r"\mathrm",
}
_SIGNS = {
    **{name: spellings.split()[0] for name, spellings in c.SIGN_SPELLINGS.items()},
    "prod_reversed": r"\prod",
    "st": r"\text{ s.t. }",
    "break": r"\\",
    "display": r"\\",
    "gap": r"\quad",
}
_SPACED = c.INFIXES - {",", ";", ".", ":", "/"} | {"mid", "parallel", "break", "display", "gap"}
_BRACKETS = {name: (text, CLOSING_TEXT[name]) for name, text in OPENING_TEXT.items()}
_BRACKETS |= {"round": (r"\lfloor", r"\rceil"), "[)": ("[", ")"), "(]": ("(", "]")}
_ESCAPED = {ord(character): "\\" + character for character in "_%&#${}"}


def to_latex(items: Sequence[Item]) -> str:
    return _run(items, tight=False)


def _run(items: Sequence[Item], tight: bool) -> str:
    """`tight` is for scripts, which are written without spaces."""
    parts: list[str] = []
    for at, item in enumerate(items):
        text = _item(item, tight)
        if at and (_spaced(items, at, tight) or _would_join(parts[-1], text)):
            parts.append(" ")
        parts.append(text)
    return "".join(parts)


def _spaced(items: Sequence[Item], at: int, tight: bool) -> bool:
    before, item = sign_of(items[at - 1]), sign_of(items[at])
    if tight or item in (",", ";", ".", "!", "/", "_") or before in ("/", "_"):
        return False
    if before in ("+", "-") and (at == 1 or sign_of(items[at - 2]) in c.INFIXES):
        return False
    if before in _SPACED or item in _SPACED or before in (",", ";", ":"):
        return True
    first = items[at]
    while isinstance(first, Scripted):
        first = first.base
    if isinstance(first, Group) and first.open in ("(", "["):
        return False
    return not (isinstance(first, Letter | Number) and first.tight and not first.font)


def _would_join(before: str, text: str) -> bool:
    if text[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", before[-20:]):
        return True
    return text[:1].isdigit() and before[-1:].isdigit()


def _item(item: Item, tight: bool) -> str:
    match item:
        case Letter(text=text, font=font) | Number(text=text, font=font):
            named = isinstance(item, Letter) and len(text) > 1
            command = r"\boldsymbol" if named and font == "bold" else _FONTS.get(font)
            text = "\\" + text if named else text
            return f"{command}{{{text}}}" if command else text
        case Word(text=text):
            return "\\" + text if "\\" + text in c.WORDS else rf"\text{{{text.translate(_ESCAPED)}}}"
        case Sign(text=text):
            return _SIGNS.get(text) or rf"\text{{ {text} }}"
        case Accent(name=name, body=body) if "\\" + name not in c.ACCENTS:
            return rf"\mathcolor{{{name}}}{{{_run(body, tight)}}}"
        case Accent(name=name, body=body):
            return rf"\{name}{{{_run(body, tight)}}}"
        case Scripted():
            return _scripted(item, tight)
        case Group():
            return _group(item, tight)
        case Fraction(numerator=top, denominator=bottom):
            return rf"\frac{{{_run(top, tight)}}}{{{_run(bottom, tight)}}}"
        case Binomial(top=top, bottom=bottom):
            return rf"\binom{{{_run(top, tight)}}}{{{_run(bottom, tight)}}}"
        case Root(body=body, degree=degree):
            return rf"\sqrt{f'[{_run(degree, True)}]' if degree else ''}{{{_run(body, tight)}}}"
        case Brace(body=body, label=label):
            return rf"\underbrace{{{_run(body, tight)}}}" + (f"_{{{to_latex(label)}}}" if label else "")
        case Table(kind=kind, rows=rows):
            name = "cases" if kind == "cases" else "bmatrix"
            lines = r" \\ ".join(" & ".join(map(to_latex, row)) for row in rows)
            return rf"\begin{{{name}}} {lines} \end{{{name}}}"


def _scripted(item: Scripted, tight: bool) -> str:
    sup = item.sup or ()
    primes = next((at for at, part in enumerate(sup) if sign_of(part) != "prime"), len(sup))
    return _item(item.base, tight) + "'" * primes + _script("_", item.sub or ()) + _script("^", sup[primes:])


def _script(mark: str, items: Sequence[Item]) -> str:
    text = _run(items, tight=True)
    bare = re.fullmatch(r"[a-zA-Z0-9*]|\\[a-zA-Z]+", text) and not isinstance(items[0], Word)
    return "" if not items else mark + text if bare else f"{mark}{{{text}}}"


def _group(group: Group, tight: bool) -> str:
    body = _run(group.body, tight)
    if not group.open:
        return f"{{{body}}}"
    opener, closer = _BRACKETS.get(group.open, ("[", "]"))
    if group.open in ("|", "||") and ("|" in body or "ert" in body or r"\mid" in body):
        opener, closer = (r"\lvert", r"\rvert") if group.open == "|" else (r"\lVert", r"\rVert")
    return f"{opener} {body} {closer}" if opener[-1].isalpha() else opener + body + closer
