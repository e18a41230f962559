r"""Symbols side by side in a bracket that no product would need: a list, typed without commas.

[x_1 \; x_2 \; \cdots \; x_n]^\top   ->   [x_1, x_2, \cdots, x_n]^\top
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.vocabulary.habits import is_capital, is_word
from translator.meaning.vocabulary.names import Name, stem_of
from translator.meaning.vocabulary.notation import DEFINES, are_homogeneous, is_expectation, may_be_transpose
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    only,
    rebuild,
    scripts_of,
    show,
    sign,
    split,
    whole_number,
    with_commas,
)
from translator.syntax.tree import Group, Item, Number, Run, Scripted, Table

SPACES = Topic("the spaces in {}", Effect.TERMS)


def with_spaced_lists(run: Run, choices: Choices) -> Run:
    items = []
    for position, item in enumerate(run):
        group = bracket(item, ("[", "("))
        if group is None:
            items.append(rebuild(item, partial(with_spaced_lists, choices=choices)))
            continue
        listed = _is_list(group, item, at(run, position - 1), choices)
        body = with_commas((member,) for member in group.body) if listed else group.body
        group = replace(group, body=with_spaced_lists(body, choices))
        if _is_homogeneous(group, item, at(run, position - 1)):
            items.append(Table(item.span, "matrix", tuple((entry,) for entry in split(group.body, (",",)))))
        else:
            items.append(replace(item, base=group) if type(item) is Scripted else group)
    return tuple(items)


def _is_homogeneous(group: Group, item: Item, before: Item | None) -> bool:
    r"""`(u, v, 1)^\top` is a column of numbers, and no function's arguments."""
    (sub, sup), function = scripts_of(item), stem_of(before)
    if function and (is_word(function) or (function.letter in LETTERS.function and not is_capital(function))):
        return False
    return not sub and may_be_transpose(only(sup)) and are_homogeneous(split(group.body, (",",)))


def _is_list(group: Group, item: Item, before: Item | None, choices: Choices) -> bool:
    members = tuple(member for member in group.body if sign(member) != "dots")
    stems = [stem for member in members if (stem := _small_letter(member))]
    numbers = [place for place, member in enumerate(members) if type(member) is Number and not member.tight]
    marks = [only(scripts_of(member)[1]) for member in members if type(member) is not Number]
    sub, sup = scripts_of(item)
    is_plain = len(stems) + len(numbers) == len(members) > 1
    if not stems or not is_plain or sub or (sup and not may_be_transpose(only(sup))):
        return False
    function = stem_of(before)
    if before and function and (is_word(function) or function.font == "bb" or is_expectation(before, item)):
        return False
    is_idle = any(numbers) or whole_number(members[:1]) == 1
    present = features(
        "spaces",
        base=True,
        square=group.open == "[" and (is_capital(function) if function else sign(before) in DEFINES),
        transposed=sup,
        transposed_square=sup and group.open == "[",
        dotted_square=group.open == "[" and len(members) < len(group.body),
        one_letter=len(stems) > 1 and len(set(stems)) == 1 and not any(marks),
        raised=any(marks),
        all_transposed=all(map(may_be_transpose, marks)),
        coefficient=numbers == [0] and whole_number(members[:1]) != 1,
        idle_number=is_idle and (sup or group.open == "["),
    )
    return choices.whether(SPACES.about(show((group,))), item.span, "commas", "products", present)


def _small_letter(member: Item) -> Name | None:
    """Not touching the letter before it."""
    stem = None if getattr(core(member), "tight", False) else stem_of(member)
    return stem if stem and not is_capital(stem) and not is_word(stem) else None
