r"""The estimates of a filter, whose subscript names a step and the last step that was observed.

x_{k|k} = x_{k|k-1} + K_k e_k   ->   x_k = x_{prior,k} + K_k e_k
"""

from __future__ import annotations

from dataclasses import replace

from translator.diagnostics import error
from translator.meaning.statements.clauses import Equation
from translator.meaning.statements.declarations import read_size
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.surface import bottom_up, descend, scripts_of, split
from translator.syntax.tree import Item, Run, Scripted, Sign, Word


def name_estimates(equations: list[Equation]) -> None:
    """Only of symbols that have the letter of a loop on both sides of the bar somewhere."""
    estimated = {
        stem_of(item)
        for equation in equations
        for member in equation.members
        for item in descend(member)
        if len(sizes := [read_size(side) for side in split(scripts_of(item)[0], ("mid",))]) == 2
        and all(size and not equation.counters.isdisjoint(size.names) for size in sizes)
    } - {None}

    def change(run: Run) -> Run:
        return tuple(_named(item) if stem_of(item) in estimated else item for item in run)

    for equation in equations if estimated else ():
        equation.members[:] = [bottom_up(member, change) for member in equation.members]


def _named(item: Item) -> Item:
    sides = split(scripts_of(item)[0], ("mid",))
    if type(item) is not Scripted or len(sides) != 2:
        return item
    step, observed = map(read_size, sides)
    ahead = (step - observed).constant if step and observed else None
    if ahead not in (0, 1):
        help = "give it a name of its own, with one subscript for the step"
        raise error("not-supported", "this is neither an estimate nor its prediction", item.span, help)
    prior = (Word(item.span, "prior"), Sign(item.span, ",")) if ahead else ()
    return replace(item, sub=(*prior, *sides[0]))
