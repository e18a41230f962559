"""The formula's other readings. If the code fits one of them, the fault may be ours."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

from translator.checking import comparing
from translator.checking.experiment import Experiment
from translator.checking.libraries import Library
from translator.checking.oracle import Oracle
from translator.checking.plans import NoValue
from translator.checking.setting_up import Setup, Task, names_in
from translator.checking.slips.search import Search
from translator.checking.slips.slip import Slip
from translator.checking.subjects.functions import Raised
from translator.checking.subjects.matching import of_other_rank
from translator.checking.wording import listed
from translator.diagnostics import TranslationError
from translator.meaning import Analysis

Answers: TypeAlias = dict[str, str]
Alternatives: TypeAlias = Callable[[], list[tuple[Answers, Analysis]]]

_MAX_RANK_CHANGES = 6


@dataclass(frozen=True)
class Reading:
    """One under which the code runs. `answers` pick it, and there are none for the formula's own."""

    answers: Answers
    setup: Setup
    experiment: Experiment

    def has_the_values_of(self, ours: Oracle) -> bool:
        """Whether our own code takes this reading's inputs too, and gives the same results."""
        sample = self.experiment.plan.samples[-1]
        with suppress(TypeError, ValueError, IndexError, KeyError):
            results = ours.results(sample.values)
            return all(comparing.gap(results[name], theirs) < 1e-9 for name, theirs in sample.results.items())
        return False


class Readings:
    """No other reading is worked out until it is needed. `tried` are those that the code has run under."""

    def __init__(self, task: Task, analysis: Analysis, alternatives: Alternatives) -> None:
        self._task, self._analysis, self._alternatives = task, analysis, alternatives
        self.tried: list[Reading] = []

    def first_that_runs(self) -> Reading:
        """The formula's own, unless the code needs a vector where that has a scalar that broadcasts."""
        analysis, answers = self._fitted_to_module()
        try:
            setup = Setup(self._task, analysis)
            return Reading(answers, setup, setup.experiment())
        except (Raised, TranslationError) as failure:
            if isinstance(failure, Raised) and failure.is_hopeless:
                raise
            self._try_all(failure.library if isinstance(failure, Raised) else None)
            ours = Oracle(self._analysis)
            if not (wider := [reading for reading in self.tried if reading.has_the_values_of(ours)]):
                raise
        return next((reading for reading in wider if reading.experiment.agrees), wider[0])

    def _fitted_to_module(self) -> tuple[Analysis, Answers]:
        """The reading in which each symbol has the rank that a module stores it with."""
        analysis, inputs = self._analysis, _ranks(self._analysis).keys()
        answers: Answers = {}

        def misfits(reading: Analysis) -> set[str]:
            return of_other_rank(reading, self._task.subject, names_in(self._task, reading))

        for _ in range(_MAX_RANK_CHANGES if self._task.subject.is_module else 0):
            if not (wrong := misfits(analysis)):
                break
            alike = [pair for pair in analysis.doubts.alternatives() if _ranks(pair[1]).keys() == inputs]
            if not (better := [pair for pair in alike if wrong - misfits(pair[1])]):
                break
            change, analysis = min(better, key=lambda pair: len(misfits(pair[1])))
            answers |= change
        return analysis, answers

    def _try_all(self, library: Library | None) -> None:
        task = replace(self._task, libraries=(library,)) if library else self._task
        self.tried = []
        for answers, other in self._alternatives():
            # Which inputs are batched changes nothing on one sample.
            if _ranks(other) != _ranks(self._analysis) or _roles(other) == _roles(self._analysis):
                with suppress(TranslationError, Raised, NoValue):
                    setup = Setup(task, other)
                    self.tried.append(Reading(answers, setup, setup.experiment(thorough=False)))

    def on_the_same_inputs(self, experiment: Experiment, search: Search) -> str:
        """A sentence if the code matches such a reading."""
        for answers, other in self._alternatives():
            if _ranks(other) == _ranks(experiment.oracle.analysis) and search.fits(Slip("", other.program)):
                return ambiguity(answers)
        return ""

    def on_other_inputs(self, experiment: Experiment) -> str:
        """The same for readings with other shapes, which takes longer."""
        if not experiment.plan.is_large:
            self._try_all(experiment.convention.library)
        for reading in self.tried:
            if reading.experiment.agrees and not reading.has_the_values_of(experiment.oracle):
                return ambiguity(reading.answers)
        return ""


def in_words(answers: Answers) -> str:
    return listed(f"{question} is {answer}" for question, answer in answers.items())


def ambiguity(answers: Answers) -> str:
    flags = (f"--reading {shlex.quote(f'{question}={answer}')}" for question, answer in answers.items())
    return (
        f"The formula is ambiguous, and the code matches the reading in which {in_words(answers)}. "
        f"If that is meant, pick it with {' '.join(flags)}"
    )


def _ranks(analysis: Analysis) -> dict[str, int]:
    return {symbol.name: symbol.rank for symbol in analysis.inputs}


def _roles(analysis: Analysis) -> dict[str, str]:
    return {symbol.name: symbol.role for symbol in analysis.inputs}
