"""A change to the formula, and how its parts are written in a sentence."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from translator.checking.libraries import Array, Values
from translator.checking.programs import arguments_of
from translator.ir.nodes import (
    Apply,
    Call,
    Const,
    Contract,
    Delta,
    Dummy,
    Node,
    Position,
    Program,
    Read,
    Size,
    Take,
)
from translator.ir.walk import children
from translator.optimize.scope import head

_DEPTH = 4
_WIDTH = 48
_SIGNS = {"add": "+", "mul": "*", "div": "/", "pow": "**", "and": "and", "or": "or"}
_SIGNS |= {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_SHORT_NAMES = {"vector_norm": "norm", "stop_gradient": "sg", "determinant": "det", "Contract": "sum"}


@dataclass(frozen=True)
class Slip:
    """`phrase` follows "It matches if". The program gets its inputs through `before`.

    Where a result has another shape than the code's, `reshaped` takes the two, and gives the two to compare.
    A slip that `is_guard` only keeps a division or a logarithm from 0, and is no mistake.
    """

    phrase: str
    program: Program
    before: Callable[[Values], Values] = dict
    reshaped: Callable[[Array, Array], tuple[Array, Array]] | None = None
    is_guard: bool = False

    def after(self, first: Slip) -> Slip:
        """Both slips, where this one was made in the first's program."""
        return replace(
            self,
            phrase=f"{first.phrase}, and {self.phrase}",
            before=lambda values: self.before(first.before(values)),
            reshaped=self.reshaped or first.reshaped,
            is_guard=False,
        )


class Change(NamedTuple):
    """What a rule puts in a node's place."""

    phrase: str
    node: Node


def apply(function: str, *arguments: Node) -> Node:
    if function in ("add", "mul") and len(arguments) == 1:
        return arguments[0]
    return Apply(function, arguments)


def without(parts: tuple[Node, ...], place: int) -> tuple[Node, ...]:
    return parts[:place] + parts[place + 1 :]


def swapped_in(parts: tuple[Node, ...], place: int, new: Node) -> tuple[Node, ...]:
    return (*parts[:place], new, *parts[place + 1 :])


def unsigned(node: Node) -> Node:
    return (arguments_of(node, "neg") or (node,))[0]


def negated(node: Node) -> Node:
    return (arguments_of(node, "neg") or (apply("neg", node),))[0]


def text(node: Node) -> str:
    """Short and like code, without indices: `softmax(Q·K / sqrt(d_k))`."""
    spellings = (_text(node, depth) for depth in range(_DEPTH, 0, -1))
    return next((spelling for spelling in spellings if len(spelling) <= _WIDTH), _text(node, 1))


def _text(node: Node, depth: int) -> str:
    if isinstance(node, Read | Size | Dummy):
        return node.name
    if isinstance(node, Const):
        return "pi" if abs(node.value - 3.141592653589793) < 1e-15 else f"{node.value:g}"
    if isinstance(node, Position):
        return node.axis.name
    if isinstance(node, Delta):
        return "I"
    if depth == 0:
        return "…"
    kind, parts = head(node), children(node)
    if isinstance(node, Take):
        return f"{_operand(node.operand, depth)}[{_text(node.position, depth - 1)}]"
    if kind == "neg":
        return f"-{_operand(parts[0], depth + 1)}"
    if kind == "add":
        return " + ".join(_text(part, depth - 1) for part in parts).replace("+ -", "- ")
    if kind in _SIGNS:
        return f" {_SIGNS[kind]} ".join(_operand(part, depth) for part in parts)
    if isinstance(node, Contract) and len(parts) > 1:
        return "·".join(_operand(part, depth) for part in parts)
    name = node.function if isinstance(node, Call) else _SHORT_NAMES.get(kind, kind)
    shown = parts[:1] if name in ("norm", "sum", "mean") else parts
    return f"{name}({', '.join(_text(part, depth - 1) for part in shown)})"


def _operand(node: Node, depth: int) -> str:
    inner = _text(node, depth - 1)
    return f"({inner})" if head(node) in _SIGNS and inner != "…" else inner
