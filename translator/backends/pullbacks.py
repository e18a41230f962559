"""Lowering the derivative of a supplied function, which the library works out when the code runs.

    gradient = _pullback(D, "D", 0, ranks=(1, 0))(x, 1)

That is by argument 0, which has one axis of its own where the result has none, and with the weight 1.
"""

from __future__ import annotations

from translator.backends.code import Code
from translator.backends.kernels import outer_axes
from translator.backends.scope import Scope
from translator.backends.supplied import alias_of, passed_operand
from translator.backends.values import Layout, Value, joined
from translator.diagnostics import error
from translator.ir.nodes import Pullback


def lower_pullback(scope: Scope, node: Pullback, hint: Layout) -> Value:
    if scope.library.name == "numpy":
        raise error(
            "not-supported",
            f"NumPy cannot differentiate {node.function}, a function that the caller supplies",
            help='use the "torch" or "jax" back end, define the function, or give its derivative as an input',
        )
    outer = outer_axes(node, hint)
    values = [passed_operand(scope, node, operand, outer, {}) for operand in node.operands]
    count = len(node.operands) - len(node.places)
    code = Code(alias_of(scope, node.function, ()))
    for place, weights in zip(node.places, node.operands[count:], strict=True):
        ranks = len(node.operands[place].core), len(weights.core)
        code = scope.spell(
            '_pullback({0}, "{name}", {place}, ranks={ranks})',
            code,
            name=node.function,
            place=place,
            ranks=ranks,
        )
    return joined(
        Code(f"{code.text}({', '.join(value.text for value in values)})"), values, (*outer, *node.result)
    )
