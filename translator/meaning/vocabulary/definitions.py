"""Definitions, as they are read and once their indices are tied to their binders."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from translator.diagnostics import Span
from translator.meaning.vocabulary.control import Duty, Region
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import Index, Term, walk


@dataclass(frozen=True, eq=False)
class Definition:
    """`name[positions](parameters) = body`. `ranges` bound the indices that are free in `positions`.

    `parameters` is None unless the definition can be called with other arguments.
    """

    span: Span
    name: Name
    body: Term
    positions: tuple[Term, ...] = ()
    parameters: tuple[Name, ...] | None = None
    ranges: tuple[Index, ...] = ()
    assigns: bool = False
    is_function: bool = False
    alias: bool = False  # one more name for the definition before it, so no output of its own
    leading: tuple[Name, ...] = ()  # the arguments on the left side, which come first in the signature
    title: str = ""  # a better name for the generated function
    look: Name | None = None  # the name as written, if its typeface says anything about the result
    goal: str = ""  # what is asked of an objective, as in "minimised over w"
    borrowed: bool = False  # taken from the document, so never an output
    regions: tuple[Region, ...] = ()  # the loops and branches around it, outermost first
    duty: Duty = Duty.VALUE
    partner: Name | None = None  # a carry's update, or an update's carry

    @property
    def arguments(self) -> tuple[Name, ...]:
        """Those on the left side, as the body spells them."""
        return (self.parameters or self.leading)[: len(self.leading)]

    @cached_property
    def terms(self) -> list[Term]:
        """Every term of its body, parents first."""
        return list(walk(self.body))

    @property
    def counters(self) -> list[Index]:
        """Those of the loops around it."""
        return [region.control.index for region in self.regions if region.control.index]


@dataclass(frozen=True, eq=False)
class Assignment:
    """`name[positions] = body`, where the positions use the free `indices`. Several parts interleave."""

    name: Name
    definition: Definition
    indices: tuple[Index, ...]
    parts: list[tuple[tuple[Term, ...], Term]]

    @property
    def bodies(self) -> list[Term]:
        return [body for _, body in self.parts]

    @property
    def roots(self) -> list[Term]:
        """Its bounds, positions and bodies."""
        bounds = [bound for index in (*self.definition.counters, *self.indices) for bound in index.bounds]
        return bounds + [term for positions, body in self.parts for term in (*positions, body)]

    @cached_property
    def terms(self) -> list[Term]:
        """Every term of its roots, parents first."""
        return list(walk(*self.roots))

    @cached_property
    def body_terms(self) -> list[Term]:
        return list(walk(*self.bodies)) if self.roots != self.bodies else self.terms


def all_terms(assignments: Iterable[Assignment]) -> list[Term]:
    return [term for assignment in assignments for term in assignment.terms]


def all_body_terms(assignments: Iterable[Assignment]) -> list[Term]:
    """Without the positions and the ranges of the left sides."""
    return [term for assignment in assignments for term in assignment.body_terms]
