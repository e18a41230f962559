"""What a result says of how the code was called, and of what the check could not cover."""

from __future__ import annotations

from collections.abc import Iterator

from translator.checking.experiment import Experiment
from translator.checking.findings import Findings
from translator.checking.subjects.functions import Place
from translator.checking.wording import listed, numbers


def add(experiment: Experiment, findings: Findings, matches: bool) -> None:
    findings.warnings += _warnings(experiment, matches)
    findings.notes[:0] = filter(None, _notes(experiment))


def _warnings(experiment: Experiment, matches: bool) -> Iterator[str]:
    plan = experiment.plan
    if experiment.changed:
        yield f"it changes its input {listed(sorted(experiment.changed))} in place"
    for name in (symbol.name for symbol in experiment.binding.left_out if symbol.name in plan.fixed):
        yield f"it takes no {name}, which was taken to be {numbers(plan.fixed[name])}"
    narrowed = [
        f"{name} is {domain.words}" for name, domain in plan.domains.items() if domain != plan.usual[name]
    ]
    if narrowed:
        yield f"it {'matches' if matches else 'was compared'} only where {listed(narrowed)}"
    if plan.has_bound_sizes or len(experiment.trials) < len(plan.samples):
        sizes = listed(f"{name} = {length}" for name, length in plan.size_sets[0].items())
        yield f"it raises on some sizes that the formula allows, and was checked with {sizes}"
    if unchecked := [name for name in plan.samples[0].results if name not in experiment.pairs]:
        yield f"it does not return {listed(unchecked)}, which was not checked"


def _notes(experiment: Experiment) -> Iterator[str]:
    convention, binding = experiment.convention, experiment.binding
    yield f"called with {convention.library.title} in {convention.dtype}; {binding.describe()}".removesuffix(
        "; "
    )
    for name in (symbol.name for symbol in binding.left_out if symbol.name not in experiment.plan.fixed):
        yield f"it takes no {name}, which was taken to be {experiment.plan.domains[name].words}"
    if binding.table:
        yield f"it returns a table, and was compared row by row, for each {binding.table.position.name}"
    for name in binding.defaulted:
        yield f"it takes no {name}, which was left at {experiment.oracle.inputs[name].default:g}"
    if experiment.precision != convention.dtype:
        yield f"it returns {experiment.precision}, and was compared to that precision"
    if convention.batch_axes and not experiment.plan.rows:
        axes = "a batch axis" if convention.batch_axes == 1 else f"{convention.batch_axes} batch axes"
        yield f"it does not take a lone sample, and was given {axes} on {listed(convention.batched)}"
    if experiment.subject.is_module:
        mode = "training mode, without dropout" if convention.training else "evaluation mode"
        yield f"a copy ran in {mode}" + (
            ", with its own parameters and random ones" if experiment.plan.held else ""
        )
    attributes = [link.symbol.name for link in binding.links if link.slot.place is Place.ATTRIBUTE]
    for name in attributes:
        if not callable(value := experiment.plan.fixed[name]):
            yield f"{name} is {numbers(value)}"
    parts = experiment.first_parts
    if len(parts) > 1 and not experiment.is_one_list:
        pairs = (f"{parts[place].name} is {name}" for name, place in experiment.pairs.items())
        rest = ", and the rest were not checked" if len(parts) > len(experiment.pairs) else ""
        yield f"of its results, {', '.join(pairs)}{rest}"
