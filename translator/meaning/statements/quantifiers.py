r"""Quantifiers in a condition, as counts.

[\exists j : x_j > 0]   ->   [(\sum_j [x_j > 0]) > 0]
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.clauses import Equation
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.notation import RELATIONS, bound_by, is_binder
from translator.meaning.vocabulary.surface import at, extent, has, scripts_of, sign, split, trimmed, word
from translator.syntax.tree import Group, Item, Number, Run, Scripted, Sign, Table

_QUANTIFIERS = ("forall", "exists")
_ENDS_OF_RANGE = (":", "st", "mid", "with", ",", ".", "gap")
_LEADS = ("if", "for", ",")


class _Quantified(NamedTuple):
    is_universal: bool
    range: Run
    test: Run


def write_out_quantifiers(equations: list[Equation]) -> None:
    for equation in equations:
        items = list(equation.items())
        if not any(map(quantifier_of, items)):
            continue
        # `\forall i` after a case may only say that the definition holds for each i.
        outer = equation.names_on_left()
        ranges = (_range_of(scripts_of(item)[0]) for item in items if is_binder(item))
        outer.update(name for over in ranges for name in bound_by(over))
        equation.rewrite(partial(_with_counts, outer=outer))


def quantifier_of(item: Item) -> str:
    if word(item) in LETTERS.existential:
        return "exists"
    return sign(item) if sign(item) in _QUANTIFIERS else ""


def _with_counts(run: Run, outer: set[Name]) -> Run:
    items = list(run)
    for position, item in enumerate(run):
        if type(item) is Table and item.kind == "cases":
            rows = tuple((value, *(_count(cell, outer) for cell in rest)) for value, *rest in item.rows)
            items[position] = replace(item, rows=rows)
        elif type(item) is Group and item.open in ("(", "[", "[[", "{"):
            items[position] = replace(item, body=_count(item.body, outer))
        elif type(item) is Scripted and item.sub:
            over = _range_of(item.sub) if is_binder(item) else ()
            items[position] = replace(item, sub=over + _count(item.sub[len(over) :], outer))
    return tuple(items)


def _range_of(sub: Run) -> Run:
    """What stands under a sum before its condition, with the colon; or all of it."""
    return sub[: len(split(sub, (":", "mid", "st"))[0]) + 1]


def _count(condition: Run, outer: set[Name]) -> Run:
    found = _quantified(condition)
    bound = set(bound_by(found.range)) if found else set()
    if not found or not bound or not has(found.test, RELATIONS):
        return condition
    if bound & outer:
        return found.test if found.is_universal and len(found.range) == 1 else condition
    span = extent(condition)
    holds = Group(span, "[[", found.test)
    fails = Group(span, "(", (Number(span, "1"), Sign(span, "-"), holds))
    total = (Scripted(span, Sign(span, "sum"), found.range, None), fails if found.is_universal else holds)
    return (Group(span, "(", total), Sign(span, "=" if found.is_universal else ">"), Number(span, "0"))


def _quantified(condition: Run) -> _Quantified | None:
    """The quantifier stands before its test, or after it."""
    while sign(at(condition, 0)) in _LEADS:
        condition = condition[1:]
    places = [position for position, item in enumerate(condition) if quantifier_of(item)]
    if len(places) != 1:
        return None
    before, after = condition[: places[0]], trimmed(condition[places[0] + 1 :])
    is_universal = quantifier_of(condition[places[0]]) == "forall"
    if before:
        return _Quantified(is_universal, after, trimmed(before[:-1] if sign(before[-1]) == "for" else before))
    over = split(after, _ENDS_OF_RANGE)[0]
    return _Quantified(is_universal, over, trimmed(after[len(over) + 1 :]))
