"""Arrays during elaboration. A shape is known at once; the IR is built later, when all sizes are."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from translator.ir.nodes import Apply, Axis, Const, Node
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.polynomials import Poly

Axes: TypeAlias = tuple[Axis, ...]


@dataclass(slots=True)
class Value:
    """`at` gives the element at these axes, which are distinct and new to it."""

    shape: tuple[Poly, ...]
    at: Callable[[Axes], Node]
    contracted: Poly | None = None  # the length of the last contraction, through any scaling
    root: Name | None = None  # the d of a factor sqrt(d), or of its reciprocal if `divides`
    divides: bool = False
    size: Poly | None = None  # the value itself, if it may be arithmetic on sizes
    mean: tuple[Poly, Callable[[Axes], Node | None]] | None = None  # of a sum: its count, and its mean
    places: tuple[int, ...] | None = None  # where its axes stood before a reduction


def scalar(node: Node) -> Value:
    return Value((), lambda _: node)


def call(function: str, *arguments: Node) -> Node:
    return Apply(function, arguments)


def is_number(node: Node, value: float) -> bool:
    return type(node) is Const and node.value == value


def negate(node: Node) -> Node:
    return Const(-node.value) if type(node) is Const else Apply("neg", (node,))


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.arguments if type(node) is Apply and node.function == "mul" else (node,)


def multiply(left: Node, right: Node) -> Node:
    if type(right) is Apply and right.function == "div" and is_number(right.arguments[0], 1):
        return Apply("div", (left, right.arguments[1]))
    return Apply("mul", (*factors_of(left), right))


def total(terms: list[Node]) -> Node:
    kept = [term for term in terms if not is_number(term, 0)]
    if len(kept) > 1:
        return Apply("add", tuple(kept))
    return kept[0] if kept else Const(0)
