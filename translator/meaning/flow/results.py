r"""A state that is returned without its step: its last value, or all of them.

for t: θ[t] = θ[t-1] - g[t];  return θ   ->   return θ[T]
"""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.flow.families import Families
from translator.meaning.flow.steps import Action, Exit, definitions_in, terms_in, within
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.surface import Kind
from translator.meaning.vocabulary.terms import FunctionCall, Ref, Term

RETURNED = Topic("the result {}", Effect.NUMBERS)


def takes_gradients(actions: list[Action]) -> bool:
    return any(type(term) is FunctionCall and term.name.kind is Kind.DERIVATIVE for term in terms_in(actions))


def without_empty_return(actions: list[Action], given: set[Name], choices: Choices) -> list[Action]:
    """One that only names what the box never assigns, such as `x^*`, would hand an input back."""
    last, assigned = actions[-1] if actions else None, {d.name for d in definitions_in(actions)}
    if type(last) is not Exit or not last.values or not assigned:
        return actions
    if any(type(value) is not Ref or value.name in assigned | given for value in last.values):
        return actions
    if sum(type(action) is Exit and bool(action.values) for action in within(actions)) > 1:
        return actions
    names = ", ".join(cast(Ref, value).name.python for value in last.values)
    choices.assume(RETURNED.about(names), last.span, "what the box updates last, since it never assigns this")
    return actions[:-1]


def with_last_states(actions: list[Action], families: Families) -> list[Action]:
    last = actions[-1] if actions else None
    if type(last) is not Exit:
        return actions
    descends = takes_gradients(actions)
    collected = {definition.name for definition in definitions_in(actions)}

    def meant(value: Term) -> Term:
        if type(value) is not Ref or value.name not in families.finals:
            return value
        if value.name not in collected:
            return Ref(value.span, families.finals[value.name])
        present = features("last_state", base=True, parameter=descends or value.name.letter in LETTERS.model)
        question = RETURNED.about(value.name.python)
        is_last = families.choices.whether(question, value.span, "its last value", "all its steps", present)
        return Ref(value.span, families.finals[value.name]) if is_last else value

    return [*actions[:-1], replace(last, values=tuple(map(meant, last.values)))]
