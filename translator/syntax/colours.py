r"""Colour is layout, except where it alone tells two symbols of one statement apart.

{\color{teal} a_t} = a_t / a_{t-1}        the first a gets the accent "teal"
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from translator.syntax.commands import ACCENTS
from translator.syntax.printer import to_latex
from translator.syntax.terminals import Terminal
from translator.syntax.tree import Accent, Item, Letter, Run, Scripted, Sign, runs_of, sign_of

_ONE_SYMBOL = r"(?:ACCENT BEGIN )*LETTER(?: END)*(?: PRIMES| SU[BP] BEGIN END)*"
_BREAKS = ("break", "display", "gap")


def tint(terminals: list[Terminal], start: int, colour: str) -> None:
    """Note the colour of what was read since `start`, if that is one symbol. More is a highlight."""
    kinds: list[str] = []
    depth = 0  # of braces within a script, whose contents are left out
    for terminal in terminals[start:]:
        if depth:
            depth += {"BEGIN": 1, "END": -1}.get(terminal.kind, 0)
            kinds += [] if depth else ["END"]
        else:
            depth = 1 if kinds and kinds[-1] in ("SUB", "SUP") else 0
            kinds.append(terminal.kind)
    name = re.sub("[^a-z0-9]", "", colour.lower())
    if name != "black" and re.fullmatch(_ONE_SYMBOL, " ".join(kinds)):
        at = start + kinds.index("LETTER")
        terminals[at] = terminals[at]._replace(colour=name if name[:1].isalpha() else f"c{name}")


def with_telling_colours(terminals: list[Terminal], items: Run) -> list[Terminal] | None:
    """The terminals with an accent for each colour that matters, or None if none does."""
    colours = {terminal.leaf: terminal.colour for terminal in terminals if terminal.colour}
    if not colours:
        return None
    telling: set[str] = set()
    for _, statement in groupby(items, key=lambda item: sign_of(item) in _BREAKS):
        seen = defaultdict(set)
        for letter, spelling in _symbols(tuple(statement)):
            seen[spelling].add(colours.get(letter, ""))
        telling |= {spelling for spelling, shades in seen.items() if len(shades) > 1}
    marked = {letter for letter, spelling in _symbols(items) if letter in colours and spelling in telling}
    if not marked:
        return None
    return [new for old in terminals for new in (accented(old) if old.leaf in marked else [old])]


def accented(letter: Terminal) -> list[Terminal]:
    span = letter.leaf.span
    braces = [Terminal(kind, Sign(span, "")) for kind in ("BEGIN", "END")]
    return [Terminal("ACCENT", Sign(span, letter.colour)), braces[0], letter._replace(colour=""), braces[1]]


def _symbols(run: Run) -> Iterator[tuple[Letter, str]]:
    """Each symbol outside scripts: its letter, and how it is spelt without any superscript but its primes."""
    pending = list(run)
    while pending:
        item = pending.pop()
        if letter := _letter_of(item):
            yield letter, to_latex([_with_only_primes(item) if isinstance(item, Scripted) else item])
        elif isinstance(item, Scripted):
            pending.append(item.base)
        else:
            pending += [inner for part in runs_of(item) for inner in part]


def _with_only_primes(item: Scripted) -> Scripted:
    return replace(item, sup=tuple(mark for mark in item.sup or () if sign_of(mark) == "prime") or None)


def _letter_of(item: Item) -> Letter | None:
    item = item.base if isinstance(item, Scripted) else item
    while isinstance(item, Accent) and len(item.body) == 1:
        item = item.body[0]
    return item if isinstance(item, Letter) else None


def is_colour(item: Item) -> bool:
    return isinstance(item, Accent) and item.name not in ACCENTS.values()
