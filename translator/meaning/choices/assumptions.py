"""Which answers of a reading are assumptions: those with a close rival that would change the numbers.

    y = h(x + 1)   ->   "the bracket after h": taken as a call, not a product

A rival that only shows in the signature is no assumption, since a call with the wrong reading in mind fails.
"""

from __future__ import annotations

from collections.abc import Callable

from translator.diagnostics import ASSUMPTION, Diagnostic
from translator.meaning.choices.questions import CLOSE, FAR_FETCHED, Choices, Doubt, Effect, Question


def assumptions_of(
    choices: Choices, repaired: bool, matters: Callable[[Question, str], bool]
) -> list[Diagnostic]:
    """`repaired` says that the cheapest reading failed.

    `matters` tells whether a rival could pass unnoticed.
    """
    found: dict[str, Diagnostic] = {}
    for question, doubts in list(choices.doubts.items()):
        wording = str(question)
        if wording in choices.given or wording in found:
            continue
        doubt = min(doubts, key=_lead)
        close = [] if question.topic.effect is Effect.INPUTS else _rivals(doubt, CLOSE)
        forced = repaired and wording in choices.forced
        odd = any(other.oddness >= FAR_FETCHED for other in doubts)
        if forced and question.topic.effect is Effect.INPUTS:  # its likelier rivals have failed
            doubt = doubt._replace(costs={doubt.answer: 0}, consequence="that something can be computed")
        if forced or odd or any(matters(question, answer) for answer in close):
            found[wording] = _diagnostic(doubt)
    return sorted(found.values(), key=lambda diagnostic: diagnostic.start)


def _lead(doubt: Doubt) -> float:
    """How far ahead of its nearest rival the answer is."""
    others = [cost for answer, cost in doubt.costs.items() if answer != doubt.answer]
    return min(others, default=float("inf")) - doubt.costs.get(doubt.answer, 0)


def _rivals(doubt: Doubt, within: float) -> list[str]:
    own = doubt.costs.get(doubt.answer, 0)
    near = [answer for answer, cost in doubt.costs.items() if answer != doubt.answer and cost - own <= within]
    return sorted(near, key=doubt.costs.__getitem__)


def _diagnostic(doubt: Doubt) -> Diagnostic:
    rivals, question = _rivals(doubt, max(CLOSE, _lead(doubt))), str(doubt.question)
    message = f"{question}: taken as {doubt.answer}"
    if rivals:
        message += f", not {' or '.join(rivals)}"
    if doubt.consequence:
        message += f", so {doubt.consequence}"
    advice = doubt.question.topic.advice.replace("{}", doubt.question.subject)
    help = f"settle it with readings={{{question!r}: {[*rivals, doubt.answer][0]!r}}}{advice}"
    return Diagnostic(ASSUMPTION, message, help, *doubt.span, question, (doubt.answer, *rivals))
