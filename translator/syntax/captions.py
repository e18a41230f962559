r"""Words that only name a row of a display.

\text{Encoder} \quad z = f(x) && \text{one pass}        z = f(x)
"""

from __future__ import annotations

from collections import Counter
from itertools import groupby

from translator.syntax.commands import INFIXES, WORDS
from translator.syntax.tree import Accent, Group, Item, Letter, Run, Scripted, Sign, Word, sign_of, walk

_SPACING = frozenset(("gap", "break", "display"))
_DEFINITIONS = frozenset(("=", ":=", "leftarrow", "sim", "approx", "equiv"))
# A row that opens with one of these says what to do with the rest.
_INSTRUCTIONS = frozenset(
    """minimize minimise maximize maximise argmin argmax find solve given repeat until while return sample
    draw initialize initialise""".split()  # noqa: SIM905
) | frozenset(WORDS.values())


def without_captions(items: Run) -> Run:
    if not any(sign_of(item) in _SPACING for item in items):
        return items
    pieces = [tuple(piece) for _, piece in groupby(items, key=lambda item: sign_of(item) in _SPACING)]
    if not any(isinstance(piece[0], Word) for piece in pieces):
        return items
    uses = Counter(item.text for item in walk(items) if isinstance(item, Word))
    dropped: set[int] = set()
    for at in range(0, len(pieces), 2):  # spacing stands at the odd places
        word = pieces[at][0]
        if not isinstance(word, Word) or word.text.lower().split()[0] in _INSTRUCTIONS:
            continue
        alone = len(pieces[at]) == 1 and (uses[word.text] == 1 or " " in word.text)
        if (alone or _ends_in_colon(pieces[at])) and _leads(pieces, at):
            dropped |= {at, at + 1}
        elif alone and " " in word.text and _trails(pieces, at):
            dropped |= {at - 1, at}
    return tuple(item for at, piece in enumerate(pieces) if at not in dropped for item in piece)


def _ends_in_colon(piece: Run) -> bool:
    r"""`\mathrm{GAE}(\gamma, 0):`"""
    return len(piece) == 3 and isinstance(piece[1], Group) and sign_of(piece[2]) == ":"


def _leads(pieces: list[Run], at: int) -> bool:
    if at + 2 >= len(pieces) or (at and (sign_of(pieces[at - 1][0]) == "gap" or _goes_on(pieces[at - 2]))):
        return False
    named = pieces[at + 2]
    return isinstance(_base(named[0]), Letter | Word | Accent) and _defines(named)


def _trails(pieces: list[Run], at: int) -> bool:
    ends_row = at + 1 == len(pieces) or sign_of(pieces[at + 1][0]) != "gap"
    if not at or not ends_row or sign_of(pieces[at - 1][0]) != "gap":
        return False
    return _defines(pieces[at - 2]) and not _goes_on(pieces[at - 2])


def _defines(piece: Run) -> bool:
    return any(sign_of(item) in _DEFINITIONS for item in piece)


def _goes_on(piece: Run) -> bool:
    """Whether it ends in something that waits for an operand."""
    last = _base(piece[-1])
    if isinstance(last, Sign):
        return last.text in INFIXES - {",", ".", ";"} or last is not piece[-1]
    return isinstance(last, Word) and last.text in _INSTRUCTIONS


def _base(item: Item) -> Item:
    return item.base if isinstance(item, Scripted) else item
