"""A program that runs in order, and may assign a name many times."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TypeAlias

from translator.diagnostics import Span
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.polynomials import Poly
from translator.meaning.vocabulary.terms import Fold, Index, Op, Ref, Term


@dataclass
class Repetition:
    """`letter` runs from `low` to `high`, or over the set `group`; or the loop runs while `condition` holds.

    `first` and `last` are the letter's values in the order of running, as far as they are known. `closing`
    ends every step, even one that is cut short. `collected` names the arrays that hold a value of each step.
    """

    span: Span
    body: list[Action]
    letter: Name | None = None
    low: Term | None = None
    high: Term | None = None
    group: Name | None = None
    backwards: bool = False
    condition: Term | None = None
    first: Poly | None = None
    last: Poly | None = None
    closing: list[Definition] = field(default_factory=list)
    collected: list[Definition] = field(default_factory=list)


@dataclass
class Alternative:
    """A guard only skips what follows an exit."""

    span: Span
    condition: Term
    then: list[Action]
    otherwise: list[Action] = field(default_factory=list)
    is_guard: bool = field(default=False, kw_only=True)


class Leaves(Enum):
    STEP = auto()
    LOOP = auto()
    PROCEDURE = auto()


@dataclass
class Exit:
    span: Span
    leaves: Leaves
    values: tuple[Term, ...] = ()


Action: TypeAlias = Definition | Repetition | Alternative | Exit
# Gives a term's replacement, or None to look inside it. It is told the indices bound around the term.
Change: TypeAlias = Callable[[Term, frozenset[Name]], Term | None]


def assign(name: Name, body: Term) -> Definition:
    """An assignment that the text does not write. If it only copies, it leaves no trace."""
    return Definition(body.span, name, body, alias=True)


def within(actions: Iterable[Action]) -> Iterator[Action]:
    """At any depth, in the order of the text."""
    for action in actions:
        yield action
        if type(action) is Repetition:
            yield from within([*action.body, *action.closing, *action.collected])
        elif type(action) is Alternative:
            yield from within([*action.then, *action.otherwise])


def definitions_in(actions: Iterable[Action]) -> list[Definition]:
    return [action for action in within(actions) if type(action) is Definition]


def terms_in(actions: Iterable[Action]) -> list[Term]:
    """All that is read, at any depth."""
    found: list[Term] = []

    def note(term: Term, _: frozenset[Name]) -> None:
        found.append(term)

    changed(actions, note)
    return found


def rewritten(term: Term, change: Change, bound: frozenset[Name] = frozenset()) -> Term:
    if (new := change(term, bound)) is not None:
        return new
    if isinstance(term, Op):
        return replace(term, args=tuple([rewritten(arg, change, bound) for arg in term.args]))
    if type(term) is not Fold:
        return term
    inner = bound.union(index.name for index in term.indices)
    return replace(
        term,
        indices=_with_bounds(term.indices, change, bound),
        conditions=tuple([rewritten(condition, change, inner) for condition in term.conditions]),
        body=rewritten(term.body, change, inner),
    )


def _with_bounds(indices: tuple[Index, ...], change: Change, bound: frozenset[Name]) -> tuple[Index, ...]:
    found = []
    for index in indices:
        low, high = (end and rewritten(end, change, bound) for end in (index.low, index.high))
        found.append(replace(index, low=low, high=high))
        bound |= {index.name}
    return tuple(found)


def changed_definition(definition: Definition, change: Change, bound: frozenset[Name]) -> Definition:
    inner = bound.union(index.name for index in definition.ranges).union(definition.parameters or ())
    return replace(
        definition,
        body=rewritten(definition.body, change, inner),
        positions=tuple(rewritten(position, change, inner) for position in definition.positions),
        ranges=_with_bounds(definition.ranges, change, bound),
    )


def changed(
    actions: Iterable[Action],
    change: Change,
    target: Callable[[Definition], list[Definition]] = lambda definition: [definition],
    bound: frozenset[Name] = frozenset(),
) -> list[Action]:
    """With `change` applied to all that is read, and `target` to each definition after that."""

    def term(old: Term | None) -> Term | None:
        return old and rewritten(old, change, bound)

    found: list[Action] = []
    for action in actions:
        match action:
            case Definition():
                found += target(changed_definition(action, change, bound))
            case Repetition():
                inner = bound | {action.letter} if action.letter else bound
                body = changed(action.body, change, target, inner)
                low, high, condition = map(term, (action.low, action.high, action.condition))
                found.append(replace(action, body=body, low=low, high=high, condition=condition))
            case Alternative():
                then, otherwise = (
                    changed(arm, change, target, bound) for arm in (action.then, action.otherwise)
                )
                found.append(
                    Alternative(action.span, rewritten(action.condition, change, bound), then, otherwise)
                )
            case Exit():
                found.append(
                    replace(action, values=tuple(rewritten(v, change, bound) for v in action.values))
                )
    return found


def substituting(values: Mapping[Name, Term]) -> Change:
    def change(term: Term, bound: frozenset[Name]) -> Term | None:
        return values.get(term.name) if type(term) is Ref and term.name not in bound else None

    return change


def fixing(letter: Name | None, body: list[Action]) -> list[Action]:
    """In a loop's body its letter has one value, so no definition ranges over it."""

    def without_range(definition: Definition) -> list[Definition]:
        return [
            replace(definition, ranges=tuple(index for index in definition.ranges if index.name != letter))
        ]

    return changed(body, lambda term, _: term, without_range)
