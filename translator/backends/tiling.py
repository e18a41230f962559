"""Lowering a value that is computed a few rows at a time, as a function of those rows.

def tile(x_rows):
    return np.abs(x_rows[..., None, :] - y[..., None, :, :]).sum(axis=-1)

D = _tiled(tile, [(x, -2)], axis=-2, width=m * d)
"""

from __future__ import annotations

from translator.backends.arranging import arranged, compact
from translator.backends.code import ATOM, Code, at_least
from translator.backends.scope import Line, Scope, name_for
from translator.backends.survey import survey
from translator.backends.values import Layout, Value, ordered
from translator.ir.nodes import Apply, Axis, Contract, Kernel, Node, Read, Reduce, Statement
from translator.ir.order import natural_order
from translator.ir.rebuild import with_children
from translator.ir.walk import children


def lower_tiled(scope: Scope, node: Kernel, hint: Layout) -> Value:
    reduction, position = children(node)
    (axis,) = position.free
    temporary = max(_arithmetic(reduction, axis), key=lambda part: len(part.free))
    if temporary is reduction or not isinstance(temporary, Apply):
        return scope.lower(reduction, hint)
    tile = _Tile(scope, axis, reduction, len(temporary.free))
    inner = tile.rebuilt(reduction)
    others = tuple([other for other in ordered(node.free, hint) if other is not axis])

    # What the function sets aside under a name is its own.
    lines, known, texts = len(scope.lines), len(scope.known), dict(scope.texts)
    scope.shared |= {part for part in survey([Statement("", (), inner)])[1] if children(part)}
    value = arranged(scope, compact(scope, scope.lower(inner, (tile.rows, *others))), (tile.rows, *others))
    body = tuple(scope.lines[lines:])
    del scope.lines[lines:]
    scope.forget(lines, known)
    scope.texts = texts

    for parameter in tile.parts:
        scope.names.release(parameter)
    name = scope.names.fresh("tile")
    scope.lines.append(Line(name, value.text, "", tuple(tile.parts), body))
    parts = ", ".join(f"({part.text}, {part.position(axis)})" for part in tile.parts.values())
    width = " * ".join(at_least(scope.size(other), ATOM) for other in temporary.free if other is not axis)
    along = scope.along(value.position(tile.rows))
    return value.spelt(
        scope.call("tiled", Code(name), Code(f"[{parts}]"), Code(width), axis=along), (axis, *others)
    )


def _arithmetic(root: Node, axis: Axis) -> list[Node]:
    """The root, and what leads to it along the axis by arithmetic and reductions alone."""
    found = [root]
    for node in found:
        parts = [part for part in children(node) if isinstance(part, Apply | Contract | Reduce)]
        found += [part for part in dict.fromkeys(parts) if axis in part.free and part not in found]
    return found


class _Tile:
    """Computes what the temporary is made from, and rebuilds the rest to read those by name."""

    def __init__(self, scope: Scope, axis: Axis, reduction: Node, rank: int) -> None:
        self.rows = Axis(axis.name, None)
        self.parts: dict[str, Value] = {}  # by the parameter that takes a few of its rows
        self._scope = scope
        self._axis = axis
        self._kept = reduction.free
        self._arithmetic = set(_arithmetic(reduction, axis))
        self._rank = rank
        self._large: dict[Node, bool] = {}
        self._done: dict[Node, Node] = {}

    def rebuilt(self, node: Node) -> Node:
        if node not in self._done:
            if self._is_large(node) or (isinstance(node, Apply) and node.function == "neg"):
                self._done[node] = with_children(node, [self.rebuilt(child) for child in children(node)])
            else:
                self._done[node] = self._part(node) if node.free else node
        return self._done[node]

    def _is_large(self, node: Node) -> bool:
        """Whether the node is the size of the temporary, or is on the way from there to the result."""
        if node not in self._large:
            is_whole = isinstance(node, Apply) and len(node.free) >= self._rank
            self._large[node] = node in self._arithmetic and (
                is_whole or any(map(self._is_large, children(node)))
            )
        return self._large[node]

    def _part(self, node: Node) -> Read:
        scope, axis = self._scope, self._axis
        order = tuple(
            sorted(natural_order(node), key=lambda other: (other is not axis, other not in self._kept))
        )
        value = compact(scope, scope.lower_wide(node, order))
        stem = node.name if isinstance(node, Read) else name_for(node, value)
        if axis in node.free:
            name = scope.names.fresh(f"{stem}_rows")
            self.parts[name] = value = arranged(scope, value, order)
            value = value._replace(text=name, precedence=ATOM, linear=None)
        else:
            value = scope.named(value, stem)
            name = f"{value.text} of {id(node)}"
        read = Read(name, tuple([self.rows if other is axis else other for other in value.axes]))
        scope.variables[name] = value._replace(layout=read.axes)
        if axis in node.free:
            scope.measures.setdefault(self.rows, []).append(read)
        return read
