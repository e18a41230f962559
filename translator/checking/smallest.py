"""The smallest input that shows a difference: short axes, and then round numbers."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from translator.checking.experiment import Experiment, Trial
from translator.checking.libraries import is_array
from translator.checking.plans import Sample
from translator.checking.subjects.functions import Raised
from translator.checking.wording import numbers

_SEEDS = 6
_MAX_SHOWN = 12


def smallest(experiment: Experiment, trial: Trial, shows: Callable[[Trial], bool]) -> Trial:
    """`shows` tells whether a trial still shows the same difference."""
    plan = experiment.plan

    def tried(sample: Sample | None) -> Trial | None:
        with suppress(Raised):
            if sample and shows(other := experiment.trial(sample)):
                return other
        return None

    # An axis of length 1 would bring differences of its own.
    free = plan.sizer.free
    for names in [free, *([name] for name in free)]:
        sizes = plan.sizer.completed(trial.sample.sizes | dict.fromkeys(names, 2))
        if sizes and sizes != trial.sample.sizes:
            trials = (tried(plan.sample(sizes, seed, 2)) for seed in range(_SEEDS))
            trial = next(filter(None, trials), trial)

    for name in plan.drawn[:_MAX_SHOWN]:
        values, sizes = trial.sample.values, trial.sample.sizes
        if values[name].dtype.kind == "f":
            rounded = (np.asarray(values[name].round(digits)) for digits in range(4))
            allowed = (value for value in rounded if plan.domains[name].contains(value))
            trials = (tried(plan.sample_of(values | {name: value}, sizes)) for value in allowed)
            trial = next(filter(None, trials), trial)
    return trial


def example(trial: Trial) -> dict[str, str]:
    name = trial.worst
    theirs, ours = trial.theirs[name], trial.sample.results[name]
    digits = 4 if trial.gap > 1e-3 else 9
    inputs = [
        f"{symbol} = {numbers(value) if is_array(value) else 'a stand-in'}"
        for symbol, value in trial.sample.values.items()
        if is_array(value) or callable(value)
    ]
    label = f"{name} = " if len(trial.sample.results) > 1 else ""
    return {
        "input": ", ".join(inputs[:_MAX_SHOWN]) + (", …" if inputs[_MAX_SHOWN:] else ""),
        "code": label + numbers(theirs, digits),
        "formula": label + numbers(ours, digits),
    }
