"""Inputs that random numbers seldom are: large, or exactly on a boundary."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from translator.checking import diagnosing
from translator.checking.comparing import magnitude
from translator.checking.experiment import Experiment, Trial
from translator.checking.findings import Findings, Mismatch
from translator.checking.inputs import domains
from translator.checking.libraries import Array, Values
from translator.checking.plans import Sample
from translator.checking.programs import arguments_of, nodes_of, number_in
from translator.checking.slips import arithmetic, catalogue
from translator.checking.subjects.functions import Raised

_LARGE = (8, 30, 1000)
_NOTICEABLE = 1e-2
_TIES = 12


def _drawn_from(experiment: Experiment, *kinds: domains.Domain) -> list[str]:
    plan = experiment.plan
    return [name for name in plan.drawn if plan.domains[name] in kinds]


def check_large_inputs(experiment: Experiment, findings: Findings) -> Mismatch | None:
    """Rounding differs too much there to call a difference a mismatch, unless a slip accounts for it."""
    if not (differing := _on_large_inputs(experiment, findings)):
        return None
    search = diagnosing.search_in(experiment, differing[0], experiment.trials)
    if slip := search.plain():
        return diagnosing.named(experiment, search, slip)
    largest = max(np.abs(differing[0].sample.values[name]).max() for name in experiment.plan.drawn)
    findings.warnings.append(f"it differs on inputs as large as {largest:.0f}: it clips, or loses precision")
    return None


def _on_large_inputs(experiment: Experiment, findings: Findings) -> list[Trial]:
    """Warn where the code breaks down and our own does not. The trials in which it is finite but differs."""
    plan, first = experiment.plan, experiment.plan.samples[0]
    names = _drawn_from(experiment, domains.REAL, domains.POSITIVE)
    names = [name for name in names if name in plan.oracle.data] or names
    differing: list[Trial] = []
    for seed, scale in enumerate(sorted(_LARGE * (1 if _has_many(first) else 3)) if names else ()):
        values = plan.draw(first.sizes, 200 + seed)
        sample = plan.sample_of(values | {name: scale * values[name] for name in names}, first.sizes)
        if not sample or not _fits(sample, experiment.precision):
            continue
        try:
            trial = experiment.trial(sample)
            failure = "is not finite" if _is_broken(trial) else ""
        except Raised as raised:
            failure = f"raises ({raised})"
        if failure:
            where = f"on inputs of about {scale}, where the formula's own code stays finite"
            findings.warnings.append(f"overflow: its result {failure} {where}")
            return differing
        differing += [trial] if trial.gap > max(_NOTICEABLE, experiment.tolerance.close) else []
    return differing


def _has_many(sample: Sample) -> bool:
    return sum(np.size(value) for value in sample.values.values()) > 1000


def _fits(sample: Sample, dtype: str) -> bool:
    largest = np.finfo(dtype if dtype != "bfloat16" else "float32").max
    return all(np.abs(result[np.isfinite(result)]).max() < largest for result in sample.results.values())


def _is_broken(trial: Trial) -> bool:
    ours = trial.sample.results
    return any(
        np.isfinite(theirs).sum() < np.isfinite(ours[name]).sum() for name, theirs in trial.theirs.items()
    )


def check_boundaries(experiment: Experiment) -> Mismatch | None:
    """Where `<` and `<=` part. Ties may be broken in other ways too, so only that slip counts."""
    trials = []
    for sample in _ties(experiment):
        with suppress(Raised):
            trials.append(experiment.trial(sample))
    if not (differing := [trial for trial in trials if trial.gap > _NOTICEABLE]):
        return None
    search = diagnosing.search_in(experiment, differing[0], [*differing, *experiment.trials])
    slip = search.among(catalogue.slips_by(arithmetic.boundaries, experiment.oracle.program))
    return diagnosing.named(experiment, search, slip) if slip else None


def _ties(experiment: Experiment) -> Iterator[Sample]:
    plan, sizes = experiment.plan, experiment.plan.samples[0].sizes
    sides = [
        side for node in nodes_of(plan.oracle.program) for side in arguments_of(node, "lt", "le", "gt", "ge")
    ]
    names = _drawn_from(experiment, domains.REAL)
    if not sides or not names or _has_many(plan.samples[0]):
        return
    written = [number for number in map(number_in, sides) if number is not None]
    for seed in range(300, 300 + _TIES):
        values: Values = plan.draw(sizes, seed)
        constants: list[Array] = [values[name] for name in _drawn_from(experiment, domains.UNIT)]
        marks = [*written, *(float(value) for value in constants if not value.ndim)] or [0.0, 1.0]
        rng = np.random.default_rng(seed)
        ties = {
            name: np.asarray(rng.choice([*marks, *np.negative(marks)], values[name].shape), float)
            for name in names
        }
        if sample := plan.sample_of(values | ties, sizes):
            # The usual scales allow for what a nudge of the inputs does, which on a tie is the whole jump.
            yield replace(sample, scales={name: magnitude(part) for name, part in sample.results.items()})
