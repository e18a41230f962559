"""Names for what a pass adds to a program."""

from __future__ import annotations

from translator.ir.nodes import Call, Program
from translator.ir.reserved import RESERVED
from translator.ir.steps import all_nodes, assigned


class NewNames:
    def __init__(self, program: Program) -> None:
        self._taken = {*RESERVED, program.name, *assigned(program.statements)}
        self._taken |= {part.name for parts in (program.inputs, program.sizes) for part in parts}
        self._taken |= {node.function for node in all_nodes(program.statements) if isinstance(node, Call)}

    def first_free(self, *stems: str) -> str:
        """The first of these that is free, or else the last with a number."""
        name = next((stem for stem in stems if stem not in self._taken and stem.isidentifier()), "")
        stem, count = stems[-1] if stems[-1].isidentifier() else "step", 2
        while not name or name in self._taken:
            name, count = f"{stem}_{count}", count + 1
        self._taken.add(name)
        return name
