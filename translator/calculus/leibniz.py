r"""The reverse of an integral or a series.

\int_a^b f(t, u) dt   gives u the cotangent   g \int_a^b \partial_u f dt,   and b the cotangent   g f(b, u)
"""

from __future__ import annotations

from collections.abc import Mapping

from translator.calculus.arithmetic import Arithmetic
from translator.calculus.cotangents import Cotangent, passed
from translator.ir.dummies import with_dummy_at
from translator.ir.nodes import Axis, Const, Integral, Node, Series
from translator.ir.rebuild import rename, with_children
from translator.ir.walk import children


def under_the_sign(
    do: Arithmetic,
    node: Integral | Series,
    outer: Mapping[Axis, Axis],
    inner: Cotangent,
    cotangent: Cotangent,
) -> Cotangent:
    """`inner` is the derivative of the operand by one of its parts, along the `outer` axes."""
    renaming = {axis: inner.ties.get(new, new) for axis, new in outer.items()}
    bounds = [rename(bound, renaming) for bound in children(node)[1:]]
    summed = [new for new in outer.values() if new not in inner.ties]
    return passed(
        do, cotangent.renamed(renaming), [with_children(node, [inner.zeroed().value, *bounds])], summed
    )


def at_bound(do: Arithmetic, node: Integral, bound: Node, sign: int, cotangent: Cotangent) -> Cotangent:
    value = with_dummy_at(node.operand, node.variable, bound)
    return passed(do, cotangent, [Const(sign), value], [axis for axis in node.free if axis not in bound.free])
