r"""One step of reverse mode: from a node's cotangent to that of one of its children.

\sum_j W_{ij} x_j  with the cotangent g_i   gives x_j the cotangent   \sum_i g_i W_{ij}
"""

from __future__ import annotations

from translator.calculus import kernels, matrices
from translator.calculus.arithmetic import Arithmetic, over
from translator.calculus.cotangents import Cotangent, opposite, passed
from translator.calculus.gathers import scattered
from translator.calculus.slopes import NONE, UNKNOWN, slope, written_slope
from translator.diagnostics import TranslationError, error
from translator.ir.calls import measures_in, selection_in
from translator.ir.nodes import (
    Apply,
    Call,
    Const,
    Contract,
    Delta,
    Kernel,
    Node,
    Operand,
    Pullback,
    Reduce,
    Take,
)
from translator.ir.rebuild import fresh
from translator.ir.steps import substituted
from translator.ir.walk import children, walk
from translator.optimize.algebra import ONE, along, apply, count, negative, summed, total

_KERNEL_RULES = {**kernels.RULES, **matrices.RULES}
# How many of a kernel's operands it varies smoothly with, if not all.
_SMOOTH_OPERANDS = {
    **dict.fromkeys(("argsort", "peak"), 0),
    **dict.fromkeys(("shifted", "scatter"), 1),
}


def smooth_places(node: Node) -> list[int]:
    """The children whose change can change the node, other than by a jump."""
    places = range(len(children(node)))
    if isinstance(node, Apply):
        return [
            place for place in places if written_slope(node, place) != NONE and not _is_condition(node, place)
        ]
    if isinstance(node, Take | Reduce):
        return [] if isinstance(node, Reduce) and node.reduction.startswith("arg") else [0]
    return list(places[: _SMOOTH_OPERANDS.get(node.name)] if isinstance(node, Kernel) else places)


def _is_condition(node: Apply, place: int) -> bool:
    return node.function == "only" and place == 0


def refusal(what: str) -> TranslationError:
    return error("not-supported", f"cannot take a derivative {what}", help="give the derivative as an input")


def reversed_step(do: Arithmetic, node: Node, cotangent: Cotangent, place: int) -> Cotangent:
    if isinstance(node, Take):
        return scattered(do, node, cotangent)
    if isinstance(node, Kernel | Call):
        return _of_whole_axes(do, node, cotangent, place)
    child, bound = children(node)[place], node.axes if isinstance(node, Contract | Reduce) else ()
    if isinstance(node, Reduce):
        cotangent = cotangent if node.mask is None else cotangent.guarded(node.mask)
        factors = _of_reduction(node)
    elif isinstance(node, Apply) and node.function == "where":
        condition = _as_condition(do, node.arguments[0])
        cotangent, factors = cotangent.guarded(condition if place == 1 else opposite(condition)), []
    elif isinstance(node, Apply) and node.function not in ("add", "mul"):
        if written_slope(node, place) == UNKNOWN:
            raise refusal(f"of {node.function.replace('_', ' ')} by its first argument")
        factors = [slope(node, place)]
    elif isinstance(node, Apply) and node.function == "add":
        factors = []
    else:
        factors = [other for n, other in enumerate(children(node)) if n != place]
    return passed(do, cotangent, factors, [axis for axis in (*node.free, *bound) if axis not in child.free])


def _as_condition(do: Arithmetic, node: Node) -> Node:
    return node if do.scope.dtypes.of(node) == "boolean" else apply("nonzero", node)


def _of_reduction(node: Reduce) -> list[Node]:
    """The factors of the slope."""
    x, axes, mask = node.operand, node.axes, node.mask
    points = (count(axes) if mask is None else None) or summed(ONE, axes, mask)
    if node.reduction == "sum":
        return []
    if node.reduction == "mean":
        return [over(points)]
    if node.reduction == "var":
        return [Const(2), over(points), total([x, negative(Reduce("mean", x, axes, mask))])]
    if node.reduction == "prod":
        return [kernels.partial_product(x, axes[0], comparison) for comparison in ("lt", "gt")]
    assert node.reduction == "logsumexp"
    is_plain = mask is None and len(axes) == 1
    return [along("softmax", x, axes[0]) if is_plain else apply("exp", total([x, negative(node)]))]


def _of_whole_axes(do: Arithmetic, node: Kernel | Call, cotangent: Cotangent, place: int) -> Cotangent:
    operand, cotangent = node.operands[place], cotangent.dense(node.result)
    if isinstance(node, Call):
        found: kernels.Along | None = _of_call(do, node, cotangent.value, place)
    else:
        found = (
            _KERNEL_RULES[node.name](do, node, cotangent.value, place) if node.name in _KERNEL_RULES else None
        )
    if found is None:
        assert isinstance(node, Kernel)
        name = node.name.removesuffix("_by_exponent").removesuffix("_slope")
        raise refusal(f"of this {name.replace('_', ' ')}" + ("" if name == node.name else " twice"))
    value, axes = found
    own = dict(zip(axes, operand.core, strict=True))
    kept = [axis for axis, core in own.items() if core in operand.value.free]
    outer = [axis for axis in node.free if axis not in node.result and axis not in operand.value.free]
    cotangent = cotangent._replace(value=value, is_zeroed=False)
    return passed(do, cotangent, (), [*outer, *[axis for axis in axes if axis not in kept]]).renamed(own)


def _of_call(do: Arithmetic, node: Call, g: Node, place: int) -> kernels.Along:
    if any(count > 1 for count in node.groups) or any(map(selection_in, node.operands)):
        raise refusal(f"of {node.function}, which takes a tuple or a part of a sequence")
    if node.part:
        raise refusal(f"of {node.function}, which gives several results")
    inside, outside = do.monomial(g).split(node.result)
    axes = tuple(map(fresh, node.operands[place].core))
    places = (*node.places, place) if isinstance(node, Pullback) else (place,)
    weights = Operand(_measured(inside.node(), node), node.result)
    return do.times(
        outside.node(), Pullback(node.function, (*node.operands, weights), axes, places=places)
    ), axes


def _measured(weights: Node, call: Call) -> Node:
    """The weights, with the lengths that only the function's result tells taken from that result."""
    unknown = [axis for axis in call.result if axis.size is None]
    if not unknown:
        return weights
    ones = apply("ones_like", call)

    def identity(node: Node) -> Node | None:
        if not isinstance(node, Delta) or node.column not in unknown:
            return None
        return Kernel("diag", (Operand(ones, (node.column,)),), (node.row, node.column))

    weights = substituted(weights, identity)
    return weights if set(unknown) <= measures_in(walk(weights)).keys() else apply("mul", weights, ones)
