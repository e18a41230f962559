"""A scale on a matrix product goes where it touches the fewest numbers.

(u @ v.T) / (norm(u) * norm(v).T)    becomes    (u / norm(u)) @ (v / norm(v)).T
(s * A * s.T) @ H                    becomes    s * (A @ (s * H))
"""

from __future__ import annotations

from collections.abc import Callable

from translator.ir.nodes import Apply, Contract, Node, Read
from translator.ir.walk import walk
from translator.optimize.algebra import Product, apply, factors, is_nonnegative, number, without
from translator.optimize.costs import elements, span
from translator.optimize.scope import Scope

_MIN_GAIN = 3  # in the numbers that a scale reads and writes
_ROOTS = (0.5, -0.5)


def into_an_operand(node: Node, scope: Scope) -> Node | None:
    """Scales that vary along the rows or the columns of the result."""
    return _moved_in(scope, node, lambda scale: bool(scale.free))


def number_into_an_operand(node: Node, scope: Scope) -> Node | None:
    """The same for one number, which gains less than NumPy's plain spelling is worth."""
    return _moved_in(scope, node, lambda scale: not scale.free)


def _moved_in(scope: Scope, node: Node, may_move: Callable[[Node], bool]) -> Node | None:
    whole = _with_roots_apart(scope, factors(scope, node, sole=True))
    for factor in whole.above:
        product = scope.find(factor, ("Contract",), sole=True)
        if not isinstance(product, Contract) or len(product.factors) != 2:
            continue
        rest, operands = whole._replace(above=without(whole.above, factor)), list(product.factors)
        for place, operand in enumerate(operands):
            scales, rest = rest.split(_fits(scope, operand, product, may_move))
            operands[place] = scales._replace(above=[operand, *scales.above]).node()
        if tuple(operands) != product.factors:
            return rest.times(Contract(tuple(operands), product.axes))
    return None


def _fits(
    scope: Scope, operand: Node, product: Contract, may_move: Callable[[Node], bool]
) -> Callable[[Node], bool]:
    """The test for whether a scale is better off on this operand."""

    def fits(scale: Node) -> bool:
        if not may_move(scale) or not set(scale.free) <= set(operand.free) - set(product.axes):
            return False
        # A batch may be one row, so a weight is only scaled by what takes a pass over it anyway.
        if scope.batched(product) and not scope.batched(operand) and not _is_measure_of(scale, operand):
            return False
        return _MIN_GAIN * elements(scope, span(scope, operand, scale)) <= elements(
            scope, span(scope, product)
        )

    return fits


def _is_measure_of(scale: Node, operand: Node) -> bool:
    ours, theirs = ({part.name for part in walk(node) if isinstance(part, Read)} for node in (scale, operand))
    return not ours.isdisjoint(theirs)


def out_of_an_operand(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Contract)
    for step in (1, -1) if len(node.factors) == 2 else ():
        operand, other = node.factors[::step]
        whole = _with_roots_apart(scope, factors(scope, operand))
        if len(operand.free) < 2 or len(whole.above) + len(whole.below) < 2:
            continue
        across, rest = whole.split(_is_cheaper_on(scope, other, operand))
        after, rest = rest.split(_is_cheaper_on(scope, node, operand))
        if (any(across) or any(after)) and set(rest.node().free) == set(operand.free):
            return after.times(Contract((rest.node(), across.times(other))[::step], node.axes))
    return None


def _is_cheaper_on(scope: Scope, target: Node, operand: Node) -> Callable[[Node], bool]:
    def is_cheaper(scale: Node) -> bool:
        if not scale.free or not set(scale.free) <= set(target.free):
            return False
        return _MIN_GAIN * elements(scope, span(scope, target, scale)) <= elements(
            scope, span(scope, operand)
        )

    return is_cheaper


def _with_roots_apart(scope: Scope, whole: Product) -> Product:
    """sqrt(a_i b_j) is an outer product in disguise. Wherever it is defined, the signs cancel."""
    apart = Product([], [], whole.negated)
    for factor, is_above in whole.sided():
        sides = (apart.above, apart.below) if is_above else (apart.below, apart.above)
        root = scope.find(factor, ("sqrt", "rsqrt", "pow")) if len(factor.free) > 1 else None
        if not isinstance(root, Apply) or (
            root.function == "pow" and number(root.arguments[1]) not in _ROOTS
        ):
            sides[0].append(factor)
            continue
        inner = factors(scope, root.arguments[0])
        is_whole = any(len(part.free) == len(factor.free) for part in [*inner.above, *inner.below])
        if inner.negated or is_whole or not scope.assume_real(root):
            sides[0].append(factor)
            continue
        for side, parts in zip(sides, (inner.above, inner.below), strict=True):
            for part in parts:
                magnitude = part if is_nonnegative(scope, part) else apply("abs", part)
                side.append(Apply(root.function, (magnitude, *root.arguments[1:])))
    return apart
