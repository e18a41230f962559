"""Lowering the kernel of a linear recurrence, to a helper that picks its method by the device."""

from __future__ import annotations

from translator.backends.arranging import aligned, relabelled, spread
from translator.backends.scope import Scope
from translator.backends.values import Layout, Value, joined, ordered
from translator.ir.nodes import Const, Kernel
from translator.ir.rebuild import fresh, rename


def lower_linear_scan(scope: Scope, node: Kernel, hint: Layout) -> Value:
    x, decay, start, backwards = node.operands
    (result,), steps = node.result, fresh(node.result[0])
    frame = tuple(steps if axis is result else axis for axis in ordered(node.free, hint))
    terms, factors = (rename(operand.value, {operand.core[0]: steps}) for operand in (x, decay))
    values = [
        aligned(scope, scope.real(scope.lower_wide(factors, frame)), frame),
        spread(scope, scope.lower_real(terms, frame), frame, (steps,)),
        aligned(scope, scope.lower_real(start.value, frame), frame),
    ]
    if scope.has_complex and scope.dataflow.is_complex(node):  # the terms set the dtype
        values[1] = values[1].spelt(scope.spell("{0} + 0j", values[1]), kind="complex")
    along = scope.along(frame.index(steps) - len(frame))
    if isinstance(backwards.value, Const) and backwards.value.value:
        along += ", reverse=True"
    code = scope.spell("_linear_scan({0}, {1}, {2}, {axis})", *values, axis=along)
    return relabelled(joined(code, values, frame), (steps,), node.result)
