"""Seeded samples of a formula's inputs on which it is finite, with its results for each."""

from __future__ import annotations

import math
import random
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from translator.checking.comparing import magnitude
from translator.checking.inputs import domains
from translator.checking.inputs.domains import Domain, Request
from translator.checking.inputs.needs import is_square
from translator.checking.inputs.sizes import Shape, Sizer, Sizes, entries_of
from translator.checking.inputs.stand_ins import StandIn
from translator.checking.libraries import Array, Values
from translator.checking.oracle import Oracle, Results
from translator.checking.programs import nodes_of, number_in
from translator.ir.nodes import Call, Input
from translator.ir.walk import children
from translator.optimize.scope import head

_SCALES = (1, 1, 0.4, 2, 1, 2)
_RETRIES = 12
_TRIES = 8  # to tell how often the formula is finite
_NUDGE = 1e-7
_LONG_AXIS = 16
_MANY_ELEMENTS = 200_000
_PIECEWISE = frozenset(
    {"maximum", "minimum", "clip", "lt", "le", "gt", "ge", "abs", "sign", "relu", "eq", "ne"}
)
_HIDDEN_BENDS = {"relu6": 6, "hardswish": 3, "hardsigmoid": 3}
_OTHER_DOMAINS = (domains.POSITIVE, domains.UNIT, domains.ABOVE_ONE, domains.LARGE)
_DOMAIN_ATTEMPTS = 150


class NoValue(Exception):
    """No input was found on which the formula is finite."""


@dataclass(frozen=True, eq=False)
class Sample:
    """`scales` measure errors: each result's size, and how far rounding the inputs could move it."""

    values: Values
    sizes: Sizes
    results: Results
    scales: Results


@dataclass(frozen=True, eq=False)
class Plan:
    """`fixed` never vary. `rows` are batches that were given, and `held` is what a module starts with."""

    oracle: Oracle
    sizer: Sizer
    size_sets: tuple[Sizes, ...]
    domains: Mapping[str, Domain]
    fixed: Values
    rows: Mapping[str, Array] = field(default_factory=dict)
    held: Values = field(default_factory=dict)
    spread: Mapping[str, Shape] = field(default_factory=dict)  # for inputs that take any shape
    batch_axes: int = 0  # that the rows came with
    usual: Mapping[str, Domain] = field(default_factory=dict)  # the domains before the code had any say
    has_bound_sizes: bool = False  # whether the code runs only with some sizes equal
    defaulted: tuple[str, ...] = ()  # optional inputs that the code is not given

    def narrowed(self, narrower: Mapping[str, Domain]) -> Plan:
        return replace(self, domains={**self.domains, **narrower})

    @cached_property
    def drawn(self) -> list[str]:
        """The arrays and numbers that are ours to choose."""
        given = {*self.fixed, *self.rows, *self.defaulted}
        inputs = self.oracle.program.inputs
        return [i.name for i in inputs if i.name not in given and i.role not in ("size", "function")]

    def draw(self, sizes: Sizes, seed: int, scale: float = 1, kept: Values | None = None) -> Values:
        shapes = self.sizer.shapes(sizes) | dict(self.spread)
        values = dict(kept or {})
        fresh = {name: self.domains[name] for name in self.drawn if name not in values}
        # Scalars first, since an array may depend on one.
        for name, given in sorted(self.oracle.inputs.items(), key=lambda item: bool(item[1].shape)):
            if name in values:
                continue
            if name in self.fixed:
                values[name] = self.fixed[name]
            elif name in self.rows:
                values[name] = self.rows[name][seed % len(self.rows[name])]
            elif name in self.defaulted:
                values[name] = np.full(shapes[name], given.default, float)
            elif given.role == "size":
                values[name] = self._size(given, sizes)
            elif given.role == "function":
                values[name] = StandIn(name, self._calls.get(name, ()), self.domains[name], sizes)
            else:
                rng = np.random.default_rng((seed, zlib.crc32(name.encode())))
                values[name] = self._array(given, Request(rng, shapes[name], scale, sizes, values))
        return self.oracle.bounds.in_order({name: values[name] for name in self.oracle.inputs}, fresh)

    def _size(self, given: Input, sizes: Sizes) -> Any:
        if not given.shape:
            return sizes[given.name]
        entries = entries_of(self.oracle.program, given.name)
        return tuple(sizes[entries[place]] if place in entries else 1 for place in range(max(entries) + 1))

    def _array(self, given: Input, request: Request) -> Array:
        longest = max(request.shape, default=1)
        if longest > _LONG_AXIS and given.role == "parameter" and len(request.shape) > 1:
            # Or a wide layer would saturate whatever follows it.
            request = replace(request, scale=request.scale / math.sqrt(longest))
        dtype = {"boolean": bool, "integer": int}.get(given.dtype, float)
        domain = self.domains[given.name]
        if given.dtype == "complex":
            return np.asarray(domain.draw(request) + 1j * domains.REAL.draw(request))
        return np.asarray(domain.draw(request)).astype(int if domain.is_whole and not given.shape else dtype)

    @cached_property
    def _calls(self) -> dict[str, tuple[Call, ...]]:
        calls = [node for node in nodes_of(self.oracle.program) if isinstance(node, Call)]
        return {one.function: tuple(c for c in calls if c.function == one.function) for one in calls}

    def sample_of(self, values: Values, sizes: Sizes) -> Sample | None:
        """None unless the formula has a value there."""
        try:
            results = self.oracle.results(values)
            if not all(map(_has_value, results.values())) or not self.oracle.bounds.hold(values, self.drawn):
                return None
            moved = self.oracle.results(nudged(values, _NUDGE))
        except (ArithmeticError, ValueError, IndexError, TypeError):
            return None
        with np.errstate(all="ignore"):
            moves = {name: np.abs(moved[name] - results[name]) / _NUDGE for name in results}
        scales = {name: magnitude(results[name]) + np.nan_to_num(moves[name], posinf=0) for name in results}
        return Sample(values, sizes, results, scales)

    def sample(self, sizes: Sizes, seed: int, scale: float = 1, kept: Values | None = None) -> Sample | None:
        for retry in range(_RETRIES):
            values = self.draw(sizes, seed + 1009 * retry, scale, kept)
            if found := self.sample_of(values, sizes):
                return found
        return None

    @cached_property
    def samples(self) -> list[Sample]:
        """Those of the first sizes come first."""
        found = [self.sample(self.size_sets[0], 0, kept=self.held)] if self.held else []
        for sizes in self.size_sets:
            found += [
                self.sample(sizes, len(found) + n, scale) for n, scale in enumerate(self._scales(sizes))
            ]
        if not any(found):
            raise NoValue
        return [sample for sample in found if sample]

    def _scales(self, sizes: Sizes) -> list[float]:
        elements = sum(map(math.prod, self.sizer.shapes(sizes).values()))
        if self.is_large:
            return [1]
        nodes = nodes_of(self.oracle.program)
        pieces = [node for node in nodes if head(node) in _PIECEWISE]
        bends = {abs(number_in(part) or 0) for node in pieces for part in children(node)}
        bends |= {_HIDDEN_BENDS.get(head(node), 0) for node in nodes}
        scales = [*_SCALES, *(bend for bend in sorted(bends) if 2 < bend < 1e4 for _ in range(2))]
        # A few numbers must be drawn often to reach every branch.
        return scales * (6 if pieces and elements < 20 else 1)

    @cached_property
    def finite_draws(self) -> int:
        """Out of a few."""
        sizes = self.size_sets[0]
        return sum(self.sample_of(self.draw(sizes, seed), sizes) is not None for seed in range(_TRIES))

    def is_as_telling_as(self, wider: Plan) -> bool:
        """Where the formula is seldom finite, one value may be left, on which wrong code is right too."""
        return self.finite_draws >= min(wider.finite_draws, _TRIES // 2)

    def finite(self) -> Plan:
        """This plan, or if the formula is seldom finite under it, one with other domains."""
        best, most = self, 0
        for plan in () if self.is_large else self._other_domains():
            if plan.finite_draws > most:
                best, most = plan, plan.finite_draws
            if 4 * most >= _TRIES:
                break
        return replace(best, usual=best.domains)

    @property
    def is_large(self) -> bool:
        """Whether drawing inputs takes long enough to do it seldom."""
        return sum(map(math.prod, self.sizer.shapes(self.size_sets[0]).values())) > _MANY_ELEMENTS

    def _other_domains(self) -> Iterator[Plan]:
        yield self
        plain = (domains.REAL, domains.POSITIVE_DEFINITE, domains.INVERTIBLE, *_OTHER_DOMAINS)
        names = [name for name in self.drawn if self.domains[name] in plain]
        for name in names:
            yield from (self.narrowed({name: domain}) for domain in _OTHER_DOMAINS)
        squares = [name for name in names if is_square(self.oracle.inputs[name])]
        base = self.narrowed(dict.fromkeys(squares, domains.POSITIVE_DEFINITE))
        yield base
        rng = random.Random(0)
        for _ in range(_DOMAIN_ATTEMPTS if names else 0):
            yield base.narrowed({name: rng.choice(_OTHER_DOMAINS) for name in names if name not in squares})


def nudged(values: Values, share: float) -> Values:
    """Each number moved by up to this share of itself. Whole numbers stay, as they may be labels."""
    rng = np.random.default_rng(0)
    return values | {
        name: np.where(value == value.round(), value, value * (1 + share * rng.uniform(-1, 1, value.shape)))
        for name, value in values.items()
        if isinstance(value, np.ndarray) and value.dtype.kind == "f"
    }


def _has_value(result: Array) -> bool:
    """Minus infinity is a value where a mask puts it, among others that are finite."""
    is_finite = np.isfinite(result)
    return bool(is_finite.any() and (is_finite | (result == -np.inf)).all())
