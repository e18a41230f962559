"""Arithmetic on sizes, which is plain Python in every library."""

from __future__ import annotations

from collections.abc import Iterable

from translator.backends.code import Code, literal, subtracted, template
from translator.ir.functions import FUNCTIONS
from translator.ir.nodes import Apply, Const, Dimension, Entry, Input, Node, Read, Size, SizeBinding
from translator.ir.walk import walk

ROUNDINGS = frozenset({"floor", "ceil", "trunc"})


def is_static(node: Node) -> bool:
    """Whether the node is plain Python arithmetic on constants and sizes."""
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, Apply) and FUNCTIONS[node.function].python:
            pending += node.arguments
        elif not isinstance(node, Const | Size):
            return False
    return True


def is_whole(node: Node) -> bool:
    """Whether static arithmetic is sure to give a Python int."""
    if isinstance(node, Apply):
        row = FUNCTIONS[node.function]
        keeps_integers = row.result != "real" or row.name == "pow"
        return row.name in ROUNDINGS or (keeps_integers and all(map(is_whole, node.arguments)))
    return not isinstance(node, Const) or isinstance(node.value, int)


def sizes_in(*nodes: Node) -> list[str]:
    """The sizes that these are computed from, and the arguments that list sizes."""
    parts = [node for node in _parts(nodes) if isinstance(node, Size | Entry)]
    return list({part.name if isinstance(part, Size) else part.input: None for part in parts})


def measured_in(node: Node) -> list[str]:
    """The inputs whose shapes a size is read from."""
    return list({part.input: None for part in _parts((node,)) if isinstance(part, Dimension)})


def _parts(nodes: tuple[Node, ...]) -> Iterable[Node]:
    return walk(*nodes) if Apply in map(type, nodes) else nodes


def needed(bindings: tuple[SizeBinding, ...], names: set[str]) -> list[SizeBinding]:
    """The bindings of these names and of the sizes that they are computed from, in order."""
    found, names = [], set(names)
    for binding in reversed(bindings):
        if binding.name in names:
            found.append(binding)
            names.update(sizes_in(binding.value))
    return found[::-1]


class SizePrinter:
    """`spelling` renames inputs, and `shape` is what follows an input's name to give its shape."""

    def __init__(
        self, inputs: Iterable[Input] = (), spelling: dict[str, str] | None = None, shape: str = ".shape"
    ) -> None:
        self._inputs = {argument.name: argument for argument in inputs}
        self._spelling = spelling or {}
        self._shape = shape

    def integer(self, node: Node) -> Code:
        code = self.code(node)
        return code if is_whole(node) else Code(f"int({code.text})")

    def code(self, node: Node) -> Code:
        if isinstance(node, Size | Read):
            return Code(self._spelling.get(node.name, node.name))
        if isinstance(node, Const):
            return literal(node.value)
        if isinstance(node, Dimension):
            source = self._inputs[node.input]
            return Code(f"{self._shape_of(source)}[{node.axis - source.batched * len(source.shape)}]")
        if isinstance(node, Entry):
            return Code(f"int({self._spelling.get(node.input, node.input)}[{node.position}])")
        assert isinstance(node, Apply), node
        row = FUNCTIONS[node.function]
        spelt = template(row.code("python"))
        if row.arity != 2:
            return spelt.fill(*map(self.code, node.arguments))
        result = self.code(node.arguments[0])
        for argument in node.arguments[1:]:
            taken = subtracted(argument) if row.name == "add" else None
            result = (template("{0} - {1}") if taken else spelt).fill(result, self.code(taken or argument))
        return result

    def assignments(self, bindings: list[SizeBinding]) -> list[str]:
        """Lines that define the sizes, unpacking a shape where each of its axes gives one."""
        read: dict[str, dict[int, SizeBinding]] = {}
        for binding in bindings:
            if isinstance(binding.value, Dimension):
                read.setdefault(binding.value.input, {})[binding.value.axis] = binding
        lines, unpacked = [], set()
        for name, axes in read.items():
            source = self._inputs[name]
            if len(axes) == len(source.shape) > 1:
                targets = [axes[axis].name for axis in sorted(axes)]
                lines.append(
                    f"{', '.join(targets)} = {self._shape_of(source)}" + f"[-{len(axes)}:]" * source.batched
                )
                unpacked.update(targets)
        return lines + [
            f"{b.name} = {self.integer(b.value).text}" for b in bindings if b.name not in unpacked
        ]

    def _shape_of(self, source: Input) -> str:
        return self._spelling.get(source.name, source.name) + self._shape
