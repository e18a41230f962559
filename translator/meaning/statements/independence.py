r"""The parts of a text that share no letter, and so can be read apart.

y = W x \\ z = a + b \\ u = 2 y   ->   (y = W x \\ u = 2 y) and (z = a + b)
"""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise

from translator.meaning.operators import is_known
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.notation import DEFINES, PUNCTUATION
from translator.meaning.vocabulary.surface import at, descend, extent, has, sign, split, word
from translator.syntax.tree import Item, Letter, Run, Sign, Word


def independent_parts(run: Run) -> list[Run]:
    statements = _statements(run)
    group_of = list(range(len(statements)))

    def root(number: int) -> int:
        while group_of[number] != number:
            group_of[number] = group_of[group_of[number]]
            number = group_of[number]
        return number

    first_use: dict[str, int] = {}
    for number, statement in enumerate(statements if len(statements) > 1 else ()):
        for item in descend(statement):
            if (
                isinstance(item, Letter | Word)
                and not is_known(word(item))
                and getattr(item, "font", "") != "bb"
            ):
                group_of[root(first_use.setdefault(item.text.lower(), number))] = root(number)
    parts: dict[int, list[Item]] = defaultdict(list)
    for number, statement in enumerate(statements):
        parts[root(number)] += (*statement, Sign(extent(statement), "display"))
    return [tuple(items[:-1]) for items in parts.values()]


def _statements(run: Run) -> list[Run]:
    """Only a row that plainly starts a definition starts a statement."""
    starts, end = [0], -1
    for row in split(run, ("break", "display")):
        start, end = end + 1, end + len(row) + 1
        if (
            start > 1
            and stem_of(at(row, 0))
            and has(row, DEFINES)
            and sign(run[start - 2]) in ("", *PUNCTUATION)
        ):
            starts.append(start)
    return [run[start : end - 1] for start, end in pairwise([*starts, len(run) + 1])]
