"""The code's gradients against those of our own code in the same library."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from translator.checking import comparing
from translator.checking.experiment import Experiment
from translator.checking.findings import Findings, Mismatch
from translator.checking.libraries import TORCH, Array, Values, is_array
from translator.checking.oracle import Results, compiled
from translator.checking.plans import Sample
from translator.checking.programs import arguments_of, substituted
from translator.checking.slips import catalogue
from translator.checking.slips.slip import Change, Slip, apply, text
from translator.checking.subjects.functions import Raised
from translator.checking.wording import listed, numbers, shapes_of
from translator.ir.nodes import Const, Node, Program

_SAMPLES = 3
_MAX_SLIPS = 60
_SLACK = 100  # a derivative magnifies what small differences the values have


def check_gradients(experiment: Experiment, tolerance: float, findings: Findings) -> Mismatch | None:
    library, plan = experiment.convention.library, experiment.plan
    if not library.has_gradients:
        return None
    samples = [sample for sample in plan.samples if sample.sizes == plan.samples[0].sizes]
    # The last are drawn, where the first may be a module's own ones and zeros. JAX is slow to trace.
    samples = samples[-_SAMPLES:] if library is TORCH else samples[-1:]
    ours = compiled(experiment.oracle.program, library)
    limit = min(_SLACK * tolerance, max(tolerance, 1e-3))
    for sample in samples:
        probe = _Probe(experiment, sample)
        if not probe.names:
            return None
        try:
            theirs = probe.theirs()
            expected = probe.of_formula(ours, list(theirs) or probe.names)
        except Exception as failure:
            reason = failure if isinstance(failure, Raised) else Raised(failure)
            findings.notes.append(f"its gradients were not compared ({reason})")
            return None
        if not theirs and any(part.any() for part in expected.values()):
            findings.warnings.append("its result is cut off from its inputs, so it has no gradients")
            return None
        if wrong := probe.differing(theirs, expected, limit):
            return _mismatch(probe, theirs, expected, wrong, limit)
    findings.compared.append("gradients")
    return None


class _Probe:
    """Gradients of one weighted sum of the results, on one sample."""

    def __init__(self, experiment: Experiment, sample: Sample) -> None:
        self.experiment, self.sample = experiment, sample
        self._library, self._dtype = experiment.convention.library, experiment.convention.dtype
        rng = np.random.default_rng(0)
        self._weights = {name: rng.uniform(0.5, 1.5, sample.results[name].shape) for name in experiment.pairs}
        self._finite = {name: np.isfinite(sample.results[name]) for name in experiment.pairs}
        with self._library.session(self._dtype):
            converted = experiment.converted(sample.values)
        plan = experiment.plan
        self.names = [
            link.symbol.name
            for link in experiment.binding.links
            if (link.is_argument or link.is_parameter)
            and is_array(converted.get(link.symbol.name))
            and "float" in str(getattr(converted.get(link.symbol.name), "dtype", ""))
            and not plan.domains[link.symbol.name].is_whole
        ]

    def theirs(self) -> Results:
        """Some functions refuse to be differentiated by a target or a weight, which are then left out."""
        experiment = self.experiment

        def results(values: Values) -> Values:
            return experiment.picked(experiment.call(values, self.sample.sizes))

        try:
            return self._gradients(results, self.names)
        except Exception:
            found: Results = {}
            for name in self.names:
                with suppress(Exception):
                    found |= self._gradients(results, [name])
            if not found:
                raise
            return found

    def of_formula(self, function: Callable[[Values], Values], names: list[str]) -> Results:
        found = self._gradients(function, names, is_ours=True)
        return found or {name: np.zeros(np.shape(self.sample.values[name])) for name in names}

    def _gradients(
        self, results: Callable[[Values], Values], names: list[str], is_ours: bool = False
    ) -> Results:
        with self._library.session(self._dtype):
            constant = self.experiment.converted(self.sample.values, is_ours=is_ours)

            def total(varied: Values) -> Any:
                found = results(constant | varied)
                return sum(self._weighted(name, found[name]) for name in self._weights)

            varied = {name: np.asarray(self.sample.values[name], self._dtype) for name in names}
            return self._library.gradients(total, varied, may_compile=is_ours)

    def _weighted(self, name: str, result: Any) -> Any:
        if not hasattr(result, "reshape"):
            return 0.0
        weights = self._library.array(np.asarray(self._weights[name] * self._finite[name], self._dtype))
        return (result.reshape(weights.shape) * weights).sum()

    def differing(self, theirs: Results, ours: Results, limit: float) -> list[str]:
        domains = self.experiment.plan.domains
        largest = max(
            (np.abs(np.nan_to_num(part, posinf=0, neginf=0)).max() for part in ours.values()), default=0
        )

        def gap(name: str) -> float:
            # Off a simplex, or off the symmetric matrices, two right functions need not agree.
            first, second = (domains[name].tangent(np.asarray(part[name], float)) for part in (theirs, ours))
            return comparing.gap(first, second, comparing.magnitude(second) + largest / 10)

        return [name for name in theirs if gap(name) > limit]


def _stop_gradients(node: Node) -> Iterator[Change]:
    if stopped := arguments_of(node, "stop_gradient"):
        yield Change(f"the stop-gradient on {text(stopped[0])} is missing", stopped[0])


def _extra_stops(node: Node) -> Iterator[Change]:
    if not isinstance(node, Const):
        yield Change(f"the gradient is stopped at {text(node)}, as by detach", apply("stop_gradient", node))


def _slips(program: Program) -> Iterator[Slip]:
    yield from catalogue.slips_by(_stop_gradients, program)
    stops = {node: change.node for node in catalogue.sites(program) for change in _stop_gradients(node)}
    if len(stops) > 1:
        yield Slip("every stop-gradient is missing", substituted(program, stops))
    yield from catalogue.slips_by(_extra_stops, program, catalogue.real_sites(program))
    if stops:
        free = substituted(program, stops)
        for slip in catalogue.slips_by(_extra_stops, free, catalogue.real_sites(free)):
            yield replace(slip, phrase=f"the stop-gradient is misplaced: {slip.phrase}")


def _mismatch(probe: _Probe, theirs: Results, ours: Results, wrong: list[str], limit: float) -> Mismatch:
    name, values = wrong[0], probe.sample.values
    diagnosis = (
        f"Its values match, but not its gradient for {listed(wrong)}{_cause(probe, theirs, wrong, limit)}."
    )
    inputs = f"{name} = {numbers(values[name])}"
    example = {"input": inputs, "code": numbers(theirs[name]), "formula": numbers(ours[name])}
    return Mismatch(f" in its gradients, on {shapes_of(values)}", diagnosis, example)


def _cause(probe: _Probe, theirs: Results, wrong: list[str], limit: float) -> str:
    gradients: list[Array] = [theirs[name] for name in wrong]
    if not all(np.isfinite(gradient).all() for gradient in gradients):
        return ", which is not finite. A branch of `where` that is not taken can do that"
    library = probe.experiment.convention.library
    for slip in islice(_slips(probe.experiment.oracle.program), _MAX_SLIPS):
        with suppress(Exception):  # many a change makes no sense
            changed = probe.of_formula(compiled(slip.program, library, as_written=True), list(theirs))
            if not probe.differing(theirs, changed, limit):
                return f". It matches if {slip.phrase}"
    return "" if any(gradient.any() for gradient in gradients) else ", which is 0, as after a detach"
