"""Questions, and the record of how one reading of a text answered them.

    y = g(x + 1)   ->   "the bracket after g":  a call, 0 (function_letter);  a product, 45

A candidate file offers answers with their features. The answer with the most weight costs nothing, and
each other costs what it lacks. The cheapest is taken, unless the user or the search has settled it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from translator.diagnostics import Span
from translator.meaning.choices.weights import FREE, WEIGHTS, Features, weigh

Answers: TypeAlias = Mapping[str, str]  # by the wording of their questions

CLOSE = WEIGHTS["search.close"]
FAR_FETCHED = WEIGHTS["search.far_fetched"]
CAP = WEIGHTS["search.cap"]


class Effect(Enum):
    """What another answer changes."""

    TERMS = auto()  # what is ranked, so the ranks may come out cheaper
    NUMBERS = auto()  # the values or the batch axes, with the same ranks
    INPUTS = auto()  # only what the same value is computed from
    RANKS = auto()  # the rank solver's own verdict, whose rivals it prices itself


class Topic(NamedTuple):
    """A kind of question. `wording` is public, since programs quote it in `readings`."""

    wording: str
    effect: Effect
    advice: str = ""

    def about(self, subject: str = "") -> Question:
        return Question(self, subject)


class Question(NamedTuple):
    topic: Topic
    subject: str

    def __str__(self) -> str:
        return self.topic.wording.replace("{}", self.subject)


class Doubt(NamedTuple):
    """A question at one place in the text. `oddness` is how dear the answer is in itself, rivals aside."""

    question: Question
    span: Span
    answer: str
    costs: Mapping[str, int]
    features: Mapping[str, Features]
    oddness: int = 0
    consequence: str = ""  # what the answer means for the text as it is written


class Choices:
    """`given` are the user's answers, and `forced` those that the search is trying."""

    def __init__(self, given: Answers | None = None, forced: Answers | None = None) -> None:
        self.given, self.forced = given or {}, forced or {}
        self.doubts: dict[Question, list[Doubt]] = {}
        self._offers: list[tuple[Question, Iterable[str]]] = []
        self.notes: list[str] = []
        self._settled = {**self.forced, **self.given}

    def settled(self, question: Question) -> str | None:
        return self._settled.get(str(question)) if self._settled else None

    def ask(self, question: Question, span: Span, answers: Mapping[str, Features]) -> str:
        """Of equally good answers, the first."""
        weights = {answer: weigh(present) for answer, present in answers.items()}
        best = max(weights, key=weights.__getitem__)
        settled = self.settled(question)
        taken = settled if settled is not None and settled in answers else best
        costs = {answer: weights[best] - weight for answer, weight in weights.items()}
        self.record(Doubt(question, span, taken, costs, answers))
        return taken

    def whether(self, question: Question, span: Span, yes: str, no: str, present: Features) -> bool:
        """A question with two answers, whose features speak for `yes`, or against it if they are negative."""
        return self.ask(question, span, {no: FREE, yes: present}) == yes

    def inclined(self, question: Question, yes: str, present: Features) -> bool:
        """What `whether` would say, for a caller that is still gathering features."""
        settled = self.settled(question)
        return weigh(present) > 0 if settled is None else settled == yes

    def assume(self, question: Question, span: Span, answer: str) -> None:
        """State a guess that has no rival here. Giving it in `readings` confirms it."""
        self.record(Doubt(question, span, answer, {answer: 0}, {}, FAR_FETCHED))

    def record(self, doubt: Doubt) -> None:
        self.doubts.setdefault(doubt.question, []).append(doubt)
        self._offers.append((doubt.question, doubt.costs))

    def offer(self, question: Question, answers: tuple[str, ...]) -> None:
        self._offers.append((question, answers))

    def offered(self) -> dict[str, dict[str, None]]:
        """Every answer that `readings` may give."""
        offered: dict[str, dict[str, None]] = {}
        for question, answers in self._offers:
            offered.setdefault(str(question), {}).update(dict.fromkeys(answers))
        return offered

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def forget(self, span: Span) -> None:
        """Drop the doubts raised by a part of the text that is not computed."""
        for question, doubts in list(self.doubts.items()):
            doubts[:] = [d for d in doubts if not span.start <= d.span.start < d.span.end <= span.end]
            if not doubts:
                del self.doubts[question]

    def dearest(self, settled: Answers) -> list[Doubt]:
        """Each of these questions where its answer costs most.

        The solver's answers are in the cost of the ranks.
        """
        return (
            [
                max(doubts, key=lambda doubt: doubt.costs.get(doubt.answer, 0))
                for question, doubts in self.doubts.items()
                if question.topic.effect is not Effect.RANKS and str(question) in settled
            ]
            if settled
            else []
        )

    def cost(self, settled: Answers | None = None) -> int:
        """What these answers cost; by default, all that were settled."""
        return sum(d.costs[d.answer] for d in self.dearest(self._settled if settled is None else settled))

    def rivals(self, question: Question) -> dict[str, int]:
        """How much more each other answer costs, cheapest first.

        It would hold wherever the question arises.
        """
        margins: dict[str, int] = {}
        for doubt in self.doubts[question]:
            for answer, cost in doubt.costs.items():
                if answer != doubt.answer:
                    margin = cost - doubt.costs.get(doubt.answer, 0)
                    margins[answer] = max(margin, margins.get(answer, margin))
        return dict(sorted(margins.items(), key=lambda pair: pair[1]))
