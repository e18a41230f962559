"""A slow, literal evaluation of a program on one sample: the reference that generated code is held to.

It shares nothing with the back ends but the table of functions. Every product is built in full, and
kernels and supplied functions run once for each point of their other axes.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import reduce
from typing import Any

import numpy as np
import scipy.special

from translator.ir.blocks import Block, Carry, Draw, If, Scan, While
from translator.ir.calls import grouped, measures_in, selection_in, unmeasured
from translator.ir.functions import evaluate
from translator.ir.literal_calculus import integral, pulled_back, series, steps_between
from translator.ir.literal_kernels import LITERAL_KERNELS, Array, gradient
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Delta,
    Derivative,
    Dimension,
    Dummy,
    Entry,
    Input,
    Integral,
    Kernel,
    Node,
    Position,
    Program,
    Pullback,
    Read,
    Reduce,
    Series,
    Size,
    Statement,
    Take,
)
from translator.ir.rebuild import fresh, rename
from translator.ir.steps import all_nodes, axes_by_name
from translator.ir.usage import Usage
from translator.ir.walk import walk
from translator.limits import stack_room


def interpret(program: Program, values: Mapping[str, Any]) -> dict[str, Array]:
    """The outputs by name, given the inputs by name and without batch axes. Shapes are not checked.

    An input with a default may be left out, and so may the NumPy generator that draws come from.
    """
    with stack_room(), np.errstate(all="ignore"):
        return _Interpreter(program, values).run()


def _argument(given: Input, value: Any) -> Any:
    if given.role == "random":
        return np.random.default_rng(value)
    array = np.asarray(value)
    if given.row and array.ndim > len(given.shape):
        array = array[0]
    if given.column and array.ndim > len(given.shape):
        array = array[:, 0]
    if given.dtype == "complex" or np.iscomplexobj(array):
        return array.astype(complex)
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


_DRAWS = {"normal": "standard_normal", "uniform": "random", "gumbel": "gumbel", "beta": "beta"}

# Each reduces the last axis, over the points where the mask holds.
_REDUCTIONS: dict[str, Callable[[Array, Array], Any]] = {
    "sum": lambda x, mask: np.where(mask, x, 0).sum(-1),
    "prod": lambda x, mask: np.where(mask, x, 1).prod(-1),
    "mean": _mean,
    "var": lambda x, mask: _mean(abs(x - _mean(x, mask)[..., None]) ** 2, mask),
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
        self._left_out = [a for a in program.inputs if a.default is not None and values.get(a.name) is None]
        values = {given.name: None for given in program.inputs if given.role == "random"} | dict(values)
        present = [given for given in program.inputs if given not in self._left_out]
        self._objects: dict[str, Any] = {
            given.name: values[given.name]
            for given in present
            if given.role == "function"
            or (usage.is_opaque(given) and not isinstance(values[given.name], np.ndarray))
        }
        self._named = self._objects | {
            given.name: _argument(given, values[given.name])
            for given in present
            if given.name not in self._objects
        }
        self._arrays: dict[Node, Array] = {}
        self._found_sizes: dict[Axis, int] = {}
        self._dummies: dict[Dummy, float] = {}
        self._unvaried: _Interpreter | None = None  # within a derivative, what a stop-gradient holds still
        self._measures = measures_in(all_nodes(program.statements))
        self._axes = axes_by_name(program)
        # In a loop's body its axis gives way to one of length 1, which stands at the step's position.
        self._stand_ins: dict[Axis, Axis] = {}
        self._steps: dict[Axis, tuple[Axis, int]] = {}  # by stand-in: the loop's axis, and the position

    def run(self) -> dict[str, Array]:
        for binding in self._program.sizes:
            self._named[binding.name] = self._array(binding.value)
        for given in self._left_out:
            shape = [int(self._array(size)) for size in given.shape]
            self._named[given.name] = _argument(given, np.full(shape, given.default))
        self._run(self._program.statements)
        return {output.name: np.array(self._named[output.source]) for output in self._program.outputs}

    def _run(self, block: Block) -> None:
        for step in block:
            if isinstance(step, Statement):
                self._named[step.name] = self._now(step.value, step.axes)
            elif isinstance(step, Draw):
                self._draw(step)
            elif isinstance(step, Scan):
                self._scan(step)
            elif isinstance(step, While):
                self._while(step)
            else:
                self._if(step)

    def _now(self, node: Node, axes: Sequence[Axis]) -> Array:
        """The node's value over `axes`, at the present step of each loop."""
        stand_ins = {axis: new for axis, new in self._stand_ins.items() if axis not in axes}
        array = self._over(rename(node, stand_ins), [*axes, *stand_ins.values()])
        return array.reshape(array.shape[: array.ndim - len(stand_ins)])

    def _draw(self, draw: Draw) -> None:
        (generator,) = [self._named[given.name] for given in self._program.inputs if given.role == "random"]
        parameters = [self._now(parameter, draw.axes) for parameter in draw.parameters]
        sample = getattr(generator, _DRAWS[draw.distribution])
        self._named[draw.name] = np.asarray(sample(*parameters, size=self._shape(draw.axes)))

    def _carry(self, carries: Sequence[Carry], values: Sequence[Array]) -> None:
        for carry, value in zip(carries, values, strict=True):
            self._named[carry.name] = self._named[carry.final] = value
        self._arrays.clear()

    def _scan(self, scan: Scan) -> None:
        self._carry(scan.carries, [self._now(carry.start, carry.axes) for carry in scan.carries])
        positions = range(self._size(scan.axis))
        outer, stand_in = self._stand_ins, Axis(scan.axis.name, Const(1))
        self._stand_ins = outer | {scan.axis: stand_in}
        rows: list[dict[int, Array]] = [{} for _ in scan.collected]
        for position in reversed(positions) if scan.backwards else positions:
            self._steps[stand_in] = scan.axis, position
            self._run(scan.body)
            for collected, row in zip(scan.collected, rows, strict=True):
                row[position] = self._named[collected.source]
            self._carry(scan.carries, [self._now(carry.update, carry.axes) for carry in scan.carries])
        self._stand_ins = outer
        for collected, row in zip(scan.collected, rows, strict=True):
            own = self._axes[collected.source]
            if positions:
                stacked = np.stack(np.broadcast_arrays(*[row[n] for n in positions]), -1 - len(own))
            else:
                stacked = np.zeros((0, *self._shape(own)))
            self._named[collected.name] = stacked

    def _while(self, loop: While) -> None:
        self._carry(loop.carries, [self._now(carry.start, carry.axes) for carry in loop.carries])
        while self._now(loop.condition, ()):
            self._run(loop.body)
            self._carry(loop.carries, [self._now(carry.update, carry.axes) for carry in loop.carries])

    def _if(self, branch: If) -> None:
        holds = bool(self._now(branch.condition, ()))
        self._run(branch.then if holds else branch.otherwise)
        for merge in branch.merges:
            self._named[merge.name] = self._now(merge.then if holds else merge.otherwise, merge.axes)

    def _size(self, axis: Axis) -> int:
        if axis.size is not None:
            return max(int(self._array(axis.size)), 0)
        while axis not in self._found_sizes:
            nodes = self._measures.get(axis, [])
            ready = [n for n in nodes if all(r.name in self._named for r in walk(n) if isinstance(r, Read))]
            if not ready:
                raise unmeasured()
            nodes.remove(ready[0])  # It cannot tell a size that it needs.
            self._array(ready[0])
        return self._found_sizes[axis]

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
        if isinstance(node, Position) and node.axis in self._steps:
            return [self._steps[node.axis][1]]
        if isinstance(node, Delta | Read | Kernel | Call | Derivative) and (
            picked := self._at_its_step(node)
        ):
            return self._over(picked, node.free)
        if isinstance(node, Position):
            return np.arange(self._size(node.axis))
        if isinstance(node, Delta):
            return np.eye(self._size(node.row), self._size(node.column))
        if isinstance(node, Read):
            return self._read(node)
        if isinstance(node, Take):
            return self._take(node)
        if isinstance(node, Apply) and node.function == "stop_gradient" and self._unvaried:
            return self._unvaried._array(node)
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
        return self._repeat(node) if isinstance(node, Kernel | Call) else self._of_calculus(node)

    def _of_calculus(self, node: Node) -> Any:
        if isinstance(node, Dummy):
            return self._dummies[node]
        if isinstance(node, Integral | Series):
            return (integral if isinstance(node, Integral) else series)(
                lambda t: self._with_dummy(node.variable, t)._together([node.operand], node.free)[0] * 1.0,
                *self._together(
                    (node.low, node.high) if isinstance(node, Integral) else (node.low,), node.free
                ),
            )
        assert isinstance(node, Derivative)
        x, between = self._named[node.variable], steps_between(self._program.statements, node)

        def operand(value: Array) -> Array:
            varied = self._copy()
            varied._named[node.variable], varied._unvaried = value, self._unvaried or self
            varied._run(between)
            return varied._array(node.operand) * 1.0

        return gradient(operand, x, np.ndim(x) - len(node.axes))

    def _copy(self) -> _Interpreter:
        other = copy(self)
        other._named, other._arrays = dict(self._named), {}
        return other

    def _with_dummy(self, dummy: Dummy, value: float) -> _Interpreter:
        other = self._copy()
        other._dummies = self._dummies | {dummy: value}
        other._unvaried = self._unvaried and self._unvaried._with_dummy(dummy, value)
        return other

    def _at_its_step(self, node: Delta | Read | Kernel | Call | Derivative) -> Node | None:
        """An array that lies along a loop's axis, as the step's element of the whole."""
        own = node.result if isinstance(node, Kernel | Call) else node.free
        own = node.axes if isinstance(node, Derivative) else own
        stand_in = next((axis for axis in own if axis in self._steps), None)
        if stand_in is None:
            return None
        whole = fresh(self._steps[stand_in][0])
        return Take(rename(node, {stand_in: whole}), whole, Position(stand_in))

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
            places = node.places if isinstance(node, Pullback) else ()
            result = pulled_back(self._objects[node.function], places)(*grouped(node, parts, tuple))
            return _part_of(result, *node.part, is_entry=not node.result) if node.part else result
        # Their operands do not tell the result's shape.
        if node.name in ("windows", "shifted", "scatter", "convolved"):
            parts = [*parts, np.asarray(self._size(node.result[-1]))]
        return LITERAL_KERNELS[node.name](*parts)


def _part_of(result: Any, number: int, count: int, is_entry: bool) -> Any:
    if isinstance(result, tuple | list):
        return result[number]
    part = np.split(np.asarray(result), count, axis=-1)[number]
    return part.squeeze(-1) if is_entry else part
