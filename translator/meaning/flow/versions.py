"""Each assignment gets a name of its own, and loops and branches say how values pass through them.

    x = 1                    x¹ = 1
    for t: x = x + a[t]  ->  x² = carry(x¹);  x³ = x² + a[t];  x⁴ = update(x³)
    y = x                    y¹ = x⁴

Every variable that a loop assigns is carried. Those that nothing needs are dropped when terms are expanded.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import replace
from typing import cast

from translator.diagnostics import NOWHERE, Span, error
from translator.meaning.flow.steps import (
    Action,
    Alternative,
    Repetition,
    changed_definition,
    definitions_in,
    rewritten,
)
from translator.meaning.vocabulary.control import Control, Duty, Region
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.names import SQUARED, Name, join_labels
from translator.meaning.vocabulary.surface import Kind
from translator.meaning.vocabulary.terms import (
    Builtin,
    FunctionCall,
    Index,
    Num,
    Ref,
    Subscript,
    Term,
    Var,
    WholeAxis,
    apply,
    number_of,
    refs_in,
    walk,
)

_CONDITION = Name("condition", kind=Kind.RESULT)


class Versions:
    """`definitions` is the result. `latest` gives the definition that a name means at this point."""

    def __init__(self, actions: list[Action], given: Container[Name] = ()) -> None:
        self._given = given
        self.definitions: list[Definition] = []
        self._current: dict[Name, Name | Index] = {}
        self._by_name: dict[Name, Definition] = {}
        self._counts: Counter[Name] = Counter()
        self._guarded: set[Name] = set()  # they keep an old value only once the loop is left
        self._regions: tuple[Region, ...] = ()
        self._run(actions)

    def latest(self, name: Name) -> Definition | None:
        found = self._current.get(name)
        return self._by_name.get(found) if isinstance(found, Name) else None

    def result(self, name: Name) -> Definition | None:
        """As `latest`, but under that very name."""
        found = self._current.get(name)
        if isinstance(found, Name) and (found.original != name or found not in self._by_name):
            return self._add(Definition(self.definitions[-1].span, self._fresh(name), Ref(NOWHERE, found)))
        return self.latest(name) or next((d for d in self.definitions if d.name == name), None)

    def _meaning(self, term: Term, bound: frozenset[Name]) -> Term | None:
        if type(term) is not Ref or term.name in bound:
            return None
        found = self._current.get(term.name)
        square = term.name._replace(sup=join_labels((term.name.sup, SQUARED)))
        if found is None and square in self._current:
            return apply(term.span, "sqrt", self._renamed(Ref(term.span, square)))
        if isinstance(found, Index):
            return Var(term.span, found)
        return Ref(term.span, found, term.look) if found else term

    def _renamed(self, term: Term) -> Term:
        return rewritten(term, self._meaning)

    def _value(self, name: Name, span: Span) -> Term:
        """A plain number stands for itself, so that it may fill an array of any shape."""
        known = self.latest(name)
        literal = (
            known and known.duty is Duty.VALUE and not known.positions and number_of(known.body) is not None
        )
        return known.body if known and literal else self._renamed(Ref(span, name))

    def _fresh(self, name: Name) -> Name:
        self._counts[name] += 1
        return name._replace(version=self._counts[name])

    def _add(self, definition: Definition) -> Definition:
        """It has its version already."""
        placed = replace(definition, regions=self._regions, assigns=False)
        self.definitions.append(placed)
        self._by_name[placed.name], self._current[placed.name.original] = placed, placed.name
        return placed

    def _run(self, actions: Iterable[Action]) -> None:
        for action in actions:
            if type(action) is Repetition:
                self._loop(action)
            elif type(action) is Alternative:
                self._branch(action)
            elif type(action) is Definition and action.is_function:
                self._function(action)
            elif type(action) is Definition:
                self._assignment(action)

    def _function(self, function: Definition) -> None:
        calls = (term.name for term in walk(function.body) if isinstance(term, FunctionCall | Ref))
        if function.name in calls:
            help = "make it an array, with its arguments as subscripts"
            raise error(
                "not-supported", f"cannot update the function {function.name.python}", function.span, help
            )
        renamed = changed_definition(function, self._meaning, frozenset())
        self.definitions.append(replace(renamed, regions=self._regions, assigns=False))

    def _assignment(self, definition: Definition) -> None:
        if definition.alias and type(copied := self._renamed(definition.body)) is Ref:
            self._current[definition.name] = copied.name
            return
        for part in _as_whole_arrays(definition):
            renamed = changed_definition(part, self._meaning, frozenset())
            self._add(replace(renamed, name=self._fresh(part.name)))

    def _condition(self, name: Name, condition: Term) -> None:
        self._add(Definition(condition.span, name, self._renamed(condition), duty=Duty.CONDITION))

    def _branch(self, branch: Alternative) -> None:
        control = Control(branch.span, repeats=False, condition=self._fresh(_CONDITION))
        outside, before = self._regions, self._current
        assigned = dict.fromkeys(d.name for d in definitions_in([branch]) if not d.is_function)
        self._regions = (*outside, Region(control))
        self._condition(cast(Name, control.condition), branch.condition)
        values = []
        for arm, otherwise in ((branch.then, False), (branch.otherwise, True)):
            self._regions, self._current = (*outside, Region(control, otherwise)), dict(before)
            self._run(arm)
            values.append({name: self._value(name, branch.span) for name in assigned})
        self._current = before
        for name in assigned:
            either = apply(branch.span, "where", Num(branch.span, 1), *(arm[name] for arm in values))
            merged = self._add(Definition(branch.span, self._fresh(name), either, duty=Duty.MERGE))
            self._guarded.update([merged.name] if branch.is_guard and name not in self._given else [])
        self._regions = outside

    def _loop(self, loop: Repetition) -> None:
        span, outside, before = loop.span, self._regions, dict(self._current)
        inner = definitions_in([*loop.body, *loop.closing])
        assigned = dict.fromkeys(d.name for d in inner if not d.is_function)
        starts = {name: self._value(name, span) for name in assigned}
        control = self._control(loop)
        self._regions = (*outside, Region(control))
        place, carries = len(self.definitions), {}
        for name in assigned:
            carries[name] = self._add(Definition(span, self._fresh(name), starts[name], duty=Duty.CARRY))
        if control.index:
            self._current[control.index.name] = control.index
        elif loop.condition and control.condition:
            self._condition(control.condition, loop.condition)
        self._run([*loop.body, *loop.closing])
        collected = [changed_definition(d, self._meaning, frozenset()) for d in loop.collected]
        updates = {name: self._value(name, span) for name in assigned}
        readers = (d for d in self.definitions[place:] if d.name not in self._guarded)
        roots = (root for d in readers for root in (d.body, *d.positions))
        read = {ref.name for ref in refs_in(*roots, *updates.values())}
        for number, (name, carry) in enumerate(carries.items(), place):
            final = self._add(
                Definition(span, self._fresh(name), updates[name], duty=Duty.UPDATE, partner=carry.name)
            )
            unread = name not in before and carry.name not in read  # it only matters after the loop
            self.definitions[number] = replace(
                carry, body=Num(span, 0) if unread else carry.body, partner=final.name
            )
        for definition in collected:
            self._add(replace(definition, name=self._fresh(definition.name), duty=Duty.COLLECT))
        if control.index:
            del self._current[control.index.name]
            self._current |= {name: before[name] for name in before.keys() & {control.index.name}}
        self._regions = outside

    def _control(self, loop: Repetition) -> Control:
        if loop.condition or not loop.letter:
            return Control(loop.span, repeats=True, condition=self._fresh(_CONDITION))
        low, high = (end and self._bound(end) for end in (loop.low, loop.high))
        return Control(
            loop.span, True, Index(loop.span, loop.letter, low, high, group=loop.group), None, loop.backwards
        )

    def _bound(self, end: Term) -> Term:
        return self._value(end.name, end.span) if type(end) is Ref else self._renamed(end)


def _as_whole_arrays(definition: Definition) -> list[Definition]:
    """An assignment to some elements gives a new array, which has the old values everywhere else."""
    free = {index.name for index in definition.ranges}
    runs = [type(p) is Ref and p.name in free for p in definition.positions]
    if all(run or type(p) is WholeAxis for run, p in zip(runs, definition.positions, strict=True)):
        return [definition]
    span, value, parts = definition.span, definition.body, []
    if any(runs):
        own = tuple(p for run, p in zip(runs, definition.positions, strict=True) if run)
        parts.append(replace(definition, name=definition.name._replace(sub="part"), positions=own, look=None))
        value = Ref(span, parts[0].name)
    positions = (WholeAxis(span) if run else p for run, p in zip(runs, definition.positions, strict=True))
    target = Subscript(span, (Ref(span, definition.name), *positions))
    return [*parts, Definition(span, definition.name, Builtin(span, (target, value), "put"))]
