"""Shifted and strided sums become convolution or pooling, or else read their windows without a copy."""

from __future__ import annotations

from typing import NamedTuple

from translator.ir.nodes import Axis, Const, Contract, Kernel, Node, Operand, Position, Reduce, Take
from translator.optimize.algebra import ZERO, apply, is_plain_number, is_real, total
from translator.optimize.integers import Polynomial, flipped, length, polynomial, quotient
from translator.optimize.scope import Scope

_MAX_RANK = 3  # of the libraries' kernels
_NUMBERS = ("size", "constant", "index")


class _Window(NamedTuple):
    """`source` is read at stride * place + dilation * offset, and has no element beyond the last of those."""

    source: Axis
    place: Axis
    offset: Axis
    stride: Node
    dilation: Node
    is_flipped: bool


def _window(scope: Scope, take: Take, array: Node, offsets: tuple[Axis, ...]) -> tuple[Node, _Window] | None:
    """The window that `take` reads, and `array` cut down to what it covers."""
    linear = polynomial(scope, take.position).slopes() if len(take.position.free) == 2 else None
    if linear is None or take.clamp or len(linear[0]) != 2:
        return None
    slopes, start = linear
    place, offset = sorted(slopes, key=lambda axis: axis in offsets)
    if place in offsets or offset not in offsets or None in (place.size, offset.size, take.axis.size):
        return None
    if take.axis not in array.free or {place, offset} & (set(array.free) - {take.axis}):
        return None
    is_flipped = not _is_step(scope, slopes[offset])
    stride, dilation = slopes[place], slopes[offset] * (-1 if is_flipped else 1)
    if not (
        _is_step(scope, stride)
        and _is_step(scope, dilation)
        and is_plain_number(scope, start.node(), _NUMBERS)
    ):
        return None
    reach = dilation * (length(scope, offset) - 1)
    start -= reach if is_flipped else 0
    places = quotient(scope, length(scope, take.axis) - reach - 1, stride) + 1
    source = take.axis
    if start.terms or not places.equals(length(scope, place)):
        source = Axis(source.name, (stride * (length(scope, place) - 1) + reach + 1).node())
        array = Take(array, take.axis, (polynomial(scope, Position(source)) + start).node())
    return array, _Window(source, place, offset, stride.node(), dilation.node(), is_flipped)


def _is_step(scope: Scope, step: Polynomial) -> bool:
    return all(value > 0 for value in step.terms.values()) and is_plain_number(scope, step.node(), _NUMBERS)


def _windows(scope: Scope, node: Node, offsets: tuple[Axis, ...]) -> tuple[Node, list[_Window]] | None:
    """The array under a nest of windows, and the windows in the order of its axes."""
    takes: list[Take] = []
    while isinstance(found := scope.find(node, ("Take",)), Take) and len(found.position.free) == 2:
        takes.append(found)
        node = found.operand
    if not 0 < len(takes) <= _MAX_RANK or not is_real(scope, node):
        return None
    axes = [axis for take in takes for axis in take.position.free]
    if len(set(axes)) < len(axes) or len({take.axis for take in takes}) < len(takes):
        return None
    windows = []
    for take in takes:
        cut = _window(scope, take, node, offsets)
        if cut is None:
            return None
        node = cut[0]
        windows.append(cut[1])
    return node, sorted(windows, key=lambda window: node.free.index(window.source))


def flipped_weights(node: Node, scope: Scope) -> Node | None:
    """A sum of w[m] x[i - m] reads the short w backwards, so that x can be read forwards."""
    assert isinstance(node, Contract)
    for shifted, weight in (node.factors, node.factors[::-1]) if len(node.factors) == 2 else ():
        array, windows = _windows(scope, shifted, node.axes) or (shifted, [])
        if any(window.is_flipped for window in windows) and not _windows(scope, weight, node.axes):
            for source, place, offset, stride, dilation, is_flipped in windows:
                steps = [apply("mul", stride, Position(place)), apply("mul", dilation, Position(offset))]
                array = Take(array, source, polynomial(scope, total(steps)).node())
                weight = flipped(scope, weight, offset) if is_flipped and offset in weight.free else weight
            return Contract((weight, array), node.axes)
    return None


def convolution(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Contract)
    for shifted, weight in (node.factors, node.factors[::-1]) if len(node.factors) == 2 else ():
        found = _windows(scope, shifted, node.axes)
        if found is None or scope.batched(weight) or not is_real(scope, weight):
            continue
        array, windows = found
        sources, places, offsets, strides, dilations, backwards = zip(*windows, strict=True)
        channels = [axis for axis in node.axes if axis not in offsets]
        filters = [axis for axis in weight.free if axis not in node.axes]
        if len(channels) > 1 or len(filters) > 1:
            continue
        if any(backwards) or not set(node.axes) <= set(weight.free) & set(shifted.free):
            continue
        steps = tuple(map(Operand, strides + dilations))
        if filters and filters[0] in shifted.free:
            if channels or filters[0] in places:
                continue
            own = (Operand(array, (*filters, *sources)), Operand(weight, (*filters, *offsets)))
            return Kernel("depthwise_convolution", (*own, *steps), (*filters, *places))
        channel, output = (axes[0] if axes else Axis("c", Const(1)) for axes in (channels, filters))
        operands = (Operand(array, (channel, *sources)), Operand(weight, (output, channel, *offsets)))
        kernel = Kernel("convolution", (*operands, *steps), (output, *places))
        return kernel if filters else Take(kernel, output, ZERO)
    return None


def pooling(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Reduce)
    found = _windows(scope, node.operand, node.axes) if node.mask is None else None
    if found is None:
        return None
    array, windows = found
    sources, places, offsets, strides, dilations, _ = zip(*windows, strict=True)
    if len(offsets) < len(node.axes) or not all(
        isinstance(step, Const) and step.value == 1 for step in dilations
    ):
        return None
    widths = tuple(offset.size for offset in offsets)
    kernel = "max_pool" if node.reduction == "max" else "average_pool"
    return Kernel(kernel, (Operand(array, sources), *map(Operand, widths + strides)), places)


def window_views(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Take)
    if len(node.position.free) != 2:
        return None
    cuts = [_window(scope, node, node.operand, (offset,)) for offset in node.position.free[::-1]]
    # Either axis can be the offset. The one that needs no cut is the one that the paper means.
    usable = sorted((cut for cut in cuts if cut), key=lambda cut: cut[0] is not node.operand)
    if not usable:
        return None
    array, window = usable[0]
    operands = (Operand(array, (window.source,)), Operand(window.stride), Operand(window.dilation))
    view = Kernel("windows", operands, (window.place, window.offset))
    return flipped(scope, view, window.offset) if window.is_flipped else view
