"""Which of a loop's states is the parameter.

for t: m = beta * m + grad_f(x); x = x - eta * m   ->   x, since the gradient is taken there
for t: m = beta * m + g[t]; x = x - eta * m        ->   x, since the text returns it and does not start it
"""

from __future__ import annotations

from collections.abc import Iterable

from translator.ir.blocks import Block, Carry, Scan
from translator.ir.nodes import Call, Input, Node, Program, Read
from translator.ir.steps import all_nodes, names_read
from translator.ir.walk import walk
from translator.meaning.choices.weights import LETTERS
from translator.optimizers.loop import Loop
from translator.optimizers.naming import symbol_of
from translator.optimizers.rule import mentioned, name_of, needed_for, not_an_optimizer, unsupported


def gradient_of(program: Program, loop: Loop) -> Input:
    used = mentioned(loop.body).union(*(_mentions(carry.update) for carry in loop.carries))
    first, *others = (given for given in program.inputs if given.gradient and given.name in used)
    if others:
        help = "a parameter has one gradient: write the update of one parameter"
        raise unsupported(f"that takes both {first.name} and {others[0].name}", loop.span, help)
    return first


def calls_of(gradient: Input, block: Block) -> list[Call]:
    return [node for node in all_nodes(block) if isinstance(node, Call) and node.function == gradient.name]


def parameter_of(program: Program, loop: Loop, gradient: Input) -> Carry:
    moved = [c for c in loop.carries if {gradient.name, c.name} <= _sources(loop, _mentions(c.update))]
    if calls := calls_of(gradient, (loop,)):
        points = {name_of(_point(call, loop)) for call in calls}
        if len(points) > 1 or points.isdisjoint(carry.name for carry in loop.carries):
            help = "p.grad is the gradient at the parameter: rewrite the rule for the point where it is taken"
            raise unsupported("that takes a gradient away from its parameter", loop.span, help)
        found = [c for c in loop.carries if c.name in points and gradient.name in _sources(loop, [c.name])]
    else:
        returned = [output.source for output in program.outputs]
        after = program.statements[place_of(loop, program) + 1 :]
        wanted = {*returned, *mentioned(needed_for(after, returned))}
        required = {given.name for given in program.inputs if given.default is None}
        returning = [carry for carry in moved if not wanted.isdisjoint(results_of(carry, loop))]
        named = [carry for carry in returning if symbol_of(carry).partition("_")[0] in LETTERS.optimised]
        found = [c for c in named or returning if name_of(c.start) in required] or named
    if len(found) > 1:
        raise not_an_optimizer("it does not say which of its states is the parameter", loop.span)
    if not found:
        raise not_an_optimizer("no parameter of it moves with the gradient", loop.span)
    return found[0]


def place_of(loop: Loop, program: Program) -> int:
    """Of the step that gave the loop, which may have been rewritten since."""
    finals = {carry.final for carry in loop.carries}
    return next(
        place
        for place, step in enumerate(program.statements)
        if isinstance(step, Loop) and not finals.isdisjoint(carry.final for carry in step.carries)
    )


def results_of(carry: Carry, loop: Loop) -> set[str]:
    """The names under which what follows the loop sees the carry."""
    stacks = loop.collected if isinstance(loop, Scan) else ()
    return {carry.final, *(one.name for one in stacks if one.source in (carry.name, name_of(carry.update)))}


def _point(call: Call, loop: Loop) -> Node | None:
    """The one argument that moves with the gradient. The others are data, which the caller has seen to."""
    values = [operand.value for operand in call.operands]
    moving = [value for value in values if call.function in _sources(loop, _mentions(value))]
    return moving[0] if len(moving) == 1 and isinstance(moving[0], Read) else None


def _mentions(node: Node) -> set[str]:
    return names_read(node) | {part.function for part in walk(node) if isinstance(part, Call)}


def _sources(loop: Loop, names: Iterable[str]) -> set[str]:
    """All that these names are made from, over any number of steps."""
    found = set(names)
    while True:
        more = mentioned(needed_for(loop.body, found))
        more |= {name for carry in loop.carries if carry.name in found for name in _mentions(carry.update)}
        if more <= found:
            return found
        found |= more
