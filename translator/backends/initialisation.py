"""How each parameter of a layer starts, worked out from what the formula does with it."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Literal, NamedTuple

from translator.ir.nodes import Apply, Axis, Contract, Input, Kernel, Node, Program, Read, Reduce, Take
from translator.ir.variables import dataflow
from translator.ir.walk import children, walk

_SUMS = frozenset({"add", "neg"})
_INVERTING = frozenset({
    "inverse", "solve", "determinant", "log_determinant", "log_abs_determinant",
    "symmetric_power", "principal_power",
})  # fmt: skip
_NORMS = frozenset({"layer_norm", "rms_norm", "batch_norm"})
# How far from a parameter to look for its role, which keeps the time linear.
_REACH = 64


class Start(NamedTuple):
    """`method` is the function of torch.nn.init. "uniform" is within ±1/sqrt(the product of `fan_in`)."""

    method: Literal["uniform", "zeros", "ones", "normal", "eye"]
    fan_in: tuple[Node, ...] = ()
    stacked: int = 0  # the first axes, along which an "eye" is repeated


def starts(program: Program, parameters: list[Input]) -> dict[str, Start]:
    uses = _Uses(program)
    found = {parameter.name: uses.as_factor(parameter) for parameter in parameters}
    return {parameter.name: found[parameter.name] or uses.otherwise(parameter) for parameter in parameters}


class _Uses:
    def __init__(self, program: Program) -> None:
        statements = dataflow(program)
        self._parents: dict[Node, list[Node]] = defaultdict(list)
        self._reads: dict[str, list[Read]] = defaultdict(list)
        self._statements = {statement.name: statement for statement in statements}
        self._defined = {statement.value: statement for statement in statements}
        self._fan_ins: dict[Node, tuple[Node, ...]] = {}  # of the products that have a weight
        for node in walk(*(statement.value for statement in statements)):
            for child in children(node):
                self._parents[child].append(node)
            if isinstance(node, Read):
                self._reads[node.name].append(node)
        self._of_data: set[Node] = set()
        pending: list[Node] = [read for a in program.inputs if a.batched for read in self._reads[a.name]]
        while pending:
            node = pending.pop()
            if node not in self._of_data:
                self._of_data.add(node)
                pending += self._users(node)

    def _users(self, node: Node) -> list[Node]:
        statement = self._defined.get(node)
        return [*self._parents[node], *(self._reads[statement.name] if statement else ())]

    def _ancestors(self, parameter: Input) -> Iterator[tuple[Node, Node, dict[Axis, Node]]]:
        """Nearest first: a node, its child on the way, and the sizes of the parameter's axes there."""
        reads = self._reads[parameter.name]
        pending: deque[tuple[Node, dict[Axis, Node]]]
        pending = deque(
            (read, dict(zip(read.axes[parameter.stacked :], _of_one_layer(parameter), strict=True)))
            for read in reads
        )
        for _ in range(_REACH):
            if not pending:
                return
            node, sizes = pending.popleft()
            for parent in self._parents[node]:
                yield parent, node, sizes
                pending.append((parent, {axis: size for axis, size in sizes.items() if axis in parent.free}))
            statement = self._defined.get(node)
            for read in self._reads[statement.name] if statement else ():
                pairs = zip(statement.axes if statement else (), read.axes, strict=True)
                pending.append((read, {new: sizes[old] for old, new in pairs if old in sizes}))

    def as_factor(self, parameter: Input) -> Start | None:
        """The start of a weight, a scale or a table of embeddings; None for any other parameter."""
        is_matrix = len(_of_one_layer(parameter)) > 1
        among_weights = None
        for node, child, sizes in self._ancestors(parameter):
            summed = tuple(sizes[axis] for axis in _summed_axes(node, child) if axis in sizes)
            if summed and node in self._of_data:
                self._fan_ins.setdefault(node, summed)
                return Start("uniform", summed)
            if summed:
                among_weights = among_weights or Start("uniform", summed)
            elif among_weights:
                if isinstance(node, Contract) and node in self._of_data:
                    break
            elif isinstance(node, Take) and node.position in self._of_data:
                return Start("normal") if is_matrix else None
            elif isinstance(node, Kernel) and node.name in _INVERTING and child is node.operands[0].value:
                return Start("eye", stacked=parameter.stacked) if len(_of_one_layer(parameter)) == 2 else None
            elif isinstance(node, Kernel) and node.name in _NORMS and child in children(node)[2:]:
                return Start("zeros" if child in children(node)[3:] else "ones")
            elif isinstance(node, Apply) and node.function in _SUMS:
                if not is_matrix or node in self._of_data:
                    return None
            elif not is_matrix and self._scales(node):
                return Start("ones")
        return among_weights

    def _scales(self, node: Node) -> bool:
        """Whether a small parameter multiplies here, or is an argument that 0 may not suit."""
        if isinstance(node, Apply) and node.function == "mul":
            return not any(_summed_axes(p, node) and len(children(p)) == 1 for p in self._parents[node])
        return isinstance(node, Apply | Contract)

    def otherwise(self, parameter: Input) -> Start:
        """A bias starts like the weight that it follows, and any other shift at zero."""
        for node, child, sizes in self._ancestors(parameter):
            if isinstance(node, Apply) and node.function == "add":
                place = node.arguments.index(child)
                terms = node.arguments
                others = [*reversed(terms[max(place - 8, 0) : place]), *terms[place + 1 : place + 8]]
                fan_in = next(filter(None, map(self._fan_in, others)), None)
                if fan_in:
                    return Start("uniform", fan_in)
                # Rows that are each compared with the same input must differ, or they would learn alike.
                compared = any(all(axis not in other.free for other in others) for axis in sizes)
                return Start("normal" if compared and len(sizes) > 1 else "zeros")
        return Start("normal" if _of_one_layer(parameter) else "ones")

    def _fan_in(self, term: Node) -> tuple[Node, ...] | None:
        pending = [term]
        for _ in range(_REACH):
            if not pending:
                break
            node = pending.pop()
            if node in self._fan_ins:
                return self._fan_ins[node]
            if isinstance(node, Read) and node.name in self._statements:
                pending.append(self._statements[node.name].value)
            elif (
                isinstance(node, Take | Contract)
                or getattr(node, "function", "") in _SUMS
                or _is_choice(node)
            ):
                pending += reversed(children(node))
        return None


def _of_one_layer(parameter: Input) -> tuple[Node, ...]:
    """In a stack, each layer's parameter starts as it would alone."""
    return parameter.shape[parameter.stacked :]


def _is_choice(node: Node) -> bool:
    return isinstance(node, Kernel) and node.name == "choose"


def _summed_axes(node: Node, child: Node) -> tuple[Axis, ...]:
    """The axes along which a node adds up products with its child."""
    if isinstance(node, Contract):
        return node.axes
    if isinstance(node, Reduce) and node.reduction in ("sum", "mean"):
        return node.axes
    if isinstance(node, Kernel) and node.name.endswith("convolution") and child is node.operands[1].value:
        return node.operands[1].core[1:]
    return ()
