"""Sums and products as flat lists, however they were bracketed or split into statements."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from translator.ir.nodes import Apply, Axis, Const, Contract, Kernel, Node, Operand, Read, Reduce, Size, Take
from translator.ir.walk import children
from translator.optimize.scope import Scope, head

ZERO, ONE, MINUS_INFINITY = Const(0), Const(1), Const(-math.inf)

# Deeper than any pattern needs. It bounds the work at each node of a long nest.
_MAX_DEPTH = 8
_MAX_PARTS = 64

_FOLDED: dict[str, Callable[..., float]] = {
    "add": lambda *parts: math.fsum(parts),
    "mul": lambda *parts: math.prod(parts),
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "pow": math.pow,
    "sqrt": math.sqrt,
}
_SIZE_ARITHMETIC = frozenset({*_FOLDED, "rsqrt", "floordiv"})
_NONNEGATIVE = frozenset(
    {"abs", "sqrt", "rsqrt", "exp", "sigmoid", "softplus", "softmax", "vector_norm", "squared_distances"}
)
_SIGN_KEEPING = frozenset({"add", "mul", "div", "Contract", "mean", "prod", "min", "max"})


def apply(function: str, *arguments: Node) -> Apply:
    return Apply(function, arguments)


def along(name: str, operand: Node, axis: Axis) -> Kernel:
    """A kernel that maps one axis to itself."""
    return Kernel(name, (Operand(operand, (axis,)),), (axis,))


def negative(node: Node) -> Node:
    if isinstance(node, Const):
        return Const(-node.value)
    return node.arguments[0] if isinstance(node, Apply) and node.function == "neg" else apply("neg", node)


def total(parts: Sequence[Node]) -> Node:
    parts = [part for part in parts if not (isinstance(part, Const) and part.value == 0)]
    return Apply("add", tuple(parts)) if len(parts) > 1 else parts[0] if parts else ZERO


def product(parts: Sequence[Node]) -> Node:
    return Apply("mul", tuple(parts)) if len(parts) > 1 else parts[0] if parts else ONE


def summed(operand: Node, axes: tuple[Axis, ...], mask: Node | None = None) -> Node:
    return Contract((operand,), axes) if mask is None else Reduce("sum", operand, axes, mask)


def count(axes: Iterable[Axis]) -> Node | None:
    """How many points the axes have, if that is known before the values are."""
    sizes = [axis.size for axis in axes]
    return None if None in sizes else product([size for size in sizes if size is not None])


class Product(NamedTuple):
    """The factors `above` the line over those `below` it, with a sign."""

    above: list[Node]
    below: list[Node]
    negated: bool = False

    def node(self) -> Node:
        value = product(self.above)
        if self.below:
            value = apply("div", value, product(self.below))
        return negative(value) if self.negated else value

    def split(self, test: Callable[[Node], bool]) -> tuple[Product, Product]:
        """The factors that pass the test, and the others with the sign."""
        passed, others = Product([], []), Product([], [], self.negated)
        for factor in self.above:
            (passed if test(factor) else others).above.append(factor)
        for factor in self.below:
            (passed if test(factor) else others).below.append(factor)
        return passed, others

    def sided(self) -> list[tuple[Node, bool]]:
        """Each factor, with whether it is above the line. One node may stand on both sides."""
        return [*((factor, True) for factor in self.above), *((factor, False) for factor in self.below)]

    def along(self, axis: Axis) -> tuple[Product, Product]:
        return self.split(lambda factor: axis in factor.free)

    def joined(self, other: Product) -> Product:
        return Product(self.above + other.above, self.below + other.below, self.negated != other.negated)

    def times(self, node: Node) -> Node:
        return self._replace(above=[*self.above, node]).node()


def factors(scope: Scope, *nodes: Node, sole: bool = False) -> Product:
    """The product of `nodes`, taken apart. With `sole`, a value that is needed elsewhere stays whole."""
    sides: tuple[list[Node], list[Node]] = ([], [])
    negated = False
    pending = [(node, 0, 0) for node in reversed(nodes)]
    while pending:
        node, side, depth = pending.pop()
        within = depth < _MAX_DEPTH and len(sides[0]) + len(sides[1]) < _MAX_PARTS
        found = scope.find(node, ("mul", "div", "neg", "pow"), sole=sole and depth > 0) if within else None
        if not isinstance(found, Apply) or (found.function == "pow" and number(found.arguments[1]) != -1):
            if not (isinstance(node, Const) and node.value == 1):
                sides[side].append(node)
        elif found.function == "div":
            pending += [(found.arguments[1], 1 - side, depth + 1), (found.arguments[0], side, depth + 1)]
        elif found.function == "pow":
            pending.append((found.arguments[0], 1 - side, depth + 1))
        else:
            negated ^= found.function == "neg"
            pending += [(part, side, depth + 1) for part in reversed(found.arguments)]
    return Product(*sides, negated)


def scaled(scope: Scope, node: Node) -> tuple[Node, Product]:
    """The one array in a product that nothing else needs, and the scalars around it. Else the node and 1."""
    if scope.find(node, ("mul", "div", "neg"), sole=True):
        above, below, negated = factors(scope, node, sole=True)
        arrays = [factor for factor in above if factor.free]
        if len(arrays) == 1 and not any(factor.free for factor in below):
            return arrays[0], Product(without(above, arrays[0]), below, negated)
    return node, Product([], [])


def terms(scope: Scope, node: Node, *, sole: bool = False) -> list[Node]:
    """The parts of a sum. One that is subtracted is a "neg"."""
    parts: list[Node] = []
    pending = [(node, 0)]
    while pending:
        part, depth = pending.pop()
        within = depth < _MAX_DEPTH and len(parts) < _MAX_PARTS
        inner = scope.arguments(part, "add", sole=sole and depth > 0) if within else ()
        pending += [(term, depth + 1) for term in reversed(inner)]
        if not inner:
            parts.append(part)
    return parts


def without(nodes: Sequence[Node], unwanted: Node) -> list[Node]:
    """All but the first occurrence of one node."""
    place = nodes.index(unwanted)
    return [*nodes[:place], *nodes[place + 1 :]]


def number(node: Node, depth: int = 0) -> float | None:
    """The value of arithmetic on literals."""
    if isinstance(node, Const):
        return node.value
    if not isinstance(node, Apply) or node.function not in _FOLDED or node.free or depth > _MAX_DEPTH:
        return None
    values = []
    for argument in node.arguments:
        value = number(argument, depth + 1)
        if value is None:
            return None
        values.append(value)
    try:
        return float(_FOLDED[node.function](*values))
    except (ArithmeticError, ValueError):
        return None


def is_plain_number(scope: Scope, node: Node, roles: tuple[str, ...] = ("size",), depth: int = 0) -> bool:
    """Whether generated code holds this as a Python number: literals, sizes and inputs with these roles."""
    if node.free or depth > _MAX_DEPTH:
        return False
    if isinstance(node, Read) and node.name in scope.inputs:
        return scope.inputs[node.name].role in roles
    found = scope.find(node, {"Const", "Size", *_SIZE_ARITHMETIC})
    if isinstance(found, Apply):
        return all(is_plain_number(scope, part, roles, depth + 1) for part in found.arguments)
    return isinstance(found, Const | Size)


def is_real(scope: Scope, node: Node) -> bool:
    """Whether this is an array of real numbers, which fused kernels need."""
    return bool(node.free) and scope.dtypes.of(node) == "real"


def is_nonnegative(scope: Scope, node: Node, depth: int = 0) -> bool:
    """Whether the node's form alone rules out a negative value."""
    if isinstance(node, Const | Size):
        return isinstance(node, Size) or node.value >= 0
    found = scope.find(node, {*_NONNEGATIVE, *_SIGN_KEEPING, "pow", "Take"}) if depth < _MAX_DEPTH else None
    if found is None or head(found) in _NONNEGATIVE:
        return found is not None
    parts = children(found)[:1] if isinstance(found, Take) else children(found)
    if head(found) == "pow":
        return number(parts[1]) in (2, 4, -2) or is_nonnegative(scope, parts[0], depth + 1)
    if head(found) in ("mul", "Contract") and len(parts) == 2 and scope.numbering.same(*parts):
        return True
    return all(is_nonnegative(scope, part, depth + 1) for part in parts)


class Sum(NamedTuple):
    """The product of `factors`, summed over the points of `axes` where `mask` holds."""

    factors: tuple[Node, ...]
    axes: tuple[Axis, ...]
    mask: Node | None = None


def as_sum(scope: Scope, node: Node, *, sole: bool = False) -> Sum | None:
    found = scope.find(node, ("Contract", "sum"), sole=sole)
    if isinstance(found, Reduce):
        return Sum((found.operand,), found.axes, found.mask)
    return Sum(found.factors, found.axes) if isinstance(found, Contract) else None
