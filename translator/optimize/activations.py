"""GELU and SiLU, written out, become the library's function."""

from __future__ import annotations

import math

from translator.ir.nodes import Apply, Const, Node
from translator.optimize.algebra import Product, apply, factors, number, terms, without
from translator.optimize.scope import Scope

_TANH_SCALE = math.sqrt(2 / math.pi)

# x (1 + f(p(x))) / 2, by f: the function that it is, and p's coefficient for each power of x.
_GATES = {
    "tanh": ("gelu_tanh", {1: _TANH_SCALE, 3: _TANH_SCALE * 0.044715}),
    "erf": ("gelu", {1: math.sqrt(0.5)}),
}
# A constant that was printed with fewer digits is another function, as far as float64 can tell.
_TOLERANCE = 1e-9
_MAX_DEPTH = 5


def gelu(node: Node, scope: Scope) -> Node | None:
    whole = factors(scope, node)
    for gate in whole.above:
        rest = Product(without(whole.above, gate), whole.below, whole.negated)
        for x in scope.arguments(gate, "normal_cdf", sole=True):
            if fused := _fused(scope, "gelu", x, rest):
                return fused.node()
        opened = _opened(scope, gate)
        if opened is None:
            continue
        weight, function = opened
        name, wanted = _GATES[function.function]
        for x in rest.above:
            found = _coefficients(scope, function.arguments[0], x, 0) or {}
            if found.keys() == wanted.keys() and all(_close(found[power], wanted[power]) for power in wanted):
                return _scaled(rest._replace(above=[*without(rest.above, x), apply(name, x)]), 2 * weight)
    return None


def silu(node: Node, scope: Scope) -> Node | None:
    whole = factors(scope, node)
    for gate in whole.above:
        for x in scope.arguments(gate, "sigmoid", sole=True):
            if fused := _fused(scope, "silu", x, whole._replace(above=without(whole.above, gate))):
                return fused.node()
    return None


def _fused(scope: Scope, name: str, x: Node, rest: Product) -> Product | None:
    for factor in rest.above:
        if scope.numbering.same(factor, x):
            above = without(rest.above, factor)
            above.insert(rest.above.index(factor), apply(name, factor))
            return rest._replace(above=above)
    return None


def _opened(scope: Scope, gate: Node) -> tuple[float, Apply] | None:
    """(c, f(...)) if the gate is c + c f(...)."""
    parts = scope.arguments(gate, "add", sole=True)
    for constant, other in (parts, parts[::-1]) if len(parts) == 2 else ():
        weight = number(constant)
        if weight:
            scale, rest = _literals(factors(scope, other))
            function = scope.find(rest.node(), _GATES)
            if isinstance(function, Apply) and _close(scale, weight):
                return weight, function
    return None


def _literals(whole: Product) -> tuple[float, Product]:
    """The product of the literal factors, and what is left."""
    scale, rest = -1.0 if whole.negated else 1.0, Product([], [])
    for side, kept in ((whole.above, rest.above), (whole.below, rest.below)):
        for factor in side:
            if value := number(factor):
                scale = scale * value if side is whole.above else scale / value
            else:
                kept.append(factor)
    return scale, rest


def _scaled(whole: Product, weight: float) -> Node:
    scale, rest = _literals(whole)
    return (
        rest if _close(scale * weight, 1) else rest._replace(above=[Const(scale * weight), *rest.above])
    ).node()


def _coefficients(scope: Scope, node: Node, x: Node, depth: int) -> dict[float, float] | None:
    """The node as a sum of powers of x."""
    if scope.numbering.same(node, x):
        return {1: 1.0}
    if depth > _MAX_DEPTH:
        return None
    if power := scope.arguments(node, "pow"):
        exponent = number(power[1])
        if exponent is not None and scope.numbering.same(power[0], x):
            return {exponent: 1.0}
    result: dict[float, float] = {}
    for term in terms(scope, node):
        scale, rest = _literals(factors(scope, term))
        if rest.below or rest.above == [node] or len(rest.above) > 3:
            return None
        expanded = [(0.0, scale)]
        for factor in rest.above:
            inner = _coefficients(scope, factor, x, depth + 1)
            if inner is None or len(inner) > 2:
                return None
            expanded = [(p + q, a * b) for p, a in expanded for q, b in inner.items()]
        for degree, coefficient in expanded:
            result[degree] = result.get(degree, 0) + coefficient
    return result


def _close(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=_TOLERANCE)
