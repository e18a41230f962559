r"""Lines that would need each other, read as steps of which the last gives a name a new value.

y = f(x) + x, x = g(y) + y   ->   y = f(x) + x, x \leftarrow g(y) + y
"""

from __future__ import annotations

from dataclasses import replace

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import features
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.habits import is_word
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import FunctionCall, Ref

SECOND = Topic("the definition of {}", Effect.NUMBERS)
_MAX_STEPS = 8  # between a name's use and its new value


def with_reassignments(definitions: list[Definition], choices: Choices) -> list[Definition]:
    steps = list(definitions)
    for place, definition in enumerate(definitions):
        loop = _leading_to(definition, definitions[max(place - _MAX_STEPS, 0) : place])
        is_circular = any(definition.name in _reads(step) for step in loop)
        if not is_circular or definition.assigns or definition.name in _reads(definition):
            continue
        calls = (term for step in (*loop, definition) for term in step.terms if type(term) is FunctionCall)
        present = features("reassignment", base=True, of_layers=any(is_word(call.name) for call in calls))
        question = SECOND.about(definition.name.python)
        if choices.whether(question, definition.span, "a new value", "its only one", present):
            steps[place] = replace(definition, assigns=True)
    return steps


def _leading_to(last: Definition, earlier: list[Definition]) -> list[Definition]:
    """Those whose values it needs."""
    found, needed = [], _reads(last) if earlier and _is_step(last) else set()
    for definition in reversed(earlier):
        if definition.name in needed and _is_step(definition):
            found.append(definition)
            needed |= _reads(definition)
    return found


def _is_step(definition: Definition) -> bool:
    return not (definition.is_function or definition.borrowed)


def _reads(definition: Definition) -> set[Name]:
    return {term.name for term in definition.terms if type(term) is Ref}
