"""Which names a formula mentions, declares and defines: enough to tell which context might concern it.

A name here is a bare letter or word in lower case, so that `W_Q`, `\\mathbf{W}` and `w_{ij}` all meet.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from translator.diagnostics import TranslationError
from translator.syntax import Macros, parse, tree

_DEFINES = ("=", ":=", "equiv", "leftarrow")
_SEPARATES = ("break", "display", "gap", "where", "with", ";")


class Outline(NamedTuple):
    mentions: frozenset[str] = frozenset()
    declares: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()
    defines: bool = False
    word: str = ""  # small letters typed together as its left side, which are one name from there on


def outline(latex: str, macros: Macros) -> Outline:
    try:
        items = parse(latex, macros).items
    except TranslationError:
        return Outline()
    declares: set[str] = set()
    functions: set[str] = set()
    signs = {item.text for item in items if isinstance(item, tree.Sign)}
    start = 0
    for position, item in enumerate(items):
        sign = item.text if isinstance(item, tree.Sign) else ""
        left = items[start:position] if sign in ("in", ":", *_DEFINES) else ()
        if left and (sign == "in" or (sign == ":" and "to" in signs) or _is_group(left[-1], "|")):
            declares.update(_names(left, scripts=False))
        elif sign in _DEFINES and _is_head(left) and not _is_derivative(items[position + 1 : position + 2]):
            functions.update(_names(left[:-1], scripts=False))
        # "x = y \in R^n" declares x too, so a short left side is kept.
        if sign in _SEPARATES or position - start > 60:
            start = position + 1
    mentions = frozenset(_names(items, scripts=True))
    defines = any(isinstance(item, tree.Sign) and item.text in _DEFINES for item in items[1:-1])
    return Outline(mentions, frozenset(declares), frozenset(functions), defines, _defined_word(items))


def _defined_word(items: tree.Run) -> str:
    left = list(takewhile(lambda item: not isinstance(item, tree.Sign), items))
    if not 1 < len(left) < len(items) or tree.sign_of(items[len(left)]) not in _DEFINES:
        return ""
    *first, last = left
    letters = [*first, last.base if isinstance(last, tree.Scripted) else last]
    plain = [x for x in letters if isinstance(x, tree.Letter) and len(x.text) == 1 and not x.font]
    text = "".join(letter.text for letter in plain)
    return text if plain == letters and text.islower() and all(x.tight for x in plain[1:]) else ""


def _is_head(run: tree.Run) -> bool:
    return len(run) > 1 and _is_group(run[-1], "(", "[")


def _is_derivative(run: tree.Run) -> bool:
    """Written out at a call, such a body would only trade one unknown for another."""
    match run:
        case (
            tree.Fraction(numerator=(tree.Letter(text="d"), _, *_), denominator=(tree.Letter(text="d"), _)),
        ):
            return True
    return False


def _is_group(item: tree.Item, *brackets: str) -> bool:
    return isinstance(item, tree.Group) and item.open in brackets


def _names(run: tree.Run, *, scripts: bool) -> Iterator[str]:
    runs = [run]
    while runs:
        word = ""
        for item in runs.pop():
            while isinstance(item, tree.Scripted):
                runs += [item.sub or (), item.sup or ()] if scripts else []
                item = item.base
            if isinstance(item, tree.Letter):
                # Letters typed together may be one name, which is a Word where the paper sets it upright.
                word = (word[-30:] if item.tight else "") + item.text.lower()
                yield from (item.text.lower().removeprefix("var"), word)
            elif isinstance(item, tree.Word):
                yield item.text.lower()
            else:
                runs += tree.runs_of(item)
