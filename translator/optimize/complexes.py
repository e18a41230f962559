"""A rewrite is held to real numbers, unless it is marked as an identity of complex ones."""

from __future__ import annotations

from translator.ir.complexes import real_operands
from translator.ir.nodes import Node
from translator.ir.walk import walk
from translator.optimize.scope import Rule, Scope


def for_reals(rule: Rule) -> Rule:
    """It does not see complex values, and where it applies, the code refuses them at the call."""

    def careful(node: Node, scope: Scope) -> Node | None:
        if scope.is_complex(node):
            return None
        scope.hides_complex = True
        result = rule(node, scope)
        scope.hides_complex = False
        return result if result is None or scope.assume_real(node) else None

    return careful


def for_any(rule: Rule) -> Rule:
    """It applies to complex values too, unless it would hand them to a kernel for real ones."""

    def careful(node: Node, scope: Scope) -> Node | None:
        result = rule(node, scope)
        if result is None or not scope.has_complex:
            return result
        operands = (operand for part in walk(result) for operand in real_operands(part))
        return None if any(map(scope.is_complex, operands)) else result

    return careful
