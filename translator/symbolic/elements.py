"""A node at given indices, as a scalar expression with `IndexedBase` and `Sum`."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count, product
from typing import Any, TypeAlias

import sympy

from translator.diagnostics import NOWHERE, TranslationError, error
from translator.ir.calls import grouped
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Delta,
    Dimension,
    Dummy,
    Entry,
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
    Take,
)
from translator.ir.steps import straight
from translator.ir.walk import children, walk
from translator.symbolic.definitions import written_out
from translator.symbolic.functions import constant, function, where

Indices: TypeAlias = Mapping[Axis, Any]

# The class that reduces, and the value of a point outside the mask.
_RANGES = {"sum": (sympy.Sum, 0), "prod": (sympy.Product, 1)}
_EXTREMES = {"max": (sympy.Max, -sympy.oo), "min": (sympy.Min, sympy.oo)}
_MAX_LISTED = 256


def _first_free(stem: str, taken: set[str]) -> str:
    names = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
    return next(name for name in names if name not in taken)


class Elements:
    def __init__(self, program: Program) -> None:
        self._inputs = {given.name: given for given in program.inputs}
        self._sizes = {binding.name: binding.value for binding in program.sizes}
        self._statements = {statement.name: statement for statement in straight(program, "SymPy")}
        self._span = NOWHERE
        self._dummies: dict[Dummy, Any] = {}
        self._known: dict[tuple[Node, tuple[Any, ...]], Any] = {}

    def general_element(self, name: str) -> Any:
        axes = self._statements[name].axes
        return self.element(Read(name, axes), self._bind(axes, {}))

    def element(self, node: Node, at: Indices) -> Any:
        key = (node, tuple(at[axis] for axis in node.free))
        if key not in self._known:
            self._known[key] = self._element(node, dict(zip(node.free, key[1], strict=True)))
        return self._known[key]

    def length(self, axis: Axis | None) -> Any:
        if axis is not None and axis.size is None:
            raise self._refusal("an axis whose size only a supplied function knows")
        return 1 if axis is None or axis.size is None else self.element(axis.size, {})

    def _refusal(self, what: str) -> TranslationError:
        return error("not-supported", f"SymPy cannot express {what}", self._span, "use code() or compile()")

    def _bind(self, axes: tuple[Axis, ...], at: Indices) -> dict[Axis, Any]:
        """`at`, with an index for each of the axes that is named apart from all else in sight."""
        bound = dict(at)
        for axis in axes:
            used = {symbol.name for index in bound.values() for symbol in index.atoms(sympy.Symbol)}
            used |= {*self._inputs, *self._sizes}
            bound[axis] = sympy.Symbol(_first_free(axis.name, used), integer=True)
        return bound

    def _element(self, node: Node, at: Indices) -> Any:
        if isinstance(node, Const):
            return constant(node.value)
        if isinstance(node, Size):
            value = self._sizes.get(node.name)
            is_free = value is None or any(isinstance(part, Dimension | Entry) for part in walk(value))
            return sympy.Symbol(node.name) if value is None or is_free else self.element(value, {})
        if isinstance(node, Position):
            return at[node.axis]
        if isinstance(node, Delta):
            return sympy.KroneckerDelta(at[node.row], at[node.column])
        if isinstance(node, Read):
            return self._read(node.name, [at[axis] for axis in node.axes])
        if isinstance(node, Take):
            return self.element(node.operand, {**at, node.axis: self.element(node.position, at)})
        if isinstance(node, Apply):
            return self._apply(node.function, [self.element(argument, at) for argument in node.arguments])
        if isinstance(node, Contract):
            return self._reduce(Reduce("sum", Apply("mul", node.factors), node.axes), at)
        if isinstance(node, Dummy):
            return self._dummies[node]
        if isinstance(node, Integral | Series):
            return self._over_a_range(node, at)
        if (definition := written_out(node)) is not None:
            return self.element(definition, at)
        if isinstance(node, Reduce):
            return self._reduce(node, at)
        assert isinstance(node, Kernel | Call)
        if isinstance(node, Pullback):
            return self._pulled_back(node, at)
        return self._whole_axes(node, at)

    def _over_a_range(self, node: Integral | Series, at: Indices) -> Any:
        if node.variable not in self._dummies:
            taken = {*self._inputs, *self._sizes, *(symbol.name for symbol in self._dummies.values())}
            taken |= {axis.name for part in walk(node) for axis in part.free}
            self._dummies[node.variable] = sympy.Symbol(_first_free(node.variable.name, taken))
        operand, low, *high = (self.element(part, at) for part in children(node))
        variable = self._dummies[node.variable]
        if high:
            return sympy.Integral(operand, (variable, low, *high))
        return sympy.Sum(operand, (variable, low, sympy.oo))

    def _pulled_back(self, node: Pullback, at: Indices) -> Any:
        if node.result or any(operand.core for operand in node.operands):
            raise self._refusal(f"the derivative of {node.function}, which takes or gives an array")
        values = [self.element(operand.value, at) for operand in node.operands]
        formal = sympy.symbols(f"xi_1:{len(values) + 1}", cls=sympy.Dummy)
        first = len(values) - len(node.places)
        value = sympy.Function(node.function)(*formal[:first])
        for place, weight in zip(node.places, formal[first:], strict=True):
            value = (weight * value).diff(formal[place])
        return value.subs(dict(zip(formal, values, strict=True)))

    def _apply(self, name: str, arguments: list[Any]) -> Any:
        spelt = function(name)
        if spelt is None:
            raise self._refusal(name)
        return spelt(*arguments)

    def _read(self, name: str, indices: list[Any]) -> Any:
        if name in self._inputs:
            return self._input(name, indices) if indices else sympy.Symbol(name)
        statement, outer = self._statements[name], self._span
        self._span = statement.span
        value = self.element(statement.value, dict(zip(statement.axes, indices, strict=True)))
        self._span = outer
        return value

    def _input(self, name: str, indices: list[Any]) -> Any:
        return sympy.IndexedBase(name)[tuple(indices)]

    def _reduce(self, node: Reduce, at: Indices) -> Any:
        def term(inner: Indices, outside: Any) -> Any:
            value = self.element(node.operand, inner)
            return value if node.mask is None else where(self.element(node.mask, inner), value, outside)

        lengths = [self.length(axis) for axis in node.axes]
        if node.reduction in _RANGES:
            reducer, outside = _RANGES[node.reduction]
            inner = self._bind(node.axes, at)
            limits = [(inner[axis], 0, length - 1) for axis, length in zip(node.axes, lengths, strict=True)]
            return reducer(term(inner, outside), *limits) if limits else term(inner, outside)
        if node.reduction not in _EXTREMES:
            raise self._refusal(node.reduction)
        if not all(length.is_Integer for length in lengths) or sympy.prod(lengths) > _MAX_LISTED:
            raise self._refusal(f"{node.reduction} over an axis of unknown or great length")
        reducer, outside = _EXTREMES[node.reduction]
        points = product(*(map(sympy.Integer, range(length)) for length in lengths))
        return reducer(
            *(term({**at, **dict(zip(node.axes, point, strict=True))}, outside) for point in points)
        )

    def _whole_axes(self, node: Kernel | Call, at: Indices) -> Any:
        if isinstance(node, Call):
            if node.result or node.part or any(operand.core for operand in node.operands):
                raise self._refusal(f"the function {node.function}, which takes or gives an array")
            operands = [self.element(operand.value, at) for operand in node.operands]
            return sympy.Function(node.function)(*grouped(node, operands, sympy.Tuple.fromiter))
        first = node.operands[0]
        if node.name == "trace":
            row, column = first.core
            inner = self._bind((row,), at)
            diagonal = self.element(first.value, {**inner, column: inner[row]})
            return sympy.Sum(diagonal, (inner[row], 0, self.length(row) - 1))
        if node.name == "flatten":
            inner, rest = dict(at), at[node.result[0]]
            for axis in first.core[:0:-1]:
                inner[axis], rest = sympy.Mod(rest, self.length(axis)), sympy.floor(rest / self.length(axis))
            return self.element(first.value, {**inner, first.core[0]: rest})
        if node.name not in ("concatenate", "stack"):
            raise self._refusal(node.name.replace("_", " "))
        index, start, pieces = at[node.result[0]], 0, []
        for operand in node.operands:
            end = start + self.length(next(iter(operand.core), None))
            inside = sympy.Lt(index, end) if operand is not node.operands[-1] else sympy.true
            if inside != sympy.false:
                pieces.append(
                    (
                        self.element(operand.value, {**at, **dict.fromkeys(operand.core, index - start)}),
                        inside,
                    )
                )
            if inside == sympy.true:
                break
            start = end
        return sympy.Piecewise(*pieces)
