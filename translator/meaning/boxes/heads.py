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
from translator.meaning.boxes.strides import Stride, open_stride, signed, step_between
from translator.meaning.boxes.talk import Part, Talk
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.declarations import read_size
from translator.meaning.statements.rows import is_prose
from translator.meaning.vocabulary.names import COUNTER
from translator.meaning.vocabulary.notation import COMPARISONS, DEFINES, RELATIONS, SEPARATORS
from translator.meaning.vocabulary.outline import Cue, Outline
from translator.meaning.vocabulary.surface import (
    Phrase,
    at,
    bracket,
    descend,
    extent,
    has,
    last_of,
    sign,
    spell,
    split,
    trimmed,
    unwrap,
    whole_number,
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


def with_words_apart(parts: list[Part]) -> list[Part]:
    return [new for part in parts for new in (_with_keywords(part) if type(part) is tuple else [part])]


def end_in(parts: list[Part], outline: Outline) -> Run | None:
    """The condition that ends a loop. None if it is in words: "converged" is, unless the box assigns it."""
    run = condition_in(parts)
    if not run or has(run, COMPARISONS):
        return run
    flags = [flag for flag in split(run, ("lnot", "land", "lor")) if flag]
    assigned = {_letters(left) for line in outline.lines for own in line.runs for left in _left_sides(own)}
    return run if all(bracket(flag[-1]) or _letters(flag) in assigned for flag in flags) else None


def _left_sides(run: Run) -> list[Run]:
    return [split(part, DEFINES)[0] for part in split(run, SEPARATORS) if has(part, DEFINES)]


def _letters(run: Run) -> str:
    return spell(run).replace(" ", "")


def condition_in(parts: list[Part]) -> Run | None:
    """None if it is in words. Those that only lead up to a comparison, or follow it, are passed over."""
    spelt_out = [n for n, part in enumerate(parts) if type(part) is Talk and _SPELLS_OUT.search(part.text)]
    run = trimmed(_as_run(parts[spelt_out[-1] + 1 :] if spelt_out else parts, _LOGIC))
    run = respelt(run)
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


def add_while(parts: list[Part], span: Span, outline: Outline) -> Stride | None:
    condition = end_in(parts, outline)
    if condition and any(sign(item) == "dots" for item in descend(condition)):  # while t = 1, ..., T
        return add_for(parts, span, outline)
    outline.add(*((Cue.WHILE, span, condition) if condition else (Cue.LOOP, span)))
    return None


def add_for(parts: list[Part], span: Span, outline: Outline) -> Stride | None:
    """A stride must be closed after the body."""
    run = trimmed(_as_run(parts, _RANGE))
    first = next((n for n, item in enumerate(run) if sign(item) in RELATIONS), None)
    if first is None:
        _add_count(run, span, outline)
        return None
    start = max([n + 1 for n, item in enumerate(run[: first - 1]) if type(item) is Phrase], default=0)
    names = tuple(Word(item.span, item.text) if type(item) is Phrase else item for item in run[start:first])
    if len(names) > 1 and all(type(item) is Letter for item in names):  # one word, such as "it"
        names = (Word(extent(names), _letters(names)),)
        outline.words.add(_letters(names))
    relation, (values, step) = sign(run[first]), _values_and_step(run[first + 1 :], outline)
    *_, last = split(values, (",",))
    condition = values[-len(last) - 1 :] if has(last, COMPARISONS) and last != values else ()
    values = values[: len(values) - len(condition)]
    listed = _listed(values, relation) if relation in ("=", "leftarrow", "in") else None
    down = any(type(part) is Talk and "down" in part.text.lower() for part in parts)
    if not values:
        outline.add(Cue.LOOP, span)
    elif listed is None:
        outline.add(Cue.FOR, span, _summed(span, (*names, run[first], *values, *condition), ()))
    elif step := (signed(step, down) if step and whole_number(step) != 1 else _step_in(listed)):
        if condition:
            raise error("not-supported", "cannot test this beside a stride", extent(condition), "use an if")
        stride = Stride(names, listed[0], step, listed[-1])
        open_stride(stride, span, outline)
        return stride
    else:
        head = _summed(span, (*names, Sign(span, "="), *listed[0], *condition), listed[-1])
        outline.add(Cue.FOR_DOWN if down else Cue.FOR, span, head)
    return None


def _values_and_step(run: Run, outline: Outline) -> tuple[Run, Run]:
    """A word where a bound belongs is its name. Other words are a remark."""
    step: Run = ()
    if (
        (call := bracket(last_of(run)))
        and _letters(run[:-1]) == "range"
        and len(split(call.body, (",",))) < 3
    ):
        *first, stop = split(call.body, (",",))  # as in Python
        zero, one = Number(call.span, "0"), Number(call.span, "1")
        return (
            *(first[0] if first else (zero,)),
            Sign(call.span, "dots"),
            *stop,
            Sign(call.span, "-"),
            one,
        ), ()
    if place := next((n for n, item in enumerate(run) if _text_of(item) in LETTERS.stride), 0):
        run, step = trimmed(run[:place]), tuple(item for item in run[place:] if type(item) is not Phrase)
    if len(run) > 2 and type(bound := run[-1]) is Phrase and sign(run[-2]) == "dots" and not is_prose(bound):
        run = (*run[:-1], Word(bound.span, bound.text)) if _text_of(bound) not in LETTERS.ending else run
    end = next((n for n, item in enumerate(run) if n and type(item) is Phrase), len(run))
    if any(type(item) is Phrase for item in run):
        outline.doubted.append(extent(run[end:] or run))
    return trimmed(tuple(item for item in run[:end] if type(item) is not Phrase)), step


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


def _listed(values: Run, relation: str) -> list[Run] | None:
    """The values that are written out. The last is empty if there is no end. None for a set with a name."""
    inner = unwrap(values, ("{", "[", "(", "") if relation == "in" else ("{", ""))
    listed = [part for part in split(inner, (",", "dots", ":", ".")) if part]
    if sign(last_of(inner)) in ("dots", "infty"):
        return [*listed[: -1 if sign(inner[-1]) == "infty" else None], ()]
    if len(listed) > 2 and not has(inner, ("dots", ".")) and (has(inner, (":",)) or _step_in([*listed, ()])):
        raise error(
            "not-supported", "cannot tell the steps of this loop", extent(values), "write 1, 3, ..., n"
        )
    return listed if len(listed) > 1 else None


def _step_in(listed: list[Run]) -> Run:
    """Empty if the first values are one apart."""
    first, second = map(read_size, (*listed[:-1], (), ())[:2])
    if len(listed) < 3 or (first and second and abs((second - first).constant or 0) == 1):
        return ()
    if first and second and (first.names or second.names) and bool(first.names) != bool(second.names):
        return () if first.constant != 0 else step_between(*listed[:2])  # as in 1, ..., n - 1, n
    third = read_size(listed[2]) if len(listed) > 3 else None
    if first and second and third and third - second != second - first and not (third - second).names:
        raise error("not-supported", "this loop does not count in equal steps", extent(listed[2]))
    return step_between(*listed[:2])
