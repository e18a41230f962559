r"""Liberties that writers take in scripts.

x_{1..t}   ->   x_{1:t}
"""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.loose_ranges import range_as_meant
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.notation import RELATIONS, is_binder
from translator.meaning.vocabulary.surface import (
    at,
    bottom_up,
    bracket,
    core,
    has,
    is_letter,
    only,
    scripts_of,
    sign,
    spell,
    split,
    unwrap,
    whole_number,
    with_commas,
)
from translator.syntax.tree import Group, Item, Run, Scripted, Sign

_MARGINS = (".", "+")


def scripts_as_meant(item: Scripted, before: Item | None) -> Item:
    sub = item.sub or ()
    if stem_of(item) and _is_dotted_range(sub):
        return replace(item, sub=_with_signs(sub, ("dots",), ":"))
    if _has_margin_dots(item):
        return replace(item, sub=_with_signs(sub, _MARGINS, "cdot"))
    if stem_of(before) and (entry := _raised_entry(item)):
        return replace(item, sub=entry, sup=None)
    if is_binder(item) and (rows := _stacked_rows(sub)):
        return range_as_meant(replace(item, sub=rows))
    if (outer := _tuple_under_sum(before)) and (inner := _tuple_under_sum(item)):
        return _without_shared(item, inner, outer)
    return range_as_meant(item) if sign(item.base) in ("sum", "prod") else item


def _with_signs(run: Run, written: tuple[str, ...], meant: str) -> Run:
    return tuple(Sign(item.span, meant) if sign(item) in written else item for item in run)


def with_order_stated(run: Run) -> Run:
    r"""Beside `x_{(1)} \ge x_{(2)}`, places count from the largest, as they do in square brackets."""
    if not (has(run, (">=", ">")) and has(run, ("dots",))):
        return run
    firsts = (item for item, after in pairwise(run) if sign(after) in (">=", ">") and _place_of(item) == "1")
    falling = {stem_of(item) for item in firsts} - {None}

    def squared(item: Item) -> Item:
        if type(item) is not Scripted or stem_of(item) not in falling or not _place_of(item):
            return item
        return replace(item, sub=(Group(item.span, "[", unwrap(item.sub or ())),))

    return bottom_up(run, lambda items: tuple(map(squared, items))) if falling else run


def _place_of(item: Item) -> str:
    place = bracket(only(scripts_of(item)[0]))
    return spell(place.body) if place else ""


def _has_margin_dots(item: Scripted) -> bool:
    """Statisticians type `x_{i.}` or `n_{i+}` for a dot in place of an index."""
    sub = item.sub or ()
    stem = stem_of(item)
    if not stem or not (stem.is_just(LETTERS.table) or (stem.accents == ("bar",) and not has(sub, ("+",)))):
        return False
    others = [part for part in sub if sign(part) not in (*_MARGINS, ",")]
    return has(sub, _MARGINS) and len(others) == 1 and is_letter(others[0], LETTERS.paired_index)


def _raised_entry(call: Scripted) -> Run:
    """The i of `f(x)^{(i)}`."""
    raised = bracket(only(call.sup or ()))
    is_entry = raised and bracket(call) and not call.sub and is_letter(only(raised.body), LETTERS.sure_index)
    return raised.body if raised and is_entry else ()


def _stacked_rows(sub: Run) -> Run:
    r"""Under a sum, `\stackrel{k = 1}{k \ne j}` is two rows."""
    stack = only(sub)
    if type(stack) is not Scripted or type(stack.base) is not Group or stack.base.open:
        return ()
    rows = [row for row in (stack.sup, stack.base.body, stack.sub) if row]
    is_stack = len(rows) == 2 and all(has(row, RELATIONS) for row in rows)
    return with_commas(rows, stack.span) if is_stack else ()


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
    body = with_commas(own, inner.span)
    return replace(item, sub=(replace(inner, body=body), *scripts_of(item)[0][1:]))
