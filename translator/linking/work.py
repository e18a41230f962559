r"""Whether a program with calls is as fast and as stable as it is with their bodies written out.

No rewrite reaches into a call. So `\log p`, where p is a softmax, is one `log_softmax` if p is written out,
but a `softmax` and a `log` if it is called. Counting the operations that are left after the rewrites finds
every such loss, and any work that a call repeats, whatever the rewrite.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping

from translator.ir.nodes import Axis, Call, Contract, Node, Program
from translator.ir.steps import all_nodes
from translator.ir.walk import children
from translator.optimize import optimize
from translator.optimize.scope import Scope, head

Tally = Counter[tuple[str, int]]  # of operations, with the number of axes of those that are products

_SLIGHT = frozenset({"add", "neg", "mul", "div", "Take"})
_SAVING_MEMORY = ("tiled", 0)


class Work:
    """`alone` is the program after the rewrites, with everything written out."""

    def __init__(self, alone: Program, callees: Iterable[Program], backend: str) -> None:
        self._alone = alone
        self._callees = {callee.name: callee for callee in callees}
        self._backend = backend

    def is_no_worse(self, rewritten: Program) -> bool:
        before, after = self._tally(Scope(self._alone), {}), self._tally(Scope(rewritten), {})
        return after <= before and after[_SAVING_MEMORY] >= before[_SAVING_MEMORY]

    def _tally(self, scope: Scope, leading: Mapping[str, set[Axis]]) -> Tally:
        """`leading` are the axes that a call adds to each input."""
        tally: Tally = Counter()
        for node in all_nodes(scope.program.statements):
            if isinstance(node, Call) and node.link:
                tally += self._of_call(node)
            elif children(node) and head(node) not in _SLIGHT:
                tally[head(node), _rank(scope, node, leading)] += 1
        return tally

    def _of_call(self, call: Call) -> Tally:
        callee = self._callees[call.function]
        if call.link and call.link.field not in ("", callee.outputs[0].name):
            return Counter()  # One call gives all the results.
        leading = {
            given.name: set(operand.value.free) - set(operand.core)
            for given, operand in zip(callee.inputs, call.operands, strict=True)
        }
        return self._tally(Scope(optimize(callee, self._backend)), leading)


def _rank(scope: Scope, node: Node, leading: Mapping[str, set[Axis]]) -> int:
    """A product that is taken in a worse order shows in its number of axes."""
    if not isinstance(node, Contract):
        return 0
    added = {axis for name in scope.batch_of(node) for axis in leading.get(name, ())}
    return len(node.free) + len(node.axes) + len(added)
