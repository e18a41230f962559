"""Why the code's values differ from the formula's."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from translator.checking import calling, comparing
from translator.checking.experiment import Experiment, Trial
from translator.checking.findings import Mismatch
from translator.checking.plans import NoValue
from translator.checking.setting_up import Setup
from translator.checking.slips.search import Search
from translator.checking.slips.slip import Slip
from translator.checking.smallest import example, smallest
from translator.checking.subjects.functions import Raised
from translator.checking.wording import listed, shapes_of


def search_in(experiment: Experiment, lead: Trial, trials: list[Trial]) -> Search:
    # A slip must account for nearly all of the difference, however small that is.
    exact, close = experiment.tolerance
    return Search(experiment.oracle.program, lead, trials, max(exact, min(close, lead.gap / 1000)))


def mismatch(
    experiment: Experiment, lead: Trial, diagnosis: str, explains: Callable[[Trial], bool] = lambda _: True
) -> Mismatch:
    name = lead.worst
    theirs, ours = lead.theirs[name], lead.sample.results[name]
    where = shapes_of(lead.sample.values)
    if not comparing.same_shape(theirs, ours):
        extent = f" on {where}: it returns shape {theirs.shape}, not {ours.shape}"
    elif np.isinf(lead.gap):
        extent = f" on {where}: it is not finite where the formula is"
    else:
        extent = f", by up to {comparing.largest_difference(theirs, ours):.2g} on {where}"

    def shows(trial: Trial) -> bool:
        is_as_clear = trial.gap >= min(lead.gap / 2, 0.02) and np.isinf(trial.gap) == np.isinf(lead.gap)
        return bool(is_as_clear) and explains(trial)

    return Mismatch(extent, diagnosis, example(smallest(experiment, lead, shows)))


def named(experiment: Experiment, search: Search, slip: Slip, remark: str = "") -> Mismatch:
    slip = search.completed(slip, experiment.tolerance.exact)
    diagnosis = f"It matches if {slip.phrase}. {remark}".strip()
    return mismatch(experiment, search.lead, diagnosis, lambda trial: search.explains(slip, trial))


def is_random(experiment: Experiment) -> bool:
    for trial in experiment.trials[:4]:
        with suppress(Raised):
            again = experiment.trial(trial.sample).theirs
            if any(
                comparing.gap(again[name], first) > experiment.tolerance.close
                for name, first in trial.theirs.items()
            ):
                return True
    return False


def of_the_call(experiment: Experiment, setup: Setup) -> str:
    """A cause that lies in how the code is called, not in what it computes."""
    if other := next((other for other in setup.in_other_orders() if other.agrees), None):
        names = {link.symbol.name: link.slot.name for link in other.binding.links if link.is_guess}
        return f"It matches if its arguments are swapped. If that is meant, say so with names={names}."
    if spare := _spare_biases(experiment):
        return f"It matches if {listed(spare)} is 0: the formula has no such bias."
    on_batches = (replace(experiment, convention=way) for way in calling.on_batches(experiment))
    if not experiment.convention.batch_axes and (other := calling.first_agreeing(on_batches)):
        return (
            f"It matches only with a batch axis before {listed(other.convention.batched)}: on a lone sample "
            "it works along another axis. If it is meant for batches alone, give it one in `values`."
        )
    return ""


def _spare_biases(experiment: Experiment) -> list[str]:
    taken = [link.slot for link in experiment.binding.links]
    spare = [s.name for s in experiment.subject.slots if s.is_stored and s not in taken and "bias" in s.name]
    if spare and calling.first_agreeing(iter([replace(experiment, zeroed=tuple(spare))])):
        return spare
    return []


def in_one_result(experiment: Experiment) -> Mismatch | None:
    """A slip in one of several results, where the code works out a shared step twice."""
    close = experiment.tolerance.close
    wrong = _differing(experiment)
    if len(wrong) == len(experiment.pairs):
        return None
    trials = [
        Trial(trial.sample, {name: trial.theirs[name] for name in wrong}) for trial in experiment.trials
    ]
    search = search_in(experiment, next(trial for trial in trials if trial.gap > close), trials)
    if slip := search.plain():
        return mismatch(experiment, search.lead, f"It matches if, in {listed(wrong)} alone, {slip.phrase}.")
    return None


def _differing(experiment: Experiment) -> list[str]:
    close = experiment.tolerance.close
    return [name for name in experiment.pairs if any(trial.gaps[name] > close for trial in experiment.trials)]


def within_customs(experiment: Experiment) -> Mismatch | None:
    """A slip in code that also takes a narrower domain for granted."""
    gives_nan = any(np.isnan(part).any() for trial in experiment.trials for part in trial.theirs.values())
    for narrower in islice(calling.customs(experiment.plan, is_refused=gives_nan), 4):
        other = replace(experiment, plan=experiment.plan.narrowed(narrower))
        with suppress(Raised, NoValue):
            if other.agrees:
                continue
            search = search_in(other, other.failing(other.tolerance.exact), other.trials)
            if slip := search.plain() or search.constant():
                return named(other, search, slip)
    return None


def unexplained(experiment: Experiment) -> str:
    if calling.with_equal_sizes(experiment):
        return "It matches only if all sizes are equal: it takes one axis, or one size, for another."
    hint = f" The difference is in {listed(_differing(experiment))}." if len(experiment.pairs) > 1 else ""
    return f"No small change to the formula accounts for it.{hint}"
