"""A box's own procedures are written out where they are called.

def f(a): b = 2 a; return b + 1       b_f = 2 x;  f_result = b_f + 1
y = 3 f(x)                       ->   y = 3 f_result
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from translator.diagnostics import Span, error
from translator.meaning.flow.exits import without_exits
from translator.meaning.flow.steps import (
    Action,
    Alternative,
    Exit,
    Repetition,
    assign,
    changed,
    definitions_in,
    rewritten,
    substituting,
    within,
)
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import (
    Component,
    FunctionCall,
    Join,
    Num,
    Ref,
    Subscript,
    Term,
    refs_in,
    walk,
)

_MAX_NESTED = 8


class Procedure(NamedTuple):
    name: Name
    parameters: list[Name]
    body: list[Action]


def procedure_name(text: str) -> Name:
    """A name is the same in small capitals, and however its hyphens were typed."""
    return Name(re.sub(r"[\W_]", "", text).lower())


@dataclass
class Inliner:
    procedures: Mapping[Name, Procedure]
    _sites: int = 0

    def inlined(self, actions: list[Action], depth: int = 0) -> list[Action]:
        done: list[Action] = []
        for action in actions:
            if type(action) is Repetition:
                self._refuse_call_in(action.condition)
                done.append(replace(action, body=self.inlined(action.body, depth)))
            elif type(action) is Alternative:
                condition = rewritten(action.condition, partial(self._call, done, depth))
                arms = (self.inlined(arm, depth) for arm in (action.then, action.otherwise))
                done.append(Alternative(action.span, condition, *arms))
            else:
                calling = changed([action], partial(self._call, done, depth))
                done += calling
        return done

    def _refuse_call_in(self, condition: Term | None) -> None:
        for term in walk(condition) if condition else ():
            if type(term) is FunctionCall and procedure_name(term.name.python) in self.procedures:
                raise error(
                    "not-supported", "cannot call a procedure here", term.span, "assign its result first"
                )

    def _call(self, done: list[Action], depth: int, term: Term, bound: frozenset[Name]) -> Term | None:
        """Adds the procedure's body to `done`."""
        if type(term) is Component and type(whole := self._call(done, depth, term.args[0], bound)) is Join:
            return whole.args[term.number] if len(whole.args) == term.count else None
        if type(term) is not FunctionCall or procedure_name(term.name.python) not in self.procedures:
            return None
        procedure = self.procedures[procedure_name(term.name.python)]
        if depth > _MAX_NESTED:
            raise error(
                "not-supported", f"{procedure.name.python} calls itself", term.span, "write it as a loop"
            )
        if len(term.args) != len(procedure.parameters) or not bound.isdisjoint(r.name for r in refs_in(term)):
            self._refuse_call_in(term)
        arguments = [rewritten(argument, partial(self._call, done, depth), bound) for argument in term.args]
        body, results = self._instance(procedure, arguments, term.span)
        done += self.inlined(body, depth + 1)
        values = tuple(Ref(term.span, name) for name in results)
        return values[0] if len(values) == 1 else Join(term.span, values)

    def _instance(
        self, procedure: Procedure, arguments: list[Term], span: Span
    ) -> tuple[list[Action], list[Name]]:
        self._sites += 1
        site = str(self._sites)
        returned = next((a.values for a in within(procedure.body) if type(a) is Exit and a.values), ())
        if not returned:
            raise error("not-supported", f"{procedure.name.python} returns nothing", span, "add a return")
        assigned = {definition.name for definition in definitions_in(procedure.body)}
        given = dict(zip(procedure.parameters, arguments, strict=True))
        copied = [
            n for n, term in given.items() if n in assigned or not isinstance(term, Ref | Num | Subscript)
        ]
        own = {name: name._replace(detail=site) for name in (*assigned, *copied)}
        values = given | {name: Ref(span, local) for name, local in own.items()}

        def change(term: Term, bound: frozenset[Name]) -> Term | None:
            if type(term) is FunctionCall and type(function := values.get(term.name)) is Ref:
                inner = tuple(rewritten(argument, change, bound) for argument in term.args)
                return FunctionCall(term.span, inner, function.name)
            return substituting(values)(term, bound)

        body = changed(procedure.body, change, lambda d: [replace(d, name=own[d.name])])
        results = [procedure.name._replace(sub="result", detail=f"{site}_{n}") for n in range(len(returned))]
        return [
            *(assign(own[name], given[name]) for name in copied),
            *without_exits(body, results, site),
        ], results
