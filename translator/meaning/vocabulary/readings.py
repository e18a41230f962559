"""The one place where doubts are settled: each is a question whose answers carry costs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from translator.diagnostics import ASSUMPTION, Diagnostic, Span, error

CLOSE = 20  # a runner-up within this margin makes the answer an assumption
UNUSUAL = 45  # an answer that costs this much is an assumption even without a runner-up
CAP = 70  # a dearer answer is never tried, so that a real mistake stays an error


@dataclass(frozen=True)
class Doubt:
    """`retry` allows another answer to be tried when this one does not type-check."""

    question: str
    costs: Mapping[str, int]
    answer: str
    span: Span
    retry: bool
    assumed: bool
    advice: str = ""

    def _rivals(self) -> list[str]:
        """The runner-up, and any other answer that is nearly as good as the one taken."""
        rivals = sorted((c for c in self.costs if c != self.answer), key=self.costs.__getitem__)
        return rivals[:1] + [c for c in rivals[1:] if self.costs[c] - self.costs.get(self.answer, 0) <= CLOSE]

    def diagnostic(self) -> Diagnostic:
        choices = (
            self.answer,
            *self._rivals(),
        )
        message = f"{self.question}: taken as {self.answer}"
        if len(choices) > 1:
            message += f", not {' or '.join(choices[1:])}"
        example = choices[1] if len(choices) > 1 else self.answer
        help = f"settle it with readings={{{self.question!r}: {example!r}}}{self.advice}"
        return Diagnostic(ASSUMPTION, message, help, *self.span, self.question, choices)


class Readings:
    """`given` are the user's answers; `forced` are those of a later attempt."""

    def __init__(self, given: Mapping[str, str], forced: Mapping[str, str]) -> None:
        self.given = given
        self.forced = forced
        self.doubts: dict[str, Doubt] = {}
        self.checked: set[str] = set()
        self.notes: list[str] = []

    def settled(self, question: str) -> str | None:
        return self.given.get(question) or self.forced.get(question)

    def ask(self, question: str, costs: Mapping[str, int], span: Span, *, retry: bool = False) -> str:
        """The cheapest answer, unless one is given."""
        answer = self.settled(question)
        if answer not in costs:
            self.check(question, tuple(costs), span)
            answer = min(costs, key=costs.__getitem__)
        assert answer is not None
        self.record(question, costs, answer, span, retry=retry, unusual=costs[answer] >= UNUSUAL)
        return answer

    def check(self, question: str, choices: tuple[str, ...], span: Span) -> None:
        self.checked.add(question)
        if question in self.given and self.given[question] not in choices:
            message = f"{self.given[question]!r} does not answer {question!r}"
            raise error("bad-option", message, span, f"choose from: {', '.join(choices)}")

    def record(
        self, question: str, costs: Mapping[str, int], answer: str, span: Span,
        *, retry: bool, unusual: bool = False, quiet: bool = False, advice: str = "",
    ) -> None:  # fmt: skip
        """`quiet` marks a doubt whose runner-up would give the same numbers or fail a check."""
        close = not quiet and any(c != answer and cost - costs[answer] <= CLOSE for c, cost in costs.items())
        assumed = question not in self.given and (close or unusual or question in self.forced)
        if question not in self.doubts or (assumed and not self.doubts[question].assumed):
            self.doubts[question] = Doubt(question, costs, answer, span, retry, assumed, advice)

    def assume(self, question: str, answer: str, span: Span) -> None:
        """State a guess that has no other answer here. Giving it in `readings` confirms it."""
        self.ask(question, {answer: UNUSUAL}, span)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def forget(self, span: Span) -> None:
        """Drop the doubts raised by a part of the text that is not computed."""
        for question, doubt in list(self.doubts.items()):
            inside = span.start <= doubt.span.start < doubt.span.end <= span.end
            if inside and question not in self.given:
                del self.doubts[question]
