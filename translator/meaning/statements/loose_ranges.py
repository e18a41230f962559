r"""Liberties that writers take in the range of a sum or a product.

\sum_{k \ne i, j}   ->   \sum_{k \ne i, k \ne j}
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

from translator.meaning.choices.weights import LETTERS
from translator.meaning.vocabulary.names import Name, plain_name
from translator.meaning.vocabulary.notation import RELATIONS, compared_variables
from translator.meaning.vocabulary.surface import (
    at,
    extent,
    has,
    is_letter,
    only,
    sign,
    spell,
    split,
    whole_number,
    with_commas,
)
from translator.syntax.tree import Accent, Number, Run, Scripted, Sign


def range_as_meant(binder: Scripted) -> Scripted:
    if binder.span == binder.base.span:  # made from the head of a loop, whose direction matters
        return binder
    sub = with_each_exclusion(_with_plain_start(binder.sub or ()), ())
    sup = _with_last_value(binder.sup or ())
    if sign(at(sub, 1)) == "=" and not has(sub, (",",)) and _counts_down(sub[2:], sup):
        base = Sign(binder.base.span, "prod_reversed") if sign(binder.base) == "prod" else binder.base
        return replace(binder, base=base, sub=(*sub[:2], *sup), sup=sub[2:])
    return replace(binder, sub=sub or None, sup=sup or None)


def _with_plain_start(sub: Run) -> Run:
    r"""`i := 1`, `i \leftarrow 1`, `i = 1:1:n`, and the `i = \overline{1, n}` of Russian texts."""
    match sub:
        case (index, Sign(text=":=" | "leftarrow") as arrow, Number() as first):
            return (index, Sign(arrow.span, "="), first)
        case (*start, Sign(text=":") as colon, Number(text="1"), Sign(text=":"), last):
            return (*start, colon, last)
        case (index, Sign(text="=") as equals, Accent(name="bar") as bar) if (
            len(split(bar.body, (",",))) == 2
        ):
            low, high = split(bar.body, (",",))
            return (index, equals, *low, Sign(bar.span, ":"), *high)
    return sub


def with_each_exclusion(sub: Run, known: Container[Name]) -> Run:
    r"""But the k of `j \ne i, k` is another index of the sum, unless it is `known` from outside."""
    if not has(sub, ("!=",)):
        return sub
    parts: list[Run] = []
    for part in split(sub, (",",)):
        test = parts[-1] if parts else ()
        follows_test = sign(at(test, 1)) == "!=" and part and not has(part, RELATIONS) and _binds_one(test)
        is_excluded = follows_test and not _is_another_index(part, test[:1], known)
        parts.append((*test[:2], *part) if is_excluded else part)
    return with_commas(parts, extent(sub))


def _is_another_index(part: Run, index: Run, known: Container[Name]) -> bool:
    letter = plain_name(only(part))
    if letter is None or letter in known or not letter.is_just(LETTERS.index - LETTERS.length):
        return False
    return not letter.is_just(LETTERS.paired_index) or spell(part) > spell(index)


def _binds_one(test: Run) -> bool:
    index, other = plain_name(test[0]), plain_name(only(test[2:]))
    return index is not None and (other is None or len(compared_variables([index, other])) == 1)


def _with_last_value(sup: Run) -> Run:
    """Over the sign, `i < n` ends at n - 1."""
    if sign(at(sup, 1)) != "<" or not is_letter(sup[0], LETTERS.index):
        return sup
    return (*sup[2:], Sign(sup[1].span, "-"), Number(sup[1].span, "1"))


def _counts_down(first: Run, last: Run) -> bool:
    """From n to 1, or from T to t + 1, but not from N to n."""
    if not first or not last or not (start := plain_name(first[0])):
        return False
    if whole_number(last) in (0, 1):
        return True
    step = start._replace(base=start.base.lower())
    return start != step and step == plain_name(last[0]) and sign(at(last, 1)) == "+"
