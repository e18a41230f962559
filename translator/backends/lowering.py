"""From a program's statements to lines of Python. Each kind of node but the leaves has its own file."""

from __future__ import annotations

from typing import NamedTuple

from translator.backends import fused, kernels
from translator.backends.arranging import diagonals
from translator.backends.blocks.branches import lower_if
from translator.backends.blocks.draws import generators, lower_draw
from translator.backends.blocks.flow import Flow, StepRule
from translator.backends.blocks.linear import lower_linear_scan
from translator.backends.blocks.scans import lower_scan
from translator.backends.blocks.whiles import lower_while
from translator.backends.code import literal, names_in
from translator.backends.complexes import real_only
from translator.backends.defaults import fillings
from translator.backends.elementwise import lower_apply
from translator.backends.indexing import lower_take
from translator.backends.integrals import lower_integral
from translator.backends.names import Globals
from translator.backends.products import lower_contract
from translator.backends.pullbacks import lower_pullback
from translator.backends.reductions import lower_reduce
from translator.backends.scope import Line, Options, Rule, Scope
from translator.backends.sizes import needed
from translator.backends.supplied import lower_call, wrappers
from translator.backends.tiling import lower_tiled
from translator.backends.values import ARRAY, EITHER, NUMBER, Layout, Value, masked
from translator.ir.blocks import Draw, If, Scan, While
from translator.ir.nodes import (
    Apply,
    Call,
    Const,
    Contract,
    Delta,
    Input,
    Integral,
    Kernel,
    Node,
    Position,
    Program,
    Pullback,
    Read,
    Reduce,
    Series,
    Size,
    Take,
)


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
    states: dict[str, Value] = {}
    while True:  # A carry may turn out to be more than its start was, which changes the code that reads it.
        scope = Scope(program, options, module, _RULES, spelling, held)
        for argument in program.inputs:
            scope.variables[argument.name] = _argument(scope, argument)
        flow = Flow(scope, _STEP_RULES, states)
        flow.block(program.statements, scope.returned)
        if flow.is_settled:
            break
    results = [scope.narrowed(scope.variables[output.source]) for output in program.outputs]
    lines = scope.lines
    while len(results) == 1 and lines and lines[-1].name == results[0].text:
        results[0] = results[0]._replace(text=lines.pop().code)
    code = "\n".join([*(line.text() for line in lines), *(result.text for result in results)])
    scope.real_only = real_only(program, scope) if scope.checks else set()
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


def _prologue(program: Program, scope: Scope, mentioned: set[str]) -> list[str]:
    ranges = [f"{name} = {code}" for code, name in (scope.ranges or {}).items() if name in mentioned]
    batches = [f"{name} = {code}" for code, name in scope.batches.items() if name in mentioned]
    filled = [*fillings(scope), *generators(scope), *batches]
    mentioned |= names_in("\n".join(ranges + filled))
    checked = wrappers(scope)
    mentioned |= names_in("\n".join(checked))
    sizes = scope.sizes.assignments(needed(program.sizes, mentioned))
    return sizes + scope.precision.prologue(mentioned) + filled + checked + ranges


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


_KERNEL_RULES = {**kernels.RULES, **fused.RULES, "tiled": lower_tiled, "linear_scan": lower_linear_scan}
_STEP_RULES: dict[type, StepRule] = {Draw: lower_draw, If: lower_if, Scan: lower_scan, While: lower_while}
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
    Pullback: lower_pullback,
    Integral: lower_integral,
    Series: lower_integral,
}
