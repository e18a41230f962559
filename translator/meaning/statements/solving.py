r"""Left sides that are one step away from a name.

\log s = z, y = s x   ->   s = \exp(z), y = s x
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from translator.meaning.statements.clauses import Equation
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.surface import (
    bracket,
    extent,
    only,
    runs_within,
    scripts_of,
    spell,
    unwrap,
    word,
)
from translator.syntax.tree import Fraction, Group, Run, Scripted, Word

_LOGARITHMS = ("log", "ln")


def solve_left_sides(equations: list[Equation]) -> None:
    for equation in equations:
        equation.members[:] = _solved_for_latest(equation.members)
        if len(equation.members) != 2:
            continue
        left, right = equation.members
        whole = Group(extent(right, extent(left)), "(", right)
        others = (member for other in equations if other is not equation for member in other.members[1:])
        if _is_of_logarithm(left) and _is_used(name := unwrap(left[1:]), others):
            equation.members[:] = [name, (Word(left[0].span, "exp"), whole)]
        elif (name := _inverted(left)) and _is_used(name, others):
            equation.members[:] = [name, (Scripted(whole.span, whole, None, scripts_of(left[0])[1]),)]


def _inverted(left: Run) -> Run:
    """The S_N of `S_N^{-1}`."""
    item = only(left)
    if type(item) is not Scripted or spell(item.sup or ()) != "- 1":
        return ()
    return (replace(item, sup=None) if item.sub else item.base,)


def _is_of_logarithm(left: Run) -> bool:
    return len(left) == 2 and type(left[0]) is Word and word(left[0]) in _LOGARITHMS


def _is_used(name: Run, members: Iterable[Run]) -> bool:
    """Otherwise than under a logarithm."""
    pairs = (pair for member in members for run in runs_within(member) for pair in pairwise((None, *run)))
    plain = (item for before, item in pairs if item and word(before) not in _LOGARITHMS)
    return stem_of(only(name)) is not None and any(spell((item,)) == spell(name) for item in plain)


def _solved_for_latest(members: list[Run]) -> list[Run]:
    """A difference equation `a_0 y[n] = b x[n] - a_1 y[n-1]` gives y[n]."""
    if len(members) != 2 or len(members[0]) != 3 or bracket(members[0][2], ("[",)) is None:
        return members
    (coefficient, *latest), right = members
    earlier = (a for run in runs_within(right) for a, b in pairwise(run) if bracket(b, ("[",)))
    if stem_of(coefficient) is None or stem_of(latest[0]) not in set(map(stem_of, earlier)):
        return members
    return [tuple(latest), (Fraction(extent(right), right, (coefficient,)),)]
