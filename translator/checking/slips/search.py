"""The search for a slip. One is named only if it gives the code's numbers on every trial."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

import numpy as np

from translator.checking.comparing import magnitude, same_shape
from translator.checking.experiment import Trial
from translator.checking.inputs.sizes import Sizes, value_of
from translator.checking.libraries import NUMPY, Array, Values, widened
from translator.checking.oracle import compiled
from translator.checking.plans import nudged
from translator.checking.programs import nodes_of
from translator.checking.slips import catalogue, fitting
from translator.checking.slips.fitting import Family
from translator.checking.slips.slip import Slip
from translator.ir.blocks import While
from translator.ir.interpreter import interpret
from translator.ir.nodes import Axis, Call, Const, Kernel, Program
from translator.ir.steps import all_steps
from translator.ir.walk import children

# The work of one search, in nodes evaluated: a count, so that every machine gives the same answer.
_BUDGET = 60_000
_POINTS_PER_NODE = 1500  # that take as long as a node's own overhead
_ELEMENTS_PER_NODE = 20_000  # the same, in generated code
_COMPILING = 150
_BEAM = 3
_LAST_DIGITS = 1e-14


class Search:
    """`lead` shows the difference, and is tried first. A slip must match to within `tolerance`."""

    def __init__(self, program: Program, lead: Trial, trials: list[Trial], tolerance: float) -> None:
        self._program, self.lead, self._tolerance = program, lead, tolerance
        self._others = [trial for trial in trials if trial is not lead]
        nodes = len(nodes_of(program))
        literal = _work(program, lead.sample.sizes)
        elements = sum(np.size(value) for value in lead.sample.values.values())
        generated = _COMPILING + elements // _ELEMENTS_PER_NODE
        self._is_large = literal > generated + 10 * nodes
        self._evaluations = _BUDGET // (generated if self._is_large else literal + 4)
        # A loop that has been changed might never end.
        may_not_end = any(isinstance(step, While) for step in all_steps(program.statements))
        if may_not_end or not _tells_anything(trials):
            self._evaluations = 0
        self._tried: list[tuple[float, Slip]] = []

    def plain(self) -> Slip | None:
        return self.among(catalogue.plain(self._program, self.lead.sample.values))

    def guard(self) -> Slip | None:
        return self.among(self._fitted(fitting.guards(self._program)))

    def constant(self) -> Slip | None:
        return self.among(self._fitted(fitting.constants(self._program, self.lead.sample)))

    def tiny_constant(self, limit: float) -> Slip | None:
        families = fitting.constants(self._program, self.lead.sample)
        return self.among(self._fitted(family for family in families if 0 < abs(family.start) < limit))

    def rarer(self) -> Slip | None:
        program, values = self._program, self.lead.sample.values
        return (
            self.among(self._pairs(list(catalogue.classic(program, values)), catalogue.classic))
            or self.among(self._fitted(fitting.factors_and_terms(program)))
            or self.among(catalogue.rare(program, values))
        )

    def other(self) -> Slip | None:
        """All that is left after `plain`."""
        return (
            self.constant()
            or self.guard()
            or self.rarer()
            or self.among(self._pairs(self._nearest(), catalogue.plain))
        )

    def among(self, slips: Iterable[Slip]) -> Slip | None:
        # That the slips cannot even be listed is no reason to lose the verdict.
        with suppress(Exception):
            for slip in slips:
                if self._evaluations <= 0:
                    break
                residual = self._residual(slip, self.lead)
                if self._is_zero(residual) and self._holds_elsewhere(slip):
                    return slip
                if residual is not None:
                    self._tried.append((float(np.linalg.norm(residual)), slip))
        return None

    def explains(self, slip: Slip, trial: Trial) -> bool:
        residual = self._residual(slip, trial)
        if residual is None or self._is_zero(residual):
            return residual is not None
        # A slip may leave a matrix singular, and then rounding decides the result.
        moved = self._residual(slip, trial, nudged(trial.sample.values, _LAST_DIGITS))
        return moved is not None and np.abs(residual).max() <= 10 * np.abs(moved - residual).max()

    def fits(self, slip: Slip) -> bool:
        return self.explains(slip, self.lead) and self._holds_elsewhere(slip)

    def completed(self, slip: Slip, exact: float) -> Slip:
        """With a second slip, if that accounts for what little the first leaves, as with a small ε."""
        left = self._residual(slip, self.lead)
        if left is None or np.abs(left).max() <= exact:
            return slip
        tolerance, self._tolerance = self._tolerance, max(exact, np.abs(left).max() / 100)
        both = self.among(self._pairs([slip], catalogue.classic))
        self._tolerance = tolerance
        return both or slip

    def _holds_elsewhere(self, slip: Slip) -> bool:
        return all(self.explains(slip, trial) for trial in self._others)

    def _is_zero(self, residual: Array | None) -> bool:
        return residual is not None and bool(np.abs(residual).max(initial=0) <= self._tolerance)

    def _nearest(self) -> list[Slip]:
        """The slips that come nearest, each with other numbers."""
        by_distance = {round(distance, 9): slip for distance, slip in reversed(self._tried)}
        return [by_distance[distance] for distance in sorted(by_distance)[:_BEAM]]

    def _pairs(self, firsts: list[Slip], seconds: catalogue.Catalogue) -> Iterator[Slip]:
        values = self.lead.sample.values
        return chain.from_iterable(
            (second.after(first) for second in seconds(first.program, values)) for first in firsts
        )

    def _fitted(self, families: Iterable[Family]) -> Iterator[Slip]:
        for family in families:
            if self._evaluations <= 0:
                return

            def residual(number: float, family: Family = family) -> Array | None:
                return self._residual(family.slip(Const(number)), self.lead)

            if (number := fitting.solved(family.start, residual, self._tolerance)) is not None:
                if abs(number) < self._tolerance * abs(family.start):  # what is left of solving for 0
                    yield family.slip(Const(0))
                yield from map(family.slip, fitting.spellings(number, self._program, self.lead.sample))

    def _residual(self, slip: Slip, trial: Trial, values: Values | None = None) -> Array | None:
        """What is left between the changed formula and the code. None if they cannot be compared."""
        self._evaluations -= 1
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                results = self._results(slip.program, slip.before(values or trial.sample.values))
                parts = [_difference(slip, widened(results[name]), trial, name) for name in trial.theirs]
        except Exception:  # many a change makes no sense
            return None
        residual = np.concatenate(parts)
        return residual if np.isfinite(residual).all() else None

    def _results(self, program: Program, values: Values) -> Values:
        if self._is_large:
            return compiled(program, NUMPY, as_written=True)(values)
        return interpret(program, values)


def _difference(slip: Slip, ours: Array, trial: Trial, name: str) -> Array:
    theirs, scale = trial.theirs[name], trial.sample.scales[name]
    if slip.reshaped and trial.gaps[name] > 1e-9:
        ours, theirs = slip.reshaped(ours, theirs)
    if not same_shape(ours, theirs):
        return np.array([math.inf])
    is_comparable = same_shape(scale, theirs)
    ours, theirs = ours.ravel(), theirs.ravel()
    both_undefined = ~np.isfinite(ours) & ~np.isfinite(theirs)
    return np.where(
        both_undefined, 0, (ours - theirs) / (magnitude(theirs) + (scale.ravel() if is_comparable else 0))
    )


def _tells_anything(trials: list[Trial]) -> bool:
    """Code that gives only NaN, or only 0, would be matched by any slip that breaks the formula."""
    results = [result for trial in trials for result in trial.theirs.values()]
    return any((np.isfinite(result) & (np.abs(result) > 1e-12)).any() for result in results)


def _work(program: Program, sizes: Sizes) -> int:
    """Of one run of the interpreter, which calls a kernel or a function anew for each point."""

    def points(axes: Iterable[Axis]) -> int:
        return math.prod(value_of(axis.size, sizes) for axis in axes if axis.size is not None)

    total = 0
    for node in nodes_of(program):
        total += (
            1 + points({axis for part in (node, *children(node)) for axis in part.free}) // _POINTS_PER_NODE
        )
        if isinstance(node, Kernel | Call):
            total += 2 * points(axis for axis in node.free if axis not in node.result)
    return total
