r"""A read that a branch keeps from leaving its array says nothing of the array's length.

for t = 1..T: if t < T: y = a[t + 1]   ->   y = a[min(t + 1, T)]
"""

from __future__ import annotations

import operator
from collections.abc import Container
from dataclasses import replace

from translator.meaning.flow.places import element_read, moved, value_of
from translator.meaning.flow.steps import Action, Alternative, Repetition, changed, definitions_in, rewritten
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import Subscript, Term, applies, apply, parts

_TESTS = {name: getattr(operator, name) for name in ("lt", "le", "gt", "ge", "eq", "ne")}


def with_guarded_reads(
    actions: list[Action], tables: Container[Name], loops: tuple[Repetition, ...] = ()
) -> list[Action]:
    """`tables` are changed in place. Any other array that a loop assigns has its own starts."""
    done: list[Action] = []
    for action in actions:
        if type(action) is Repetition:
            action = replace(action, body=with_guarded_reads(action.body, tables, (*loops, action)))
        elif type(action) is Alternative:
            arms = [with_guarded_reads(arm, tables, loops) for arm in (action.then, action.otherwise)]
            for loop in loops:
                for end, direction in ((loop.low, -1), (loop.high, 1)):
                    if end and (holds := _holds_at(action.condition, loop.letter, end)) is not None:
                        arms[holds] = _clamped(arms[holds], loop, end, direction, tables)
            action = replace(action, then=arms[0], otherwise=arms[1])
        done.append(action)
    return done


def _holds_at(condition: Term, letter: Name | None, end: Term) -> bool | None:
    """None if that cannot be told from the text."""
    test = next((test for name, test in _TESTS.items() if applies(condition, name)), None)
    left, right, value = map(value_of, (*parts(condition), end)) if test else (None,) * 3
    if not (test and letter and left and right and value) or letter not in (left - right).names:
        return None
    difference = moved(left - right, letter, value).constant
    return None if difference is None else bool(test(difference, 0))


def _clamped(
    arm: list[Action], loop: Repetition, end: Term, direction: int, tables: Container[Name]
) -> list[Action]:
    states = {definition.name for definition in definitions_in(loop.body) if definition.name not in tables}

    def kept(position: Term) -> Term:
        place = value_of(position)
        leaves = place and (place - direction).name == loop.letter
        return (
            apply(position.span, "minimum" if direction > 0 else "maximum", position, end)
            if leaves
            else position
        )

    def change(term: Term, bound: frozenset[Name]) -> Term | None:
        read = element_read(term)
        if type(term) is not Subscript or not read or read[0] in states:
            return None
        return replace(term, args=(term.args[0], *(kept(rewritten(own, change, bound)) for own in read[1])))

    def target(definition: Definition) -> list[Definition]:
        is_table = definition.name in tables
        return [
            replace(definition, positions=tuple(map(kept, definition.positions))) if is_table else definition
        ]

    return changed(arm, change, target)
