"""Whether what a match has bound can be passed to the callee, whose checks must then hold."""

from __future__ import annotations

from collections.abc import Iterator

from translator.backends.sizes import is_static, is_whole
from translator.ir.nodes import Dimension, Input, Link, Node, Operand, Position, Read, Size, Take
from translator.ir.rebuild import with_children
from translator.ir.walk import children
from translator.linking.callees import Callee
from translator.linking.matching import UNKNOWN, Bindings
from translator.optimize.finiteness import is_finite
from translator.optimize.integers import polynomial
from translator.optimize.scope import Scope


def operands_for(callee: Callee, link: Link, caller: Scope, found: Bindings) -> tuple[Operand, ...] | None:
    """One for each of the callee's inputs, in order."""
    arguments = dict(found.arguments)
    for ours, theirs in found.sizes:
        if isinstance(ours, Size) and ours.name in callee.scope.inputs and _is_size(theirs):
            arguments.setdefault(ours.name, Operand(theirs))
    inputs = callee.program.inputs
    if not all(
        given.name in arguments and _suits(callee, given, caller, arguments[given.name]) for given in inputs
    ):
        return None
    operands = tuple([arguments[given.name] for given in inputs])
    # A function of constants alone would round them to the dtype of the arrays too early.
    needed = [operand for operand, use in zip(operands, link.uses, strict=True) if use is not None]
    has_an_array = any(operand.value.free or caller.batched(operand.value) for operand in needed)
    return operands if has_an_array and _sizes_agree(callee, caller, arguments, found) else None


def _is_size(node: Node) -> bool:
    return node is not UNKNOWN and is_static(node) and is_whole(node)


def _suits(callee: Callee, given: Input, caller: Scope, operand: Operand) -> bool:
    node = operand.value
    if given.role == "size":
        return _is_size(node) and not given.shape
    passed = caller.inputs.get(node.name) if isinstance(node, Read) else None
    is_function = bool(passed and passed.role == "function")
    if given.role == "function" or is_function:
        return is_function and given.role == "function"
    if not given.batched and (caller.batched(node) or not set(node.free) <= set(operand.core)):
        return False
    # With other weights it would be another function, which only has the same form.
    if given.role == "parameter" and not (isinstance(node, Read) and node.name == given.name):
        return False
    sources = list(_sources(caller, node))
    if not given.loose and any(_may_have_any_shape(caller, source) for source in sources):
        return False
    # An argument is computed ahead of the callee's branches, and is rounded as positions must not be.
    if (callee.branches and not is_finite(caller, node)) or any(isinstance(s, Position) for s in sources):
        return False
    wanted, dtype = callee.scope.dtypes.of(Read(given.name)), caller.dtypes.of(node)
    return wanted == dtype or (wanted, dtype) == ("real", "integer")


def _may_have_any_shape(caller: Scope, node: Node) -> bool:
    given = caller.inputs.get(node.name) if isinstance(node, Read) else None
    return bool(given and given.loose and not given.batched)


def _sources(scope: Scope, root: Node) -> Iterator[Node]:
    """The leaves that a value is worked out from. Those of a position only pick it."""
    pending, seen = [root], set()
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        if isinstance(node, Read) and node.name in scope.statements:
            pending.append(scope.statements[node.name].value)
        elif isinstance(node, Take):
            pending.append(node.operand)
        elif children(node):
            pending += children(node)
        else:
            yield node


def _sizes_agree(callee: Callee, caller: Scope, arguments: dict[str, Operand], found: Bindings) -> bool:
    def here(node: Node) -> Node:
        """One of the callee's sizes, as it would work it out from these arguments."""
        if isinstance(node, Dimension):
            return arguments[node.input].core[node.axis].size or UNKNOWN
        if isinstance(node, Size) and node.name in arguments:
            return arguments[node.name].value
        if isinstance(node, Size):
            return here(callee.scope.sizes[node.name])
        return with_children(node, [here(child) for child in children(node)])

    def are_equal(first: Node, second: Node) -> bool:
        return is_static(second) and polynomial(caller, here(first)).equals(polynomial(caller, second))

    def is_required(condition: Node) -> bool:
        return any(caller.numbering.same(here(condition), r.condition) for r in caller.program.requirements)

    checked = [given for given in callee.program.inputs if not given.loose]
    shapes = [
        (size, axis.size or UNKNOWN)
        for given in checked
        for size, axis in zip(given.shape, arguments[given.name].core, strict=True)
    ]
    return all(are_equal(*pair) for pair in (*found.sizes, *shapes)) and all(
        is_required(requirement.condition) for requirement in callee.program.requirements
    )
