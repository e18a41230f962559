"""`break`, `continue` and an early `return` become flags, and what follows them a branch.

while c:                  stopped = 0
    if d: break     ->    while c and stopped == 0:
    x = f(x)                  if d: stopped = 1
                              if stopped == 0: x = f(x)
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial, reduce

from translator.diagnostics import NOWHERE, Span, error
from translator.meaning.flow.steps import Action, Alternative, Exit, Leaves, Repetition, assign
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import Num, Ref, Term, apply, number_of

_FLAGS = {Leaves.STEP: "skipped", Leaves.LOOP: "stopped", Leaves.PROCEDURE: "returned"}


def without_exits(actions: list[Action], results: list[Name], site: str = "") -> list[Action]:
    """What is returned is assigned to `results`. `site` tells one procedure's flag from another's."""
    lowering = _Lowering(results, site)
    if actions and type(last := actions[-1]) is Exit and not _raised(actions[:-1]):
        return [*lowering.block(actions[:-1], 0), *lowering.returned(last)]
    unset = [assign(name, Num(NOWHERE, 0)) for name in (lowering.flag(Leaves.PROCEDURE, 0), *results)]
    return [*(unset if _raised(actions) else []), *lowering.block(actions, 0)]


def _raised(actions: list[Action]) -> set[Leaves]:
    """The exits that reach beyond these actions."""
    found: set[Leaves] = set()
    for action in actions:
        if type(action) is Exit:
            found.add(action.leaves)
        elif type(action) is Alternative:
            found |= _raised(action.then + action.otherwise)
        elif type(action) is Repetition:
            found |= _raised(action.body) & {Leaves.PROCEDURE}
    return found


@dataclass
class _Lowering:
    results: list[Name]
    site: str

    def flag(self, leaves: Leaves, depth: int) -> Name:
        return Name(_FLAGS[leaves], detail=self.site if leaves is Leaves.PROCEDURE else f"{self.site}{depth}")

    def returned(self, leaving: Exit) -> list[Definition]:
        if leaving.leaves is not Leaves.PROCEDURE:
            raise error("malformed", "there is no loop to leave here", leaving.span)
        if len(leaving.values) != len(self.results):
            raise error("not-supported", "each return must give as many values as the others", leaving.span)
        return list(map(assign, self.results, leaving.values))

    def _none_of(self, raised: set[Leaves], depth: int, span: Span) -> Term:
        flags = (Ref(span, self.flag(leaves, depth)) for leaves in Leaves if leaves in raised)
        tests: list[Term] = [apply(span, "eq", flag, Num(span, 0)) for flag in flags]
        return reduce(partial(apply, span, "and"), tests)

    def block(self, actions: list[Action], depth: int) -> list[Action]:
        done: list[Action] = []
        for number, action in enumerate(actions):
            if type(action) is Exit:
                values = self.returned(action) if action.leaves is Leaves.PROCEDURE or not depth else []
                return [*done, *values, assign(self.flag(action.leaves, depth), Num(action.span, 1))]
            if type(action) is Repetition:
                done += self._loop(action, depth + 1)
            elif type(action) is Alternative:
                arms = (self.block(arm, depth) for arm in (action.then, action.otherwise))
                done.append(Alternative(action.span, action.condition, *arms))
            else:
                done.append(action)
            if (raised := _raised([action])) and (rest := actions[number + 1 :]):
                going_on = self._none_of(raised, depth, action.span)
                return [*done, Alternative(action.span, going_on, self.block(rest, depth), is_guard=True)]
        return done

    def _loop(self, loop: Repetition, depth: int) -> list[Action]:
        raised, span, body = _raised(loop.body), loop.span, self.block(loop.body, depth)
        if Leaves.STEP in raised:
            body.insert(0, assign(self.flag(Leaves.STEP, depth), Num(span, 0)))
        if not (ends := raised - {Leaves.STEP}):
            return [replace(loop, body=body)]
        unset, going_on = (
            assign(self.flag(Leaves.LOOP, depth), Num(span, 0)),
            self._none_of(ends, depth, span),
        )
        if loop.condition is None:
            return [unset, replace(loop, body=[Alternative(span, going_on, body, is_guard=True)])]
        always = number_of(loop.condition) is not None
        condition = going_on if always else apply(span, "and", loop.condition, going_on)
        return [unset, replace(loop, body=body, condition=condition)]
