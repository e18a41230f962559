r"""A derivative whose order is an argument, by arithmetic on Taylor coefficients.

\frac{d^n}{dx^n} u v   ->   n! \sum_{j \le n} u_j v_{n-j},   where u_j is the j-th coefficient of u at x
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce

from translator.diagnostics import Span, error
from translator.ir.dummies import Dummies, with_dummy_at
from translator.ir.nodes import (
    Apply,
    Axis,
    Const,
    Contract,
    Dummy,
    Kernel,
    Node,
    Operand,
    Position,
    Reduce,
    Take,
)
from translator.ir.rebuild import fresh, rename
from translator.meaning.shapes.values import call, negate

_ZERO, _ONE = Const(0), Const(1)


def _exp(u: Node) -> Node:
    return call("exp", u)


def _half(*parts: Node) -> Node:
    return call("mul", Const(0.5), call("add", *parts))


# Each in terms of functions whose derivatives of every order have a closed form.
_DEFINITIONS: dict[str, Callable[..., Node]] = {
    "div": lambda u, v: call("mul", u, call("pow", v, Const(-1))),
    "sqrt": lambda u: call("pow", u, Const(0.5)),
    "cos": lambda u: call("sin", call("add", u, Const(math.pi / 2))),
    "tan": lambda u: call("div", call("sin", u), call("cos", u)),
    "sinh": lambda u: _half(_exp(u), negate(_exp(negate(u)))),
    "cosh": lambda u: _half(_exp(u), _exp(negate(u))),
    "sigmoid": lambda u: call("div", _ONE, call("add", _ONE, _exp(negate(u)))),
    "tanh": lambda u: call("div", call("sinh", u), call("cosh", u)),
}


class Taylor:
    """Coefficients lie along `axis`, which has one position more than the order."""

    def __init__(self, variable: Dummy, point: Node, axis: Axis, span: Span) -> None:
        self._variable, self._point, self._axis, self._span = variable, point, axis, span
        self._k, self._dummies = Position(axis), Dummies()
        self._known: dict[Node, Node] = {}

    def derivative(self, node: Node, order: Node) -> Node:
        return call("mul", call("factorial", order), Take(self._of(node), self._axis, order))

    def _of(self, node: Node) -> Node:
        if node not in self._known:
            self._known[node] = self._coefficients(node)
        return self._known[node]

    def _varies(self, node: Node) -> bool:
        return self._variable in self._dummies.of(node)

    def _value(self, node: Node) -> Node:
        return with_dummy_at(node, self._variable, self._point)

    def _coefficients(self, node: Node) -> Node:
        if node is self._variable or not self._varies(node):
            slope = call("indicator", call("eq", self._k, _ONE)) if node is self._variable else _ZERO
            return call("where", call("eq", self._k, _ZERO), self._value(node), slope)
        name, arguments = (node.function, node.arguments) if isinstance(node, Apply) else ("", ())
        if name in _DEFINITIONS:
            return self._of(_DEFINITIONS[name](*arguments))
        if name in ("add", "neg"):
            return call(name, *map(self._of, arguments))
        if name == "mul":
            varying = reduce(self._product, map(self._of, filter(self._varies, arguments)))
            constants = [part for part in arguments if not self._varies(part)]
            return call("mul", *constants, varying) if constants else varying
        if name == "pow" and self._varies(arguments[1]):
            return self._of(_exp(call("mul", arguments[1], call("log", arguments[0]))))
        if name not in ("exp", "log", "sin", "pow"):
            message = "a derivative whose order is a symbol can only be taken of elementary functions"
            raise error("not-supported", message, self._span, "write the order as a number")
        return self._composed(name, *arguments)

    def _lagged(self, coefficients: Node, j: Axis) -> Node:
        own = fresh(self._axis)
        lag = call("add", self._k, negate(Position(j)))
        return Take(rename(coefficients, {self._axis: own}), own, lag, clamp=True)

    def _product(self, first: Node, second: Node) -> Node:
        j = fresh(self._axis)
        terms = call("mul", rename(first, {self._axis: j}), self._lagged(second, j))
        return Reduce("sum", terms, (j,), call("le", Position(j), self._k))

    def _composed(self, name: str, inner: Node, *constants: Node) -> Node:
        """f(u) is the sum of f_m (u - u_0)^m, and to multiply by u - u_0 is to apply a triangular matrix."""
        if inner is self._variable:
            return _closed_form(name, self._axis, self._point, *constants)
        m, j, column = (fresh(self._axis) for _ in range(3))
        matrix = call("where", call("lt", Position(j), self._k), self._lagged(self._of(inner), j), _ZERO)
        operands = (Operand(matrix, (self._axis, j)), Operand(Position(m)))
        powers = Take(Kernel("matrix_power", operands, (self._axis, column)), column, _ZERO)
        return Contract((_closed_form(name, m, self._value(inner), *constants), powers), (m,))


def _closed_form(name: str, axis: Axis, u: Node, exponent: Node = _ONE) -> Node:
    """The function's own coefficients at u."""
    m, j = Position(axis), fresh(axis)
    if name == "log":
        later = call("maximum", m, _ONE)
        slope = call("div", call("pow", call("div", Const(-1), u), later), negate(later))
        return call("where", call("eq", m, _ZERO), call("log", u), slope)
    if name == "pow":
        ratios = call("div", call("add", exponent, negate(Position(j))), call("add", Position(j), _ONE))
        binomial = Reduce("prod", ratios, (j,), call("lt", Position(j), m))
        # Beyond a polynomial's degree, 0 must not meet a negative power of 0.
        lowered = call("where", call("eq", binomial, _ZERO), _ZERO, call("add", exponent, negate(m)))
        return call("mul", binomial, call("pow", u, lowered))
    turned = call("add", u, call("mul", Const(math.pi / 2), m))
    return call("div", _exp(u) if name == "exp" else call("sin", turned), call("factorial", m))
