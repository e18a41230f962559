"""The places in a program that hold a callee's body, and the program with calls there."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, permutations

from translator.ir.nodes import Apply, Axis, Call, Contract, Node, Output, Program, Read
from translator.ir.rebuild import with_children
from translator.ir.steps import all_nodes
from translator.ir.walk import children
from translator.linking.arguments import operands_for
from translator.linking.callees import Callee, guarded_children
from translator.linking.matching import Bindings, Matcher, written_out
from translator.optimize.finiteness import is_finite
from translator.optimize.scope import Scope, head

_MOST_ORDERS = 120  # of the node's axes, as those of the result


def with_calls(program: Program, callee: Callee) -> Program | None:
    """None if there is no place for a call."""
    return _Sites(Scope(program), callee).program()


class _Sites:
    def __init__(self, caller: Scope, callee: Callee) -> None:
        self._caller, self._callee = caller, callee
        self._matcher = Matcher(callee, caller)
        self._guarded = _under_conditions(caller)
        self._bodies = {output: self._body(output) for output in callee.program.outputs}
        self._common = Bindings()
        self._done: dict[tuple[Node, bool], Node] = {}
        self._has_calls = False

    def program(self) -> Program | None:
        dtypes = self._callee.scope.dtypes
        if any(dtypes.of(body) != "real" for body in self._bodies.values()):
            return None
        if len(self._bodies) > 1 and not self._bind_all_results():
            return None
        statements = [
            replace(statement, value=self._visit(statement.value, statement.name in self._guarded))
            for statement in self._caller.statements.values()
        ]
        return replace(self._caller.program, statements=tuple(statements)) if self._has_calls else None

    def _body(self, output: Output) -> Node:
        return written_out(self._callee.scope, self._callee.scope.statements[output.source].value)

    def _bind_all_results(self) -> bool:
        """A function with several results is called only where all are wanted, with one set of arguments."""
        nodes = list(all_nodes(self._caller.program.statements))
        for output in self._bodies:
            matches = (found for node in nodes for found, _ in self._matches(output, node))
            if (found := next(matches, None)) is None:
                return False
            self._common = found
        return True

    def _matches(self, output: Output, node: Node) -> Iterator[tuple[Bindings, tuple[Axis, ...]]]:
        body, own = self._bodies[output], self._callee.scope.statements[output.source].axes
        if head(node) == head(body) and children(node):
            for axes in islice(permutations(node.free, len(own)), _MOST_ORDERS):
                if found := self._matcher.match(body, own, node, axes, self._common):
                    yield found, axes

    def _call(self, node: Node, is_guarded: bool) -> Call | None:
        callee = self._callee
        for output, body in self._bodies.items():
            # Under a condition, only a body that is written out can be kept harmless where it fails.
            if is_guarded and not is_finite(callee.scope, body):
                continue
            for found, axes in self._matches(output, node):
                link = callee.link(output)
                if operands := operands_for(callee, link, self._caller, found):
                    call = Call(callee.program.name, operands, axes, link=link)
                    if set(call.free) == set(node.free):
                        return call
        return None

    def _with_factors_called(self, node: Node, is_guarded: bool) -> Node | None:
        """A body that is a product has been merged with the factors around it."""
        if not isinstance(node, Contract) and head(node) != "mul":
            return None
        factors = children(node)
        lengths = {len(children(body)) for body in self._bodies.values() if head(body) == "mul"}
        for length in sorted(lengths):
            for start in range(len(factors) - length + 1):
                if call := self._call(Apply("mul", factors[start : start + length]), is_guarded):
                    return with_children(node, [*factors[:start], call, *factors[start + length :]])
        return None

    def _visit(self, node: Node, is_guarded: bool) -> Node:
        if not children(node):
            return node
        if (node, is_guarded) not in self._done:
            current = self._call(node, is_guarded) or self._with_factors_called(node, is_guarded) or node
            self._has_calls |= current is not node
            old, behind = children(current), set(guarded_children(current))
            new = tuple([self._visit(child, is_guarded or child in behind) for child in old])
            self._done[node, is_guarded] = current if new == old else with_children(current, new)
        return self._done[node, is_guarded]


def _under_conditions(scope: Scope) -> set[str]:
    """The statements that a branch reads, which the back ends may move into it."""
    pending = [child for node in all_nodes(scope.program.statements) for child in guarded_children(node)]
    seen: set[Node] = set()
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            statement = scope.statements.get(node.name) if isinstance(node, Read) else None
            pending += [statement.value] if statement else children(node)
    return {node.name for node in seen if isinstance(node, Read)}
