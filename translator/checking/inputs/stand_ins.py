"""Functions to pass where the formula calls one that it does not define.

A stand-in is smooth, depends on every element of every argument and on their order, treats leading axes as
batch, and gives the same numbers in every library.
"""

from __future__ import annotations

import copy
import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from translator.checking.inputs import domains
from translator.checking.inputs.domains import Domain
from translator.checking.inputs.sizes import Shape, Sizes, value_of
from translator.checking.libraries import NUMPY, Array, Library, is_array, library_of, to_numpy, widened
from translator.ir.nodes import Axis, Call

_FREE_LENGTH = 4  # of a result that nothing in the formula measures
# The middle and the half width of the results.
_RANGES = {domains.POSITIVE: (1.2, 0.9), domains.UNIT: (0.5, 0.4), domains.SIGNED_UNIT: (0, 0.9)}
_RANGES |= {domains.ABOVE_ONE: (2.5, 1.2)}


@lru_cache(maxsize=256)
def _weights(key: str, shape: Shape) -> Any:
    """All different, and none near 0."""
    waves = np.cos(zlib.crc32(key.encode()) % 1000 + 2.4 * np.arange(math.prod(shape))).reshape(shape)
    return 0.7 * waves + 0.4 * np.sign(waves)


@dataclass(frozen=True)
class StandIn:
    """`calls` are the formula's own, which tell the ranks of the arguments and the shape of the result."""

    name: str
    calls: tuple[Call, ...]
    domain: Domain
    sizes: Sizes
    library: Library = NUMPY
    dtype: str = "float64"

    def within(self, library: Library, dtype: str) -> StandIn:
        return replace(self, library=library, dtype=dtype)

    def __call__(self, *arguments: Any) -> Any:
        groups = (argument if isinstance(argument, tuple) else (argument,) for argument in arguments)
        arrays = [self._array(argument) for group in groups for argument in group]
        call = self._call_like(arrays)
        ranks = [len(operand.core) for operand in call.operands] if call else [0] * len(arrays)
        mixed = self._constant(np.array(0.3))
        for place, (array, rank) in enumerate(zip(arrays, ranks, strict=True)):
            core = tuple(array.shape[max(array.ndim - rank, 0) :]) if rank else ()
            weighted = array * self._weights(core, place) / math.sqrt(math.prod(core))
            mixed = mixed + (weighted.sum(tuple(range(-len(core), 0))) if core else weighted)
        if call is None or call.part is None:
            return self._result(mixed, call)
        parts = {other.part[0]: other for other in self.calls if other.part}
        return tuple(self._result(mixed + number, parts.get(number, call)) for number in range(call.part[1]))

    def _result(self, mixed: Any, call: Call | None) -> Any:
        shape = tuple(self._length(axis) or _FREE_LENGTH for axis in call.result) if call else ()
        angle = mixed[(..., *[None] * len(shape))] * self._weights(shape, -1) + self._weights(shape, -2)
        middle, half_width = _RANGES.get(self.domain, (0.1, 1.5))
        return middle + half_width * self.library.functions.sin(angle)

    def _call_like(self, arrays: list[Any]) -> Call | None:
        """One function may be called on vectors of two lengths."""
        calls = [call for call in self.calls if len(call.operands) == len(arrays)]

        def misfits(call: Call) -> int:
            pairs = [
                pair
                for operand, array in zip(call.operands, arrays, strict=True)
                for pair in zip(reversed(operand.core), reversed(array.shape), strict=False)
            ]
            return sum(self._length(axis) not in (None, length) for axis, length in pairs)

        return min(calls, key=misfits, default=None)

    def _length(self, axis: Axis) -> int | None:
        return None if axis.size is None else value_of(axis.size, self.sizes)

    def _weights(self, shape: Shape, place: int) -> Any:
        return self._constant(_weights(f"{self.name} {place}", shape))

    def _constant(self, value: Array) -> Any:
        return self.library.array(np.asarray(value, self.dtype))

    def _array(self, argument: Any) -> Any:
        if library_of(argument) is self.library is not NUMPY:
            return argument
        # Any other object, such as the name of a data set, counts for nothing.
        return self._constant(to_numpy(argument if is_array(argument) or isinstance(argument, list) else 0))


@dataclass(frozen=True)
class Supplied:
    """A function from `values`, which is written for the library of the code under check."""

    function: Callable[..., Any]
    library: Library

    def within(self, library: Library, dtype: str) -> Callable[..., Any]:
        return self._in_float64 if dtype == "float64" else self.function

    @cached_property
    def _in_float64(self) -> Any:
        function: Any = self.function
        is_module = hasattr(function, "state_dict")
        return copy.deepcopy(function).cpu().double().eval().requires_grad_(False) if is_module else function

    def __call__(self, *arguments: Any) -> Array:
        with self.library.session("float64"):
            return widened(self._in_float64(*map(self._converted, arguments)))

    def _converted(self, argument: Any) -> Any:
        return self.library.array(np.asarray(argument)) if is_array(argument) else argument
