r"""Every Derivative becomes a closed form, by reverse mode. One inside another goes first.

\nabla_w \|X w - y\|^2   ->   2 (X w - y) X
"""

from __future__ import annotations

from dataclasses import replace

from translator.calculus.reverse import refusal
from translator.calculus.sweep import Sweep
from translator.calculus.view import View
from translator.calculus.workspace import Workspace
from translator.ir.blocks import Draw
from translator.ir.dummies import Dummies
from translator.ir.nodes import (
    Apply,
    Axis,
    Const,
    Derivative,
    Integral,
    Node,
    Position,
    Program,
    Read,
    Statement,
    Take,
)
from translator.ir.rebuild import bottom_up, rename, with_children
from translator.ir.steps import all_nodes, all_steps, changed, names_read, roots, substituted
from translator.ir.usage import Usage
from translator.ir.variables import Variables, dataflow
from translator.ir.walk import children, walk
from translator.optimize.algebra import ZERO, apply, total

# These change by a jump. Equality holds at single points, which no integral notices.
_JUMPS = frozenset({"lt", "le", "gt", "ge", "sign", "floor", "ceil", "round", "trunc", "floordiv", "mod"})


def differentiated(program: Program) -> Program:
    variables = {node.variable for node in all_nodes(program.statements) if isinstance(node, Derivative)}
    workspace = Workspace(program)
    expanded = workspace.rewritten(_Expansion(workspace, variables).of)
    return _with_the_batch_of(program, _unperturbed(expanded, variables))


class _Expansion:
    def __init__(self, workspace: Workspace, variables: set[str]) -> None:
        self._workspace = workspace
        self._variables = variables

    def of(self, root: Node, statement: Statement | None) -> Node:
        self._done: dict[Node, Node] = {}
        return self._visit(root)

    def _visit(self, node: Node) -> Node:
        if node not in self._done:
            inner, diagonal = _under_diagonals(node)
            if isinstance(inner, Derivative):
                self._done[node] = self._closed_form(
                    replace(inner, operand=self._visit(inner.operand)), diagonal
                )
            else:
                new = tuple([self._visit(child) for child in children(node)])
                self._done[node] = node if new == children(node) else with_children(node, new)
        return self._done[node]

    def _closed_form(self, node: Derivative, diagonal: dict[Axis, Axis]) -> Node:
        view = View(self._workspace, node.operand, self._variables)
        self._check_the_path(view, node.variable)
        return Sweep(self._workspace, view, node).result(diagonal)

    def _check_the_path(self, view: View, variable: str) -> None:
        """Reverse mode would pass over these in silence."""
        later = self._following(variable)
        if later & view.outside and not self._only_moves_a_point(variable):
            raise refusal(f"by {variable} through a loop, a branch or a draw")
        for name, statement in view.statements.items():
            if name != variable and names_read(statement.value) & {variable, *later}:
                later.add(name)
        dummies = Dummies()
        for node in walk(view.operand, *[statement.value for statement in view.statements.values()]):
            parts = walk(node.operand) if isinstance(node, Integral) else ()
            for part in [part for part in parts if isinstance(part, Apply) and part.function in _JUMPS]:
                assert isinstance(node, Integral)
                if node.variable in dummies.of(part) and names_read(part) & {variable, *later}:
                    raise refusal(
                        f"by {variable} of an integral whose integrand has a jump that moves with it"
                    )

    def _only_moves_a_point(self, variable: str) -> bool:
        """A zero that is read nowhere but under its derivatives, so that no earlier step has felt it."""

        def hidden(node: Node) -> Node | None:
            return ZERO if isinstance(node, Derivative) and node.variable == variable else None

        nodes = (root for step in all_steps(self._workspace.program.statements) for root in roots(step))
        is_read = variable in names_read(*[substituted(root, hidden) for root in nodes])
        return _is_zero(self._workspace.statements.get(variable)) and not is_read

    def _following(self, variable: str) -> set[str]:
        """The names that are assigned after the variable, and made from it."""
        program, turns = self._workspace.program, self._workspace.turns
        made_from = {statement.name: names_read(statement.value) for statement in dataflow(program)}
        made_from |= {
            s.name: names_read(*roots(s)) for s in all_steps(program.statements) if isinstance(s, Draw)
        }
        later = [name for name in made_from if name not in turns or turns[name] > turns.get(variable, 0)]
        found: set[str] = set()
        while new := {name for name in later if made_from[name] & {variable, *found}} - found:
            found |= new
        return found


def _under_diagonals(node: Node) -> tuple[Node, dict[Axis, Axis]]:
    """What stands under any Takes that only rename an axis, and that renaming."""
    if (
        isinstance(node, Take)
        and isinstance(node.position, Position)
        and node.position.axis.size is node.axis.size
    ):
        inner, renaming = _under_diagonals(node.operand)
        step = {node.axis: node.position.axis}
        return inner, step | {old: step.get(new, new) for old, new in renaming.items()}
    return node, {}


def _is_zero(statement: Statement | None) -> bool:
    return statement is not None and isinstance(statement.value, Const) and not statement.value.value


def _unperturbed(program: Program, variables: set[str]) -> Program:
    """Without the zeros that were only added to a point to be varied."""
    statements = [step for step in all_steps(program.statements) if isinstance(step, Statement)]
    zeros = {s.name for s in statements if s.name in variables and _is_zero(s)}

    def change(node: Node) -> Node:
        if isinstance(node, Read):
            return ZERO if node.name in zeros else node
        return (
            total(node.arguments)
            if isinstance(node, Apply) and node.function == "add" and ZERO in node.arguments
            else node
        )

    return (
        replace(program, statements=changed(program.statements, lambda root, _: bottom_up(root, change)))
        if zeros
        else program
    )


def _with_the_batch_of(original: Program, program: Program) -> Program:
    """A derivative that is the same for every sample, as that of 2 x is, still has a value for each."""
    before, after, usage = Variables(original), Variables(program), Usage(original)
    varied = [before.read(n.variable) for n in all_nodes(original.statements) if isinstance(n, Derivative)]
    returned, steps = {output.source for output in program.outputs}, list(program.statements)
    for place, step in enumerate(steps):
        if not isinstance(step, Statement) or step.name not in returned:
            continue
        kept = after.batch(step.value)
        lost = [a for a in before.batch(before.read(step.name)) if a not in kept and not usage.is_opaque(a)]
        for given in [a for a in lost if a in before.batch(*varied)] or ([] if kept else lost[:1]):
            step = steps[place] = replace(step, value=_for_each_sample(step, before.read(given.name)))
    return replace(program, statements=tuple(steps))


def _for_each_sample(statement: Statement, data: Read) -> Node:
    sample: Node = data
    spare = list(statement.axes)
    for axis in reversed(data.axes):
        alike = [other for other in spare if _are_written_alike(other.size, axis.size)]
        if alike:
            spare.remove(alike[-1])
        sample = rename(sample, {axis: alike[-1]}) if alike else Take(sample, axis, ZERO)
    ones = apply("ones_like", sample)
    return (
        ones
        if isinstance(statement.value, Const) and statement.value.value == 1
        else apply("mul", statement.value, ones)
    )


def _are_written_alike(first: Node | None, second: Node | None) -> bool:
    return first is not None and repr(first) == repr(second)
