"""The lines that bring a function's arguments into the form that its arithmetic counts on.

    x, W = _floats(x, W)  # what is computed with: never a list, an np.matrix, integers or booleans
    y = _exact(y)         # what is only indexed, compared or used as a position keeps its digits

What is only passed to a supplied function is left as it comes.
"""

from __future__ import annotations

from translator.backends.code import Code
from translator.backends.lowering import Body
from translator.backends.scope import Scope
from translator.ir.dtypes import FLOATS
from translator.ir.nodes import Apply, Const, Dimension, Input, Kernel, Node, Program, Read, Reduce, Size
from translator.ir.usage import Usage, Use
from translator.ir.variables import dataflow
from translator.ir.walk import children

_EXPONENTIAL = frozenset({"exp", "softmax", "log_softmax", "logsumexp", "weighted_softmax", "cross_entropy"})
_SCORE_ARITHMETIC = frozenset({"add", "neg", "mul", "div", "where"})


def conversions(program: Program, body: Body) -> list[str]:
    scope = body.scope
    local = [a for a in program.inputs if a.role not in ("function", "size") and not scope.is_held(a.name)]
    uses = {argument.name: scope.usage.names.get(argument.name, Use.PASSED) for argument in local}
    uses |= {a.name: Use.COMPUTED if a.dtype in FLOATS else Use.PASSED for a in local if a.may_be_none}
    floats = [
        a.name for a in local if a.dtype in FLOATS and a.role != "index" and uses[a.name] == Use.COMPUTED
    ]
    added = {a.name for a in local if a.additive}
    added |= added_to_scores(program, scope.usage) if any(a.shape[1:] for a in local) else set()
    lines = [
        f'{name} = {scope.module.respell("_additive")}({name}, "{name}")' for name in floats if name in added
    ]
    if floats:
        names = ", ".join(floats)
        lines.append(f"{names} = {scope.module.respell('_floats')}({names}{scope.precision.held_dtype()})")
    if reals := [a.name for a in local if a.name in scope.real_only and a.role != "index"]:
        lines.append(f"{scope.module.respell('_refuse_complex')}({', '.join(reals)})")
    for argument in local:
        if argument.name not in floats and uses[argument.name] != Use.PASSED:
            lines += _unrounded(scope, argument)
    for argument in local:
        if not argument.loose:
            lines += _without_row_axis(program, body, argument) + _without_column_axis(
                program, scope, argument
            )
    return lines


def _unrounded(scope: Scope, argument: Input) -> list[str]:
    name = argument.name
    if argument.dtype == "boolean":  # A mask of zeros and ones is as good as a boolean one.
        return [f"{name} = {scope.call('to_mask', Code(name)).text if argument.shape else f'{name} != 0'}"]
    is_labels = argument.batched and argument.dtype == "integer"
    if argument.shape or (is_labels and not scope.library.has_devices):
        return [f"{name} = {scope.module.respell('_exact')}({name})"]
    return [f"{name} = {name}.long() if torch.is_tensor({name}) else {name}"] if is_labels else []


def added_to_scores(program: Program, usage: Usage) -> set[str]:
    """The matrices that are added under an exponential, as a mask is."""
    statements = {statement.name: statement.value for statement in dataflow(program)}
    pending = [start for node in usage.nodes for start in _scores_in(node)]
    seen: set[tuple[Node, bool]] = set()
    found = set()
    while pending:
        node, is_term = step = pending.pop()
        if step in seen:
            continue
        seen.add(step)
        if isinstance(node, Read) and node.name in statements:
            pending.append((statements[node.name], is_term))
        elif isinstance(node, Read) and is_term and len(node.axes) > 1:
            found.add(node.name)
        elif isinstance(node, Apply) and node.function in _SCORE_ARITHMETIC:
            arrays = [part for part in node.arguments if part.free]
            if node.function == "mul" and len(arrays) > 1:
                continue
            # A mask with a weight, such as -10^9 M, is a matrix of zeros and ones.
            stays_a_term = is_term and node.function in ("div", "where")
            pending += [(part, stays_a_term or _is_added_to(part, node)) for part in arrays]
    return found


def _is_added_to(part: Node, whole: Apply) -> bool:
    others = [term for term in whole.arguments if term is not part]
    return whole.function == "add" and any(set(part.free) <= set(term.free) for term in others)


def _scores_in(node: Node) -> list[tuple[Node, bool]]:
    """What the node takes the exponential of, with whether that is already one term of a sum."""
    if isinstance(node, Kernel) and node.name == "attention":
        return [(mask.value, True) for mask in node.operands[4:]]
    name = node.function if isinstance(node, Apply) else getattr(node, "name", "")
    if isinstance(node, Reduce):
        name = node.reduction
    return [(children(node)[0], False)] if name in _EXPONENTIAL else []


def _without_row_axis(program: Program, body: Body, argument: Input) -> list[str]:
    """Drops the 1 of an input declared 1 × h.

    In data that 1 may as well be a batch axis, and it stays unless it would broadcast against something else.
    """
    if not argument.row:
        return []
    name, shape = argument.name, f'getattr({argument.name}, "shape", ())'
    if not argument.batched:
        return [f"{name} = {name}[0] if {shape}[:-1] == (1,) else {name}"]
    spreads = any(len(value.layout) > 1 for value in body.results)
    if not spreads and sum(other.batched for other in program.inputs) == 1:
        return []
    return [
        f"{name} = {name}[..., 0, :] if {shape if spreads else f'{shape}[1:]'}[-2:-1] == (1,) else {name}"
    ]


def _without_column_axis(program: Program, scope: Scope, argument: Input) -> list[str]:
    """Drops the 1 of an input declared h × 1. Where h is known from elsewhere and is 1, (B, 1) is a batch."""
    if not argument.column:
        return []
    name, shape = argument.name, f'getattr({argument.name}, "shape", ())'
    height = _height(program, scope, argument.shape[0]) if argument.batched else ""
    test = f"{shape}[-2:] == ({height}, 1)" if height else f"{shape}[1:][-1:] == (1,)"
    return [f"{name} = {name}[..., 0] if {test} else {name}"]


def _height(program: Program, scope: Scope, size: Node) -> str:
    """The size as an item of a tuple, if it can be had before the checks and not from a column."""
    if isinstance(size, Size):
        size = next((binding.value for binding in program.sizes if binding.name == size.name), size)
    if isinstance(size, Const | Size):
        return scope.sizes.code(size).text
    if not isinstance(size, Dimension) or (source := scope.inputs[size.input]).column or source.row:
        return ""
    start = size.axis - len(source.shape)
    return f'*getattr({scope.spelling.get(source.name, source.name)}, "shape", ())[{start}:{start + 1 or ""}]'
