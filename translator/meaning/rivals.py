"""What else a text could mean: the assumptions of a reading, and the next best readings."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, reduce

from translator.diagnostics import Diagnostic, Span
from translator.limits import stack_room
from translator.meaning.analysis import Analysis, Symbol
from translator.meaning.attempt import Attempt
from translator.meaning.choices.assumptions import assumptions_of
from translator.meaning.choices.questions import CAP, CLOSE, FAR_FETCHED, Doubt, Effect, Question
from translator.meaning.choices.table import questions_table
from translator.meaning.choices.weights import LETTERS, features, weigh
from translator.meaning.program.fingerprints import fingerprint
from translator.meaning.program.roles import ROLE
from translator.meaning.ranks.problem import RANK, RESULT_RANK
from translator.meaning.settling import Settled, best_reading, budget_of
from translator.meaning.symbols.candidates.indices import LABEL, LETTER
from translator.meaning.vocabulary.kinds import COLUMN, MATRIX, RANK_NAMES
from translator.meaning.vocabulary.terms import FunctionCall

_MAX_ALTERNATIVES = 12
_MAX_REPAIRS = 4  # further attempts for each alternative


class Rivals:
    """`analysis_of` wraps another reading as this one was wrapped."""

    def __init__(self, settled: Settled, analysis_of: Callable[[Settled], Analysis]) -> None:
        self.attempt, self._repaired, self._analysis_of = settled.attempt, settled.repaired, analysis_of
        self._task, self._choices = self.attempt.task, self.attempt.choices
        self._budget = budget_of(self._task)

    @cached_property
    def assumptions(self) -> tuple[Diagnostic, ...]:
        with stack_room():
            self.attempt.price_rank_rivals(CLOSE)
            self._doubt_spreading_results()
            found = assumptions_of(self._choices, self._repaired, self._matters)
        # What was borrowed from elsewhere has no place in this text.
        return tuple(d if d.end <= len(self._task.latex) else replace(d, start=0, end=0) for d in found)

    @property
    def readings(self) -> dict[str, str]:
        offered = self._choices.offered()
        forced = {
            question: answer for question, answer in self._choices.forced.items() if question in offered
        }
        return (
            {guess.question: guess.choices[0] for guess in self.assumptions}
            | forced
            | dict(self._choices.given)
        )

    def _calls(self, question: Question) -> list[FunctionCall]:
        calls = (term for term in self.attempt.usage.terms if type(term) is FunctionCall)
        return [call for call in calls if call.name.python == question.subject]

    def _spreads(self, call: FunctionCall) -> bool:
        usage = self.attempt.usage
        return not usage.ranked.terms[call] and usage.spreads(call)

    def _doubt_spreading_results(self) -> None:
        """A result that is taken for a scalar and spread over an array would pass any check as a batch."""
        usage = self.attempt.usage
        for call in (
            term
            for term in usage.terms
            if type(term) is FunctionCall and term not in usage.ranked.pointwise_calls
        ):
            if (
                call.name.letter not in LETTERS.scalar_function - LETTERS.also_mapping
                and not usage.givens.signature_of(call.name)
                and self._spreads(call)
            ):
                costs = {RANK_NAMES[0]: 0, RANK_NAMES[1]: CLOSE}
                self._choices.record(
                    Doubt(
                        RESULT_RANK.about(call.name.python), call.span, RANK_NAMES[0], costs, {}, FAR_FETCHED
                    )
                )

    def _matters(self, question: Question, answer: str) -> bool:
        """Whether somebody who meant the other answer could call this function, and get other numbers."""
        usage, ours = self.attempt.usage, self.attempt.assembly
        if question.topic is RANK:
            named = (
                (name, symbol) for name, symbol in ours.symbols.items() if name.python == question.subject
            )
            return any(usage.rank_matters(name, symbol.role) for name, symbol in named)
        if question.topic is RESULT_RANK:
            seen = (call for call in self._calls(question) if not usage.goes_straight_on(call))
            return any(call in usage.tight or self._spreads(call) for call in seen)
        if not self._budget:
            return True
        self._budget -= 1
        rival = Attempt(self._task, self._choices.given, {**self._choices.forced, str(question): answer})
        if rival.failure:
            return rival.failure.diagnostic.code not in ("shape-mismatch", "unknown-key")
        if rival.cost > self.attempt.cost + FAR_FETCHED + CLOSE or fingerprint(
            rival.assembly.program
        ) == fingerprint(ours.program):
            return False
        theirs = {symbol.name: symbol for symbol in rival.assembly.inputs}
        return all(symbol.name in theirs and _accepts(symbol, theirs[symbol.name]) for symbol in ours.inputs)

    def alternatives(self) -> Iterator[tuple[dict[str, str], Analysis]]:
        """Each is what `translate` gives with one more answer, so that the answers reproduce it."""
        choices, found = self._choices, []
        _ = self.assumptions
        with stack_room():
            self.attempt.price_rank_rivals(CAP)
            changes = [
                (margin, self._delay(question, answer), str(question), answer)
                for question in choices.doubts
                if str(question) not in choices.given
                for answer, margin in choices.rivals(question).items()
                if margin <= CAP
            ]
            changes.sort(key=lambda change: change[0] + change[1])
            for margin, delay, question, answer in changes[: 2 * budget_of(self._task)]:
                other = best_reading(
                    self._task, {**choices.given, question: answer}, min(_MAX_REPAIRS, budget_of(self._task))
                )
                if not other.attempt.failure:
                    found.append(
                        (
                            max(other.attempt.cost - self.attempt.cost, margin // 2) + delay,
                            {question: answer},
                            other,
                        )
                    )
            seen, best = {fingerprint(self.attempt.assembly.program)}, []
            for _, change, other in sorted(found, key=lambda entry: entry[0]):
                if (mark := fingerprint(other.attempt.assembly.program)) not in seen:
                    seen.add(mark)
                    best.append((change, self._analysis_of(other)))
        return iter(best[:_MAX_ALTERNATIVES])

    def _delay(self, question: Question, answer: str) -> int:
        """What puts an alternative behind those that are likelier to mend a wrong reading."""
        symbols = self.attempt.assembly.symbols.items()
        name, symbol = next(((n, s) for n, s in symbols if n.python == question.subject), (None, None))
        loose = name and symbol and self.attempt.usage.is_loose(name, symbol.role)
        rank = RANK_NAMES.index(answer) if answer in RANK_NAMES else None
        taken = self._choices.doubts[question][0].answer
        return weigh(
            features(
                "search",
                equal_value=question.topic.effect is Effect.INPUTS,
                other_role=question.topic is ROLE and answer != "data",
                many_axes=rank is not None and rank > (MATRIX if question.topic is RANK else COLUMN),
                fewer_axes=question.topic is RANK and rank is not None and rank < RANK_NAMES.index(taken),
                as_label=question.topic is LETTER and answer == LABEL,
                same_calls=question.topic is RANK and loose,
                other_terms=question.topic.effect is Effect.TERMS,
            )
        )

    def table(self) -> str:
        _ = self.assumptions
        self.attempt.price_rank_rivals(CAP)
        ranks = [
            (self._task.quote(reduce(Span.to, c.spans)), c.cost, c.features)
            for c in self.attempt.charges
            if c.cost
        ]
        return questions_table(self._choices, ranks, self.attempt.cost)


def _accepts(ours: Symbol, meant: Symbol) -> bool:
    """A parameter's rank is checked exactly, and a batch of scalars passes only for a vector."""
    if ours.role != "parameter" or meant.role == "function":
        return True
    return meant.rank == ours.rank or (meant.role == "data" and meant.rank == ours.rank - 1)
