r"""Calls in place of the bodies that a program repeats from other functions of its module.

    head_i = softmax(Q W_i K_i^\top / \sqrt{d}) V_i   ->   head = attention(Q W, K, V)

A body is found by matching the callee's own program, so a call computes what it replaces.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from translator.backends.arguments import added_to_scores
from translator.backends.names import names_of
from translator.ir.nodes import Node, Program, Read, Statement
from translator.ir.rebuild import with_children
from translator.ir.steps import all_nodes, assigned, straight
from translator.ir.usage import Usage
from translator.ir.walk import children
from translator.linking.callees import Callee, can_link, operations
from translator.linking.sites import with_calls
from translator.linking.work import Work
from translator.optimize import optimize as rewrite

_FEWEST_OPERATIONS = 3  # A shorter body is plainer than its call.


def linked(program: Program, used: Sequence[Program], backend: str, optimize: bool) -> Program | None:
    """The program, ready to print, with calls of those `used`. None if no call is as good as its body."""
    # The longest come first, since they may hold the others.
    others = sorted((other for other in used if _may_call(program, other)), key=operations, reverse=True)
    if not others:
        return None
    alone = rewrite(program, backend)
    work = Work(alone, others, backend)
    literal, best = program, alone
    for other in others:
        attempt = with_calls(literal, Callee(other))
        if attempt and work.is_no_worse(rewritten := rewrite(attempt, backend)):
            literal, best = attempt, rewritten
    if literal is program:
        return None
    masks = added_to_scores(alone, Usage(alone))
    inputs = tuple(replace(given, additive=given.name in masks) for given in program.inputs)
    result = replace(best if optimize else literal, inputs=inputs)
    return _clear_of(result, {other.name for other in others})


def _may_call(caller: Program, callee: Program) -> bool:
    """A callee is shorter than its caller, so that no two functions call each other."""
    if not can_link(caller) or not can_link(callee):
        return False
    is_hidden = callee.name in set(names_of(caller)) - set(assigned(caller.statements))
    # These would take a leading axis of length 1 for their own.
    drops_an_axis = any(given.batched and (given.row or given.column) for given in callee.inputs)
    is_worthwhile = _FEWEST_OPERATIONS <= operations(callee) < operations(caller)
    return is_worthwhile and not is_hidden and not drops_an_axis


def _clear_of(program: Program, functions: set[str]) -> Program:
    """`T = T(sigma)` would hide the function from its own call, so it becomes `T_value = T(sigma)`."""
    statements = straight(program)
    called = functions & {getattr(node, "function", "") for node in all_nodes(statements)}
    taken = {*names_of(program), *functions}
    names = {}
    for name in sorted(called & {statement.name for statement in statements}):
        names[name] = f"{name.rstrip('_')}_value"
        while names[name] in taken:
            names[name] += "_"
        taken.add(names[name])
    done: dict[Node, Node] = {}

    def visit(node: Node) -> Node:
        if isinstance(node, Read):
            return Read(names[node.name], node.axes) if node.name in names else node
        if node not in done:
            old = children(node)
            new = tuple([visit(child) for child in old])
            done[node] = node if new == old else with_children(node, new)
        return done[node]

    renamed = tuple(Statement(names.get(s.name, s.name), s.axes, visit(s.value), s.span) for s in statements)
    outputs = tuple(replace(out, source=names.get(out.source, out.source)) for out in program.outputs)
    return replace(program, statements=renamed, outputs=outputs)
