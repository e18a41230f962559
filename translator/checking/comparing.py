"""How far apart two results are, and which of the code's results stands for which of the formula's."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, NamedTuple

import numpy as np

from translator.checking.libraries import Array, is_array, library_of
from translator.checking.subjects.names import plain

# Code writes minus infinity as -1e9, or as -1e4.
_AS_GOOD_AS_INFINITE = 1e3


class Tolerance(NamedTuple):
    """A gap up to `exact` is rounding. One up to `close` may be a rounded constant, or a step in float32."""

    exact: float
    close: float


TOLERANCES = {
    "float64": Tolerance(1e-10, 1e-5),
    "float32": Tolerance(2e-5, 2e-5),
    "float16": Tolerance(5e-3, 5e-3),
    "bfloat16": Tolerance(3e-2, 3e-2),
}


def magnitude(array: Array) -> Array:
    """What an error in each element is measured against."""
    sizes = np.where(np.isfinite(array), np.abs(array), 0)
    typical = np.median(sizes) if sizes.size else 0
    result: Array = sizes + typical + 1e-4
    return result


def same_shape(first: Array, second: Array) -> bool:
    """But for axes of length 1, as `keepdim` leaves."""
    return first.squeeze().shape == second.squeeze().shape


def errors(theirs: Array, ours: Array, scale: Array) -> Array:
    """Signed and relative. Where the formula has no value, any will do."""
    theirs = theirs.reshape(ours.shape)
    with np.errstate(all="ignore"):
        relative = (theirs - ours) / scale
        is_excused = np.isnan(ours) | (np.isinf(ours) & (theirs * np.sign(ours) > _AS_GOOD_AS_INFINITE))
    return np.where(is_excused, 0, np.where(np.isfinite(relative), relative, np.inf))


def gap(theirs: Array, ours: Array, scale: Array | None = None) -> float:
    if not same_shape(theirs, ours):
        return math.inf
    return float(np.abs(errors(theirs, ours, magnitude(ours) if scale is None else scale)).max(initial=0))


def largest_difference(theirs: Array, ours: Array) -> float:
    with np.errstate(all="ignore"):
        differences = np.abs(theirs.reshape(ours.shape) - ours)
    return float(differences[np.isfinite(differences)].max(initial=0))


@dataclass(frozen=True)
class Part:
    """One array of what the code returns. `name` is its field or key, or else its position."""

    name: str
    value: Any


def parts_of(result: Any, name: str = "") -> Iterator[Part]:
    if is_array(result):
        yield Part(name, result)
    elif isinstance(result, Mapping):
        for key, value in result.items():
            yield from parts_of(value, str(key))
    elif is_dataclass(result):
        yield from parts_of({field.name: getattr(result, field.name) for field in fields(result)})
    elif isinstance(result, tuple) and hasattr(result, "_asdict"):
        yield from parts_of(result._asdict())
    elif isinstance(result, Sequence) and not isinstance(result, str):
        for place, value in enumerate(result):
            yield from parts_of(value, f"{name}[{place}]")


def stacked(parts: list[Part]) -> Part | None:
    """A list of numbers, or of rows, as the array that it may stand for."""
    if len(parts) < 2 or len({np.shape(part.value) for part in parts}) > 1:
        return None
    functions = library_of(parts[0].value).functions
    return Part(
        "", functions.stack([functions.asarray(p.value) if np.isscalar(p.value) else p.value for p in parts])
    )


def paired(
    names: list[str], outputs: list[str], gaps: Mapping[tuple[int, str], float], close: float
) -> dict[str, int]:
    """For each output that the code returns, the place of its part: by name, by value, and then in order."""
    pairs: dict[str, int] = {}

    def preference(pair: tuple[int, str]) -> tuple[int, int, int]:
        place, output = pair
        tests = (plain(names[place]) == plain(output), gaps[pair] <= close, math.isfinite(gaps[pair]), True)
        # Code that returns fewer results than the formula has most often returns its last.
        expected = outputs.index(output) - max(len(outputs) - len(names), 0)
        return tests.index(True), abs(place - expected), place

    for place, output in sorted(gaps, key=preference):
        if output not in pairs and place not in pairs.values():
            pairs[output] = place
    return {output: pairs[output] for output in outputs if output in pairs}
