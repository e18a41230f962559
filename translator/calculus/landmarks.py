r"""Where an integrand may have a peak, a kink or a jump, so that no quadrature can step over it.

\int e^{-(t - \mu)^2 / 2 \sigma^2} \max(0, t - K) dt   ->   break points at \mu and at K
\int e^{\kappa \cos t} dt   ->   none is plain to see, so \kappa \cos t is watched
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator

from translator.ir.dummies import Dummies
from translator.ir.nodes import Apply, Axis, Call, Const, Dummy, Integral, Kernel, Node, Operand, Series
from translator.ir.rebuild import fresh, rename
from translator.ir.usage import COMPARISONS
from translator.ir.walk import children
from translator.optimize.algebra import ONE, ZERO, apply, negative, number, product, summed, total
from translator.optimize.numbering import Numbering

_LINEAR = frozenset({"add", "mul", "neg"})
# Nothing special happens where the argument of one of these is 0.
_FEATURELESS = _LINEAR | {"sin", "cos", "where", "and", "or", "not", "indicator"}
_OF_A_DIFFERENCE = COMPARISONS | {"maximum", "minimum", "clip", "logaddexp"}
# Their tails fall slowly enough to show from afar where something happens.
_ALGEBRAIC = frozenset(
    {"div", "pow", "sqrt", "rsqrt", "cbrt", "abs", "log", "log1p", "log2", "log10", "arctan"}
)
_MONOTONIC_AROUND_ZERO = _ALGEBRAIC | {"mul", "neg", "exp", "cosh", "sinh"}
_WAVES = frozenset({"sin", "cos", "sinc_unnormalised", "sinc", "bessel_j", "bessel_y"})
# The argument at which the function takes a value.
_INVERSES = {"log": "exp", "log1p": "expm1", "arctan": "tan", "arcsinh": "sinh"}


def landmarks(node: Integral | Series) -> Iterator[Operand]:
    """The break points. One with `core` axes stands for a point at each of their positions."""
    numbering, dummies = Numbering({}), Dummies()
    bounds = (node.low, node.high) if isinstance(node, Integral) else (node.low,)
    first, last = number(node.low), number(node.high) if isinstance(node, Integral) else math.inf
    seen = {numbering.value(bound) for bound in bounds}
    for point in _Search(node.variable, dummies).under(node.operand):
        core = tuple([axis for axis in point.free if axis not in node.free])
        value, key = number(point), numbering.value(point)
        key = key._replace(axes=tuple([axis for axis in key.axes if axis not in core]))
        is_outside = value is not None and (
            value in (first, last)
            or (first is not None and last is not None and (value < first) == (value < last))
        )
        if (
            key in seen
            or is_outside
            or dummies.of(point) - dummies.of(node)
            or None in [a.size for a in core]
        ):
            continue
        seen.add(key)
        yield Operand(point, core)


def watched(node: Integral, kept: Collection[Axis]) -> Node | None:
    """A function with broad dips wherever the integrand may have a narrow peak that is at no break point.

    It varies along no axes but the `kept` ones.
    """
    dummies, parts = Dummies(), []
    for argument in _Watch(node.variable, dummies).under(node.operand):
        axes = tuple([axis for axis in argument.free if axis not in kept])
        if dummies.of(argument) <= dummies.of(node) | {node.variable} and None not in [a.size for a in axes]:
            size = apply("log1p", apply("pow", apply("abs", argument), Const(2)))
            parts.append(summed(size, axes) if axes else size)
    return total(parts) if parts else None


def frequency(node: Integral) -> Node | None:
    """The sum of the frequencies of the integrand's waves, as far as they are steady."""
    dummies = Dummies()
    slopes = _Waves(node.variable, dummies).under(node.operand)
    is_usable = all(
        set(slope.free) <= set(node.free) and dummies.of(slope) <= dummies.of(node) for slope in slopes
    )
    return total([apply("abs", slope) for slope in slopes]) if slopes and is_usable else None


class _Search:
    def __init__(self, dummy: Dummy, dummies: Dummies) -> None:
        self._dummy = dummy
        self._dummies = dummies
        self._found: dict[tuple[Node, bool], list[Node]] = {}

    def under(self, node: Node, is_bent: bool = False) -> list[Node]:
        """`is_bent` under any function that is no polynomial. An axis that is summed over gets a new name."""
        if not self._varies(node):
            return []
        if (node, is_bent) not in self._found:
            bends = isinstance(node, Kernel | Call) or (isinstance(node, Apply) and not _is_polynomial(node))
            points = self._at(node, is_bent)
            parts = (
                [(part.value, part.core) for part in node.operands] if isinstance(node, Kernel | Call) else []
            )
            for child, core in parts or [(child, ()) for child in children(node)]:
                bound = [axis for axis in child.free if axis in core or axis not in node.free]
                apart: dict[Axis, Axis] = {axis: fresh(axis) for axis in bound}
                points += [rename(point, apart) for point in self.under(child, is_bent or bends)]
            self._found[node, is_bent] = list(dict.fromkeys(points))
        return self._found[node, is_bent]

    def _at(self, node: Node, is_bent: bool) -> list[Node]:
        return [point for part in self._vanishing(node, is_bent) for point in self._solutions(part, ZERO)]

    def _varies(self, node: Node) -> bool:
        return self._dummy in self._dummies.of(node)

    def _vanishing(self, node: Node, is_bent: bool) -> list[Node]:
        """What is 0 wherever the node itself does something notable."""
        if not isinstance(node, Apply):
            return []
        first, *others = node.arguments
        if node.function in _OF_A_DIFFERENCE:
            return [total([first, negative(other)]) if number(other) != 0 else first for other in others]
        if node.function == "mul" and is_bent and sum(map(self._varies, node.arguments)) > 1:
            return list(node.arguments)
        if node.function == "div":
            return others
        if node.function == "pow" and _is_polynomial(node):
            return [first] if is_bent else []
        return [] if node.function in _FEATURELESS else list(node.arguments)

    def _solutions(self, node: Node, value: Node) -> list[Node]:
        """The dummy's values at which the node has this one, as far as they are plain to see."""
        if node is self._dummy:
            return [value]
        if not isinstance(node, Apply) or not self._varies(node):
            return []
        varying = [part for part in node.arguments if self._varies(part)]
        others = [part for part in node.arguments if not self._varies(part)]
        is_zero, (inner, *more) = number(value) == 0, varying
        if node.function == "where":
            return [point for branch in node.arguments[1:] for point in self._solutions(branch, value)]
        if more or (node.function == "div" and inner is not node.arguments[0]):
            line = self._line(node)
            return [_over(_less(value, line[1]), line[0])] if line else []
        if node.function == "add":
            return self._solutions(inner, _less(value, total(others)))
        if node.function == "mul":
            return self._solutions(inner, _over(value, product(others)))
        if node.function == "div":
            return self._solutions(inner, _times(value, *others))
        if node.function in ("neg", "abs"):
            values = [negative(value), value] if node.function == "abs" and not is_zero else [negative(value)]
            return [point for each in values for point in self._solutions(inner, each)]
        if node.function == "pow" and number(node.arguments[1]) == 2 and not is_zero:
            root = apply("sqrt", apply("abs", value))
            return [point for each in (negative(root), root) for point in self._solutions(inner, each)]
        if node.function in _INVERSES:
            at_zero = ONE if node.function == "log" else ZERO
            return self._solutions(inner, at_zero if is_zero else apply(_INVERSES[node.function], value))
        return []

    def _line(self, node: Node) -> tuple[Node, Node] | None:
        """The slope and the value at 0, if the node is linear in the dummy."""
        if node is self._dummy or not self._varies(node):
            return (ONE, ZERO) if node is self._dummy else (ZERO, node)
        if not isinstance(node, Apply) or node.function not in (*_LINEAR, "div"):
            return None
        lines = [line for line in map(self._line, node.arguments) if line]
        if len(lines) < len(node.arguments):
            return None
        slopes, starts = ([line[n] for line in lines] for n in (0, 1))
        if node.function in ("add", "neg"):
            return (
                (total(slopes), total(starts))
                if node.function == "add"
                else (negative(*slopes), negative(*starts))
            )
        place, *more = [n for n, part in enumerate(node.arguments) if self._varies(part)]
        if more or (node.function == "div" and place):
            return None
        others = starts[:place] + starts[place + 1 :]
        scale = product(others) if node.function == "mul" else apply("div", ONE, *others)
        return _times(slopes[place], scale), _times(starts[place], scale)


class _Watch(_Search):
    """Finds the arguments of exp and its like whose extremes and zeros are not all at break points."""

    def _at(self, node: Node, is_bent: bool) -> list[Node]:
        if not isinstance(node, Apply) or node.function in _FEATURELESS | _ALGEBRAIC | _OF_A_DIFFERENCE:
            return []
        return [argument for argument in node.arguments if not self._is_plain(argument)]

    def _is_plain(self, node: Node) -> bool:
        if not self._varies(node) or self._solutions(node, ZERO):
            return True
        varying = [part for part in children(node) if self._varies(part)]
        is_simple = isinstance(node, Apply) and node.function in _MONOTONIC_AROUND_ZERO
        return is_simple and len(varying) == 1 and self._is_plain(*varying)


class _Waves(_Search):
    """Finds the slopes of the arguments of sin and its like."""

    def _at(self, node: Node, is_bent: bool) -> list[Node]:
        line = self._line(node.arguments[-1]) if isinstance(node, Apply) and node.function in _WAVES else None
        return [line[0]] if line else []


def _is_polynomial(node: Apply) -> bool:
    exponent = number(node.arguments[-1]) if node.function == "pow" else None
    return node.function in _LINEAR or (exponent is not None and exponent >= 0 and exponent % 1 == 0)


def _less(first: Node, second: Node) -> Node:
    return total([first, negative(second)])


def _times(first: Node, second: Node) -> Node:
    return ZERO if number(first) == 0 else product([part for part in (first, second) if number(part) != 1])


def _over(value: Node, slope: Node) -> Node:
    """Where the slope is 0 nothing happens, and any finite point will do."""
    if number(value) == 0 or number(slope) in (0, 1):
        return value
    is_flat = apply("indicator", apply("eq", slope, ZERO))
    return apply("div", value, slope if number(slope) else total([slope, is_flat]))
