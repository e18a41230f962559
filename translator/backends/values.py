"""A lowered expression: its code, and what is known of the array that the code gives."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from translator.backends.code import ATOM, Spelt
from translator.ir.nodes import Axis, Dtype, Node
from translator.ir.order import natural_order, widest_operand

# An array's own axes, after any batch axes. None is an axis of length 1, kept for broadcasting.
Layout: TypeAlias = tuple[Axis | None, ...]
# Surely a Python number; a scalar input, or arithmetic on one, which may be either; surely an array.
NUMBER, EITHER, ARRAY = range(3)

_NONE: frozenset[str] = frozenset()


class Value(NamedTuple):
    text: str
    precedence: int = ATOM
    layout: Layout = ()
    kind: Dtype = "real"
    form: int = ARRAY
    batch: frozenset[str] = _NONE  # the data inputs whose batch axes it has
    loose: bool = False  # it has no axes of its own, and broadcasts as it comes
    is_opaque: bool = False  # it may be any object
    scalars: frozenset[str] = _NONE  # the real inputs that make its form EITHER
    linear: tuple[Value, Value] | None = None  # x and W, if it is x @ W.T and a bias could be fused with it
    wide: bool = (
        False  # it comes from positions, and so has at least single precision whatever the inputs have
    )

    @property
    def axes(self) -> tuple[Axis, ...]:
        return tuple([axis for axis in self.layout if axis])

    @property
    def is_plain_scalar(self) -> bool:
        return not self.layout and not self.batch

    def spelt(self, code: Spelt, layout: Layout | None = None, kind: Dtype | None = None) -> Value:
        """An array computed from this value alone."""
        layout = self.layout if layout is None else layout
        loose = self.loose and not layout
        wide = self.wide and kind is None
        return Value(
            code.text, code.precedence, layout, kind or self.kind, ARRAY, self.batch, loose, wide=wide
        )

    def position(self, axis: Axis) -> int:
        """Counted from the end, so that batch axes make no difference."""
        return self.layout.index(axis) - len(self.layout)


def joined(code: Spelt, parts: Iterable[Value], layout: Layout, kind: Dtype = "real") -> Value:
    """An array computed from several values."""
    batched = [part for part in parts if part.batch]
    loose = bool(batched) and not layout and all(part.loose for part in batched)
    batch = _NONE.union(*[part.batch for part in batched])
    return Value(code.text, code.precedence, layout, kind, ARRAY, batch, loose)


def masked(layout: Layout, axes: tuple[Axis, ...]) -> Layout:
    """`layout` with every axis but these cut down to length 1."""
    return tuple([axis if axis in axes else None for axis in layout])


def ordered(axes: tuple[Axis, ...], hint: Layout) -> tuple[Axis, ...]:
    """The axes in the order of the hint, if it has them all."""
    order = tuple([axis for axis in hint if axis and axis in axes])
    return order if len(order) == len(axes) else axes


def order_under(node: Node, reduced: tuple[Axis, ...], hint: Layout) -> tuple[Axis, ...]:
    """The order for a reduction's operand: its natural one, or else the one that its user wants."""
    if len(widest_operand(node).free) == len(node.free):
        return natural_order(node)
    rest = tuple([axis for axis in natural_order(node) if axis not in reduced])
    return (*ordered(rest, hint), *[axis for axis in reduced if axis in node.free])


def frame_for(node: Node, hint: Layout) -> Layout:
    """The layout in which an element-wise node's operands should meet."""
    return hint if all(axis in hint for axis in node.free) else natural_order(node)
