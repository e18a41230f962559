r"""Liberties that writers take, where the literal reading would be of no use to anyone.

e^T x   ->   e^\top x
"""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import TypeGuard

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.operators import is_known
from translator.meaning.statements.combinations import with_combinations
from translator.meaning.statements.loose_quotients import fraction_as_meant, with_half_turn_counted
from translator.meaning.statements.loose_scripts import scripts_as_meant, with_order_stated
from translator.meaning.vocabulary.habits import is_constant
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.notation import RELATIONS, SEPARATORS, bound_by
from translator.meaning.vocabulary.surface import (
    LEAVES,
    at,
    bracket,
    core,
    extent,
    has,
    is_letter,
    only,
    scripts_of,
    show,
    sign,
    spell,
    split,
    whole_number,
    word,
)
from translator.syntax.tree import Fraction, Group, Item, Letter, Number, Run, Scripted, Sign

END = Topic("the last value of {}", Effect.NUMBERS)
RAISED_E = Topic("{}", Effect.TERMS)


def as_meant(run: Run, choices: Choices) -> Run:
    run = _with_range_of_values(run) if has(run, ("approx",)) else run
    if all(isinstance(item, LEAVES) for item in run):
        return run
    run = with_half_turn_counted(_with_one_sum(with_order_stated(run)))
    is_list = has(run, ("dots",)) and has(run, (",", ";")) and not has(run, RELATIONS)
    run = _with_members_numbered(run) if is_list else run
    run = _with_powers_of_ten(with_combinations(run, choices), choices)
    run = _with_means_counted(_with_ones_transposed(run, choices), choices)
    return tuple([_meant(item, at(run, position - 1), choices) for position, item in enumerate(run)])


def _meant(item: Item, before: Item | None, choices: Choices) -> Item:
    if type(item) is Scripted:
        return scripts_as_meant(item, before)
    if type(item) is Fraction:
        return fraction_as_meant(item, choices)
    if type(item) is Group and item.open and word(before) in LETTERS.of_scores:
        return _with_scores_named(item)
    if type(item) is Group and item.open == "(" and has(item.body, (",",)) and not is_known(word(before)):
        return replace(item, body=_with_others_labelled(item.body))
    return item


def _with_range_of_values(run: Run) -> Run:
    r"""`k \approx 0.04 - 0.06` gives the usual values of k, and no difference."""
    for position, item in enumerate(run):
        match run[position + 1 :]:
            case (Number() as low, Sign(text="-") as dash, Number() as high, *rest) if sign(item) == "approx":
                if not rest or sign(rest[0]) in SEPARATORS | {"."}:
                    ends = Group(low.span.to(high.span), "[", (low, Sign(dash.span, ","), high))
                    return (*run[:position], Sign(item.span, "in"), ends, *rest)
    return run


def _with_one_sum(run: Run) -> Run:
    r"""`\sum \sum_{i \ne j}` has one sign for each index."""
    doubled = {
        n
        for n, (a, b) in enumerate(pairwise(run))
        if sign(a) == "sum" == sign(core(b)) and len(bound_by(scripts_of(b)[0])) == 2
    }
    return tuple(item for n, item in enumerate(run) if n not in doubled) if doubled else run


def _is_raised_e(item: Item) -> TypeGuard[Scripted]:
    return type(item) is Scripted and not item.sub and is_letter(item.base, LETTERS.euler)


def _with_ones_transposed(run: Run, choices: Choices) -> Run:
    """`e^T x` is seldom an exponential."""
    items = list(run)
    for position, (item, following) in enumerate(pairwise(run)):
        if not _is_raised_e(item):
            continue
        if is_letter(only(item.sup or ()), LETTERS.plain_transpose) and type(core(following)) is Letter:
            question, present = RAISED_E.about(show((item,))), features("ones", base=True)
            if choices.whether(question, item.span, "a transposed vector", "an exponential", present):
                items[position] = replace(item, sup=(Sign(extent(item.sup or ()), "top"),))
    return tuple(items)


def _with_powers_of_ten(run: Run, choices: Choices) -> Run:
    """`3e^{-4}` is often a learning rate, typed for 3e-4."""
    items = list(run)
    for position, (number, item) in enumerate(pairwise(run), 1):
        if type(number) is not Number or not _is_raised_e(item):
            continue
        sup = item.sup or ()
        if sign(at(sup, 0)) != "-" or whole_number(sup[1:]) is None:
            continue
        present = features("tens", base=True, idle_factor=whole_number((number,)) == 1)
        question = RAISED_E.about(show((number, item)))
        if choices.whether(question, item.span, "a power of ten", "an exponential", present):
            ten = replace(item, base=Number(item.base.span, "10"))
            items[position] = Group(item.span, "", (ten,))
    return tuple(items)


def _with_means_counted(run: Run, choices: Choices) -> Run:
    r"""`\frac{1}{N} \sum_{i=0}^N` has one term more than it divides by."""
    items = list(run)
    for position, (before, item) in enumerate(pairwise(run), 1):
        if type(before) is not Fraction or type(item) is not Scripted or sign(item.base) != "sum":
            continue
        sub, count = scripts_of(item)
        from_zero = len(sub) == 3 and sign(sub[1]) == "=" and whole_number(sub[2:]) == 0
        if from_zero and stem_of(only(count)) and spell(count) == spell(before.denominator):
            question, present = END.about(show(sub[:1])), features("last_term", base=True)
            if choices.whether(question, item.span, f"{show(count)} - 1", show(count), present):
                span = extent(count)
                items[position] = replace(item, sup=(*count, Sign(span, "-"), Number(span, "1")))
    return tuple(items)


def _with_members_numbered(run: Run) -> Run:
    r"""Few write a first power, so `x^1, x^2, \dots, x^n` are the members of a list."""
    if whole_number(run[:1]) is not None:  # 1, x^1, ..., x^n
        return run
    raised = [(stem_of(item), whole_number(scripts_of(item)[1])) for item in run if type(item) is Scripted]
    from_zero = {stem for stem, number in raised if number == 0}
    numbered = {stem for stem, number in raised if stem and number == 1 and not is_constant(stem)} - from_zero
    return tuple(_with_sup_bracketed(item) if stem_of(item) in numbered else item for item in run)


def _with_others_labelled(run: Run) -> Run:
    """Among arguments, `a^{-i}` are the actions of all but i, and `a^i` is that of i."""
    whole = [part[0] for part in split(run, (",",)) if len(part) == 1]
    sups = (scripts_of(item)[1] for item in whole)
    left_out = {
        spell(sup[1:])
        for sup in sups
        if len(sup) == 2 and sign(sup[0]) == "-" and is_letter(sup[1], LETTERS.player)
    }
    labelled = [item for item in whole if spell(scripts_of(item)[1][-1:]) in left_out and stem_of(item)]
    return tuple(_with_sup_bracketed(item) if item in labelled else item for item in run)


def _with_sup_bracketed(item: Item) -> Item:
    if type(item) is not Scripted or not item.sup or bracket(only(item.sup)):
        return item
    return replace(item, sup=(Group(extent(item.sup), "(", item.sup),))


def _with_scores_named(group: Group) -> Item:
    """Nobody takes the softmax of an exponential: the e of `softmax(e^t)` are scores."""
    scores = only(group.body)
    sub, sup = scripts_of(scores)
    is_numbered = is_letter(only(sup), LETTERS.index)
    if type(scores) is Scripted and not sub and is_letter(scores.base, LETTERS.euler) and is_numbered:
        return replace(group, body=(_with_sup_bracketed(scores),))
    return group
