"""A matrix is not kept for every step if whatever reads it can do so at that step.

    for t: S = f(S, k[t]); keep S              for t: S = f(S, k[t]); o = q[t] S; keep o
    o[t] = q[t] S[t]                    ->

A loop that takes such matrices from the loop before it joins that loop. Vectors are left alone: they take
little room, and one product for all steps is faster than one for each.
"""

from __future__ import annotations

from dataclasses import replace

from translator.ir.blocks import Block, Collected, Scan, Step
from translator.ir.nodes import (
    Apply,
    Axis,
    Const,
    Contract,
    Kernel,
    Node,
    Program,
    Read,
    Reduce,
    Size,
    Statement,
)
from translator.ir.order import natural_order
from translator.ir.rebuild import rename
from translator.ir.steps import (
    axes_by_name,
    changed,
    names_read,
    reads,
    results,
    substituted,
    with_blocks,
)
from translator.ir.walk import children, walk
from translator.optimize.blocks.items import items_of
from translator.optimize.blocks.naming import NewNames
from translator.optimize.numbering import Numbering


def joined(program: Program) -> Program:
    return replace(program, statements=_Joining(program).block(program.statements))


class _Joining:
    def __init__(self, program: Program) -> None:
        self._names = NewNames(program)
        self._axes = axes_by_name(program)
        self._returned = {output.source for output in program.outputs}

    def block(self, block: Block) -> Block:
        steps = [with_blocks(step, self.block) for step in block]
        place = 0
        while place < len(steps):
            loop = steps[place]
            found = isinstance(loop, Scan) and self._with_a_reader(loop, steps[place + 1 :])
            if found:
                steps[place:] = found
            else:
                place += 1
        return tuple(steps)

    def _with_a_reader(self, loop: Scan, later: list[Step]) -> list[Step] | None:
        """The loop and the later steps, with the first reader of its matrices inside it."""
        matrices = {
            one.name: one.source
            for one in loop.collected
            if len(self._axes[one.name]) > 2 and one.name not in self._returned
        }
        place = next((n for n, step in enumerate(later) if reads((step,)) & matrices.keys()), None)
        if place is None:
            return None
        first, waiting = _apart(loop, later[:place])
        unknown = {name for step in (loop, *waiting) for name in results(step)}
        reader, rest = later[place], later[place + 1 :]
        if isinstance(reader, Scan) and (both := _as_one_loop(loop, reader, unknown)):
            return [*first, both, *waiting, *rest]
        if isinstance(reader, Statement) and (found := _smaller_part(reader.value, matrices, unknown)):
            loop, left = self._sunk(loop, reader, *found, matrices)
            return [*first, loop, *waiting, *left, *rest]
        return None

    def _sunk(
        self, loop: Scan, reader: Statement, part: Node, along: Axis, matrices: dict[str, str]
    ) -> tuple[Scan, list[Step]]:
        """The loop that collects the part, and what is left of the statement."""
        is_whole = part is reader.value and reader.axes[0] is along and len(reader.axes) == len(part.free)
        own = reader.axes[1:] if is_whole else tuple(a for a in natural_order(part) if a is not along)
        name = reader.name if is_whole else self._names.first_free(f"{reader.name.rstrip('_')}_term")
        element = self._names.first_free(f"{name.rstrip('_')}_{loop.axis.name}")
        value = rename(substituted(part, lambda node: _at_the_step(node, matrices)), {along: loop.axis})
        self._axes[name] = (along, *own)
        loop = replace(
            loop,
            body=(*loop.body, Statement(element, own, value, reader.span)),
            collected=(*loop.collected, Collected(name, element)),
        )
        left = substituted(reader.value, lambda node: Read(name, (along, *own)) if node is part else None)
        return loop, [] if is_whole else [replace(reader, value=left)]


def _apart(loop: Scan, steps: list[Step]) -> tuple[list[Step], list[Step]]:
    """The steps that could as well come before the loop, and those that need it."""
    first: list[Step] = []
    waiting: list[Step] = []
    unknown = set(results(loop))
    for step in steps:
        if unknown.isdisjoint(reads((step,))):
            first.append(step)
        else:
            waiting.append(step)
            unknown.update(results(step))
    return first, waiting


def _at_the_step(node: Node, sources: dict[str, str]) -> Node | None:
    return (
        Read(sources[node.name], node.axes[1:]) if isinstance(node, Read) and node.name in sources else None
    )


def _smaller_part(root: Node, matrices: dict[str, str], unknown: set[str]) -> tuple[Node, Axis] | None:
    """An innermost product that makes something smaller of each step's matrix, with its axis of steps."""
    for part in reversed(list(walk(root))):
        if not isinstance(part, Contract):
            continue
        read = [node for node in walk(part) if isinstance(node, Read) and node.name in matrices]
        if not read or not names_read(part).isdisjoint(unknown - matrices.keys()):
            continue
        along = read[0].axes[0]
        at_one_step = all(one.axes[0] is along and along not in one.axes[1:] for one in read)
        if at_one_step and len(part.free) < len(read[0].axes) and _is_step_by_step(part, along):
            return part, along
    return None


def _is_step_by_step(root: Node, along: Axis) -> bool:
    """Whether the node's value at one step needs no other step's, and no position."""

    def keeps_to_its_step(node: Node) -> bool:
        if any(along in child.free for child in children(node)) and along not in node.free:
            return False
        if isinstance(node, Kernel):
            return all(along not in axes for axes in (node.result, *(one.core for one in node.operands)))
        return isinstance(node, Read | Apply | Const | Size | Contract | Reduce)

    return all(map(keeps_to_its_step, walk(root)))


def _as_one_loop(first: Scan, second: Scan, unknown: set[str]) -> Scan | None:
    """Both loops' steps in one, if the second needs nothing of the first but what it has at the same step."""
    sizes = first.axis.size, second.axis.size
    if None in sizes or not Numbering({}).same(*sizes) or first.backwards != second.backwards:
        return None
    sources = {one.name: one.source for one in first.collected}
    copies = {
        item.name: replace(item, value=copy)
        for item in items_of(second)
        if (copy := _at_the_step(item.value, sources)) and second.axis not in copy.free
    }
    body = tuple(copies.get(step.name, step) if isinstance(step, Statement) else step for step in second.body)
    if not unknown.isdisjoint(reads((replace(second, body=body),))):
        return None
    return replace(
        first,
        body=first.body + changed(body, lambda root, _: rename(root, {second.axis: first.axis})),
        carries=first.carries + second.carries,
        collected=first.collected + second.collected,
    )
