"""From a program's statements to lines of Python. Each kind of node but the leaves has its own file."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from translator.backends import fused, kernels
from translator.backends.arranging import arranged, diagonals, spread
from translator.backends.code import literal, names_in
from translator.backends.elementwise import lower_apply
from translator.backends.indexing import lower_take
from translator.backends.masking import Masking, branches
from translator.backends.names import Globals
from translator.backends.packing import packs
from translator.backends.products import lower_contract
from translator.backends.reductions import lower_reduce
from translator.backends.scope import Line, Options, Rule, Scope
from translator.backends.sizes import needed
from translator.backends.supplied import lower_call, wrappers
from translator.backends.survey import live_statements, survey, tall_nodes, wanted_layouts
from translator.backends.tiling import lower_tiled
from translator.backends.values import ARRAY, EITHER, NUMBER, Layout, Value, masked
from translator.ir.calls import measures_in
from translator.ir.nodes import (
    Apply,
    Call,
    Const,
    Contract,
    Delta,
    Input,
    Kernel,
    Node,
    Position,
    Program,
    Read,
    Reduce,
    Size,
    Statement,
    Take,
)
from translator.ir.walk import children

_TALLEST = 60
# A statement whose code is longer than a line is lowered again, with one of its parts set aside.
_LINE, _SHORTEST_PART, _MOST_SPLITS, _MOST_SPLIT_NODES = 92, 32, 5, 100


class Body(NamedTuple):
    """`prologue` comes after the checks; `results` are the outputs' code."""

    scope: Scope
    prologue: list[str]
    lines: list[Line]
    results: list[Value]


def lower(
    program: Program,
    options: Options,
    module: Globals,
    spelling: dict[str, str],
    held: dict[str, str] | None = None,
) -> Body:
    """`spelling` names the inputs that are not local variables; `held`, in a layer, all of its attributes."""
    scope = Scope(program, options, module, _RULES, spelling, held)
    for argument in program.inputs:
        scope.variables[argument.name] = _argument(scope, argument)
    statements, orders = _prepared(program, scope)
    returned = {output.source for output in program.outputs}
    wanted = wanted_layouts(statements, returned) if len(statements) > 1 else {}
    for statement, order in zip(statements, orders, strict=True):
        for node in tall_nodes(order[:-1], _TALLEST):
            scope.known[node] = scope.named(scope.lower_wide(node))
        _lower_statement(scope, statement, wanted.get(statement.name), statement.name in returned)
    results = [scope.variables[output.source] for output in program.outputs]
    lines = scope.lines
    while len(results) == 1 and lines and lines[-1].name == results[0].text:
        results[0] = results[0]._replace(text=lines.pop().code)
    code = "\n".join([*(line.text() for line in lines), *(result.text for result in results)])
    return Body(scope, _prologue(program, scope, names_in(code)), lines, results)


def _argument(scope: Scope, argument: Input) -> Value:
    name = argument.name
    text = scope.spelling.get(name, name)
    if argument.role == "size":
        return Value(text, kind="integer", form=EITHER if scope.library.traces_sizes else NUMBER)
    kind = "integer" if argument.role == "index" else argument.dtype
    batch = frozenset([name] if argument.batched else [])
    if argument.shape or (argument.role == "parameter" and text != name):
        return Value(text, kind=kind, batch=batch, layout=(None,) * len(argument.shape))
    scalars = frozenset([name] if kind == "real" else [])
    return Value(
        text, kind=kind, form=EITHER, batch=batch, loose=argument.loose and bool(batch), scalars=scalars
    )


def _prepared(program: Program, scope: Scope) -> tuple[list[Statement], list[list[Node]]]:
    """The statements that the outputs need, free of masks, and for each the nodes that it is first to use."""
    statements = live_statements(program)
    orders, shared = survey(statements)
    everything = [node for order in orders for node in order]
    if any(map(branches, everything)):
        whole = {s.value.name for s in statements if isinstance(s.value, Read)}
        kept = whole | {output.source for output in program.outputs}
        masking = Masking(everything, shared, [s for s in statements if s.name not in kept])
        rewritten = tuple([replace(s, value=masking.rewritten(s.value)) for s in statements])
        statements = live_statements(replace(program, statements=rewritten))
        orders, shared = survey(statements)
        live = {statement.name for statement in statements}
        scope.given_names = {node: name for node, name in masking.moved.items() if name not in live}
        shared.update(scope.given_names)
        everything = [node for order in orders for node in order]
    scope.shared = {node for node in shared if children(node) or isinstance(node, Delta)}
    if sum(isinstance(node, Position) for node in everything) > 1:
        scope.ranges = {}
    scope.measures = measures_in(everything)
    # A call that is measured as well as used must be made only once.
    counted = {axis for node in everything if isinstance(node, Position | Delta) for axis in node.free}
    scope.shared.update(node for axis in counted for node in scope.measures.get(axis, ()) if children(node))
    if scope.optimize and "products" in scope.library.spellings:
        scope.packs = packs(scope, statements, everything)
    return statements, orders


def _lower_statement(scope: Scope, statement: Statement, wanted: Layout | None, returned: bool) -> None:
    node, axes = statement.value, statement.axes
    wanted = axes if wanted is None else wanted
    start = len(scope.lines), len(scope.known)
    for splits in range(_MOST_SPLITS, -1, -1):
        scope.texts = {}
        value = scope.known.get(node) or scope.lower_in_place(node, wanted)
        if returned:
            value = scope.narrowed(value)
        if value.layout != wanted:
            value = arranged(scope, spread(scope, value, axes, axes, own=returned), axes)
        lines = [*scope.lines[start[0] :], Line("return" if returned else statement.name, value.text, "")]
        part = next(filter(None, (_part_to_name(scope, line) for line in lines if splits)), None)
        if part is None:
            break
        scope.shared.add(part)
        scope.forget(*start)
    if value.text != statement.name:  # A packed product has its name already.
        value = scope.assign(statement.name, value)
    scope.variables[statement.name] = value
    if node in scope.shared and len(axes) == len(node.free):
        scope.known[node] = value


def _part_to_name(scope: Scope, line: Line) -> Node | None:
    """The node that best splits a line that is too long into two."""
    length = len(line.code)
    if length + len(line.name) < _LINE or len(scope.texts) > _MOST_SPLIT_NODES:
        return None

    def longer_half(node: Node) -> int:
        # A kernel or a product makes a better step, with a better name, than a piece of arithmetic.
        size = len(scope.texts[node])
        return max(size, length - size) + 12 * isinstance(node, Apply | Take)

    parts = [
        node
        for node, text in scope.texts.items()
        if _SHORTEST_PART <= len(text) < length - 12 and text in line.code and node not in scope.shared
    ]
    return min(parts, key=longer_half, default=None)


def _prologue(program: Program, scope: Scope, mentioned: set[str]) -> list[str]:
    ranges = [f"{name} = {code}" for code, name in (scope.ranges or {}).items() if name in mentioned]
    mentioned |= names_in("\n".join(ranges))
    checked = wrappers(scope)
    mentioned |= names_in("\n".join(checked))
    sizes = scope.sizes.assignments(needed(program.sizes, mentioned))
    return sizes + scope.precision.prologue(mentioned) + checked + ranges


def _const(scope: Scope, node: Const, hint: Layout) -> Value:
    # The libraries take a Python int for a machine integer, which a large one would overflow.
    whole = isinstance(node.value, int) and abs(node.value) < 2**31
    code = literal(node.value if whole else float(node.value))
    return Value(code.text, code.precedence, (), "integer" if whole else "real", NUMBER)


def _size(scope: Scope, node: Size, hint: Layout) -> Value:
    return scope.variables.get(node.name) or Value(scope.sizes.code(node).text, kind="integer", form=NUMBER)


def _position(scope: Scope, node: Position, hint: Layout) -> Value:
    return scope.positions(node.axis, "integer")


def _delta(scope: Scope, node: Delta, hint: Layout) -> Value:
    layout = node.free if masked(hint, node.free)[-1:] != (node.row,) else node.free[::-1]
    rows, columns = map(scope.size, layout)
    code = (
        scope.call("identity", rows) if rows == columns else scope.call("rectangular_identity", rows, columns)
    )
    return Value(code.text, layout=layout)


def _read(scope: Scope, node: Read, hint: Layout) -> Value:
    value = scope.variables[node.name]
    if value.form != ARRAY:
        return value
    if len(node.axes) == len(value.layout):
        layout: Layout = node.axes
    else:
        axes = iter(node.axes)
        layout = tuple([next(axes) if axis else None for axis in value.layout])
    value = value._replace(layout=layout)
    return diagonals(scope, value) if len(node.free) < len(node.axes) else value


def _kernel(scope: Scope, node: Kernel, hint: Layout) -> Value:
    return _KERNEL_RULES.get(node.name, kernels.on_last_axes)(scope, node, hint)


_KERNEL_RULES = {**kernels.RULES, **fused.RULES, "tiled": lower_tiled}
_RULES: dict[type[Node], Rule] = {
    Const: _const,
    Size: _size,
    Position: _position,
    Delta: _delta,
    Read: _read,
    Take: lower_take,
    Apply: lower_apply,
    Contract: lower_contract,
    Reduce: lower_reduce,
    Kernel: _kernel,
    Call: lower_call,
}
