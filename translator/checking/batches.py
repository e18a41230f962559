"""A batch against its samples, one by one."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

import numpy as np

from translator.checking import calling, comparing
from translator.checking.experiment import Experiment
from translator.checking.findings import Findings, Mismatch
from translator.checking.libraries import Array, Values
from translator.checking.oracle import Results
from translator.checking.plans import Sample
from translator.checking.subjects.functions import Raised
from translator.checking.wording import listed, numbers, shapes_of

_LONGEST_COINCIDENCE = 16
_NOTICEABLE = 1e-3


@dataclass(frozen=True)
class Batch:
    values: Values
    batched: tuple[str, ...]
    leading: tuple[int, ...]
    ours: Results
    scales: Results
    theirs: Results

    def gap(self, name: str) -> float:
        return comparing.gap(self.theirs[name], self.ours[name], self.scales[name])

    def is_folded(self, name: str, word: str, tolerance: float) -> bool:
        """Whether the code gives the "mean" or the "sum" of the samples' results."""
        axes = tuple(range(len(self.leading)))
        ours, scale = (np.asarray(getattr(part[name], word)(axes)) for part in (self.ours, self.scales))
        return comparing.gap(self.theirs[name], ours, scale) <= tolerance

    def wrong(self, tolerance: float) -> list[str]:
        """The outputs that are neither right for each sample, nor a loss that is averaged over the batch."""
        return [
            name
            for name, theirs in self.theirs.items()
            if self.gap(name) > tolerance
            and not (theirs.size == 1 and self.is_folded(name, "mean", tolerance))
        ]


def check_batch(experiment: Experiment, tolerance: float, findings: Findings) -> Mismatch | None:
    convention = experiment.convention
    if not (ways := calling.on_batches(experiment)):
        return None
    batched = convention.batched or ways[0].batched
    lengths = _lengths(experiment)
    unused = (length for length in count(2) if length not in lengths)
    leading = tuple(next(unused) for _ in range(max(convention.batch_axes, 1)))
    try:
        batch = _batch(experiment, batched, leading)
    except Raised as failure:
        findings.notes.append(f"it raises on a batch, and was checked on lone samples ({failure})")
        _warn_of_coincidences(experiment, batched, tolerance, findings)
        return None
    if batch is None:
        return None
    if wrong := batch.wrong(tolerance):
        return _mismatch(batch, wrong[0], tolerance)
    if any(batch.gap(name) > tolerance for name in batch.theirs):
        findings.warnings.append("on a batch it returns the mean of the samples' results, not one for each")
    findings.compared.append("a batch")
    return None


def mixes_samples(experiment: Experiment) -> bool:
    """Whether code that takes only batches gives a sample other results among others than alone."""
    convention = experiment.convention
    with suppress(Raised):
        if convention.batch_axes and (
            batch := _batch(experiment, convention.batched, (3,) * convention.batch_axes)
        ):
            first = (0,) * convention.batch_axes
            sample = batch.values | {name: np.asarray(batch.values[name][first]) for name in batch.batched}
            alone = experiment.theirs(sample, experiment.plan.samples[0].sizes)
            among = {
                name: part[first]
                for name, part in batch.theirs.items()
                if part.shape[: len(first)] == batch.leading
            }
            return any(comparing.gap(alone[name], part) > _NOTICEABLE for name, part in among.items())
    return False


def _lengths(experiment: Experiment) -> set[int]:
    first = experiment.plan.samples[0]
    arrays = [*first.values.values(), *first.results.values()]
    return {length for array in arrays for length in getattr(array, "shape", ())}


def _batch(experiment: Experiment, batched: tuple[str, ...], leading: tuple[int, ...]) -> Batch | None:
    """None if the formula is too seldom finite, or if our own code is no guide to this batch."""
    plan = experiment.plan
    first = next(sample for sample in reversed(plan.samples) if sample.sizes == plan.samples[0].sizes)
    shared = {name: value for name, value in first.values.items() if name not in batched}
    samples: list[Sample] = []
    for seed in range(100, 100 + math.prod(leading)):
        if not (sample := plan.sample(first.sizes, seed, kept=shared)):
            return None
        samples.append(sample)

    def stacked(parts: list[Values], names: list[str]) -> dict[str, Array]:
        arrays = {name: np.stack([part[name] for part in parts]) for name in names}
        return {name: array.reshape(leading + array.shape[1:]) for name, array in arrays.items()}

    values = first.values | stacked([sample.values for sample in samples], list(batched))
    if not _is_batched_by_us(experiment, values, stacked([s.results for s in samples], list(first.results))):
        return None
    theirs = experiment.theirs(values, first.sizes, is_batch=True)
    ours = stacked([sample.results for sample in samples], list(theirs))
    scales = stacked([sample.scales for sample in samples], list(theirs))
    # A result that reads no data is the same for every sample, and need not be repeated.
    for name, result in theirs.items():
        if comparing.same_shape(result, first.results[name]) and (ours[name] == first.results[name]).all():
            theirs[name] = np.broadcast_to(result.reshape(first.results[name].shape), ours[name].shape)
    return Batch(values, batched, leading, ours, scales, theirs)


def _is_batched_by_us(experiment: Experiment, values: Values, expected: Results) -> bool:
    """What only a supplied function sees has no known rank, so a stand-in may take a batch for a vector."""
    if not any(callable(value) for value in values.values()):
        return True
    with suppress(ValueError, IndexError):
        found = experiment.oracle.results(values)
        return all(np.allclose(found[name], part, equal_nan=True) for name, part in expected.items())
    return False


def _warn_of_coincidences(
    experiment: Experiment, batched: tuple[str, ...], tolerance: float, findings: Findings
) -> None:
    """`x - x.mean(-1)` raises on most batches, but not on one that is as long as x."""
    for length in sorted(length for length in _lengths(experiment) if 1 < length <= _LONGEST_COINCIDENCE):
        with suppress(Raised):
            batch = _batch(experiment, batched, (length,) * max(experiment.convention.batch_axes, 1))
            if batch and batch.wrong(tolerance):
                shapes = shapes_of({name: batch.values[name] for name in batched})
                findings.warnings.append(
                    f"a batch that happens to be as long as another axis does not raise, "
                    f"and gives wrong numbers: {shapes}"
                )
                return


def _mismatch(batch: Batch, name: str, tolerance: float) -> Mismatch:
    theirs, ours = batch.theirs[name], batch.ours[name]
    where = f"a batch, {shapes_of({name: batch.values[name] for name in batch.batched})}"
    if comparing.same_shape(theirs, ours):
        extent = f", by up to {comparing.largest_difference(theirs, ours):.2g} on {where}"
        cause = "mixes the samples of a batch: a reduction, a norm or a transpose takes in the batch axis"
    else:
        extent = f" on {where}: it returns shape {theirs.shape}, not {ours.shape}"
        folds = [word for word in ("sum", "mean") if batch.is_folded(name, word, tolerance)]
        cause = "does not keep the batch axis apart from the others"
        if folds:
            cause = f"returns the {folds[0]} over the batch axis as well"
    inputs = listed(f"{name} = {numbers(batch.values[name])}" for name in batch.batched)
    example = {"input": inputs, "code": numbers(theirs), "formula": numbers(ours)}
    advice = f"If it is never given a batch, give {listed(batch.batched)} the role parameter."
    return Mismatch(extent, f"It matches on one sample, but {cause}. {advice}", example)
