"""Lowering the kernels that only PyTorch has."""

from __future__ import annotations

from typing import cast

from translator.backends.arranging import aligned, arranged, compact, spread
from translator.backends.code import ATOM, Code, at_least, tuple_text
from translator.backends.kernels import KernelRule, outer_axes, whole, written_out_layer_norm
from translator.backends.scope import Scope
from translator.backends.values import Layout, Value, joined
from translator.ir.nodes import Kernel, Node

_WINDOWED = {
    "convolution": "conv",
    "depthwise_convolution": "conv",
    "average_pool": "avg_pool",
    "max_pool": "max_pool",
}


def _norm(scope: Scope, node: Kernel, hint: Layout) -> Value:
    """`layer_norm` or `rms_norm`."""
    scope.shared.add(node.operands[1].value)
    if scope.library.name != "torch" or not scope.lower(node.operands[1].value).is_plain_scalar:
        return written_out_layer_norm(scope, node, hint)
    outer = outer_axes(node, hint)
    x, epsilon, *affine = (whole(scope, operand, outer) for operand in node.operands)
    if affine:
        affine[0] = scope.named(affine[0], "weight")
        arguments = [f"{affine[0].text}.shape", *(value.text for value in affine)]
    else:
        x = scope.named(x)
        arguments = [f"{x.text}.shape[{-len(node.result)}:]"]
    code = scope.spell(f"F.{node.name}({{0}}, {{1}}, eps={{2}})", x, Code(", ".join(arguments)), epsilon)
    return x.spelt(code, (*outer, *node.result))


def _layer_norm_slope(scope: Scope, node: Kernel, hint: Layout) -> Value:
    scope.shared.add(node.operands[2].value)
    if scope.library.name != "torch" or not scope.lower(node.operands[2].value).is_plain_scalar:
        from translator.calculus.definitions import definition  # loaded already, since it made this node

        return scope.lower(cast(Node, definition(node)), hint)
    outer = outer_axes(node, hint)
    values = [whole(scope, operand, outer) for operand in node.operands]
    code = scope.spell("_layer_norm_slope({0}, {1}, {2}, {count})", *values, count=len(node.result))
    return joined(code, values, (*outer, *node.result))


def _batch_norm(scope: Scope, node: Kernel, hint: Layout) -> Value:
    outer = outer_axes(node, hint)
    x, *others = (whole(scope, operand, outer) for operand in node.operands)
    arguments = Code(", ".join([str(len(node.result)), *(value.text for value in others)]))
    return x.spelt(scope.spell("_batch_norm({0}, {1})", x, arguments), (*outer, *node.result))


def _cross_entropy(scope: Scope, node: Kernel, hint: Layout) -> Value:
    outer = outer_axes(node, hint)
    scores = whole(scope, node.operands[0], outer)
    labels = scope.array(scope.lower_wide(node.operands[1].value, outer)._replace(loose=False))
    labels = aligned(scope, labels, outer)
    return joined(scope.spell("_cross_entropy({0}, {1})", scores, labels), (scores, labels), outer)


def _attention(scope: Scope, node: Kernel, hint: Layout) -> Value:
    outer = outer_axes(node, hint)
    roles = zip(node.operands[:3], ("query", "key", "value"), strict=True)
    values = [scope.named(whole(scope, operand, outer), role) for operand, role in roles]
    for mask in node.operands[4:]:
        value = scope.lower(mask.value, (*outer, *mask.core))
        value = value if value.kind == "boolean" else scope.real(value)
        values.append(spread(scope, value, (*outer, *mask.core), mask.core))
    options = ["is_causal=True"] * (node.name == "causal_attention")
    scale, depth = scope.lower(node.operands[3].value), scope.size(node.operands[0].core[1])
    if scale.text not in (f"1 / math.sqrt({depth.text})", f"{at_least(depth, ATOM)}**-0.5"):
        options.append(f"scale={scale.text}")
    arguments = Code(", ".join([*(value.text for value in values), *options]))
    return joined(scope.spell("_attention({0})", arguments), values, (*outer, *node.result))


def _convolution_or_pool(scope: Scope, node: Kernel, hint: Layout) -> Value:
    outer = outer_axes(node, hint)
    x, *weights = [whole(scope, operand, outer) for operand in node.operands if operand.core]
    numbers = [scope.lower(operand.value).text for operand in node.operands if not operand.core]
    count = len(numbers) // 2
    halves = numbers[:count], numbers[count:]
    rest = [tuple_text(half) if count > 1 else half[0] for half in halves]
    channel: Layout = ()
    if weights:
        settings = zip(("stride", "dilation"), rest, halves, strict=True)
        rest = [f"{key}={text}" for key, text, half in settings if set(half) != {"1"}]
        if node.name == "depthwise_convolution":
            own, *offsets = node.operands[1].core
            weights = [arranged(scope, weights[0], (own, None, *offsets))]
            rest.append(f"groups={scope.size(own).text}")
        rest.insert(0, weights[0].text)
    else:
        channel = (None,)
        x = arranged(scope, x, (*outer, None, *node.operands[0].core))
    template = f"_any_batch({count + 1}, F.{_WINDOWED[node.name]}{count}d, {{0}}, {{1}})"
    code = scope.spell(template, x, Code(", ".join(rest)))
    return compact(scope, x.spelt(code, (*outer, *channel, *node.result)))


RULES: dict[str, KernelRule] = {
    **dict.fromkeys(("layer_norm", "rms_norm"), _norm),
    **dict.fromkeys(("attention", "causal_attention"), _attention),
    **dict.fromkeys(_WINDOWED, _convolution_or_pool),
    "layer_norm_slope": _layer_norm_slope,
    "batch_norm": _batch_norm,
    "cross_entropy": _cross_entropy,
}
