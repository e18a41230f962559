r"""What follows "for", "while" and "if".

for $t \gets T$ downto 1   ->   FOR_DOWN, \sum_{t=T}^{1}
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise
from typing import TypeGuard, cast

from translator.diagnostics import Span, TranslationError, error
from translator.meaning.boxes.spellings import respelt
from translator.meaning.boxes.talk import Part, Talk
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.declarations import read_size
from translator.meaning.statements.rows import is_prose
from translator.meaning.vocabulary.names import COUNTER
from translator.meaning.vocabulary.notation import COMPARISONS, RELATIONS
from translator.meaning.vocabulary.outline import Cue, Outline
from translator.meaning.vocabulary.surface import (
    Phrase,
    at,
    descend,
    extent,
    has,
    last_of,
    sign,
    split,
    trimmed,
    unwrap,
)
from translator.syntax.tree import Item, Letter, Number, Run, Scripted, Sign, Word

_LOGIC = {
    "and": "land",
    "or": "lor",
    "not": "lnot",
    "in": "in",
    "not in": "notin",
    "is": "=",
    "is not": "!=",
    "mod": "mod",
}
_RANGE = {"to": "dots", "downto": "dots", "down to": "dots", "from": "=", "is": "=", "in": "in"}
_SPELLS_OUT = re.compile(r"(?:\bi\.e\.|\bthat is|:)[ ,]*$")
_FILLERS = ("each", "all", "every", "do", "then", "parallel")


def _as_run(parts: list[Part], signs: Mapping[str, str]) -> Run:
    """Words other than these `signs` become phrases."""
    run: list[Item] = []
    for part in parts:
        if type(part) is not Talk:
            run += cast(Run, part)
            continue
        for token in re.findall(
            r"down to|not in|is not|in parallel|[^\W\d_]\w*|\d+(?:\.\d+)?|\.\.\.|\S", part.text
        ):
            if token.lower() in signs:
                run.append(Sign(part.span, signs[token.lower()]))
            elif token[0].isdigit():
                run.append(Number(part.span, token))
            elif token in ("...", ",", "=", ":", "<", ">", "+", "-"):
                run.append(Sign(part.span, token.replace("...", "dots")))
            elif len(token) == 1 and token.isalpha():
                run.append(Letter(part.span, token))
            elif token.split()[-1].lower() not in _FILLERS:
                run.append(Phrase(part.span, token))
    return tuple(run)


def _with_keywords(run: Run) -> Iterator[Part]:
    r"""Words may stand inside the formula, as in `$k = 1 ~ to ~ T$` or `$k = 1 \text{ to } T$`."""
    for piece in split(run, ("gap",)):
        spelt = "".join(item.text if type(item) is Letter else "?" for item in piece)
        if spelt in _RANGE:
            yield Talk(extent(piece), spelt)
            continue
        for is_word, items in groupby(piece, lambda item: type(item) is Word and _is_keyword(item.text)):
            own = tuple(items)
            yield Talk(extent(own), " ".join(cast(Word, item).text for item in own)) if is_word else own


def _is_keyword(text: str) -> bool:
    return " " in text or text.lower() in {*_RANGE, *_LOGIC, *_FILLERS, *LETTERS.stride, "until"} - {"mod"}


def _opened(parts: list[Part]) -> list[Part]:
    return [new for part in parts for new in (_with_keywords(part) if type(part) is tuple else [part])]


def condition_in(parts: list[Part], ends_a_loop: bool = False) -> Run | None:
    """None if it is in words. Those that only lead up to a comparison, or follow it, are passed over."""
    spelt_out = [n for n, part in enumerate(parts) if type(part) is Talk and _SPELLS_OUT.search(part.text)]
    run = trimmed(_as_run(_opened(parts[spelt_out[-1] + 1 :] if spelt_out else parts), _LOGIC))
    run = respelt(run)
    if ends_a_loop and any(_text_of(item) in LETTERS.ending for item in run) and not has(run, COMPARISONS):
        return None
    if any(type(first) is Phrase and not sign(second) for first, second in pairwise(run)):
        run = _without_nouns(run)
    run = tuple(Word(item.span, item.text) if _is_flag(item, run) else item for item in run)
    return None if not run or any(type(item) is Phrase or is_prose(item) for item in run) else run


def _text_of(item: Item) -> str:
    return item.text.lower() if isinstance(item, Word) else ""


def _without_nouns(run: Run) -> Run:
    """`the error $e > 0$` and `$t < T$ for each layer`."""
    words = [n for n, item in enumerate(run) if type(item) is Phrase]
    lead = next(n for n in range(len(run) + 1) if n not in words)
    end = next((n for n in words if n > lead and _text_of(run[n]) == "for"), len(run))
    comparison = run[lead:end]
    is_plain = has(comparison, COMPARISONS) and not sign(at(comparison, 0))
    return comparison if is_plain and not LETTERS.selector.intersection(map(_text_of, run[:lead])) else run


def _is_flag(item: Item, run: Run) -> TypeGuard[Phrase]:
    """A word between signs is a variable, as in `if not maximize`."""
    place = run.index(item)
    alone = all(near is None or sign(near) for near in (at(run, place - 1), at(run, place + 1)))
    is_predicate = sign(at(run, place - 1)) == "=" and _text_of(item) not in ("true", "false")
    return type(item) is Phrase and alone and not is_predicate


def words_cannot_be_tested(span: Span) -> TranslationError:
    help = r"write it as a comparison, such as \text{done}(x) = 1, and supply that function"
    return error("not-supported", "cannot test a condition that is given in words", span, help)


def add_while(parts: list[Part], span: Span, outline: Outline) -> None:
    condition = condition_in(parts, ends_a_loop=True)
    if condition and any(sign(item) == "dots" for item in descend(condition)):  # while t = 1, ..., T
        add_for(parts, span, outline)
    elif condition:
        outline.add(Cue.WHILE, span, condition)
    else:
        outline.add(Cue.LOOP, span)


def add_for(parts: list[Part], span: Span, outline: Outline) -> None:
    parts = _opened(parts)
    run = trimmed(_as_run(parts, _RANGE))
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
