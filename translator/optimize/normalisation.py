"""(x - mean) / sqrt(variance + epsilon), or x / sqrt(mean square + epsilon), becomes one kernel.

Over x's last axes it is a layer norm or an RMS norm, and over all but a channel axis a batch norm.
A scale and a shift join the kernel if it has a place for them.
"""

from __future__ import annotations

from typing import NamedTuple

from translator.ir.nodes import Axis, Const, Kernel, Node, Operand, Reduce, Take
from translator.ir.order import natural_order
from translator.ir.rebuild import rename
from translator.optimize.algebra import (
    ZERO,
    Product,
    Sum,
    as_sum,
    count,
    factors,
    is_plain_number,
    is_real,
    number,
    product,
    terms,
    total,
    without,
)
from translator.optimize.integers import polynomial
from translator.optimize.scope import Scope

_NUMBERS = ("size", "constant")
_KERNELS = ("layer_norm", "rms_norm", "batch_norm")
_MAX_NESTED_SUMS = 4


class _Mean(NamedTuple):
    operand: Node
    axes: tuple[Axis, ...]


def normalisation(node: Node, scope: Scope) -> Node | None:
    whole = factors(scope, node)
    for factor, is_above in reversed(whole.sided()):
        below = not is_above
        radicand = _radicand(scope, factor, below)
        for numerator in whole.above if radicand else ():
            if radicand and (kernel := _normalised(scope, numerator, radicand)):
                above = [kernel if part is numerator else part for part in whole.above]
                if below:
                    return Product(above, without(whole.below, factor), whole.negated).node()
                return Product(without(above, factor), whole.below, whole.negated).node()
    return None


def _radicand(scope: Scope, factor: Node, below: bool) -> Node | None:
    """r, if this factor divides by sqrt(r)."""
    power = scope.arguments(factor, "pow")
    if power and number(power[1]) == (0.5 if below else -0.5):
        return power[0]
    return next(iter(scope.arguments(factor, "sqrt" if below else "rsqrt")), None)


def _normalised(scope: Scope, numerator: Node, radicand: Node) -> Node | None:
    parts = terms(scope, radicand)
    varying = [part for part in parts if not is_plain_number(scope, part, _NUMBERS)]
    axes = tuple([axis for axis in natural_order(numerator) if axis not in radicand.free])
    if len(varying) != 1 or not axes or not is_real(scope, numerator):
        return None
    epsilon = Operand(total(without(parts, varying[0])))
    x = _uncentred(scope, numerator, axes)
    if x is not None and _is_variance(scope, varying[0], x, axes):
        return _standardised(x, axes, epsilon)
    root = _root_of_mean_square(scope, varying[0])
    if natural_order(numerator)[-len(axes) :] == axes and _is_mean_of(scope, root, numerator, axes):
        return Kernel("rms_norm", (Operand(numerator, axes), epsilon), axes)
    return None


def _standardised(x: Node, axes: tuple[Axis, ...], epsilon: Operand) -> Node:
    order = natural_order(x)
    core = order[min(map(order.index, axes)) :]
    if len(core) == len(axes) + 1 and core[1] not in axes:
        return Kernel("batch_norm", (Operand(x, core), epsilon), core)
    if len(core) == len(axes) + 1 and core[-1] not in axes:  # The channels come last.
        core = (core[0], core[-1], *core[1:-1])
        return Kernel("batch_norm", (Operand(x, core), epsilon), core)
    return Kernel("layer_norm", (Operand(x, axes), epsilon), axes)


def _uncentred(scope: Scope, node: Node, axes: tuple[Axis, ...]) -> Node | None:
    """x, if the node is x less its mean along the axes."""
    parts = scope.arguments(node, "add")
    for part in parts:
        for mean in scope.arguments(part, "neg") if set(axes).isdisjoint(part.free) else ():
            x = total(without(parts, part))
            if _is_mean_of(scope, _mean(scope, mean), x, axes):
                return x
    return None


def _is_mean_of(scope: Scope, mean: _Mean | None, x: Node, axes: tuple[Axis, ...]) -> bool:
    """Whether it averages x over these axes, whatever it calls them and however x's sums are bracketed."""
    if mean is None or len(mean.axes) != len(axes):
        return False
    ours, theirs = (scope.numbering.value(total(terms(scope, node))) for node in (x, mean.operand))
    if ours.number != theirs.number or not set(axes) <= set(ours.axes):
        return False
    pairs = zip(ours.axes, theirs.axes, strict=True)
    return all(
        other in mean.axes if own in axes else other is own and own not in mean.axes for own, other in pairs
    )


def _mean(scope: Scope, node: Node) -> _Mean | None:
    """The node as one mean, however its sums are nested and wherever it divides by their lengths."""
    whole, axes = factors(scope, node), tuple[Axis, ...]()
    summed: list[Axis] = []
    for _ in range(_MAX_NESTED_SUMS):
        inner = scope.find(whole.above[0], ("mean",)) if len(whole.above) == 1 else None
        found = _sum(scope, whole.above[0]) if len(whole.above) == 1 else None
        if isinstance(inner, Reduce):
            found = Sum((inner.operand,), inner.axes, inner.mask)
        if found is None or found.mask is not None or set(found.axes) & set(axes):
            break
        summed += found.axes if inner is None else ()
        axes += found.axes
        parts = factors(scope, *found.factors)
        whole = Product(parts.above, whole.below + parts.below, whole.negated != parts.negated)
    size = count(summed)
    if not axes or whole.negated or size is None:
        return None
    is_mean = polynomial(scope, product(whole.below)).equals(polynomial(scope, size))
    return _Mean(product(whole.above), axes) if is_mean else None


def _sum(scope: Scope, node: Node) -> Sum | None:
    """A squared norm is a sum too."""
    power = scope.arguments(node, "pow")
    norm = scope.kernel(power[0], "vector_norm") if power and number(power[1]) == 2 else None
    if norm is None or number(norm.operands[1].value) != 2:
        return as_sum(scope, node)
    return Sum((norm.operands[0].value,) * 2, norm.operands[0].core)


def _root_of_mean_square(scope: Scope, node: Node) -> _Mean | None:
    """r and its axes, if the node is the mean of r^2."""
    mean = _mean(scope, node)
    if mean is None:
        return None
    power, roots = scope.arguments(mean.operand, "pow"), scope.arguments(mean.operand, "mul")
    if power and number(power[1]) == 2:
        return mean._replace(operand=power[0])
    return mean._replace(operand=roots[0]) if len(roots) == 2 and scope.numbering.same(*roots) else None


def _is_variance(scope: Scope, node: Node, x: Node, axes: tuple[Axis, ...]) -> bool:
    variance = scope.find(node, ("var",))
    if isinstance(variance, Reduce):
        return variance.mask is None and _is_mean_of(scope, _Mean(variance.operand, variance.axes), x, axes)
    root = _root_of_mean_square(scope, node)
    inner = root and _uncentred(scope, root.operand, root.axes)
    return root is not None and inner is not None and _is_mean_of(scope, _Mean(inner, root.axes), x, axes)


def weight(node: Node, scope: Scope) -> Node | None:
    whole = factors(scope, node)
    for factor in whole.above:
        norm = scope.kernel(factor, *_KERNELS, sole=True)
        if (
            norm is None
            or len(norm.operands) != 2
            or not is_plain_number(scope, norm.operands[1].value, _NUMBERS)
        ):
            continue
        for other in without(whole.above, factor):
            if fused := _with_operand(scope, norm, other) or _for_each_channel(scope, norm, other):
                return whole._replace(above=[fused, *without(without(whole.above, factor), other)]).node()
    return None


def bias(node: Node, scope: Scope) -> Node | None:
    parts = terms(scope, node, sole=True)
    for part in parts:
        take = scope.find(part, ("Take",), sole=True)
        norm = scope.kernel(take.operand if isinstance(take, Take) else part, *_KERNELS, sole=True)
        if norm is None or len(norm.operands) != 3 or norm.name == "rms_norm":
            continue
        for other in without(parts, part):
            fused: Node | None = _with_operand(scope, norm, other)
            if fused and isinstance(take, Take):
                fused = None if take.axis in other.free else Take(fused, take.axis, take.position, take.clamp)
            if fused:
                return total([fused, *without(without(parts, part), other)])
    return None


def _with_operand(scope: Scope, norm: Kernel, node: Node) -> Kernel | None:
    """The kernel takes one plain array: along its channels, or failing those all that it normalises."""
    core = norm.result[1:2] if norm.name == "batch_norm" else norm.result
    if set(node.free) != set(core) or scope.batched(node) or not is_real(scope, node):
        return None
    return Kernel(norm.name, (*norm.operands, Operand(node, core)), norm.result)


def _for_each_channel(scope: Scope, norm: Kernel, node: Node) -> Node | None:
    """A layer norm with a weight along the axis before its own is a batch norm of one sample."""
    x, epsilon = norm.operands
    before = [axis for axis in natural_order(x.value) if axis not in x.core][-1:]
    if norm.name != "layer_norm" or list(node.free) != before or not before or before[0] in norm.result:
        return None
    sample = Axis("one", Const(1))
    value = rename(x.value, dict(zip(x.core, norm.result, strict=True)))
    core = (sample, before[0], *norm.result)
    fused = _with_operand(scope, Kernel("batch_norm", (Operand(value, core), epsilon), core), node)
    return fused and Take(fused, sample, ZERO)
