"""From the code, a reading of the formula and the user's options to an experiment that runs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any

from translator.checking import calling
from translator.checking.comparing import same_shape
from translator.checking.experiment import Experiment
from translator.checking.givens import Misfit, plan_for
from translator.checking.inputs import domains
from translator.checking.inputs.letters import is_a_count
from translator.checking.libraries import Library, Values
from translator.checking.oracle import Oracle
from translator.checking.plans import NoValue
from translator.checking.subjects import forms
from translator.checking.subjects.functions import Function, Raised
from translator.checking.subjects.matching import Binding, match, other_layouts, other_orders, unmatched
from translator.checking.wording import listed
from translator.diagnostics import TranslationError, error
from translator.meaning import Analysis, Symbol

_MAX_GUESSES = 40


@dataclass(frozen=True)
class Task:
    """What the user asked for. `names` and `values` are by the keys that the user wrote."""

    subject: Function
    libraries: tuple[Library, ...]
    names: Mapping[str, str]
    values: Mapping[str, Any]


def _name(analysis: Analysis, key: str) -> str:
    """The Python name of an input or a size."""
    known = [s for s in analysis.symbols if s in analysis.inputs or s.role == "size"]
    with suppress(KeyError):
        if (symbol := analysis.symbol(key)) in known:
            return symbol.name
    sizes = [binding.name for binding in analysis.program.sizes]
    if key in sizes:
        return key
    choices = dict.fromkeys([*(symbol.name for symbol in known), *sizes])
    raise error("unknown-key", f"the formula has no input or size {key}", help=f"it has {', '.join(choices)}")


def names_in(task: Task, analysis: Analysis) -> dict[str, str]:
    return {_name(analysis, key): slot for key, slot in task.names.items()}


class Setup:
    def __init__(self, task: Task, analysis: Analysis) -> None:
        self._task, self._analysis = task, analysis
        self._values = {_name(analysis, key): value for key, value in task.values.items()}
        self.binding = match(analysis, task.subject, names_in(task, analysis), self._values)
        self._oracle = Oracle(analysis)

    def experiment(self, thorough: bool = True) -> Experiment:
        """One that agrees if there is one, and else the likeliest that runs."""
        failures: list[Exception] = []
        if table := self._as_a_table():
            return table
        layouts = list(self._layouts())
        found = list(self._running(layouts, failures, thorough=False))
        if thorough and not any(map(_is_hopeless, failures)):
            found[:0] = self._in_a_better_order(found)
        if thorough and found and not any(experiment.agrees for experiment in found):
            found += filter(None, [calling.alone_with_equal_sizes(found[0])])
        if thorough and not found and not any(map(_is_hopeless, failures)):
            if raised := [failure for failure in failures if isinstance(failure, Raised)]:
                self._task = replace(self._task, libraries=(raised[0].library,))
            found = list(self._running(layouts, [], thorough=True))
        if found:
            return next((experiment for experiment in found if experiment.agrees), found[0])
        if self.binding.left_out and not any(map(_is_hopeless, failures)):
            raise self.left_out()
        if failure := next((failure for failure in failures if not isinstance(failure, Misfit)), None):
            raise failure
        raise unmatched(self._analysis, self._task.subject, f"{failures[0]}")

    def _layouts(self) -> Iterator[Binding]:
        """The likeliest first. An initial is weak evidence, so position is tried as well."""
        for binding in (*self._by_initials(), self.binding):
            yield from forms.with_logarithms(binding, self._oracle.needs.logged)
            yield binding
            yield from other_layouts(binding)

    def _by_initials(self) -> Iterator[Binding]:
        names = names_in(self._task, self._analysis)
        with suppress(TranslationError):
            other = match(self._analysis, self._task.subject, names, self._values, by_initials=True)
            if other.places != self.binding.places and other.left_out == self.binding.left_out:
                yield other

    def _as_a_table(self) -> Experiment | None:
        """If the code's result has a row of the right shape for each position."""
        for experiment in self._running(forms.as_tables(self.binding, self._values), [], thorough=False):
            first = experiment.trials[0]
            if all(same_shape(row, first.sample.results[name]) for name, row in first.theirs.items()):
                return experiment
        return None

    def _in_a_better_order(self, found: list[Experiment]) -> list[Experiment]:
        """Position decides, unless the shapes tell otherwise, or it is only that of a module's parameters."""
        agreeing = (other for other in self.in_other_orders() if other.agrees)
        if not found or (self._task.subject.is_module and not found[-1].agrees):
            return list(agreeing)
        if found[-1].convention.batch_axes:  # a vector in a batch of one can pass for a matrix
            return [other for other in agreeing if not other.convention.batch_axes]
        return []

    def in_other_orders(self) -> Iterator[Experiment]:
        return self._running(other_orders(self.binding), [], thorough=False)

    def left_out(self) -> Exception:
        missing = listed(symbol.name for symbol in self.binding.left_out)
        return unmatched(self._analysis, self._task.subject, f"nothing stands for {missing}")

    def _running(
        self, bindings: Iterable[Binding], failures: list[Exception], thorough: bool
    ) -> Iterator[Experiment]:
        """Up to the first that agrees."""
        for binding in bindings:
            found = []
            for guess in self._guesses(binding):
                try:
                    plan = plan_for(self._oracle, binding, self._values, guess, self._task.libraries[0])
                    found.append(
                        calling.running(self._task.subject, binding, plan, self._task.libraries, thorough)
                    )
                except (Raised, NoValue, Misfit) as failure:
                    failures.append(failure)
            if found:
                yield (best := min(found, key=lambda experiment: experiment.gap))
                if best.agrees:
                    return

    def _guesses(self, binding: Binding) -> Iterator[Values]:
        """For a constant that the code does not take: each number that is written in it, and each size."""
        written = [number for number in self._task.subject.numbers() if number not in (0, 1, -1)]
        sizes = [domains.equal_to(size.name) for size in self._analysis.program.sizes]

        def options(symbol: Symbol) -> list[Any]:
            if symbol.role in ("size", "index"):
                return [number for number in written if isinstance(number, int) and 0 < number < 1000]
            return [*written, *(sizes if is_a_count(symbol.name) else ())]

        names = [symbol.name for symbol in binding.left_out]
        for guess in islice(product(*map(options, binding.left_out)), _MAX_GUESSES):
            yield dict(zip(names, guess, strict=True))


def _is_hopeless(failure: Exception) -> bool:
    return isinstance(failure, Raised) and failure.is_hopeless
