"""Kernels and reductions that SymPy lacks, written out with sums and arithmetic."""

from __future__ import annotations

import math

from translator.ir.nodes import Axis, Const, Contract, Delta, Kernel, Node, Position, Reduce
from translator.ir.rebuild import fresh, rename
from translator.optimize.algebra import ONE, apply, count, negative, summed


def written_out(node: Node) -> Node | None:
    if isinstance(node, Reduce):
        return _reduction(node)
    return _kernel(node) if isinstance(node, Kernel) else None


def _reduction(node: Reduce) -> Node | None:
    x, axes, mask = node.operand, node.axes, node.mask
    if node.reduction == "mean":
        points = count(axes) if mask is None else None
        return apply("div", summed(x, axes, mask), points or summed(ONE, axes, mask))
    if node.reduction == "var":
        return Reduce("mean", apply("pow", _less(x, Reduce("mean", x, axes, mask)), Const(2)), axes, mask)
    return apply("log", summed(apply("exp", x), axes, mask)) if node.reduction == "logsumexp" else None


def _kernel(node: Kernel) -> Node | None:
    x, core = node.operands[0].value, node.operands[0].core
    last = node.operands[-1].value
    if node.name == "frobenius_norm" or (node.name == "vector_norm" and _is(last, 2)):
        return apply("sqrt", Contract((x, x), core))
    if node.name == "vector_norm":
        if _is(last, math.inf):
            return Reduce("max", apply("abs", x), core)
        if _is(last, 1):
            return _total(apply("abs", x), core)
        if _is(last, 0):
            return _total(apply("indicator", apply("nonzero", x)), core)
        return apply("pow", _total(apply("pow", apply("abs", x), last), core), apply("div", ONE, last))
    if len(core) != 1 or not node.result:
        return None
    own = node.result[0]
    x = rename(x, {core[0]: own})
    if node.name == "diag":
        return apply("mul", Delta(*node.result), x)
    if node.name == "softmax":
        return apply("div", apply("exp", x), _total(apply("exp", x), (own,)))
    if node.name == "log_softmax":
        return _less(x, apply("log", _total(apply("exp", x), (own,))))
    if node.name == "layer_norm":
        spread = apply("sqrt", apply("add", Reduce("var", x, (own,)), last))
        return apply("div", _less(x, Reduce("mean", x, (own,))), spread)
    if node.name in ("cumsum", "cumprod"):
        earlier = fresh(own)
        mask = apply("le", Position(earlier), Position(own))
        return Reduce("sum" if node.name == "cumsum" else "prod", rename(x, {own: earlier}), (earlier,), mask)
    return None


def _is(node: Node, value: float) -> bool:
    return isinstance(node, Const) and node.value == value


def _less(left: Node, right: Node) -> Node:
    return apply("add", left, negative(right))


def _total(node: Node, axes: tuple[Axis, ...]) -> Node:
    """A sum as a product with ones, which has a matrix form."""
    return Contract((ONE, node), axes)
