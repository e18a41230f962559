"""Slips with axes: reductions, transposes and bounds.

mean over i of x[n, i]   gives   the sum, the mean over n, the mean over both, the mean from i = 1, ...
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, permutations

from translator.checking.programs import arguments_of
from translator.checking.slips.slip import Change, apply, swapped_in, text, without
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Kernel,
    Node,
    Operand,
    Position,
    Read,
    Reduce,
    Take,
)
from translator.ir.nodes import Reduction as Kind
from translator.ir.rebuild import rename, with_children
from translator.ir.walk import children, walk
from translator.optimize.scope import head

_WORDS = {"prod": "product", "var": "variance", "max": "maximum", "min": "minimum"}
_MISTAKEN_FOR: dict[str, tuple[Kind, ...]] = {
    "sum": ("max", "prod"),
    "mean": ("median", "max"),
    "prod": ("sum",),
    "max": ("min", "mean", "sum", "argmax"),
    "min": ("max", "mean", "sum", "argmin"),
    "argmax": ("argmin", "max"),
    "argmin": ("argmax", "min"),
    "logsumexp": ("max",),
    "median": ("mean",),
    "var": ("mean",),
}
_OTHER_KERNELS = {
    "softmax": ("log_softmax",),
    "log_softmax": ("softmax",),
    "cumsum": ("cumprod",),
    "cumprod": ("cumsum",),
    "determinant": ("trace",),
    "trace": ("determinant", "frobenius_norm"),
    "nuclear_norm": ("frobenius_norm",),
    "frobenius_norm": ("nuclear_norm",),
}
_ORDERS = (1, 2, float("inf"))


def _as_reduce(node: Node) -> Reduce | None:
    if isinstance(node, Contract):
        return Reduce("sum", apply("mul", *node.factors), node.axes)
    return node if isinstance(node, Reduce) else None


def _rebuilt(fold: Reduce) -> Node:
    """A sum without a mask is a Contract."""
    return Contract((fold.operand,), fold.axes) if fold.reduction == "sum" and fold.mask is None else fold


def _named(fold: Reduce) -> str:
    return f"the {_WORDS.get(fold.reduction, fold.reduction)} of {text(fold.operand)}"


def _count(axes: tuple[Axis, ...]) -> Node | None:
    sizes = [axis.size for axis in axes if axis.size is not None]
    return apply("mul", *sizes) if sizes and len(sizes) == len(axes) else None


def same_size(first: Axis, second: Axis) -> bool:
    return repr(first.size) == repr(second.size)


def unbiased(node: Node) -> Iterator[Change]:
    if isinstance(node, Reduce) and node.reduction in ("mean", "var") and (count := _count(node.axes)):
        fewer = apply("add", count, apply("neg", Const(1)))
        corrected = apply("mul", node, apply("div", count, fewer))
        is_variance = node.reduction == "var" or (
            head(node.operand) == "pow" and "add" in map(head, walk(node.operand))
        )
        if is_variance:
            yield Change(f"the variance is unbiased (divided by {text(fewer)})", corrected)
        else:
            yield Change(f"{_named(node)} is divided by {text(fewer)}, as if unbiased", corrected)


def sums_and_means(node: Node) -> Iterator[Change]:
    fold = _as_reduce(node)
    if fold and fold.reduction in ("sum", "mean"):
        other: Kind = "mean" if fold.reduction == "sum" else "sum"
        yield Change(f"{_named(fold)} is a {other}", _rebuilt(replace(fold, reduction=other)))
    if isinstance(node, Kernel) and node.name in ("vector_norm", "frobenius_norm"):
        count = _count(node.operands[0].core)
        order = node.operands[1].value if node.name == "vector_norm" else Const(2)
        if count:
            mean = apply("div", node, apply("pow", count, apply("div", Const(1), order)))
            yield Change(f"the sum within {text(node)} is a mean", mean)


def other_reductions(node: Node) -> Iterator[Change]:
    if fold := _as_reduce(node):
        for other in _MISTAKEN_FOR.get(fold.reduction, ()):
            phrase = f"a {_WORDS.get(other, other)} is used in place of {_named(fold)}"
            yield Change(phrase, _rebuilt(replace(fold, reduction=other)))
        if fold.mask is not None:
            yield Change(f"the condition {text(fold.mask)} is missing", _rebuilt(replace(fold, mask=None)))


def other_axes(node: Node, around: list[Axis]) -> Iterator[Change]:
    """`around` are the axes of the statement that holds the node."""
    if isinstance(node, Kernel) and len(node.operands[0].core) == 1:
        yield from _kernel_axes(node, around)
    fold = _as_reduce(node)
    if not fold or (isinstance(node, Contract) and len({frozenset(f.free) for f in node.factors}) > 1):
        return
    for gone in fold.axes:
        kept = tuple(axis for axis in fold.axes if axis is not gone)
        for other in node.free:
            moved = _rebuilt(replace(fold, axes=(*kept, other)))
            for new in _placed(moved, gone, around):
                yield Change(f"{_named(fold)} runs over the other axis", new)
    if node.free:
        yield Change(
            f"{_named(fold)} runs over every axis", _rebuilt(replace(fold, axes=fold.axes + node.free))
        )


def _kernel_axes(node: Kernel, around: list[Axis]) -> Iterator[Change]:
    first = node.operands[0]
    (core,) = first.core
    for other in (axis for axis in first.value.free if axis is not core):
        operands = (Operand(first.value, (other,)), *node.operands[1:])
        moved = replace(node, operands=operands, result=(other,) * len(node.result))
        for new in _placed(moved, core, list(node.result) or around):
            yield Change(f"{text(node)} runs over the other axis", new)
    if node.name == "softmax" and len(first.value.free) > 1:
        weights = rename(apply("exp", first.value), {core: node.result[0]})
        yield Change(
            f"{text(node)} runs over every axis", apply("div", weights, Contract((weights,), weights.free))
        )


def _placed(node: Node, freed: Axis, around: list[Axis]) -> Iterator[Node]:
    """An axis that is no longer reduced lines up with one of its length, or else stays in the result."""
    yield from (
        rename(node, {freed: axis}) for axis in around if axis is not freed and same_size(axis, freed)
    )
    yield node


def transposes(node: Node) -> Iterator[Change]:
    for first, second in combinations(node.free, 2):
        # A matrix may be square on the samples, though the formula does not say so.
        if isinstance(node, Read | Contract) or same_size(first, second):
            yield Change(f"{text(node)} is transposed", rename(node, {first: second, second: first}))


def bounds(node: Node) -> Iterator[Change]:
    fold = _as_reduce(node)
    for axis in fold.axes if fold else ():
        assert fold is not None
        ends = {"first": Const(0), "last": axis.size and apply("add", axis.size, Const(-1))}
        for which, end in ends.items():
            if end is not None:
                kept = apply("ne", Position(axis), end)
                mask = apply("and", fold.mask, kept) if fold.mask else kept
                yield Change(
                    f"a bound is off by one: {_named(fold)} lacks its {which} term", replace(fold, mask=mask)
                )
    for step in (1, -1):
        if isinstance(node, Position):
            yield Change(f"the index {text(node)} is off by one ({step:+})", apply("add", node, Const(step)))
        if isinstance(node, Take) and node.axis.size:
            moved = apply("mod", apply("add", node.position, Const(step)), node.axis.size)
            yield Change(f"the index of {text(node)} is off by one ({step:+})", replace(node, position=moved))


def gates(node: Node) -> Iterator[Change]:
    """r ⊙ (U h) for U (r ⊙ h)."""
    if not isinstance(node, Contract) or len(node.axes) != 1:
        return
    (inner,) = node.axes
    for place, factor in enumerate(node.factors):
        for gate, rest in permutations(arguments_of(factor, "mul"), 2):
            product = Contract(swapped_in(node.factors, place, rest), node.axes)
            for outer in (axis for axis in node.free if same_size(axis, inner)):
                new = apply("mul", rename(gate, {inner: outer}), product)
                yield Change(
                    f"a bracket is misplaced: {text(gate)} multiplies {text(product)} afterwards", new
                )


def kernels(node: Node) -> Iterator[Change]:
    if not isinstance(node, Kernel | Call):
        return
    first, *others = node.operands
    name = node.name if isinstance(node, Kernel) else node.function
    if len(first.core) == len(node.result):
        bare = rename(first.value, dict(zip(first.core, node.result, strict=True)))
        yield Change(f"{name} is missing from {text(node)}", bare)
    if others and not name.endswith(("norm", "power")):
        yield Change(
            f"the arguments of {text(node)} are swapped", replace(node, operands=node.operands[::-1])
        )
    if isinstance(node, Kernel):
        for other in _OTHER_KERNELS.get(name, ()):
            yield Change(f"{other} is used in place of {name}", replace(node, name=other))
    if name in ("vector_norm", "matrix_norm"):
        for order in _ORDERS:
            new = replace(node, operands=(first, Operand(Const(order))))
            yield Change(f"{text(node)} is the {order:g}-norm", new)


def products(node: Node) -> Iterator[Change]:
    """A factor that is missing under a sum, and a function on the wrong side of one."""
    if isinstance(node, Contract) and len(node.factors) > 1:
        for place, factor in enumerate(node.factors):
            rest = Contract(without(node.factors, place), node.axes)
            yield Change(f"the factor {text(factor)} is missing from {text(node)}", rest)
            inverted = swapped_in(node.factors, place, apply("div", Const(1), factor))
            yield Change(
                f"it divides by {text(factor)} instead of multiplying", Contract(inverted, node.axes)
            )
    outer, inner = node, (children(node) or (node,))[0]
    is_one_fold = [
        isinstance(part, Contract | Reduce) and len(children(part)) == 1 for part in (outer, inner)
    ]
    if (
        sorted(is_one_fold) == [False, True]
        and (isinstance(outer, Apply) or isinstance(inner, Apply))
        and children(inner)
    ):
        moved = with_children(outer, swapped_in(children(outer), 0, children(inner)[0]))
        new = with_children(inner, swapped_in(children(inner), 0, moved))
        yield Change(f"a bracket is misplaced: {text(new)} for {text(node)}", new)
