r"""A program with inputs that are logarithms takes no exponential before it must.

\log(e^a / e^b)   ->   a - b            \log \sum_i e^{a_i} e^{b_i}   ->   logsumexp(a + b)
"""

from __future__ import annotations

import math

from translator.calculus import scaled
from translator.calculus.log_states import with_logarithmic_states
from translator.calculus.scaled import Part, Scaled
from translator.calculus.workspace import Workspace
from translator.ir.complexes import with_real_inputs
from translator.ir.nodes import Apply, Axis, Const, Contract, Node, Program, Read, Statement
from translator.ir.rebuild import rename, with_children
from translator.ir.usage import COMPARISONS
from translator.ir.walk import children
from translator.optimize.algebra import MINUS_INFINITY, ZERO, apply
from translator.optimize.scope import head

_BASES = {"log": None, "log2": 2, "log10": 10}
_KEEPING_INFINITIES = frozenset({"add", "neg", "mul", "div", "Take"})


def in_the_log_domain(program: Program) -> Program:
    workspace = Workspace(with_logarithmic_states(program))
    result = workspace.rewritten(_LogDomain(workspace).of)
    return with_real_inputs(result, [given.name for given in program.inputs])


class _LogDomain:
    """Each node has a value and, if it is made of exponentials, a form. Only what is used stays."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._named: dict[str, tuple[tuple[Axis, ...], Scaled]] = {}
        self._forms: dict[Node, Scaled | None] = {}
        self._values: dict[Node, Node] = {}
        self._unbounded: dict[Node, bool] = {}

    def of(self, node: Node, statement: Statement | None) -> Node:
        value, form = self._part(node)
        if statement is None or form is None:
            return value
        power = self._stored(f"log_{statement.name}", statement.axes, form.power)
        weight = form.weight and self._stored(f"{statement.name}_factor", statement.axes, form.weight)
        self._named[statement.name] = statement.axes, Scaled(power, weight)
        return apply("exp", power) if head(value) == "exp" else value

    def _stored(self, stem: str, axes: tuple[Axis, ...], node: Node) -> Node:
        if not children(node):
            return node
        return self._workspace.define(stem, tuple([axis for axis in axes if axis in node.free]), node)

    def _part(self, node: Node) -> Part:
        if node not in self._values:
            parts = [self._part(child) for child in children(node)]
            values = tuple([part.value for part in parts])
            self._forms[node] = form = self._form(node, parts)
            written = node if values == children(node) else with_children(node, values)
            self._values[node] = self._stable(node, parts, form) or written
        return Part(self._values[node], self._forms[node])

    def _form(self, node: Node, parts: list[Part]) -> Scaled | None:
        if isinstance(node, Read) and node.name in self._named:
            axes, form = self._named[node.name]
            renaming = dict(zip(axes, node.axes, strict=True))
            return form.each(lambda part: rename(part, renaming))
        if head(node) == "exp" and not self._workspace.variables.is_complex(node):
            return Scaled(parts[0].value)
        rule = scaled.RULES.get(head(node))
        return rule(node, parts) if rule and any(part.form for part in parts) else None

    def _stable(self, node: Node, parts: list[Part], form: Scaled | None) -> Node | None:
        """The node's value, if as it is written it could underflow, overflow or cancel on the way."""
        name = head(node)
        if not any(part.form for part in parts):
            return self._weighted_logarithm(node, parts) if name in ("mul", "Contract") else None
        if name in _BASES:
            return self._logarithm(scaled.product(parts), _BASES[name])
        if name in COMPARISONS:
            powers = tuple(filter(None, [part.logarithm() for part in parts]))
            return Apply(name, powers) if len(powers) == len(parts) else None
        if name in ("argmax", "argmin") and (power := parts[0].logarithm()):
            return with_children(node, [power, *(mask.value for mask in parts[1:])])
        if name == "add":
            return scaled.complement(parts)
        if isinstance(node, Contract) and self._must_merge(parts):
            return Contract((self._product(scaled.product(parts)),), node.axes)
        merges = name in ("pow", "sqrt", "rsqrt", "prod") or (name == "div" and parts[1].form is not None)
        return (
            self._product(form) if form and (merges or (name == "mul" and self._must_merge(parts))) else None
        )

    def _must_merge(self, factors: list[Part]) -> bool:
        """A matrix product stays one, since adding its exponents would build every term."""
        axes = [frozenset(part.form.power.free) for part in factors if part.form]
        if len(axes) > 1 and frozenset().union(*axes) in axes:
            return True
        return any(part.weight and self._is_unbounded(part.weight) for part in factors)

    def _logarithm(self, form: Scaled, base: int | None) -> Node:
        value = (
            form.logarithm() if base is None else apply("div", form.logarithm(), apply("log", Const(base)))
        )
        self._unbounded[value] = True
        return value

    def _is_unbounded(self, node: Node) -> bool:
        """Whether it holds the logarithm of a probability, which may well be infinite."""
        if node not in self._unbounded:
            statement = self._workspace.statements.get(node.name) if isinstance(node, Read) else None
            parts = children(node) if head(node) in _KEEPING_INFINITIES else ()
            self._unbounded[node] = any(map(self._is_unbounded, (statement.value,) if statement else parts))
        return self._unbounded[node]

    def _product(self, form: Scaled) -> Node:
        """0 log 0 is 0, and p log(p / 0) is infinite however small p is."""
        power, weight = form
        if weight is None or not self._is_unbounded(weight):
            return form.value()
        kept = apply("where", apply("eq", power, MINUS_INFINITY), ZERO, weight)
        if _is_same_array(power, weight):
            return Scaled(power, kept).value()
        is_infinite = apply("eq", apply("abs", kept), Const(math.inf))
        return Scaled(apply("where", is_infinite, ZERO, power), kept).value()

    def _weighted_logarithm(self, node: Node, parts: list[Part]) -> Node | None:
        r"""In `\sum_c y_c \log p_c`, a class that is impossible and has no weight adds nothing."""
        values = [part.value for part in parts]
        for logarithm, weight in (values, values[::-1]) if len(values) == 2 else ():
            if weight.free and set(weight.free) <= set(logarithm.free) and self._is_unbounded(logarithm):
                is_empty = apply("and", apply("eq", weight, ZERO), apply("eq", logarithm, MINUS_INFINITY))
                return with_children(node, [weight, apply("where", is_empty, ZERO, logarithm)])
        return None


def _is_same_array(first: Node, second: Node) -> bool:
    if isinstance(first, Read) and isinstance(second, Read):
        return (first.name, first.axes) == (second.name, second.axes)
    return first is second
