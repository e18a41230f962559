r"""What follows "for", "while" and "if".

for $t \gets T$ downto 1   ->   FOR_DOWN, \sum_{t=T}^{1}
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import cast

from translator.diagnostics import Span, error
from translator.meaning.boxes.talk import Part, Talk, parts_of
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.declarations import read_size
from translator.meaning.statements.rows import is_prose
from translator.meaning.vocabulary.names import COUNTER
from translator.meaning.vocabulary.notation import RELATIONS
from translator.meaning.vocabulary.outline import Cue, Outline
from translator.meaning.vocabulary.surface import Phrase, extent, last_of, sign, split, trimmed, unwrap, word
from translator.syntax.boxes.tree import Box, Pieces
from translator.syntax.tree import Item, Letter, Number, Run, Scripted, Sign, Word

_LOGIC = {"and": "land", "or": "lor", "not": "lnot", "in": "in", "not in": "notin", "is": "=", "mod": "mod"}
_RANGE = {"to": "dots", "downto": "dots", "down to": "dots", "from": "=", "in": "in"}
_FILLERS = ("each", "all", "every", "do", "then", "parallel")


def _as_run(parts: list[Part], signs: Mapping[str, str]) -> Run | None:
    """None if some of the talk is more than these words and numbers."""
    run: list[Item] = []
    for part in parts:
        if type(part) is not Talk:
            run += cast(Run, part)
            continue
        for token in re.findall(r"down to|not in|in parallel|[^\W\d_]+|\d+(?:\.\d+)?|\.\.\.|\S", part.text):
            if token.lower() in signs:
                run.append(Sign(part.span, signs[token.lower()]))
            elif token[0].isdigit():
                run.append(Number(part.span, token))
            elif token in ("...", ",", "=", ":"):
                run.append(Sign(part.span, token.replace("...", "dots")))
            elif len(token) == 1 and token.isalpha():
                run.append(Letter(part.span, token))
            elif token.split()[-1].lower() not in _FILLERS:
                run.append(Phrase(part.span, token))
    return tuple(run)


def condition_of(pieces: Pieces, box: Box) -> Run | None:
    """None if it is in words."""
    run = trimmed(_as_run(parts_of(pieces, box), _LOGIC) or ())
    worded = any(type(item) is Phrase or is_prose(item) or word(item) in LETTERS.ending for item in run)
    return None if worded or not run else run


def add_for(pieces: Pieces, span: Span, box: Box, outline: Outline) -> None:
    parts = parts_of(pieces, box)
    run = trimmed(_as_run(parts, _RANGE) or ())
    first = next((n for n, item in enumerate(run) if sign(item) in RELATIONS), None)
    if first is None:
        _add_count(run, span, outline)
        return
    start = max([n + 1 for n, item in enumerate(run[: first - 1]) if type(item) is Phrase], default=0)
    names = tuple(Word(item.span, item.text) if type(item) is Phrase else item for item in run[start:first])
    relation, values = sign(run[first]), tuple(item for item in run[first + 1 :] if type(item) is not Phrase)
    if len(values) < len(run) - first - 1:
        outline.doubted.append(extent(run[first + 1 :]))
    ends = _ends(values, relation) if relation in ("=", "leftarrow", "in") else None
    down = any(type(part) is Talk and "down" in part.text.lower() for part in parts)
    if not values:
        outline.add(Cue.LOOP, span)
    elif ends is None:
        outline.add(Cue.FOR, span, _summed(span, (*names, run[first], *values), ()))
    else:
        outline.add(
            Cue.FOR_DOWN if down else Cue.FOR,
            span,
            _summed(span, (*names, Sign(span, "="), *ends[0]), ends[1]),
        )


def _add_count(run: Run, span: Span, outline: Outline) -> None:
    """`for $k$ steps`, `for each $v$`, or words alone."""
    symbols = tuple(item for item in run if type(item) is not Phrase and not is_prose(item))
    if not symbols:
        outline.add(Cue.LOOP, span)
    elif type(run[-1]) is Phrase:
        counter = (Letter(span, COUNTER), Sign(span, "="), Number(span, "1"))
        outline.add(Cue.FOR, span, _summed(span, counter, symbols))
    else:
        outline.add(Cue.FOR, span, _summed(span, symbols, ()))


def _summed(span: Span, sub: Run, sup: Run) -> Run:
    return Scripted(span, Sign(span, "sum"), sub, sup or None), Number(span, "1")


def _ends(values: Run, relation: str) -> tuple[Run, Run] | None:
    """The first value and the last, which is empty if there is none. None for a set that has a name."""
    inner = unwrap(values, ("{", "[", "(", "") if relation == "in" else ("{", ""))
    listed = [part for part in split(inner, (",", "dots", ":", ".")) if part]
    endless = sign(last_of(inner)) in ("dots", "infty")
    if len(listed) < 2 and not endless:
        return None
    written = listed if endless and sign(inner[-1]) == "dots" else listed[:-1]
    sizes = [read_size(part) for part in written]
    if any(not a or not b or abs((b - a).constant or 0) != 1 for a, b in pairwise(sizes)):
        raise error("not-supported", "this loop does not count in steps of 1", extent(values))
    return listed[0], () if endless else listed[-1]
