"""Arrays that the caller may leave out.

if h_0 is None:
    h_0 = np.zeros((m,), dtype=x.dtype)
"""

from __future__ import annotations

from dataclasses import replace

from translator.backends.code import Code, literal, tuple_text
from translator.backends.scope import Scope
from translator.backends.sizes import measured_in
from translator.ir.dtypes import FLOATS
from translator.ir.nodes import Dimension, Program, Size, SizeBinding


def with_sure_sizes(program: Program) -> Program:
    """No size is read from an array that may be absent. If no other can tell it, the array is required."""
    optional = {given.name for given in program.inputs if given.may_be_none}
    if not optional:
        return program
    others: dict[str, Dimension] = {}
    for given in sorted(program.inputs, key=lambda given: given.batched):
        for axis, size in enumerate(() if given.loose or given.may_be_none else given.shape):
            if isinstance(size, Size):
                others.setdefault(size.name, Dimension(given.name, axis))
    sizes = [
        SizeBinding(one.name, others[one.name])
        if one.name in others and not optional.isdisjoint(measured_in(one.value))
        else one
        for one in program.sizes
    ]
    needed = optional.intersection(name for one in sizes for name in measured_in(one.value))
    inputs = [replace(given, default=None) if given.name in needed else given for given in program.inputs]
    return replace(program, inputs=tuple(inputs), sizes=tuple(sizes))


def fillings(scope: Scope) -> list[str]:
    lines = []
    for given in scope.inputs.values():
        if given.default is not None and given.shape and not scope.is_held(given.name):
            shape = tuple_text([scope.sizes.integer(size).text for size in given.shape])
            array = filled(scope, given.default, shape)
            if given.dtype not in FLOATS:
                array = scope.call("to_integer" if given.dtype == "integer" else "to_mask", array)
            lines += [f"if {given.name} is None:", f"    {given.name} = {array.text}"]
    return lines


def filled(scope: Scope, number: float, shape: str) -> Code:
    if number in (0, 1):
        return scope.spell(
            f"{scope.library.module}.{'ones' if number else 'zeros'}({{0}}, {{like}})", Code(shape)
        )
    return scope.call("full", literal(number), Code(shape))
