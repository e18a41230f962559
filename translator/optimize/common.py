"""An array that the formula spells out more than once is computed once, under a name."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from translator.ir.functions import FUNCTIONS
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Kernel,
    Node,
    Program,
    Read,
    Reduce,
    Statement,
    Take,
)
from translator.ir.order import natural_order
from translator.ir.rebuild import with_children
from translator.ir.reserved import RESERVED
from translator.ir.walk import children
from translator.optimize.finiteness import is_finite
from translator.optimize.scope import Scope, head

_MAX_NAME = 24
_INFIXES = {"add": "plus", "mul": "times", "div": "over"}
_NOUNS = {
    "add": "total", "mul": "product", "div": "ratio", "pow": "power", "Contract": "product", "where": "cases",
    "and": "mask", "or": "mask", "vector_norm": "norm", "frobenius_norm": "norm", "matrix_norm": "norm",
    "matrix_power": "power", "symmetric_power": "power", "determinant": "det", "concatenate": "joined",
    "squared_distances": "sq_distances", "stop_gradient": "shift",
}  # fmt: skip


def common_subexpressions(scope: Scope) -> Program:
    if not scope.shared and max(scope.reads.values()) < 2:
        return scope.program
    repeated = _repeated(scope)
    return _Sharing(scope, repeated).program() if repeated else scope.program


def _guarded(node: Node) -> tuple[Node, ...]:
    """The children that are computed only under a condition, and may be NaN where it fails."""
    if head(node) in ("where", "only"):
        return children(node)[1:]
    return (node.operand,) if isinstance(node, Reduce) and node.mask is not None else ()


def _entered(node: Node) -> tuple[Node, ...]:
    """Positions stay in sight, for the back ends to make slices of. A choice computes its parts once."""
    if isinstance(node, Take):
        return (node.operand,)
    if head(node) == "tiled":  # A name for its temporary would store the whole of that.
        return ()
    return children(node)[-1:] if head(node) == "choose" else children(node)


def _repeated(scope: Scope) -> set[int]:
    uses: Counter[int] = Counter()
    entries: Counter[tuple[int, bool]] = Counter()
    pending = [(statement.value, False) for statement in scope.statements.values()]
    while pending:
        node, guarded = pending.pop()
        if not children(node):
            continue
        number = scope.numbering.value(node).number
        if _is_worth_a_name(scope, node) and (not guarded or is_finite(scope, node)):
            uses[number] += 1
            if uses[number] > 1:
                continue
        # Twice is enough to find what repeats inside a value that gets no name.
        entries[number, guarded] += 1
        if entries[number, guarded] <= 2:
            behind = _guarded(node)
            pending += [(child, guarded or child in behind) for child in _entered(node)]
    return {number for number, count in uses.items() if count > 1}


def _is_worth_a_name(scope: Scope, node: Node) -> bool:
    """Not so for views, signs, simple conditions, or arithmetic on constants and positions."""
    if isinstance(node, Take) or head(node) in ("neg", "windows", "only"):
        return False
    if "Dummy" in scope.nodes and scope.dummies.of(node):  # It cannot leave its integral.
        return False
    if isinstance(node, Apply) and FUNCTIONS[node.function].result == "boolean":
        return node.function in ("and", "or") and len(node.free) > 1
    return _reads_an_array(scope, node, 4)


def _reads_an_array(scope: Scope, node: Node, depth: int) -> bool:
    if isinstance(node, Read):
        return bool(node.axes) or scope.batched(node)
    return not depth or any(_reads_an_array(scope, child, depth - 1) for child in children(node))


class _Sharing:
    def __init__(self, scope: Scope, repeated: set[int]) -> None:
        self._scope = scope
        self._repeated = repeated
        self._taken = {*RESERVED, scope.program.name, *scope.inputs, *scope.sizes, *scope.statements}
        self._taken |= {output.name for output in scope.program.outputs}
        self._suffixes: Counter[str] = Counter()
        self._statements: dict[str, Statement] = {}
        self._done: dict[tuple[Node, bool], Node] = {}
        # By value number: the statement that holds it, and where each of its axes is in the Value's.
        self._homes: dict[int, tuple[str, list[int]]] = {}
        self._papers = {
            scope.numbering.value(statement.value).number: statement
            for statement in reversed(scope.statements.values())
            if children(statement.value) and len(statement.value.free) == len(statement.axes)
        }

    def program(self) -> Program:
        for statement in self._scope.statements.values():
            self._span = statement.span
            value = self._visit(statement.value)
            self._statements.setdefault(statement.name, replace(statement, value=value))
        return replace(self._scope.program, statements=tuple(self._statements.values()))

    def _visit(self, node: Node, guarded: bool = False) -> Node:
        if not children(node):
            return node
        if (node, guarded) not in self._done:
            number, axes = self._scope.numbering.value(node)
            if number not in self._repeated or (guarded and not is_finite(self._scope, node)):
                self._done[node, guarded] = self._rebuilt(node, guarded)
            else:
                name, places = self._homes.get(number) or self._define(node, number, axes)
                self._done[node, guarded] = Read(name, tuple(axes[place] for place in places))
        return self._done[node, guarded]

    def _rebuilt(self, node: Node, guarded: bool = False) -> Node:
        old, behind = children(node), _guarded(node)
        if head(node) == "tiled":
            return node
        if isinstance(node, Take):
            new: tuple[Node, ...] = (self._visit(node.operand, guarded), node.position)
        else:
            new = tuple([self._visit(child, guarded or child in behind) for child in old])
        return node if new == old else with_children(node, new)

    def _define(self, node: Node, number: int, axes: tuple[Axis, ...]) -> tuple[str, list[int]]:
        """Under the paper's own name for the value, if it has one, even further down."""
        value, named = self._rebuilt(node), self._papers.get(number)
        if named is None:
            name, places = self._new_name(_description(value)), [axes.index(a) for a in natural_order(node)]
        else:
            own = self._scope.numbering.value(named.value).axes
            name, places = named.name, [own.index(axis) for axis in named.axes]
        span = self._span if named is None else named.span
        self._statements[name] = Statement(name, tuple(axes[place] for place in places), value, span)
        self._homes[number] = name, places
        return name, places

    def _new_name(self, stem: str) -> str:
        name = stem
        while name in self._taken:
            self._suffixes[stem] += 1
            name = f"{stem}_{self._suffixes[stem] + 1}"
        self._taken.add(name)
        return name


def _description(node: Node) -> str:
    """A name such as x_minus_mu, exp_z or W_x for a simple value, and a plain noun for any other."""
    kind = node.function if isinstance(node, Call) else head(node)
    parts = children(node)[:1] if isinstance(node, Kernel) and kind != "concatenate" else children(node)
    infix = _INFIXES.get(kind)
    if kind == "add" and head(parts[-1]) == "neg":
        infix, parts = "minus", (*parts[:-1], *children(parts[-1]))
    if isinstance(node, Contract) and len(parts) == 1:
        kind = "add"
    parts = tuple([children(part)[0] if head(part) == "abs" and kind == "sqrt" else part for part in parts])
    words = [part.name.rstrip("_") for part in parts if isinstance(part, Read)]
    if kind == "pow" and isinstance(parts[1], Const) and parts[1].value == 2 and words:
        name = f"{words[0]}_sq"
    elif len(words) < len(parts) or len(words) > 2:
        name = ""
    elif len(words) == 2 and (infix or kind == "Contract"):
        name = f"_{infix}_".join(words) if infix else "_".join(words)
    else:
        name = "_".join([_NOUNS.get(kind, kind).rstrip("_"), *words])
    return name if 0 < len(name) <= _MAX_NAME else _NOUNS.get(kind, f"{kind.rstrip('_')}_value")
