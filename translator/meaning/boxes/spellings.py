r"""What only boxes write, brought to the form that it has in any formula. Each rewrite sees one run.

m_{t=0} \gets \text{false}   ->   m_0 ← 0          y \gets L \backslash b   ->   y ← L^{-1} b
"""

from __future__ import annotations

from dataclasses import replace

from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.declarations import read_shape, read_size
from translator.meaning.vocabulary.habits import is_greek
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.notation import ADDITIVE, DEFINES, RELATIONS, SEPARATORS, is_binder
from translator.meaning.vocabulary.surface import (
    at,
    bottom_up,
    bracket,
    core,
    descend,
    extent,
    has,
    is_letter,
    only,
    scripts_of,
    sign,
    split,
    trimmed,
    whole_number,
    word,
)
from translator.syntax.tree import Accent, Group, Item, Letter, Number, Run, Scripted, Sign, Word

_TRUTH = {"true": "1", "false": "0"}
_ENDS_A_TERM = ADDITIVE | RELATIONS | SEPARATORS


def respelt(run: Run) -> Run:
    for rewrite in (
        _first_steps,
        _estimated_gradients,
        _numbered_schedules,
        _truth_values,
        _solves,
        _weighted_projections,
    ):
        run = bottom_up(run, rewrite)
    return _without_annotations(_subgradient(_listed_members(run)))


def _first_steps(run: Run) -> Run:
    """`m_{t=0}` is `m_0`."""

    def plain(item: Item) -> Item:
        sub, sup = scripts_of(item)
        is_step = is_letter(at(sub, 0), LETTERS.step) and sign(at(sub, 1)) == "=" and not sup
        if type(item) is Scripted and stem_of(item) and is_step and not is_binder(item):
            return replace(item, sub=sub[2:]) if whole_number(sub[2:]) is not None else item
        return item

    return tuple(map(plain, run))


def _estimated_gradients(run: Run) -> Run:
    r"""`\hat\nabla` is the gradient that the caller can get."""
    return tuple(
        item.body[0] if type(item) is Accent and sign(only(item.body)) == "nabla" else item for item in run
    )


def _numbered_schedules(run: Run) -> Run:
    r"""`\beta_{2t}` is the second β at step t, not β at step 2t."""

    def parted(item: Item) -> Item:
        sub, stem = scripts_of(item)[0], stem_of(item)
        is_pair = whole_number(sub[:1]) is not None and is_letter(only(sub[1:]), LETTERS.time)
        if type(item) is Scripted and stem and is_greek(stem) and is_pair:
            return replace(item, sub=(sub[0], Sign(item.span, ","), sub[1]))
        return item

    return tuple(map(parted, run))


def _listed_members(run: Run) -> Run:
    r"""`\mu_1, \dots, \mu_k \in \mathbb{R}^d` declares one array, k × d."""
    members, *sets = split(run, ("in",))
    items = [item for item in members if not sign(item)]
    reals = only(trimmed(sets[0])) if len(sets) == 1 and has(members, ("dots",)) else None
    if type(reals) is not Scripted or not reals.sup or len({stem_of(item) for item in items}) != 1:
        return run
    first, last = (scripts_of(item)[0] for item in (items[0], items[-1]))
    if whole_number(first) != 1 or not read_size(last) or not stem_of(items[0]):
        return run
    shape = (Group(reals.span, "", last), Sign(reals.span, "times"), *reals.sup)
    return core(items[0]), run[len(members)], replace(reals, sup=shape)


def _truth_values(run: Run) -> Run:
    """Only after a relation, where the letters of `true` can be no product."""
    for start in (n + 1 for n, item in enumerate(run) if sign(item) in RELATIONS):
        value = split(run[start:], SEPARATORS | {"land", "lor"})[0]
        text = "".join(item.text if isinstance(item, Letter | Word) else "?" for item in value).lower()
        if text in _TRUTH:
            return (
                *run[:start],
                Number(extent(value), _TRUTH[text]),
                *_truth_values(run[start + len(value) :]),
            )
    return run


def _solves(run: Run) -> Run:
    """MATLAB's backslash, after a matrix."""
    place = next((n for n, item in enumerate(run) if sign(item) == "setminus"), 0)
    start = max((n + 1 for n in range(place) if sign(run[n]) in _ENDS_A_TERM), default=0)
    matrix = run[start:place]
    of_sets = any(
        bracket(item, ("{",)) or getattr(item, "font", "") == "cal" or sign(item) in ("in", "cup", "cap")
        for item in descend(run)
    )
    if not matrix or of_sets or not run[place + 1 :]:
        return run
    span = extent(matrix)
    inverse = Scripted(span, Group(span, "(", matrix), None, (Sign(span, "-"), Number(span, "1")))
    return (*run[:start], inverse, *_solves(run[place + 1 :]))


def as_number(item: Item) -> Run:
    """Its declaration."""
    return item, Sign(item.span, "in"), Letter(item.span, min(LETTERS.reals), "bb")


def is_projection(item: Item | None) -> bool:
    named = word(item) in LETTERS.projection or is_letter(item and core(item), LETTERS.projection)
    return named and bool(scripts_of(item)[0]) and not is_binder(item)


def _weighted_projections(run: Run) -> Run:
    r"""The weights of `\Pi_{F, V}(x)` change from step to step, so they are an argument: `\Pi_F(x, V)`."""
    for place, item in enumerate(run[:-1]):
        onto, *_ = split(scripts_of(item)[0], (",",))
        weights, call = scripts_of(item)[0][len(onto) :], run[place + 1]
        if type(item) is Scripted and is_projection(item) and weights and type(call) is Group:
            changed = (replace(item, sub=onto), replace(call, body=(*call.body, *weights)))
            return (*run[:place], *changed, *run[place + 2 :])
    return run


def _subgradient(run: Run) -> Run:
    r"""Any `g \in \partial f(x)` will do, so the caller's gradient does."""
    if stem_of(at(run, 0)) and sign(at(run, 1)) == "in" and sign(at(run, 2)) == "partial":
        return (run[0], Sign(run[1].span, "="), Sign(run[2].span, "nabla"), *run[3:])
    return run


def _without_annotations(run: Run) -> Run:
    r"""`A : (D, N) \gets B` declares a shape, and assigns."""
    if not stem_of(at(run, 0)) or not has(run, DEFINES):
        return run
    left = split(run, DEFINES)[0]
    target, *shapes = split(left, (":",))
    if len(shapes) != 1 or not read_shape(shapes[0]) or not all(stem_of(i) or sign(i) == "," for i in target):
        return run
    value = split(run[len(left) + 1 :], (",", ";"))[0]
    rest, span = run[len(left) + 1 + len(value) :], extent(left)
    reals = Scripted(span, Letter(span, min(LETTERS.reals), "bb"), None, shapes[0])
    declared = (Sign(span, ";"), *target, Sign(span, "in"), reals)
    if not has(rest, DEFINES):
        return (*target, *run[len(left) :], *declared)
    return (*target, run[len(left)], *value, *declared, Sign(span, ";"), *_without_annotations(rest[1:]))
