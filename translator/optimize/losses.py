r"""Classification losses, written out, become the library's kernel.

-\log \mathrm{softmax}(z)_y                         becomes    cross_entropy(z, y)
-y \log \sigma(z) - (1 - y) \log \sigma(-z)         becomes    binary_cross_entropy(z, y)
"""

from __future__ import annotations

from translator.ir.nodes import Apply, Contract, Kernel, Node, Operand, Position, Reduce, Take
from translator.ir.rebuild import with_children
from translator.ir.walk import children, walk
from translator.optimize.algebra import Product, apply, factors, negative, terms, total, without
from translator.optimize.integers import polynomial
from translator.optimize.scope import Scope
from translator.optimize.softmax import normalised


def cross_entropy(node: Node, scope: Scope) -> Node | None:
    if isinstance(node, Take):
        return _of_label(scope, node)
    parts = terms(scope, node, sole=True)
    for part in parts:
        subtracted = scope.arguments(part, "neg", sole=True)
        logarithm = scope.find(subtracted[0] if subtracted else part, ("logsumexp",), sole=True)
        for other in without(parts, part) if logarithm else ():
            assert logarithm is not None
            picked = normalised(scope, "log_softmax", other if subtracted else negative(other), logarithm)
            if isinstance(picked, Take) and (value := _of_label(scope, picked)):
                rest = without(without(parts, part), other)
                return total([value if subtracted else negative(value), *rest])
    return None


def _of_label(scope: Scope, take: Take) -> Node | None:
    logarithms = scope.kernel(take.operand, "log_softmax", sole=True)
    if logarithms is None or logarithms.result != (take.axis,) or take.clamp:
        return None
    # Positions that are counted are a slice or a diagonal, and more labels than rows would repeat the work.
    if any(isinstance(part, Position) for part in walk(take.position)) or not scope.batched(take.position):
        return None
    if not set(take.position.free) <= set(logarithms.free) - {take.axis} or isinstance(take.position, Apply):
        return None
    return negative(Kernel("cross_entropy", (*logarithms.operands, Operand(take.position))))


def binary_cross_entropy(node: Node, scope: Scope) -> Node | None:
    """a log σ(z) + b log σ(-z) takes one logarithm, since the two differ by z."""
    parts = terms(scope, node, sole=True)
    weighted = [(part, *found) for part in parts if (found := _weighted_logarithm(scope, part))]
    for first, a, z in weighted:
        for second, b, opposite in weighted:
            if not scope.arguments(z, "neg") and scope.numbering.same(negative(z), opposite):
                return total([_one_logarithm(scope, a, b, z), *without(without(parts, first), second)])
    return None


def _weighted_logarithm(scope: Scope, term: Node) -> tuple[Product, Node] | None:
    whole = factors(scope, term, sole=True)
    for factor in whole.above:
        for z in scope.arguments(factor, "log_sigmoid", sole=True):
            return whole._replace(above=without(whole.above, factor)), z
    return None


def _one_logarithm(scope: Scope, a: Product, b: Product, z: Node) -> Node:
    both = (polynomial(scope, a.node()) + polynomial(scope, b.node())).constant
    if both in (1, -1):
        loss = apply("binary_cross_entropy", z, a.node() if both == 1 else negative(a.node()))
        return negative(loss) if both == 1 else loss
    return total([apply("mul", total([a.node(), b.node()]), apply("log_sigmoid", z)), negative(b.times(z))])


def signs(node: Node, scope: Scope) -> Node | None:
    """The minus sign that a kernel left inside a sum moves out, to meet the one that the formula has."""
    if isinstance(node, Contract | Reduce):
        parts = children(node)
        inner = scope.arguments(parts[0], "neg", sole=True) if len(parts) == 1 else ()
        return negative(with_children(node, inner)) if inner else None
    whole = factors(scope, node, sole=True)
    minuses = [part for part in [node, *children(node)] if scope.arguments(part, "neg", sole=True)]
    return whole.node() if minuses and minuses != [node] else None
