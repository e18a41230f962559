r"""One derivative: a sweep from its operand back to its variable.

    h = \tanh(W x), L = \|h\|^2   ->   dL_dx = (2 h \odot (1 - h^2)) W

Each statement on the way is met once, with the sum of all that reaches it. That sum gets a name.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from translator.calculus.arithmetic import Arithmetic
from translator.calculus.cotangents import Cotangent, gathered, passed
from translator.calculus.definitions import definition
from translator.calculus.leibniz import at_bound, under_the_sign
from translator.calculus.positions import as_comparison
from translator.calculus.reverse import reversed_step, smooth_places
from translator.calculus.view import View
from translator.calculus.workspace import Workspace
from translator.ir.dummies import Dummies
from translator.ir.nodes import Axis, Delta, Derivative, Integral, Node, Read, Series, Size
from translator.ir.rebuild import fresh, rename
from translator.ir.walk import children
from translator.optimize.algebra import ONE

Step = Callable[[Cotangent], Cotangent]


class Sweep:
    def __init__(self, workspace: Workspace, view: View, derivative: Derivative) -> None:
        self._workspace = workspace
        self._view = view
        self._derivative = derivative
        self._do = Arithmetic(view.scope)
        self._dummies = Dummies()
        # Every read of a name leads to one node, which stands for the name.
        self._goal = Read(derivative.variable, tuple(map(fresh, derivative.axes)))
        self._homes = {name: Read(name, statement.axes) for name, statement in view.statements.items()}
        self._homes[derivative.variable] = self._goal
        self._edges: dict[Node, list[tuple[Node, Step]]] = {}
        self._varies: dict[Node, bool] = {self._goal: True}
        for home in self._homes.values():  # in order, so that a long chain of statements is no deep recursion
            self.varies(home)

    def result(self, diagonal: Mapping[Axis, Axis]) -> Node:
        """The derivative, with its free axes renamed."""
        operand = self._view.operand
        outer = {axis: fresh(axis) for axis in operand.free}
        renaming = {new: old for old, new in outer.items()}
        renaming |= dict(zip(self._goal.axes, self._derivative.axes, strict=True))
        renaming = {old: diagonal.get(new, new) for old, new in renaming.items()}
        found = self._swept(operand, outer, lambda node: node is self._goal).get(self._goal, [])
        terms = [rename(part.zeroed().dense(self._goal.axes).value, renaming) for part in found]
        return self._view.finished(self._do.plus(*map(self._do.times, terms)))

    def varies(self, node: Node) -> bool:
        """Whether a small change of the variable can change the node."""
        if node not in self._varies:
            self._varies[node] = any(map(self.varies, self._parts(node)))
        return self._varies[node]

    def _parts(self, node: Node) -> list[Node]:
        if not isinstance(node, Read | Size):
            return [children(node)[place] for place in smooth_places(node)]
        home = self._homes.get(node.name)
        if home is None:
            return []
        return [self._view.statements[node.name].value if node is home else home]

    def _swept(
        self, root: Node, outer: Mapping[Axis, Axis], is_end: Callable[[Node], bool]
    ) -> dict[Node, list[Cotangent]]:
        """The derivative of the root, along the outer axes that stand for its own, by each end."""
        reached = {root: [Cotangent(ONE, {outer[axis]: axis for axis in root.free})]}
        ends = {}
        for node in self._parents_first(root, is_end):
            arriving = reached.pop(node, [])
            cotangents = gathered(self._do, arriving)
            if is_end(node):
                ends[node] = cotangents
                continue
            edges = self._edges_from(node)
            is_statement = isinstance(node, Read) and node is self._homes[node.name]
            if is_statement or (len(arriving) > len(cotangents) and len(edges) > 1):
                cotangents = [self._named(cotangent, node) for cotangent in cotangents]
            for child, step in edges:
                reached.setdefault(child, []).extend(map(step, cotangents))
        return ends

    def _parents_first(self, root: Node, is_end: Callable[[Node], bool]) -> Iterator[Node]:
        order, seen, pending = [], set(), [(root, False)] * self.varies(root)
        while pending:
            node, is_finished = pending.pop()
            if is_finished:
                order.append(node)
            elif node not in seen:
                seen.add(node)
                pending.append((node, True))
                pending += [] if is_end(node) else [(child, False) for child, _ in self._edges_from(node)]
        return reversed(order)

    def _edges_from(self, node: Node) -> list[tuple[Node, Step]]:
        if node not in self._edges:
            self._edges[node] = [(child, step) for child, step in self._steps(node) if self.varies(child)]
        return self._edges[node]

    def _steps(self, node: Node) -> list[tuple[Node, Step]]:
        if isinstance(node, Integral | Series):
            return self._through_the_sign(node)
        if isinstance(node, Read | Size) and node is not self._homes[node.name]:
            return [(self._homes[node.name], partial(self._to_the_name, node))]
        simpler = self._parts(node)[0] if isinstance(node, Read) else definition(node)
        if simpler is not None:
            idle = [axis for axis in node.free if axis not in simpler.free]
            return [(simpler, partial(passed, self._do, factors=(), axes=idle))]
        step = partial(reversed_step, self._do, node)
        return [(children(node)[place], partial(step, place=place)) for place in smooth_places(node)]

    def _to_the_name(self, read: Read | Size, cotangent: Cotangent) -> Cotangent:
        """An axis that is repeated reads a diagonal."""
        own: dict[Axis, Axis] = {}
        pairs = zip(read.axes if isinstance(read, Read) else (), self._homes[read.name].axes, strict=True)
        deltas = [Delta(own[axis], new) for axis, new in pairs if own.setdefault(axis, new) is not new]
        return passed(self._do, cotangent.renamed(own), deltas) if deltas else cotangent.renamed(own)

    def _through_the_sign(self, node: Integral | Series) -> list[tuple[Node, Step]]:
        """Leibniz's rule: each part that does not hold the dummy has its own integral."""
        outer = {axis: fresh(axis) for axis in node.free}
        ends = self._swept(node.operand, outer, lambda part: node.variable not in self._dummies.of(part))
        steps: list[tuple[Node, Step]] = [
            (end, partial(under_the_sign, self._do, node, outer, inner))
            for end, found in ends.items()
            for inner in found
        ]
        if isinstance(node, Integral):
            steps += [
                (bound, partial(at_bound, self._do, node, bound, sign))
                for bound, sign in ((node.low, -1), (node.high, 1))
            ]
        return steps

    def _named(self, cotangent: Cotangent, node: Node) -> Cotangent:
        """The cotangent as a statement, unless it is too simple for that or has no place to be stored."""
        whole = cotangent.zeroed()
        terms = self._do.monomial(whole.value)
        arrays = [power.base for power in terms.powers if power.base.free or not whole.value.free]
        is_simple = len(arrays) < 2 and not any(map(children, arrays))
        if is_simple or not self._workspace.may_define or self._dummies.of(whole.value):
            return cotangent
        if any(isinstance(base, Delta) or as_comparison(self._do.scope, base) for base in arrays):
            return cotangent
        axes = sorted(whole.value.free, key=lambda axis: node.free.index(axis) if axis in node.free else -1)
        read = self._workspace.define(self._stem(node), tuple(axes), self._view.finished(whole.value))
        return whole._replace(value=read)

    def _stem(self, node: Node) -> str:
        if not isinstance(node, Read):
            return "gradient"
        operand = self._derivative.operand
        return f"d{operand.name}_d{node.name}" if isinstance(operand, Read) else f"grad_{node.name}"
