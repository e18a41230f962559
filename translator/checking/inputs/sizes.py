"""Lengths for a formula's axes: small, and all different, so that a wrong axis cannot pass.

x: (n,), W: (m, 2 n), with m <= n   gives   n = 5, m = 3
"""

from __future__ import annotations

import math
import random
from bisect import bisect_left
from collections.abc import Mapping
from contextlib import suppress
from itertools import permutations
from typing import TypeAlias

from translator.checking.programs import arguments_of, axes_of, nodes_of, number_in
from translator.ir.functions import evaluate
from translator.ir.nodes import Apply, Const, Dimension, Entry, Node, Program, Size, Take
from translator.ir.walk import walk

Sizes: TypeAlias = dict[str, int]
Shape: TypeAlias = tuple[int, ...]

_LENGTHS = (5, 3, 4, 7, 6, 2, 8, 9, 11, 12)
_STEPS = (2, 3, 4)  # for a stride, a window or a count that is an argument
_ATTEMPTS = 300
_ENOUGH = 24
_COMFORTABLE_ELEMENTS = 2000


def value_of(node: Node, sizes: Mapping[str, int]) -> int:
    """Raises KeyError where the sizes do not tell."""
    return int(_value(node, sizes))


def _value(node: Node, sizes: Mapping[str, int]) -> float:
    if isinstance(node, Const):
        return node.value
    if isinstance(node, Size):
        return sizes[node.name]
    if isinstance(node, Apply):
        return float(evaluate(node.function, *(_value(part, sizes) for part in node.arguments)))
    raise KeyError(node)


def entries_of(program: Program, name: str) -> dict[int, str]:
    """The sizes that an argument such as `stride` lists, by their places in it."""
    return {
        binding.value.position: binding.name
        for binding in program.sizes
        if isinstance(binding.value, Entry) and binding.value.input == name
    }


def _names_in(*nodes: Node) -> list[str]:
    return list(dict.fromkeys(part.name for part in walk(*nodes) if isinstance(part, Size)))


def _snug(program: Program) -> dict[str, Node]:
    """Lengths at which the formula reads all of an axis. It allows longer ones, but no code expects them.

    x_1 + x_2 gives x two elements, and w_j v_{j + m} gives w as many as there are windows in v.
    """
    found: dict[str, Node] = {}
    measured = [binding.name for binding in program.sizes if isinstance(binding.value, Dimension)]
    for binding in program.sizes:
        for own, other in permutations(arguments_of(binding.value, "minimum"), 2):
            if isinstance(own, Size) and own.name in measured and isinstance(other, Apply):
                found[own.name] = other
    takes = [node for node in nodes_of(program) if isinstance(node, Take)]
    for name in measured:
        axes = {axis for axis in axes_of(program) if axis.size and name in _names_in(axis.size)}
        places = {number_in(take.position) for take in takes if take.axis in axes}
        is_only_picked = axes <= {take.axis for take in takes}
        # One place alone, as in h_0, says nothing of how many follow it.
        if is_only_picked and len(places) > 1 and places == set(range(len(places))):
            found[name] = Const(len(places))
    return found


class Sizer:
    """`pinned` are sizes that are given, and `shapes` those of inputs that are."""

    def __init__(self, program: Program, pinned: Sizes, shapes: Mapping[str, Shape]) -> None:
        self._program, self._pinned = program, pinned
        self._derived = [
            binding
            for binding in program.sizes
            if not any(isinstance(part, Dimension | Entry) for part in walk(binding.value))
        ]
        self._given_axes = [
            pair
            for given in program.inputs
            for pair in zip(given.shape, shapes.get(given.name, ()), strict=False)
        ]
        self._lengths = [axis.size for axis in axes_of(program) if axis.size is not None]
        self._snug = _snug(program)
        self._arguments = [given.name for given in program.inputs if given.role == "size" and not given.shape]
        self._arguments += [binding.name for binding in program.sizes if isinstance(binding.value, Entry)]
        names = [*_names_in(*(size for given in program.inputs for size in given.shape)), *self._arguments]
        names += [binding.name for binding in program.sizes]
        derived = {binding.name for binding in self._derived}
        self._names = [name for name in dict.fromkeys(names) if name not in derived]
        settled = {*pinned, *_names_in(*(size for size, _ in self._given_axes))}
        self.free = [name for name in self._names if name not in settled]
        self._is_all_given = not self.free and all(
            isinstance(size, Size | Const) for size, _ in self._given_axes
        )

    def candidates(self) -> list[Sizes]:
        """The best first. There are none if what is given does not fit the formula."""
        rng = random.Random(0)
        found: list[Sizes] = []
        for attempt in range(_ATTEMPTS):
            sizes = self.completed(self._proposal(rng, attempt))
            if sizes is not None and sizes not in found:
                found.append(sizes)
            is_long_enough = found and (attempt >= 2 * _ENOUGH or not self.free)
            if len(found) >= _ENOUGH or is_long_enough or self._is_all_given:
                break
        return sorted(found, key=self._flaws)

    def _proposal(self, rng: random.Random, attempt: int) -> Sizes:
        # Longer axes join in as attempts fail. A formula with many sizes must repeat some.
        lengths = list(_LENGTHS[: min(len(self._names), 6) + 1 + attempt // 12])
        if attempt:
            rng.shuffle(lengths)
        proposal = {name: lengths[place % len(lengths)] for place, name in enumerate(self._names)}
        if attempt % 4 < 3:
            proposal |= {name: rng.choice(_STEPS) for name in self._arguments}
        return proposal

    def completed(self, proposal: Sizes) -> Sizes | None:
        """With what is given, and what follows. None if that breaks a condition of the formula."""
        sizes, settled = proposal | self._pinned, set(self._pinned)
        try:
            for size, length in sorted(self._given_axes, key=lambda axis: not isinstance(axis[0], Size)):
                if unknown := [name for name in _names_in(size) if name not in settled]:
                    sizes[unknown[-1]] = _solved(size, unknown[-1], length, sizes)
                    settled.update(unknown)
            for name, length_node in self._snug.items():
                with suppress(KeyError):  # it may rest on a size that is derived later
                    sizes[name] = sizes[name] if name in settled else value_of(length_node, sizes)
            for binding in self._derived:
                sizes[binding.name] = value_of(binding.value, sizes)
            holds = all(value_of(rule.condition, sizes) for rule in self._program.requirements)
            fits = all(value_of(size, sizes) == length for size, length in self._given_axes)
            is_kept = all(sizes[name] == length for name, length in self._pinned.items())
            return sizes if holds and fits and is_kept and min(self._axes(sizes), default=1) > 0 else None
        except (KeyError, OverflowError, ValueError, ZeroDivisionError):
            return None

    def shapes(self, sizes: Sizes) -> dict[str, Shape]:
        inputs = self._program.inputs
        return {given.name: tuple(value_of(size, sizes) for size in given.shape) for given in inputs}

    def _axes(self, sizes: Sizes) -> list[int]:
        inner = [value_of(size, sizes) for size in self._lengths]
        return [*inner, *(length for shape in self.shapes(sizes).values() for length in shape)]

    def _flaws(self, sizes: Sizes) -> tuple[int, ...]:
        lengths = self._axes(sizes)
        elements = sum(map(math.prod, self.shapes(sizes).values()))
        repeats = len(self._names) - len({sizes[name] for name in self._names})
        return lengths.count(1), elements // _COMFORTABLE_ELEMENTS, repeats, int(2 in lengths)


def _solved(size: Node, name: str, length: int, sizes: Sizes) -> int:
    """The value of `name` that makes an axis this long, if it grows with it."""
    if isinstance(size, Size):
        return length
    values = range(1, 2 * length + max(_LENGTHS))
    return 1 + bisect_left(values, length, key=lambda value: value_of(size, sizes | {name: value}))
