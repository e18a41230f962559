"""The kind of number that each node gives."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from translator.ir.complexes import FOURIER, NORMS, PARTS, is_imaginary
from translator.ir.functions import FUNCTIONS
from translator.ir.nodes import (
    Apply,
    Call,
    Const,
    Delta,
    Dtype,
    Input,
    Kernel,
    Node,
    Position,
    Read,
    Reduce,
    Size,
    Statement,
    Take,
)
from translator.ir.walk import children, head

# Each can hold the values of those before it.
DTYPES: tuple[Dtype, ...] = ("boolean", "integer", "real", "complex")
FLOATS: tuple[Dtype, ...] = ("real", "complex")


def widest(dtypes: Iterable[Dtype]) -> Dtype:
    return max(dtypes, key=DTYPES.index)


class Dtypes:
    """A node's dtype follows from those of the inputs, so it is worked out here rather than stored."""

    def __init__(self, inputs: Mapping[str, Input], statements: Iterable[Statement]) -> None:
        self._named: dict[str, Dtype] = {
            name: "integer" if given.role in ("size", "index") else given.dtype
            for name, given in inputs.items()
        }
        self._known: dict[Node, Dtype] = {}
        for statement in statements:
            self._named[statement.name] = self.of(statement.value)

    def note(self, name: str, dtype: Dtype) -> None:
        self._named[name] = dtype

    def of(self, node: Node) -> Dtype:
        if node not in self._known:
            self._known[node] = self._worked_out(node)
        return self._known[node]

    def _worked_out(self, node: Node) -> Dtype:
        if isinstance(node, Read):
            return self._named[node.name]
        if is_imaginary(node) or head(node) in FOURIER:
            return "complex"
        if isinstance(node, Call) and self._named.get(node.function) == "complex":
            return "complex"
        if isinstance(node, Const):
            return "integer" if isinstance(node.value, int) else "real"
        if isinstance(node, Size | Position):
            return "integer"
        if isinstance(node, Delta):
            return "real"
        if isinstance(node, Take):
            return self.of(node.operand)
        if isinstance(node, Reduce) and node.reduction in ("argmax", "argmin"):
            return "integer"
        if isinstance(node, Kernel) and node.name == "argsort":
            return "integer"
        if isinstance(node, Reduce) and node.reduction in ("max", "min"):
            return self.of(node.operand)
        if isinstance(node, Apply) and FUNCTIONS[node.function].result == "boolean":
            return "boolean"
        parts = [self.of(child) for child in children(node)]
        if isinstance(node, Apply) and node.function == "where":
            return widest(parts[1:])
        if isinstance(node, Apply) and FUNCTIONS[node.function].result == "same":
            dtype = widest(["integer", *parts])
        else:
            dtype = widest(["real", *parts])
        return "real" if dtype == "complex" and head(node) in PARTS | NORMS else dtype
