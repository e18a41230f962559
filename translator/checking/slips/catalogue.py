"""Every slip that needs no number fitted. The likeliest come first, as the first that fits is named."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from translator.checking.libraries import Values
from translator.checking.programs import nodes_of, statements_of, substituted, with_statement
from translator.checking.slips import arithmetic, axes, interface
from translator.checking.slips.slip import Change, Slip, text
from translator.ir.dtypes import Dtypes
from translator.ir.nodes import Apply, Dimension, Input, Node, Program, Read, Size
from translator.ir.steps import assigned
from translator.ir.walk import children, walk

Rule = Callable[[Node], Iterator[Change]]
Catalogue = Callable[[Program, Values], Iterator[Slip]]

_PLAIN_RULES: tuple[Rule, ...] = (
    arithmetic.boundaries,
    arithmetic.signs,
    arithmetic.missing_factors,
    arithmetic.missing_functions,
    axes.bounds,
    arithmetic.missing_terms,
    arithmetic.complements,
    arithmetic.other_operators,
    arithmetic.other_activations,
    arithmetic.other_functions,
    axes.kernels,
    axes.other_reductions,
    arithmetic.other_powers,
    arithmetic.conditions,
    axes.products,
    axes.gates,
)


def sites(program: Program) -> list[Node]:
    """The nodes, from the result inwards."""
    return list(walk(*(statement.value for statement in reversed(statements_of(program)))))


def real_sites(program: Program) -> list[Node]:
    # What a loop carries is taken for real.
    carried = {name: Input(name, "data") for name in assigned(program.statements)}
    dtypes = Dtypes(carried | {given.name: given for given in program.inputs}, statements_of(program))
    return [node for node in sites(program) if dtypes.of(node) == "real"]


def slips_by(rule: Rule, program: Program, nodes: list[Node] | None = None) -> Iterator[Slip]:
    for node in sites(program) if nodes is None else nodes:
        try:
            changes = list(rule(node))
        except Exception:  # a kind of node that the rule was not written for: no slip is tried there
            continue
        for change in changes:
            yield Slip(change.phrase, substituted(program, {node: change.node}))


def classic(program: Program, values: Values) -> Iterator[Slip]:
    """Those that come in pairs, too."""
    for rule in (axes.unbiased, arithmetic.epsilon_and_root, axes.sums_and_means):
        yield from slips_by(rule, program)
    yield from _other_axes(program)
    yield from slips_by(axes.transposes, program)
    yield from interface.transposed_inputs(program, values)


def plain(program: Program, values: Values) -> Iterator[Slip]:
    yield from classic(program, values)
    for rule in _PLAIN_RULES:
        yield from slips_by(rule, program)
    for rule in (arithmetic.whole_signs, arithmetic.doubled_or_halved):
        yield from slips_by(rule, program, real_sites(program))
    yield from interface.other_results(program, values)
    yield from slips_by(partial(_other_symbols, program), program)
    yield from _everywhere(program)
    yield from slips_by(arithmetic.brackets, program)


def rare(program: Program, values: Values) -> Iterator[Slip]:
    yield from interface.mistaken_inputs(program, values)
    yield from slips_by(arithmetic.extra_functions, program, real_sites(program))


def _other_axes(program: Program) -> Iterator[Slip]:
    for statement in reversed(statements_of(program)):
        nodes = list(walk(statement.value))
        around = list(dict.fromkeys([*statement.axes, *(axis for node in nodes for axis in node.free)]))
        for slip in slips_by(partial(axes.other_axes, around=around), program, nodes):
            yield replace(slip, program=_with_axes_refitted(slip.program))


def _with_axes_refitted(program: Program) -> Program:
    """A reduction over another axis leaves a result of another shape."""
    for statement in statements_of(program):
        if new := [axis for axis in statement.value.free if axis not in statement.axes]:
            kept = [axis for axis in statement.axes if axis in statement.value.free]
            program = with_statement(program, statement, replace(statement, axes=(*new, *kept)))
    return program


def _other_symbols(program: Program, node: Node) -> Iterator[Change]:
    """m in place of m̂, or one size in place of another."""
    if isinstance(node, Size):
        others: list[Node] = [Size(binding.name) for binding in program.sizes if binding.name != node.name]
    elif isinstance(node, Read):
        shape = [repr(axis.size) for axis in node.axes]
        shapes = {given.name: given.shape for given in program.inputs if given.role != "function"}
        alike = [name for name, sizes in shapes.items() if list(map(repr, sizes)) == shape]
        alike += [s.name for s in statements_of(program) if [repr(axis.size) for axis in s.axes] == shape]
        others = [Read(name, node.axes) for name in alike if name != node.name]
    else:
        return
    for other in others:
        yield Change(f"{_introduced(program, other)} is used in place of {text(node)}", other)


def _introduced(program: Program, node: Node) -> str:
    """The user may never have seen our name for a size."""
    for binding in program.sizes:
        if isinstance(node, Size) and binding.name == node.name and isinstance(binding.value, Dimension):
            rank = next(len(given.shape) for given in program.inputs if given.name == binding.value.input)
            return f"{binding.value.input}.shape[{binding.value.axis - rank}]"
    return text(node)


def _everywhere(program: Program) -> Iterator[Slip]:
    """One slip at every use of a function, as log2 for every log."""
    uses: dict[str, list[Node]] = {}
    for node in nodes_of(program):
        if isinstance(node, Apply):
            uses.setdefault(node.function, []).append(node)
    for function, nodes in uses.items():
        for other in arithmetic.lookalikes(function) if len(nodes) > 1 else ():
            changes: dict[Node, Node] = {node: Apply(other, children(node)) for node in nodes}
            yield Slip(f"{other} is used in place of every {function}", substituted(program, changes))
