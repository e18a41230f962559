"""(x - mean) / sqrt(variance + epsilon), with or without its scale and shift, becomes one kernel."""

from __future__ import annotations

from translator.ir.nodes import Axis, Kernel, Node, Operand, Reduce
from translator.ir.rebuild import rename
from translator.optimize.algebra import (
    Product,
    Sum,
    as_sum,
    factors,
    is_plain_number,
    is_real,
    number,
    product,
    terms,
    total,
    without,
)
from translator.optimize.scope import Scope


def layer_norm(node: Node, scope: Scope) -> Node | None:
    whole = factors(scope, node)
    for factor in [*whole.below, *whole.above]:
        below = factor in whole.below
        radicand = _radicand(scope, factor, below)
        for centred in whole.above if radicand else ():
            if radicand and (kernel := _normalised(scope, centred, radicand)):
                above = [kernel if part is centred else part for part in whole.above]
                if below:
                    return _weighted(scope, Product(above, without(whole.below, factor), whole.negated))
                return _weighted(scope, Product(without(above, factor), whole.below, whole.negated))
    return _weighted(scope, whole, needed=True)


def _radicand(scope: Scope, factor: Node, below: bool) -> Node | None:
    """r, if this factor divides by sqrt(r)."""
    power = scope.arguments(factor, "pow")
    if power and number(power[1]) == (0.5 if below else -0.5):
        return power[0]
    return next(iter(scope.arguments(factor, "sqrt" if below else "rsqrt")), None)


def _normalised(scope: Scope, centred: Node, radicand: Node) -> Kernel | None:
    parts = terms(scope, radicand)
    varying = [part for part in parts if not is_plain_number(scope, part, ("size", "constant"))]
    for axis in centred.free if len(varying) == 1 else ():
        x = _uncentred(scope, centred, axis)
        if x is not None and axis not in radicand.free and _is_variance(scope, varying[0], x, axis):
            epsilon = total(without(parts, varying[0]))
            return Kernel("layer_norm", (Operand(x, (axis,)), Operand(epsilon)), (axis,))
    return None


def _uncentred(scope: Scope, node: Node, axis: Axis) -> Node | None:
    """x, if the node is x less its mean along the axis."""
    parts = scope.arguments(node, "add")
    for part in parts:
        for mean in scope.arguments(part, "neg") if axis not in part.free else ():
            x = total(without(parts, part))
            if axis in x.free and _is_same(scope, _averaged(scope, mean, axis), x):
                return x
    return None


def _is_same(scope: Scope, first: Node | None, second: Node) -> bool:
    """Equal, however their sums are bracketed."""
    return first is not None and scope.numbering.same(total(terms(scope, first)), total(terms(scope, second)))


def _averaged(scope: Scope, node: Node, axis: Axis) -> Node | None:
    """What the node is the mean of, with the one axis that it averages over renamed to `axis`."""
    mean = scope.find(node, ("mean",))
    if isinstance(mean, Reduce):
        return _renamed(mean.operand, mean.axes, axis) if mean.mask is None else None
    above, below, negated = factors(scope, node)
    found = _sum(scope, above[0]) if len(above) == 1 and not negated else None
    if found is None or found.mask is not None:
        return None
    inner = factors(scope, *found.factors)
    divisors = below + inner.below
    if len(divisors) != 1 or inner.negated or not scope.numbering.same(divisors[0], found.axes[0].size):
        return None
    return _renamed(product(inner.above), found.axes, axis)


def _sum(scope: Scope, node: Node) -> Sum | None:
    """A squared norm is a sum too."""
    power = scope.arguments(node, "pow")
    norm = scope.kernel(power[0], "vector_norm") if power and number(power[1]) == 2 else None
    if norm is None or number(norm.operands[1].value) != 2:
        return as_sum(scope, node)
    return Sum((norm.operands[0].value,) * 2, norm.operands[0].core)


def _renamed(node: Node, axes: tuple[Axis, ...], axis: Axis) -> Node | None:
    return rename(node, {axes[0]: axis}) if len(axes) == 1 and axes[0] in node.free else None


def _is_variance(scope: Scope, node: Node, x: Node, axis: Axis) -> bool:
    variance = scope.find(node, ("var",))
    if isinstance(variance, Reduce):
        return variance.mask is None and _is_same(scope, _renamed(variance.operand, variance.axes, axis), x)
    square = _averaged(scope, node, axis)
    if square is None:
        return False
    power = scope.arguments(square, "pow")
    roots = [power[0]] * 2 if power and number(power[1]) == 2 else scope.arguments(square, "mul")
    return len(roots) == 2 and all(_is_same(scope, _uncentred(scope, root, axis), x) for root in roots)


def _weighted(scope: Scope, whole: Product, *, needed: bool = False) -> Node | None:
    """The product, with a layer norm and its weight joined. With `needed`, None if there are no such two."""
    for factor in whole.above:
        norm = scope.kernel(factor, "layer_norm", sole=True)
        if norm is not None and is_plain_number(scope, norm.operands[1].value, ("size", "constant")):
            for weight in whole.above:
                if weight is not factor and _is_parameter(scope, weight, norm):
                    fused = Kernel(
                        "affine_layer_norm", (*norm.operands, Operand(weight, norm.result)), norm.result
                    )
                    return whole._replace(
                        above=[fused, *without(without(whole.above, factor), weight)]
                    ).node()
    return None if needed else whole.node()


def layer_norm_bias(node: Node, scope: Scope) -> Node | None:
    parts = terms(scope, node, sole=True)
    for part in parts:
        norm = scope.kernel(part, "affine_layer_norm", sole=True)
        for bias in parts if norm is not None and len(norm.operands) == 3 else ():
            if norm is not None and bias is not part and _is_parameter(scope, bias, norm):
                fused = Kernel(norm.name, (*norm.operands, Operand(bias, norm.result)), norm.result)
                return total([fused, *without(without(parts, part), bias)])
    return None


def _is_parameter(scope: Scope, node: Node, norm: Kernel) -> bool:
    """One plain vector along the normalised axis, which is all that the kernel takes."""
    return node.free == norm.result and not scope.batched(node) and is_real(scope, node)
