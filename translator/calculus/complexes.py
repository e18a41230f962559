r"""Complex values meet only operations that every library has for them, or the program is refused.

\|z\|^2   ->   \||z|\|^2            \sqrt{z}   ->   \sqrt{z + 0i}            \max(z, 0)   ->   an error
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from translator.calculus.workspace import Workspace
from translator.diagnostics import error
from translator.ir.complexes import (
    ANALYTIC,
    BRANCHED,
    IN_SCIPY,
    PARTS,
    SUPPORTED,
    is_imaginary,
    real_operands,
    sources_of,
)
from translator.ir.nodes import Apply, Const, Derivative, Kernel, Node, Program, Reduce, Statement
from translator.ir.rebuild import bottom_up, with_children
from translator.ir.steps import names_read
from translator.ir.usage import COMPARISONS
from translator.ir.variables import dataflow
from translator.ir.walk import children, head, walk
from translator.optimize.algebra import ONE, ZERO, apply, negative, total

_HELP = r"take |z|, \mathrm{Re}(z) or \mathrm{Im}(z) first, or declare the symbol in \mathbb{R}"
_NORMS = ("vector_norm", "frobenius_norm")
_ORDERING = (COMPARISONS - SUPPORTED) | {
    "max", "min", "argmax", "argmin", "maximum", "minimum", "clip", "median", "quantile", "sort", "argsort",
    "kth_largest", "relu",
}  # fmt: skip


def with_complex_values(program: Program, backend: str) -> Program:
    workspace = Workspace(program)
    return workspace.rewritten(_Complexes(workspace, backend).of)


def _of_moduli(node: Kernel) -> Node:
    first, *others = children(node)
    return with_children(node, [apply("abs", first), *others])


def _variance(node: Reduce) -> Node:
    mean = partial(Reduce, "mean", axes=node.axes, mask=node.mask)
    return mean(apply("pow", apply("abs", total([node.operand, negative(mean(node.operand))])), Const(2)))


def _sign(node: Apply) -> Node:
    (z,) = node.arguments
    return apply("div", z, apply("where", apply("eq", z, ZERO), ONE, apply("abs", z)))


def _sigmoid(node: Apply) -> Node:
    return apply("div", ONE, total([ONE, apply("exp", negative(node.arguments[0]))]))


# What these mean for a complex operand, in operations that the rewrites and the libraries get right.
_MEANINGS: dict[str, Callable[[Any], Node]] = {
    "var": _variance,
    "sign": _sign,
    "sigmoid": _sigmoid,
}


class _Complexes:
    def __init__(self, workspace: Workspace, backend: str) -> None:
        self._workspace = workspace
        self._is_complex = workspace.variables.is_complex
        self._taken = SUPPORTED | IN_SCIPY if backend == "numpy" else SUPPORTED

    def of(self, root: Node, statement: Statement | None) -> Node:
        return bottom_up(root, self._changed)

    def _changed(self, node: Node) -> Node:
        name, parts = head(node), children(node)
        if isinstance(node, Const) and is_imaginary(node):
            return total([Const(node.value.real), apply("imaginary", Const(node.value.imag))])
        if isinstance(node, Derivative):
            self._require_analytic(node)
        if isinstance(node, Kernel) and name in _NORMS and head(parts[0]) not in PARTS:
            return _of_moduli(node)  # even of what is not declared complex
        if not any(map(self._is_complex, parts)):
            return node
        if name in _MEANINGS and not any(map(self._is_complex, parts[1:])):
            return _MEANINGS[name](node)
        if any(map(self._is_complex, real_operands(node, self._taken))):
            raise _refusal(name)
        is_whole_power = name == "pow" and self._workspace.variables.dtype_of(parts[1]) == "integer"
        if name in BRANCHED and not is_whole_power:
            # A symbol that may be complex can be given a real array. Adding also drops the sign of -0i.
            return with_children(node, [apply("add", parts[0], apply("imaginary", ZERO)), *parts[1:]])
        return node

    def _require_analytic(self, derivative: Derivative) -> None:
        """Otherwise the slopes of real numbers do not hold, and authors disagree on a conjugate and a 2."""
        statements = {statement.name: statement for statement in dataflow(self._workspace.program)}
        flow = {name: statement.value for name, statement in statements.items()}
        moving = {derivative.variable}
        while more := {name for name, value in flow.items() if _reads(value, moving)} - moving:
            moving |= more
        needed = sources_of([derivative.operand], statements, frozenset())
        for node in walk(derivative.operand, *(flow[name] for name in needed & moving if name in flow)):
            if head(node) not in ANALYTIC and any(
                self._is_complex(part) and _reads(part, moving) for part in children(node)
            ):
                message = f"cannot differentiate through {head(node).replace('_', ' ')} of a complex value"
                raise error("not-supported", message, help="translate the function alone, and use autograd")


def _reads(node: Node, names: set[str]) -> bool:
    return not names.isdisjoint(names_read(node))


def _refusal(name: str) -> Exception:
    if name in _ORDERING:
        return error("not-a-computation", "complex numbers have no order", help=_HELP)
    where = " in this library" if name in IN_SCIPY else ""
    return error(
        "not-supported", f"{name.replace('_', ' ')} does not take a complex number{where}", help=_HELP
    )
