r"""What a program does with each value, which says how freely its input may be converted.

In `\sum_c 1[y = c] \log p_c + f(s)`, p is computed with, y is only compared, and s is only passed on.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum

from translator.ir.blocks import Block, Scan
from translator.ir.nodes import Apply, Call, Input, Kernel, Node, Program, Read, Statement, Take
from translator.ir.steps import blocks_in, roots
from translator.ir.walk import children

COMPARISONS = frozenset({"eq", "ne", "lt", "le", "gt", "ge"})


class Use(IntEnum):
    """Each asks more of a value than the one before."""

    PASSED = 0  # to a supplied function, or back to the caller
    EXACT = 1  # indexed, compared or used as a position: an array, whose integers must not be rounded
    COMPUTED = 2


class Usage:
    """The most that is asked of each input and each call. What the outputs do not need has no entry."""

    def __init__(self, program: Program) -> None:
        self.names: dict[str, Use] = {output.source: Use.PASSED for output in program.outputs}
        self.nodes: dict[Node, Use] = {}
        self._ask_of(program.statements)

    def is_opaque(self, given: Input) -> bool:
        """Whether the input may be any object."""
        return given.loose and self.names.get(given.name, Use.PASSED) == Use.PASSED

    def _ask_of(self, block: Block) -> None:
        for step in reversed(block):
            if not isinstance(step, Statement):
                for root in roots(step):
                    self._ask(root, Use.COMPUTED)
                for collected in step.collected if isinstance(step, Scan) else ():
                    self.names[collected.source] = Use.COMPUTED
                for inner in blocks_in(step):
                    self._ask_of(inner)
            elif step.name in self.names:
                is_spread = len(step.value.free) < len(step.axes)
                self._ask(step.value, Use.COMPUTED if is_spread else self.names[step.name])

    def _ask(self, root: Node, use: Use) -> None:
        pending = [(root, use)]
        while pending:
            node, use = pending.pop()
            if isinstance(node, Read):
                self.names[node.name] = max(use, self.names.get(node.name, use))
            elif node not in self.nodes or self.nodes[node] < use:
                self.nodes[node] = use
                pending += _asked_of_children(node, use)


def _asked_of_children(node: Node, use: Use) -> Iterator[tuple[Node, Use]]:
    if isinstance(node, Take):
        yield node.operand, max(use, Use.EXACT)
        yield node.position, Use.EXACT
        return
    if isinstance(node, Kernel) and node.name == "cross_entropy":
        yield from zip(children(node), (Use.COMPUTED, Use.EXACT), strict=True)
        return
    if isinstance(node, Call) and node.link:
        yield from zip(children(node), [Use(use or 0) for use in node.link.uses], strict=True)
        return
    asked = Use.COMPUTED
    if isinstance(node, Call):
        asked = Use.PASSED
    elif isinstance(node, Apply) and (node.function in COMPARISONS or node.function == "only"):
        asked = Use.EXACT
    for child in children(node):
        yield child, asked
