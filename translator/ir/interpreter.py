"""A slow, literal evaluation of a program on one sample: the reference that generated code is held to.

It shares nothing with the back ends but the table of functions. Every product is built in full, and
kernels and supplied functions run once for each point of their other axes.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
import scipy.special

from translator.ir.calls import grouped, selection_in
from translator.ir.functions import evaluate
from translator.ir.literal_kernels import LITERAL_KERNELS, Array
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Delta,
    Dimension,
    Entry,
    Input,
    Kernel,
    Node,
    Position,
    Program,
    Read,
    Reduce,
    Size,
    Take,
)
from translator.ir.usage import Usage
from translator.limits import stack_room


def interpret(program: Program, values: Mapping[str, Any]) -> dict[str, Array]:
    """The outputs by name, given the inputs by name and without batch axes. Shapes are not checked."""
    with stack_room(), np.errstate(all="ignore"):
        return _Interpreter(program, values).run()


def _argument(given: Input, value: Any) -> Any:
    array = np.asarray(value)
    if given.row and array.ndim > len(given.shape):
        array = array[0]
    if given.column and array.ndim > len(given.shape):
        array = array[:, 0]
    return array.astype(float) if given.dtype == "real" and given.role != "size" else array


def _pick(array: Array, positions: Sequence[Array]) -> Array:
    """Indexes the last axes."""
    index: tuple[Any, ...] = (..., *positions)
    return np.asarray(array[index])


def _mean(values: Array, mask: Array) -> Any:
    return np.where(mask, values, 0).sum(-1) / mask.sum(-1)


def _median(values: Array, mask: Array) -> Array:
    points = np.ndindex(values.shape[:-1])
    return np.reshape([np.median(values[point][mask[point]]) for point in points], values.shape[:-1])


# Each reduces the last axis, over the points where the mask holds.
_REDUCTIONS: dict[str, Callable[[Array, Array], Any]] = {
    "sum": lambda x, mask: np.where(mask, x, 0).sum(-1),
    "prod": lambda x, mask: np.where(mask, x, 1).prod(-1),
    "mean": _mean,
    "var": lambda x, mask: _mean((x - _mean(x, mask)[..., None]) ** 2, mask),
    "max": lambda x, mask: np.where(mask, x, -np.inf).max(-1, initial=-np.inf),
    "min": lambda x, mask: np.where(mask, x, np.inf).min(-1, initial=np.inf),
    "argmax": lambda x, mask: np.where(mask, x, -np.inf).argmax(-1),
    "argmin": lambda x, mask: np.where(mask, x, np.inf).argmin(-1),
    "logsumexp": lambda x, mask: scipy.special.logsumexp(np.where(mask, x, -np.inf), axis=-1),
    "median": _median,
}


class _Interpreter:
    """A node's array ends with its `free` axes, in order. Any before them come from a loose input."""

    def __init__(self, program: Program, values: Mapping[str, Any]) -> None:
        self._program = program
        usage = Usage(program)
        self._objects = {
            given.name: values[given.name]
            for given in program.inputs
            if given.role == "function"
            or (usage.is_opaque(given) and not isinstance(values[given.name], np.ndarray))
        }
        self._named = {
            given.name: _argument(given, values[given.name])
            for given in program.inputs
            if given.name not in self._objects
        }
        self._arrays: dict[Node, Array] = {}
        self._found_sizes: dict[Axis, int] = {}

    def run(self) -> dict[str, Array]:
        for binding in self._program.sizes:
            self._named[binding.name] = self._array(binding.value)
        for statement in self._program.statements:
            self._named[statement.name] = self._over(statement.value, statement.axes)
        return {output.name: np.array(self._named[output.source]) for output in self._program.outputs}

    def _size(self, axis: Axis) -> int:
        return self._found_sizes[axis] if axis.size is None else max(int(self._array(axis.size)), 0)

    def _shape(self, axes: Sequence[Axis]) -> tuple[int, ...]:
        return tuple(self._size(axis) for axis in axes)

    def _over(self, node: Node, axes: Sequence[Axis]) -> Array:
        """The node's value at every point of `axes`, which include its free ones."""
        array = self._array(node)
        leading = array.shape[: array.ndim - len(node.free)]
        grid = np.indices(self._shape(axes), sparse=True)
        picked = _pick(array, [grid[axes.index(axis)] for axis in node.free])
        return np.broadcast_to(
            picked if node.free else picked.reshape(leading + (1,) * len(axes)), leading + self._shape(axes)
        )

    def _together(self, nodes: Sequence[Node], axes: Sequence[Axis]) -> Sequence[Array]:
        for node in nodes:
            self._array(node)  # may tell the size of an axis that the others lack
        return [self._over(node, axes) for node in nodes]

    def _array(self, node: Node) -> Array:
        if node not in self._arrays:
            array = self._arrays[node] = np.asarray(self._evaluate(node))
            self._found_sizes.update(zip(node.free, array.shape[array.ndim - len(node.free) :], strict=True))
        return self._arrays[node]

    def _evaluate(self, node: Node) -> Any:
        if isinstance(node, Const):
            return node.value if abs(node.value) < 2**63 else float(node.value)
        if isinstance(node, Size):
            return self._named[node.name]
        if isinstance(node, Dimension):
            return self._named[node.input].shape[node.axis]
        if isinstance(node, Entry):
            return int(self._named[node.input][node.position])
        if isinstance(node, Position):
            return np.arange(self._size(node.axis))
        if isinstance(node, Delta):
            return np.eye(self._size(node.row), self._size(node.column))
        if isinstance(node, Read):
            return self._read(node)
        if isinstance(node, Take):
            return self._take(node)
        if isinstance(node, Apply):
            arguments = self._together(node.arguments, node.free)
            if node.function == "only":  # `_repeat` drops what the mask leaves out
                return arguments[1]
            if node.function in ("pow", "add", "neg"):  # NumPy refuses 2 ** -1, and adds booleans as "or"
                arguments = [a * (1.0 if node.function == "pow" else 1) for a in arguments]
            return evaluate(node.function, *arguments)
        if isinstance(node, Contract):
            product = 1 * reduce(np.multiply, self._together(node.factors, node.free + node.axes))
            return product.sum(axis=tuple(range(-len(node.axes), 0)))
        if isinstance(node, Reduce):
            return self._reduce(node)
        assert isinstance(node, Kernel | Call)
        return self._repeat(node)

    def _read(self, node: Read) -> Array:
        array: Array = self._named[node.name]
        lengths = dict(zip(node.axes, array.shape[array.ndim - len(node.axes) :], strict=True))
        for axis, length in lengths.items():
            if axis.size is not None and self._size(axis) != length:
                raise ValueError(f"{node.name} has {length} along {axis.name}, not {self._size(axis)}")
        grid = dict(zip(lengths, np.indices(tuple(lengths.values()), sparse=True), strict=True))
        return _pick(array, [grid[axis] for axis in node.axes])

    def _take(self, node: Take) -> Array:
        others = [axis for axis in node.operand.free if axis is not node.axis]
        operand = self._over(node.operand, [*others, node.axis])
        position = self._over(node.position, node.free).astype(int)
        length = operand.shape[-1]
        if node.clamp:
            position = position.clip(0, length - 1)
        if ((position < 0) | (position >= length)).any():
            raise IndexError(f"a position along {node.axis.name} is outside 0 to {length - 1}")
        grid = np.indices(self._shape(node.free), sparse=True)
        return _pick(operand, [*(grid[node.free.index(axis)] for axis in others), position])

    def _reduce(self, node: Reduce) -> Any:
        mask = Const(1) if node.mask is None else node.mask
        values, kept = np.broadcast_arrays(*self._together([node.operand, mask], node.free + node.axes))
        shape = (*values.shape[: values.ndim - len(node.axes)], int(np.prod(self._shape(node.axes))))
        return _REDUCTIONS[node.reduction](values.reshape(shape), kept.reshape(shape).astype(bool))

    def _repeat(self, node: Kernel | Call) -> Array:
        outer = [axis for axis in node.free if axis not in node.result]
        operands = [operand for operand in node.operands if not self._is_object(operand.value)]
        for operand in operands:
            self._array(operand.value)
        arrays = []
        for operand in operands:
            # A core axis hides a repeated one that is the same object.
            axes = [Axis("", Const(self._size(a))) if a in operand.core else a for a in outer]
            arrays.append(self._over(operand.value, [*axes, *operand.core]))
        results = []
        for point in np.ndindex(self._shape(outer)):
            parts = [
                array[(..., *point, *(slice(None) for _ in operand.core))]
                for array, operand in zip(arrays, operands, strict=True)
            ]
            for place, operand in enumerate(operands):
                if part := selection_in(operand):
                    at = [
                        point[outer.index(a)] if a is not part.axis else slice(None) for a in part.mask.free
                    ]
                    along = operand.core.index(part.axis) - len(operand.core)
                    parts[place] = parts[place].compress(self._array(part.mask)[tuple(at)], along)
            results.append(np.asarray(self._apply(node, parts)))
        if not results:
            return np.zeros(self._shape(node.free))
        shape, split = results[0].shape, results[0].ndim - len(node.result)
        return np.stack(results, axis=split).reshape(shape[:split] + self._shape(outer) + shape[split:])

    def _is_object(self, node: Node) -> bool:
        return isinstance(node, Read) and node.name in self._objects

    def _apply(self, node: Kernel | Call, parts: list[Any]) -> Any:
        if isinstance(node, Call):
            for place, operand in enumerate(node.operands):
                if isinstance(operand.value, Read) and self._is_object(operand.value):
                    parts.insert(place, self._objects[operand.value.name])
            return self._objects[node.function](*grouped(node, parts, tuple))
        if node.name in ("windows", "shifted"):  # whose operands do not tell the result's shape
            parts = [*parts, np.asarray(self._size(node.result[-1]))]
        return LITERAL_KERNELS[node.name](*parts)
