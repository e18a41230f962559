"""The code's values against the formula's: whether a difference counts, and where its cause is looked for."""

from __future__ import annotations

import numpy as np

from translator.checking import calling, diagnosing
from translator.checking.batches import mixes_samples
from translator.checking.experiment import Experiment
from translator.checking.findings import Findings, Mismatch
from translator.checking.programs import nodes_of, number_in
from translator.checking.readings import Reading, Readings
from translator.checking.slips.slip import Slip

_RANDOM = (
    "It gives different results for one input, as dropout or sampling would: turn that off for the check."
)
_MIXES = "It mixes the samples of a batch: a reduction, a norm or a softmax runs over the batch axis."
_ROUNDING_IN_FLOAT32 = 1e-6
_TINY = 1e-3


def check_values(reading: Reading, others: Readings, findings: Findings) -> Mismatch | Experiment:
    """If they match, the experiment to go on with, which may have narrower domains."""
    experiment = reading.experiment
    if experiment.gap <= experiment.tolerance.exact:
        return experiment
    return _nearly_equal(experiment, findings) if experiment.agrees else _unequal(reading, others, findings)


def _nearly_equal(experiment: Experiment, findings: Findings) -> Mismatch | Experiment:
    """A difference this small is a slip only in what the formula itself has that is small: its ε."""
    search = diagnosing.search_in(
        experiment, experiment.failing(experiment.tolerance.exact), experiment.trials
    )
    if _has_tiny_constant(experiment) and (slip := search.plain() or search.tiny_constant(_TINY)):
        return diagnosing.named(experiment, search, slip)
    if (guard := search.guard()) and guard.is_guard:
        findings.warnings.append(_of_guard(guard))
        return experiment
    remarks = findings.notes if experiment.gap < _ROUNDING_IN_FLOAT32 else findings.warnings
    remarks.append(
        f"it matches only to {experiment.gap:.0e}, as with a rounded constant or a step in float32"
    )
    return experiment


def _unequal(reading: Reading, others: Readings, findings: Findings) -> Mismatch | Experiment:
    experiment = reading.experiment
    lead = experiment.failing(experiment.tolerance.close)
    if diagnosing.is_random(experiment):
        return diagnosing.mismatch(experiment, lead, _RANDOM)
    if mixes_samples(experiment):
        return diagnosing.mismatch(experiment, lead, _MIXES)

    # Code that matches where custom puts the inputs is right, unless one slip accounts for it everywhere.
    narrower = calling.within_customs(experiment)
    search = diagnosing.search_in(experiment, lead, experiment.trials + (narrower.trials if narrower else []))
    ambiguity = others.on_the_same_inputs(experiment, search)
    slip = search.plain()
    if narrower and not slip and not experiment.only_refuses:  # many a rare slip would give the same NaN
        slip = search.rarer()
    if narrower and not slip:
        return narrower
    if not slip and (cause := ambiguity or diagnosing.of_the_call(experiment, reading.setup)):
        return diagnosing.mismatch(experiment, lead, cause)

    slip = slip or search.other()
    if slip and slip.is_guard:
        findings.warnings.append(_of_guard(slip))
        return experiment
    if slip:
        return diagnosing.named(experiment, search, slip, ambiguity)
    if found := diagnosing.in_one_result(experiment) or diagnosing.within_customs(experiment):
        return found
    if experiment.binding.left_out:  # the difference may come from our guess at a constant
        raise reading.setup.left_out()
    cause = others.on_other_inputs(experiment) or diagnosing.unexplained(experiment)
    return diagnosing.mismatch(experiment, lead, cause)


def _of_guard(guard: Slip) -> str:
    return f"it has a guard that the formula lacks: {guard.phrase}"


def _has_tiny_constant(experiment: Experiment) -> bool:
    written = [number_in(node) for node in nodes_of(experiment.oracle.program)]
    scalars = [
        value for value in experiment.plan.fixed.values() if isinstance(value, np.ndarray) and not value.ndim
    ]
    return any(number and abs(number) < _TINY for number in [*written, *map(float, scalars)])
