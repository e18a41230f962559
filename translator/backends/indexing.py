"""Lowering `Take`: an element or a slice where the position allows, and a gather otherwise."""

from __future__ import annotations

from translator.backends.arranging import aligned, arranged, compact, diagonals, relabelled, spread, subscript
from translator.backends.code import ATOM, SUM, Code, at_least, subtracted
from translator.backends.scope import Scope
from translator.backends.sizes import is_static, is_whole
from translator.backends.values import ARRAY, Layout, Value, joined, ordered
from translator.ir.nodes import Apply, Axis, Const, Node, Position, Read, Size, Take
from translator.ir.order import natural_order
from translator.ir.rebuild import fresh
from translator.ir.walk import walk

# A sum of whole multiples. The keys are the code of sizes, and "" for the constant.
Linear = dict[str, int]


def lower_take(scope: Scope, node: Take, hint: Layout) -> Value:
    chain = [node]
    while isinstance(inner := chain[-1].operand, Take) and inner not in scope.shared:
        if not all(_is_basic(scope, take) for take in (chain[-1], inner)) or inner.position.free:
            break
        chain.append(inner)
    operand = chain[-1].operand
    value = compact(scope, scope.lower_wide(operand, natural_order(operand)))
    if not _is_basic(scope, node):
        return _gather(scope, value, node, hint)
    items = {take.axis: _item(scope, take) for take in chain}
    missing = tuple([take.axis for take in chain if take.position.free and take.axis not in value.layout])
    value = spread(scope, value, (*value.axes, *missing), missing)
    replaced = {take.axis: take.position.free for take in chain}
    layout = tuple([new for axis in value.axes for new in replaced.get(axis, (axis,))])
    return subscript(value, [items.get(axis, ":") for axis in value.axes], layout)


def is_computed_position(position: Node) -> bool:
    """Whether the position has both an input and a minus sign, and so may turn out negative at the call."""
    if not isinstance(position, Apply):
        return False
    parts = list(walk(position))
    return any(isinstance(part, Read) for part in parts) and any(map(subtracted, parts))


def _is_reversal(scope: Scope, take: Take) -> bool:
    """Whether the position runs down the whole axis, from its end."""
    position, sizes = take.position, [axis.size for axis in (take.axis, *take.position.free)]
    if not isinstance(position, Apply) or position.function != "add" or len(sizes) != 2 or None in sizes:
        return False
    moving = [term for term in position.arguments if term.free]
    fixed = Apply("add", (Const(1), *[term for term in position.arguments if not term.free]))
    if len(moving) != 1 or not isinstance(subtracted(moving[0]), Position) or not is_static(fixed):
        return False
    return all(size is not None and _linear(scope, size) == _linear(scope, fixed) for size in sizes)


def _is_basic(scope: Scope, take: Take) -> bool:
    """Whether an integer or a slice can say it."""
    position = take.position
    if take.clamp or (scope.checks and is_computed_position(position)):
        return False
    if not position.free:
        return is_static(position) or ("take" not in scope.library.spellings and _is_index(scope, position))
    (axis, *others) = position.free
    if others or axis.size is None or (axis is not take.axis and axis in take.operand.free):
        return False
    return _affine(scope, position, axis) is not None


def _is_index(scope: Scope, node: Node) -> bool:
    """Whether the node is arithmetic on integer arguments that are not arrays."""
    if isinstance(node, Apply):
        return node.function in ("add", "mul", "neg") and all(_is_index(scope, a) for a in node.arguments)
    if isinstance(node, Const | Size):
        return is_whole(node)
    value = scope.variables[node.name] if isinstance(node, Read) else None
    return value is not None and value.is_plain_scalar and value.kind == "integer" and value.form != ARRAY


def _item(scope: Scope, take: Take) -> str:
    if not take.position.free:
        return (scope.sizes.integer if is_static(take.position) else scope.sizes.code)(take.position).text
    (axis,) = take.position.free
    affine = _affine(scope, take.position, axis)
    assert affine is not None and axis.size is not None
    step, start = affine
    count = _linear(scope, axis.size)
    if set(step) == {""}:
        stop = _plus(_plus(start, count, step[""]), {"": 1 - step[""]})
    else:
        last = at_least(_code(_plus(count, {"": -1})), ATOM)
        stop = _plus(start, {f"{at_least(_code(step), ATOM)} * {last}": 1, "": 1})
    left_over = _plus(_linear(scope, take.axis.size), stop, -1) if take.axis.size else {"unknown": 1}
    end = _code(stop).text
    if set(left_over) <= {""}:
        spare = left_over.get("", 0)
        end = "" if spare < step.get("", 1) else str(-spare)
    parts = [_code(start).text if start else "", end, *([_code(step).text] if step != {"": 1} else [])]
    return (" : " if any(" " in part for part in parts) else ":").join(parts).strip()


def _affine(scope: Scope, position: Node, axis: Axis) -> tuple[Linear, Linear] | None:
    """The step and the start, if the position is `step * axis + start` with a positive step."""
    if isinstance(position, Position):
        return {"": 1}, {}
    if not isinstance(position, Apply) or position.function not in ("add", "mul"):
        return None
    moving = [argument for argument in position.arguments if argument.free]
    fixed = [argument for argument in position.arguments if not argument.free]
    inner = _affine(scope, moving[0], axis) if len(moving) == 1 else None
    if inner is None or not all(is_static(argument) and is_whole(argument) for argument in fixed):
        return None
    step, start = inner
    for argument in fixed:
        if position.function == "add":
            start = _plus(start, _linear(scope, argument))
        elif isinstance(argument, Const) and argument.value > 0:
            step, start = _plus({}, step, int(argument.value)), _plus({}, start, int(argument.value))
        elif isinstance(argument, Size) and step == {"": 1} and set(start) <= {""}:
            step = _linear(scope, argument)
            start = _plus({}, step, start.get("", 0))
        else:
            return None
    return step, start


def _linear(scope: Scope, node: Node) -> Linear:
    if isinstance(node, Const) and isinstance(node.value, int):
        return _plus({}, {"": node.value})
    if isinstance(node, Apply) and is_whole(node):
        parts = [_linear(scope, argument) for argument in node.arguments]
        if node.function in ("add", "neg"):
            total: Linear = {}
            for part in parts:
                total = _plus(total, part, -1 if node.function == "neg" else 1)
            return total
        if node.function == "mul" and len(parts) == 2 and set(parts[0]) == {""}:
            return _plus({}, parts[1], parts[0][""])
    return {at_least(scope.sizes.integer(node), ATOM): 1}


def _plus(first: Linear, second: Linear, times: int = 1) -> Linear:
    total = {key: first.get(key, 0) + times * second.get(key, 0) for key in (*first, *second)}
    return {key: count for key, count in total.items() if count}


def _code(terms: Linear) -> Code:
    text = ""
    for key, count in sorted(terms.items(), key=lambda term: (term[1] < 0, not term[0])):
        term = f"{abs(count)} * {key}" if key and abs(count) != 1 else str(key or abs(count))
        text += (" - " if count < 0 else " + ") + term if text else "-" * (count < 0) + term
    return Code(text or "0", SUM if " " in text or "-" in text else ATOM)


def _gather(scope: Scope, value: Value, node: Take, hint: Layout) -> Value:
    axis = node.axis
    if axis not in value.layout:
        return spread(scope, value, ordered(node.free, hint), node.free)
    if _is_reversal(scope, node):
        value = value.spelt(scope.call("flip", value, Code(str(value.position(axis)))))
        return diagonals(scope, relabelled(value, (axis,), node.position.free))
    if (
        isinstance(node.position, Position)
        and node.position.axis in value.layout
        and node.position.axis is not axis
        and not node.clamp
    ):
        return diagonals(scope, relabelled(value, (axis,), (node.position.axis,)))
    index = compact(scope, scope.lower_wide(node.position, hint))
    if index.kind != "integer":
        index = index.spelt(scope.call("to_integer", scope.array(index)), kind="integer")
    if node.clamp:
        last = Code(f"{at_least(scope.size(axis), SUM)} - 1")
        index = index.spelt(scope.spell("{0}.clip(0, {1})", scope.array(index), last))
    elif scope.checks and is_computed_position(node.position):
        code = scope.spell("_unwrapped({0}, {1})", index, scope.size(axis))
        index = index._replace(text=code.text, precedence=ATOM)
    others = tuple([other for other in value.axes if other is not axis])
    if not any(other in index.layout for other in others) and not (index.batch and value.batch):
        if index.batch:
            value = arranged(scope, value, (axis, *others))
        layout = tuple([new for old in value.axes for new in (index.axes if old is axis else (old,))])
        if "take" in scope.library.spellings:
            code = scope.call("take", value, index, axis=scope.along(value.position(axis)))
        else:
            taken = subscript(value, [index.text if old is axis else ":" for old in value.axes], layout)
            code = Code(taken.text)
        return joined(code, (value, index), layout, value.kind)._replace(wide=value.wide)
    frame = ordered(tuple(dict.fromkeys((*others, *index.axes))), hint)
    slot = fresh(axis)
    value = value._replace(layout=tuple([slot if old is axis else old for old in value.layout]))
    value = aligned(scope, value, (*frame, slot))
    index = aligned(scope, scope.array(index._replace(loose=False)), frame)
    return joined(scope.call("gather", value, index), (value, index), frame, value.kind)._replace(
        wide=value.wide
    )
