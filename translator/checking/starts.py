"""A start that both the formula and the code let the caller leave out, as the h_0 of a recurrence."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from translator.checking import diagnosing
from translator.checking.experiment import Experiment
from translator.checking.findings import Mismatch
from translator.checking.plans import NoValue
from translator.checking.subjects.functions import Raised
from translator.checking.wording import listed


def check_starts(experiment: Experiment, tolerance: float) -> Mismatch | None:
    """Every call so far has given the start, so the code's own default has not been seen."""
    inputs, plan = experiment.oracle.inputs, experiment.plan
    optional = [name for name in plan.drawn if inputs[name].default is not None]
    links = experiment.binding.links
    dropped = [x for x in links if x.symbol.name in optional and x.is_argument and not x.slot.is_required]
    if not dropped:
        return None
    names = tuple(link.symbol.name for link in dropped)
    without = replace(
        experiment,
        binding=replace(experiment.binding, links=tuple(link for link in links if link not in dropped)),
        plan=replace(plan, defaulted=plan.defaulted + names),
    )
    with suppress(Raised, NoValue):
        if without.gap > tolerance:
            starts = listed(f"{name} = {inputs[name].default:g}" for name in names)
            diagnosis = f"It matches if {listed(names)} is given. Otherwise the formula starts from {starts}."
            return diagnosing.mismatch(without, without.failing(tolerance), diagnosis)
    return None
