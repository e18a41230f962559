r"""The sign for adjacent nodes under a sum, written out as membership of a mask.

y_i = \sum_{j \sim i} x_j   ->   y_i = \sum_{j \in neighbours(i)} x_j
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.clauses import Equation
from translator.meaning.vocabulary.names import Name, plain_name
from translator.meaning.vocabulary.notation import SUCH_THAT, binder_variables, reduction_of
from translator.meaning.vocabulary.surface import at, extent, has, is_letter, scripts_of, sign, split
from translator.meaning.vocabulary.terms import AVERAGES
from translator.syntax.tree import Group, Item, Letter, Run, Scripted, Sign, Word


def write_out_neighbours(equations: list[Equation]) -> None:
    for equation in equations:
        subs = [scripts_of(item)[0] for item in equation.items() if _is_fold(item)]
        if any(has(sub, ("sim",)) for sub in subs):
            known = {name for sub in subs if not has(sub, ("sim",)) for name in binder_variables(sub)[0]}
            known |= equation.names_on_left()
            equation.rewrite(partial(_with_masks, known=known))


def _is_fold(item: Item) -> bool:
    return type(item) is Scripted and reduction_of(item, item) not in (None, *AVERAGES)


def _with_masks(run: Run, known: set[Name]) -> Run:
    return tuple(
        replace(item, sub=_as_membership(item.sub, known))
        if type(item) is Scripted and item.sub and _is_fold(item)
        else item
        for item in run
    )


def _as_membership(sub: Run, known: set[Name]) -> Run:
    """With neither node known, the sum runs over the edges."""
    *named, pair = split(sub, SUCH_THAT)
    if sign(at(pair, 1)) != "sim" or not (_is_node(pair[0]) and _is_node(at(pair, 2))):
        return sub
    span, own, other, rest = extent(pair), pair[0], pair[2], pair[3:]
    if rest and sign(rest[0]) != ",":
        return sub
    if plain_name(own) in known or (named and plain_name(at(sub, 0)) == plain_name(other)):
        own, other = other, own
    if plain_name(other) in known or len(sub) == len(pair) + 2:
        return (own, Sign(span, "in"), Word(span, "neighbours"), Group(span, "(", (other,)), *rest)
    if not all(is_letter(node, LETTERS.paired_index | LETTERS.node) for node in (own, other)):
        return sub
    both = Group(span, "(", (own, Sign(span, ","), other))
    return (both, Sign(span, "in"), Word(span, "edges"), *rest)


def _is_node(item: Item | None) -> bool:
    return type(item) is Letter and not item.font and item.text in LETTERS.index | LETTERS.node
