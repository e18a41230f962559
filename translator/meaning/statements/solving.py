r"""Left sides that are one step away from a name.

\log s = z, y = s x   ->   s = \exp(z), y = s x
"""

from __future__ import annotations

from itertools import pairwise

from translator.meaning.statements.clauses import Equation
from translator.meaning.vocabulary.names import plain_name, stem_of
from translator.meaning.vocabulary.surface import (
    Phrase,
    bracket,
    descend,
    extent,
    has,
    only,
    runs_within,
    spell,
    split,
    unwrap,
    word,
)
from translator.syntax.tree import Fraction, Group, Item, Run, Sign, Word

_LOGARITHMS = ("log", "ln")


def solve_left_sides(equations: list[Equation]) -> None:
    for equation in list(equations):
        equations += _exponentials_of_parts(equation, equations)
        equation.members[:] = _solved_for_latest(equation.members)
        if not _is_of_logarithm(equation.members):
            continue
        left, right = equation.members
        others = [member for other in equations if other is not equation for member in other.members[1:]]
        if _is_used(name := unwrap(left[1:]), others):
            equation.members[:] = [name, (Word(left[0].span, "exp"), Group(extent(right), "(", right))]


def _exponentials_of_parts(equation: Equation, equations: list[Equation]) -> list[Equation]:
    r"""In `(\mu, \log\sigma) = f(x)`, the second part gets a name, and σ is its exponential."""
    left = unwrap(equation.members[0], ("", "(", "["))
    if len(equation.members) != 2 or not has(left, (",",)):
        return []
    others = [member for other in equations if other is not equation for member in other.members[1:]]
    used = {stem_of(item) for member in others for item in descend(member)}
    named: list[Item] = []
    added = []
    for part in split(left, (",",)):
        inner = unwrap(part[1:])
        if len(part) == 2 and word(part[0]) in _LOGARITHMS and (name := plain_name(only(inner))):
            part = (Phrase(extent(part), f"log_{name.python}", part),)
            exponential = (Word(part[0].span, "exp"), Group(part[0].span, "(", part))
            added += [Equation([inner, exponential], ["="])] if name.stem in used else []
        named += [*part, Sign(extent(left), ",")]
    if len(named) <= len(left):
        equation.members[0] = tuple(named[:-1])
    return added


def _is_of_logarithm(members: list[Run]) -> bool:
    left = members[0]
    return len(members) == len(left) == 2 and type(left[0]) is Word and word(left[0]) in _LOGARITHMS


def _is_used(name: Run, members: list[Run]) -> bool:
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
