"""Finding a way to call the code: its library and precision, a batch or none, and what it assumes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, product

from translator.checking.experiment import Convention, Experiment, Scalars
from translator.checking.inputs import letters
from translator.checking.inputs.customs import counts_together, customary
from translator.checking.inputs.domains import Domain
from translator.checking.inputs.sizes import Sizes
from translator.checking.libraries import JAX, NUMPY, Library, library_of
from translator.checking.plans import NoValue, Plan
from translator.checking.subjects.functions import Function, Raised
from translator.checking.subjects.matching import Binding

_MAX_CUSTOMS = 32
_EQUAL_LENGTHS = (4, 3, 2)
_MAX_LENGTH = 1024
_VECTOR_LENGTH = 5


def running(
    subject: Function, binding: Binding, plan: Plan, libraries: tuple[Library, ...], thorough: bool
) -> Experiment:
    """The first experiment in which the code does not raise. `thorough` tries narrower plans in its place."""
    if not thorough:
        return _first_running(subject, binding, plan, libraries)
    found = []
    for other in chain(_narrower(plan, is_refused=True), _on_vectors(plan), _with_equal_sizes(plan, subject)):
        with suppress(Raised, NoValue):
            found.append(_widened(_first_running(subject, binding, other, libraries), plan))
            if found[-1].agrees or other.has_bound_sizes:
                break
    if not found:
        raise NoValue
    return found[-1] if found[-1].agrees else found[0]


def _first_running(
    subject: Function, binding: Binding, plan: Plan, libraries: tuple[Library, ...]
) -> Experiment:
    failures = []
    for convention in _conventions(subject, binding, plan, libraries):
        experiment = Experiment(subject, binding, plan, convention)
        try:
            if not _is_jax_after_all(experiment, libraries) and experiment.trials:
                return _best_of_its_kind(experiment)
        except Raised as failure:
            if failure.is_hopeless:
                raise
            failures.append(failure)
    # It is in the library that it was written for that the code gets furthest.
    raise max(failures, key=lambda failure: failure.progress)


def _is_jax_after_all(experiment: Experiment, libraries: tuple[Library, ...]) -> bool:
    """JAX takes NumPy's arrays, but then has no gradients to show, and works in float32."""
    if experiment.convention.library is not NUMPY or JAX not in libraries:
        return False
    return any(library_of(part.value) is JAX for part in experiment.first_parts)


def _conventions(
    subject: Function, binding: Binding, plan: Plan, libraries: tuple[Library, ...]
) -> Iterator[Convention]:
    """The plainest first."""
    passed = [x.symbol for x in binding.links if not x.slot.is_stored and x.symbol.name in plan.drawn]
    has_scalars = any(not plan.oracle.inputs[symbol.name].shape for symbol in passed)
    kinds_of_scalars = list(Scalars) if has_scalars else [Scalars.CONSTANTS]
    for (batch_axes, batched), scalars, wholes, dtype, library in product(
        batches(subject, binding, plan), kinds_of_scalars, _wholes(plan), ("float64", "float32"), libraries
    ):
        yield Convention(library, dtype, scalars, batch_axes, batched, wholes)


def _wholes(plan: Plan) -> list[str | None]:
    kinds = {plan.oracle.inputs[name].dtype for name in plan.drawn if plan.domains[name].is_whole}
    return [None, "int64", "bool", "float"] if kinds - {"integer"} else [None]


def batches(subject: Function, binding: Binding, plan: Plan) -> list[tuple[int, tuple[str, ...]]]:
    """How many batch axes to try, and on which inputs: code may share among a batch what we call data."""
    inputs = plan.oracle.inputs
    passed = [link.symbol.name for link in binding.links if link.is_argument]
    data = [name for name in plan.oracle.data if name in passed and name not in plan.fixed]
    if not data:
        return [(0, ())]
    ranks = {name: len(inputs[name].shape) for name in data}
    groups = [data, [name for name in data if ranks[name] >= ranks[data[0]]], data[:1]]
    found = [(axes, tuple(group)) for group in groups for axes in (1, 2, 3)]
    if plan.rows:
        return [*dict.fromkeys([(plan.batch_axes, tuple(data)), (plan.batch_axes, tuple(plan.rows))])]
    return [(0, ()), *dict.fromkeys(found)]


def _best_of_its_kind(experiment: Experiment) -> Experiment:
    """Code may run in a way that it was not written for: on a lone sample, or with a mask of floats."""
    if experiment.agrees:
        return experiment
    subject, convention = experiment.subject, experiment.convention
    others = [replace(convention, wholes=wholes) for wholes in _wholes(experiment.plan)[1:]]
    others += [replace(convention, training=training) for training in subject.modes[1:]]
    if subject.expects_batches:
        others += on_batches(experiment)
    return first_agreeing(replace(experiment, convention=other) for other in others) or experiment


def on_batches(experiment: Experiment) -> list[Convention]:
    ways = batches(experiment.subject, experiment.binding, experiment.plan)
    return [replace(experiment.convention, batch_axes=axes, batched=names) for axes, names in ways if axes]


def first_agreeing(experiments: Iterator[Experiment]) -> Experiment | None:
    return next((experiment for experiment in experiments if _holds(experiment, _agrees)), None)


def _agrees(experiment: Experiment) -> bool:
    return experiment.agrees


def _runs(experiment: Experiment) -> bool:
    return bool(experiment.trials)


def _holds(experiment: Experiment, test: Callable[[Experiment], bool]) -> bool:
    with suppress(Raised, NoValue):
        return test(experiment)
    return False


def customs(plan: Plan, is_refused: bool) -> Iterator[dict[str, Domain]]:
    """Ways to narrow the inputs to what their letters suggest: the counts, each alone, and then all."""
    sizes = [name for name in plan.size_sets[0] if name not in plan.oracle.inputs]
    if plan.is_large:
        return
    found = {
        name: options
        for name, options in customary(plan.oracle.needs, sizes, is_refused).items()
        if name in plan.drawn and plan.domains[name].is_whole == plan.oracle.needs.of[name].is_whole
    }
    if counts := counts_together(plan.oracle.needs, found):
        yield counts
    alone = ({name: option} for name, options in found.items() for option in options)
    yield from islice(alone, _MAX_CUSTOMS)
    if len(found) > 1:
        together = (dict(zip(found, options, strict=True)) for options in product(*found.values()))
        yield from islice(together, _MAX_CUSTOMS)


def _narrower(plan: Plan, is_refused: bool) -> Iterator[Plan]:
    return (other for other in map(plan.narrowed, customs(plan, is_refused)) if other.is_as_telling_as(plan))


def within_customs(experiment: Experiment) -> Experiment | None:
    """An experiment on narrower domains in which the code agrees, narrowed no more than that needs."""
    plan = experiment.plan
    plans = _narrower(plan, experiment.only_refuses)
    found = first_agreeing(replace(experiment, plan=narrower) for narrower in plans)
    return found and _with_domains_restored(found, plan, _agrees)


def with_equal_sizes(experiment: Experiment) -> Experiment | None:
    """An experiment with all sizes equal in which the code agrees."""
    plans = _with_equal_sizes(experiment.plan, experiment.subject)
    return first_agreeing(replace(experiment, plan=plan) for plan in islice(plans, 1))


def alone_with_equal_sizes(experiment: Experiment) -> Experiment | None:
    """Code that raises unless a matrix is square may run, by accident, on a batch of one."""
    if not experiment.convention.batch_axes or experiment.plan.rows:
        return None
    alone = replace(experiment, convention=replace(experiment.convention, batch_axes=0, batched=()))
    found = None if _holds(alone, _runs) else with_equal_sizes(alone)
    return found and _widened(found, experiment.plan)


def _on_vectors(plan: Plan) -> Iterator[Plan]:
    """For code that takes only arrays where the formula works element by element, as an update of θ does."""
    inputs = plan.oracle.inputs
    scalars = [name for name in plan.drawn if inputs[name].loose and not inputs[name].shape]
    arrays = [name for name in scalars if letters.letter_of(name) in letters.PARAMETERS]
    if not plan.spread and any(not inputs[name].batched for name in arrays):
        arrays += [name for name in scalars if inputs[name].batched]
        yield replace(plan, spread=dict.fromkeys(arrays, (_VECTOR_LENGTH,)))


def _widened(experiment: Experiment, plan: Plan) -> Experiment:
    """Undo whatever narrowing the code can do without."""
    if experiment.plan is plan:
        return experiment
    experiment = _with_domains_restored(experiment, plan, _agrees if experiment.agrees else _runs)
    if experiment.plan.size_sets == plan.size_sets:
        return experiment
    for name in plan.sizer.free:
        (sizes,) = experiment.plan.size_sets
        unused = next(length for length in range(5, 100) if length not in sizes.values())
        if wider := plan.sizer.completed(sizes | {name: unused}):
            other = replace(experiment, plan=_at(experiment.plan, wider))
            experiment = other if _holds(other, _runs) else experiment
    return experiment


def _with_domains_restored(
    experiment: Experiment, plan: Plan, test: Callable[[Experiment], bool]
) -> Experiment:
    for name, domain in plan.domains.items():
        if experiment.plan.domains[name] != domain:
            other = replace(experiment, plan=experiment.plan.narrowed({name: domain}))
            experiment = other if _holds(other, test) else experiment
    return experiment


def _with_equal_sizes(plan: Plan, subject: Function) -> Iterator[Plan]:
    """For code that needs square matrices, or that is written for one size."""
    axes = [name for name in plan.sizer.free if name not in plan.oracle.inputs]
    written = [
        number for number in subject.numbers() if isinstance(number, int) and 1 < number <= _MAX_LENGTH
    ]
    for length in dict.fromkeys([*_EQUAL_LENGTHS, *written[:4]]) if axes else ():
        if sizes := plan.sizer.completed(plan.size_sets[0] | dict.fromkeys(axes, length)):
            yield _at(plan, sizes)


def _at(plan: Plan, sizes: Sizes) -> Plan:
    return replace(plan, size_sets=(sizes,), has_bound_sizes=True)
