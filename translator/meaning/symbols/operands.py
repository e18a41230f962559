r"""Where an item stands as an operand, and a way to change items there before any symbol is known.

x_i e^{-i \theta}   ->   x_i;  e^{-i \theta};  and in an exponent, i and \theta
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.clauses import Equation
from translator.meaning.vocabulary.habits import is_greek
from translator.meaning.vocabulary.names import Name, stem_of
from translator.meaning.vocabulary.notation import MULTIPLICATIVE
from translator.meaning.vocabulary.surface import (
    CONJUGATE,
    LEAVES,
    at,
    core,
    descend,
    rebuild,
    runs_in,
    scripts_of,
    sign,
    word,
)
from translator.syntax.tree import Item, Run, Scripted, Sign

Changes: TypeAlias = Mapping[int, Callable[[Item], Run]]  # by the id of the item


class Operand(NamedTuple):
    """`within` are the functions whose argument it is in. An exponent of e counts as that of `exp`."""

    run: Run
    position: int
    within: frozenset[str]

    @property
    def item(self) -> Item:
        return self.run[self.position]

    def near(self, offset: int) -> Item | None:
        return at(self.run, self.position + offset)

    @property
    def is_factor(self) -> bool:
        return any(item and (not sign(item) or sign(item) in MULTIPLICATIVE) for item in self.neighbours)

    @property
    def neighbours(self) -> list[Item | None]:
        return [self.near(-1), self.near(1)]

    @property
    def product(self) -> tuple[Run, Run]:
        """The items of its own term that stand before it, and those after it."""
        ends = [n for n, item in enumerate(self.run) if sign(item) and sign(item) not in MULTIPLICATIVE]
        start = max((n + 1 for n in ends if n < self.position), default=0)
        end = min((n for n in ends if n > self.position), default=len(self.run))
        return self.run[start : self.position], self.run[self.position + 1 : end]


def operands_of(equations: list[Equation]) -> list[Operand]:
    return [found for eq in equations for member in eq.members for found in operands_in(member)]


def operands_in(run: Run, within: frozenset[str] = frozenset()) -> Iterator[Operand]:
    for position, item in enumerate(run):
        function = word(at(run, position - 1))
        inside = within | {function} if function else within
        yield Operand(run, position, inside)
        if isinstance(item, LEAVES):
            continue
        stem, sup = stem_of(item), scripts_of(item)[1]
        if stem is None:
            for inner in runs_in(core(item)):
                yield from operands_in(inner, inside)
        if stem and stem.is_just(LETTERS.euler):
            yield from operands_in(sup, inside | {"exp"})
        elif sup and not sign(core(item)) and (stem is None or _is_arithmetic(sup)):
            yield from operands_in(sup, inside)


def _is_arithmetic(sup: Run) -> bool:
    r"""`-i \nu`, but neither `ij` nor `(i)`."""
    return len(sup) > 1 and any(map(is_greek, stems_in(sup)))


def stems_in(run: Run) -> set[Name]:
    return {stem for item in descend(run) if (stem := stem_of(item))}


def conjugated(item: Item, sup: Run = (), turns: bool = False) -> Run:
    """With `sup` as its superscript, then a transpose if it `turns`, then a sign that no text can hold."""
    marks = [Sign(item.span, text) for text in (("top", CONJUGATE) if turns else (CONJUGATE,))]
    return (Scripted(item.span, core(item), scripts_of(item)[0] or None, (*sup, *marks)),)


def apply_changes(equations: list[Equation], changes: Changes) -> None:
    def changed(run: Run) -> Run:
        parts = (changes.get(id(item), lambda same: (same,))(rebuild(item, changed)) for item in run)
        return tuple(item for part in parts for item in part)

    for equation in equations if changes else ():
        equation.members[:] = map(changed, equation.members)
