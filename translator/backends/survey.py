"""What the lowering needs to know of the whole program before it starts on any node."""

from __future__ import annotations

from collections.abc import Sequence

from translator.backends.values import Layout, frame_for
from translator.ir.calls import is_selection
from translator.ir.dummies import Dummies
from translator.ir.nodes import Apply, Node, Read, Statement
from translator.ir.walk import children


def live_statements(statements: Sequence[Statement], results: set[str]) -> list[Statement]:
    """The statements that the results need."""
    if len(statements) == 1:
        return list(statements)
    needed = set(results)
    seen: set[Node] = set()
    for statement in reversed(statements):
        if statement.name in needed:
            needed.update(
                node.name for node in _new_nodes(statement.value, seen, set()) if type(node) is Read
            )
    return [statement for statement in statements if statement.name in needed]


def survey(statements: list[Statement]) -> tuple[list[list[Node]], set[Node]]:
    """The nodes that each statement is first to use, and the nodes that are used more than once."""
    seen: set[Node] = set()
    shared: set[Node] = set()
    return [_new_nodes(statement.value, seen, shared) for statement in statements], shared


def _new_nodes(root: Node, seen: set[Node], shared: set[Node]) -> list[Node]:
    """The nodes not yet seen, each after its children. Those met again are added to `shared`."""
    order = []
    pending = [(root, False)]
    while pending:
        node, finished = pending.pop()
        if finished:
            order.append(node)
        elif node in seen:
            shared.add(node)
        else:
            seen.add(node)
            pending.append((node, True))
            pending += [(child, False) for child in reversed(children(node))]
    return order


def tall_nodes(order: list[Node], tallest: int) -> list[Node]:
    """The nodes to deal with first, so that no recursion from the others goes deeper than `tallest`."""
    heights: dict[Node, int] = {}
    found, dummies = [], Dummies()
    for node in order if len(order) >= tallest else ():
        heights[node] = 1 + max([heights.get(child, 0) for child in children(node)], default=0)
        stands_alone = not dummies.of(node) and not is_selection(node)
        if heights[node] >= tallest and stands_alone:
            found.append(node)
            heights[node] = 0
    return found


def wanted_layouts(statements: list[Statement], returned: set[str]) -> dict[str, Layout]:
    """For each intermediate that is always broadcast the same way, its layout with the axes of length 1."""
    axes = {statement.name: statement.axes for statement in statements}
    uses: dict[str, set[Layout]] = {name: {axes[name]} for name in returned if name in axes}
    wanted = {}
    seen: set[Node] = set()
    for statement in reversed(statements):
        layouts = uses[statement.name]
        wanted[statement.name] = next(iter(layouts)) if len(layouts) == 1 else statement.axes
        pending: list[tuple[Node, Layout]] = [(statement.value, wanted[statement.name])]
        while pending:
            node, frame = pending.pop()
            if isinstance(node, Read) and node.name in axes:
                own = dict(zip(node.axes, axes[node.name], strict=True))
                layout = tuple([own.get(axis) if axis else None for axis in frame])
                in_order = tuple([axis for axis in layout if axis]) == axes[node.name]
                uses.setdefault(node.name, set()).add(layout if in_order else axes[node.name])
            elif node not in seen:
                seen.add(node)
                frame = frame_for(node, frame) if isinstance(node, Apply) else ()
                pending += [(child, frame) for child in children(node)]
    return wanted
