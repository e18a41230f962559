r"""Liberties that writers take, where the literal reading would be of no use to anyone.

x_{1..t}   ->   x_{1:t}
"""

from __future__ import annotations

from dataclasses import replace

from translator.meaning.choices.weights import LETTERS
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    is_letter,
    only,
    runs_in,
    scripts_of,
    sign,
    spell,
    split,
    unwrap,
    whole_number,
    word,
)
from translator.syntax.tree import Fraction, Group, Item, Run, Scripted, Sign


def as_meant(run: Run) -> Run:
    return tuple([_meant(item, at(run, position - 1)) for position, item in enumerate(run)])


def _meant(item: Item, before: Item | None) -> Item:
    if type(item) is Scripted and item.sub and stem_of(item) and _is_dotted_range(item.sub):
        ends = (Sign(part.span, ":") if sign(part) == "dots" else part for part in item.sub)
        return replace(item, sub=tuple(ends))
    if type(item) is Group and item.open and word(before) in LETTERS.of_scores:
        return _with_scores_named(item)
    if type(item) is Scripted and (outer := _tuple_under_sum(before)) and (inner := _tuple_under_sum(item)):
        return _without_shared(item, inner, outer)
    if type(item) is Fraction and _is_cosine(item):
        lengths = (replace(bars, open="||") if type(bars) is Group else bars for bars in item.denominator)
        return replace(item, denominator=tuple(lengths))
    return item


def _is_dotted_range(sub: Run) -> bool:
    return whole_number(sub[:1]) is not None and sign(at(sub, 1)) == "dots" and bool(stem_of(at(sub, 2)))


def _tuple_under_sum(item: Item | None) -> Group | None:
    is_sum = item is not None and sign(core(item)) == "sum" and sign(at(scripts_of(item)[0], 1)) == "in"
    return bracket(scripts_of(item)[0][0]) if is_sum else None


def _without_shared(item: Scripted, inner: Group, outer: Group) -> Item:
    r"""In `\sum_{(h,r,t) \in S} \sum_{(h',r,t') \in S'}`, the second r is the first."""
    bound = set(map(spell, split(outer.body, (",",))))
    fields = split(inner.body, (",",))
    own = [field for field in fields if spell(field) not in bound]
    if len(own) < 2 or len(own) == len(fields):
        return item
    body = tuple(part for field in own for part in (*field, Sign(inner.span, ",")))[:-1]
    return replace(item, sub=(replace(inner, body=body), *scripts_of(item)[0][1:]))


def _with_scores_named(group: Group) -> Item:
    """Nobody takes the softmax of an exponential: the e of `softmax(e^t)` are scores."""
    scores = only(group.body)
    sub, sup = scripts_of(scores)
    if type(scores) is Scripted and not sub and is_letter(scores.base, LETTERS.euler) and stem_of(only(sup)):
        return replace(group, body=(replace(scores, sup=(Group(scores.span, "(", sup),)),))
    return group


def _is_cosine(fraction: Fraction) -> bool:
    r"""Of numbers, `\frac{a \cdot b}{|a| |b|}` would only be a sign."""
    bars = [item for item in fraction.denominator if sign(item) not in ("cdot", "times", "*")]
    if len(bars) != 2 or not all(type(item) is Group and item.open == "|" for item in bars):
        return False
    above = split(unwrap(fraction.numerator, ("", "(", "<")), ("cdot", ","))
    return sorted(map(spell, above)) == sorted(spell(runs_in(item)[0]) for item in bars)
