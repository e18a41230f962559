"""One way of calling the code, and what it then gives beside the formula."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np

from translator.checking import comparing
from translator.checking.comparing import TOLERANCES, Part, Tolerance
from translator.checking.inputs.domains import BITS, TABLE_LENGTH
from translator.checking.inputs.sizes import Sizes
from translator.checking.inputs.stand_ins import StandIn, Supplied
from translator.checking.libraries import Library, Values, library_of, widened
from translator.checking.oracle import Oracle, Results
from translator.checking.plans import Plan, Sample
from translator.checking.subjects.functions import Function, Place, Raised
from translator.checking.subjects.matching import Binding


class Scalars(Enum):
    """Which scalars are passed as Python numbers."""

    CONSTANTS = "constants"
    NONE = "none"
    ALL = "all"


@dataclass(frozen=True)
class Convention:
    """Code that needs a batch gets `batch_axes` axes of length 1 on the inputs that are `batched`.

    `wholes` is the dtype for labels and masks that the formula takes for real numbers.
    """

    library: Library
    dtype: str = "float64"
    scalars: Scalars = Scalars.CONSTANTS
    batch_axes: int = 0
    batched: tuple[str, ...] = ()
    wholes: str | None = None
    training: bool = False


@dataclass(frozen=True, eq=False)
class Trial:
    """`theirs` is by the formula's outputs, and lacks those that the code does not return."""

    sample: Sample
    theirs: Results

    @cached_property
    def gaps(self) -> dict[str, float]:
        ours, scales = self.sample.results, self.sample.scales
        return {name: comparing.gap(value, ours[name], scales[name]) for name, value in self.theirs.items()}

    @property
    def gap(self) -> float:
        return max(self.gaps.values())

    def is_right_or_nan(self, tolerance: float) -> bool:
        ours, scales = self.sample.results, self.sample.scales
        for name, theirs in self.theirs.items():
            if not comparing.same_shape(theirs, ours[name]):
                return False
            errors = comparing.errors(theirs, ours[name], scales[name])
            if (np.abs(errors[np.isfinite(errors)]) > tolerance).any():
                return False
        return True

    @property
    def worst(self) -> str:
        return max(self.gaps, key=self.gaps.__getitem__)


@dataclass(frozen=True, eq=False)
class Experiment:
    """Whatever calls the code raises `Raised` if the code does."""

    subject: Function
    binding: Binding
    plan: Plan
    convention: Convention
    zeroed: tuple[str, ...] = ()  # parameters of a module that no symbol stands for
    changed: set[str] = field(default_factory=set, init=False)  # the inputs that the code writes to

    @property
    def oracle(self) -> Oracle:
        return self.plan.oracle

    def converted(self, values: Values, *, is_ours: bool = False) -> Values:
        """In the code's library and precision. With `is_ours`, labels and masks keep their dtype."""
        stored = {link.symbol.name for link in self.binding.links if link.slot.is_stored}
        wholes = None if is_ours else self.convention.wholes
        return {name: self._converted(name, value, name in stored, wholes) for name, value in values.items()}

    def _converted(self, name: str, value: Any, is_stored: bool, wholes: str | None) -> Any:
        convention = self.convention
        if isinstance(value, StandIn | Supplied):
            return value.within(convention.library, convention.dtype)
        if not isinstance(value, np.ndarray | np.generic):
            return value
        is_whole = self.plan.domains[name].is_whole and name in self.plan.drawn
        if wholes == "bool" and self.plan.domains[name] != BITS:  # or every count would be 1
            wholes = "int64"
        if not value.ndim and not is_stored and self._is_python_number(name):
            return int(value) if is_whole else value.item()
        if is_whole and self.oracle.inputs[name].dtype == "real" and not wholes:
            value = value.astype(convention.dtype)
        elif is_whole and wholes and self.oracle.inputs[name].dtype != "integer":
            value = value.astype(convention.dtype if wholes == "float" else wholes)
        elif value.dtype.kind == "f":
            value = value.astype(convention.dtype)
        return convention.library.array(np.asarray(value))

    def _is_python_number(self, name: str) -> bool:
        if name in self.convention.batched or self.convention.scalars is Scalars.NONE:
            return False
        return self.convention.scalars is Scalars.ALL or self.oracle.inputs[name].role in (
            "constant",
            "index",
        )

    def call(self, converted: Values, sizes: Sizes, *, is_batch: bool = False) -> list[Part]:
        """On one sample, unless the values are a batch already. The caller opens the library's session."""
        zeros = {slot.name: 0 * slot.value for slot in self.subject.slots if slot.name in self.zeroed}
        given = {
            name: self.convention.library.array(v.astype(self.convention.dtype)) for name, v in zeros.items()
        }
        for link in self.binding.links:
            name = link.symbol.name
            value: Any = converted[name] if name in converted else sizes[name]
            if link.log_factor:
                value = link.log_factor * _logarithm(value)
            if link.slot.is_stored:
                value = (value.T if link.is_transposed else value).reshape(link.slot.value.shape)
            elif name in self.convention.batched and not is_batch:
                value = value[(None,) * self.convention.batch_axes]
            if link.slot.place is not Place.ATTRIBUTE:
                given[link.slot.name] = value
        if (table := self.binding.table) and table.length:
            given[table.length.name] = TABLE_LENGTH
        result = self.subject.call(given, self.convention.dtype, self.convention.training)
        parts = list(comparing.parts_of(result))
        return _rows(parts, int(converted[table.position.name])) if table else parts

    def run(self, values: Values, sizes: Sizes, *, is_batch: bool = False) -> list[Part]:
        with self.convention.library.session(self.convention.dtype):
            converted = self.converted(values)
            arrays = {name: value for name, value in converted.items() if hasattr(value, "shape")}
            before = {name: widened(value) for name, value in arrays.items()}
            try:
                parts = self.call(converted, sizes, is_batch=is_batch)
            except Raised as failure:
                failure.values, failure.library = values, self.convention.library
                raise
            written = [
                name for name in arrays if not np.array_equal(before[name], widened(arrays[name]), True)
            ]
            self.changed.update(written)
            # Code that returns nothing may leave its results in its arguments.
            parts = parts or [Part(name, arrays[name]) for name in written]
        if not parts:
            raise Raised(TypeError(f"{self.subject.name} returns no array or number"))
        return parts

    def picked(self, parts: list[Part]) -> Values:
        """What stands for each of the formula's outputs."""
        if self.is_one_list and (whole := comparing.stacked(parts)):
            parts = [whole]
        if max(self.pairs.values()) >= len(parts):
            raise Raised(
                TypeError(f"{self.subject.name} returns fewer results for some inputs than for others")
            )
        return {output: parts[place].value for output, place in self.pairs.items()}

    def theirs(self, values: Values, sizes: Sizes, *, is_batch: bool = False) -> Results:
        picked = self.picked(self.run(values, sizes, is_batch=is_batch))
        return {name: widened(value) for name, value in picked.items()}

    def trial(self, sample: Sample) -> Trial:
        return Trial(sample, self.theirs(sample.values, sample.sizes))

    @cached_property
    def first_parts(self) -> list[Part]:
        first = self.plan.samples[0]
        return self.run(first.values, first.sizes)

    @cached_property
    def is_one_list(self) -> bool:
        whole = comparing.stacked(self.first_parts)
        ours, *others = self.plan.samples[0].results.values()
        return bool(whole and not others and widened(whole.value).size == ours.size)

    @cached_property
    def pairs(self) -> dict[str, int]:
        sample = self.plan.samples[0]
        if self.is_one_list:
            return dict.fromkeys(sample.results, 0)
        gaps = {
            (place, output): comparing.gap(widened(part.value), ours, sample.scales[output])
            for place, part in enumerate(self.first_parts)
            for output, ours in sample.results.items()
        }
        names = [part.name for part in self.first_parts]
        return comparing.paired(names, list(sample.results), gaps, self.tolerance.close)

    @cached_property
    def precision(self) -> str:
        """The coarsest of the inputs' and the results'."""
        returned = (str(getattr(part.value, "dtype", "")).removeprefix("torch.") for part in self.first_parts)
        return max(TOLERANCES.keys() & {self.convention.dtype, *returned}, key=TOLERANCES.__getitem__)

    @property
    def tolerance(self) -> Tolerance:
        return TOLERANCES[self.precision]

    @cached_property
    def trials(self) -> list[Trial]:
        """Code may be written for one size, so only what it raises on the first sizes counts."""
        found = []
        for sample in self.plan.samples:
            try:
                found.append(self.trial(sample))
            except Raised:
                if sample.sizes == self.plan.samples[0].sizes:
                    raise
        return found

    @property
    def gap(self) -> float:
        return max(trial.gap for trial in self.trials)

    @property
    def agrees(self) -> bool:
        return self.gap <= self.tolerance.close

    @property
    def only_refuses(self) -> bool:
        """Whether the code is right wherever it gives a number."""
        return all(trial.is_right_or_nan(self.tolerance.close) for trial in self.trials)

    def failing(self, limit: float) -> Trial:
        """The first trial that shows the difference clearly."""
        return next(
            trial for trial in self.trials if trial.gap > limit and trial.gap >= min(self.gap / 100, 0.01)
        )


def _logarithm(value: Any) -> Any:
    if type(value) in (int, float):
        return math.log(value) if value > 0 else math.nan
    with np.errstate(all="ignore"):
        return library_of(value).functions.log(value)


def _rows(parts: list[Part], position: int) -> list[Part]:
    """A table may be a list of its rows, and may come with a batch axis of length 1."""
    tables = [whole] if len(parts) >= TABLE_LENGTH and (whole := comparing.stacked(parts)) else parts
    try:
        return [Part(table.name, table.value.squeeze()[position]) for table in tables]
    except (AttributeError, IndexError) as failure:
        raise Raised(failure) from None
