"""Which definition each use of a name means, and an order in which they can be computed."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise

from translator.diagnostics import Note, Span, error
from translator.meaning.choices.weights import LETTERS
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.habits import earlier_step, is_greek, is_model
from translator.meaning.vocabulary.names import SQUARED, Name, join_labels
from translator.meaning.vocabulary.terms import Fold, FunctionCall, Op, Ref, WholeAxis, walk

_MAX_LISTED = 8


class Schedule:
    """A name that is reassigned means its latest definition before the use; any other, its only one."""

    def __init__(self, definitions: list[Definition]) -> None:
        self.definitions = definitions
        # The names of one tuple are assigned at once.
        firsts: dict[Span, int] = {}
        self._place = {d: firsts.setdefault(d.span, number) for number, d in enumerate(definitions)}
        self._by_name: dict[Name, list[Definition]] = defaultdict(list)
        self._mentions = {d: _free_mentions(d) for d in definitions}
        for definition in definitions:
            self._by_name[definition.name].append(definition)
        self._reassigned = {d.name for d in definitions if d.assigns or self._updates(d)}
        # A definition that a function's argument hides is another symbol than that argument.
        hidden = {
            name for d in definitions for name in d.leading if d.is_function and not self.resolve(name, d)
        }
        self.versioned: dict[Definition, Name] = {}
        self.parts: dict[Name, list[Definition]] = defaultdict(list)
        for name, alike in self._by_name.items():
            if name not in self._reassigned:
                check_single(alike)
            for number, definition in enumerate(alike, 1):
                version = number if name in self._reassigned else name.version
                version = max(version, 1) if name in hidden else version
                self.versioned[definition] = name._replace(version=version)
                self.parts[name._replace(version=version)].append(definition)
        self.uses = {d: self._used_by(d) for d in definitions}
        self.order = self._sorted()
        calls = (term for terms in self._mentions.values() for term in terms if type(term) is FunctionCall)
        self.supplied = {
            call.name for call in calls if call.name not in self._by_name and _is_function_name(call.name)
        }

    def _updates(self, definition: Definition) -> bool:
        own = [term for term in self._mentions[definition] if term.name == definition.name]
        if not own or any(type(term) is Ref for term in own):
            return bool(own)
        # `N(s) := N(s) + 1` is an update to whatever has called N before it.
        earlier = self.definitions[: self._place[definition]]
        return any(term.name == definition.name for other in earlier for term in self._mentions[other])

    def resolve(self, name: Name, user: Definition) -> list[Definition]:
        """The definitions that make up the value; none for an input."""
        alike = self._by_name.get(name)
        if not alike or (user.is_function and name in user.leading and not self._is_step(alike[0], user)):
            return []
        if name not in self._reassigned:
            return alike
        before = bisect_left(alike, self._place[user], key=self._place.__getitem__)
        return alike[before - 1 : before] if before else []

    def _is_step(self, definition: Definition, user: Definition) -> bool:
        """A function's argument hides a definition of the same name, unless that only spells it out."""
        return (
            not definition.is_function
            and not any(
                type(term) is FunctionCall and term.name == user.name
                for other in self.definitions
                for term in self._mentions[other]
            )
            and not any(
                isinstance(t, Ref | FunctionCall) and t.name == user.name for t in self._mentions[definition]
            )
        )

    def callee(self, call: FunctionCall, user: Definition) -> Definition | None:
        """The local function that a call means; None if the caller supplies it."""
        found = self.resolve(call.name, user)
        if not found or found[0] is user or found[0].parameters is None:
            return None
        fits = len(found[0].leading) <= len(call.args) <= len(found[0].parameters)
        return found[0] if fits else None

    def variance(self, name: Name) -> Name | None:
        r"""The defined `\sigma^2` that a bare `\sigma` is the root of."""
        square = name._replace(sup=join_labels((name.sup, SQUARED)))
        return square if square in self._by_name and name not in self._by_name else None

    def _used_by(self, user: Definition) -> list[Definition]:
        used: list[Definition] = []
        for term in self._mentions[user]:
            if type(term) is FunctionCall:
                used += filter(None, [self.callee(term, user)])
            else:
                used += self.resolve(self.variance(term.name) or term.name, user)
        return list(dict.fromkeys(used))

    def _sorted(self) -> list[Definition]:
        order: dict[Definition, None] = {}
        for root in self.definitions:
            path = {root: iter(self.uses[root])} if root not in order else {}
            while path:
                current = next(reversed(path))
                following = next((used for used in path[current] if used not in order), None)
                if following is None:
                    order[path.popitem()[0]] = None
                elif following in path:
                    raise cycle_error(list(path)[list(path).index(following) :])
                else:
                    path[following] = iter(self.uses[following])
        return list(order)

    def _results(self) -> list[Definition]:
        """Definitions that nothing else uses, and the last value of each reassigned name."""
        aliased = {d for d in self.definitions if d.alias}
        live = {used for user, uses in self.uses.items() if not user.alias for used in uses}
        live |= {used for alias in aliased & live for used in self.uses[alias]}
        latest = {alike[-1] for name, alike in self._by_name.items() if name in self._reassigned}
        state = {d for d in latest if any(self._reads_old(d.name, user) for user in self.definitions)}
        wanted = [
            d for d in self.definitions if (d not in live or d in state) and not d.borrowed and not d.alias
        ]
        return [d for d in wanted if d.name not in self._reassigned or d in latest]

    def default_results(self) -> list[Definition]:
        """The results, and recurrent state."""
        wanted, inputs = set(self._results()), self.inputs()
        latest = {definition.name: definition for definition in self.definitions if not definition.borrowed}
        wanted.update(d for name, d in latest.items() if not inputs.isdisjoint(earlier_step(name)))
        return [definition for definition in self.definitions if definition in wanted]

    def reached_from(self, results: list[Definition]) -> set[Definition]:
        reached, pending = set(results), list(results)
        while pending:
            found = [used for used in self.uses[pending.pop()] if used not in reached]
            reached.update(found)
            pending += found
        return reached

    def crossed_updates(self) -> list[tuple[Definition, Definition]]:
        """Neighbouring updates that each read the other's name, which may be meant to happen at once."""
        return [
            (first, second)
            for first, second in pairwise(self.definitions)
            if first in self.uses[second]
            and {first.name, second.name} <= self._reassigned
            and first.name != second.name
            and self._reads_old(second.name, first)
            and self._reads_old(first.name, first)
        ]

    def _reads_old(self, name: Name, user: Definition) -> bool:
        return any(term.name == name for term in self._mentions[user]) and not self.resolve(name, user)

    def inputs(self) -> set[Name]:
        return {t.name for d, terms in self._mentions.items() for t in terms if not self.resolve(t.name, d)}


def _is_function_name(name: Name) -> bool:
    """Unlike the x of `x(t)` and `f(x)`, which may be a function in one place and its value in another."""
    if is_model(name):
        return True
    return not is_greek(name) and (name.base[0].isupper() or name.base in LETTERS.function)


def _free_mentions(definition: Definition) -> list[Ref | FunctionCall]:
    terms = [*definition.terms, *walk(*(b for index in definition.ranges for b in index.bounds))]
    bound = {index.name for term in terms if type(term) is Fold for index in term.indices}
    bound |= {index.name for index in definition.ranges}
    return [term for term in terms if isinstance(term, (Ref, FunctionCall)) and term.name not in bound]


def check_single(alike: list[Definition]) -> None:
    strided = all(
        any(isinstance(p, Op) and type(p) is not WholeAxis for p in definition.positions)
        for definition in alike
    )
    if len(alike) > 1 and not strided:
        first, second = alike[:2]
        help = r"keep one, or write \leftarrow to reassign"
        note = Note(first.span, "first defined here")
        raise error("redefinition", f"{first.name.python} is defined twice", second.span, help, (note,))


def cycle_error(definitions: list[Definition]) -> Exception:
    names = " → ".join(definition.name.python for definition in [*definitions[:_MAX_LISTED], definitions[0]])
    help = r"write \leftarrow for an update, or give the old value its own name, such as h_{t-1}"
    return error("cycle", f"these definitions need each other: {names}", definitions[-1].span, help)
