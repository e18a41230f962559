r"""What one derivative sees of the program: the statements that its operand needs, in their stable forms.

\log \mathrm{softmax}(z) is differentiated as one function, so that no probability is ever divided by.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from translator.calculus.positions import as_comparison
from translator.calculus.steps import Steps
from translator.calculus.workspace import Workspace
from translator.ir.nodes import Kernel, Node, Output, Read, Statement
from translator.ir.rebuild import bottom_up
from translator.ir.steps import names_read
from translator.ir.walk import children, walk
from translator.optimize import distances, logarithms, losses, normalisation, sigmoid, softmax
from translator.optimize.scope import Scope

_OPERAND = "the operand"


def _layer_norm(node: Node, scope: Scope) -> Node | None:
    """The other normalisations have no derivative of their own."""
    found = normalisation.normalisation(node, scope)
    return found if found and not any(map(_is_other_norm, walk(found))) else None


def _is_other_norm(node: Node) -> bool:
    return isinstance(node, Kernel) and node.name in ("rms_norm", "batch_norm")


_STABLE_FORMS = (
    (("mul", "div", "pow"), sigmoid.sigmoid),
    (("mul", "div", "Contract"), softmax.softmax),
    (("log", "log2", "log10"), logarithms.logarithms),
    (("add",), losses.binary_cross_entropy),
    (("mul", "div"), _layer_norm),
    (("pow",), distances.squared_norms),
)


class View:
    """Nothing sees through one of the `variables` of derivatives, since its value is about to be varied."""

    def __init__(self, workspace: Workspace, operand: Node, variables: Collection[str]) -> None:
        self._steps = Steps(workspace.loops)
        needed = [self._pinned(s, workspace) for s in workspace.needed_by(operand)]
        hidden = {s.name: f"{s.name} itself" for s in needed if s.name in variables}
        operand = self._steps.pinned(operand, workspace.loops)
        statements = [replace(s, name=hidden.get(s.name, s.name)) for s in needed]
        statements.append(Statement(_OPERAND, operand.free, operand))
        inputs = {given.name: given for given in (*workspace.program.inputs, *self._steps.inputs)}
        outside = names_read(*[s.value for s in statements]) - {s.name for s in statements} - inputs.keys()
        inputs |= {name: workspace.variables.as_input(name) for name in sorted(outside)}
        outputs = tuple([Output(s.name, s.name) for s in statements])
        self.scope = Scope(
            replace(
                workspace.program,
                inputs=tuple(inputs.values()),
                statements=tuple(statements),
                outputs=outputs,
            )
        )
        for heads, rule in _STABLE_FORMS:
            self.scope = self.scope.rewritten(heads, rule)
        self.outside = outside - hidden.keys()  # what loops, branches and draws assign
        # What is written twice becomes one node, where the cotangents of both meet.
        once = {
            name: replace(statement, value=bottom_up(statement.value, self._first_of_its_value))
            for name, statement in self.scope.statements.items()
        }
        self.statements = {s.name: once[hidden.get(s.name, s.name)] for s in needed}
        self.operand = once[_OPERAND].value
        self._names = {
            self.scope.numbering.value(s.value).number: s
            for name, s in reversed(self.statements.items())
            if name not in hidden and children(s.value) and len(s.value.free) == len(s.axes)
        }

    def _pinned(self, statement: Statement, workspace: Workspace) -> Statement:
        loops = [axis for axis in workspace.loops_around[statement.name] if axis not in statement.axes]
        return replace(statement, value=self._steps.pinned(statement.value, loops))

    def _first_of_its_value(self, node: Node) -> Node:
        return self.scope.numbering.representative(node) if children(node) else node

    def finished(self, node: Node) -> Node:
        """The node as the program can hold it, reading the paper's steps by their names."""
        return self._steps.released(bottom_up(node, self._tidied))

    def _tidied(self, node: Node) -> Node:
        number, axes = self.scope.numbering.value(node)
        if not children(node) or number not in self._names:
            return as_comparison(self.scope, node) or node
        statement = self._names[number]
        own = self.scope.numbering.value(statement.value).axes
        return Read(statement.name, tuple([axes[own.index(axis)] for axis in statement.axes]))
