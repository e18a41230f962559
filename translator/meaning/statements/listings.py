r"""Other ways to list the members of a set, brought to the form \{f(u) : u \in S\}.

\{h_v\} \cup \{h_u : u \in N(v)\}   ->   \{h_u : u \in N(v) \cup \{v\}\}
"""

from __future__ import annotations

from dataclasses import replace

from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.clauses import Equation
from translator.meaning.vocabulary.habits import is_counter
from translator.meaning.vocabulary.names import plain_name, stem_of
from translator.meaning.vocabulary.notation import SUCH_THAT, is_binder, listing_range
from translator.meaning.vocabulary.surface import (
    at,
    bottom_up,
    bracket,
    core,
    descend,
    has,
    is_letter,
    only,
    scripts_of,
    sign,
    spell,
    split,
    trimmed,
)
from translator.syntax.tree import Group, Item, Letter, Run, Scripted, Sign, Word


def write_out_listings(equations: list[Equation]) -> None:
    for equation in equations:
        if any(sign(item) in ("in", "dots", "each") for item in equation.items()):
            equation.rewrite(_with_own_member)
            equation.rewrite(_with_arguments_listed)
            _with_plain_members(equation)


def _with_own_member(run: Run) -> Run:
    for position in (n for n, item in enumerate(run) if sign(item) == "cup"):
        left, right = at(run, position - 1), at(run, position + 1)
        if joined := _joined(left, right) or _joined(right, left):
            return (*run[: position - 1], joined, *run[position + 2 :])
    return run


def _joined(one: Item | None, others: Item | None) -> Item | None:
    """The listing, if the lone member is its pattern with another letter."""
    if type(one) is not Group or type(others) is not Group or one.open != "{":
        return None
    over = listing_range(others)
    if sign(at(over, 1)) != "in":
        return None
    pattern = trimmed(split(others.body, SUCH_THAT)[0])
    letters = (item for item in descend(one.body) if type(item) is Letter)
    own = next((x for x in letters if spell(_renamed(pattern, over[0], x)) == spell(one.body)), None)
    if own is None:
        return None
    more = (Sign(one.span, "cup"), Group(one.span, "{", (own,)))
    return Group(one.span.to(others.span), "{", others.body + more)


def _renamed(run: Run, old: Item, new: Item) -> Run:
    text = spell((old,))
    return bottom_up(
        run, lambda items: tuple(replace(new, span=x.span) if spell((x,)) == text else x for x in items)
    )


def _with_arguments_listed(run: Run) -> Run:
    r"""`\mathrm{Concat}(h_k \mid k = 1, \dots, K)`."""
    items = list(run)
    for position, item in enumerate(run):
        if type(item) is Group and item.open == "(" and type(at(run, position - 1)) is Word:
            listed = replace(item, open="{")
            over = listing_range(listed) if has(item.body, ("mid",)) else ()
            if sign(at(over, 1)) == "=" and has(over, ("dots",)) and is_letter(over[0], LETTERS.index):
                items[position] = replace(item, body=(listed,))
    return tuple(items)


def _with_plain_members(equation: Equation) -> None:
    r"""In `u_i \in N(v)`, the i only says that there are several such u."""
    items = list(equation.items())
    ranges = (scripts_of(item)[0] if is_binder(item) else listing_range(item) for item in items)
    for member in (over[0] for over in ranges if sign(at(over, 1)) == "in" and bracket(at(over, 3))):
        name, number = plain_name(member), only(scripts_of(member)[0])
        if name is None or name.font or number is None or not is_counter(stem_of(number) or name):
            continue
        uses = [item for item in items if type(item) is Scripted and plain_name(item) == name]
        is_alone = all(
            sum(spell((x,)) == spell((part,)) for x in items) == len(uses) for part in (core(member), number)
        )
        if is_alone and _is_position(member, items):
            equation.members[:] = [_renamed(run, member, core(member)) for run in equation.members]


def _is_position(member: Item, items: list[Item]) -> bool:
    subs = (scripts_of(item)[0] for item in items if stem_of(item))
    return any(spell((part,)) == spell((member,)) for sub in subs for part in sub)
