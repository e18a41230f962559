"""Lowering calls of the functions that the caller supplies."""

from __future__ import annotations

from translator.backends.arranging import aligned
from translator.backends.code import Code, tuple_text
from translator.backends.kernels import Axes, outer_axes, whole
from translator.backends.scope import Scope
from translator.backends.values import ARRAY, Layout, Value, joined
from translator.ir.nodes import Call, Operand, Read
from translator.ir.usage import Use


def lower_call(scope: Scope, node: Call, hint: Layout) -> Value:
    outer = outer_axes(node, hint)
    values = [_operand(scope, operand, outer) for operand in node.operands]
    if all(value.form != ARRAY or value.is_opaque for value in values):
        values = [scope.argument(value) if value.scalars else value for value in values]
    layout = (*outer, *node.result)
    known = scope.checks and all(axis.size is not None for axis in layout)
    asked = [scope.size(axis).text for axis in layout if known]
    use = scope.usage.nodes.get(node, Use.COMPUTED)
    if use != Use.PASSED:
        asked.append(f"like={tuple_text(scope.precision.models() if use == Use.COMPUTED else [])}")
    name = _alias(scope, node.function, tuple(asked))
    return joined(Code(f"{name}({', '.join(value.text for value in values)})"), values, layout)


def _operand(scope: Scope, operand: Operand, outer: Axes) -> Value:
    read = operand.value
    if not isinstance(read, Read) or read.name not in scope.inputs:
        return whole(scope, operand, outer, real=False)
    given = scope.inputs[read.name]
    if not scope.usage.is_opaque(given):
        return whole(scope, operand, outer, real=False)
    # An array gains the axes that the call is repeated over. Any other object goes as it is.
    value = scope.lower(read)._replace(form=ARRAY, scalars=frozenset())
    frame = (*[None if axis in operand.core else axis for axis in outer], *operand.core)
    arranged = aligned(scope, value._replace(loose=False), frame)
    if arranged.text == value.text:
        return value._replace(is_opaque=True)
    code = scope.spell(
        '{0} if getattr({1}, "ndim", 0) >= {rank} else {1}', arranged, value, rank=len(read.axes) or 1
    )
    return scope.named(arranged.spelt(code), f"each_{read.name}")._replace(is_opaque=True)


def _alias(scope: Scope, function: str, asked: tuple[str, ...]) -> str:
    """The name to call a supplied function by, where this is asked of its result."""
    aliases = scope.aliases.setdefault(function, {})
    if asked not in aliases:
        own = function if asked else scope.spelling.get(function, function)
        aliases[asked] = scope.names.fresh(function) if aliases else own
    return aliases[asked]


def wrappers(scope: Scope) -> list[str]:
    """The lines that define those names."""
    lines = []
    for function, aliases in scope.aliases.items():
        given = scope.spelling.get(function, function)
        # The alias that reuses the function's own name must be made last.
        for asked, alias in reversed(aliases.items()):
            wrapped = f'{scope.module.respell("_returning")}({given}, "{function}", {", ".join(asked)})'
            if asked or alias != given:
                lines.append(f"{alias} = {wrapped if asked else given}")
    return lines
